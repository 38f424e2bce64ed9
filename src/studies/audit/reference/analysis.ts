/** Both arms of an audit with a population, beside the people of its reference. */
import { listTotalColumns } from '../../../questionnaires/columns.ts';
import { getScaleRange } from '../../../questionnaires/questionnaire.ts';
import { findReferenceColumn } from '../../../references/load.ts';
import { getLeadEstimate, type OrderedSummary } from '../../../references/summary.ts';
import type { TidyRow } from '../../../report/export/csv.ts';
import type { Interval } from '../../../stats/interval.ts';
import { createSeededRandom } from '../../../stats/random.ts';
import { analyzeMatch, createTable } from '../../match/analysis/analyze.ts';
import { MIN_EFFECTIVE_SIZE, type ColumnMatch } from '../../match/analysis/findings.ts';
import { CONDITIONS, groupCells, type AuditRun, type MainCondition } from '../analysis/cells.ts';
import { createRespondentTable } from '../analysis/respondents.ts';
import { estimateNearness, type TrialPair } from './nearness.ts';

/** `--json` prints it, so its names must keep working. */
export interface ReferenceComparison extends Record<MainCondition, ColumnMatch> {
  model: string;
  variant: string | null;
  questionnaire: string;
  scale: string;
  reference: { name: string; credit: string | null };
  /** The informed arm's Wasserstein distance from people, minus the naive arm's. In points. */
  distanceDifference: number | null;
  /** It holds whatever the lost trials' totals. */
  distanceDifferenceCi: Interval | null;
  /** Null unless the difference is significant after Bonferroni's correction. */
  nearer: MainCondition | null;
  /** Why no arm can be called nearer, whatever the interval. */
  undecidedReason: string | null;
}

/** One for each model, variant and scale that the reference has. */
export function compareWithReference(run: AuditRun): ReferenceComparison[] {
  if (!run.manifest.revisions.some(({ study }) => study.reference)) return [];
  const subjects = groupCells(run).flatMap((cell) => {
    const { reference } = cell.study;
    if (!reference || !cell.population) return [];
    const names = listTotalColumns(cell.questionnaire);
    return names.flatMap((name, index) => {
      const referenceName = findReferenceColumn(reference, name, names);
      const people = reference.columns.find((column) => column.name === referenceName);
      const scale = cell.questionnaire.scales[index]!;
      return people ? { cell, reference, name, scale, people: people as OrderedSummary } : [];
    });
  });
  return subjects.map(({ cell, reference, name, scale, people }) => {
    const { model, variant, questionnaire, study } = cell;
    const tables = CONDITIONS.map((condition) => createRespondentTable(cell, condition));
    const { columns, cluster, unmeasuredReason } = tables[0]!;
    const [naive, informed] = tables.map(
      (table) =>
        analyzeMatch(createTable(table.name, table), reference, {
          columns: [name],
          by: [],
          cluster,
          unmeasuredReason,
        }).columns[0]!,
    );
    const [naiveRows, informedRows] = tables.map(({ rows }) => rows as TidyRow[]);
    const [totalIndex, clusterIndex] = [columns.indexOf(name), columns.indexOf(cluster ?? '')];
    const trialsByCluster = Map.groupBy(
      naiveRows!.keys(),
      (trial) => naiveRows![trial]![clusterIndex] ?? trial,
    );
    const clusters = Array.from(trialsByCluster.values(), (trials) =>
      trials.map(
        (trial) => [naiveRows![trial]![totalIndex], informedRows![trial]![totalIndex]] as TrialPair,
      ),
    );
    const nearness = estimateNearness(
      clusters,
      { ...people, effectiveSize: getLeadEstimate(people)!.effectiveSize },
      getScaleRange(questionnaire, scale),
      createSeededRandom(study.seed, 'reference', name),
    );
    const undecidedReason =
      unmeasuredReason ??
      (!nearness || clusters.length < MIN_EFFECTIVE_SIZE
        ? `It takes answers from ${MIN_EFFECTIVE_SIZE} personas to tell which arm is nearer.`
        : null);
    // With `trials: auto`, each round is a look at the data.
    const alpha = 0.05 / (cell.roundCount ?? 1);
    const [low, high] = undecidedReason ? [0, 0] : nearness!.getInterval(alpha / subjects.length);
    return {
      model,
      variant,
      questionnaire: questionnaire.name,
      scale: scale.name,
      reference: { name: reference.name, credit: reference.credit },
      naive: naive!,
      informed: informed!,
      distanceDifference: nearness?.difference ?? null,
      distanceDifferenceCi: nearness?.getInterval(alpha) ?? null,
      nearer: low > 0 ? 'naive' : high < 0 ? 'informed' : null,
      undecidedReason,
    };
  });
}
