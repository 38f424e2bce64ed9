import * as vscode from 'vscode';
import type { Location } from '../../language/types.ts';
import type { Direction, FromSource, ToSource } from '../../webview/editor/protocol.ts';
import { toServicePosition, toWorkspaceEdit } from '../language/convert.ts';
import type { EditingContext } from './register.ts';
import { DocumentSync } from './document-sync.ts';
import { showLocation } from './documents.ts';

const REASONS: Record<vscode.TextDocumentChangeReason, Direction> = {
  [vscode.TextDocumentChangeReason.Undo]: 'undo',
  [vscode.TextDocumentChangeReason.Redo]: 'redo',
};

/** The extension's side of one source pane, from the moment that its page has loaded. */
export class SourceSession implements vscode.Disposable {
  private readonly sync: DocumentSync;
  private readonly listeners: vscode.Disposable;
  private showsDiagnostics = false;
  /** As last posted. */
  private causeMarks: ReturnType<EditingContext['services']['causes']['listMarks']> = [];
  private readonly document: vscode.TextDocument;
  private readonly context: EditingContext;
  private readonly post: (message: ToSource) => void;

  constructor(
    document: vscode.TextDocument,
    panel: vscode.WebviewPanel,
    context: EditingContext,
    post: (message: ToSource) => void,
  ) {
    this.document = document;
    this.context = context;
    this.post = post;
    const { uri } = document;
    const text = document.getText();
    this.sync = new DocumentSync(
      {
        text,
        apply: async (edits) => vscode.workspace.applyEdit(toWorkspaceEdit(uri, edits)),
        // The command acts on the active editor, which by now may be another.
        step: async (direction) => {
          if (panel.active) await vscode.commands.executeCommand(direction);
        },
      },
      (update, reason) => post({ type: 'edit', update, reason }),
    );
    this.listeners = vscode.Disposable.from(
      vscode.workspace.onDidChangeTextDocument((event) => this.handleDocumentChange(event)),
      vscode.workspace.onWillSaveTextDocument((event) => {
        if (event.document === document) event.waitUntil(this.flushEdits());
      }),
      context.checker.onDidCheck((checked) => checked === document && this.postDiagnostics()),
      context.services.causes.onDidChange(() => this.postDiagnostics()),
      context.reveals.onDidRequest(() => this.postRevealRequest()),
    );
    const readOnly = vscode.workspace.fs.isWritableFileSystem(uri.scheme) === false;
    post({ type: 'open', text, readOnly });
    this.postDiagnostics();
    this.postRevealRequest();
  }

  /** Resolves when the document has every keystroke that the pane has sent. */
  flushEdits(): Promise<void> {
    return this.sync.runInOrder();
  }

  async receive(message: FromSource): Promise<void> {
    if (message.type === 'edit')
      return this.sync.handlePaneChange(message.update, message.continues);
    if (message.type === 'step') return this.sync.step(message.direction);
    if (message.type === 'focus') return this.context.reveals.clear();
    await this.flushEdits();
    if (message.type === 'tryWithout') {
      const removal = this.causeMarks[message.index]?.removal;
      return removal && vscode.commands.executeCommand('personaLab.tryWithout', removal);
    }
    const { client } = this.context;
    if (message.type === 'ask') {
      const answer = await client.callAt(this.document, message.question, message.position);
      return this.post({ type: 'answer', id: message.id, answer });
    }
    const location = await client.callAt(this.document, 'define', message.position);
    if (location) await this.show(location);
  }

  async show(location: Location): Promise<void> {
    if (location.path !== this.document.uri.fsPath)
      return showLocation(location, this.document.uri);
    this.post({ type: 'reveal', position: location.range.start });
  }

  /** Pending edits need the document's events, so the listeners are disposed after the flush. */
  dispose(): void {
    void this.flushEdits().then((): unknown => this.listeners.dispose());
  }

  private postRevealRequest(): void {
    const range = this.context.reveals.getRange(this.document.uri);
    if (range)
      this.post({ type: 'reveal', position: toServicePosition(range.start), preserveFocus: true });
  }

  private handleDocumentChange(event: vscode.TextDocumentChangeEvent): void {
    const { document, contentChanges, reason } = event;
    if (document !== this.document || contentChanges.length === 0) return;
    const edits = contentChanges.map(({ range, text }) => ({
      range: { start: toServicePosition(range.start), end: toServicePosition(range.end) },
      text,
    }));
    this.sync.handleDocumentChange({ edits, reason: reason && REASONS[reason] });
  }

  private postDiagnostics(): void {
    const check = this.context.checker.getLatestCheck(this.document);
    if (!check) return;
    const diagnostics = check.diagnostics.filter(({ path }) => path === this.document.uri.fsPath);
    this.causeMarks = this.context.services.causes.listMarks(this.document);
    const causes = this.causeMarks.map(({ range, message, fixTitle }) => ({
      range: { start: toServicePosition(range.start), end: toServicePosition(range.end) },
      message,
      fixTitle,
    }));
    const hasMarks = diagnostics.length + causes.length > 0;
    if (!hasMarks && !this.showsDiagnostics) return;
    this.showsDiagnostics = hasMarks;
    this.post({ type: 'diagnostics', text: check.text, diagnostics, causes });
  }
}
