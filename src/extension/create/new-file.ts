import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { copyStarterTable, STARTERS } from '../../workflows/starters.ts';
import { pickItem, requireAnswer } from '../notify.ts';

/** Creates the file under a name that is free, and opens it. With no directory at all, it asks where. */
export async function createFile(
  directory: string | undefined,
  stem: string,
  extension: string,
  text: string,
): Promise<vscode.Uri> {
  directory ??= vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  let uri = vscode.Uri.file(findUnusedPath(directory ?? homedir(), stem, extension));
  if (directory === undefined)
    uri = await requireAnswer(vscode.window.showSaveDialog({ defaultUri: uri }));
  // The dialog has asked before replacing a file.
  await writeFile(uri.fsPath, text, { flag: directory === undefined ? 'w' : 'wx' });
  await vscode.commands.executeCommand('vscode.open', uri, { preview: false });
  return uri;
}

function findUnusedPath(directory: string, stem: string, extension: string): string {
  for (let copy = 1; ; copy++) {
    const path = join(directory, `${stem}${copy > 1 ? `-${copy}` : ''}${extension}`);
    if (!existsSync(path)) return path;
  }
}

export async function createPersona(): Promise<void> {
  // The walkthrough takes the focus as its page loads, which would close the list.
  const options = { title: 'New Persona', placeHolder: 'Start from', ignoreFocusOut: true };
  const starter = await pickItem(STARTERS, options);
  const text = await readFile(starter.path, 'utf8');
  const { fsPath } = await createFile(undefined, starter.name, '.persona', text);
  await copyStarterTable(starter, dirname(fsPath));
}
