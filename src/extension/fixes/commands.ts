import { basename } from 'node:path';
import * as vscode from 'vscode';
import { formatList } from '../../report/format.ts';
import { planStudy } from '../../studies/registry.ts';
import { getNewRunDirectory, listRuns } from '../../workflows/run-directories.ts';
import { readSearchInputs, selectSearchModels } from '../causes/commands.ts';
import { checkTrust, NextStepError } from '../errors.ts';
import { createCommandStep, showNotification } from '../notify.ts';
import { executeTask } from '../runs/execute-task.ts';
import type { ExtensionServices } from '../services.ts';
import { readSettings } from '../settings.ts';

const LINE_END = /\r\n?|\n/g;

/** Searches with the models of the run in `directory`, or else of the file's latest, if the file names others. */
export async function suggestFix(
  services: ExtensionServices,
  file: string,
  directory?: string,
): Promise<void> {
  const { declared, summary } = await readSearchInputs(services, file, directory);
  const models = await selectSearchModels(services, declared.models, summary);
  const searchDirectory = await getNewRunDirectory(file, 'improve');
  const writer = readSettings(file).writer || undefined;
  const study = await services.analysis.calls.prepareImprovement(
    file,
    searchDirectory,
    writer,
    models,
  );
  await executeTask(services, file, { study, plan: planStudy(study), directory: searchDirectory });
}

/** One undoable edit of all the fix's files, which stay unsaved. The default search is the file's latest. */
export async function applyFix(
  services: ExtensionServices,
  file: string,
  directory?: string,
): Promise<void> {
  checkTrust();
  const searchDirectory = directory ?? (await listRuns(file, 'improve'))[0]?.directory;
  if (searchDirectory === undefined) {
    throw new NextStepError(
      'No fix has been suggested yet.',
      'Suggest a Fix',
      'personaLab.suggestFix',
      { file },
    );
  }
  const edited = await services.analysis.calls.prepareFix(file, searchDirectory);
  const documents = await Promise.all(
    edited.map(({ path }) => vscode.workspace.openTextDocument(path)),
  );
  const workspaceEdit = new vscode.WorkspaceEdit();
  edited.forEach(({ text, edits }, index) => {
    // By line and column, since opening a file makes its line ends uniform.
    const getPosition = (offset: number): vscode.Position => {
      const lines = text.slice(0, offset).split(LINE_END);
      return new vscode.Position(lines.length - 1, lines.at(-1)!.length);
    };
    for (const edit of edits) {
      const range = new vscode.Range(getPosition(edit.start), getPosition(edit.end));
      workspaceEdit.replace(documents[index]!.uri, range, edit.text);
    }
  });
  const isUnchanged = edited.every(
    ({ text }, index) =>
      documents[index]!.getText().replace(LINE_END, '\n') === text.replace(LINE_END, '\n'),
  );
  if (!isUnchanged || !(await vscode.workspace.applyEdit(workspaceEdit))) {
    const message = 'The fix was not applied, since its file has changed or cannot be edited.';
    throw new NextStepError(message, 'Try Again', 'personaLab.applyFix', {
      file,
      directory: searchDirectory,
    });
  }
  const names = formatList(edited.map(({ path }) => basename(path)));
  const run = createCommandStep('Run Audit', 'personaLab.run', { file });
  showNotification('info', `The fix is applied to ${names}, and not yet saved.`, run);
}
