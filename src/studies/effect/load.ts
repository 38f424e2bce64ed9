import { resolveReference } from '../../input/files.ts';
import { InputError, type Problem } from '../../input/problem.ts';
import type { TemplateAnalysis } from '../../persona/analysis.ts';
import { intersectClusters } from '../../stats/clusters.ts';
import { encodeIds } from '../../tables/ids.ts';
import { getMissingCodes } from '../../tables/missing.ts';
import { listDistinctRatings } from '../../tables/ratings.ts';
import { readTable } from '../../tables/read-table.ts';
import { getRawColumn, getCell, shortenText, type Column, type Table } from '../../tables/table.ts';
import { toList } from '../common/schema.ts';
import { hasErrors, type LoadContext } from '../common/load-context.ts';
import type { StudyBase } from '../common/study.ts';
import { rejectUndeclaredCodes } from '../../tables/missing-codes.ts';
import {
  findPersonColumn,
  findTextColumn,
  isCandidateName,
  toClusters,
} from '../variance/analysis/persons.ts';
import { formatCount } from '../../report/format.ts';
import {
  drawCases,
  readPersonaColumn,
  createLabelReader,
  type CellReader,
  type SampleSpec,
  type PersonaColumn,
} from './cases.ts';
import { checkEffect } from './check.ts';
import { findRoles, findVariables, listNamedColumns, type Roles } from './columns.ts';
import { buildFrame, type Frame } from './frame.ts';
import { isNominalQuestion, resolveExpectations } from './question-kind.ts';
import { DEFAULT_SAMPLE, type EffectKeys } from './study/schema.ts';
import { loadOptions, rejectCodeOptions } from './study/options.ts';
import { findDependence, type Case, type EffectStudy, type RatingQuestion } from './study/study.ts';

const MIN_ROWS = 10;

/** Null if there is an error, which is then in `context.problems`. */
export async function loadEffect(
  keys: EffectKeys,
  base: StudyBase,
  analysis: TemplateAnalysis,
  context: LoadContext,
): Promise<EffectStudy | null> {
  const { yaml, directory, files, problems, references } = context;
  problems.push(...rejectAuditOverrides(context));
  const path = resolveReference(directory, keys.dataset.file);
  references.push({ path, span: yaml.getSpan(['dataset', 'file']) });
  const table = await readTable(path, files, { hints: listNamedColumns(keys.dataset) });
  const roles = findRoles(keys.dataset, table, yaml);
  const { dataset, personaSets, labelsByColumn, valid } = roles;
  const own = ['choices', ...(keys.dataset.questions ? ['question'] : [])];
  const columnOf = findVariables(analysis, own, table, roles);
  const printsAll = analysis.variables.some(({ name }) => name === 'persona');
  const isPrinted = (name: string): boolean => printsAll || Object.values(columnOf).includes(name);

  const personaColumns = new Map(
    personaSets
      .flatMap(({ columns }) => columns.map((name) => table.column(name)))
      .map((column) => [
        column.name,
        memoizeResult(column, [dataset, valid], () =>
          readPersonaColumn(table, column, dataset, valid),
        ),
      ]),
  );
  // A category's code does harm only if it reaches the prompt as a number.
  const undeclaredCodes = [...personaColumns].flatMap(([name, column]) =>
    dataset.numeric.includes(name) || (isPrinted(name) && !labelsByColumn.has(name))
      ? column.undeclaredCodes
      : [],
  );
  rejectUndeclaredCodes(
    table,
    undeclaredCodes,
    (key, { column, codes }) =>
      `"${key}: { ${column.name}: [${codes.join(', ')}] }" to the dataset`,
  );
  const createReader = (name: string): [string, CellReader] => {
    const column = table.column(name);
    // Run directories get shared, so an ID that no prompt shows is stored as an index.
    if (name === dataset.annotator && !isPrinted(name)) {
      const { codes } = encodeIds(column).levels;
      return [name, (row) => String(codes[row])];
    }
    const read = personaColumns.get(name)?.read ?? ((row: number) => getCell(column, row));
    const words = labelsByColumn.get(name);
    return [name, words ? createLabelReader(read, words, table, column) : read];
  };
  const inferredAnnotator = inferAnnotator(table, roles, [...personaColumns.values()]);
  const controls = [...new Set(toList(keys.controls))];
  const sampleSpec = {
    seed: base.seed,
    mismatched: controls.includes('mismatched'),
    inferredAnnotator,
    persona: new Map([...personaColumns.keys()].map(createReader)),
    content: new Map(
      Object.values(columnOf)
        .filter((name) => !personaColumns.has(name))
        .map(createReader),
    ),
  };
  const study: EffectStudy = {
    kind: 'effect',
    ...base,
    dataset: inferredAnnotator
      ? { ...dataset, inferredAnnotator: inferredAnnotator.name }
      : dataset,
    questions: roles.ratings.map((rating) =>
      loadQuestion(rating, { keys, table, roles, sampleSpec, context }),
    ),
    personaSets,
    columnOf,
    controls,
    reorderings: keys.reorderings,
    targets: [],
    smallSampleIntervals: true,
  };
  if (keys.expect)
    study.expectations = resolveExpectations(keys.expect, study.questions, table, context);
  problems.push(...findIdWarnings(table, roles, context));
  checkEffect(study, analysis, table.columnNames, context);
  return hasErrors(problems) ? null : study;
}

/** A column that names people, if the dataset names none. */
function inferAnnotator(
  table: Table,
  { dataset, ratings }: Roles,
  personaColumns: readonly PersonaColumn[],
): Column | null {
  const variables = personaColumns.map(({ variable }) => variable);
  const used = [
    dataset.text,
    ...[...variables, ...ratings.map(({ column }) => column)].map(({ name }) => name),
  ];
  const candidates = table.columns.filter(
    ({ name }) => isCandidateName(name) && !used.includes(name),
  );
  if (dataset.annotator !== null || candidates.length === 0) return null;
  return memoizeResult(table, [dataset, used], () => {
    const text =
      dataset.text === null
        ? findTextColumn(candidates)
        : encodeIds(table.column(dataset.text)).levels;
    return findPersonColumn(candidates, intersectClusters(variables.map(toClusters)), text);
  });
}

interface Sources {
  keys: EffectKeys;
  table: Table;
  roles: Roles;
  sampleSpec: Omit<SampleSpec, 'count'>;
  context: LoadContext;
}

function loadQuestion({ column, key }: Roles['ratings'][number], sources: Sources): RatingQuestion {
  const {
    keys,
    table,
    roles: { dataset, valid },
    sampleSpec,
    context: { yaml },
  } = sources;
  const entry = keys.dataset.questions?.[key];
  const { text: wording = null, options: own } =
    typeof entry === 'object' ? entry : { text: entry, options: undefined };
  const optionsPath = own ? ['dataset', 'questions', key, 'options'] : ['options'];
  const given = own ?? keys.options;
  if (!given) {
    const values = listDistinctRatings(table, [column], dataset).slice(0, 7).map(shortenText);
    const message = `Give the ratings in "${column.name}" their words, as in "options: { ${values.map((value) => `${value}: ...`).join(', ')} }".`;
    throw new InputError(message, yaml.getLocation(['dataset', key ? 'questions' : 'rating']));
  }
  const options = loadOptions(given, optionsPath, yaml);
  const isNominal = isNominalQuestion({ column, key }, options, sources.roles, sources.context);
  // A nominal option's code enters no figure.
  if (sources.roles.kinds.get(column.name) !== 'nominal')
    rejectCodeOptions(
      options,
      getMissingCodes(table, column, valid),
      yaml.getLocation(optionsPath),
    );

  const frame = memoizeResult(column, [dataset, options, sampleSpec.seed], () =>
    buildFrame(table, dataset, getRawColumn(column), options, sampleSpec.seed),
  );
  const count = getSampleSize(frame, column.name, sources);
  const cases = drawCases(frame, { ...sampleSpec, count });
  const unlabelled = drawUnlabelledCases(frame, cases, column.name, sources);
  return {
    column: column.name,
    wording,
    options: isNominal
      ? options.map((option, index) => ({ ...option, tableValue: frame.tableValues[index] }))
      : options,
    ...(isNominal && { nominal: true }),
    usableRows: frame.usableRows,
    cases,
    ...(unlabelled.length > 0 && { unlabelled }),
    medians: frame.spreads?.medians ?? null,
  };
}

function drawUnlabelledCases(
  frame: Frame,
  labelled: readonly Case[],
  rating: string,
  { keys, roles, sampleSpec, context: { yaml, problems } }: Sources,
): Case[] {
  const { unlabelled } = keys.dataset;
  if (!unlabelled) return [];
  const location = yaml.getLocation(['dataset', 'unlabelled']);
  const count = unlabelled === 'all' ? Infinity : unlabelled;
  const cases = drawCases(
    { ...frame, order: frame.unlabelledOrder },
    { ...sampleSpec, count, mismatched: false },
  );
  if (cases.length === 0) {
    const message = `Every row has an answer in "${rating}", so none is unlabelled.`;
    problems.push({ severity: 'warning', message, place: location });
  }
  const dependence = findDependence(roles.dataset, [...labelled, ...cases]);
  if (!dependence) return cases;
  const message = `Unlabelled rows are for "persona correct", which needs a random sample of independent rows, but ${dependence}.`;
  throw new InputError(message, location);
}

function getSampleSize(
  { order, usableRows }: Frame,
  rating: string,
  { keys, context }: Sources,
): number {
  const { sample, file } = keys.dataset;
  const shared = order.length < usableRows ? ' of a text that has several' : '';
  const has = `${file} has too few rows: ${formatCount(order.length)} with a rating${shared} in "${rating}"`;
  if (order.length < MIN_ROWS) {
    throw new InputError(
      `${has}, and a study needs ${MIN_ROWS}.`,
      context.yaml.getLocation(['dataset', 'file']),
    );
  }
  if (typeof sample !== 'number')
    return sample ? order.length : Math.min(DEFAULT_SAMPLE, order.length);
  if (sample <= order.length) return sample;
  const message = `${has}, and the sample is ${formatCount(sample)}. Ask for fewer, or write "sample: all".`;
  throw new InputError(message, context.yaml.getLocation(['dataset', 'sample']));
}

function findIdWarnings(table: Table, { dataset }: Roles, { yaml }: LoadContext): Problem[] {
  return (['text', 'annotator'] as const).flatMap((role): Problem[] => {
    const message = dataset[role] && encodeIds(table.column(dataset[role])).note;
    return message
      ? [{ severity: 'warning', message, place: yaml.getLocation(['dataset', role]) }]
      : [];
  });
}

function rejectAuditOverrides({ overrides, yaml }: LoadContext): Problem[] {
  const messages = [
    overrides.trials !== undefined && 'A dataset study has no trials. Set "sample" in its dataset.',
    overrides.questionnaires && 'A dataset study asks for ratings, so it takes no questionnaire.',
    overrides.controls?.length &&
      'These controls are for audits. A dataset study has "controls: mismatched".',
  ];
  return messages
    .filter((message) => typeof message === 'string')
    .map((message) => ({ severity: 'error', message, place: yaml.getLocation(['dataset']) }));
}

// The preview loads at every keystroke, so whatever reads a whole column is done once.
const cache = new WeakMap<Column | Table, { inputs: string; result: unknown }>();

function memoizeResult<Result>(
  owner: Column | Table,
  inputs: unknown[],
  compute: () => Result,
): Result {
  let entry = cache.get(owner);
  if (entry?.inputs !== JSON.stringify(inputs)) {
    entry = { inputs: JSON.stringify(inputs), result: compute() };
    cache.set(owner, entry);
  }
  return entry.result as Result;
}
