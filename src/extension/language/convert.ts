import * as vscode from 'vscode';
import type { Position, Range, TextEdit } from '../../language/positions.ts';
import type { Location } from '../../language/types.ts';

export function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** VS Code's classes keep their fields behind getters, which a message would lose. */
export function toServicePosition({ line, character }: Position): Position {
  return { line, character };
}

/** An untitled document has no file, so its own locations keep its URI. */
export function toLocation({ path, range }: Location, owner: vscode.Uri): vscode.Location {
  return new vscode.Location(path === owner.fsPath ? owner : vscode.Uri.file(path), toRange(range));
}

export function toWorkspaceEdit(uri: vscode.Uri, edits: TextEdit[]): vscode.WorkspaceEdit {
  const all = new vscode.WorkspaceEdit();
  for (const { range, text } of edits) all.replace(uri, toRange(range), text);
  return all;
}
