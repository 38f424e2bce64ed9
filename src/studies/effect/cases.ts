import { createSeededRandom } from '../../stats/random.ts';
import { normalizeLevel, encodeLevels } from '../../tables/levels.ts';
import { getMissingCodes } from '../../tables/missing.ts';
import { expandToRows, parseColumnNumbers } from '../../tables/numbers.ts';
import { getCell, shortenText, type Column, type Table } from '../../tables/table.ts';
import { findUndeclaredCodes, type UndeclaredCodes } from '../../tables/missing-codes.ts';
import type { Variable } from '../variance/analysis/observations.ts';
import type { Frame } from './frame.ts';
import type { Case, Cells, Dataset } from './study/study.ts';

/** Gives a row's cell as the prompt shows it. */
export type CellReader = (row: number) => string | number;

/** Enough draws to find another annotator, unless one gave nearly every rating. */
const DONOR_DRAWS = 200;

export interface PersonaColumn {
  read: CellReader;
  /** For finding profiles. */
  variable: Variable;
  undeclaredCodes: UndeclaredCodes[];
}

export function readPersonaColumn(
  table: Table,
  column: Column,
  dataset: Dataset,
  valid: readonly string[],
): PersonaColumn {
  const missing = getMissingCodes(table, column, dataset.missing);
  if (dataset.numeric.includes(column.name)) {
    const numbers = parseColumnNumbers(table, column, missing);
    return {
      read: (row) => (Number.isNaN(numbers[row]) ? '' : numbers[row]!),
      variable: { name: column.name, numbers },
      undeclaredCodes: findUndeclaredCodes(table, column, numbers, valid),
    };
  }
  const levels = encodeLevels(column, missing);
  const numbers = levels.values.map((value) => (value === '' ? NaN : Number(value)));
  const isNumeric = levels.values.every((value) => Number.isFinite(Number(value)));
  return {
    // A spreadsheet's 29.0 would read oddly in a sentence.
    read: (row) => getCell(levels, row).replace(/^(-?\d+)[.,]0$/, '$1'),
    variable: levels,
    undeclaredCodes: isNumeric
      ? findUndeclaredCodes(table, column, expandToRows(levels, numbers), valid)
      : [],
  };
}

/** Replaces each code by its label. A code with no label is an error: the prompt would show it. */
export function createLabelReader(
  read: CellReader,
  words: Record<string, unknown>,
  table: Table,
  column: Column,
): CellReader {
  const labelsByCode = new Map(
    Object.entries(words).map(([code, text]) => [normalizeLevel(code), String(text)]),
  );
  return (row) => {
    const code = String(read(row));
    const text = labelsByCode.get(normalizeLevel(code));
    if (text !== undefined || code === '') return text ?? '';
    const message = `"${shortenText(code)}" has no words in the dataset's "codes". Add them, or add the code to "missing".`;
    throw table.errorAt(column, row, message);
  };
}

export interface SampleSpec {
  count: number;
  seed: number;
  mismatched: boolean;
  /** Numbers the persons of a dataset with no annotator. It does not change any prompt. */
  inferredAnnotator: Column | null;
  /** By column name. */
  persona: Map<string, CellReader>;
  content: Map<string, CellReader>;
}

export function drawCases(
  frame: Frame,
  { count, seed, mismatched, inferredAnnotator, persona, content }: SampleSpec,
): Case[] {
  const { text, ratings, spreads, weights } = frame;
  const annotator = frame.annotator ?? inferredAnnotator;
  return frame.order.slice(0, count).map((row) => ({
    row,
    rating: ratings[row]!,
    ...(weights && { weight: weights[row]! }),
    text: text && text.codes[row]!,
    annotator: annotator && getCell(annotator, row) !== '' ? annotator.codes[row]! : null,
    disagreement: (text && spreads?.byText[text.codes[row]!]?.disagreement) ?? null,
    persona: readCells(persona, row),
    ...(mismatched && { mismatched: readCells(persona, drawDonorRow(row, frame, seed)) }),
    content: readCells(content, row),
  }));
}

function readCells(readers: Map<string, CellReader>, row: number): Cells {
  return Object.fromEntries([...readers].map(([name, read]) => [name, read(row)]));
}

/** A row by another person, drawn at random, and the same for all of one person's ratings. */
function drawDonorRow(row: number, { annotator, order }: Frame, seed: number): number {
  const getPerson = (index: number): string | number =>
    (annotator && getCell(annotator, index)) || index;
  const random = createSeededRandom(seed, 'mismatched', getPerson(row));
  let donor = row;
  for (let draw = 0; draw < DONOR_DRAWS && getPerson(donor) === getPerson(row); draw++) {
    donor = order[Math.floor(random() * order.length)]!;
  }
  return donor;
}
