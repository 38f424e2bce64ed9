import { disk, type FileSource } from '../input/files.ts';
import { LIMITS } from '../input/limits.ts';
import { InputError } from '../input/problem.ts';
import { readCsv } from './csv.ts';
import { readJsonLines } from './json-lines.ts';
import type { Table } from './table.ts';
import type { TableOptions } from './table-builder.ts';

/** The extensions to offer in a file picker. */
export const TABLE_EXTENSIONS = ['csv', 'tsv', 'xlsx', 'jsonl', 'ndjson'];

const JSON_FILE = /\.(jsonl?|ndjson)$/i;
const ZIP_SIGNATURE = [0x50, 0x4b, 0x03, 0x04];
const OLD_EXCEL_SIGNATURE = [0xd0, 0xcf, 0x11, 0xe0];

interface CachedTable {
  request: string;
  hints: string;
  table: Promise<Table>;
}

/** The live preview asks for the same table at every keystroke. */
const tableCache = new WeakMap<Uint8Array, CachedTable>();

/** Reads CSV, TSV, xlsx or JSON Lines. Rejects with an InputError that gives the location. */
export async function readTable(
  path: string,
  files: FileSource = disk,
  options: TableOptions = {},
): Promise<Table> {
  const bytes = await files.read(path, LIMITS.tableBytes);
  const request = JSON.stringify([path, options.columns, options.maxRows]);
  // JSON has no header to find.
  const hints = JSON_FILE.test(path) ? '' : String(options.hints);
  const last = tableCache.get(bytes);
  if (last?.request === request && last.hints === hints) return last.table;
  const table =
    last?.request === request
      ? reuseIfHeaderUnchanged(last.table, bytes, path, options)
      : parseTable(bytes, path, options);
  tableCache.set(bytes, { request, hints, table });
  return table;
}

/** Hints change as a name is typed, but seldom move the header, which one row is enough to show. */
async function reuseIfHeaderUnchanged(
  earlier: Promise<Table>,
  bytes: Uint8Array,
  path: string,
  options: TableOptions,
): Promise<Table> {
  const getHeaderKey = (table: Table): string =>
    JSON.stringify([table.columnNames, table.getLocation(0)]);
  const known = await earlier.catch(() => null);
  const firstRowTable = await parseTable(bytes, path, { ...options, maxRows: 1 });
  return known && getHeaderKey(known) === getHeaderKey(firstRowTable)
    ? known
    : parseTable(bytes, path, options);
}

async function parseTable(bytes: Uint8Array, path: string, options: TableOptions): Promise<Table> {
  const startsWith = (signature: number[]): boolean =>
    signature.every((byte, index) => bytes[index] === byte);
  if (startsWith(ZIP_SIGNATURE)) {
    const { readWorkbook } = await import('./workbook.ts');
    return readWorkbook(bytes, path, options);
  }
  if (startsWith(OLD_EXCEL_SIGNATURE)) {
    const message =
      'This is an old Excel workbook, or one with a password. Save it as .xlsx with no password, or as "CSV UTF-8".';
    throw new InputError(message, { file: path });
  }
  const read = JSON_FILE.test(path) ? readJsonLines : readCsv;
  return read(bytes, path, options);
}
