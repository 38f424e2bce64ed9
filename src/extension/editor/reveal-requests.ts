import * as vscode from 'vscode';

export interface RevealRequest {
  uri: vscode.Uri;
  range: vscode.Range;
}

/**
 * VS Code opens a definition or a problem in the file's default editor, and gives a custom editor no
 * selection. The language providers are asked about that range first, and record it here.
 */
export class RevealRequests implements vscode.Disposable {
  private readonly requested = new vscode.EventEmitter<RevealRequest>();
  private readonly cleared = new vscode.EventEmitter<void>();
  readonly onDidRequest = this.requested.event;
  readonly onDidClear = this.cleared.event;

  private pending?: RevealRequest;
  private readonly listener = vscode.window.onDidChangeTextEditorSelection(() => this.clear());

  add(request: RevealRequest): void {
    this.pending = request;
    this.requested.fire(request);
  }

  getRange(uri: vscode.Uri): vscode.Range | undefined {
    return this.pending?.uri.toString() === uri.toString() ? this.pending.range : undefined;
  }

  /** Call when the user places the cursor, which supersedes the request. */
  clear(): void {
    this.pending = undefined;
    this.cleared.fire();
  }

  dispose(): void {
    vscode.Disposable.from(this.requested, this.cleared, this.listener).dispose();
  }
}
