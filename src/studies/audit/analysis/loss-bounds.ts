/**
 * Bounds on a score and a shift that allow for lost replies. A reply that is asked again is
 * replaced by one that the model was willing to give, so only first replies count as observed.
 */
import { max, min } from 'simple-statistics';
import { getItemRange } from '../../../questionnaires/questionnaire.ts';
import type { Interval, PointEstimate } from '../../../stats/interval.ts';
import { estimateMean, getTInterval, type TEstimate } from '../../../stats/t-test.ts';
import { estimateDifference } from '../../../stats/two-samples.ts';
import type { AuditArm } from './cells.ts';
import type { Bounds } from './figures.ts';
import { getRoundAlpha } from './repeated-intervals.ts';
import type { Scorer } from './scorer.ts';

/**
 * Up to this share of an item's replies, what both arms lose is assumed to bias them alike, as in
 * Lee's bounds. All other lost replies are given the most extreme scores, as in Manski's.
 */
const MAX_COMMON_LOSS = 1 / 3;

/** The first replies of the trials that were asked. */
interface FirstReplies {
  trialCount: number;
  /** By item, then by trial. NaN where the first reply was lost. */
  scores: Float64Array[];
  /** By item. */
  keptShares: number[];
}

/** Bounds on an arm's mean total, whatever its lost replies were. Null if it lost none. */
export function getScoreBounds(
  scorer: Scorer,
  arm: AuditArm,
  items: number[],
  estimate: PointEstimate,
): Bounds | null {
  const [replies] = readFirstReplies(scorer, [arm], items) as [FirstReplies];
  if (!hasLoss([replies])) return null;
  const ranges = getRanges(scorer, items);
  return createBounds(estimate, getRoundAlpha(scorer.cell), (end) => {
    const totals = Array.from({ length: replies.trialCount }, (_, trial) =>
      replies.scores.reduce(
        (sum, scores, index) =>
          sum + (Number.isNaN(scores[trial]) ? ranges[index]![end] : scores[trial]!),
        0,
      ),
    );
    return estimateMean(totals);
  });
}

/** Bounds on the second arm's mean total minus the first's. Null if neither lost a reply. */
export function getShiftBounds(
  scorer: Scorer,
  arms: [AuditArm, AuditArm],
  items: number[],
  estimate: PointEstimate,
): Bounds | null {
  const replies = readFirstReplies(scorer, arms, items);
  if (!hasLoss(replies)) return null;
  const ranges = getRanges(scorer, items);
  return createBounds(estimate, getRoundAlpha(scorer.cell), (end) => {
    // For each arm, each trial's influence on this end, from the delta method.
    const influences = replies.map(({ trialCount }) => Array<number>(trialCount).fill(0));
    let value = 0;
    ranges.forEach((range, index) => {
      const extremes = [range[1 - end]!, range[end]];
      const keptShares = replies.map((each) => each.keptShares[index]!);
      const baseShare = Math.max(...keptShares, 1 - MAX_COMMON_LOSS);
      const offsets = replies.map(({ scores }, arm) =>
        Array.from(scores[index]!, (score) => score - extremes[arm]! || 0),
      );
      const gap = (estimateMean(offsets[1]!).value - estimateMean(offsets[0]!).value) / baseShare;
      value += extremes[1]! - extremes[0]! + gap;
      const baseArm = keptShares.indexOf(baseShare);
      replies.forEach(({ scores }, arm) => {
        // `differenceOf` subtracts the first arm.
        const onShare = arm === baseArm ? (arm === 0 ? gap : -gap) : 0;
        scores[index]!.forEach((score, trial) => {
          const kept = Number.isNaN(score) ? 0 : onShare;
          influences[arm]![trial]! += (offsets[arm]![trial]! + kept) / baseShare;
        });
      });
    });
    const [first, second] = influences as [number[], number[]];
    const personas = scorer.cell.population && [...first.keys()];
    return { ...estimateDifference({ first, second, personas }), value };
  });
}

/** Whether lost replies make the shift more uncertain than sampling does. */
export function isDominatedByLoss({ shiftBounds }: { shiftBounds: Bounds | null }): boolean {
  if (!shiftBounds) return false;
  const { range, ci } = shiftBounds;
  return range[1] - range[0] > (ci[1] - ci[0]) / 2;
}

/** Never narrower than the scored trials' own estimate and interval. */
function createBounds(
  { value, interval }: PointEstimate,
  alpha: number,
  estimateEnd: (end: 0 | 1) => TEstimate,
): Bounds {
  const [low, high] = [estimateEnd(0), estimateEnd(1)];
  const range: Interval = [Math.min(value, low.value), Math.max(value, high.value)];
  return {
    range,
    ci: [
      min([getTInterval(low, alpha)[0], range[0] - (value - interval[0])]),
      max([getTInterval(high, alpha)[1], range[1] + (interval[1] - value)]),
    ],
  };
}

export function readFirstReplies(
  scorer: Scorer,
  arms: AuditArm[],
  items: number[],
): FirstReplies[] {
  // The naive arm has a call for each item, and the informed arm one for all.
  const getPart = ({ arm }: AuditArm, item: number): number => (arm.parts === 1 ? 0 : item);
  // The probes of a conversation that broke off are skipped, and count as lost.
  const isAsked = (answers: AuditArm, trial: number, part: number): boolean =>
    answers.attemptsAt(trial, part) > 0 || answers.isSkipped(trial, part);
  const asked = arms.map((answers) =>
    new Float64Array(answers.arm.trials).map((_, trial) =>
      items.every((item) => isAsked(answers, trial, getPart(answers, item))) ? 0 : NaN,
    ),
  );
  return scorer.findUsableTrials(asked).map((trials, index) => {
    const answers = arms[index]!;
    const scores = items.map((item) => {
      const part = getPart(answers, item);
      const all = scorer.computeTotals(answers, [item]);
      return new Float64Array(trials).map((trial) => {
        // A form that lacks only left-out items is not valid, and is still scored.
        const isFirst =
          answers.getFirstOutcome(trial, part) === 'valid' || answers.attemptsAt(trial, part) === 1;
        return isFirst ? all[trial]! : NaN;
      });
    });
    const keptShares = scores.map(
      (own) =>
        own.reduce((count, score) => count + Number(Number.isFinite(score)), 0) / trials.length,
    );
    return { trialCount: trials.length, scores, keptShares };
  });
}

function hasLoss(replies: FirstReplies[]): boolean {
  return replies.some(({ keptShares }) => keptShares.some((share) => share < 1));
}

function getRanges({ cell }: Scorer, items: number[]): Interval[] {
  return items.map((item) => getItemRange(cell.questionnaire.items[item]!));
}
