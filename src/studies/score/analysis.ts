import { InputError } from '../../input/problem.ts';
import {
  createAgreementMeter,
  isInverselyRelated,
  omitOrderedMetrics,
  type Agreement,
} from '../../stats/agreement.ts';
import { computeWeightedMean } from '../../stats/effective-rows.ts';
import { listKindColumns, requireColumnKind, type KindOptions } from '../../tables/column-kind.ts';
import { parseNumberedLabel } from '../../tables/levels.ts';
import { isNumber } from '../../tables/numbers.ts';
import { listDistinctRatings, parseCategories, parseRatings } from '../../tables/ratings.ts';
import {
  getRawColumn,
  getCell,
  formatQuotedList,
  type Column,
  type Table,
} from '../../tables/table.ts';
import type { DroppedRows } from '../variance/analysis/findings.ts';
import {
  findUndeclaredCodes,
  listDistinct,
  rejectUndeclaredCodes,
  type CodeOptions,
} from '../../tables/missing-codes.ts';
import {
  describeDropped,
  findCompleteRows,
  readWeight,
  selectNumbers,
  type Quantity,
} from '../variance/analysis/observations.ts';

/** With more numbers than this, both columns cannot be expected to use them all. */
const MAX_SCALE_LENGTH = 12;
const MAX_TOPLINE_ANSWERS = 26;

export interface ScoreOptions extends CodeOptions, KindOptions {
  human: string;
  predicted: string;
  /** Survey weights. */
  weight?: string;
}

export interface ScoreFindings {
  columns: { human: string; predicted: string };
  weight: string | null;
  nominal: boolean;
  metrics: Agreement;
  /** Null if either column has more than MAX_TOPLINE_ANSWERS values, or values between ratings. */
  topline: { answer: string; human: number; predicted: number }[] | null;
  dropped: DroppedRows[];
  caveats: ScoreCaveat[];
}

export type ScoreCaveat =
  | { reason: 'constant-ratings' | 'unordered' | 'reversed' }
  | { reason: 'fractional-values'; column: string }
  | { reason: 'unshared-values'; column: string; otherColumn: string; values: string[] };

/** One of the two columns that are scored against each other. */
interface ScoredColumn {
  name: string;
  /** Each score that it uses, as the table spells it. */
  spellings: Map<number, string>;
}

/** The human and the predicted column on one scale, with one score for each row, or NaN. */
export function readScoredColumns(
  table: Table,
  options: ScoreOptions,
): { columns: Column[]; scores: Float64Array[]; isNominal: boolean } {
  table.requireColumns([options.human, options.predicted, ...listKindColumns(options)]);
  const columns = [table.column(options.human), table.column(options.predicted)];
  const hasLabels = Boolean(options.labels?.length);
  if (!hasLabels) requireSharedLabels(table, columns, options);
  const isNominal = requireColumnKind(table, columns, options) === 'nominal';
  const scores = (isNominal ? parseCategories : parseRatings)(table, columns, options);
  if (!hasLabels && !isNominal) {
    const found = columns.flatMap((column, index) =>
      findUndeclaredCodes(
        table,
        column,
        scores[index]!,
        options.valid,
        listDistinct(scores[1 - index]!),
      ),
    );
    rejectUndeclaredCodes(table, found);
  }
  return { columns, scores, isNominal };
}

/** Throws an InputError. */
export function analyzeScores(table: Table, options: ScoreOptions): ScoreFindings {
  const { columns, scores, isNominal } = readScoredColumns(table, options);
  const weight = readWeight(table, options.weight);
  const quantities = scores.map((numbers, index) => ({ name: columns[index]!.name, numbers }));
  const { keptRows, dropped } = findCompleteRows(
    weight ? [...quantities, weight] : quantities,
    table.rowCount,
  );
  if (keptRows.length === 0) {
    const sentences = [
      'No row has both a rating and a prediction.',
      ...dropped.map(describeDropped),
    ];
    throw new InputError(sentences.join(' '), { file: table.path });
  }

  const [human, predicted] = quantities.map((quantity) => selectNumbers(quantity, keptRows)) as [
    Quantity,
    Quantity,
  ];
  const weights = weight ? selectNumbers(weight, keptRows).numbers : undefined;
  const measured = createAgreementMeter(human.numbers, predicted.numbers, weights)();
  const metrics = isNominal ? omitOrderedMetrics(measured) : measured;
  const caveats: ScoreCaveat[] = [];
  if (new Set(human.numbers).size === 1) caveats.push({ reason: 'constant-ratings' });
  if (isNominal) caveats.push({ reason: 'unordered' });
  else if (isInverselyRelated(metrics)) caveats.push({ reason: 'reversed' });

  const humanColumn = collectSpellings(columns[0]!, human.numbers, keptRows);
  const predictedColumn = collectSpellings(columns[1]!, predicted.numbers, keptRows);
  const pairs = [
    [predictedColumn, humanColumn],
    [humanColumn, predictedColumn],
  ] as const;
  // Such as probabilities, or means over several people.
  const fractional = pairs.find(
    (pair) =>
      !options.labels?.length && listUnshared(...pair).some(([score]) => !Number.isInteger(score)),
  );
  if (fractional) {
    Object.assign(metrics, { kappa: null, macroF1: null });
    caveats.push({ reason: 'fractional-values', column: fractional[0].name });
  } else caveats.push(...pairs.flatMap((pair) => findUnsharedCaveat(...pair)));

  const answers = [...new Map([...predictedColumn.spellings, ...humanColumn.spellings])];
  const computeShare = ({ numbers }: Quantity, score: number): number =>
    computeWeightedMean(numbers.length, (row) => Number(numbers[row] === score), weights);
  const topline =
    fractional || answers.length > MAX_TOPLINE_ANSWERS
      ? null
      : answers
          .sort(([a], [b]) => a - b)
          .map(([score, answer]) => ({
            answer,
            human: computeShare(human, score),
            predicted: computeShare(predicted, score),
          }));
  return {
    columns: { human: human.name, predicted: predicted.name },
    weight: weight?.name ?? null,
    nominal: isNominal,
    metrics,
    topline,
    dropped,
    caveats,
  };
}

/** Yes and no against true and false would score as never agreeing. */
function requireSharedLabels(table: Table, columns: readonly Column[], options: CodeOptions): void {
  const used = columns.map((column) => listDistinctRatings(table, [column], options));
  const all = used.flat();
  if (all.some(isNumber) || all.every(parseNumberedLabel)) return;
  if (used.some(({ length }) => length === 0) || new Set(all).size < all.length) return;
  const lists = columns.map(({ name }, index) => `"${name}" has ${formatQuotedList(used[index]!)}`);
  const message = `The columns share no label: ${lists.join(', and ')}. Spell them alike, or give each label its score, as in no=0,false=0,yes=1,true=1.`;
  throw new InputError(message, { file: table.path });
}

/** `scores` has one value for each of the `rows`. */
export function collectSpellings(
  column: Column,
  scores: Float64Array,
  rows: Uint32Array,
): ScoredColumn {
  const spellings = new Map<number, string>();
  scores.forEach((score, index) => {
    if (!spellings.has(score)) spellings.set(score, getCell(getRawColumn(column), rows[index]!));
  });
  return { name: column.name, spellings };
}

function findUnsharedCaveat(column: ScoredColumn, other: ScoredColumn): ScoreCaveat[] {
  const values = listUnshared(column, other).map(([, spelling]) => spelling);
  const isLongScale = column.spellings.size > MAX_SCALE_LENGTH && values.every(isNumber);
  if (values.length === 0 || isLongScale) return [];
  return [{ reason: 'unshared-values', column: column.name, otherColumn: other.name, values }];
}

function listUnshared(column: ScoredColumn, other: ScoredColumn): [number, string][] {
  return [...column.spellings]
    .filter(([score]) => !other.spellings.has(score))
    .sort(([a], [b]) => a - b);
}
