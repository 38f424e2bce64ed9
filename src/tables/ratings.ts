import { InputError } from '../input/problem.ts';
import { formatSuggestion } from '../input/suggest.ts';
import { rejectAmbiguousFootnotes } from './footnotes.ts';
import { createCodeMatcher, normalizeLevel, parseNumberedLabel } from './levels.ts';
import { getMissingCodes, createMissingMatcher } from './missing.ts';
import { isNullWord } from './null-words.ts';
import { expandToRows, isNumber, parseColumnNumbers } from './numbers.ts';
import { getRawColumn, shortenText, type Column, type Table } from './table.ts';

export interface RatingOptions {
  /** Codes that mean "no answer": `-9` in every column, or `age=99` in one. */
  missing?: readonly string[];
  /** Lowest first, which scores them 1, 2, 3 and so on, or each as `label=score`. */
  labels?: readonly string[];
}

const SCORED_LABEL = /^(.*[^<>])=\s*(-?\d+(?:\.\d+)?)$/s;
const MAX_LISTED_LABELS = 12;

/**
 * One score for each row of each column, all on one scale, with NaN where the rating is missing.
 * Words need `labels`, unless they are numbered or there are only two.
 */
export function parseRatings(
  table: Table,
  columns: readonly Column[],
  options: RatingOptions,
): Float64Array[] {
  for (const column of columns) rejectAmbiguousFootnotes(table, column);
  const scale = options.labels?.length
    ? parseLabels(options.labels)
    : inferScale(table, columns, options);
  return columns.map(getRawColumn).map((column) => {
    const missing = getMissingCodes(table, column, options.missing);
    if (!scale)
      return parseColumnNumbers(table, column, missing, createWordAdvice(table, column, options));
    const isDeclared = createCodeMatcher(missing);
    const scores = column.values.map((value, code) => {
      if (isDeclared(value)) return NaN;
      const score = scale.get(normalizeLevel(value));
      if (score !== undefined || isNullWord(value)) return score ?? NaN;
      const message = `"${shortenText(value)}" is not one of the labels.${formatSuggestion(value, [...scale.keys()])} Add it to them, or declare it as a missing-value code.`;
      throw table.errorAt(column, column.codes.indexOf(code), message);
    });
    return expandToRows(column, scores);
  });
}

/** As `parseRatings`, for answers with no order: the numbers only tell the categories apart. */
export function parseCategories(
  table: Table,
  columns: readonly Column[],
  options: RatingOptions,
): Float64Array[] {
  const keys = listDistinctRatings(table, columns, options);
  const isCoded = options.labels?.length || keys.every(isNumber) || keys.every(parseNumberedLabel);
  const labels = isCoded ? options.labels : keys.map((key, index) => `${key} =${index}`);
  return parseRatings(table, columns, { ...options, labels });
}

/** The distinct ratings of the columns, as level keys in alphabetical order. */
export function listDistinctRatings(
  table: Table,
  columns: readonly Column[],
  options: RatingOptions,
): string[] {
  const keys = columns.flatMap((column) => {
    const missing = getMissingCodes(table, column, options.missing);
    const isMissing = createMissingMatcher(missing);
    // Beside numbers "None" is Python's missing value, but beside "Mild" it is a rating.
    const noneCounts =
      !column.values.some(isNumber) && !missing.map(normalizeLevel).includes('none');
    return column.values
      .filter((value) => !isMissing(value) || (noneCounts && normalizeLevel(value) === 'none'))
      .map(normalizeLevel);
  });
  return [...new Set(keys)].sort();
}

/** The scores that the ratings themselves make plain, by level key. Null for numbers too. */
function inferScale(
  table: Table,
  columns: readonly Column[],
  options: RatingOptions,
): Map<string, number> | null {
  const keys = listDistinctRatings(table, columns, options);
  if (keys.length === 0 || keys.some(isNumber)) return null;
  if (keys.every(parseNumberedLabel)) {
    return new Map(keys.map((key) => [key, parseNumberedLabel(key)!.code]));
  }
  // No statistic depends on which of two labels is the higher.
  return keys.length <= 2 ? new Map(keys.map((key, index) => [key, index])) : null;
}

function parseLabels(labels: readonly string[]): Map<string, number> {
  const scored = labels.map((label) => SCORED_LABEL.exec(label.trim()));
  if (scored.includes(null) && scored.some(Boolean)) {
    throw new InputError('Give every label a score, as in no=0,maybe=0.5,yes=1, or none.');
  }
  const numbers = labels.every((label) => Number.isFinite(Number(label)));
  const scale = new Map<string, number>();
  labels.forEach((label, index) => {
    const [, name = label, score = numbers ? label : index + 1] = scored[index] ?? [];
    if (scale.has(normalizeLevel(name)))
      throw new InputError(`The label "${name}" is listed twice.`);
    scale.set(normalizeLevel(name), Number(score));
  });
  return scale;
}

function createWordAdvice(
  table: Table,
  column: Column,
  options: RatingOptions,
): string | undefined {
  const keys = listDistinctRatings(table, [column], options);
  if (keys.some(isNumber)) return undefined;
  if (keys.length > MAX_LISTED_LABELS)
    return `The column has ${keys.length} different values. Is it the rating?`;
  return `If the ratings are words, list them as the labels, lowest first, or add --nominal if they have no order. The column has: ${keys.map(shortenText).join(', ')}.`;
}
