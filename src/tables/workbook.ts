import { InputError, getErrorMessage } from '../input/problem.ts';
import { readGrid } from './grid.ts';
import {
  countMatchingHints,
  findFirstFullRow,
  HEADER_SEARCH_ROWS,
  isFilled,
  type GridRow,
} from './header.ts';
import { getHintKeys, type Hint, type TableOptions } from './table-builder.ts';
import type { Table } from './table.ts';
import { readVisibleSheets, rejectUnsavedFormulas, type Sheet } from './workbook-sheets.ts';

/** Other hints choose among the same sheets, which are slow to read. */
const sheetCache = new WeakMap<Uint8Array, Sheet[]>();

export async function readWorkbook(
  bytes: Uint8Array,
  path: string,
  options: TableOptions,
): Promise<Table> {
  try {
    if (!sheetCache.has(bytes)) sheetCache.set(bytes, await readVisibleSheets(bytes, path));
  } catch (error) {
    if (error instanceof InputError) throw error;
    const message = `The workbook cannot be read (${getErrorMessage(error)}). Save it again as .xlsx or as "CSV UTF-8".`;
    throw new InputError(message, { file: path });
  }
  const sheet = chooseSheet(sheetCache.get(bytes)!, getHintKeys(options), path);
  const table = readGrid(toGridRows(sheet?.rows ?? []), path, options);
  rejectUnsavedFormulas(table);
  return table;
}

/** The sheet that names the most requested columns, or else the first with a table. */
function chooseSheet(sheets: Sheet[], hints: readonly Hint[], file: string): Sheet | undefined {
  const scoredSheets = sheets.map((sheet) => ({ sheet, ...scoreSheet(sheet, hints) }));
  const maxScore = Math.max(...scoredSheets.map(({ score }) => score));
  const best = scoredSheets.filter(({ score }) => score === maxScore);
  if (best.length < 2 || best[0]!.named === 0) return best[0]?.sheet;
  const names = new Intl.ListFormat('en').format(best.map(({ sheet }) => `"${sheet.name}"`));
  const message = `The sheets ${names} fit the columns equally well. Hide all but the one to read, or save it as a file of its own.`;
  throw new InputError(message, { file });
}

function scoreSheet({ rows }: Sheet, hints: readonly Hint[]): { named: number; score: number } {
  const firstRows = [...toGridRows(rows.slice(0, HEADER_SEARCH_ROWS))].filter(({ cells }) =>
    cells.some(isFilled),
  );
  const header = findFirstFullRow(firstRows);
  const counts = firstRows.map(({ cells }, index) => {
    const count = countMatchingHints(cells, hints);
    // A codebook has one name a row, under a header of its own.
    return count === 1 && index !== header ? 0.5 : count;
  });
  const named = Math.max(0, ...counts);
  // A cover sheet has its notes in one column.
  const tabular = firstRows.filter(({ cells }) => cells.filter(isFilled).length > 1).length > 1;
  return { named, score: 6 * named + Number(tabular) + Number(rows.length > 0) };
}

function* toGridRows(rows: string[][]): Generator<GridRow> {
  for (const [index, cells] of rows.entries()) yield { cells, line: index + 1 };
}
