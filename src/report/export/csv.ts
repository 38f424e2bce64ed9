import Papa from 'papaparse';
import { toPrintable } from '../printable.ts';

export type TidyRow = Value[];
type Value = string | number | boolean | null;

export interface TidyTable {
  columns: string[];
  rows: Iterable<TidyRow>;
}

/** Text that a spreadsheet would run, which a leading apostrophe keeps as text. Not "-3". */
const FORMULA = /^(?!-?\d+(\.\d+)?$)(\s*[=+\-@]|\t)/;
const ROWS_PER_CHUNK = 2000;

/** The file in chunks, so that a million rows are never in memory at once. */
export function* generateCsvChunks({ columns, rows }: TidyTable): Generator<string> {
  // Nearly every cell repeats, and escaping them is most of the work.
  const escaped = new Map<Value, string>();
  const formatCell = (cell: Value): string => {
    let text = escaped.get(cell);
    if (text === undefined) escaped.set(cell, (text = escapeCell(cell)));
    return text;
  };
  let lines = [columns.map(formatCell).join()];
  for (const row of rows) {
    if (lines.length === ROWS_PER_CHUNK) {
      yield `${lines.join('\n')}\n`;
      lines = [];
      escaped.clear();
    }
    lines.push(row.map(formatCell).join());
  }
  yield `${lines.join('\n')}\n`;
}

function escapeCell(cell: Value): string {
  // R parses lower-case "true" as a string.
  if (typeof cell === 'boolean') return cell ? 'TRUE' : 'FALSE';
  if (typeof cell !== 'string') return String(cell ?? '');
  return Papa.unparse([[toPrintable(cell)]], { escapeFormulae: FORMULA });
}
