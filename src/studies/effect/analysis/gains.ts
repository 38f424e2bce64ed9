import { mean } from 'simple-statistics';
import {
  createAgreementMeter,
  omitOrderedMetrics,
  type Agreement,
} from '../../../stats/agreement.ts';
import { bootstrapClusters, type ClusterEstimate } from '../../../stats/cluster-bootstrap.ts';
import type { Clusters } from '../../../stats/clusters.ts';
import { countEffectiveRows } from '../../../stats/effective-rows.ts';
import { getSameSignP } from '../../../stats/exact-tests.ts';
import { createSeededRandom } from '../../../stats/random.ts';
import { removeRoundingError } from '../../../stats/rounding.ts';
import { getTInterval, runTTest } from '../../../stats/t-test.ts';
import { getCaseWeights } from '../study/study.ts';
import { clusterCases, MIN_CLUSTERS, type Sample } from './persons.ts';
import { METRICS, type Gain, type Gains, type Metric, type ModelResult } from './report.ts';

export const REPLICATIONS = { full: 1000, quick: 100 };

export interface TestSettings {
  seed: number;
  replications: number;
  alpha: number;
  /** As `EffectStudy.smallSampleIntervals`. The default is true. */
  smallSampleIntervals?: boolean;
}

/** Two arms' scores for each case, NaN in both where either has none. */
export interface Contrast {
  before: Float64Array;
  after: Float64Array;
}

/** As `createAgreementMeter`, with the sample's survey weights and only the metrics that it has. */
export function createSampleMeter(
  { cases, nominal }: Sample,
  human: ArrayLike<number>,
  predicted: ArrayLike<number>,
): (counts?: ArrayLike<number>) => Agreement {
  const measure = createAgreementMeter(human, predicted, getCaseWeights(cases));
  return nominal ? (counts) => omitOrderedMetrics(measure(counts)) : measure;
}

/**
 * `unweightedCount`, or fewer where unequal `weights` leave fewer clusters in effect. With `power` 2
 * it is the count that a variance rests on (Satterthwaite), which the heaviest clusters dominate.
 */
export function countIndependentUnits(
  unweightedCount: number,
  clusterings: readonly Clusters[],
  weights: Float64Array | undefined,
  power = 1,
): number {
  if (!weights) return unweightedCount;
  const counts = clusterings.flatMap(({ codes, count }) => {
    const totals = new Float64Array(count);
    codes.forEach((code, row) => (totals[code]! += weights[row]!));
    return count > 1 ? [countEffectiveRows(totals.map((total) => total ** power))] : [];
  });
  return Math.min(unweightedCount, ...counts);
}

/** The mean gain of the contrasts, which share each resample of the texts and the persons. */
export function estimateGains(
  { cases, wording, nominal }: Sample,
  human: Float64Array,
  contrasts: readonly Contrast[],
  { seed, replications, alpha, smallSampleIntervals = true }: TestSettings,
): Pick<ModelResult, 'gains' | 'unreliable' | 'clusters'> {
  const errorGains = computeErrorGains(human, contrasts, nominal);
  const answered = cases.flatMap((_, index) => (Number.isNaN(errorGains[index]) ? [] : [index]));
  const selectAnswered = (values: Float64Array): number[] =>
    answered.map((index) => values[index]!);
  const sample = { cases: answered.map((index) => cases[index]!), wording, nominal };
  const measures = contrasts.map(({ before, after }) => ({
    before: createSampleMeter(sample, selectAnswered(human), selectAnswered(before)),
    after: createSampleMeter(sample, selectAnswered(human), selectAnswered(after)),
  }));
  const computeGains = (weights: Uint32Array): (number | null)[] => {
    const measured = measures.map(
      ({ before, after }) => [before(weights), after(weights)] as const,
    );
    return METRICS.map((metric) => {
      let sum = 0;
      for (const [{ [metric]: before }, { [metric]: after }] of measured) {
        if (before === null || after === null) return null;
        sum += metric === 'mae' ? before - after : after - before;
      }
      return removeRoundingError(sum / measured.length);
    });
  };
  const { grouping, clusterings } = clusterCases(sample, selectAnswered(errorGains));
  const random = createSeededRandom(seed, 'gains');
  const estimates = bootstrapClusters(computeGains, clusterings, replications, random);
  const defined = estimates.find((estimate) => estimate !== null);
  const weights = getCaseWeights(sample.cases);
  const count = defined ? countIndependentUnits(defined.clusters, clusterings, weights) : null;
  const maxDf = Math.max(1, countIndependentUnits(Infinity, clusterings, weights, 2) - 1);
  // R², quadratic kappa and macro F1 are ratios far from linear in the clusters. That costs another
  // degree of freedom, and makes the bootstrap's standard error too small when clusters are few.
  const adjustEstimate = (estimate: ClusterEstimate, metric: Metric): ClusterEstimate => {
    const meanDf = Math.max(1, count! - 1);
    const df =
      smallSampleIntervals && metric !== 'mae' && metric !== 'kappa'
        ? Math.max(1, count! - 2)
        : meanDf;
    return {
      ...estimate,
      clusters: count!,
      df: Math.min(df, maxDf),
      standardError: estimate.standardError * (meanDf / df),
    };
  };
  return {
    gains: Object.fromEntries(
      METRICS.map((metric, index) => [
        metric,
        testGain(estimates[index]! && adjustEstimate(estimates[index], metric), alpha),
      ]),
    ) as Gains,
    unreliable: count !== null && count < MIN_CLUSTERS,
    clusters: { count, persons: grouping },
  };
}

/** Each case's fall in absolute error, averaged over the contrasts that have it. NaN if none has. */
export function computeErrorGains(
  human: Float64Array,
  contrasts: readonly Contrast[],
  isNominal = false,
): Float64Array {
  const getError = (gap: number): number => Math.abs(isNominal ? Math.sign(gap) : gap);
  return human.map((rating, index) => {
    const gains = contrasts
      .map(
        ({ before, after }) => getError(before[index]! - rating) - getError(after[index]! - rating),
      )
      .filter((gain) => !Number.isNaN(gain));
    return gains.length > 0 ? mean(gains) : NaN;
  });
}

function testGain(estimate: ClusterEstimate | null, alpha: number): Gain {
  if (!estimate) return { value: null, ci: null, p: null, significant: false };
  // The lower bound on p is that of all clusters agreeing in sign.
  const minP = getSameSignP(estimate.clusters);
  const p = estimate.value === 0 ? 1 : Math.max(minP, runTTest(estimate)?.p ?? 0);
  return { value: estimate.value, ci: getTInterval(estimate), p, significant: p < alpha };
}
