import { isMap, isScalar } from 'yaml';
import { InputError, type SourceLocation } from '../../../input/problem.ts';
import type { KeyPath, YamlSource } from '../../../input/yaml.ts';
import { createCodeMatcher, normalizeLevel } from '../../../tables/levels.ts';
import { getMissingCodes, createMissingMatcher } from '../../../tables/missing.ts';
import { formatQuotedList, type Column, type Table } from '../../../tables/table.ts';
import { findProbableCodes } from '../../../tables/missing-codes.ts';
import { formatList } from '../../../report/format.ts';
import type { EffectKeys } from './schema.ts';
import type { RatingOption } from './study.ts';

export const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
export const NO_RATING = -1;

/** Numeric codes are their own scores. Otherwise the options score 1, 2, 3 and so on. */
export function loadOptions(
  given: NonNullable<EffectKeys['options']>,
  path: KeyPath,
  yaml: YamlSource,
): RatingOption[] {
  const entries = Array.isArray(given)
    ? given.map((label) => [String(label), String(label)] as const)
    : listKeysInOrder(given, path, yaml).map((code) => [code, String(given[code])] as const);
  const fail = (message: string): never => {
    throw new InputError(message, yaml.getLocation(path));
  };
  if (entries.length < 2 || entries.length > LETTERS.length)
    fail(`A rating needs from 2 to ${LETTERS.length} options.`);
  const labels = entries.map(([, label]) => normalizeLevel(label));
  const repeated = labels.find((label, index) => labels.indexOf(label) < index);
  if (repeated !== undefined) fail(`Two options are both "${repeated}". Give each its own words.`);

  const numbered = entries.every(([code]) => code.trim() !== '' && Number.isFinite(Number(code)));
  // For a list of labels, a number in the table is a 1-based index.
  const getCode = (code: string, index: number): string =>
    Array.isArray(given) && !numbered ? String(index + 1) : code;
  return entries.map(([code, label], index) => ({
    code: getCode(code, index),
    label,
    score: numbered ? Number(code) : index + 1,
  }));
}

/** For each distinct value of the column, the index of its option, or NO_RATING. */
export function mapValuesToOptions(
  table: Table,
  column: Column,
  options: readonly RatingOption[],
  missing: readonly string[],
): number[] {
  const codes = getMissingCodes(table, column, missing);
  const isMissing = createMissingMatcher(codes);
  const isDeclared = createCodeMatcher(codes);
  const unknown: string[] = [];
  const indexes = column.values.map((value) => {
    const key = normalizeLevel(value);
    const number = key === '' ? NaN : Number(key.replace(',', '.'));
    const option =
      options.find(({ code }) => normalizeLevel(code) === key || Number(code) === number) ??
      options.find(({ label }) => normalizeLevel(label) === key);
    if (option && !isDeclared(value)) return options.indexOf(option);
    if (!isMissing(value)) unknown.push(value);
    return NO_RATING;
  });
  if (unknown.length === 0) return indexes;
  const known = options.map(({ code }) => code).join(', ');
  const [noun, verb, pronoun] =
    unknown.length > 1 ? ['ratings', 'are', 'them'] : ['rating', 'is', 'it'];
  const message = `The ${noun} ${formatQuotedList(unknown)} ${verb} not among the options (${known}). Add ${pronoun} to "options", or to the dataset's "missing".`;
  throw table.errorAt(column, column.codes.indexOf(column.values.indexOf(unknown[0]!)), message);
}

/** An option such as `9: Refused` after 1 to 5 would be scored as a rating of 9. */
export function rejectCodeOptions(
  options: readonly RatingOption[],
  valid: readonly string[],
  location: SourceLocation,
): void {
  const codes = findProbableCodes(options.map(({ score }) => score)).filter(
    (code) => !valid.map(Number).includes(code),
  );
  if (codes.length === 0) return;
  const list = `[${codes.join(', ')}]`;
  const message = `The options score ${formatList(codes)}, outside the range of the others, as missing-value codes are. For "no answer", remove the option and add "missing: ${list}" to the dataset. For a real score, add "valid: ${list}".`;
  throw new InputError(message, location);
}

/** An object puts whole-number keys in rising order, but options are shown as they were written. */
function listKeysInOrder(given: object, path: KeyPath, yaml: YamlSource): string[] {
  const node = yaml.document.getIn(path, true);
  const written = isMap(node)
    ? node.items.map(({ key }) => (isScalar(key) ? String(key.value) : ''))
    : [];
  return Object.keys(given).sort((a, b) => written.indexOf(a) - written.indexOf(b));
}
