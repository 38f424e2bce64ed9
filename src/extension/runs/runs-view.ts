import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import { getErrorMessage } from '../../input/problem.ts';
import type { RunRef } from '../../webview/results/protocol.ts';
import { listDerivedRuns } from '../../workflows/run-directories.ts';
import { formatStatusLine, type RunStatus } from '../../workflows/run-status.ts';
import type { ExtensionServices } from '../services.ts';
import { findPersonaFiles, watchPersonaFiles } from '../persona-files.ts';

type RunNode = RunRef & { started: string };
type Node = { file: string } | RunNode;

type Sources = Pick<ExtensionServices, 'history' | 'active' | 'statuses'>;

const ICONS: Record<RunStatus['state'], string> = {
  current: 'graph',
  stale: 'history',
  partial: 'sync~spin',
  stopped: 'debug-pause',
};

interface Summary {
  icon: string;
  /** Selects the row's menu in package.json. */
  contextValue?: 'running' | 'elsewhere' | 'unfinished' | 'finished' | 'unreadable';
  text: string;
  details?: string[];
}

const PENDING: Summary = { icon: 'circle-large-outline', text: '' };

/** Short, to leave room for the result in a narrow view. */
export function formatStartTime({ started }: { started: string }): string {
  const time = new Date(started);
  const isToday = time.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ month: 'short', day: 'numeric' } as const);
  return time.toLocaleString(vscode.env.language, { ...day, hour: 'numeric', minute: '2-digit' });
}

/** Each .persona file with its runs. A run is listed at once, and its result follows. */
export class RunsView implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<Node | undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  private readonly summaries = new Map<string, Summary>();
  /** The directories whose summary is up to date, or is being read. */
  private readonly validDirectories = new Set<string>();
  private readonly fileNodes = new Map<string, Node>();
  private readonly runNodes = new Map<string, RunNode>();
  private readonly listeners: vscode.Disposable[];
  /** Runs are read one by one, so that a long history does not hold up an open panel. */
  private reading: Promise<unknown> = Promise.resolve();
  private readonly services: Sources;

  constructor(services: Sources) {
    this.services = services;
    const invalidateFile = (file: string): void => {
      for (const run of this.runNodes.values()) {
        if (run.file === file) this.validDirectories.delete(run.directory);
      }
      this.changed.fire(this.fileNodes.get(file));
    };
    this.listeners = [
      vscode.window.registerTreeDataProvider('personaLab.runs', this),
      watchPersonaFiles(() => this.changed.fire(undefined), { edits: false }),
      services.statuses.onDidInvalidate(invalidateFile),
    ];
  }

  refresh(): void {
    this.validDirectories.clear();
    this.changed.fire(undefined);
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    if (parent) {
      const { file } = parent;
      const derived = (await listDerivedRuns(file)).map(({ directory, started }) => ({
        file,
        directory,
        started,
      }));
      const runs = [...(await this.services.history.listRuns(file)), ...derived].sort((a, b) =>
        b.started.localeCompare(a.started),
      );
      for (const run of runs) this.runNodes.set(run.directory, run);
      return runs;
    }
    this.fileNodes.clear();
    for (const file of await findPersonaFiles()) this.fileNodes.set(file, { file });
    return [...this.fileNodes.values()];
  }

  getTreeItem(node: Node): vscode.TreeItem {
    return 'directory' in node ? this.createRunItem(node) : createFileItem(node.file);
  }

  dispose(): void {
    vscode.Disposable.from(this.changed, ...this.listeners).dispose();
  }

  private createRunItem(run: RunNode): vscode.TreeItem {
    const { icon, contextValue, text, details = [] } = this.getSummary(run);
    return {
      id: run.directory,
      label: formatStartTime(run),
      description: text,
      tooltip: [text, ...details, new Date(run.started).toLocaleString(vscode.env.language)].join(
        '\n',
      ),
      iconPath: new vscode.ThemeIcon(icon),
      contextValue,
      command: { command: 'personaLab.showResults', title: 'Show Results', arguments: [run] },
    };
  }

  /** A row keeps its previous summary until the next has been read, so that it does not flicker. */
  private getSummary(run: RunRef): Summary {
    const { directory } = run;
    if (this.services.active.isWritingTo(directory)) {
      this.summaries.delete(directory);
      return { icon: ICONS.partial, contextValue: 'running', text: 'Running' };
    }
    if (!this.validDirectories.has(directory)) {
      this.validDirectories.add(directory);
      this.reading = this.reading.then(async () => {
        const summary = await this.summarize(run);
        if (JSON.stringify(summary) === JSON.stringify(this.summaries.get(directory))) return;
        this.summaries.set(directory, summary);
        this.changed.fire(this.runNodes.get(directory));
      });
    }
    return this.summaries.get(directory) ?? PENDING;
  }

  private async summarize(run: RunRef): Promise<Summary> {
    try {
      const { headline, status, facts, models } = await this.services.statuses.readSummary(run);
      const idleContext = status.isResumable ? 'unfinished' : 'finished';
      return {
        icon: facts.hasPendingBatches ? 'watch' : ICONS[status.state],
        contextValue: facts.isLocked ? 'elsewhere' : idleContext,
        text: formatStatusLine(status, headline),
        details: models,
      };
    } catch (error) {
      return { icon: 'warning', contextValue: 'unreadable', text: getErrorMessage(error) };
    }
  }
}

function createFileItem(file: string): vscode.TreeItem {
  const uri = vscode.Uri.file(file);
  const directory = dirname(vscode.workspace.asRelativePath(uri));
  return {
    id: file,
    label: basename(file),
    description: directory === '.' ? undefined : directory,
    resourceUri: uri,
    iconPath: vscode.ThemeIcon.File,
    contextValue: 'file',
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    command: { command: 'vscode.open', title: 'Open', arguments: [uri] },
  };
}
