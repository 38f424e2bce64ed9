import { basename } from 'node:path';
import type { Agreement } from '../../stats/agreement.ts';
import { listKindColumns } from '../../tables/column-kind.ts';
import { listColumnsInCodes, createUnmatchedCodeNotes } from '../../tables/missing.ts';
import { readTable } from '../../tables/read-table.ts';
import { formatQuotedList, type Table } from '../../tables/table.ts';
import { describeDropped } from '../variance/analysis/observations.ts';
import {
  analyzeScores,
  type ScoreCaveat,
  type ScoreFindings,
  type ScoreOptions,
} from './analysis.ts';

/** What `--json` prints. */
export interface ScoreReport
  extends Agreement, Pick<ScoreFindings, 'columns' | 'weight' | 'nominal' | 'topline' | 'dropped'> {
  kind: 'score';
  table: string;
  /** Whole sentences to show with the result. They say why a metric is null. */
  notes: string[];
}

/** Scores predictions that were made elsewhere. Throws an InputError. */
export async function scorePredictions(path: string, options: ScoreOptions): Promise<ScoreReport> {
  return scoreTable(
    await readTable(path, undefined, { columns: listScoreColumns(options) }),
    options,
  );
}

/** Every column that `options` names. */
export function listScoreColumns(options: ScoreOptions): string[] {
  const { human, predicted, weight = [], missing = [], valid = [] } = options;
  const inCodes = listColumnsInCodes([...missing, ...valid]);
  return [human, predicted, weight, inCodes, listKindColumns(options)].flat();
}

export function scoreTable(table: Table, options: ScoreOptions): ScoreReport {
  const { metrics, caveats, ...findings } = analyzeScores(table, options);
  const { columns, dropped } = findings;
  const notes = [
    ...dropped.map(describeDropped),
    ...createUnmatchedCodeNotes(table, options.missing),
    ...caveats.map((caveat) => describeCaveat(caveat, columns)),
  ];
  return { kind: 'score', table: basename(table.path), ...findings, ...metrics, notes };
}

function describeCaveat(
  caveat: ScoreCaveat,
  { human, predicted }: ScoreFindings['columns'],
): string {
  switch (caveat.reason) {
    case 'constant-ratings':
      return `Every value in "${human}" is the same, so R² is undefined.`;
    case 'unordered':
      return 'R², quadratic kappa and MAE need an order. If the ratings have one, list them as the labels, lowest first.';
    case 'reversed':
      return `"${predicted}" is high where "${human}" is low. R² ignores the direction: check that both are coded in the same direction.`;
    case 'fractional-values':
      return `"${caveat.column}" has values between the ratings. Kappa and macro F1 count exact matches, so they are undefined.`;
    case 'unshared-values':
      return `Found in "${caveat.column}" but never in "${caveat.otherColumn}", so always a miss: ${formatQuotedList(caveat.values)}. Check that both columns use the same codes.`;
  }
}
