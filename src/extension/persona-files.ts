import * as vscode from 'vscode';

const PATTERN = '**/*.persona';

/** Those in the workspace, and any others that are open. */
export async function findPersonaFiles(): Promise<string[]> {
  const found = await vscode.workspace.findFiles(PATTERN, '**/{node_modules,persona-runs}/**');
  const open = vscode.workspace.textDocuments.map(({ uri }) => uri).filter(isPersonaFile);
  const outside = open.filter((uri) => !vscode.workspace.getWorkspaceFolder(uri));
  return [...found, ...outside].map(({ fsPath }) => fsPath).sort((a, b) => a.localeCompare(b));
}

export function isPersonaFile({ scheme, path }: vscode.Uri): boolean {
  return scheme === 'file' && path.endsWith('.persona');
}

/** Calls back when a file comes or goes and, with `edits`, when one is saved. */
export function watchPersonaFiles(
  listener: (file: vscode.Uri) => unknown,
  { edits }: { edits: boolean },
): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(PATTERN, false, !edits);
  for (const event of [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete]) {
    event(listener);
  }
  return vscode.Disposable.from(
    watcher,
    vscode.workspace.onDidOpenTextDocument(({ uri }) => {
      if (isPersonaFile(uri) && !vscode.workspace.getWorkspaceFolder(uri)) listener(uri);
    }),
  );
}

/** Undefined unless `tab` shows a file, in the text editor or a custom editor. */
export function getFileInput(
  tab?: vscode.Tab,
): vscode.TabInputText | vscode.TabInputCustom | undefined {
  const input = tab?.input;
  const isFile = input instanceof vscode.TabInputText || input instanceof vscode.TabInputCustom;
  return isFile ? input : undefined;
}
