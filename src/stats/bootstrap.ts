import { randomBinomial } from 'd3-random';
import { sumSimple } from 'simple-statistics';
import type { Interval } from './interval.ts';
import type { Random } from './random.ts';
import { computeShiftStatistics, type Measured, type Statistic } from './shift-statistics.ts';
import type { Stratum } from './strata.ts';

export interface Bootstrapped extends Measured {
  resampled: Measured[];
}

/** Each statistic in the sample, and in every resample of it. */
export function bootstrapShift(
  strata: readonly Stratum[],
  resamples: number,
  random: Random,
): Record<Statistic, Bootstrapped> {
  const counts = strata.map((stratum) => stratum.counts);
  const observed = computeShiftStatistics(
    strata,
    counts.map((each) => new Uint32Array(each)),
  );
  const resamplers = counts.map((each) => createCountResampler(each, random));
  const resampleCounts = (): Uint32Array[] => resamplers.map((draw) => draw());
  const results = Array.from({ length: resamples }, () =>
    computeShiftStatistics(strata, resampleCounts()),
  );
  const selectStatistic = (statistic: Statistic): Bootstrapped => ({
    ...observed[statistic],
    resampled: results.map((result) => result[statistic]),
  });
  return {
    first: selectStatistic('first'),
    second: selectStatistic('second'),
    shift: selectStatistic('shift'),
    d: selectStatistic('d'),
  };
}

/**
 * The second statistic minus the first, from two independent samples. Their resamples are taken in
 * opposite orders, because two bootstraps with one seed draw the same random numbers.
 */
export function bootstrapDifference(first: Bootstrapped, second: Bootstrapped): Bootstrapped {
  const subtractEstimates = (from: Measured, to: Measured): Measured => ({
    value: to.value - from.value,
    standardError: Math.sqrt(from.standardError ** 2 + to.standardError ** 2),
  });
  return {
    ...subtractEstimates(first, second),
    resampled: first.resampled.map((each, index) =>
      subtractEstimates(each, second.resampled.at(-1 - index)!),
    ),
  };
}

/**
 * The symmetric studentized ("bootstrap-t") 95% interval. On skewed totals it covers better than
 * the percentile, BCa and equal-tailed studentized intervals: see bench/coverage. Null where the
 * statistic is undefined.
 */
export function getStudentizedInterval({
  value,
  standardError,
  resampled,
}: Bootstrapped): Interval | null {
  if (Number.isNaN(value)) return null;
  if (standardError === 0) return [value, value];
  const errors = resampled.map((each) => Math.abs(each.value - value));
  const studentized = errors.map((error, index) =>
    error === 0 ? 0 : error / resampled[index]!.standardError,
  );
  // In nearly constant samples, too many resamples have no variance to divide by.
  const margin = [standardError * getPercentile95(studentized), getPercentile95(errors)].find(
    Number.isFinite,
  );
  return margin === undefined ? null : [value - margin, value + margin];
}

/** Of 1,999 values, the 1,900th. NaN counts as the largest. */
function getPercentile95(values: number[]): number {
  return new Float64Array(values).sort()[Math.floor((values.length + 1) * 0.95) - 1]!;
}

/** One binomial draw costs about as much as drawing this many observations one by one. */
const BINOMIAL_COST = 40;

/**
 * Returns a function that resamples tallied observations with replacement and gives their new
 * counts, in an array that its next call overwrites. Its time depends on the number of distinct
 * observations, however many there are of each.
 */
export function createCountResampler(counts: readonly number[], random: Random): () => Uint32Array {
  const size = sumSimple(counts);
  const drawn = Uint32Array.from(counts);
  if (counts.length === 1) return () => drawn;

  if (size <= BINOMIAL_COST * counts.length) {
    const cells = Uint32Array.from(
      counts.flatMap((count, index) => Array<number>(count).fill(index)),
    );
    return () => {
      drawn.fill(0);
      for (let draw = 0; draw < size; draw++) drawn[cells[Math.floor(random() * size)]!]!++;
      return drawn;
    };
  }

  const binomial = randomBinomial.source(random);
  return () => {
    let draws = size;
    let observations = size;
    counts.forEach((count, index) => {
      drawn[index] = binomial(draws, count / observations)();
      draws -= drawn[index];
      observations -= count;
    });
    return drawn;
  };
}
