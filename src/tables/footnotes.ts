import { InputError } from '../input/problem.ts';
import { getFilledWidth, type GridRow } from './header.ts';
import { isNumber } from './numbers.ts';
import { shortenText, type Column, type Footnote, type Table } from './table.ts';

const NOTE_PATTERNS = [
  /^(?:(?:data )?sources?|notes?|n\.?b|scoring|references?|citation) ?[:.]/i,
  /^(?:©|all rights reserved|(?:adapted|reproduced) (?:from|with)\b)/i,
  // Not "Copyright lawyer".
  /^copyright(?::| by\b|.{0,80}(?:©|\(c\)|\d{4}|\b(?:inc|ltd|reserved)\b))/i,
  // The key to a mark, as in "* p < .05" or "(R) items are reversed".
  /^(?:[*†]|\(?r\)? ?=).{0,80}(?:[=<]|revers)|^\(r\) .{0,80}revers/i,
];

export interface FootnoteFilter {
  addRow(row: GridRow): void;
  /** Call after the last row. */
  getFootnotes(): Footnote[];
}

/** Passes data rows to `onData`, and withholds empty rows, notes and footnotes. */
export function createFootnoteFilter(
  header: readonly string[],
  sample: readonly GridRow[],
  onData: (row: GridRow) => void,
): FootnoteFilter {
  const isSingleColumn = getFilledWidth(header) === 1;
  const firstNote = sample.findIndex(({ cells }) => isNoteText(cells[0]!));
  const dataRows = isSingleColumn
    ? sample.slice(0, firstNote > 0 ? firstNote : undefined)
    : sample.filter(({ cells }) => getFilledWidth(cells) > 1);
  const values = new Set(dataRows.flatMap(({ cells }) => cells[0]!.trim() || []));
  const wordCounts = [...values].map(countWords);
  const [minWords, maxWords] = [Math.min(...wordCounts), Math.max(...wordCounts)];
  const classify = (text: string): Footnote['kind'] => {
    if (isNoteText(text)) return 'note';
    return countWords(text) >= minWords && countWords(text) <= maxWords ? 'ambiguous' : 'text';
  };

  const notes: Footnote[] = [];
  // One-cell rows since the last data row. All but notes are data if another data row follows.
  let pending: [GridRow, Footnote][] = [];
  let hasData = false;
  let isBelowEmptyRow = false;
  return {
    addRow(row) {
      const width = getFilledWidth(row.cells);
      if (width === 0) return void (isBelowEmptyRow = hasData && !isSingleColumn);
      const text = width === 1 ? row.cells[0]!.trim() : '';
      if (text && !isNumber(text) && !values.has(text)) {
        const kind = classify(text);
        if (kind === 'note' || isBelowEmptyRow || (kind === 'text' && hasData && pending.length)) {
          return void pending.push([row, { text, line: row.line, kind }]);
        }
      }
      for (const [withheld, footnote] of pending) {
        if (footnote.kind === 'note' && !isSingleColumn) notes.push(footnote);
        else onData(withheld);
      }
      if (pending.length > 0) pending = [];
      onData(row);
      hasData = true;
      isBelowEmptyRow = false;
    },
    getFootnotes: () => [...notes, ...pending.map(([, footnote]) => footnote)],
  };
}

/** Throws an InputError if a row that was withheld as a footnote may be a value of `column`. */
export function rejectAmbiguousFootnotes(table: Table, column: Column): void {
  const footnote = table.footnotes.find(({ kind }) => kind === 'ambiguous');
  if (!footnote || column.name !== table.columnNames[0]) return;
  const message = `"${shortenText(footnote.text)}" may be a footnote or a value of "${column.name}". If it is data, delete the empty row above it. If not, delete it or start it with "Note:".`;
  throw new InputError(message, { file: table.path, line: footnote.line });
}

function isNoteText(text: string): boolean {
  return NOTE_PATTERNS.some((pattern) => pattern.test(text.trim()));
}

function countWords(text: string): number {
  return text.split(/\s+/).length;
}
