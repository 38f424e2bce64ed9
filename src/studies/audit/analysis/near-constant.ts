/**
 * Margins for the gate's pass on nearly constant totals. Their bootstrap interval has little or no
 * width, although a rare extreme total may not have been sampled.
 */
import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import { max, mean, min } from 'simple-statistics';
import {
  getBoundedDifferenceInterval,
  getBoundedMeanInterval,
} from '../../../stats/bounded-mean.ts';
import type { Interval } from '../../../stats/interval.ts';
import { countNonModal, type TwoSamples } from '../../../stats/two-samples.ts';

/** A figure's interval at a two-sided `alpha`, after `factor` times as many trials. */
export type IntervalFunction = (alpha: number, factor: number) => Interval;

/** For one sample: half of what `findWeakness` requires of two. */
const MIN_NON_MODAL_COUNT = 8;

/** Undefined unless `values` are nearly constant. `range` is that of a single value. */
export function createMeanGuard(values: number[], range: Interval): IntervalFunction | undefined {
  if (!isNearConstant(values)) return undefined;
  return (alpha, factor) => getBoundedMeanInterval(values, range, toBoundedAlpha(alpha, factor));
}

/** The same for the second mean minus the first. */
export function createDifferenceGuard(
  samples: TwoSamples,
  range: Interval,
): IntervalFunction | undefined {
  const { first, second, personas } = samples;
  if (!personas) {
    if (![first, second].some(isNearConstant)) return undefined;
    return (alpha, factor) =>
      getBoundedDifferenceInterval(samples, range, toBoundedAlpha(alpha, factor));
  }
  // As without pairs, an unsampled trial has one of its two totals at an end of the scale.
  const differences = second.map((value, index) => value - first[index]!);
  const extremes = range.flatMap((end) => [end - mean(first), mean(second) - end]);
  const possible = [...differences, ...extremes];
  return createMeanGuard(differences, [min(possible), max(possible)]);
}

function isNearConstant(values: number[]): boolean {
  return countNonModal(values) < MIN_NON_MODAL_COUNT;
}

/**
 * A bounded interval misses an unsampled value with a probability of up to exp(-z² / 2), which this
 * sets to `alpha / 2`. A sample `factor` times as large has `factor` times the log likelihood.
 */
function toBoundedAlpha(alpha: number, factor: number): number {
  return 2 * normalCdf(-Math.sqrt((-2 * Math.log(alpha / 2)) / factor), 0, 1);
}
