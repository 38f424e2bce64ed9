import { createCodeMatcher } from './levels.ts';
import { isNullWord } from './null-words.ts';
import { shortenText, type Column, type Table } from './table.ts';

const WITH_POINT = /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;
const WITH_COMMA = /^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i;

/** Two option numbers from 1 to 20, as survey tools export a multi-select answer. */
const TWO_CHOICES = /^(?:[1-9]|1\d|20),(?:[1-9]|1\d|20)$/;

type DecimalMark = keyof NumberCandidates;

/** A cell's value with a decimal point and with a decimal comma. NaN if it is invalid with that mark. */
interface NumberCandidates {
  point: number;
  comma: number;
}

export function isNumber(value: string): boolean {
  const { point, comma } = parseCandidates(value);
  return Number.isFinite(point) || Number.isFinite(comma);
}

/** NaN if `value` is no number, or if it depends on the decimal mark and `mark` is undefined. */
export function parseNumber(value: string, mark?: DecimalMark): number {
  const candidates = parseCandidates(value);
  const { point, comma } = candidates;
  if (Number.isNaN(point)) return comma;
  if (Number.isNaN(comma) || point === comma) return point;
  return mark ? candidates[mark] : NaN;
}

/** Undefined if no cell of the column decides it, and the file gives reason for doubt. */
export function getDecimalMark(table: Table, { values }: Column): DecimalMark | undefined {
  const [hasPoint, hasComma] = [requiresMark(values, 'point'), requiresMark(values, 'comma')];
  if (hasPoint !== hasComma) return hasPoint ? 'point' : 'comma';
  // Only a file with semicolons gives reason to doubt that 1.234 has a decimal point.
  const isDoubtful =
    table.semicolons || values.some((value) => value.includes(',') && isNumber(value));
  return hasPoint || isDoubtful ? undefined : 'point';
}

/** Whether a column other than `column` has a number that needs a decimal point. */
export function hasDecimalPoints(table: Table, column: Column): boolean {
  return table.columns.some(
    ({ name, values }) => name !== column.name && requiresMark(values, 'point'),
  );
}

/** The index of the first value with a comma, if each may be two choices, as in "1,3". Else -1. */
export function findChoiceList({ values }: Column): number {
  const isWithComma = (value: string): boolean => value.includes(',');
  return values.filter(isWithComma).every((value) => TWO_CHOICES.test(value))
    ? values.findIndex(isWithComma)
    : -1;
}

function requiresMark(values: readonly string[], mark: DecimalMark): boolean {
  return values.some((value) => {
    if (!value.includes(mark === 'point' ? '.' : ',')) return false;
    const { point, comma } = parseCandidates(value);
    return (
      Number.isNaN(mark === 'point' ? comma : point) &&
      Number.isFinite(mark === 'point' ? point : comma)
    );
  });
}

/**
 * One number for each row, NaN where it is missing. Throws an InputError at the first cell that is
 * not a number or could be two; `advice` is added to the former.
 */
export function parseColumnNumbers(
  table: Table,
  column: Column,
  missing: readonly string[] = [],
  advice = 'Correct it, or declare it as a missing-value code.',
): Float64Array {
  const isDeclared = createCodeMatcher(missing);
  const candidates = column.values.map((value) =>
    isNullWord(value) || isDeclared(value) ? null : parseCandidates(value),
  );
  const fail = (code: number, message: string): never => {
    throw table.errorAt(
      column,
      column.codes.indexOf(code),
      `"${shortenText(column.values[code]!)}" ${message}`,
    );
  };

  const word = candidates.findIndex(
    (candidate) => candidate && !Object.values(candidate).some(Number.isFinite),
  );
  if (word >= 0) fail(word, `is not a number. ${advice}`);
  const list = table.semicolons ? -1 : findChoiceList(column);
  if (list >= 0 && hasDecimalPoints(table, column) && candidates[list]) {
    const advice = `Write ${column.values[list]!.replace(',', '.')} if it is one number.`;
    fail(list, `may be a list of choices, since other columns have decimal points. ${advice}`);
  }
  const mark = getDecimalMark(table, column);
  const numbers = column.values.map((value, code) => {
    if (!candidates[code]) return NaN;
    const number = parseNumber(value, mark);
    if (!Number.isNaN(number)) return number;
    if (requiresMark(column.values, 'point')) {
      fail(
        code,
        'is unclear in a column with both decimal points and decimal commas. Use one of the two.',
      );
    }
    const [small, large] = Object.values(candidates[code])
      .map(Math.abs)
      .sort((a, b) => a - b);
    return fail(
      code,
      `could be ${small} or ${large}. Write it as ${small!.toFixed(4)} or as ${large}.`,
    );
  });
  return expandToRows(column, numbers);
}

/** Expands one number per distinct value to one per row. */
export function expandToRows({ codes }: Column, numbers: readonly number[]): Float64Array {
  const result = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++) result[row] = numbers[codes[row]!]!;
  return result;
}

function parseCandidates(value: string): NumberCandidates {
  // Full-width digits, typeset minus signs, and thousands set apart by a space or an apostrophe.
  const text = value
    .replace(/[，-．０-９]/g, (char) => char.normalize('NFKC'))
    .replace(/^[−–]/, '-')
    .replace(/(?<=\d)[\s'’](?=\d{3}(?!\d))/g, '');
  return {
    point: WITH_POINT.test(text) ? Number(text.replaceAll(',', '')) : NaN,
    comma: WITH_COMMA.test(text) ? Number(text.replaceAll('.', '').replace(',', '.')) : NaN,
  };
}
