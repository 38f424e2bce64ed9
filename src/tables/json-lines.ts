import { InputError, type SourceLocation } from '../input/problem.ts';
import type { Table } from './table.ts';
import { TableBuilder, type TableOptions } from './table-builder.ts';
import { formatCell, splitAtLineEnds, toUtf8 } from './text.ts';

/** A string, which may be left open, a number or NaN. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*|NaN/g;

const JSON_LINES_HINT =
  'Each line of a JSON Lines file holds one whole row, such as {"age": 48}. In pandas, write it with to_json(path, orient="records", lines=True).';

/** Each key that any line has is a column. */
export function readJsonLines(bytes: Uint8Array, path: string, options: TableOptions): Table {
  const builder = new TableBuilder(path, options);
  const positions = new Map<string, number>();
  let line = 0;
  let rows = 0;
  let entries: [string, unknown][] = [];
  for (const lineBytes of splitAtLineEnds(toUtf8(bytes, path))) {
    line++;
    // Trimming also removes the byte order mark of a file that was joined to another.
    const text = lineBytes.toString().trim();
    if (text === '') continue;
    rows++;
    entries = Object.entries(parseObject(text, { file: path, line }));
    const cells: string[] = [];
    for (const [key, value] of entries) {
      if (!positions.has(key)) {
        positions.set(key, positions.size);
        builder.addColumn(key);
      }
      cells[positions.get(key)!] = formatCell(value);
    }
    builder.addRow(cells, line);
    if (builder.isFull) return builder.build();
  }
  if (rows === 1 && entries.length > 0 && entries.every(([, value]) => isNested(value))) {
    const message = `The whole table is one JSON object. ${JSON_LINES_HINT}`;
    throw new InputError(message, { file: path });
  }
  return builder.build();
}

function isNested(value: unknown): boolean {
  return typeof value === 'object' && value !== null;
}

function parseObject(text: string, location: SourceLocation): object {
  const object = tryParseObject(text);
  if (object && !Object.values(object).some(isRoundedId)) return object;
  const repaired = tryParseObject(text.replace(TOKEN, repairToken));
  if (repaired) return repaired;
  throw new InputError(`This line is not a JSON object. ${JSON_LINES_HINT}`, location);
}

function tryParseObject(text: string): object | null {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && !Array.isArray(value) ? value : null;
  } catch {
    return null;
  }
}

/** Python writes a missing number as NaN, which JSON lacks. */
function repairToken(token: string): string {
  if (token === 'NaN') return 'null';
  return isRoundedId(Number(token)) ? `"${token}"` : token;
}

/** Long IDs lose their last digits as numbers, and two could then become one. */
function isRoundedId(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}
