import { stat } from 'node:fs/promises';
import { dirname, isAbsolute } from 'node:path';
import * as vscode from 'vscode';
import { checkSize, disk, type FileSource } from '../input/files.ts';
import { confineFiles } from '../input/path-guard.ts';

/** Tables can be large, so only the files read most recently are kept. */
const MAX_CACHED_BYTES = 256 * 1024 * 1024;

const OUTSIDE_WORKSPACE =
  'This file is outside the workspace, so it is not read. Copy it inside, or add its directory to the personaLab.allowPaths setting.';

/** The files that studies refer to, as the user sees them in the editor. */
export class WorkspaceFiles implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<string>();
  readonly onDidChange = this.changed.event;

  private readonly cache = new Map<string, { version: string; bytes: Uint8Array }>();
  /** By URI, the path as it was asked for. */
  private readonly watched = new Map<string, string>();
  private readonly watchers = new Map<string, vscode.Disposable>();
  private readonly listeners = [
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.length > 0) this.notifyChange(document.uri);
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.notifyChange(uri)),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (!event.affectsConfiguration('personaLab.allowPaths')) return;
      for (const path of [...this.watched.values()]) this.changed.fire(path);
    }),
  ];

  private readonly getPickedPaths: () => string[];

  /** `getPickedPaths` returns files that the user chose in a dialog, which may be anywhere. */
  constructor(getPickedPaths: () => string[]) {
    this.getPickedPaths = getPickedPaths;
  }

  /** Sees unsaved documents, and returns the same bytes object while a file is unchanged. */
  sourceFor(file: vscode.Uri): FileSource {
    const read: FileSource['read'] = (path, maxBytes) => {
      this.watch(path);
      return this.read(path, maxBytes);
    };
    const getRoots = (): string[] => [
      ...getWorkspaceRoots(file),
      ...getAllowedPaths(),
      ...this.getPickedPaths(),
    ];
    return confineFiles({ read }, getRoots, OUTSIDE_WORKSPACE);
  }

  dispose(): void {
    vscode.Disposable.from(this.changed, ...this.listeners, ...this.watchers.values()).dispose();
  }

  private async read(path: string, maxBytes: number): Promise<Uint8Array> {
    const uri = vscode.Uri.file(path).toString();
    const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri);
    const info = await stat(path).catch(() => undefined);
    // A reopened document counts its versions from 1 again, so closing one forgets it.
    const unsaved = document?.isDirty ? document : undefined;
    const version = unsaved ? `edit ${unsaved.version}` : `${info?.ctimeMs} ${info?.size}`;
    let entry = this.cache.get(uri);
    if (entry?.version !== version) {
      const bytes = unsaved ? Buffer.from(unsaved.getText()) : await disk.read(path, maxBytes);
      entry = { version, bytes };
    }
    this.cacheEntry(uri, entry);
    checkSize(path, entry.bytes.length, maxBytes);
    return entry.bytes;
  }

  private cacheEntry(uri: string, entry: { version: string; bytes: Uint8Array }): void {
    this.cache.delete(uri);
    let total = [...this.cache.values()].reduce((sum, { bytes }) => sum + bytes.length, 0);
    for (const [oldest, { bytes }] of this.cache) {
      if (total <= MAX_CACHED_BYTES) break;
      this.cache.delete(oldest);
      total -= bytes.length;
    }
    this.cache.set(uri, entry);
  }

  /** Makes `onDidChange` fire for `path`, which need not exist. */
  watch(path: string): void {
    this.watched.set(vscode.Uri.file(path).toString(), path);
    const directory = dirname(path);
    if (this.watchers.has(directory)) return;
    const pattern = new vscode.RelativePattern(vscode.Uri.file(directory), '*');
    const watcher = vscode.workspace.createFileSystemWatcher(pattern);
    for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) {
      event((uri) => this.notifyChange(uri));
    }
    this.watchers.set(directory, watcher);
  }

  private notifyChange(uri: vscode.Uri): void {
    // A population may be a directory, which a new file changes.
    const directory = this.watched.get(vscode.Uri.file(dirname(uri.fsPath)).toString());
    if (directory !== undefined) this.changed.fire(directory);
    const path = this.watched.get(uri.toString());
    if (path === undefined) return;
    this.cache.delete(uri.toString());
    this.changed.fire(path);
  }
}

/** From the user's settings only: a workspace must not widen its own access. */
function getAllowedPaths(): string[] {
  const setting = vscode.workspace.getConfiguration('personaLab').inspect<string[]>('allowPaths');
  return (setting?.globalValue ?? []).filter((path) => isAbsolute(path));
}

/** The workspace or, for a file that is not in it, the file's own directory. An untitled file has none. */
function getWorkspaceRoots(file: vscode.Uri): string[] {
  if (vscode.workspace.getWorkspaceFolder(file)) {
    return vscode.workspace.workspaceFolders!.map(({ uri }) => uri.fsPath);
  }
  return isAbsolute(file.fsPath) ? [dirname(file.fsPath)] : [];
}
