import { InputError, type Problem } from '../input/problem.ts';
import type { Value } from '../persona/template.ts';
import { encodeLevels } from '../tables/levels.ts';
import { isNullWord } from '../tables/null-words.ts';
import {
  findChoiceList,
  hasDecimalPoints,
  isNumber,
  parseColumnNumbers,
} from '../tables/numbers.ts';
import { getCell, formatQuotedList, type Column, type Table } from '../tables/table.ts';

/** A column as a persona variable. */
export interface Cells {
  valueAt: (row: number) => Value;
  /** To show if the template uses the column. */
  warnings: Problem[];
}

const NONE = /^none$/i;
/** "65+" and "<18" are valid in a numeric column. */
const WORD = /^(?![<>≤≥~$€£ -]*\d)/;

export function readCells(table: Table, column: Column): Cells {
  const numbers = parseQuantities(table, column);
  if (numbers) {
    return { valueAt: (row) => (Number.isNaN(numbers[row]) ? '' : numbers[row]!), warnings: [] };
  }
  const numeric = isMostlyNumbers(column);
  // Beside 1, 2 and "3 or more", "None" is an answer.
  const isBlank = (value: string): boolean => isNullWord(value) && !NONE.test(value);
  const levels = encodeLevels(column, numeric ? column.values.filter(isBlank) : []);
  return {
    valueAt: (row) => getCell(levels, row),
    warnings: numeric ? createWordWarnings(table, levels) : [],
  };
}

function parseQuantities(table: Table, column: Column): Float64Array | undefined {
  // Postcodes and long ids look like numbers, but would lose digits as such.
  const isQuantity = (value: string): boolean => isNumber(value) && !/^0\d|\d{15}/.test(value);
  const { values } = column;
  if (!values.every((value) => isNullWord(value) || isQuantity(value))) return undefined;
  if (!values.some(isQuantity)) return undefined;
  // "1,3" may be two choices of a multi-select question. As typed, it is right either way.
  const hasDecimalCommas =
    table.semicolons && findChoiceList(column) < 0 && !hasDecimalPoints(table, column);
  if (!hasDecimalCommas && values.some((value) => /^\d+,\d+$/.test(value))) return undefined;
  try {
    return parseColumnNumbers(table, column);
  } catch (error) {
    // A prompt can show 45,000 as it was typed, whichever number that is.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function isMostlyNumbers({ values, codes }: Column): boolean {
  const votes = values.map((value): number => (isNumber(value) ? 1 : isNullWord(value) ? 0 : -1));
  return codes.reduce((sum, code) => sum + votes[code]!, 0) > 0;
}

function createWordWarnings(table: Table, { name, values, codes }: Column): Problem[] {
  const words = values.filter((value) => value !== '' && !isNumber(value) && WORD.test(value));
  if (words.length === 0) return [];
  const message = `Column "${name}" is mostly numbers, but prompts would also show ${formatQuotedList(words)}. Correct or empty such cells, or delete a row that is not a person.`;
  const location = table.getLocation(codes.indexOf(values.indexOf(words[0]!)));
  return [{ severity: 'warning', message, place: location }];
}
