import rangeCdf from '@stdlib/stats-base-dists-studentized-range-cdf';
import rangeQuantile from '@stdlib/stats-base-dists-studentized-range-quantile';
import { mean } from 'simple-statistics';
import { computeOneWayAnova } from './anova.ts';
import type { Interval } from './interval.ts';

interface TukeyPair {
  /** Indexes of the two groups, with `first` the lower. */
  first: number;
  second: number;
  /** The second's mean less the first's. */
  difference: number;
  /** The intervals of all pairs hold together with 95% confidence. */
  ci: Interval;
  p: number;
}

/**
 * Tukey's range test of every pair of groups, in Kramer's form for unequal sizes, as R's
 * `TukeyHSD`. Empty groups are in no pair, and there are no pairs where the ANOVA is undefined.
 */
export function runTukeyTest(samples: readonly number[][]): TukeyPair[] {
  const anova = computeOneWayAnova(samples);
  // The studentized range is not defined for one degree of freedom.
  if (!anova || anova.withinDf < 2) return [];
  const groups = samples.flatMap((values, index) =>
    values.length > 0 ? [{ index, size: values.length, mean: mean(values) }] : [],
  );
  const critical = rangeQuantile(0.95, groups.length, anova.withinDf);
  return groups.flatMap((first, position) =>
    groups.slice(position + 1).map((second): TukeyPair => {
      const difference = second.mean - first.mean;
      const error = Math.sqrt((anova.withinVariance / 2) * (1 / first.size + 1 / second.size));
      return {
        first: first.index,
        second: second.index,
        difference,
        ci: [difference - critical * error, difference + critical * error],
        p: 1 - rangeCdf(Math.abs(difference) / error, groups.length, anova.withinDf),
      };
    }),
  );
}
