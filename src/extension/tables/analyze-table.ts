import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { CodeOptions } from '../../tables/missing-codes.ts';
import type { KindOptions } from '../../tables/column-kind.ts';
import type { ColumnSummary } from '../../tables/describe-columns.ts';
import { parseNumberedLabel } from '../../tables/levels.ts';
import { TABLE_EXTENSIONS } from '../../tables/read-table.ts';
import type { TableJobResult } from '../analysis/table-jobs.ts';
import type { ExtensionServices } from '../services.ts';
import { confirmAction, pickFilePath, pickItem, requireAnswer } from '../notify.ts';
import { ColumnPicker } from './pick-columns.ts';

/** With more values, numbers are likelier an age than codes, and as categories would fit noise. */
const MAX_CODE_COUNT = 12;

const KIND_ITEMS = [
  {
    label: 'Nominal',
    description: 'categories with no order, like religions',
    columnKind: 'nominal',
  },
  { label: 'Ordered', description: 'points of a scale', columnKind: 'ordered' },
] as const;

export async function analyzeVariables(
  services: ExtensionServices,
  uri?: vscode.Uri,
): Promise<void> {
  const { file, picker } = await openTable(services, 'Analyze Persona Variables', uri);
  const rating = await picker.pickOne('Which column holds the rating?');
  const text = await picker.pickOptional(
    'Which column holds the rated text, or its ID?',
    'everyone answered the same question',
  );
  const annotator = await picker.pickOptional(
    'Which column says who gave the rating?',
    'infer it from the table',
  );
  let persona: ColumnSummary[] = [];
  while (persona.length === 0) persona = await picker.pickMany('Tick the persona variables');
  const numbers = persona.filter(({ numeric, distinctValues }) => numeric && distinctValues > 2);
  const quantities = numbers.length
    ? await picker.pickMany(
        'Tick any that are quantities, like age. The rest are categories',
        numbers,
        numbers.filter(({ distinctValues }) => distinctValues > MAX_CODE_COUNT),
      )
    : [];
  const options = {
    rating: rating.name,
    text: text?.name,
    annotator: annotator?.name,
    persona: persona.map(({ name }) => name),
    numeric: quantities.map(({ name }) => name),
    weight: text ? undefined : await picker.pickWeight(),
    ...(await promptForRatingOptions(picker, rating)),
  };
  const report = await runWithDeclaredCodes(options, (declared) =>
    services.analysis.runInNewWorker(`Analyzing ${basename(file)}`, (jobs) =>
      jobs.variance(file, declared),
    ),
  );
  services.panels.show({ file, title: `Variables: ${basename(file)}`, report });
}

export async function scorePredictions(
  services: ExtensionServices,
  uri?: vscode.Uri,
): Promise<void> {
  const { file, picker } = await openTable(services, 'Score Predictions', uri);
  const human = await picker.pickOne("Which column holds people's ratings?");
  const predicted = await picker.pickOne('Which column holds the predictions?');
  const options = {
    human: human.name,
    predicted: predicted.name,
    weight: await picker.pickWeight(),
    ...(await promptForRatingOptions(picker, human)),
  };
  const report = await runWithDeclaredCodes(options, (declared) =>
    services.analysis.runInNewWorker(`Scoring ${basename(file)}`, (jobs) =>
      jobs.score(file, declared),
    ),
  );
  services.panels.show({ file, title: `Score: ${basename(file)}`, report });
}

/** Asks for a column's kind, or which missing-value codes are real values, and runs the job again. */
export async function runWithDeclaredCodes<Options extends CodeOptions & KindOptions, Report>(
  options: Options,
  runJob: (options: Options) => Promise<TableJobResult<Report>>,
): Promise<Report> {
  const result = await runJob(options);
  if ('report' in result) return result.report;
  if ('ambiguousColumn' in result) {
    const { columnKind } = await pickItem([...KIND_ITEMS], {
      title: `Are the codes in "${result.ambiguousColumn}" ordered?`,
      placeHolder: 'Only ordered codes have a mean',
      ignoreFocusOut: true,
    });
    const declared = options[columnKind];
    const names = [...(typeof declared === 'object' ? declared : []), result.ambiguousColumn];
    return runWithDeclaredCodes({ ...options, [columnKind]: names }, runJob);
  }
  const items = result.undeclaredCodes.map((label) => ({ label, picked: true }));
  const title = 'Probable missing-value codes';
  const placeHolder = 'Ticked codes mean "no answer". Untick any that are real values';
  const picked = await requireAnswer(
    vscode.window.showQuickPick(items, {
      title,
      placeHolder,
      canPickMany: true,
      ignoreFocusOut: true,
    }),
  );
  const missing = [...(options.missing ?? []), ...picked.map(({ label }) => label)];
  const unticked = result.undeclaredCodes.filter((code) => !missing.includes(code));
  const valid = [...(options.valid ?? []), ...unticked];
  return runWithDeclaredCodes({ ...options, missing, valid }, runJob);
}

export async function openTable(
  services: ExtensionServices,
  task: string,
  uri?: vscode.Uri,
): Promise<{ file: string; picker: ColumnPicker }> {
  const file = uri?.fsPath ?? (await pickFilePath(task, { Tables: TABLE_EXTENSIONS }));
  const unsaved = vscode.workspace.textDocuments.find(
    ({ fileName, isDirty }) => isDirty && fileName === file,
  );
  if (unsaved) {
    await confirmAction(
      `Save ${basename(file)} first?`,
      'The table is read from the disk.',
      'Save',
    );
    await unsaved.save();
  }
  const columns = await services.analysis.runInNewWorker(`Reading ${basename(file)}`, (jobs) =>
    jobs.columns(file),
  );
  return { file, picker: new ColumnPicker(task, file, columns) };
}

export async function promptForRatingOptions(
  picker: ColumnPicker,
  rating: ColumnSummary,
): Promise<KindOptions> {
  const needsOrder = !rating.numeric && rating.distinctValues > 2;
  const labels = needsOrder
    ? await picker.promptForList(
        'List the ratings in order, lowest first. Leave this empty if they are numbered or have no order.',
        rating.examples.join(', '),
      )
    : [];
  const missing = await picker.promptForList(
    'List any codes that mean "no answer", or leave this empty.',
    '-9, age=99',
  );
  const isNominal = needsOrder && labels.length === 0 && !rating.examples.some(parseNumberedLabel);
  return { labels, missing, nominal: isNominal };
}
