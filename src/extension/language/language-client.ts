import * as vscode from 'vscode';
import type { SourceFile } from '../../input/problem.ts';
import type { OpenFile } from '../../language/open-file.ts';
import type { Position } from '../../language/positions.ts';
import type { EditorServices } from '../services.ts';
import { createFileServer } from '../threads/shared-files.ts';
import { WorkerThread } from '../threads/thread.ts';
import { toServicePosition } from './convert.ts';
import type { HostFunctions, Method, WorkerFunctions } from './language.worker.ts';

type Result<Name extends Method> = Promise<Awaited<ReturnType<OpenFile[Name]>>>;

export function toSourceFile(document: vscode.TextDocument): SourceFile {
  return { path: document.uri.fsPath, text: document.getText() };
}

/**
 * The language service, on a thread of its own that starts at first use. So the extension host
 * neither loads the study code nor waits while a large table is read.
 */
export class LanguageClient implements vscode.Disposable {
  private readonly thread: WorkerThread<WorkerFunctions, HostFunctions>;

  constructor({ files, models }: EditorServices) {
    this.thread = new WorkerThread('language', {
      read: createFileServer((uri) => files.sourceFor(vscode.Uri.parse(uri))),
      models: () => models.listKnownModels(),
    });
  }

  call<Name extends Method>(
    uri: vscode.Uri,
    method: Name,
    ...args: Parameters<OpenFile[Name]>
  ): Result<Name> {
    return this.thread.calls.call(uri.toString(), method, args) as Result<Name>;
  }

  callAt<Name extends 'complete' | 'hover' | 'define'>(
    document: vscode.TextDocument,
    method: Name,
    position: Position,
  ): Result<Name> {
    const args = [toSourceFile(document), toServicePosition(position)];
    return this.call(document.uri, method, ...(args as Parameters<OpenFile[Name]>));
  }

  close(uri: vscode.Uri): void {
    if (this.thread.isStarted) void this.thread.calls.close.asEvent(uri.toString());
  }

  dispose(): void {
    this.thread.dispose();
  }
}
