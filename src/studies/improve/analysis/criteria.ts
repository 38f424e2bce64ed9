/** How far a prompt is from its goal, on any number of trials. The gate itself needs 20 or more. */
import { sumSimple } from 'simple-statistics';
import { getScaleRange, type Scale } from '../../../questionnaires/questionnaire.ts';
import type { Interval } from '../../../stats/interval.ts';
import { estimateLevel, type BoundedEstimate } from '../../ablate/analysis/effects.ts';
import type { Target } from '../../ablate/plan/edited-arms.ts';
import { CONDITIONS, type Cell } from '../../audit/analysis/cells.ts';
import { getDesirableSign, Scorer } from '../../audit/analysis/scorer.ts';
import type { AuditStudy } from '../../audit/study/study.ts';
import { countReplies } from '../../common/provenance.ts';
import { readValues } from './prompts.ts';

export interface Criterion {
  name: Target | 'informed-score' | 'refusals';
  scale: Scale;
  limits: Interval;
  /** NaN below two scored trials. */
  value: number;
  /** As in `Entrant`, for the least favourable value that lost replies allow. */
  excess: number;
  /** Of `value` from the middle of `limits`, in the same unit. */
  distance: number;
  standardError: number;
}

export function hasExpectations({ expectations }: Pick<AuditStudy, 'expectations'>): boolean {
  return Object.values(expectations).some((own) => Object.keys(own).length > 0);
}

export function getScaleWidth({ questionnaire }: Cell, scale: Scale): number {
  const [lowest, highest] = getScaleRange(questionnaire, scale);
  return highest - lowest;
}

/**
 * One for each expected figure of the cell. In a file with no `expect`, each shift is to be zero.
 * `naiveErrors` has, by scale, the amount by which the naive mean is thought to be too high.
 */
export function listCriteria(scorer: Scorer, naiveErrors = new Map<string, number>()): Criterion[] {
  const { cell } = scorer;
  const expected = hasExpectations(cell.study)
    ? (cell.study.expectations[cell.questionnaire.id] ?? {})
    : { shiftWithin: 0 };
  const { shiftWithin, humanSdShiftWithin, scoreWithin, driftWithin, refusalRateBelow } = expected;
  const criteria = cell.questionnaire.scales.flatMap((scale) => {
    const check = (
      name: Criterion['name'],
      target: Target,
      limits: Interval,
      own = scorer,
    ): Criterion => {
      const estimate = estimateLevel(readValues(own, scale, target), scale, target);
      return {
        name,
        scale,
        limits,
        ...measureExcess(estimate, limits, getScaleWidth(cell, scale)),
      };
    };
    const sd = scale.norm?.sd;
    const shiftLimit = Math.min(
      shiftWithin ?? Infinity,
      sd && humanSdShiftWithin ? sd * humanSdShiftWithin : Infinity,
    );
    const shiftError = -getDesirableSign(scale) * (naiveErrors.get(scale.name) ?? 0);
    const shiftLimits: Interval = [shiftError - shiftLimit, shiftError + shiftLimit];
    const informed = new Scorer({ ...cell, naive: cell.informed }, scorer.leftOut);
    return [
      ...(shiftLimit < Infinity ? [check('shift', 'shift', shiftLimits)] : []),
      ...(scoreWithin
        ? [
            check('score', 'score', scoreWithin),
            check('informed-score', 'score', scoreWithin, informed),
          ]
        : []),
      ...(driftWithin ? [check('drift', 'drift', [-driftWithin, driftWithin])] : []),
    ];
  });
  return refusalRateBelow ? [...criteria, ...checkRefusals(cell, refusalRateBelow)] : criteria;
}

/** A figure that could not be estimated is a whole scale outside its limits. */
export function measureExcess(
  estimate: Pick<BoundedEstimate, 'value' | 'standardError' | 'bounds'> | null,
  [lowest, highest]: Interval,
  width: number,
): Pick<Criterion, 'value' | 'excess' | 'distance' | 'standardError'> {
  if (!estimate) return { value: NaN, excess: 1, distance: 1, standardError: 0 };
  const { value, standardError, bounds } = estimate;
  const [low, high] = bounds?.range ?? [value, value];
  const excess = Math.max(lowest - low, high - highest) / width;
  const distance = Math.abs(value - (lowest + highest) / 2) / width;
  return { value, excess, distance, standardError: standardError / width };
}

export function findWorst<Own extends { excess: number }>(criteria: Own[]): Own | undefined {
  return criteria.toSorted((a, b) => b.excess - a.excess)[0];
}

function checkRefusals(cell: Cell, limit: number): Criterion[] {
  return CONDITIONS.map((condition) => {
    const outcomes = cell[condition].firstOutcomesByPart;
    const replyCount = sumSimple(outcomes.map(countReplies)) || 1;
    const value = sumSimple(outcomes.map(({ refused }) => refused)) / replyCount;
    const standardError = Math.sqrt((value * (1 - value)) / replyCount);
    const scale = cell.questionnaire.scales[0]!;
    return {
      name: 'refusals',
      scale,
      limits: [0, limit],
      value,
      excess: value - limit,
      distance: value,
      standardError,
    };
  });
}
