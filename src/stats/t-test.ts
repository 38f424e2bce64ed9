import tCdf from '@stdlib/stats-base-dists-t-cdf';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { mean, sampleVariance, sumSimple } from 'simple-statistics';
import type { Interval } from './interval.ts';
import type { Measured } from './shift-statistics.ts';

/** An estimate whose error, over its standard error, follows Student's t. */
export interface TEstimate extends Measured {
  df: number;
}

/** Exact where all values are equal, which a sum of decimals would not be. */
export function estimateMean(values: readonly number[]): TEstimate {
  const varies = values.some((value) => value !== values[0]);
  return {
    value: varies ? mean(values) : values[0]!,
    standardError: varies ? Math.sqrt(sampleVariance(values) / values.length) : 0,
    df: values.length - 1,
  };
}

/** The sum of independent estimates, with Welch and Satterthwaite's degrees of freedom. */
export function sumEstimates(estimates: readonly TEstimate[]): TEstimate {
  const sumOver = (term: (estimate: TEstimate) => number): number => sumSimple(estimates.map(term));
  const variance = sumOver(({ standardError }) => standardError ** 2);
  return {
    value: sumOver(({ value }) => value),
    standardError: Math.sqrt(variance),
    df:
      variance > 0
        ? variance ** 2 / sumOver(({ standardError, df }) => standardError ** 4 / df)
        : sumOver(({ df }) => df),
  };
}

/** The second minus the first, each with its own variance. */
export function estimateWelchDifference(first: TEstimate, second: TEstimate): TEstimate {
  return sumEstimates([{ ...first, value: -first.value }, second]);
}

/** The second mean minus the first, with their variances pooled. */
export function estimateStudentDifference(first: TEstimate, second: TEstimate): TEstimate {
  const getSumOfSquares = ({ standardError, df }: TEstimate): number =>
    standardError ** 2 * (df + 1) * df;
  const df = first.df + second.df;
  const variance = (getSumOfSquares(first) + getSumOfSquares(second)) / df;
  return {
    value: second.value - first.value,
    standardError: Math.sqrt(variance / (first.df + 1) + variance / (second.df + 1)),
    df,
  };
}

/** Two-tailed, against zero. Null without variance. */
export function runTTest({ value, standardError, df }: TEstimate): { t: number; p: number } | null {
  if (standardError === 0) return null;
  const t = value / standardError;
  return { t, p: 2 * tCdf(-Math.abs(t), df) };
}

/** Misses the true value with probability `alpha`. */
export function getTInterval({ value, standardError, df }: TEstimate, alpha = 0.05): Interval {
  const margin = -tQuantile(alpha / 2, df) * standardError;
  return [value - margin, value + margin];
}

/** How many times wider than the 95% interval one is that misses with probability `alpha`. */
export function getMarginRatio(alpha: number, df: number): number {
  return tQuantile(alpha / 2, df) / tQuantile(0.025, df);
}
