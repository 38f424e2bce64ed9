import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { FromPreview, PageState, ToPreview } from '../../webview/editor/protocol.ts';
import { Page } from '../page.ts';
import type { EditingContext } from './register.ts';
import { PreviewSession } from './preview-session.ts';
import { showLocation } from './documents.ts';

export const SIDE_PREVIEW = 'personaLab.preview';

/** Previews beside the text editor, one for each file. */
export class SidePreviews implements vscode.WebviewPanelSerializer<PageState | undefined> {
  private readonly panels = new Map<string, vscode.WebviewPanel>();
  private readonly context: EditingContext;

  constructor(context: EditingContext) {
    this.context = context;
  }

  open(uri: vscode.Uri): void {
    const open = this.panels.get(uri.toString());
    if (open) return open.reveal(undefined, true);
    const title = `Preview ${basename(uri.path)}`;
    const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableFindWidget: true, retainContextWhenHidden: true };
    this.attach(vscode.window.createWebviewPanel(SIDE_PREVIEW, title, beside, options), uri);
  }

  deserializeWebviewPanel(panel: vscode.WebviewPanel, state?: PageState): Promise<void> {
    if (state?.uri) this.attach(panel, vscode.Uri.parse(state.uri));
    else panel.dispose();
    return Promise.resolve();
  }

  private attach(panel: vscode.WebviewPanel, uri: vscode.Uri): void {
    let session: PreviewSession | undefined;
    let closed = false;
    const start = async (): Promise<void> => {
      const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => null);
      session?.dispose();
      // The file has been deleted or renamed.
      if (!document) return void panel.dispose();
      if (closed) return;
      session = new PreviewSession(document, this.context, {
        post: (message) => page.post(message),
        show: (location) => showLocation(location, uri),
        // The command acts on the editor that has the focus.
        async step(direction) {
          const { viewColumn } =
            vscode.window.visibleTextEditors.find((editor) => editor.document === document) ?? {};
          await vscode.window.showTextDocument(document, viewColumn ?? vscode.ViewColumn.One);
          await vscode.commands.executeCommand(direction);
          panel.reveal();
        },
      });
    };
    const page = new Page<ToPreview, FromPreview>(panel, 'preview', {
      onReady: start,
      onMessage: (message) => session?.receive(message),
    });
    // VS Code closes a document that no editor shows, though its preview stays.
    const closing = vscode.workspace.onDidCloseTextDocument((document) => {
      if (document.uri.toString() !== uri.toString()) return;
      if (document.isUntitled) panel.dispose();
      else void start();
    });
    this.panels.set(uri.toString(), panel);
    panel.onDidDispose(() => {
      closed = true;
      this.panels.delete(uri.toString());
      closing.dispose();
      session?.dispose();
    });
  }
}
