/** Checks a dataset study's `expect` keys. A pass needs the whole interval on the right side. */
import type { Interval } from '../../../stats/interval.ts';
import { getMarginRatio } from '../../../stats/t-test.ts';
import type { EffectExpectations, EffectStudy } from '../study/study.ts';
import { MIN_ANSWERED_SHARE } from './caveats.ts';
import type { EffectRun } from './predictions.ts';
import { isSameTask, type EffectFigures, type ModelResult } from './report.ts';

/** Of a wrong pass at the first look. Each larger sample halves it, so all looks sum to under 5%. */
const FIRST_LOOK_ERROR = 0.025;

export interface CheckedExpectation {
  result: ModelResult;
  name: keyof EffectExpectations;
  limit: number | true;
  status: 'pass' | 'outside' | 'inconclusive';
  /** Why it cannot pass, whatever its figure. */
  obstacle: 'incomplete' | 'unanswered' | 'few-clusters' | 'undefined' | null;
  value: number | null;
  /** Wider than the report's 95% interval after the first look. */
  interval: Interval | null;
}

export function checkExpectations(
  { manifest }: EffectRun,
  { expectations = {} }: EffectStudy,
  { models, arms }: EffectFigures,
): CheckedExpectation[] {
  return models.flatMap((result) => {
    const sampleSizes = manifest.revisions.flatMap(({ study }) =>
      study.questions.flatMap(({ column, cases }) =>
        column === result.question ? [cases.length] : [],
      ),
    );
    const alpha = (2 * FIRST_LOOK_ERROR) / 2 ** (new Set(sampleSizes).size - 1);
    const own = arms.filter(
      (arm) => arm.model === result.model && arm.question === result.question,
    );
    const { trials } = own.find((arm) => arm.condition === 'with' && isSameTask(arm, result))!;
    const lostShare = 1 - result.with.n / trials;
    const obstacle = own.some(({ openSlots }) => openSlots > 0)
      ? 'incomplete'
      : 1 - lostShare < MIN_ANSWERED_SHARE
        ? 'unanswered'
        : result.unreliable
          ? 'few-clusters'
          : null;
    const limits = Object.entries(expectations[result.question] ?? {});
    return (limits as [keyof EffectExpectations, number | true][]).map(([name, limit]) => {
      const checked = checkLimit(result, name, limit, { alpha, lostShare });
      const blocked = obstacle && { obstacle, status: 'inconclusive' as const };
      return { result, name, limit, ...checked, ...blocked } as CheckedExpectation;
    });
  });
}

function checkLimit(
  { gains, topline, clusters }: ModelResult,
  name: keyof EffectExpectations,
  limit: number | true,
  { alpha, lostShare }: { alpha: number; lostShare: number },
): Pick<CheckedExpectation, 'status' | 'obstacle' | 'value' | 'interval'> {
  if (limit === true) {
    const value = topline?.neverChosen.length ?? null;
    return { status: value === 0 ? 'pass' : 'outside', obstacle: null, value, interval: null };
  }
  const isDistance = name === 'distanceBelow';
  const { value = null, ci } = isDistance
    ? { value: topline?.with.distance, ci: topline?.distanceCi }
    : gains[name === 'maeGainAbove' ? 'mae' : 'kappa'];
  if (value === null || !ci)
    return { status: 'inconclusive', obstacle: 'undefined', value, interval: null };
  const ratio = getMarginRatio(alpha, Math.max(1, (clusters.count ?? 1) - 2));
  // Whatever the lost replies would have said, they could move the distance by their share.
  const allowance = isDistance ? lostShare : 0;
  const low = value - ratio * (value - ci[0]) - allowance;
  const high = value + ratio * (ci[1] - value) + allowance;
  const [isMet, isMissed] = isDistance
    ? [high < limit, low >= limit]
    : [low > limit, high <= limit];
  return {
    status: isMet ? 'pass' : isMissed ? 'outside' : 'inconclusive',
    obstacle: null,
    value,
    interval: [isDistance ? Math.max(0, low) : low, high],
  };
}
