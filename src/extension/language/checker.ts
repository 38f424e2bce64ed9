import * as vscode from 'vscode';
import type { CheckResult } from '../../language/open-file.ts';
import { showError } from '../errors.ts';
import type { EditorServices } from '../services.ts';
import { toSourceFile, type LanguageClient } from './language-client.ts';
import { skipSupersededCalls } from './skip-superseded.ts';

export interface Check extends CheckResult {
  /** The text that was checked. */
  text: string;
}

/** Checks each open .persona file whenever it, or a file that it refers to, changes. */
export class DocumentChecker implements vscode.Disposable {
  private readonly checked = new vscode.EventEmitter<vscode.TextDocument>();
  /** Also fires when a document is closed, after which it has no check. */
  readonly onDidCheck = this.checked.event;

  private readonly trackedDocuments = new Map<
    vscode.TextDocument,
    { scheduleCheck(): void; check?: Check }
  >();
  private readonly listeners: vscode.Disposable[];
  private readonly client: LanguageClient;
  private readonly files: EditorServices['files'];

  constructor(client: LanguageClient, files: EditorServices['files']) {
    this.client = client;
    this.files = files;
    this.listeners = [
      vscode.workspace.onDidOpenTextDocument((document) => this.handleOpen(document)),
      vscode.workspace.onDidCloseTextDocument((document) => this.handleClose(document)),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0) this.trackedDocuments.get(document)?.scheduleCheck();
      }),
      files.onDidChange((path) => {
        for (const entry of this.trackedDocuments.values()) {
          if (entry.check?.references.includes(path)) entry.scheduleCheck();
        }
      }),
    ];
    for (const document of vscode.workspace.textDocuments) this.handleOpen(document);
  }

  getLatestCheck(document: vscode.TextDocument): Check | undefined {
    return this.trackedDocuments.get(document)?.check;
  }

  /** Needed only for a document that has been given another language. */
  trackDocument(document: vscode.TextDocument): void {
    if (this.trackedDocuments.has(document)) return;
    const scheduleCheck = skipSupersededCalls(() => this.check(document), showError);
    this.trackedDocuments.set(document, { scheduleCheck });
    scheduleCheck();
  }

  dispose(): void {
    vscode.Disposable.from(this.checked, ...this.listeners).dispose();
  }

  private handleOpen(document: vscode.TextDocument): void {
    // A partial has the same language, and is checked as part of the files that include it.
    if (document.languageId === 'persona' && !document.fileName.endsWith('.prompt')) {
      this.trackDocument(document);
    }
  }

  private handleClose(document: vscode.TextDocument): void {
    this.client.close(document.uri);
    if (!this.trackedDocuments.delete(document)) return;
    this.checked.fire(document);
  }

  private async check(document: vscode.TextDocument): Promise<void> {
    const entry = this.trackedDocuments.get(document);
    if (!entry) return;
    const source = toSourceFile(document);
    entry.check = { ...(await this.client.call(document.uri, 'check', source)), text: source.text };
    for (const path of entry.check.references) this.files.watch(path);
    this.checked.fire(document);
  }
}
