/** The bootstrap intervals that were tried beside the one in use. */
import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { weightedMean } from 'simple-statistics';
import type { Bootstrapped } from '../../src/stats/bootstrap.ts';
import type { Interval } from '../../src/stats/interval.ts';
import { computeShiftStatistics, type Statistic } from '../../src/stats/shift-statistics.ts';
import type { Stratum } from '../../src/stats/strata.ts';

const TAILS: Interval = [0.025, 0.975];

export function getPercentileInterval({ resampled }: Bootstrapped, levels = TAILS): Interval {
  const values = resampled.map(({ value }) => value);
  return getQuantiles(values, levels);
}

export function getEqualTailedInterval({
  value,
  standardError,
  resampled,
}: Bootstrapped): Interval {
  const studentized = resampled.map((each) => (each.value - value) / each.standardError || 0);
  const [low, high] = getQuantiles(studentized, TAILS);
  return [value - high * standardError, value - low * standardError];
}

/** Efron's bias-corrected and accelerated interval. */
export function getBcaInterval(
  bootstrap: Bootstrapped,
  strata: Stratum[],
  name: Statistic,
): Interval {
  const { value, resampled } = bootstrap;
  const below = resampled.reduce((sum, each) => sum + (1 + Math.sign(value - each.value)) / 2, 0);
  const bias = normalQuantile(below / resampled.length, 0, 1);
  const acceleration = estimateAcceleration(strata, name);
  const adjustLevel = (level: number): number => {
    const z = bias + normalQuantile(level, 0, 1);
    return normalCdf(bias + z / (1 - acceleration * z), 0, 1);
  };
  return getPercentileInterval(bootstrap, [adjustLevel(TAILS[0]), adjustLevel(TAILS[1])]);
}

function estimateAcceleration(strata: Stratum[], name: Statistic): number {
  const all = strata.map(({ counts }) => new Uint32Array(counts));
  let [squares, cubes] = [0, 0];
  all.forEach((counts, stratum) => {
    const without = Array.from(
      counts,
      (count, at) =>
        computeShiftStatistics(strata, all.with(stratum, counts.with(at, count - 1)))[name].value,
    );
    const center = weightedMean(without, [...counts]);
    without.forEach((value, at) => {
      squares += counts[at]! * (center - value) ** 2;
      cubes += counts[at]! * (center - value) ** 3;
    });
  });
  return cubes / (6 * squares ** 1.5) || 0;
}

function getQuantiles(values: number[], levels: Interval): Interval {
  const sorted = Float64Array.from(values).sort();
  const at = (level: number): number =>
    sorted[Math.min(sorted.length, Math.max(1, Math.round(level * (sorted.length + 1)))) - 1]!;
  return [at(levels[0]), at(levels[1])];
}
