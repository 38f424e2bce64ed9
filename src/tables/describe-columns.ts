import type { FileSource } from '../input/files.ts';
import { isNullWord } from './null-words.ts';
import { isNumber } from './numbers.ts';
import { readTable } from './read-table.ts';
import { shortenText } from './table.ts';

const SAMPLE_ROWS = 2000;
const MAX_EXAMPLES = 5;

/** What the first rows of a table show of a column, to help someone pick it from a list. */
export interface ColumnSummary {
  name: string;
  examples: string[];
  distinctValues: number;
  numeric: boolean;
}

export async function describeColumns(path: string, files?: FileSource): Promise<ColumnSummary[]> {
  const table = await readTable(path, files, { maxRows: SAMPLE_ROWS });
  return table.columns.map(({ name, values }) => {
    const filled = values.filter((value) => !isNullWord(value));
    return {
      name,
      examples: filled.slice(0, MAX_EXAMPLES).map(shortenText),
      distinctValues: filled.length,
      numeric: filled.length > 0 && filled.every(isNumber),
    };
  });
}
