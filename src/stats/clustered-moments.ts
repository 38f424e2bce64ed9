/** The sampling moments of a prediction-powered mean whose rows share raters, texts or households. */
import { intersectClusters, type Clusters } from './clusters.ts';
import { countEffectiveRows } from './effective-rows.ts';

/** Of an estimate's sampling distribution, not of one value. */
export interface SamplingMoments {
  variance: number;
  third: number;
  fourth: number;
  /** What allowing for each unit's leverage adds to `variance`. */
  jackknifeExcess: number;
}

/** The labelled rows or the unlabelled ones. `weights` sum to 1, and `rows` index the clusters' codes. */
export interface ClusteredPart {
  rows: Uint32Array;
  weights: Float64Array;
}

/** Each row's weighted deviation from its part's mean: the labelled rows', then the unlabelled ones'. */
export type Influences = [Float64Array, Float64Array];

export interface ClusterDesign {
  /** The labelled weight of each cluster that has any, in the partition with the fewest in effect. */
  weights: Float64Array;
  computeMoments(influences: Influences): SamplingMoments;
}

/** Two `partitions` are crossed, as in Cameron, Gelbach and Miller (2011). */
export function createClusterDesign(
  partitions: readonly Clusters[],
  parts: [ClusteredPart, ClusteredPart],
): ClusterDesign {
  const crossed = partitions.length > 1 ? [intersectClusters(partitions)] : [];
  const layouts = [...partitions, ...crossed].map(({ codes, count }) => {
    const sumByCluster = (values: Float64Array, part: number): Float64Array => {
      const totals = new Float64Array(count);
      parts[part]!.rows.forEach((row, index) => (totals[codes[row]!]! += values[index]!));
      return totals;
    };
    return { sumByCluster, shares: parts.map(({ weights }, part) => sumByCluster(weights, part)) };
  });
  const [weights] = layouts
    .map(({ shares }) => shares[0]!.filter((share) => share > 0))
    .sort((a, b) => countEffectiveRows(a) - countEffectiveRows(b));
  return {
    weights: weights!,
    computeMoments(influences) {
      const [first, second, both] = layouts.map(({ sumByCluster, shares }) =>
        sumMoments(influences.map(sumByCluster), shares),
      );
      if (!second) return first!;
      const [smaller, larger] =
        first!.variance < second.variance ? [first!, second] : [second, first!];
      return {
        ...larger,
        variance: larger.variance + Math.max(0, smaller.variance - both!.variance),
      };
    },
  };
}

/** A cluster may have rows in both parts, whose errors then cancel in part. */
function sumMoments(totals: Float64Array[], shares: Float64Array[]): SamplingMoments {
  let [variance, third, fourth, jackknife] = [0, 0, 0, 0];
  for (let cluster = 0; cluster < totals[0]!.length; cluster++) {
    const term = totals[0]![cluster]! + totals[1]![cluster]!;
    const leaveOut = (part: number): number =>
      totals[part]![cluster]! / Math.max(1e-6, 1 - shares[part]![cluster]!);
    variance += term ** 2;
    third += term ** 3;
    fourth += term ** 4;
    jackknife += (leaveOut(0) + leaveOut(1)) ** 2;
  }
  return { variance, third, fourth, jackknifeExcess: Math.max(0, jackknife - variance) };
}
