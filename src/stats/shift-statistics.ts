import type { Stratum } from './strata.ts';

/** The two means, the second minus the first, and that over the pooled sample SD. */
export type Statistic = 'first' | 'second' | 'shift' | 'd';

export interface Measured {
  value: number;
  standardError: number;
}

/** A difference of sums of squares below this relative size is rounding error. */
const TOLERANCE = 1e-13;

/**
 * The statistics of a sample in which each stratum's units occur `counts` times. Standard errors
 * come from each unit's influence (the delta method), so they assume no shape of distribution.
 * Without variance, d is NaN. A bootstrap calls this thousands of times, hence the plain loops.
 */
export function computeShiftStatistics(
  strata: readonly Stratum[],
  counts: readonly Uint32Array[],
): Record<Statistic, Measured> {
  const moments = computeMoments(strata, counts);
  const variances = new Float64Array(4);
  for (let stratum = 0; stratum < strata.length; stratum++) {
    addVariances(variances, strata[stratum]!, counts[stratum]!, moments);
  }
  const minVariance = TOLERANCE ** 2 * moments.meanSquare;
  const createMeasured = (value: number, variance: number): Measured => ({
    value,
    standardError: variance > minVariance ? Math.sqrt(variance) : 0,
  });
  return {
    first: createMeasured(moments.firstMean, variances[0]!),
    second: createMeasured(moments.secondMean, variances[1]!),
    shift: createMeasured(moments.secondMean - moments.firstMean, variances[2]!),
    d: createMeasured(moments.d, variances[3]!),
  };
}

interface Moments {
  firstN: number;
  secondN: number;
  firstMean: number;
  secondMean: number;
  meanSquare: number;
  /** The sum of squares about each arm's own mean. */
  deviations: number;
  sd: number;
  d: number;
}

function computeMoments(strata: readonly Stratum[], counts: readonly Uint32Array[]): Moments {
  let firstN = 0;
  let secondN = 0;
  let firstSum = 0;
  let secondSum = 0;
  let squares = 0;
  for (let stratum = 0; stratum < strata.length; stratum++) {
    const { units } = strata[stratum]!;
    for (let index = 0; index < units.length; index++) {
      const { first, second } = units[index]!;
      const count = counts[stratum]![index]!;
      firstN += count * first.n;
      secondN += count * second.n;
      firstSum += count * first.sum;
      secondSum += count * second.sum;
      squares += count * (first.squares + second.squares);
    }
  }
  const n = firstN + secondN;
  const firstMean = firstSum / firstN;
  const secondMean = secondSum / secondN;
  const deviations = squares - firstSum * firstMean - secondSum * secondMean;
  const sd = deviations > TOLERANCE * squares ? Math.sqrt(deviations / (n - 2)) : NaN;
  const d = (secondMean - firstMean) / sd;
  return { firstN, secondN, firstMean, secondMean, meanSquare: squares / n, deviations, sd, d };
}

// Reused, since no call outlives the next.
const influences = new Float64Array(4);
const sums = new Float64Array(4);
const sumsOfSquares = new Float64Array(4);

/** Adds the stratum's share of each statistic's variance: the spread of its units' influences. */
function addVariances(
  variances: Float64Array,
  { units }: Stratum,
  counts: Uint32Array,
  { firstN, secondN, firstMean, secondMean, deviations, sd, d }: Moments,
): void {
  let size = 0;
  sums.fill(0);
  sumsOfSquares.fill(0);
  for (let index = 0; index < units.length; index++) {
    const count = counts[index]!;
    const { first, second } = units[index]!;
    const ownDeviations =
      first.squares -
      firstMean * (2 * first.sum - first.n * firstMean) +
      second.squares -
      secondMean * (2 * second.sum - second.n * secondMean);
    const onLogVariance = ownDeviations / deviations - (first.n + second.n) / (firstN + secondN);
    influences[0] = (first.sum - first.n * firstMean) / firstN;
    influences[1] = (second.sum - second.n * secondMean) / secondN;
    influences[2] = influences[1] - influences[0];
    influences[3] = influences[2] / sd - (d / 2) * onLogVariance;
    for (let statistic = 0; statistic < 4; statistic++) {
      const influence = influences[statistic]!;
      sums[statistic]! += count * influence;
      sumsOfSquares[statistic]! += count * influence * influence;
    }
    size += count;
  }
  for (let statistic = 0; statistic < 4; statistic++) {
    const spread = sumsOfSquares[statistic]! - sums[statistic]! ** 2 / size;
    if (spread > TOLERANCE * sumsOfSquares[statistic]!) {
      variances[statistic]! += (spread * size) / (size - 1);
    }
  }
}
