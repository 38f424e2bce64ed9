import { parseColumnNumbers } from './numbers.ts';
import { getCell, type Column, type Table } from './table.ts';

/**
 * One survey weight for each row. It is NaN where the cell is empty or 0, since such a row stands
 * for nobody. Throws an InputError at a negative weight, or if no row has a weight.
 */
export function parseWeights(table: Table, column: Column): Float64Array {
  const weights = parseColumnNumbers(table, column, [], 'A weight must be a number, 0 or more.');
  const row = weights.findIndex((weight) => weight < 0);
  if (row >= 0) {
    const message = `The weight ${getCell(column, row)} is negative. Empty the cell to leave the row out.`;
    throw table.errorAt(column, row, message);
  }
  if (!weights.some((weight) => weight > 0))
    throw table.errorAt(column, 0, 'No row has a weight above 0.');
  return weights.map((weight) => weight || NaN);
}
