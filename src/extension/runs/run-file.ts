import * as vscode from 'vscode';
import { redactModelPaths } from '../../models/model-paths.ts';
import { isRunDirectory } from '../../runs/directory.ts';
import { planStudy } from '../../studies/registry.ts';
import type { RunRef } from '../../webview/results/protocol.ts';
import { getNewRunDirectory } from '../../workflows/run-directories.ts';
import { createExplainTask, createResumeTask } from '../../workflows/run.ts';
import { writeFrontMatter } from '../editor/documents.ts';
import { checkTrust } from '../errors.ts';
import { toSourceFile } from '../language/language-client.ts';
import type { ExtensionServices } from '../services.ts';
import { requireAnswer, showNotification } from '../notify.ts';
import { executeTask, type RunUiOptions } from './execute-task.ts';

export interface RunFileOptions extends RunUiOptions {
  /** Picks a model for this run only, in place of the file's. */
  chooseModel?: boolean;
  /** If the file names this model, the picked one replaces it there, and the others stay. */
  failedModel?: string;
}

/** Starts a new run. Resolves to its directory, or to nothing if it could not start. */
export async function runFile(
  services: ExtensionServices,
  file: string,
  { chooseModel, failedModel, ...uiOptions }: RunFileOptions = {},
): Promise<string | undefined> {
  checkTrust();
  services.active.checkIdle(file);
  const { calls } = services.analysis;
  const isOverride = chooseModel && failedModel === undefined;
  const declared = isOverride ? [] : (await calls.load(file)).models;
  let models: string[] | undefined;
  if (chooseModel || declared.length === 0) {
    const picked = await requireAnswer(services.models.pick());
    const failedIndex = declared.map(redactModelPaths).indexOf(failedModel!);
    if (failedIndex >= 0) await replaceModel(file, failedIndex, picked);
    else if (!isOverride && declared.length === 0) await replaceModel(file, 0, picked);
    else models = [picked];
  }

  const directory = await getNewRunDirectory(file);
  const busy = { location: vscode.ProgressLocation.Window, title: 'Preparing the run' };
  const study = await vscode.window.withProgress(busy, () =>
    calls.prepare(file, directory, models),
  );
  const task = { study, plan: planStudy(study), directory };
  await executeTask(services, file, task, uiOptions);
  return isRunDirectory(directory) ? directory : undefined;
}

export async function resumeRun(
  services: ExtensionServices,
  { file, directory }: RunRef,
): Promise<void> {
  checkTrust();
  const { facts } = await services.statuses.readSummary({ file, directory });
  if (!facts.unfinished)
    return showNotification('info', 'This run is finished. There is nothing to resume.');
  // A batch was agreed to when it was submitted.
  const uiOptions = facts.hasPendingBatches ? { batch: true, confirmed: true } : {};
  await executeTask(services, file, await createResumeTask(directory), uiOptions);
}

export async function explainRun(
  services: ExtensionServices,
  { file, directory }: RunRef,
): Promise<void> {
  checkTrust();
  const { explainable } = await services.statuses.readSummary({ file, directory });
  if (!explainable) return showNotification('info', 'This run has no control left to add.');
  await executeTask(services, file, await createExplainTask(directory));
}

/** So that the next run is one click, its price is shown, and CI runs the same model. */
async function replaceModel(file: string, index: number, model: string): Promise<void> {
  const document = await vscode.workspace.openTextDocument(file);
  const wasSaved = !document.isDirty;
  // As the file spells them, since a loaded study has absolute model paths.
  const { readSetup } = await import('../../language/front-matter/setup.ts');
  const models = readSetup(toSourceFile(document))?.models ?? [];
  await writeFrontMatter(document, ['model'], [...new Set(models.toSpliced(index, 1, model))]);
  if (wasSaved) await document.save();
}
