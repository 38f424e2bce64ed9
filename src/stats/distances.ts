/** Distances between two discrete distributions, and how large sampling alone makes them. */
import { randomBinomial } from 'd3-random';
import { quantile } from 'simple-statistics';
import type { Random } from './random.ts';

/** `values` ascend, and `shares` sum to 1. */
export interface Distribution {
  values: readonly number[];
  shares: readonly number[];
}

const DRAW_COUNT = 400;
/** A tail probability's simulation stops at either (Besag and Clifford 1991). */
const MAX_TAIL_DRAWS = 20_000;
const MAX_TAIL_HITS = 20;

/** The area between the cumulative distributions, as `scipy.stats.wasserstein_distance`. */
export function computeWasserstein(first: Distribution, second: Distribution): number {
  let [firstIndex, secondIndex, gap, area] = [0, 0, 0, 0];
  let previous = Math.min(first.values[0]!, second.values[0]!);
  while (firstIndex < first.values.length || secondIndex < second.values.length) {
    const value = Math.min(
      first.values[firstIndex] ?? Infinity,
      second.values[secondIndex] ?? Infinity,
    );
    area += Math.abs(gap) * (value - previous);
    if (first.values[firstIndex] === value) gap += first.shares[firstIndex++]!;
    if (second.values[secondIndex] === value) gap -= second.shares[secondIndex++]!;
    previous = value;
  }
  return area;
}

/** Both list the shares of the same categories. */
export function computeTotalVariation(first: readonly number[], second: readonly number[]): number {
  return first.reduce((sum, share, index) => sum + Math.abs(share - second[index]!), 0) / 2;
}

/** The 95th percentile of `getDistance` between two independent samples from `shares`. */
export function simulateNoiseFloor(
  shares: readonly number[],
  sizes: readonly [number, number],
  getDistance: (first: number[], second: number[]) => number,
  random: Random,
): number {
  const drawShares = createShareSampler(shares, random);
  const distances = Array.from({ length: DRAW_COUNT }, () =>
    getDistance(drawShares(sizes[0]), drawShares(sizes[1])),
  );
  return quantile(distances, 0.95);
}

/** The chance that the first of two samples of `sizes` has at most `ratio` times the SD of the second. */
export function simulateLowSdProbability(
  { values, shares }: Distribution,
  sizes: readonly [number, number],
  ratio: number,
  random: Random,
): number {
  const drawShares = createShareSampler(shares, random);
  const drawVariance = (size: number): number => {
    const drawn = drawShares(size);
    const mean = drawn.reduce((sum, share, index) => sum + share * values[index]!, 0);
    const squares = drawn.reduce(
      (sum, share, index) => sum + share * (values[index]! - mean) ** 2,
      0,
    );
    return (squares * size) / (size - 1);
  };
  let [drawCount, hitCount] = [0, 0];
  for (; drawCount < MAX_TAIL_DRAWS && hitCount < MAX_TAIL_HITS; drawCount++)
    hitCount += Number(drawVariance(sizes[0]) <= ratio ** 2 * drawVariance(sizes[1]));
  return (hitCount + 1) / (drawCount + 1);
}

/** The result draws the shares of a sample of a given effective size. */
function createShareSampler(shares: readonly number[], random: Random): (size: number) => number[] {
  const binomial = randomBinomial.source(random);
  return (effectiveSize) => {
    const size = Math.max(1, Math.round(effectiveSize));
    let [remainingCount, remainingShare] = [size, 1];
    return shares.map((share) => {
      const count =
        share > 0 ? binomial(remainingCount, share / Math.max(share, remainingShare))() : 0;
      remainingCount -= count;
      remainingShare -= share;
      return count / size;
    });
  };
}

/**
 * Unchanged with at most `maxCount` values. Otherwise, neighbouring values are merged into their
 * mean, in runs of equal share.
 */
export function coarsenDistribution(distribution: Distribution, maxCount: number): Distribution {
  if (distribution.values.length <= maxCount) return distribution;
  const [sums, shares] = [[] as number[], [] as number[]];
  let [cumulativeShare, lastBin] = [0, -1];
  distribution.shares.forEach((share, index) => {
    const bin = Math.min(maxCount - 1, Math.floor((cumulativeShare + share / 2) * maxCount));
    cumulativeShare += share;
    const sum = share * distribution.values[index]!;
    sums.push(sum + (bin === lastBin ? sums.pop()! : 0));
    shares.push(share + (bin === lastBin ? shares.pop()! : 0));
    lastBin = bin;
  });
  return { values: sums.map((sum, index) => sum / shares[index]!), shares };
}

export function getDistributionQuantile({ values, shares }: Distribution, share: number): number {
  let cumulativeShare = 0;
  return values.find((_, index) => (cumulativeShare += shares[index]!) >= share) ?? values.at(-1)!;
}
