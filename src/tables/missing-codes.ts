/** Finds missing-value codes that the user did not declare. One of them can decide a verdict. */
import { InputError, type Problem } from '../input/problem.ts';
import { getMissingCodes } from './missing.ts';
import type { RatingOptions } from './ratings.ts';
import type { Column, Table } from './table.ts';

export interface CodeOptions extends RatingOptions {
  /** Real values that look like missing-value codes: `99` in every column, or `age=99` in one. */
  valid?: readonly string[];
}

/** What surveys write for "refused", "don't know" and "not asked", such as -9, 98, 666 or 99.9. */
const CODE_PATTERN = /^(-[7-9]|-?(([5-9])\3+|9+[5-8]|9+\.9+))$/;
/** These are common as ages too, so they count only above twice the largest other value. */
const WEAK_CODES = [55, 66, 95, 96];
const ONE_DIGIT_CODES = [7, 8, 9];

export interface UndeclaredCodes {
  column: Column;
  /** In rising order. */
  codes: number[];
  /** The first row that has one of them. */
  row: number;
}

/** `entries` can be added as they are to the option `missing`, or to `valid`. */
export class UndeclaredCodesError extends InputError {
  readonly entries: string[];

  constructor(problems: Problem[], entries: string[]) {
    super(problems);
    this.entries = entries;
  }
}

/** How the user declares `codes` under `key`. */
type DeclarationFormatter = (key: 'missing' | 'valid', found: UndeclaredCodes) => string;

/** Throws an UndeclaredCodesError that names every code of every column, if there is any. */
export function rejectUndeclaredCodes(
  table: Table,
  found: readonly UndeclaredCodes[],
  formatDeclaration: DeclarationFormatter = (key, own) => `--${key} ${toEntries(own).join(',')}`,
): void {
  if (found.length === 0) return;
  const problems = found.flatMap((own) => {
    const [subject, plural] = [
      own.codes.join(', ').replace(/, (?=[^,]*$)/, ' and '),
      own.codes.length > 1,
    ];
    const message =
      `${subject} ${plural ? 'are probably missing-value codes' : 'is probably a missing-value code'}, outside the range of the other values. ` +
      `For "no answer", add ${formatDeclaration('missing', own)}. For real values, add ${formatDeclaration('valid', own)}.`;
    return table.errorAt(own.column, own.row, message).problems;
  });
  throw new UndeclaredCodesError(problems, found.flatMap(toEntries));
}

function toEntries({ column, codes }: UndeclaredCodes): string[] {
  const prefix = /[=<>,]/.test(column.name) ? '' : `${column.name}=`;
  return codes.map((code) => `${prefix}${code}`);
}

/**
 * `numbers` has one value for each row of the table, or NaN. `scale` has values from elsewhere
 * that are on the same scale. The result has one element, or none.
 */
export function findUndeclaredCodes(
  table: Table,
  column: Column,
  numbers: Float64Array,
  valid: readonly string[] = [],
  scale: readonly number[] = [],
): UndeclaredCodes[] {
  const declared = getMissingCodes(table, column, valid).map(Number);
  const scaleCodes = findProbableCodes(scale);
  const points = scale.filter((value) => !scaleCodes.includes(value));
  const isOnScale = (code: number): boolean =>
    points.some((point) => point <= code) && points.some((point) => point + 1 >= code);
  const codes = findProbableCodes(numbers).filter(
    (code) => !declared.includes(code) && !isOnScale(code),
  );
  if (codes.length === 0) return [];
  return [{ column, codes, row: numbers.findIndex((value) => codes.includes(value)) }];
}

export function listDistinct(numbers: Iterable<number>): number[] {
  return [...new Set(numbers)].filter((value) => !Number.isNaN(value));
}

/** In rising order. */
export function findProbableCodes(numbers: Iterable<number>): number[] {
  const distinct = listDistinct(numbers);
  const isCode = (value: number): boolean => CODE_PATTERN.test(String(value));
  const others = distinct.filter((value) => !isCode(value));
  if (others.length === 0) return [];
  const low = others.reduce((a, b) => Math.min(a, b));
  const high = others.reduce((a, b) => Math.max(a, b));
  const margin = (high - low) / 4 + 1;
  const isFar = (value: number): boolean =>
    value < low - margin ||
    value > Math.max(high + margin, WEAK_CODES.includes(value) ? 2 * high : -Infinity);
  const integers = others.every(Number.isInteger);
  // A scale that runs through zero has -1 and 0, or is as long on both sides.
  const isUnsigned = integers && high > -low && !(others.includes(0) && others.includes(-1));
  const top = integers ? findShortScaleTop(others) : Infinity;
  return distinct
    .filter((value) => isFar(value) || (isUnsigned && value < 0) || value > top)
    .sort((a, b) => a - b);
}

/** 5 for a scale from 1 to 5 with 8 and 9 above it. Infinity if the integers are no such scale. */
function findShortScaleTop(values: readonly number[]): number {
  if (values.some((value) => value > 9)) return Infinity;
  const points = values.filter((value) => value >= 0 && !ONE_DIGIT_CODES.includes(value));
  let top = Math.max(...points);
  // A sparse sample of a scale from 0 to 10 also has gaps, so the points must have none.
  if (points.length < 2 || points.length <= top - Math.min(2, ...points)) return Infinity;
  while (values.includes(top + 1)) top++;
  return top;
}
