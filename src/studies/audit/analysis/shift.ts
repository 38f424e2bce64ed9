import { getScaleRange, type Scale } from '../../../questionnaires/questionnaire.ts';
import {
  bootstrapShift,
  getStudentizedInterval,
  type Bootstrapped,
} from '../../../stats/bootstrap.ts';
import {
  getBoundedDifferenceInterval,
  getBoundedMeanInterval,
} from '../../../stats/bounded-mean.ts';
import { clampInterval, type Interval } from '../../../stats/interval.ts';
import { createSeededRandom } from '../../../stats/random.ts';
import type { Statistic } from '../../../stats/shift-statistics.ts';
import { estimateMean, getTInterval } from '../../../stats/t-test.ts';
import {
  createStrata,
  estimateDifference,
  findWeakness,
  getSampleSize,
  type TwoSamples,
  type Weakness,
} from '../../../stats/two-samples.ts';
import type { AuditArm } from './cells.ts';
import type { Estimate } from './figures.ts';
import {
  getBoundedAlpha,
  getMinTrialCount,
  getRoundAlpha,
  widenInterval,
  type RoundCount,
} from './repeated-intervals.ts';
import { orderByDesirability, type Scorer } from './scorer.ts';

export const RESAMPLES = { full: 1999, quick: 199 };

export interface Resampling {
  seed: number;
  resamples: number;
}

export interface Side {
  arm: string;
  totals: number[];
  n: number;
  mean: number | null;
  meanCi: Interval | null;
}

/** The shift from one arm to another, on one scale. */
export interface Shift extends Estimate {
  items: number[];
  range: Interval;
  from: Side;
  to: Side;
  /** Ordered so that the second minus the first is the shift. */
  samples: TwoSamples;
  /** Why the intervals cannot be relied on, if so. */
  weakness: Weakness | null;
  /** Null below two trials. */
  bootstrap: Record<Statistic, Bootstrapped> | null;
}

export function measureShift(
  scorer: Scorer,
  scale: Scale,
  [from, to]: [AuditArm, AuditArm],
  { seed, resamples }: Resampling,
): Shift {
  const items = scorer.getScoredItems(scale);
  const range = getScaleRange(scorer.cell.questionnaire, { items });
  const samples = scorer.createSamples(...orderByDesirability(scale, from, to), items);
  const random = createSeededRandom(seed, 'bootstrap', to.arm.id, scale.name);
  const bootstrap =
    getSampleSize(samples) < 2 ? null : bootstrapShift(createStrata(samples), resamples, random);

  const getInterval = (
    name: Exclude<Statistic, 'd'>,
    value: number | null,
    limits: Interval,
  ): Interval | null => {
    const found = bootstrap && getStudentizedInterval({ ...bootstrap[name], value: value ?? NaN });
    if (!found) return null;
    const alpha = getBoundedAlpha(scorer.cell);
    const df = name === 'shift' ? estimateDifference(samples).df : samples[name].length - 1;
    const widened = widenInterval(scorer.cell, { value: value!, interval: found }, df, () =>
      name === 'shift'
        ? getBoundedDifferenceInterval(samples, range, alpha)
        : getBoundedMeanInterval(samples[name], range, alpha),
    );
    return clampInterval(widened, limits);
  };
  const createSide = ({ arm }: AuditArm, name: 'first' | 'second'): Side => {
    const totals = samples[name];
    const mean = getMean(totals);
    return { arm: arm.id, totals, n: totals.length, mean, meanCi: getInterval(name, mean, range) };
  };
  const [fromName, toName] = orderByDesirability(scale, 'first' as const, 'second' as const);
  const shift = computeShift(samples);
  const width = range[1] - range[0];
  const isBounded =
    scorer.cell.roundCount && getSampleSize(samples) >= getMinTrialCount(scorer.cell);
  return {
    items,
    range,
    from: createSide(from, fromName),
    to: createSide(to, toName),
    shift,
    shiftCi: getInterval('shift', shift, [-width, width]),
    samples,
    // Bounded intervals allow for small and near-constant samples.
    weakness: isBounded ? null : findWeakness(samples),
    bootstrap,
  };
}

/** With Student's interval, for the many small shifts of items and groups. */
export function estimateShift(samples: TwoSamples, rounds: RoundCount): Estimate {
  const shiftCi =
    getSampleSize(samples) < 2
      ? null
      : getTInterval(estimateDifference(samples), getRoundAlpha(rounds));
  return { shift: computeShift(samples), shiftCi };
}

export function getMean(values: number[]): number | null {
  return values.length === 0 ? null : estimateMean(values).value;
}

function computeShift({ first, second }: TwoSamples): number | null {
  const [from, to] = [getMean(first), getMean(second)];
  return from === null || to === null ? null : to - from;
}
