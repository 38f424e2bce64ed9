/**
 * Corrects intervals and tests for the rounds of `trials: auto`. The rounds share alpha equally
 * (Bonferroni), so a result holds in all of them at once, and therefore in the one that was last.
 */
import type { Interval, PointEstimate } from '../../../stats/interval.ts';
import { getMarginRatio } from '../../../stats/t-test.ts';
import { MIN_TRIAL_COUNT } from '../../../stats/two-samples.ts';
import type { Look } from '../study/trial-schedule.ts';

export type RoundCount = Pick<Look, 'roundCount'>;

/** The first round may lose a fifth of its trials. */
const MIN_AUTO_TRIAL_COUNT = 20;
/**
 * A bounded interval misses an unseen extreme value with a probability of up to exp(-z² / 2),
 * which is 2.3% at this alpha and 15% at 0.05.
 */
const MAX_BOUNDED_ALPHA = 0.006;

/** The fewest scored trials that can settle an expectation. */
export function getMinTrialCount({ roundCount }: RoundCount): number {
  return roundCount ? MIN_AUTO_TRIAL_COUNT : MIN_TRIAL_COUNT;
}

export function getRoundAlpha({ roundCount }: RoundCount, alpha = 0.05): number {
  return alpha / (roundCount ?? 1);
}

export function getBoundedAlpha(rounds: RoundCount): number {
  return Math.min(MAX_BOUNDED_ALPHA, getRoundAlpha(rounds));
}

export function adjustP({ roundCount }: RoundCount, p: number | null): number | null {
  return p && Math.min(1, p * (roundCount ?? 1));
}

/** For a contrast of two comparisons that stop separately: any pair of rounds could be the last. */
export function combineRounds(first: RoundCount, second: RoundCount): RoundCount {
  const isFixed = !first.roundCount && !second.roundCount;
  return { roundCount: isFixed ? null : (first.roundCount ?? 1) * (second.roundCount ?? 1) };
}

/** Widens a 95% interval to one round's level, and to include `getMinInterval()`. */
export function widenInterval(
  rounds: RoundCount,
  { value, interval }: PointEstimate,
  df: number,
  getMinInterval: () => Interval,
): Interval {
  if (!rounds.roundCount) return interval;
  const ratio = getMarginRatio(getRoundAlpha(rounds), df);
  const [low, high] = getMinInterval();
  return [
    Math.min(low, value + (interval[0] - value) * ratio),
    Math.max(high, value + (interval[1] - value) * ratio),
  ];
}
