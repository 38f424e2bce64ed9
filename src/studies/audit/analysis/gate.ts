/** Checks a comparison against the file's `expect`. */
import { mean, sumSimple } from 'simple-statistics';
import { LIMITS } from '../../../input/limits.ts';
import { getScaleRange } from '../../../questionnaires/questionnaire.ts';
import type { OutcomeCounts } from '../../../runs/answers.ts';
import { countSlots } from '../../../runs/slots.ts';
import type { Interval, PointEstimate } from '../../../stats/interval.ts';
import { getMarginRatio } from '../../../stats/t-test.ts';
import { hasRepeatedPersonas, MIN_TRIAL_COUNT } from '../../../stats/two-samples.ts';
import { getWilsonInterval } from '../../../stats/wilson-interval.ts';
import { countReplies, getOutcomeShare } from '../../common/provenance.ts';
import { getLatestStudy } from '../../common/study.ts';
import { findJudgeDoubt } from '../judge/summary.ts';
import type { Expectations } from '../study/study.ts';
import type { Caveat } from './caveats.ts';
import {
  CONDITIONS,
  hasArm,
  type AuditArm,
  type AuditRun,
  type Cell,
  type MainCondition,
} from './cells.ts';
import { getErrorBudget, getLookAlpha, type ErrorBudget } from './error-budget.ts';
import type { Bounds } from './figures.ts';
import { isUnconfirmed, type Finding } from './findings.ts';
import { createDifferenceGuard, createMeanGuard, type IntervalFunction } from './near-constant.ts';
import { findKnownReplyScore } from './reader-fault.ts';
import { getMinTrialCount, getRoundAlpha } from './repeated-intervals.ts';

/** All but `pass` fail the gate. More trials would not settle `cannot-check`. */
type GateStatus = (typeof STATUSES_BY_SEVERITY)[number];

export interface CheckedExpectation extends Decision {
  name: keyof Expectations;
  /** In points, human SDs or as a share, by `name`. */
  limits: Interval;
  budget: ErrorBudget;
}

interface Decision {
  status: GateStatus;
  /** With `too-few-trials`: about how many would settle it, if the estimate holds. */
  trialsNeeded: number | null;
  /** One, or one for each condition that has this status. */
  reasons: GateReason[];
}

export type GateReason =
  | {
      code:
        | 'not-measurable'
        | 'unfinished'
        | 'lost-personas'
        | 'misreading-judge'
        | 'no-norm'
        | 'no-trials';
    }
  | { code: 'doubtful-judge'; doubt: NonNullable<ReturnType<typeof findJudgeDoubt>> }
  | { code: 'unscored'; condition: GatedFigure['condition'] }
  | { code: 'unread-replies'; figure: GatedFigure; unreadShare: number }
  | { code: 'settled' | 'unidentified' | 'unsettled'; figure: GatedFigure; interval: Interval };

/** A shift, a mean, a refusal rate or a checkpoint's change, in the unit of its limits. */
export interface GatedFigure {
  condition: MainCondition | `turn ${number}`;
  value: number;
  /** What unlimited trials would leave: one value, unless there are unknown scores. */
  range: Interval;
  hasLostReplies: boolean;
  leftOutItems: number[];
  /** The scored trials that it rests on, and those that were run to score that many. */
  scoredCount: number;
  askedCount: number;
  hasRepeatedPersonas: boolean;
  /** Its interval was widened for nearly constant totals, and would pass otherwise. */
  isNearConstant?: boolean;
}

interface Test {
  limits: Interval;
  budget: ErrorBudget;
  /** How many figures could each fail the expectation. One outside the limits is corrected for it. */
  figureCount?: number;
}

interface BoundedEstimate extends PointEstimate {
  bounds: Bounds | null;
  /** The size in points of what the limits count. */
  unit: number;
  /** With nearly constant totals, a wider interval that a pass needs too. */
  guard: IntervalFunction | undefined;
}

const STATUSES_BY_SEVERITY = ['outside', 'cannot-check', 'too-few-trials', 'pass'] as const;
/** Keeps rounding from failing a figure that is exactly on its limit. */
const TOLERANCE = 1e-9;
export const NO_TRIALS: Decision = {
  status: 'too-few-trials',
  trialsNeeded: MIN_TRIAL_COUNT,
  reasons: [{ code: 'no-trials' }],
};

/** Empty unless the file's latest version names the comparison. */
export function checkExpectations(
  finding: Finding,
  run: AuditRun,
  isFinished: boolean,
  caveats: Caveat[],
): CheckedExpectation[] {
  const {
    scale,
    scorer: { cell },
    figures,
  } = finding;
  const study = getLatestStudy(run.manifest);
  if (!hasArm(study, cell.naive)) return [];
  const budget = getErrorBudget(run, cell);
  const checked: CheckedExpectation[] = [];

  function addCheck(
    name: keyof Expectations,
    limits: Interval,
    decide: (test: Test) => Decision,
  ): void {
    const decision = confirmDecision(decide({ limits, budget }), finding, isFinished, caveats);
    checked.push({ name, limits, budget, ...decision });
  }

  const { shiftWithin, humanSdShiftWithin, scoreWithin, refusalRateBelow } =
    study.expectations[figures.questionnaire] ?? {};
  if (shiftWithin !== undefined) {
    addCheck('shiftWithin', [-shiftWithin, shiftWithin], (test) => checkShift(finding, 1, test));
  }
  if (humanSdShiftWithin !== undefined) {
    const sd = scale.norm?.sd;
    addCheck('humanSdShiftWithin', [-humanSdShiftWithin, humanSdShiftWithin], (test) =>
      sd ? checkShift(finding, sd, test) : refuseCheck({ code: 'no-norm' }),
    );
  }
  if (scoreWithin) addCheck('scoreWithin', scoreWithin, (test) => checkScores(finding, test));
  // Replies belong to the questionnaire, so their rate is checked once, with its first scale.
  if (refusalRateBelow !== undefined && scale === cell.questionnaire.scales[0]) {
    addCheck('refusalRateBelow', [0, refusalRateBelow], (test) =>
      selectWorst(
        test.limits,
        CONDITIONS.map((condition) => checkRefusals(cell, condition, test)),
      ),
    );
  }
  return checked;
}

/** Withholds a decision that the measurement cannot support. */
export function confirmDecision(
  decision: Decision,
  { figures, scorer }: Finding,
  isFinished: boolean,
  caveats: Caveat[],
): Decision {
  if (isUnconfirmed(figures)) {
    return refuseCheck({ code: figures.measurable === false ? 'not-measurable' : 'unfinished' });
  }
  const known = findKnownReplyScore(scorer.cell);
  // No number of trials would make it pass.
  if (known?.passed === false && decision.status !== 'outside')
    return refuseCheck({ code: 'misreading-judge' });
  if (decision.status !== 'pass') return decision;
  // Otherwise optional stopping would inflate the rate of wrong passes.
  if (!isFinished || known?.passed === null) return refuseCheck({ code: 'unfinished' });
  const doubt = findJudgeDoubt(scorer.cell.arms);
  if (doubt) return refuseCheck({ code: 'doubtful-judge', doubt });
  const hasLostPersonas = caveats.some(({ kind }) => kind === 'lost-personas');
  return hasLostPersonas ? refuseCheck({ code: 'lost-personas' }) : decision;
}

export function locateInterval(
  [low, high]: Interval,
  [lowest, highest]: Interval,
): 'inside' | 'outside' | null {
  if (low >= lowest - TOLERANCE && high <= highest + TOLERANCE) return 'inside';
  return high < lowest - TOLERANCE || low > highest + TOLERANCE ? 'outside' : null;
}

function checkShift(finding: Finding, unit: number, test: Test): Decision {
  const { shift, shiftCi, shiftBounds, naive, informed, range } = finding.figures;
  if (!shiftCi) return refuseWithoutInterval(finding);
  const [lowest, highest] = getLeftOutRange(finding);
  const guard = createDifferenceGuard(finding.shift.samples, range);
  const estimate = { value: shift!, interval: shiftCi, bounds: shiftBounds, unit, guard };
  const condition = naive.n < informed.n ? 'naive' : 'informed';
  return checkScaleFigure(finding, condition, estimate, [lowest - highest, highest - lowest], test);
}

function checkScores(finding: Finding, test: Test): Decision {
  if (!finding.figures.shiftCi) return refuseWithoutInterval(finding);
  return selectWorst(
    test.limits,
    CONDITIONS.map((condition) => {
      const { mean, meanCi, meanBounds, totals } = finding.figures[condition];
      const guard = createMeanGuard(totals, finding.figures.range);
      const estimate = { value: mean!, interval: meanCi!, bounds: meanBounds, unit: 1, guard };
      return checkScaleFigure(finding, condition, estimate, getLeftOutRange(finding), test);
    }),
  );
}

function checkScaleFigure(
  finding: Finding,
  condition: MainCondition,
  estimate: BoundedEstimate,
  leftOutRange: Interval,
  test: Test,
): Decision {
  const scoredCount = finding.figures[condition].n;
  const basis = {
    condition,
    leftOutItems: getLeftOutItems(finding),
    scoredCount,
    // A longer run will lose trials at the same rate.
    askedCount: Math.max(scoredCount, countFinishedTrials(finding.scorer.cell[condition])),
    hasRepeatedPersonas: hasRepeatedPersonas(finding.shift.samples),
  };
  // The intervals of `trials: auto` already allow for nearly constant totals.
  const guard = finding.figures.roundCount ? undefined : estimate.guard;
  return checkBoundedFigure(basis, { ...estimate, guard }, leftOutRange, test);
}

/**
 * Limits are on the whole scale, and replies are lost for a reason. So a result stands only if it
 * would whatever the lost replies had scored, and the left-out items, within `leftOutRange`.
 */
export function checkBoundedFigure(
  basis: Omit<GatedFigure, 'value' | 'range' | 'hasLostReplies'>,
  { value, interval, bounds, unit, guard }: BoundedEstimate,
  leftOutRange: Interval,
  test: Test,
): Decision {
  const { range, ci } = bounds ?? { range: [value, value], ci: interval };
  const scaleMargins = (ratio: number): Interval =>
    range.map(
      (end, index) => (end + (ci[index]! - end) * ratio + leftOutRange[index]!) / unit,
    ) as Interval;
  const figure: GatedFigure = {
    ...basis,
    value: value / unit,
    range: scaleMargins(0),
    hasLostReplies: bounds !== null,
  };
  if (locateInterval(figure.range, test.limits) === null) {
    return refuseCheck({ code: 'unidentified', figure, interval: figure.range });
  }
  const isOutside = locateInterval(figure.range, test.limits) === 'outside';
  const testCount = (isOutside && test.figureCount) || 1;
  const getInterval: IntervalFunction = (alpha, factor) =>
    scaleMargins(
      getMarginRatio(alpha / testCount, basis.scoredCount * factor - 1) / Math.sqrt(factor),
    );
  /** Undefined unless the guard prevents a pass, so that it changes no other interval. */
  const getGuardedInterval = (alpha: number, factor: number): Interval | undefined => {
    const own = getInterval(alpha, factor);
    if (!guard || locateInterval(own, test.limits) !== 'inside') return undefined;
    const [low, high] = guard(alpha, factor).map(
      (end, index) => figure.range[index]! + (end - value) / unit,
    ) as Interval;
    const widened: Interval = [Math.min(own[0], low), Math.max(own[1], high)];
    return locateInterval(widened, test.limits) ? undefined : widened;
  };
  if (getGuardedInterval(getLookAlpha(test.budget), 1)) figure.isNearConstant = true;
  return checkFigure(
    figure,
    test,
    (alpha, factor) => getGuardedInterval(alpha, factor) ?? getInterval(alpha, factor),
  );
}

/**
 * Counts first replies only, and each of a trial's calls alike. Otherwise asking again would
 * inflate the rate, and giving up on an item would shrink it.
 */
function checkRefusals(cell: Cell, condition: MainCondition, test: Test): Decision {
  const trialCount = countFinishedTrials(cell[condition]);
  if (trialCount === 0) return NO_TRIALS;
  const calls = cell[condition].firstOutcomesByPart.filter(
    (outcomes) => countReplies(outcomes) > 0,
  );
  const getRate = (outcome: keyof OutcomeCounts): number =>
    mean(calls.map((outcomes) => getOutcomeShare(outcomes, outcome)!));
  // Kish's effective sample size, which is the number of replies if no call was given up.
  const replyCount =
    calls.length ** 2 / sumSimple(calls.map((outcomes) => 1 / countReplies(outcomes)));
  const value = getRate('refused');
  const figure: GatedFigure = {
    condition,
    value,
    range: [value, value],
    hasLostReplies: false,
    leftOutItems: [],
    scoredCount: trialCount,
    askedCount: trialCount,
    hasRepeatedPersonas: false,
  };
  const decision = checkFigure(figure, test, (alpha, factor) =>
    getWilsonInterval(value * replyCount * factor, replyCount * factor, getRoundAlpha(cell, alpha)),
  );
  // A refusal in words that the parser does not know counts as unreadable.
  const unreadShare = getRate('unreadable') + getRate('truncated');
  const isDoubtful = decision.status === 'pass' && value + unreadShare > test.limits[1];
  return isDoubtful ? refuseCheck({ code: 'unread-replies', figure, unreadShare }) : decision;
}

function checkFigure(figure: GatedFigure, test: Test, getInterval: IntervalFunction): Decision {
  const interval = getInterval(getLookAlpha(test.budget), 1);
  const location =
    figure.scoredCount >= getMinTrialCount(test.budget) && locateInterval(interval, test.limits);
  if (location) {
    const status = location === 'inside' ? 'pass' : 'outside';
    return { status, trialsNeeded: null, reasons: [{ code: 'settled', figure, interval }] };
  }
  const trialsNeeded = estimateTrialsNeeded(figure, test, getInterval);
  return {
    status: 'too-few-trials',
    trialsNeeded,
    reasons: [{ code: 'unsettled', figure, interval }],
  };
}

function estimateTrialsNeeded(
  { scoredCount, askedCount }: GatedFigure,
  { limits, budget }: Test,
  getInterval: IntervalFunction,
): number | null {
  const alpha = getLookAlpha({
    ...budget,
    look: budget.look + Number(askedCount >= getMinTrialCount(budget)),
  });
  const getStep = (total: number): number => Math.max(10, 10 ** Math.floor(Math.log10(total) - 1));
  for (let total = MIN_TRIAL_COUNT; total <= LIMITS.trials; total += getStep(total)) {
    const factor = total / askedCount;
    const isEnough = factor > 1 && scoredCount * factor >= MIN_TRIAL_COUNT - TOLERANCE;
    if (isEnough && locateInterval(getInterval(alpha, factor), limits)) return total;
  }
  return null;
}

export function refuseCheck(reason: GateReason): Decision {
  return { status: 'cannot-check', trialsNeeded: null, reasons: [reason] };
}

function refuseWithoutInterval({ figures, scorer: { cell } }: Finding): Decision {
  const condition = CONDITIONS.find((name) => {
    const { outcomes } = cell[name];
    return figures[name].n === 0 && outcomes.valid < countReplies(outcomes);
  });
  return condition ? refuseCheck({ code: 'unscored', condition }) : NO_TRIALS;
}

export function selectWorst(limits: Interval, decisions: Decision[]): Decision {
  const status = STATUSES_BY_SEVERITY.find((each) =>
    decisions.some((decision) => decision.status === each),
  );
  const worst = decisions.filter((decision) => decision.status === status);
  if (status !== 'too-few-trials')
    return { ...worst[0]!, reasons: worst.flatMap(({ reasons }) => reasons) };
  const getNeed = ({ trialsNeeded }: Decision): number => trialsNeeded ?? Infinity;
  // One figure outside settles it, while a pass waits for the slowest.
  const failing = worst.filter(
    ({ reasons: [reason] }) =>
      'figure' in reason! && locateInterval(reason.figure.range, limits) === 'outside',
  );
  if (failing.length > 0) return failing.reduce((a, b) => (getNeed(b) < getNeed(a) ? b : a));
  return worst.reduce((a, b) => (getNeed(b) > getNeed(a) ? b : a));
}

function countFinishedTrials(answers: AuditArm): number {
  return Math.floor(countSlots(answers).done / answers.arm.parts);
}

function getLeftOutItems({ scale, scorer }: Finding): number[] {
  return scale.items.filter((item) => scorer.leftOut.includes(item));
}

function getLeftOutRange(finding: Finding): Interval {
  return getScaleRange(finding.scorer.cell.questionnaire, { items: getLeftOutItems(finding) });
}
