/** Equivalence tests of single figures, and the verdict on a use that rests on many. */
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import type { Estimate } from '../../../references/summary.ts';
import type { Interval } from '../../../stats/interval.ts';
import {
  estimateWelchDifference,
  getTInterval,
  runTTest,
  type TEstimate,
} from '../../../stats/t-test.ts';
import { getNewcombeInterval, type Proportion } from '../../../stats/wilson-interval.ts';
import { MIN_EFFECTIVE_SIZE, type Check, type Use, type UseResult } from './findings.ts';

/**
 * Each family's share of the 5% chance that a real sample is called different. A gap has the
 * errors of four means, so gaps get the largest.
 */
const ALPHAS: Record<Use | 'gaps', number> = {
  means: 0.01,
  spread: 0.0025,
  subgroups: 0.005,
  gaps: 0.03,
  structure: 0.0025,
};
const MAX_LISTED_CHECKS = 3;

/** Synthetic minus reference. */
export interface Contrast extends TEstimate {
  /** The standard error for the test of a difference. */
  nullError: number;
  /** The smallest effective size that it rests on. */
  size: number;
}

type Subject = Pick<Check, 'figure' | 'label'>;

/** Null if either estimate has no standard error. */
export function createContrast(
  synthetic: Estimate | null,
  reference: Estimate | null,
): Contrast | null {
  if (!synthetic || !reference || Math.min(synthetic.df, reference.df) < 1) return null;
  // A small sample of skewed values often misses the tail, and then understates its own error.
  const pooledSd =
    Math.hypot(
      synthetic.standardError * synthetic.effectiveSize,
      reference.standardError * reference.effectiveSize,
    ) / Math.sqrt(synthetic.effectiveSize + reference.effectiveSize);
  const errors = [synthetic, reference].map(({ standardError, effectiveSize }) =>
    Math.max(standardError, pooledSd / Math.sqrt(effectiveSize)),
  );
  return {
    ...estimateWelchDifference(reference, {
      ...synthetic,
      standardError: synthetic.standardError || errors[0]!,
    }),
    nullError: Math.hypot(...errors),
    size: Math.min(synthetic.effectiveSize, reference.effectiveSize),
  };
}

/** The second minus the first, which are independent. */
export function subtractContrasts(first: Contrast, second: Contrast): Contrast {
  return {
    ...estimateWelchDifference(first, second),
    nullError: Math.hypot(first.nullError, second.nullError),
    size: Math.min(first.size, second.size),
  };
}

export function getContrastP({ value, nullError, df }: Contrast): number {
  return runTTest({ value, standardError: nullError, df })?.p ?? Number(value === 0);
}

/** Its status is final only after `decideUse`. */
export function createCheck(
  subject: Subject,
  synthetic: number | null,
  reference: number,
  contrast: Contrast | null,
  margin: number,
): Check {
  return {
    ...subject,
    synthetic,
    reference,
    value: synthetic === null ? null : synthetic - reference,
    ci: contrast && getTInterval(contrast),
    limits: [-margin, margin],
    p: contrast && getContrastP(contrast),
    effectiveSize: contrast?.size ?? 0,
    status: 'inconclusive',
  };
}

export function compareEstimates(
  subject: Subject,
  synthetic: Estimate | null,
  reference: Estimate,
  margin: number,
): Check {
  return createCheck(
    subject,
    synthetic?.value ?? null,
    reference.value,
    createContrast(synthetic, reference),
    margin,
  );
}

/** With Newcombe's interval, which holds for shares near 0 too. */
export function compareShares(
  subject: Subject,
  synthetic: Estimate | null,
  reference: Estimate,
  margin: number,
): Check {
  const check = compareEstimates(subject, synthetic, reference, margin);
  return {
    ...check,
    ci: check.ci && getNewcombeInterval(toProportion(reference), toProportion(synthetic!)),
  };
}

/** Korn and Graubard's effective size, which allows for few degrees of freedom. */
function toProportion({ value, standardError, df, n, effectiveSize }: Estimate): Proportion {
  const share = Math.min(1, Math.max(0, value));
  const size =
    standardError > 0 ? Math.min(n, (share * (1 - share)) / standardError ** 2) : effectiveSize;
  const adjustedSize = size * (tQuantile(0.025, n - 1) / tQuantile(0.025, df)) ** 2;
  return { successes: share * adjustedSize, n: adjustedSize };
}

function isGap(check: Check): boolean {
  return 'pattern' in check;
}

function isWithin([low, high]: Interval, [min, max]: Interval): boolean {
  return low >= min && high <= max;
}

/**
 * Sets the status of each of `checks`. A use is equivalent only if every check is, which needs no
 * correction for their number. One different check makes it different, so that test is Bonferroni's.
 */
export function decideUse(use: Use, checks: Check[]): UseResult {
  const gapCount = checks.filter(isGap).length;
  for (const check of checks) {
    const alpha = isGap(check) ? ALPHAS.gaps / gapCount : ALPHAS[use] / (checks.length - gapCount);
    if (check.ci && isWithin(check.ci, check.limits)) {
      check.status = check.effectiveSize >= MIN_EFFECTIVE_SIZE ? 'equivalent' : 'inconclusive';
    } else if (check.p !== null && check.p < alpha) {
      // A verdict must not contradict the interval beside it.
      const center = check.figure === 'sd' ? 1 : 0;
      if (!check.ci || !isWithin([center, center], check.ci)) check.status = 'different';
    }
  }
  const status =
    (['different', 'inconclusive', 'equivalent'] as const).find((candidate) =>
      checks.some((check) => check.status === candidate),
    ) ?? 'not-checked';
  const deciding = checks.filter((check) => check.status === status);
  return {
    status,
    checkCount: checks.length,
    decidingCount: deciding.length,
    furthest: deciding
      .sort((a, b) => getRelativeDistance(b) - getRelativeDistance(a))
      .slice(0, MAX_LISTED_CHECKS),
  };
}

/** In margins. */
export function getRelativeDistance({ figure, value, limits }: Check): number {
  if (value === null) return 0;
  const distance =
    figure === 'sd' ? Math.abs(Math.log(value)) / Math.log(limits[1]) : Math.abs(value) / limits[1];
  return Math.min(distance || 0, Number.MAX_VALUE);
}
