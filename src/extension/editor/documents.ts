import * as vscode from 'vscode';
import { InputError } from '../../input/problem.ts';
import type { FrontMatterValue } from '../../language/front-matter/edit.ts';
import { computeEdit } from '../../language/positions.ts';
import type { Location } from '../../language/types.ts';
import { toLocation, toWorkspaceEdit } from '../language/convert.ts';
import { toSourceFile } from '../language/language-client.ts';

/** Sets one value of the front matter, as an edit that can be undone. */
export async function writeFrontMatter(
  document: vscode.TextDocument,
  keys: string[],
  value: FrontMatterValue,
): Promise<void> {
  const { setFrontMatter } = await import('../../language/front-matter/edit.ts');
  const { version } = document;
  const source = toSourceFile(document);
  const text = setFrontMatter(source, keys, value);
  if (text === source.text) return;
  const edit = toWorkspaceEdit(document.uri, [computeEdit(source.text, text)]);
  if (await vscode.workspace.applyEdit(edit)) return;
  // VS Code rejects an edit made for an older document version.
  if (document.version !== version) return writeFrontMatter(document, keys, value);
  throw new InputError('The file cannot be edited.', { file: source.path });
}

/** Opens `location` in a text editor, reusing the column where its file is visible. */
export async function showLocation(location: Location, owner: vscode.Uri): Promise<void> {
  const { uri, range } = toLocation(location, owner);
  const showing = vscode.window.visibleTextEditors.find(
    ({ document }) => document.uri.toString() === uri.toString(),
  );
  const options = { selection: range, viewColumn: showing?.viewColumn };
  await vscode.commands.executeCommand('vscode.openWith', uri, 'default', options);
}
