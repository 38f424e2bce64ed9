/** Reads people's and a model's answers, from a table or from a dataset study's run. */
import { InputError } from '../../input/problem.ts';
import { formatSuggestion, normalizeName } from '../../input/suggest.ts';
import { redactModelPaths } from '../../models/model-paths.ts';
import { formatCount, formatQuantity } from '../../report/format.ts';
import { readRun } from '../../runs/directory.ts';
import { isComplete } from '../../runs/slots.ts';
import { encodeClusters } from '../../stats/clusters.ts';
import { encodeLevels } from '../../tables/levels.ts';
import { createUnmatchedCodeNotes, getMissingCodes } from '../../tables/missing.ts';
import { readTable } from '../../tables/read-table.ts';
import { selectRows, type Column } from '../../tables/table.ts';
import { computeExpectedScore } from '../effect/analysis/distribution.ts';
import {
  collectPredictions,
  getReadMethod,
  type EffectRun,
} from '../effect/analysis/predictions.ts';
import { getAskedQuestion, mergeEffectStudies } from '../effect/study/merge.ts';
import {
  findDependence,
  type Case,
  type EffectDesign,
  type EffectStudy,
} from '../effect/study/study.ts';
import { collectSpellings, readScoredColumns } from '../score/analysis.ts';
import { listScoreColumns } from '../score/report.ts';
import {
  describeDropped,
  findCompleteRows,
  readWeight,
  selectNumbers,
} from '../variance/analysis/observations.ts';
import type { SurveyAnswers } from './analysis.ts';
import { listClusterNames, readClusterColumns } from './clusters.ts';
import type { CorrectOptions } from './options.ts';

/** An ordered column with more values is a quantity, and gets only a mean. */
const MAX_SCALE_LENGTH = 12;
/** Both are stated in docs/correct.md. */
const MAX_CATEGORIES = 50;
const MAX_GROUPS = 200;

export interface Source {
  questions: SurveyAnswers[];
  weight: string | null;
  notes: string[];
}

export async function readTableSource(path: string, options: CorrectOptions): Promise<Source> {
  const { human, predicted } = options;
  const fail = (message: string): never => {
    throw new InputError(message, { file: path });
  };
  if (human === undefined || predicted === undefined)
    return fail('A table needs --human and --predicted, the columns with the two answers.');
  const scoreOptions = { ...options, human, predicted };
  const by = [options.by ?? []].flat();
  const table = await readTable(path, undefined, {
    columns: [...listScoreColumns(scoreOptions), ...by, ...listClusterNames(options.cluster)],
  });
  const { columns, scores, isNominal } = readScoredColumns(table, scoreOptions);
  const [humanColumn, predictedColumn] = columns as [Column, Column];
  if (humanColumn === predictedColumn) fail('--human and --predicted name the same column.');
  const [humanScores, predictedScores] = scores as [Float64Array, Float64Array];
  const weight = readWeight(table, options.weight);
  const either = {
    name: predictedColumn.name,
    numbers: humanScores.map((score, row) => (Number.isNaN(score) ? predictedScores[row]! : score)),
  };
  const { keptRows, dropped } = findCompleteRows(
    weight ? [either, weight] : [either],
    table.rowCount,
  );
  const selectKept = (numbers: Float64Array): Float64Array =>
    selectNumbers({ name: '', numbers }, keptRows).numbers;
  const kept = { human: selectKept(humanScores), predicted: selectKept(predictedScores) };
  if (!kept.human.some(Number.isNaN))
    fail(
      `No row has a prediction and an empty "${humanColumn.name}", so the model adds nothing to the humans. Add the rows that only the model answered.`,
    );

  const humanSpellings = collectSpellings(humanColumn, kept.human, keptRows).spellings;
  const spellings = new Map([
    ...collectSpellings(predictedColumn, kept.predicted, keptRows).spellings,
    ...humanSpellings,
  ]);
  spellings.delete(NaN);
  if (isNominal && spellings.size > MAX_CATEGORIES)
    fail(
      `The answers have ${formatCount(spellings.size)} categories, and the limit is ${MAX_CATEGORIES}.`,
    );
  // Predictions between the answers, such as probabilities, say nothing of an option's share.
  const isScale =
    spellings.size <= MAX_SCALE_LENGTH &&
    [...spellings.keys()].every((score) => Number.isInteger(score) || humanSpellings.has(score));
  const { clusters, notes } = await readClusterColumns(table, keptRows, options.cluster);
  const answers: SurveyAnswers = {
    clusters,
    question: humanColumn.name,
    model: null,
    personaSet: null,
    nominal: isNominal,
    ...kept,
    weights: weight ? selectKept(weight.numbers) : new Float64Array(keptRows.length).fill(1),
    options: [...(isNominal || isScale ? spellings : [])]
      .sort(([a], [b]) => a - b)
      .map(([score, label]) => ({ score, label })),
    groupings: by.map((name) => {
      const column = table.column(name);
      if (column === humanColumn)
        fail(`--by cannot be "${column.name}", which unlabelled rows lack.`);
      const levels = encodeLevels(column, getMissingCodes(table, column, options.missing));
      return checkGroupCount(selectRows(levels, keptRows), path);
    }),
  };
  return {
    questions: [answers],
    weight: weight?.name ?? null,
    notes: [
      ...notes,
      ...dropped.map(describeDropped),
      ...createUnmatchedCodeNotes(table, options.missing),
    ],
  };
}

/** One question for each model, question and persona set that has unlabelled rows. */
export async function readRunSource(directory: string, options: CorrectOptions): Promise<Source> {
  const run = await readUnlabelledRun(directory);
  const fail = (message: string): never => {
    throw new InputError(message, { file: directory });
  };
  // The slots that are filled first say little of what the model adds.
  if (!isComplete(run)) fail('The run is incomplete. Resume it first.');
  const { dataset, questions } = mergeEffectStudies(run);
  const findName = (option: string, typed: string, names: string[]): string =>
    names.find((name) => normalizeName(name) === normalizeName(typed)) ??
    fail(
      `--${option} "${typed}" is not in this run.${formatSuggestion(typed, names) || (names.length ? ` It has: ${names.join(', ')}.` : '')}`,
    );
  const ignored = (['missing', 'valid', 'labels', 'nominal', 'ordered', 'cluster'] as const).find(
    (key) => options[key],
  );
  if (ignored) fail(`--${ignored} is for tables. A run takes that from its .persona file.`);
  // The names of the CSV export's columns are understood too.
  const { human = 'human', predicted = 'expected', weight } = options;
  if (weight !== undefined)
    findName('weight', weight, dataset.weight ? [dataset.weight, 'weight'] : []);
  const question = findName('human', human, [...questions.map(({ column }) => column), 'human']);
  const models = run.arms.map(({ arm }) => redactModelPaths(arm.model));
  const prediction = findName('predicted', predicted, [
    ...new Set(models),
    'predicted',
    'expected',
  ]);
  const variables = listVariables(run);
  const by = [options.by ?? []]
    .flat()
    .map((name) =>
      findName('by', variables.includes(name) ? name : name.replace(/^persona_/, ''), variables),
    );

  const notes = new Set<string>();
  const results = run.arms.flatMap((unlabelled, index): SurveyAnswers[] => {
    const { model, design } = unlabelled.arm;
    const isChosen =
      (design.question === question || !questions.some(({ column }) => column === question)) &&
      (models[index] === prediction || !models.includes(prediction));
    if (design.condition !== 'unlabelled' || !isChosen) return [];
    const own = run.arms.filter(({ arm }) => arm.model === model);
    const labelled = own.find(
      ({ arm: { design: other } }) =>
        other.condition === 'with' &&
        other.question === design.question &&
        other.personaSet === design.personaSet,
    )!;
    const { readFrom } = getReadMethod(own);
    const parts = [labelled, unlabelled].map((answers) => {
      const asked = getAskedQuestion(run, answers.arm);
      return { asked, ...collectPredictions(answers, asked, readFrom) };
    });
    const { options: ratingOptions, nominal = false, usableRows, cases: sample } = parts[0]!.asked;
    const cases = parts.flatMap(({ asked }) => asked.cases);
    const dependence = findDependence(dataset, cases);
    if (dependence)
      fail(`The correction needs a random sample of independent rows, but ${dependence}.`);
    if (usableRows > sample.length)
      notes.add(
        `The run left out ${formatQuantity(usableRows - sample.length, 'human answer')} to "${design.question}". To use them, write "sample: all" and run it again.`,
      );
    const shares = parts.flatMap((part) => part.shares);
    const byProbability = prediction !== 'predicted';
    return [
      {
        question: design.question,
        model: models[index]!,
        personaSet: design.personaSet,
        nominal,
        human: Float64Array.from(cases, ({ rating }) => ratingOptions[rating]?.score ?? NaN),
        predicted: byProbability
          ? Float64Array.from(shares, (row) =>
              row ? computeExpectedScore(row, ratingOptions) : NaN,
            )
          : Float64Array.from(parts.flatMap(({ scores }) => [...scores])),
        weights: Float64Array.from(cases, ({ weight = 1 }) => weight),
        options: ratingOptions,
        clusters: [],
        getProbability: byProbability ? (row, option) => shares[row]?.[option] ?? NaN : undefined,
        groupings: by.map((name) => checkGroupCount(encodeVariable(cases, name), directory)),
      },
    ];
  });
  if (results.length === 0) fail('This run has no unlabelled rows for that question and model.');
  return { questions: results, weight: dataset.weight ?? null, notes: [...notes] };
}

/** The values that `by` can take for a run. */
export async function listRunVariables(directory: string): Promise<string[]> {
  return listVariables(await readUnlabelledRun(directory));
}

async function readUnlabelledRun(directory: string): Promise<EffectRun> {
  const run = await readRun<EffectStudy, EffectDesign>(directory);
  if (run.arms.some(({ arm }) => arm.design?.condition === 'unlabelled')) return run;
  const message =
    'This run asked nobody who lacks a human answer. It takes a study whose "dataset" has "unlabelled: all".';
  throw new InputError(message, { file: directory });
}

function listVariables(run: EffectRun): string[] {
  return [...new Set(mergeEffectStudies(run).personaSets.flatMap(({ columns }) => columns))];
}

function encodeVariable(cases: readonly Case[], name: string): Column {
  const cells = cases.map(({ persona }) => String(persona[name] ?? ''));
  return { name, values: [...new Set(cells)], codes: encodeClusters(cells).codes };
}

function checkGroupCount(column: Column, file: string): Column {
  if (column.values.length <= MAX_GROUPS) return column;
  const message = `--by "${column.name}" has ${formatCount(column.values.length)} values, and the limit is ${MAX_GROUPS}.`;
  throw new InputError(message, { file });
}
