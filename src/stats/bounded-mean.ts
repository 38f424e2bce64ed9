/**
 * Empirical likelihood intervals for means of values in a known range. Unlike a bootstrap, they
 * may put mass on an end of the range that the sample never reached, so they keep a width when a
 * small sample is constant or has missed a rare extreme value.
 */
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { tallyValues } from './histogram.ts';
import type { Interval } from './interval.ts';
import type { TwoSamples } from './two-samples.ts';

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
const SEARCH_STEPS = 24;

/** Misses the mean with a probability of about `alpha`. */
export function getBoundedMeanInterval(values: number[], range: Interval, alpha: number): Interval {
  const limit = getLogLikelihoodLimit(alpha);
  return [
    -createUpperBound(negateValues(values), -range[0])(limit),
    createUpperBound(values, range[1])(limit),
  ];
}

/** The same for the second mean minus the first. `range` is that of a single value. */
export function getBoundedDifferenceInterval(
  { first, second, personas }: TwoSamples,
  [lowest, highest]: Interval,
  alpha: number,
): Interval {
  if (personas) {
    const differences = second.map((value, index) => value - first[index]!);
    return getBoundedMeanInterval(differences, [lowest - highest, highest - lowest], alpha);
  }
  const limit = getLogLikelihoodLimit(alpha);
  const getMaxDifference = (from: number[], to: number[]): number => {
    const getRise = createUpperBound(to, highest);
    const getFall = createUpperBound(negateValues(from), -lowest);
    // The two samples share the limit.
    return -findMinimum((share) => -getRise(share * limit) - getFall((1 - share) * limit));
  };
  return [-getMaxDifference(second, first), getMaxDifference(first, second)];
}

/** The size at which a constant sample's margin is at most `share` of the range. */
export function getConstantSampleSize(share: number, alpha: number): number {
  return Math.ceil(getLogLikelihoodLimit(alpha) / -Math.log1p(-Math.min(1, share)));
}

function getLogLikelihoodLimit(alpha: number): number {
  return normalQuantile(alpha / 2, 0, 1) ** 2 / 2;
}

/**
 * Returns the largest mean of any distribution below `highest` whose log likelihood is within `limit`
 * of the maximum. By duality, that is the minimum over `pole >= highest` of
 * `pole - geometricMean(pole - value) * exp(-limit / n)`.
 */
function createUpperBound(values: number[], highest: number): (limit: number) => number {
  const tally = tallyValues(values);
  const span = Math.max(0, highest - tally[0]![0]);
  return (limit) =>
    findMinimum((position) => {
      // Maps [0, 1] to poles from `highest` to a million spans beyond it.
      const pole = highest + span * (1e6 ** position - 1);
      let logSum = -limit;
      for (const [value, count] of tally) logSum += count * Math.log(Math.max(0, pole - value));
      return pole - Math.exp(logSum / values.length);
    });
}

/** The minimum of a unimodal function on [0, 1], by golden-section search. */
function findMinimum(evaluate: (position: number) => number): number {
  let [outer, opposite, best] = [0, 1, GOLDEN_RATIO];
  let minimum = evaluate(best);
  for (let step = 0; step < SEARCH_STEPS; step++) {
    const probe = outer + GOLDEN_RATIO * (best - outer);
    const value = evaluate(probe);
    if (value < minimum) [opposite, best, minimum] = [best, probe, value];
    else [outer, opposite] = [opposite, probe];
  }
  return Math.min(minimum, evaluate(0), evaluate(1));
}

function negateValues(values: number[]): number[] {
  return values.map((value) => -value);
}
