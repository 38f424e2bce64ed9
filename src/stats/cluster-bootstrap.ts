import { sampleVariance } from 'simple-statistics';
import {
  countEffectiveClusters,
  encodeClusters,
  intersectClusters,
  type Clusters,
} from './clusters.ts';
import type { Random } from './random.ts';
import type { TEstimate } from './t-test.ts';

/** Several statistics of the observations, each counted `weights[i]` times. Null if undefined. */
type WeightedStatistics = (weights: Uint32Array) => (number | null)[];

export interface ClusterEstimate extends TEstimate {
  /** The fewest independent units, allowing for their unequal sizes. */
  clusters: number;
}

/**
 * Standard errors for observations that are clustered in one way, or in two that cross, such as by
 * text and by annotator. Resampling both at once would count each observation's own noise three
 * times. So each way is resampled alone, and what they share is taken off once (Cameron, Gelbach
 * and Miller 2011, Journal of Business & Economic Statistics 29(2)).
 */
export function bootstrapClusters(
  statistics: WeightedStatistics,
  clusterings: readonly Clusters[],
  replications: number,
  random: Random,
): (ClusterEstimate | null)[] {
  const observations = clusterings[0]!.codes.length;
  const values = statistics(new Uint32Array(observations).fill(1));
  // With a single text or annotator, the result is about that one alone.
  const dimensions = clusterings.filter(({ count }) => count > 1);
  if (dimensions.length === 0)
    dimensions.push(encodeClusters(clusterings[0]!.codes.map((_, index) => index)));
  const [first, second] = dimensions as [Clusters, Clusters?];
  const estimateVariances = (dimension: Clusters): number[] =>
    resampleVariances(statistics, values.length, dimension, replications, random);

  let variances = estimateVariances(first);
  if (second) {
    const others = estimateVariances(second);
    const shared = estimateVariances(intersectClusters([first, second]));
    variances = variances.map((own, index) =>
      Math.max(own, others[index]!, own + others[index]! - shared[index]!),
    );
  }
  const clusters = Math.min(...dimensions.map(countEffectiveClusters));
  return values.map((value, index) => {
    const standardError = Math.sqrt(variances[index]!);
    if (value === null || Number.isNaN(standardError)) return null;
    return { value, standardError, df: Math.max(1, clusters - 1), clusters };
  });
}

/** Each statistic's variance, or NaN if it is too seldom defined to have one. */
function resampleVariances(
  statistics: WeightedStatistics,
  length: number,
  { codes, count }: Clusters,
  replications: number,
  random: Random,
): number[] {
  const replicates = Array.from({ length }, (): number[] => []);
  const draws = new Uint32Array(count);
  const weights = new Uint32Array(codes.length);
  for (let replication = 0; replication < replications; replication++) {
    draws.fill(0);
    for (let draw = 0; draw < count; draw++) draws[Math.floor(random() * count)]!++;
    for (let index = 0; index < codes.length; index++) weights[index] = draws[codes[index]!]!;
    statistics(weights).forEach((value, index) => value !== null && replicates[index]!.push(value));
  }
  // The bootstrap's variance is short by the factor (count - 1) / count.
  return replicates.map((own) =>
    own.length < 2 ? NaN : (sampleVariance(own) * count) / (count - 1),
  );
}
