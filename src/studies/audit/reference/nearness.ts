/** Which of two paired samples is nearer to people's distribution, by Wasserstein distance. */
import { mean, sampleStandardDeviation, sumSimple } from 'simple-statistics';
import { createCountResampler } from '../../../stats/bootstrap.ts';
import { computeWasserstein, type Distribution } from '../../../stats/distances.ts';
import type { Interval } from '../../../stats/interval.ts';
import type { Random } from '../../../stats/random.ts';
import { getTInterval } from '../../../stats/t-test.ts';

/** One trial's total in each arm, or null if it was lost. */
export type TrialPair = [first: number | null, second: number | null];

export interface Nearness {
  /** The second arm's distance minus the first's. */
  difference: number;
  /** Misses with probability `alpha`, whatever the lost trials' totals. */
  getInterval(alpha: number): Interval;
}

interface ArmDistance {
  distance: number;
  /** The arm's mean minus people's. */
  shift: number;
}

const RESAMPLE_COUNT = 300;
/**
 * A distance near 0 is biased upwards. At 0, a resample has twice the sample's squared error, so
 * the bootstrap shows only this share of the bias.
 */
const BOOTSTRAP_BIAS_SHARE = Math.SQRT2 - 1;

/**
 * Resamples the clusters, which keeps the arms paired, and the people, at their effective size.
 * Null with under two clusters, or if an arm has no total.
 */
export function estimateNearness(
  clusters: TrialPair[][],
  people: Distribution & { effectiveSize: number },
  range: Interval,
  random: Random,
): Nearness | null {
  const trials = clusters.flat();
  const lostCounts = [0, 1].map((arm) => trials.filter((pair) => pair[arm] === null).length);
  if (clusters.length < 2 || lostCounts.includes(trials.length)) return null;
  const values = [...new Set(trials.flat().filter((total) => total !== null))].sort(
    (a, b) => a - b,
  );
  const indices = new Map(values.map((value, index) => [value, index]));
  // Equal clusters are tallied, so that the time depends on the number of distinct ones.
  const groups = [...Map.groupBy(clusters, (cluster) => JSON.stringify(cluster)).values()];
  const computeDistances = (counts: ArrayLike<number>, shares: readonly number[]): ArmDistance[] =>
    [0, 1].map((arm) => {
      const tally = values.map(() => 0);
      groups.forEach(([cluster], group) => {
        for (const pair of cluster!)
          if (pair[arm] !== null) tally[indices.get(pair[arm]!)!]! += counts[group]!;
      });
      const [own, reference] = [
        { values, shares: toShares(tally) },
        { values: people.values, shares },
      ];
      return {
        distance: computeWasserstein(own, reference),
        shift: computeMean(own) - computeMean(reference),
      };
    });
  const getDifference = ([first, second]: ArmDistance[]): number =>
    second!.distance - first!.distance;
  const counts = groups.map(({ length }) => length);
  const resampleClusters = createCountResampler(counts, random);
  const resamplePeople = createCountResampler(roundCounts(people), random);
  const resampled = Array.from({ length: RESAMPLE_COUNT }, () =>
    computeDistances(resampleClusters(), toShares([...resamplePeople()])),
  ).filter((distances) => distances.every(({ shift }) => Number.isFinite(shift)));
  const observed = computeDistances(counts, people.shares);
  const value = getDifference(observed);
  // Where the cumulative distributions nearly cross, resampled distances vary too little. The
  // signed differences in means have no such kink.
  const getLinearDifference = ([first, second]: ArmDistance[]): number =>
    Math.sign(observed[1]!.shift) * second!.shift - Math.sign(observed[0]!.shift) * first!.shift;
  const standardError = Math.max(
    ...[getDifference, getLinearDifference].map((get) =>
      sampleStandardDeviation(resampled.map(get)),
    ),
  );
  const [firstBias, secondBias] = observed.map(
    ({ distance }, arm) =>
      Math.max(0, mean(resampled.map((own) => own[arm]!.distance)) - distance) /
      BOOTSTRAP_BIAS_SHARE,
  );
  // A lost trial moves its arm's distance by at most the scale's range, times its share.
  const lossBound = (sumSimple(lostCounts) / trials.length) * (range[1] - range[0]);
  return {
    difference: value,
    getInterval(alpha) {
      const [low, high] = getTInterval({ value, standardError, df: clusters.length - 1 }, alpha);
      return [low - secondBias! - lossBound, high + firstBias! + lossBound];
    },
  };
}

function computeMean({ values, shares }: Distribution): number {
  return values.reduce((sum, value, index) => sum + value * shares[index]!, 0);
}

function toShares(counts: number[]): number[] {
  const total = sumSimple(counts);
  return counts.map((count) => count / total);
}

/** Rounds the cumulative counts, so that many rare values do not all round to 0. */
function roundCounts({
  shares,
  effectiveSize,
}: Distribution & { effectiveSize: number }): number[] {
  let cumulative = 0;
  return shares.map((share) => {
    const before = Math.round(cumulative);
    return Math.round((cumulative += share * Math.max(2, effectiveSize))) - before;
  });
}
