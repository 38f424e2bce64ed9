/** Turns a table's columns into coded values and a survey design, alike for people and for a model. */
import { InputError } from '../input/problem.ts';
import { encodeClusters, intersectClusters, type Clusters } from '../stats/clusters.ts';
import type { SurveyDesign } from '../stats/survey-design.ts';
import { rejectAmbiguousFootnotes } from '../tables/footnotes.ts';
import { encodeIds } from '../tables/ids.ts';
import { createCodeMatcher, normalizeLevel, parseNumberedLabel } from '../tables/levels.ts';
import { getMissingCodes, listColumnsInCodes } from '../tables/missing.ts';
import { parseColumnNumbers } from '../tables/numbers.ts';
import { listDistinctRatings, parseRatings, type RatingOptions } from '../tables/ratings.ts';
import type { Column, Table } from '../tables/table.ts';
import { parseWeights } from '../tables/weights.ts';

/** Row `r` has `levels[codes[r]]`, or no value if its code is -1. */
interface CodedColumn<Level> {
  name: string;
  levels: Level[];
  codes: Int32Array;
}

/** `levels` ascend. */
export interface OrderedColumn extends CodedColumn<number> {
  kind: 'ordered';
  labels?: readonly string[];
}

export interface NominalColumn extends CodedColumn<string> {
  kind: 'nominal';
  /** Set if the categories are ranges of a quantity. */
  breaks?: number[];
}

export type SampleColumn = OrderedColumn | NominalColumn;

export interface Sample {
  /** A row of weight 0 is excluded. */
  design: SurveyDesign;
  columns: SampleColumn[];
  groupings: NominalColumn[];
}

/** Each names a column. */
export interface DesignOptions {
  weight?: string;
  cluster?: string;
  strata?: string;
}

export function readDesign(table: Table, { weight, cluster, strata }: DesignOptions): SurveyDesign {
  const weights =
    weight === undefined
      ? new Float64Array(table.rowCount).fill(1)
      : parseWeights(table, table.column(weight)).map((value) => value || 0);
  const readClusters = (name: string): Clusters => {
    const column = table.column(name);
    const { values, codes } = encodeIds(column).levels;
    if (!values.includes('')) return { codes, count: values.length };
    const message = 'The cell is empty, but each row needs a cluster or stratum.';
    throw table.errorAt(column, codes.indexOf(values.indexOf('')), message);
  };
  if (strata === undefined)
    return {
      weights,
      isUnweighted: weight === undefined,
      clusters: cluster === undefined ? undefined : readClusters(cluster),
    };

  const rowStrata = readClusters(strata);
  // Surveys number their clusters within each stratum.
  const clusters =
    cluster === undefined
      ? encodeClusters(weights.map((_, row) => row))
      : intersectClusters([rowStrata, readClusters(cluster)]);
  const codes = new Uint32Array(clusters.count);
  clusters.codes.forEach((code, row) => (codes[code] = rowStrata.codes[row]!));
  const clusterCounts = new Uint32Array(rowStrata.count);
  for (const code of codes) clusterCounts[code]!++;
  if (!clusterCounts.includes(1))
    return { weights, clusters, strata: { codes, count: rowStrata.count } };
  const message = 'This stratum has one cluster, so it has no variance. Merge it with another.';
  throw table.errorAt(
    table.column(strata),
    rowStrata.codes.indexOf(clusterCounts.indexOf(1)),
    message,
  );
}

/** The `codes` that apply to `table`: `age=99` may name a column that only the other table has. */
export function selectCodes(table: Table, codes: readonly string[] = []): string[] {
  return codes.filter((code) => listColumnsInCodes([code]).every((name) => table.findColumn(name)));
}

/** `labels` if `column` has any of them. They do not apply to the table's other columns. */
export function selectLabels(
  { values }: Column,
  labels: readonly string[] = [],
): readonly string[] | undefined {
  const keys = labels.map((label) => normalizeLevel(label.replace(/=\s*-?[\d.]+$/, '')));
  const isLabel = (value: string): boolean =>
    /\p{L}/u.test(value) && keys.includes(normalizeLevel(value));
  return keys.length > 0 && values.some(isLabel) ? labels : undefined;
}

/** One number for each row, or NaN. Words need `labels`, unless they are numbered. */
export function readNumbers(table: Table, column: Column, options: RatingOptions): Float64Array {
  const missing = selectCodes(table, options.missing);
  const labels = selectLabels(column, options.labels);
  const isNumbered =
    column.values.some((value) => /\p{L}/u.test(value)) &&
    listDistinctRatings(table, [column], { missing }).every(parseNumberedLabel);
  if (labels || isNumbered) return parseRatings(table, [column], { missing, labels })[0]!;
  rejectAmbiguousFootnotes(table, column);
  const advice =
    'Correct it, declare it as a missing-value code, or list the words as the labels, lowest first.';
  return parseColumnNumbers(table, column, getMissingCodes(table, column, missing), advice);
}

/** `numbers` is the result of `readNumbers` for `column`. */
export function encodeOrdered(column: Column, numbers: Float64Array): OrderedColumn {
  // With `labels`, a cell that was cleared as a null word may have a score.
  const { values, codes } = column.typed ?? column;
  const numberByCode = new Float64Array(values.length);
  for (let row = 0; row < codes.length; row++) numberByCode[codes[row]!] = numbers[row]!;
  const levels = [...new Set(numberByCode.toSorted())].filter((value) => !Number.isNaN(value));
  const indexByLevel = new Map(levels.map((level, index) => [level, index]));
  const indices = Array.from(numberByCode, (value) => indexByLevel.get(value) ?? -1);
  return { kind: 'ordered', name: column.name, levels, codes: recodeRows(codes, indices) };
}

/** Equal for labels that differ only in letter case, spacing or the kind of dash. */
export function getCategoryKey(label: string): string {
  return normalizeLevel(label)
    .replace(/\s/g, '')
    .replace(/\p{Pd}/gu, '-');
}

/** Each category has the spelling that comes first in the file. */
export function encodeNominal(table: Table, column: Column, options: RatingOptions): NominalColumn {
  rejectAmbiguousFootnotes(table, column);
  const missing = getMissingCodes(table, column, selectCodes(table, options.missing));
  const isMissing = createCodeMatcher(missing);
  const levels: string[] = [];
  const indexByKey = new Map([['', -1]]);
  const indices = column.values.map((value) => {
    const key = isMissing(value) ? '' : getCategoryKey(value);
    if (!indexByKey.has(key)) indexByKey.set(key, levels.push(value) - 1);
    return indexByKey.get(key)!;
  });
  return { kind: 'nominal', name: column.name, levels, codes: recodeRows(column.codes, indices) };
}

/** Groups a quantity into the ranges that start at `breaks`. */
export function encodeRanges({ name, ...column }: OrderedColumn, breaks: number[]): NominalColumn {
  const levels = [
    `under ${breaks[0]}`,
    ...breaks.map((from, index) =>
      index + 1 < breaks.length ? `${from} to under ${breaks[index + 1]}` : `${from} or more`,
    ),
  ];
  const indices = column.levels.map((value) => breaks.findLastIndex((from) => from <= value) + 1);
  return { kind: 'nominal', name, levels, breaks, codes: recodeRows(column.codes, indices) };
}

/** A code of -1 stays -1. */
export function recodeRows(codes: Int32Array | Uint32Array, indices: number[]): Int32Array {
  const result = new Int32Array(codes.length);
  for (let row = 0; row < codes.length; row++) {
    const code = codes[row]!;
    result[row] = code < 0 ? -1 : indices[code]!;
  }
  return result;
}

/** The total weight of each level. */
export function sumLevelWeights(
  { levels, codes }: Omit<CodedColumn<unknown>, 'name'>,
  weights: Float64Array,
): number[] {
  const totals = new Float64Array(levels.length);
  for (let row = 0; row < codes.length; row++)
    if (codes[row]! >= 0) totals[codes[row]!]! += weights[row]!;
  return Array.from(totals);
}

/** Parses entries such as `phq9_total=10`. An entry with no name applies to the only column. */
export function parseCutoffs(
  entries: readonly string[],
  columns: readonly string[],
): { column: string; cutoff: number }[] {
  return entries.map((entry) => {
    const [, name, cutoff] = /^(?:(.+?)\s*>?=\s*)?(-?\d*\.?\d+)$/.exec(entry.trim()) ?? [];
    const column = name ?? (columns.length === 1 ? columns[0] : undefined);
    if (column !== undefined && cutoff !== undefined) return { column, cutoff: Number(cutoff) };
    throw new InputError(`The cut-off "${entry}" must be COLUMN=NUMBER, such as phq9_total=10.`);
  });
}
