/** Sorts the rows of a CSV file or a sheet into header, data and notes: see docs/tables.md. */
import { InputError } from '../input/problem.ts';
import { createFootnoteFilter } from './footnotes.ts';
import {
  countSubheaders,
  findHeader,
  getFilledWidth,
  hasSameCells,
  HEADER_SEARCH_ROWS,
  isFilled,
  type GridRow,
} from './header.ts';
import { isNullWord } from './null-words.ts';
import { isNumber } from './numbers.ts';
import { SummaryRowDetector } from './summary-rows.ts';
import type { Table } from './table.ts';
import { getHintKeys, TableBuilder, type TableOptions } from './table-builder.ts';

/** The number of non-empty rows from which the content of each column is inferred. */
const SAMPLE_ROWS = 500;

export function readGrid(
  rows: IterableIterator<GridRow>,
  file: string,
  options: TableOptions,
  semicolons = false,
): Table {
  const builder = new TableBuilder(file, options);
  const { buffered, nonEmpty } = readSample(rows);
  if (nonEmpty.length === 0) return builder.build();
  const headerIndex = findHeader(nonEmpty.slice(0, HEADER_SEARCH_ROWS), getHintKeys(options));
  const header = nonEmpty[headerIndex]!.cells;
  for (const name of header) builder.addColumn(name);
  const below = nonEmpty.slice(headerIndex + 1);
  const subheaders = below.splice(
    0,
    countSubheaders(header, below.slice(0, HEADER_SEARCH_ROWS), file),
  );

  const isRepeatedHeader = createRepeatedHeaderTest(header, subheaders, file);
  const sample = below.filter((row) => !isRepeatedHeader(row));
  const checkWidth = createWidthCheck(header, sample, file);
  const summaries = new SummaryRowDetector(header, sample, file);
  const footnotes = createFootnoteFilter(header, sample, (row) => {
    if (builder.isFull || isRepeatedHeader(row)) return;
    checkWidth(row);
    summaries.addRow(row);
    builder.addRow(row.cells, row.line);
  });
  const lastHeaderRow = nonEmpty[headerIndex + subheaders.length]!;
  for (const part of [buffered.slice(buffered.indexOf(lastHeaderRow) + 1), rows]) {
    for (const row of part) {
      footnotes.addRow(row);
      if (builder.isFull) return builder.build(semicolons);
    }
  }
  const table = builder.build(semicolons, footnotes.getFootnotes());
  summaries.check(table);
  return table;
}

/** Leaves the iterator open, unlike a loop that breaks. */
function readSample(rows: Iterator<GridRow, unknown>): Record<'buffered' | 'nonEmpty', GridRow[]> {
  const buffered: GridRow[] = [];
  const nonEmpty: GridRow[] = [];
  while (nonEmpty.length < SAMPLE_ROWS) {
    const { done, value: row } = rows.next();
    if (done) break;
    const isEmpty = !row.cells.some(isFilled);
    if (!isEmpty) nonEmpty.push(row);
    // A run of empty rows is buffered as one.
    if (!isEmpty || buffered.at(-1) === nonEmpty.at(-1)) buffered.push(row);
  }
  return { buffered, nonEmpty };
}

/** Concatenated files repeat their header rows. The test throws if the column order differs. */
function createRepeatedHeaderTest(
  header: readonly string[],
  subheaders: readonly GridRow[],
  file: string,
): (row: GridRow) => boolean {
  const getSortedNames = (cells: readonly string[]): string[] =>
    cells.flatMap((text) => text.trim() || []).sort();
  const names = getSortedNames(header);
  const firstCells = new Set(
    [...header, ...subheaders.map(({ cells }) => cells[0]!)].map((text) => text.trim()),
  );
  const maxLength = Math.max(...[...firstCells].map(({ length }) => length));
  // In a single column, or under pandas' default names 0, 1 and 2, values may equal the names.
  const isDistinctive = header.length > 1 && !names.every(isNumber);
  return ({ cells, line }) => {
    const first = cells[0]!.trim();
    if (first.length > maxLength || !firstCells.has(first)) return false;
    if (!isDistinctive && !cells[0]!.startsWith('\uFEFF')) return false;
    if (hasSameCells(cells, header)) return true;
    if (subheaders.some((row) => hasSameCells(cells, row.cells))) return true;
    if (!hasSameCells(getSortedNames(cells), names)) return false;
    const message =
      'This row repeats the header with its columns in another order. Give the joined files the same order.';
    throw new InputError(message, { file, line });
  };
}

/**
 * Spreadsheets omit the delimiters of empty trailing cells. A row is also short if it lacks a cell
 * in the middle or has an unquoted line break, which shifts its values to the wrong columns.
 */
function createWidthCheck(
  header: readonly string[],
  sample: readonly GridRow[],
  file: string,
): (row: GridRow) => void {
  const width = getFilledWidth(header);
  const fullRows = sample.filter(({ cells }) => cells.length >= width);
  const isLastColumnOptional =
    fullRows.length > 0 && sample.filter(({ cells }) => !cells[width - 1]).length > 1;
  const columns = header.slice(0, isLastColumnOptional ? width : 0).map((_, index) => {
    const cells = fullRows.map((row) => row.cells[index]!.trim());
    const values = new Set(cells.filter((text) => !isNullWord(text)));
    return { values, isNumeric: values.size > 0 && [...values].every(isNumber) };
  });
  const isShifted = (text: string, index: number): boolean => {
    const { values, isNumeric } = columns[index]!;
    if (values.has(text) || values.size === 0 || isNullWord(text)) return false;
    if (isNumeric) return !isNumber(text);
    return columns
      .slice(index + 1)
      .some((later) => later.values.has(text) || (later.isNumeric && isNumber(text)));
  };
  return ({ cells, line }) => {
    const count = cells.length;
    const isValid =
      count >= width
        ? count <= header.length || getFilledWidth(cells) <= header.length
        : isLastColumnOptional &&
          count > 1 &&
          !cells.some((text, index) => isShifted(text.trim(), index));
    if (isValid) return;
    const advice =
      count > width
        ? 'Put text that holds the separator in double quotes, and give every column a name.'
        : 'Add a separator for each empty cell, put text with a line break in double quotes, or delete the row if it is not data.';
    const message = `This row has ${count} ${count === 1 ? 'cell' : 'cells'}, but the header has ${width}. ${advice}`;
    throw new InputError(message, { file, line });
  };
}
