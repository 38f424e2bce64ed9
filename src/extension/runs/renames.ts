import { basename, join, relative } from 'node:path';
import * as vscode from 'vscode';
import { isInside } from '../../input/files.ts';
import { getRunsDirectory, moveRuns } from '../../workflows/run-directories.ts';
import { showError } from '../errors.ts';
import { isPersonaFile } from '../persona-files.ts';
import type { ExtensionServices } from '../services.ts';

/** A .persona file that is renamed or moved keeps its runs and its results panel. */
export function followRenames({ active, history, panels }: ExtensionServices): vscode.Disposable {
  async function handleRename(oldUri: vscode.Uri, newUri: vscode.Uri): Promise<void> {
    const [oldPath, newPath] = [oldUri.fsPath, newUri.fsPath];
    const isFile = isPersonaFile(oldUri) && isPersonaFile(newUri);
    if (isFile) await moveRuns(getRunsDirectory(oldPath), getRunsDirectory(newPath));
    panels.retarget((run) => {
      if (!isInside(oldPath, run.file)) return undefined;
      const file = join(newPath, relative(oldPath, run.file));
      return { file, directory: join(getRunsDirectory(file), basename(run.directory)) };
    });
    if (!isFile) return;
    for (const file of [oldPath, newPath]) history.invalidateFile(file);
  }

  return vscode.Disposable.from(
    vscode.workspace.onWillRenameFiles((event) => {
      // A directory cannot be moved while it is written to. The run can be resumed afterwards.
      const affected = active.all.filter(({ file }) =>
        event.files.some(({ oldUri }) => isInside(oldUri.fsPath, file)),
      );
      event.waitUntil(Promise.all(affected.map(({ file }) => active.stop(file))));
    }),
    vscode.workspace.onDidRenameFiles(({ files }) => {
      for (const { oldUri, newUri } of files) handleRename(oldUri, newUri).catch(showError);
    }),
  );
}
