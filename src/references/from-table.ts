/** Summarises a table of people. */
import { basename } from 'node:path';
import { formatCount } from '../input/format-count.ts';
import { InputError } from '../input/problem.ts';
import { getDistributionQuantile } from '../stats/distances.ts';
import type { SurveyDesign } from '../stats/survey-design.ts';
import { getDeclaredKind, requireColumnKind } from '../tables/column-kind.ts';
import { parseNumberedLabel } from '../tables/levels.ts';
import {
  findUndeclaredCodes,
  rejectUndeclaredCodes,
  type CodeOptions,
  type UndeclaredCodes,
} from '../tables/missing-codes.ts';
import { isNumber } from '../tables/numbers.ts';
import type { Column, Table } from '../tables/table.ts';
import {
  encodeNominal,
  encodeOrdered,
  encodeRanges,
  readDesign,
  readNumbers,
  recodeRows,
  selectCodes,
  selectLabels,
  type NominalColumn,
  type OrderedColumn,
  type SampleColumn,
} from './sample.ts';
import { computeShares, summarizeSample, type SummaryLayout } from './summarize.ts';
import type { ReferenceSummary } from './summary.ts';

/** Each does what the option of the same name does in `persona match`. */
export interface ReferenceOptions extends CodeOptions {
  columns: readonly string[];
  by?: readonly string[];
  weight?: string;
  psu?: string;
  strata?: string;
  nominal?: readonly string[];
  ordered?: readonly string[];
  items?: readonly string[];
  cutoffs?: SummaryLayout['cutoffs'];
  /** By column: a study's own scores for words. They take precedence over `labels`. */
  columnLabels?: Record<string, readonly string[]>;
}

const MAX_COLUMNS = 120;
const MAX_CATEGORIES = 60;
/** A numeric `by` column with more values is grouped by quartile. */
const MAX_UNGROUPED_VALUES = 12;
const MIN_INFERRED_ITEMS = 3;

/** `overrides` is for a built-in, which serves many requests. Throws an InputError. */
export function summarizeReference(
  table: Table,
  options: ReferenceOptions,
  overrides: Partial<SummaryLayout> & { breaks?: Record<string, number[]> } = {},
): ReferenceSummary {
  const { by = [], items = [], cutoffs = [], weight, psu, strata } = options;
  if (options.columns.length > MAX_COLUMNS)
    throw new InputError(`At most ${MAX_COLUMNS} columns can be compared at once.`);
  table.requireColumns([...options.columns, ...by]);
  const design = readDesign(table, { weight, cluster: psu, strata });
  const undeclared = new Map<Column, UndeclaredCodes[]>();
  const readOrdered = (column: Column): OrderedColumn => {
    const [, known] =
      Object.entries(options.columnLabels ?? {}).find(
        ([name]) => table.findColumn(name) === column,
      ) ?? [];
    const labels = selectLabels(column, known) ?? selectLabels(column, options.labels);
    const numbers = readNumbers(table, column, { ...options, labels });
    const coded = encodeOrdered(column, numbers);
    undeclared.set(column, findColumnCodes(table, column, coded, options.valid));
    return { ...coded, labels };
  };
  const listColumns = (names: readonly string[]): Column[] => [
    ...new Set(names.map((name) => table.column(name))),
  ];
  const columns = listColumns(options.columns).map((column) =>
    isOrdered(table, column, options)
      ? readOrdered(column)
      : readCategories(table, column, options),
  );
  const groupings = listColumns(by).map((column) => {
    const isQuantity =
      column.values.filter(isNumber).length > MAX_UNGROUPED_VALUES &&
      isOrdered(table, column, options);
    if (!isQuantity) return readCategories(table, column, options);
    const coded = readOrdered(column);
    return encodeRanges(coded, overrides.breaks?.[column.name] ?? findQuartiles(coded, design));
  });
  rejectUndeclaredCodes(table, [...undeclared.values()].flat());

  const requireOrdered = (name: string, option: string): string => {
    const own = table.findColumn(name)?.name;
    if (columns.some((column) => column.name === own && column.kind === 'ordered')) return own!;
    throw new InputError(`"${name}" in "${option}" must be an ordered column that is compared.`);
  };
  const scale = [...new Set(items.map((name) => requireOrdered(name, 'items')))];
  if (scale.length === 1) throw new InputError('"items" needs two or more columns.');
  const summary = summarizeSample(
    { design, columns, groupings },
    {
      cutoffs: cutoffs.map(({ column, cutoff }) => ({
        column: requireOrdered(column, 'cutoff'),
        cutoff,
      })),
      correlations: listCorrelationPairs(columns),
      scales: scale.length > 0 ? [scale] : inferScales(columns),
      duplicates: [columns.map(({ name }) => name)],
      ...overrides,
    },
  );
  const empty = summary.columns.find(({ means }) => (means[0]?.n ?? 0) < 2);
  if (empty) {
    const message = `Column "${empty.name}" has fewer than 2 values, so nothing can be compared with it.`;
    throw new InputError(message, { file: table.path });
  }
  const name = basename(table.path);
  const droppedCount = table.rowCount - summary.rowCount;
  return {
    name,
    credit: null,
    design: { weight: weight ?? null, psu: psu ?? null, strata: strata ?? null },
    defaultBy: groupings.map((grouping) => [grouping.name]),
    notes:
      droppedCount > 0
        ? [`Rows of ${name} left out for having no weight: ${formatCount(droppedCount)}.`]
        : [],
    ...summary,
  };
}

/** `scale` has the values of the other table, which show that a code is on the scale. */
export function findColumnCodes(
  table: Table,
  column: Column,
  { levels, codes }: OrderedColumn,
  valid?: readonly string[],
  scale?: readonly number[],
): UndeclaredCodes[] {
  const distinct = Float64Array.from(levels);
  return findUndeclaredCodes(table, column, distinct, selectCodes(table, valid), scale).map(
    (found) => ({ ...found, row: codes.indexOf(found.row) }),
  );
}

function isOrdered(table: Table, column: Column, options: ReferenceOptions): boolean {
  const own = {
    ...options,
    missing: selectCodes(table, options.missing),
    labels: selectLabels(column, options.labels),
  };
  const hasScores =
    own.labels ?? column.values.some((value) => isNumber(value) || parseNumberedLabel(value));
  // Two plain words have shares, but no mean. Ranges such as "18-29" have none either.
  if (!hasScores) return getDeclaredKind(table, [column], own) === 'ordered';
  return requireColumnKind(table, [column], own) === 'ordered';
}

/** In alphabetical order, with numbers by value, so that the order of the rows changes nothing. */
function readCategories(table: Table, column: Column, options: CodeOptions): NominalColumn {
  const coded = encodeNominal(table, column, options);
  if (coded.levels.length > MAX_CATEGORIES) {
    const message = `Column "${column.name}" has ${formatCount(coded.levels.length)} categories, and the limit is ${MAX_CATEGORIES}. Merge them, or leave the column out if it is an ID or free text.`;
    throw new InputError(message, { file: table.path });
  }
  const getSortKey = (label: string): string =>
    label.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, '0'));
  const levels = coded.levels.toSorted((a, b) => (getSortKey(a) < getSortKey(b) ? -1 : 1));
  const indices = coded.levels.map((level) => levels.indexOf(level));
  return { ...coded, levels, codes: recodeRows(coded.codes, indices) };
}

function findQuartiles(column: OrderedColumn, design: SurveyDesign): number[] {
  const distribution = { values: column.levels, shares: computeShares(column, design) };
  const quartiles = [0.25, 0.5, 0.75].map((share) => getDistributionQuantile(distribution, share));
  // A break at the lowest value would make an empty group.
  const lowest = column.levels[1] ?? column.levels[0]!;
  return [...new Set(quartiles.map((value) => Math.max(value, lowest)))];
}

function listCorrelationPairs(columns: SampleColumn[]): [string, string][] {
  const names = columns
    .filter(({ kind, levels }) => kind === 'ordered' || levels.length === 2)
    .map(({ name }) => name);
  return names.flatMap((first, index) =>
    names.slice(index + 1).map((second): [string, string] => [first, second]),
  );
}

/** Ordered columns whose names differ only in a final number, such as phq1 to phq9. */
function inferScales(columns: SampleColumn[]): string[][] {
  const names = columns
    .filter(({ kind, name }) => kind === 'ordered' && /\d$/.test(name))
    .map(({ name }) => name);
  const scales = Map.groupBy(names, (name) => name.replace(/\d+$/, ''));
  return [...scales.values()].filter((items) => items.length >= MIN_INFERRED_ITEMS);
}
