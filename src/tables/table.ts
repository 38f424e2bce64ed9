import { InputError, type SourceLocation } from '../input/problem.ts';
import { formatSuggestion, normalizeName } from '../input/suggest.ts';

const MAX_QUOTED_LENGTH = 40;
const MAX_LISTED_VALUES = 8;

/** Beside the limit on a table's bytes. Stated in docs/tables.md. */
export const TABLE_LIMITS = {
  rows: 10_000_000,
  columns: 16_384,
  csvRowBytes: 10_000_000,
  /** In the columns that are kept. */
  cells: 100_000_000,
  /** A workbook is held whole in memory, so it has lower limits. */
  unpackedWorkbookBytes: 300 * 1024 * 1024,
  sheetCells: 20_000_000,
} as const;

/** Dictionary-encoded: the cell in row `r` is `values[codes[r]]`. */
export interface Column {
  name: string;
  /** The distinct cells, trimmed, in order of first appearance. */
  values: readonly string[];
  codes: Uint32Array;
  /** The column before `NA` and the like were emptied, if any was. */
  typed?: Column;
}

/** A row that fills only its first cell, and is not read as data. */
export interface Footnote {
  text: string;
  line: number;
  /** A `note` starts like "Source:". An `ambiguous` row is as long as the first column's values. */
  kind: 'note' | 'text' | 'ambiguous';
}

/** Rows are counted from 0 and leave out the header, titles and empty rows. */
export class Table {
  readonly path: string;
  /** Every named column of the file, kept or not. */
  readonly columnNames: readonly string[];
  readonly columns: readonly Column[];
  /** The line of the file, or the row of the sheet, on which each row starts. */
  private readonly lines: Uint32Array;
  /** Files with semicolons come from locales where 1.234 may be over a thousand. */
  readonly semicolons: boolean;
  readonly footnotes: readonly Footnote[];

  constructor(
    path: string,
    columnNames: readonly string[],
    columns: readonly Column[],
    lines: Uint32Array,
    semicolons: boolean,
    footnotes: readonly Footnote[] = [],
  ) {
    this.path = path;
    this.columnNames = columnNames;
    this.columns = columns;
    this.lines = lines;
    this.semicolons = semicolons;
    this.footnotes = footnotes;
  }

  get rowCount(): number {
    return this.lines.length;
  }

  /** Matches without regard to case, spaces, hyphens or underscores, unless one name is exact. */
  findColumn(name: string): Column | undefined {
    let matches = this.columns.filter((column) => column.name === name);
    if (matches.length === 0) {
      const key = normalizeName(name);
      matches = this.columns.filter((column) => normalizeName(column.name) === key);
    }
    if (matches.length <= 1) return matches[0];
    const message = `${matches.length} columns are named "${name}". Give each its own name.`;
    throw new InputError(message, { file: this.path });
  }

  column(name: string): Column {
    this.requireColumns([name]);
    return this.findColumn(name)!;
  }

  /** The error names every one that is missing. */
  requireColumns(names: readonly string[]): void {
    const missing = [...new Set(names)].filter((name) => !this.findColumn(name));
    if (missing.length === 0) return;
    throw new InputError(
      missing.map((name) => ({
        severity: 'error',
        message: `The table has no column "${name}".${formatSuggestion(name, this.columnNames)}`,
        place: { file: this.path },
      })),
    );
  }

  /** A table of only these rows. */
  select(rows: readonly number[]): Table {
    const lines = Uint32Array.from(rows, (row) => this.lines[row]!);
    const columns = this.columns.map((column) => selectRows(column, rows));
    return new Table(this.path, this.columnNames, columns, lines, this.semicolons);
  }

  getLocation(row: number): SourceLocation {
    return { file: this.path, line: this.lines[row] };
  }

  /** An error that points at a cell. `message` is a whole sentence. */
  errorAt(column: Column, row: number, message: string): InputError {
    return new InputError(`Column "${column.name}": ${message}`, this.getLocation(row));
  }
}

export function getCell({ values, codes }: Column, row: number): string {
  return values[codes[row]!]!;
}

/** For ratings, whose labels or options may declare `NA` to be an answer. */
export function getRawColumn(column: Column): Column {
  return column.typed ?? column;
}

/** The column in only these rows, with only the values that they have. */
export function selectRows(column: Column, rows: ArrayLike<number>): Column {
  const values: string[] = [];
  const newCode = new Int32Array(column.values.length).fill(-1);
  const codes = new Uint32Array(rows.length);
  for (let index = 0; index < rows.length; index++) {
    const code = column.codes[rows[index]!]!;
    if (newCode[code] === -1) newCode[code] = values.push(column.values[code]!) - 1;
    codes[index] = newCode[code]!;
  }
  const typed = column.typed && selectRows(column.typed, rows);
  return { name: column.name, values, codes, typed };
}

/** A cell as a message or a list quotes it: on one line, and cut if it is long. */
export function shortenText(value: string): string {
  const text = value.replace(/\s+/g, ' ');
  return text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}…` : text;
}

/** The first few cells, each in quotes, and how many more there are. */
export function formatQuotedList(values: readonly string[]): string {
  const named = values.slice(0, MAX_LISTED_VALUES).map((value) => `"${shortenText(value)}"`);
  const more =
    values.length > MAX_LISTED_VALUES ? ` and ${values.length - MAX_LISTED_VALUES} more` : '';
  return named.join(', ') + more;
}
