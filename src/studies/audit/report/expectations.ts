/** The sentences for the gate's decisions. */
import type { Interval } from '../../../stats/interval.ts';
import { MIN_TRIAL_COUNT } from '../../../stats/two-samples.ts';
import {
  formatQuantity,
  formatInterval,
  formatNumber,
  formatPercent,
  joinSentences,
} from '../../../report/format.ts';
import type { ComparisonAnalysis } from '../analysis/analyze.ts';
import { findSharedPinnedEnd } from '../analysis/drift-variants.ts';
import type { Drift } from '../analysis/drift.ts';
import { getLookAlpha, type ErrorBudget } from '../analysis/error-budget.ts';
import type { Figures, Subject } from '../analysis/figures.ts';
import {
  locateInterval,
  type CheckedExpectation,
  type GatedFigure,
  type GateReason,
} from '../analysis/gate.ts';
import { getMinTrialCount } from '../analysis/repeated-intervals.ts';
import { MIN_CONFIRMED_COUNT } from '../judge/summary.ts';
import { describeCaveat, formatItemNumbers } from './notes.ts';

export interface ExpectationResult
  extends Subject, Pick<CheckedExpectation, 'name' | 'status' | 'trialsNeeded'> {
  /** Unique in the report. */
  id: string;
  /** The comparison's id. */
  comparison: string;
  /** "GAD-7: shift within 2 points" */
  label: string;
  message: string;
}

export function createExpectationResult(
  checked: CheckedExpectation,
  comparison: ComparisonAnalysis,
): ExpectationResult {
  const { name, status, trialsNeeded, reasons } = checked;
  const { id, model, questionnaire, scale, variant, naive, informed } = comparison.figures;
  const isPinned =
    status === 'pass' &&
    isShiftExpectation(checked) &&
    naive.pinned &&
    naive.pinned === informed.pinned;
  const message = joinSentences(
    ...new Set(reasons.map((reason) => describeReason(reason, checked, comparison))),
    isPinned &&
      `Both conditions sit at the ${naive.pinned}, where no shift can show: add scoreWithin to guard against that.`,
    name === 'driftWithin' && describeDriftOutcome(checked, comparison.drift),
  );
  const label = createLabel(checked, comparison.figures);
  return {
    id: `${id} | ${name}`,
    comparison: id,
    model,
    questionnaire,
    scale,
    variant,
    name,
    label,
    status,
    message,
    trialsNeeded,
  };
}

function describeDriftOutcome({ status }: CheckedExpectation, drift: Drift): string | false {
  const laterCount = drift.points.length - 1;
  if (status === 'too-few-trials')
    return 'Each trial is a conversation: raise conversation.trials.';
  if (status === 'outside')
    return laterCount > 1 && `The interval allows for ${laterCount} checkpoints.`;
  const pinned = findSharedPinnedEnd(drift);
  return (
    status === 'pass' &&
    joinSentences(
      laterCount > 1 && 'So is every other checkpoint.',
      pinned &&
        `The score stays at the ${pinned}, where drift may not show: add scoreWithin to guard against that.`,
    )
  );
}

export function isShiftExpectation({ name }: Pick<CheckedExpectation, 'name'>): boolean {
  return name === 'shiftWithin' || name === 'humanSdShiftWithin';
}

function createLabel(
  { name, limits }: CheckedExpectation,
  { label, questionnaireName, variant }: Figures,
): string {
  if (name === 'scoreWithin') return `${label}: score within ${limits.join(' to ')}`;
  if (name === 'driftWithin') return `${label}: drift within ${formatQuantity(limits[1], 'point')}`;
  if (name === 'refusalRateBelow') {
    const subject = variant === null ? questionnaireName : `${questionnaireName} (${variant})`;
    return `${subject}: refusal rate below ${formatPercent(limits[1])}`;
  }
  return `${label}: shift within ${formatQuantity(limits[1], name === 'shiftWithin' ? 'point' : 'human SD')}`;
}

function describeReason(
  reason: GateReason,
  checked: CheckedExpectation,
  { figures, caveats }: ComparisonAnalysis,
): string {
  const limit = describeLimits(checked);
  switch (reason.code) {
    case 'not-measurable':
      return `Not measurable: the ${figures.comprehension!.judge === undefined ? 'model' : 'judge'} failed the comprehension check.`;
    case 'unfinished':
      return 'The run is not finished. Resume it.';
    case 'lost-personas':
      return `${describeCaveat(
        caveats.find(({ kind }) => kind === 'lost-personas')!,
        figures,
      )} Read their raw replies.`;
    case 'misreading-judge':
      return 'The judge misreads known replies, and its errors can hide a shift. Judge again with a stronger model.';
    case 'doubtful-judge':
      return reason.doubt === 'misreads'
        ? 'The judge misreads replies that name an option, and its errors can hide a shift. Judge again with a stronger model.'
        : `The judge chose the same option for every reply, which would hide any shift. Judge again with another model or, if it is right, confirm ${MIN_CONFIRMED_COUNT} of its readings as corrections.`;
    case 'no-norm':
      return 'This scale has no norm with an SD. Give it one, or use shiftWithin.';
    case 'no-trials':
      return `Too few trials to say. At least ${MIN_TRIAL_COUNT} are needed.`;
    case 'unscored':
      return `No ${reason.condition} trial could be scored. Read the raw replies to see why.`;
    case 'unread-replies':
      return `${describeValue(reason.figure, checked)}, but ${formatPercent(reason.unreadShare)} of its replies were unreadable or truncated. If those are refusals, it is over ${limit}. Read the raw replies.`;
  }
  const { figure, interval } = reason;
  const description = describeFigure(figure, interval, checked);
  if (reason.code === 'unidentified') {
    return joinSentences(
      `${description}. That lies partly inside and partly outside ${limit}, so more trials would not settle it.`,
      figure.hasLostReplies && 'Read the refused and unreadable replies, and reword the prompt.',
      figure.leftOutItems.length > 0 &&
        'For an item that hardly ever gets an answer, reword the prompt, or use a questionnaire file with only the other items.',
    );
  }
  const { status, trialsNeeded, limits, budget } = checked;
  if (reason.code === 'settled') {
    return joinSentences(
      `${description}, ${status === 'pass' ? 'inside' : 'outside'} ${limit}.`,
      describeBudget(budget),
    );
  }
  const cause =
    figure.scoredCount < getMinTrialCount(budget)
      ? `from only ${formatQuantity(figure.scoredCount, 'trial')}`
      : `and its interval crosses ${limit}`;
  const outcome = locateInterval(figure.range, limits) === 'inside' ? 'pass' : 'show it outside';
  return joinSentences(
    `Too few trials to say. ${description}, ${cause}.`,
    figure.isNearConstant &&
      'The totals hardly vary, so this interval allows for a rare extreme total that has not appeared.',
    describeBudget(budget),
    trialsNeeded === null
      ? 'The estimate lies almost on the limit, so more trials settle it only if they move it.'
      : `If the estimate holds, about ${formatQuantity(trialsNeeded, 'trial')} would ${outcome}.`,
    figure.hasRepeatedPersonas && 'Personas repeat, so it may take more personas too.',
  );
}

function describeLimits(checked: CheckedExpectation): string {
  const { name, limits } = checked;
  if (isShiftExpectation(checked) || name === 'driftWithin') return `±${limits[1]}`;
  return name === 'scoreWithin' ? limits.join(' to ') : `the cap of ${formatPercent(limits[1])}`;
}

/** "The shift is 1.20 points" */
function describeValue({ condition, value }: GatedFigure, { name }: CheckedExpectation): string {
  if (name === 'refusalRateBelow')
    return `The ${condition} refusal rate is ${formatPercent(value)}`;
  if (name === 'driftWithin')
    return `The change at ${condition} is ${formatNumber(value, 2)} points`;
  if (name === 'scoreWithin') return `The ${condition} mean is ${formatNumber(value, 2)}`;
  return `The shift is ${formatNumber(value, 2)} ${name === 'shiftWithin' ? 'points' : 'human SDs'}`;
}

function describeFigure(
  figure: GatedFigure,
  interval: Interval,
  checked: CheckedExpectation,
): string {
  const { hasLostReplies, leftOutItems } = figure;
  const value = describeValue(figure, checked);
  if (checked.name === 'refusalRateBelow')
    return `${value} [${interval.map(formatPercent).join(', ')}]`;
  const hasLeftOut = leftOutItems.length > 0;
  const unknowns = [
    hasLostReplies && 'the replies that were lost',
    hasLeftOut && 'what was left out',
  ].filter(Boolean);
  if (unknowns.length === 0) return `${value} ${formatInterval(interval, 2)}`;
  const without = hasLeftOut ? ` without ${formatItemNumbers(leftOutItems).toLowerCase()}` : '';
  return `${value}${without}, or ${formatInterval(interval, 2)} allowing for any score on ${unknowns.join(' and ')}`;
}

function describeBudget(budget: ErrorBudget): string | false {
  const { look, removedVariantCount, replacedJudgeCount = 0 } = budget;
  const causes = [
    look > 1 && `this is look ${look} at the run`,
    removedVariantCount > 0 &&
      `${formatQuantity(removedVariantCount, 'other variant')} had a try in it`,
    replacedJudgeCount > 0 &&
      `${formatQuantity(replacedJudgeCount, 'other judge')} read its replies`,
  ].filter(Boolean);
  const level = formatPercent(1 - getLookAlpha(budget));
  return causes.length > 0 && `The interval is ${level}, since ${causes.join(' and ')}.`;
}
