import * as vscode from 'vscode';
import { getPackagePath } from '../../input/package-files.ts';
import {
  getRunDirectory,
  type PanelState,
  type RunRef,
  type Subject,
} from '../../webview/results/protocol.ts';
import { getDerivedKind } from '../../workflows/run-directories.ts';
import { ResultsPanel, type PanelSources } from './panel.ts';

const VIEW_TYPE = 'personaLab.results';

/** A file's runs share one panel, so that each run does not add a tab. */
export class ResultsPanels implements vscode.Disposable {
  private readonly panels = new Set<ResultsPanel>();
  private readonly serializer: vscode.Disposable;
  private readonly sources: PanelSources;

  constructor(sources: PanelSources) {
    this.sources = sources;
    this.serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (panel, state?: PanelState) => {
        // The saved state can be older than the run that was on screen, so only a pinned run is kept.
        if (state && ('directory' in state || 'report' in state))
          this.registerPanel(panel, state, state.isPinned ?? false);
        else panel.dispose();
        return Promise.resolve();
      },
    });
  }

  /** What the panel that has the focus shows. */
  get focused(): Subject | undefined {
    return [...this.panels].find(({ panel }) => panel.active)?.subject;
  }

  show(subject: Subject, { preserveFocus = false } = {}): void {
    const open = [...this.panels];
    const existing = open.find((other) => getPanelKey(other.subject) === getPanelKey(subject));
    if (existing) {
      existing.show(subject);
      return existing.panel.reveal(undefined, preserveFocus);
    }
    const anyEditor = vscode.window.tabGroups.activeTabGroup.tabs.length > 0;
    const viewColumn =
      open.find(({ panel }) => panel.viewColumn)?.panel.viewColumn ??
      (anyEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active);
    const panel = vscode.window.createWebviewPanel(
      VIEW_TYPE,
      'Results',
      { viewColumn, preserveFocus },
      // Keeps the scroll position and filters while another tab is in front.
      { enableFindWidget: true, retainContextWhenHidden: true },
    );
    this.registerPanel(panel, subject);
  }

  /** Shows the run that `getMovedRun` returns for a panel's run, if any. */
  retarget(getMovedRun: (run: RunRef) => RunRef | undefined): void {
    for (const panel of this.panels) {
      const moved = 'directory' in panel.subject && getMovedRun(panel.subject);
      if (moved) panel.show(moved);
    }
  }

  isOpen(directory: string): boolean {
    return this.findPanels(directory).length > 0;
  }

  close(directory: string): void {
    for (const { panel } of this.findPanels(directory)) panel.dispose();
  }

  dispose(): void {
    this.serializer.dispose();
  }

  private findPanels(directory: string): ResultsPanel[] {
    return [...this.panels].filter(({ subject }) => getRunDirectory(subject) === directory);
  }

  private registerPanel(panel: vscode.WebviewPanel, subject: Subject, isPinned?: boolean): void {
    panel.iconPath = vscode.Uri.file(getPackagePath('media', 'icon.svg'));
    const results = new ResultsPanel(panel, subject, this.sources, isPinned);
    this.panels.add(results);
    panel.onDidDispose(() => this.panels.delete(results));
  }
}

function getPanelKey(subject: Subject): string {
  return `${'directory' in subject ? (getDerivedKind(subject.directory) ?? 'run') : subject.report.kind} ${subject.file}`;
}
