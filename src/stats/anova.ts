import fCdf from '@stdlib/stats-base-dists-f-cdf';
import { mean, sum, sumNthPowerDeviations, sumSimple } from 'simple-statistics';
import type { TEstimate } from './t-test.ts';

interface Anova {
  betweenDf: number;
  withinDf: number;
  /** The pooled variance within the groups. */
  withinVariance: number;
  f: number;
  p: number;
}

/**
 * Fisher's one-way analysis of variance, as R's `aov`. Empty groups are ignored. Null without two
 * groups, or without any variation inside them.
 */
export function computeOneWayAnova(samples: readonly number[][]): Anova | null {
  const groups = samples.filter((group) => group.length > 0);
  const all = groups.flat();
  const varies = groups.some((group) => group.some((value) => value !== group[0]));
  if (groups.length < 2 || !varies) return null;
  const grandMean = mean(all);
  const betweenDf = groups.length - 1;
  const withinDf = all.length - groups.length;
  const between = sum(groups.map((group) => group.length * (mean(group) - grandMean) ** 2));
  const withinVariance = sum(groups.map((group) => sumNthPowerDeviations(group, 2))) / withinDf;
  const f = between / betweenDf / withinVariance;
  return { betweenDf, withinDf, withinVariance, f, p: getFTailP(f, betweenDf, withinDf) };
}

/** Taken from the lower tail of 1 / F, which keeps the digits of a small p. */
export function getFTailP(f: number, numeratorDf: number, denominatorDf: number): number {
  return fCdf(1 / f, denominatorDf, numeratorDf);
}

/**
 * The p-value of Brown and Forsythe's test that several means are equal, with Mehrotra's degrees of
 * freedom. Unlike Welch's, it allows a group without variance. Null if no group has any.
 */
export function runUnequalVarianceAnova(means: readonly TEstimate[]): number | null {
  const size = sumSimple(means.map(({ df }) => df + 1));
  const groups = means.map(({ value, standardError, df }) => ({
    value,
    df,
    share: (df + 1) / size,
    variance: standardError ** 2 * (df + 1),
  }));
  const sumOver = (term: (group: (typeof groups)[number]) => number): number =>
    sumSimple(groups.map(term));

  const within = sumOver(({ share, variance }) => (1 - share) * variance);
  if (within === 0) return null;
  const grandMean = sumOver(({ share, value }) => share * value);
  const between = size * sumOver(({ share, value }) => share * (value - grandMean) ** 2);
  const betweenDf =
    within ** 2 /
    (sumOver(({ share, variance }) => (1 - 2 * share) * variance ** 2) +
      sumOver(({ share, variance }) => share * variance) ** 2);
  const withinDf =
    within ** 2 / sumOver(({ share, variance, df }) => ((1 - share) * variance) ** 2 / df);
  return getFTailP(between / within, betweenDf, withinDf);
}
