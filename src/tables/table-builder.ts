import { formatCount } from '../input/format-count.ts';
import { InputError } from '../input/problem.ts';
import { normalizeName } from '../input/suggest.ts';
import { clearNullWords } from './null-words.ts';
import { Table, TABLE_LIMITS, type Column, type Footnote } from './table.ts';

/** A column's name, or a pattern for its `nameKey`. */
export type Hint = string | RegExp;

export interface TableOptions {
  /** Keep only these, which saves time and memory. Their names also help to find the header. */
  columns?: readonly string[];
  /** Names that help to find the header and the sheet, when every column is kept. */
  hints?: readonly Hint[];
  /** Stop after this many rows. */
  maxRows?: number;
}

const INITIAL_CAPACITY = 64;
const CACHE_SLOTS = 64;

export function getHintKeys({ columns = [], hints = [] }: TableOptions): Hint[] {
  const keys = [...columns, ...hints].map((hint) =>
    typeof hint === 'string' ? normalizeName(hint) : hint,
  );
  return [...new Set(keys)].filter((key) => key !== '');
}

/** Builds dictionary-encoded columns from the rows of any format. */
export class TableBuilder {
  private readonly names: string[] = [];
  private readonly columnBuilders: ColumnBuilder[] = [];
  private readonly requestedKeys: Set<string> | undefined;
  private lines: Uint32Array = new Uint32Array(INITIAL_CAPACITY);
  private rowCount = 0;
  private readonly path: string;
  private readonly options: TableOptions;

  constructor(path: string, options: TableOptions) {
    this.path = path;
    this.options = options;
    this.requestedKeys = options.columns && new Set(options.columns.map(normalizeName));
  }

  get isFull(): boolean {
    return this.rowCount === this.options.maxRows;
  }

  /** A column with no name, such as the row numbers that R and pandas write, is left out. */
  addColumn(heading: string): void {
    const name = heading.trim().replace(/\s+/g, ' ');
    const columnIndex = this.names.push(name) - 1;
    this.checkLimit(this.names.length, TABLE_LIMITS.columns, 'columns');
    if (name === '' || this.requestedKeys?.has(normalizeName(name)) === false) return;
    this.checkLimit(this.rowCount * (this.columnBuilders.length + 1), TABLE_LIMITS.cells, 'cells');
    const column = new ColumnBuilder(name, columnIndex, this.lines.length);
    if (this.rowCount > 0) column.setCell(0, '');
    this.columnBuilders.push(column);
  }

  addRow(cells: readonly (string | undefined)[], line: number): void {
    const row = this.rowCount++;
    this.checkLimit(this.rowCount, TABLE_LIMITS.rows, 'rows');
    this.checkLimit(this.rowCount * this.columnBuilders.length, TABLE_LIMITS.cells, 'cells');
    if (row === this.lines.length) {
      this.lines = growArray(this.lines);
      for (const column of this.columnBuilders) column.codes = growArray(column.codes);
    }
    this.lines[row] = line;
    for (const column of this.columnBuilders) column.setCell(row, cells[column.columnIndex] ?? '');
  }

  build(semicolons = false, footnotes: readonly Footnote[] = []): Table {
    if (this.rowCount === 0) {
      const message = this.names.length
        ? 'The table has a header but no rows.'
        : 'The table is empty.';
      throw new InputError(message, { file: this.path });
    }
    const columns = this.columnBuilders.map((column) =>
      clearNullWords(column.build(this.rowCount)),
    );
    const lines = this.lines.subarray(0, this.rowCount);
    const names = this.names.filter(Boolean);
    return new Table(this.path, names, columns, lines, semicolons, footnotes);
  }

  private checkLimit(count: number, limit: number, unit: string): void {
    if (count <= limit) return;
    const message = `The table is over the limit of ${formatCount(limit)} ${unit}.`;
    throw new InputError(message, { file: this.path });
  }
}

class ColumnBuilder {
  codes: Uint32Array;
  private readonly values: string[] = [];
  private readonly codeOf = new Map<string, number>();
  private readonly recentCodes = new Int32Array(CACHE_SLOTS);
  private readonly name: string;
  readonly columnIndex: number;

  constructor(name: string, columnIndex: number, capacity: number) {
    this.name = name;
    this.columnIndex = columnIndex;
    this.codes = new Uint32Array(capacity);
  }

  setCell(row: number, text: string): void {
    // Hashing a new string costs several times a comparison, so recent cells are looked up first.
    const { length } = text;
    const slot = length && (7 * length + text.charCodeAt(length - 1)) % CACHE_SLOTS;
    let code = this.recentCodes[slot]!;
    if (code >= this.values.length || this.values[code] !== text) {
      code = this.recentCodes[slot] = this.getCode(text);
    }
    this.codes[row] = code;
  }

  build(rowCount: number): Column {
    return { name: this.name, values: this.values, codes: this.codes.subarray(0, rowCount) };
  }

  private getCode(slice: string): number {
    // V8 keeps a whole chunk of the file in memory for a slice of 13 characters or more, so copy it.
    const text = slice.length < 13 ? slice : ` ${slice}`.slice(1);
    let code = this.codeOf.get(text);
    if (code !== undefined) return code;
    const value = text.trim();
    code = value === text ? this.values.push(text) - 1 : this.getCode(value);
    this.codeOf.set(text, code);
    return code;
  }
}

function growArray(array: Uint32Array): Uint32Array {
  const larger = new Uint32Array(array.length * 4);
  larger.set(array);
  return larger;
}
