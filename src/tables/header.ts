/** Finds a table's header, and the rows below it that describe the columns. */
import { InputError } from '../input/problem.ts';
import { normalizeName } from '../input/suggest.ts';
import { isNullWord } from './null-words.ts';
import { isNumber } from './numbers.ts';
import { shortenText } from './table.ts';
import type { Hint } from './table-builder.ts';

/** A row of a CSV file or a sheet: a title, the header, data or a note. */
export interface GridRow {
  cells: string[];
  line: number;
}

/** The number of non-empty rows that are searched for the header and the delimiter. */
export const HEADER_SEARCH_ROWS = 50;

const UNIT = /^(\(.*\)|\[.*\]|-)$/;
const QUALTRICS_LABEL = /^(startdate|recordeddate|responseid)$/;
const SURVEY_MONKEY_LABEL = /^(Open-Ended )?Response$/;
/** Such as Q1, V12, QID3 or Q4_1. */
const QUESTION_CODE = /^(?:q|qid|v|var)\d/;

export function isFilled(text: string): boolean {
  return text.trim() !== '';
}

/** The number of cells up to the last non-empty one. */
export function getFilledWidth(cells: readonly string[]): number {
  return cells.findLastIndex(isFilled) + 1;
}

export function hasSameCells(cells: readonly string[], others: readonly string[]): boolean {
  const width = getFilledWidth(others);
  return (
    getFilledWidth(cells) === width &&
    cells.every((text, index) => index >= width || text.trim() === others[index]!.trim())
  );
}

/** The index of the row that matches the most `hints`, or else of the first full row. */
export function findHeader(rows: readonly GridRow[], hints: readonly Hint[]): number {
  // A title may be one of the names, so a row of several cells wins a tie.
  const scores = rows.map(
    ({ cells }) => countMatchingHints(cells, hints) * (getFilledWidth(cells) > 1 ? 1.5 : 1),
  );
  const firstFull = findFirstFullRow(rows);
  let best = firstFull;
  for (const [index, { cells }] of rows.entries()) {
    if (scores[index]! <= scores[best]!) continue;
    // A hint that names no column, such as "female", may equal a value.
    const valueCount = index > firstFull ? countValues(cells, rows.slice(firstFull + 1)) : 0;
    if (2 * valueCount < cells.filter(isFilled).length) best = index;
  }
  return best;
}

/** `hints` are normalized, as `getHintKeys` returns them. */
export function countMatchingHints(cells: readonly string[], hints: readonly Hint[]): number {
  const keys = cells.map(normalizeName);
  return hints.filter((hint) =>
    typeof hint === 'string' ? keys.includes(hint) : keys.some((key) => hint.test(key)),
  ).length;
}

/** The first row with as many non-empty cells as the median row, which a title has not. */
export function findFirstFullRow(rows: readonly GridRow[]): number {
  const counts = rows.map(({ cells }) => cells.filter(isFilled).length);
  const median = counts.toSorted((a, b) => a - b)[rows.length >> 1]!;
  const index = counts.findIndex((count) => count >= median);
  const above = rows[index - 1]?.cells;
  if (!above || above.some(isNumber) || 2 * counts[index - 1]! < median) return index;
  // A header may lack a name, as over the row numbers of R and pandas.
  const hasRowNames = !isFilled(above[0]!) && counts[index - 1] === median - 1;
  return hasRowNames || countValues(rows[index]!.cells, rows.slice(index)) > 0 ? index - 1 : index;
}

/** The number of `cells` that recur in their column, or are numbers in a column with others. */
function countValues(cells: readonly string[], rows: readonly GridRow[]): number {
  // Concatenated files repeat whole header rows.
  const others = rows.filter(
    (row) => row.cells !== cells && !(cells.length > 1 && hasSameCells(row.cells, cells)),
  );
  return cells.filter((text, index) => {
    const column = others.map((row) => row.cells[index] ?? '');
    return isFilled(text) && (isNumber(text) ? column.some(isNumber) : column.includes(text));
  }).length;
}

/**
 * The number of leading `rows` that hold units or question wording. Throws an InputError if the
 * first may be either labels or data.
 */
export function countSubheaders(
  header: readonly string[],
  rows: readonly GridRow[],
  file: string,
): number {
  // Qualtrics writes each question's wording under the header, and then its ID.
  const idIndex = rows
    .slice(0, 2)
    .findIndex(({ cells }) => cells.some((text) => text.startsWith('{"ImportId":')));
  if (idIndex >= 0 || rows.length === 0) return idIndex + 1;

  const [first, ...below] = rows as [GridRow, ...GridRow[]];
  const columns = first.cells
    .map((text, index) => ({
      name: normalizeName(header[index] ?? ''),
      text: text.trim(),
      values: below
        .filter(({ cells }) => !hasSameCells(cells, header) && !hasSameCells(cells, first.cells))
        .map(({ cells }) => cells[index]?.trim() ?? '')
        .filter((value) => !isNullWord(value)),
    }))
    .filter(({ text }) => text !== '');
  const isQualtrics = columns.some(
    ({ name, text }) =>
      QUALTRICS_LABEL.test(normalizeName(text)) &&
      (name === normalizeName(text) || QUESTION_CODE.test(name)),
  );
  // A name with no unit may be merged over both rows.
  const ownCells = columns.filter(({ name, text }) => normalizeName(text) !== name);
  const isUnits =
    header.length > 1 &&
    ownCells.some(({ values }) => values[0] !== undefined && !UNIT.test(values[0])) &&
    ownCells.every(({ text }) => UNIT.test(text));
  if (isQualtrics || isUnits) return 1;
  if (columns.some(({ text, values }) => /^\W*\d\S*$/.test(text) || values.includes(text)))
    return 0;

  const overNumbers = columns.filter(
    ({ text, values }) => !isNullWord(text) && values.length > 0 && values.every(isNumber),
  );
  const isWording = columns.some(
    (column) =>
      SURVEY_MONKEY_LABEL.test(column.text) ||
      (/\s.*\?$/s.test(column.text.slice(-200)) &&
        (overNumbers.includes(column) || QUESTION_CODE.test(column.name)) &&
        !column.values.some((value) => value.endsWith('?'))),
  );
  if (isWording) return 1;
  if (overNumbers.length === 0 || columns.length < 2) return 0;
  const message = `This row has "${shortenText(overNumbers[0]!.text)}" above a column of numbers, so the table may have two header rows. Keep only one, or move this row down if it is data.`;
  throw new InputError(message, { file, line: first.line });
}
