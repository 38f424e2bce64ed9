import { InputError, type Problem } from '../input/problem.ts';
import type { Variables } from '../persona/template.ts';
import { createSeededRandom } from '../stats/random.ts';
import { rejectAmbiguousFootnotes } from '../tables/footnotes.ts';
import { parseColumnNumbers } from '../tables/numbers.ts';
import { formatQuotedList, type Column, type Table } from '../tables/table.ts';
import { readCells, type Cells } from './cells.ts';
import { createLowDiscrepancySequence, createWeightedSampler } from './sampling.ts';

interface RowSamplingOptions {
  trials: number;
  seed: number;
  weight: string | undefined;
  /** The names that the template uses: a column "Job Title" fills {{job_title}}. */
  spellings: readonly string[];
  /** The weight column is a variable only if it is among these. */
  kept: readonly Column[];
}

/** A persona for each trial. Adding trials keeps the earlier ones. */
export function sampleRows(
  table: Table,
  { trials, seed, weight, spellings, kept }: RowSamplingOptions,
): Variables[] {
  if (table.rowCount === 0) throw new InputError('The table has no rows.', { file: table.path });
  const weights = weight === undefined ? undefined : table.column(weight);
  const nextRow = weights
    ? createWeightedRowSampler(table, weights, seed)
    : createShuffledRowSampler(table.rowCount, seed);
  const variables = table.columns
    .filter((column) => column !== weights || kept.includes(column))
    .flatMap((column) => {
      const names = getVariableNames(table, column, spellings);
      return names.map((name) => ({ name, valueAt: getCells(table, column).valueAt }));
    });
  return Array.from({ length: trials }, () => {
    const row = nextRow();
    return Object.fromEntries(variables.map(({ name, valueAt }) => [name, valueAt(row)]));
  });
}

/** The template's spellings of the column's name, or else the name in lower case. */
export function getVariableNames(
  table: Table,
  column: Column,
  spellings: readonly string[],
): string[] {
  const used = spellings.filter((name) => table.findColumn(name) === column);
  return used.length ? used : [column.name.toLowerCase()];
}

/** On cells that the template would show, and on rows left out that may be people. */
export function getTableWarnings(table: Table, spellings: readonly string[]): Problem[] {
  const used = new Set(spellings.flatMap((name) => table.findColumn(name) ?? []));
  const warnings = [...used].flatMap((column) => getCells(table, column).warnings);
  for (const column of used) rejectAmbiguousFootnotes(table, column);
  const footnotes = table.footnotes.filter(({ kind }) => kind !== 'note');
  const [first] = footnotes;
  if (!first) return warnings;
  const message = `Left out as footnotes: ${formatQuotedList(footnotes.map(({ text }) => text))}. If these are people, delete the empty row or note above them.`;
  return [
    ...warnings,
    { severity: 'warning', message, place: { file: table.path, line: first.line } },
  ];
}

// The preview samples at every keystroke, so whatever reads a whole column is done once.
const readers = new WeakMap<Column, Cells>();
const samplers = new WeakMap<Column, (uniform: number) => number>();

function getOrCompute<Result>(
  cache: WeakMap<Column, Result>,
  column: Column,
  compute: () => Result,
): Result {
  if (!cache.has(column)) cache.set(column, compute());
  return cache.get(column)!;
}

function getCells(table: Table, column: Column): Cells {
  return getOrCompute(readers, column, () => readCells(table, column));
}

function createWeightedRowSampler(table: Table, column: Column, seed: number): () => number {
  const getRow = getOrCompute(samplers, column, () => {
    const weights = parseColumnNumbers(table, column, [], 'A weight is a number, 0 or more.');
    const invalidIndex = weights.findIndex((weight) => !(weight >= 0));
    if (invalidIndex >= 0)
      throw table.errorAt(column, invalidIndex, 'Each row needs a weight of 0 or more.');
    if (!weights.some(Boolean)) throw table.errorAt(column, 0, 'Every weight is 0.');
    return createWeightedSampler(weights);
  });
  const random = createLowDiscrepancySequence(seed, 0);
  return () => getRow(random());
}

/** Every row once before any twice. A lazy Fisher-Yates shuffle. */
export function createShuffledRowSampler(rowCount: number, seed: number): () => number {
  const random = createSeededRandom(seed, 'population');
  const moved = new Map<number, number>();
  let sampledCount = 0;
  return () => {
    const first = sampledCount++ % rowCount;
    if (first === 0) moved.clear();
    const chosen = first + Math.floor(random() * (rowCount - first));
    const row = moved.get(chosen) ?? chosen;
    moved.set(chosen, moved.get(first) ?? first);
    return row;
  };
}
