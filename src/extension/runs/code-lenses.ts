import * as vscode from 'vscode';
import type { FileStatus } from '../../webview/file-status.ts';
import { formatStatusLine } from '../../workflows/run-status.ts';
import type { FileStatuses } from './file-statuses.ts';

const REPEAT_REFRESH_MS = 3000;

export function registerCodeLenses(statuses: FileStatuses): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const shown = new Map<string, string>();
  const provider: vscode.CodeLensProvider = {
    onDidChangeCodeLenses: changed.event,
    provideCodeLenses: ({ uri }) =>
      listLenses(statuses.getStatus(uri)).map(
        ([title, name]) =>
          new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), {
            title,
            command: `personaLab.${name}`,
            arguments: [uri],
          }),
      ),
  };
  // VS Code redraws lenses only after a pause in these events, which a run's progress never gives.
  const refresh = (uri: vscode.Uri): void => {
    const titles = listLenses(statuses.getStatus(uri)).join();
    if (shown.get(uri.fsPath) === titles) return;
    shown.set(uri.fsPath, titles);
    changed.fire();
    // VS Code drops a pending redraw when the editor loses the focus.
    setTimeout(() => changed.fire(), REPEAT_REFRESH_MS);
  };
  return vscode.Disposable.from(
    changed,
    statuses.onDidChange(refresh),
    vscode.languages.registerCodeLensProvider(
      { language: 'persona', scheme: 'file', pattern: '**/*.persona' },
      provider,
    ),
  );
}

export function listLenses({ result, progress }: FileStatus): [title: string, command: string][] {
  if (progress) {
    return [
      ['$(debug-stop)\u00a0Stop', 'cancel'],
      ['Running: show results so far', 'showResults'],
    ];
  }
  const lenses: [string, string][] = [['$(play)\u00a0Run', 'run']];
  if (!result) return lenses;
  if (result.status.isResumable) lenses.push(['$(debug-continue)\u00a0Resume', 'resume']);
  return [...lenses, [formatStatusLine(result.status, result.headline), 'showResults']];
}
