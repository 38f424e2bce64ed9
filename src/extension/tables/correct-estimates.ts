import { basename } from 'node:path';
import type * as vscode from 'vscode';
import type { CorrectOptions } from '../../studies/correct/options.ts';
import { pickItem, promptForText } from '../notify.ts';
import type { ExtensionServices } from '../services.ts';
import { resolveTargetRun, type Target } from '../targets.ts';
import { openTable, promptForRatingOptions, runWithDeclaredCodes } from './analyze-table.ts';

const TASK = 'Correct with a Human Sample';
const SOURCES = [
  { label: 'A table', description: "with people's answers and predictions", isTable: true },
  { label: 'A run', description: 'of a dataset study with unlabelled rows', isTable: false },
];

/** `target` is a table, a .persona file or a run. */
export async function correctEstimates(services: ExtensionServices, target: Target): Promise<void> {
  const isTable = target
    ? 'fsPath' in target && !target.fsPath.endsWith('.persona')
    : (await pickItem(SOURCES, { title: TASK, placeHolder: 'Where are the answers?' })).isTable;
  const { file, path, options } = isTable
    ? await promptForTable(services, target as vscode.Uri | undefined)
    : await promptForRun(services, target);
  const margin = await promptForText({
    title: TASK,
    prompt: 'The margin of error to plan for, or leave this empty.',
    placeHolder: '0.03',
    validateInput: (text) => (!text.trim() || Number(text) > 0 ? null : 'Give a number above 0.'),
  });
  const report = await runWithDeclaredCodes(
    { ...options, margin: Number(margin) || undefined },
    (declared) =>
      services.analysis.runInNewWorker(`Correcting ${basename(file)}`, (jobs) =>
        jobs.correct(path, declared),
      ),
  );
  services.panels.show({ file, title: `Corrected: ${basename(file)}`, report });
}

interface CorrectRequest {
  file: string;
  /** The table, or the run directory. */
  path: string;
  options: CorrectOptions;
}

async function promptForTable(
  services: ExtensionServices,
  uri?: vscode.Uri,
): Promise<CorrectRequest> {
  const { file, picker } = await openTable(services, TASK, uri);
  const human = await picker.pickOne(
    "Which column holds people's answers, empty where there is none?",
  );
  const predicted = await picker.pickOne('Which column holds the predictions?');
  const weight = await picker.pickWeight();
  const by = await picker.pickOptional('Which column holds groups to compare?', 'only the topline');
  // The labelled rows may all come after those that the picker has read.
  const ratingOptions = await promptForRatingOptions(
    picker,
    human.distinctValues > 0 ? human : predicted,
  );
  const options = { human: human.name, predicted: predicted.name, weight, by: by?.name };
  return { file, path: file, options: { ...options, ...ratingOptions } };
}

async function promptForRun(services: ExtensionServices, target: Target): Promise<CorrectRequest> {
  const { file, directory } = await resolveTargetRun(services, target);
  const variables = await services.analysis.runInNewWorker('Reading the run', (jobs) =>
    jobs.runVariables(directory),
  );
  const items = [
    { label: '$(circle-slash) None', description: 'only the topline', by: undefined },
    ...variables.map((by) => ({ label: by, by })),
  ];
  const { by } = await pickItem(items, {
    title: TASK,
    placeHolder: 'Which variable holds groups to compare?',
  });
  return { file, path: directory, options: { by } };
}
