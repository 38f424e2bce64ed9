/** Whether an edited prompt's answers are still those of the same persona. */
import { mean, sumSimple } from 'simple-statistics';
import { getScaleRange, type Scale } from '../../../questionnaires/questionnaire.ts';
import type { Interval } from '../../../stats/interval.ts';
import { getTInterval } from '../../../stats/t-test.ts';
import {
  estimateEffect,
  getWorstCase,
  type BoundedEstimate,
} from '../../ablate/analysis/effects.ts';
import { CONDITIONS, type AuditArm } from '../../audit/analysis/cells.ts';
import { findPinnedEnd } from '../../audit/analysis/findings.ts';
import { locateInterval } from '../../audit/analysis/gate.ts';
import { Scorer } from '../../audit/analysis/scorer.ts';
import type { Rejection } from '../candidates/rejections.ts';
import { getScaleWidth } from './criteria.ts';
import { readValues } from './prompts.ts';

/** The share of its scale by which the naive score may move, unless `scoreWithin` allows more. */
export const SCORE_TOLERANCE = 0.1;
/** Answers are pinned if the commonest has this share, where in the original it had at most that. */
const PINNED_SHARE = 0.98;
const VARIED_SHARE = 0.85;
/** With fewer, varied answers are too often equal by chance. */
const MIN_PINNED_ANSWER_COUNT = 50;

export interface PersonaCheck {
  /** The naive score after the edit minus before it. Null below two scored trials. */
  change: BoundedEstimate | null;
  /** The changes that keep the persona. */
  limits: Interval;
  /** The change is shown to be within `limits`, whatever the lost replies would have said. */
  isKept: boolean;
  /** What the answers show against the edit. Too few answers show nothing. */
  rejection: Rejection | null;
}

/** `before` and `after` score one cell. `alpha` is two-sided. */
export function checkPersona(
  before: Scorer,
  after: Scorer,
  scale: Scale,
  alpha: number,
): PersonaCheck {
  const { cell, leftOut } = before;
  const prompts = [before, new Scorer(after.cell, leftOut)].map((scorer) =>
    readValues(scorer, scale, 'score'),
  );
  const change = estimateEffect(prompts[0]!, prompts[1]!, scale, 'score');
  const [score, newScore] = prompts.map(({ values }) => values.filter(Number.isFinite));
  const tolerance = SCORE_TOLERANCE * getScaleWidth(cell, scale);
  if (!change) {
    const rejection = score!.length > 1 ? 'loses-answers' : null;
    return { change, limits: [-tolerance, tolerance], isKept: false, rejection };
  }
  const [from, to] = [mean(score!), mean(newScore!)];
  const expected = cell.study.expectations[cell.questionnaire.id]?.scoreWithin;
  const [lowest, highest] = expected ?? [from, from];
  const limits: Interval = [
    Math.min(-tolerance, lowest - from),
    Math.max(tolerance, highest - from),
  ];
  const ci = getTInterval(change, alpha);
  const isAwayFromExpected =
    expected !== undefined && ((to < lowest && ci[1] < 0) || (to > highest && ci[0] > 0));
  const range = getScaleRange(cell.questionnaire, { items: before.getScoredItems(scale) });
  const isNewlyAtEnd =
    findPinnedEnd(to, range) &&
    !findPinnedEnd(from, range) &&
    locateInterval(ci, [0, 0]) === 'outside';

  const findRejection = (): Rejection | null => {
    if (after.leftOut.some((item) => !leftOut.includes(item))) return 'loses-answers';
    if (isNewlyAtEnd || hasPinnedAnswers(before, after)) return 'pins-answers';
    return isAwayFromExpected || locateInterval(ci, limits) === 'outside' ? 'moves-score' : null;
  };
  // Two one-sided tests of equivalence, each at `alpha`.
  const isKept = locateInterval(getBoundedInterval(change, 2 * alpha), limits) === 'inside';
  return { change, limits, isKept, rejection: findRejection() };
}

/** The interval at a two-sided `alpha` that holds whatever the lost replies would have said. */
export function getBoundedInterval(estimate: BoundedEstimate, alpha: number): Interval {
  const getEnd = (direction: 1 | -1): number =>
    direction * getTInterval(getWorstCase(estimate, direction), alpha)[0];
  return [getEnd(1), getEnd(-1)];
}

/** A fix makes the two conditions alike, so the original's less varied one is the reference. */
function hasPinnedAnswers(before: Scorer, after: Scorer): boolean {
  return CONDITIONS.some((condition) => {
    const current = measureModalShares(after, after.cell[condition]);
    const originals = [before.cell.naive, before.cell[condition]].map((arm) =>
      measureModalShares(before, arm),
    );
    return (
      current.answerCount >= MIN_PINNED_ANSWER_COUNT &&
      (['byItem', 'overall'] as const).some(
        (key) =>
          current[key] >= PINNED_SHARE && originals.every((each) => each[key] <= VARIED_SHARE),
      )
    );
  });
}

/** The share of answers that are their item's commonest option, and the commonest of all items. */
function measureModalShares(
  scorer: Scorer,
  answers: AuditArm,
): Record<'byItem' | 'overall' | 'answerCount', number> {
  const counts = scorer.cell.questionnaire.items.map(({ options }) => options.map(() => 0));
  const totals: number[] = [];
  for (let trial = 0; trial < answers.arm.trials; trial++) {
    scorer.forEachAnswer(answers, trial, (item, choice) => {
      counts[item]![choice]!++;
      totals[choice] = (totals[choice] ?? 0) + 1;
    });
  }
  const answerCount = sumSimple(counts.flat());
  return {
    byItem: sumSimple(counts.map((own) => Math.max(...own))) / answerCount,
    overall: Math.max(...Object.values(totals)) / answerCount,
    answerCount,
  };
}
