import * as vscode from 'vscode';
import { getFileInput } from '../persona-files.ts';
import type { RevealRequests } from './reveal-requests.ts';

export const PERSONA_EDITOR = 'personaLab.editor';
export const TEXT_EDITOR = 'default';

/**
 * Moves between a file's two editors. VS Code asks to save whenever a tab with unsaved changes is
 * closed or replaced, even if another tab shows the same document. Disposing a panel does not ask.
 */
export class EditorTabs implements vscode.Disposable {
  private readonly panels = new Map<vscode.WebviewPanel, vscode.TextDocument>();
  /** The URIs whose text tab stays behind the persona editor until the document is saved or reverted. */
  private readonly replacedUris = new Set<vscode.Uri>();
  private readonly listener = vscode.window.tabGroups.onDidChangeTabs(() => this.closeSavedTabs());
  private readonly requests: RevealRequests;

  constructor(requests: RevealRequests) {
    this.requests = requests;
  }

  addPanel(panel: vscode.WebviewPanel, document: vscode.TextDocument): void {
    this.panels.set(panel, document);
    panel.onDidDispose(() => this.panels.delete(panel));
  }

  /** Undoes a jump from the text editor that VS Code opened in `panel`. Returns whether it was one. */
  redirectToTextEditor(panel: vscode.WebviewPanel): boolean {
    const uri = this.panels.get(panel)?.uri;
    const selection = uri && this.requests.getRange(uri);
    const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    const textTab = uri && tabs.find((tab) => isMatchingTab(tab, uri, TEXT_EDITOR));
    if (!selection || !textTab) return false;
    this.panels.delete(panel);
    void vscode.window
      .showTextDocument(uri, { selection, viewColumn: textTab.group.viewColumn, preview: false })
      .then(() => void panel.dispose());
    return true;
  }

  /** Replaces the active tab if it shows `uri` in the other editor. */
  async reopenWith(uri: vscode.Uri, editor: string): Promise<unknown> {
    this.requests.clear();
    const { activeTab, tabs } = vscode.window.tabGroups.activeTabGroup;
    const otherEditor = editor === TEXT_EDITOR ? PERSONA_EDITOR : TEXT_EDITOR;
    const isSwitch = activeTab && isMatchingTab(activeTab, uri, otherEditor);
    if (isSwitch && !activeTab.isDirty && !tabs.some((tab) => isMatchingTab(tab, uri, editor))) {
      return vscode.commands.executeCommand('workbench.action.toggleEditorType');
    }
    const activePanel = [...this.panels.keys()].find(({ active }) => active);
    await vscode.commands.executeCommand('vscode.openWith', uri, editor, { preview: false });
    if (!isSwitch) return undefined;
    if (editor === TEXT_EDITOR) return activePanel?.dispose();
    this.replacedUris.add(uri);
    return this.closeSavedTabs();
  }

  dispose(): void {
    this.listener.dispose();
  }

  private closeSavedTabs(): void {
    for (const uri of this.replacedUris) {
      const findTab = (editor: string): vscode.Tab | undefined =>
        vscode.window.tabGroups.activeTabGroup.tabs.find((tab) => isMatchingTab(tab, uri, editor));
      const [textTab, personaTab] = [findTab(TEXT_EDITOR), findTab(PERSONA_EDITOR)];
      if (textTab && personaTab && (textTab.isDirty || textTab.isActive)) continue;
      this.replacedUris.delete(uri);
      if (textTab && personaTab) void vscode.window.tabGroups.close(textTab, true);
    }
  }
}

function isMatchingTab(tab: vscode.Tab, uri: vscode.Uri, editor: string): boolean {
  const input = getFileInput(tab);
  const viewType = input instanceof vscode.TabInputCustom ? input.viewType : TEXT_EDITOR;
  return input?.uri.toString() === uri.toString() && viewType === editor;
}
