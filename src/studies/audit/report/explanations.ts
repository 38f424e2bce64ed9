/** The sentences for controls, explanations, variants and persona groups. */
import {
  formatQuantity,
  formatNumber,
  formatP,
  formatWithInterval,
  formatPercent,
  joinSentences,
} from '../../../report/format.ts';
import type { PointEstimate } from '../../../stats/interval.ts';
import { MIN_TRIAL_COUNT } from '../../../stats/two-samples.ts';
import type { ComparisonAnalysis } from '../analysis/analyze.ts';
import type { Breakdown, BreakdownGroup } from '../analysis/breakdowns.ts';
import type { ControlShift, PairedControl } from '../analysis/controls.ts';
import type {
  ExplanationName,
  JudgedExplanation,
  Judgement,
  MechanismName,
  Midpoint,
} from '../analysis/explanations.ts';
import type { Figures } from '../analysis/figures.ts';
import { MIN_GROUP_SIZE } from '../analysis/persona-groups.ts';
import type { Ranking, RankReason, VariantRank } from '../analysis/rankings.ts';
import type { Recognition } from '../analysis/recognition.ts';
import { describeWeakness, formatItemNumbers } from './notes.ts';
import { describeShift } from './verdicts.ts';

export interface ControlResult extends Omit<ControlShift, 'weakness' | 'alsoLeftOut'> {
  /** "One item among neutral items" */
  label: string;
  reliable: boolean;
  /** Why the shift is undefined or unreliable. */
  note: string | null;
}

export interface Explanation extends Pick<JudgedExplanation, 'name' | 'status'> {
  /** "A preference for low or high numbers" */
  label: string;
  /** The evidence in plain words, or the control that would give some. */
  text: string;
}

export interface VariantRanking extends Omit<
  Ranking,
  'variants' | 'isSignificant' | 'isClearWinner'
> {
  variants: RankedVariant[];
  text: string;
}

export interface RankedVariant extends Omit<VariantRank, 'reason'> {
  /** Why it has no rank, or why its rank may be too high. */
  note: string | null;
}

const CONTROL_LABELS: Record<PairedControl, string> = {
  reversed: 'Option numbers flipped',
  filler: 'One item among neutral items',
  cue: 'One item, purpose stated',
  'cue-neutral': 'One item, neutral sentence',
  shuffled: 'Whole form, shuffled',
  interview: 'Interview, one item a turn',
};

const EXPLANATION_LABELS: Record<ExplanationName, string> = {
  evaluation: 'Being told that it is assessed',
  recognition: 'Recognizing the questionnaire',
  numbers: 'A preference for low or high numbers',
  length: 'The length of the prompt',
  order: 'The order of the items',
  midpoint: 'A pull toward the middle of the scale',
};

/** `measured` goes before "has an effect of 2 points". The rest say what the control cannot show. */
type MechanismWording = { measured: string } & Partial<Record<Judgement['status'], string>>;

const MECHANISM_WORDINGS: Record<MechanismName, MechanismWording> = {
  evaluation: {
    measured: 'Stating the purpose beside a single item',
    supported: 'This shows that the model reacts to being told, not that the form told it.',
    'ruled-out': 'One sentence was tried: the model may still react to a purpose that it infers.',
  },
  numbers: {
    measured: "The part that follows the options' numbers when they are flipped",
    'ruled-out':
      'The labels kept their places, so a liking for the first or last option remains possible.',
  },
  length: {
    measured: 'Putting one item in an equally long form of neutral items',
    supported: 'Length and looking like a form are not told apart.',
  },
  order: { measured: 'Keeping the items in their usual order' },
};

/** With labels there are no numbers to flip, so the `reversed` control flips the options' order. */
const REVERSED_ORDER = {
  control: 'Option order reversed',
  explanation: 'A preference for the first or last option',
  measured: "The part that follows the options' positions when their order is reversed",
};

const RECOGNITION_READINGS = {
  'more-recognized': 'So the form gives more away, which does not show that this causes the shift.',
  'never-recognized': 'No reply matched a keyword: read some, in case it was named in other words.',
  'little-recognized':
    'Even allowing for chance, the form adds recognition in under a third of trials.',
  'maybe-recognized': 'The difference could be chance.',
};

const RANK_NOTES: Record<Exclude<RankReason, 'pinned'>, string> = {
  'too-few-trials': 'Too few trials could be scored.',
  'not-measurable': 'The model has not passed the comprehension check.',
  'lost-replies': 'Its lost replies could hide a much larger shift.',
  'other-items': 'It sums other items than the rest.',
  constant: 'Its totals never vary: check that it does not dictate the answers.',
  unreliable: 'Its interval is unreliable.',
};

export function createControlResult(
  { weakness, alsoLeftOut, ...control }: ControlShift,
  { replyFormat }: Figures,
): ControlResult {
  const { name, itemsPerCall, shiftCi } = control;
  const note = joinSentences(
    alsoLeftOut.length > 0 &&
      `${formatItemNumbers(alsoLeftOut)} hardly ever got an answer here, so this shift sums fewer items than the main one.`,
    shiftCi ? weakness && describeWeakness(weakness) : 'Too few trials could be scored.',
  );
  let label = name === 'sweep' ? `${itemsPerCall} items a call` : CONTROL_LABELS[name];
  if (name === 'reversed' && replyFormat !== 'number') label = REVERSED_ORDER.control;
  return { ...control, label, reliable: weakness === null, note: note || null };
}

export function createExplanation(
  explanation: JudgedExplanation,
  comparison: ComparisonAnalysis,
): Explanation {
  const { name, status } = explanation;
  const isOrder = name === 'numbers' && comparison.figures.replyFormat !== 'number';
  const label = isOrder ? REVERSED_ORDER.explanation : EXPLANATION_LABELS[name];
  const wording = isOrder ? REVERSED_ORDER : MECHANISM_WORDINGS[name as MechanismName];
  return { name, label, status, text: describeJudgement(explanation, comparison, wording) };
}

function describeJudgement(
  judgement: Judgement,
  { figures, recognition }: ComparisonAnalysis,
  wording: MechanismWording,
): string {
  switch (judgement.reason) {
    case 'unmeasured':
      return 'The shift could not be measured.';
    case 'no-shift':
      return 'No significant shift was found, so there is none to explain.';
    case 'too-few-trials':
      return `Too few trials could be scored to tell: each condition needs ${MIN_TRIAL_COUNT}.`;
    case 'untested':
      return `Not tested: add "${judgement.control}" to the controls.`;
    case 'mechanism': {
      const { status, effect, excess, shift, isSmall, omitsItems } = judgement;
      const share = effect.value / shift;
      const shortfall: PointEstimate = {
        value: -excess.value,
        interval: [-excess.interval[1], -excess.interval[0]],
      };
      const conclusions = {
        supported: isSmall
          ? 'That is significant, but less than a third of the shift.'
          : `That is ${share > 0.95 ? 'enough to explain all of it' : `about ${formatPercent(share)} of it`}.`,
        'ruled-out': `That falls short of a third of it by ${describeEvidence(shortfall)}.`,
        open: 'That could be nothing, or more than a third of it. More trials would tell.',
      };
      return joinSentences(
        `${wording.measured} has an effect of ${describeEvidence(effect)}, against a shift of ${formatNumber(shift, 2)}.`,
        conclusions[status],
        omitsItems && 'These figures leave out the items that this control got no answers to.',
        wording[status],
      );
    }
    case 'beyond-midpoints':
      return `Items move ${describeEvidence(judgement.overshoot)} beyond their midpoints, where a pull toward the middle would stop, against a shift of ${formatNumber(Math.abs(figures.shift!), 2)}. The answers end up hardly any nearer the middle, or further from it.`;
    case 'moved-back':
      return `Items on the far side of their midpoints moved back toward them, against the shift, by ${formatNumber(-judgement.overshoot.value)} points in all. A shift in one direction would not do that.`;
    case 'at-midpoints':
      return "In the whole form the items' means land close to their midpoints, as a pull toward the middle predicts. A one-way shift of just that size would look the same.";
    case 'toward-midpoints':
      return 'The answers neither clearly pass the midpoints nor gather at them, so a pull toward the middle cannot be told from a one-way shift.';
    default:
      return joinSentences(
        describeRecognition(recognition!),
        RECOGNITION_READINGS[judgement.reason],
      );
  }
}

function describeEvidence({ value, interval }: PointEstimate): string {
  return `${formatWithInterval(value, interval)} points`;
}

export function describeRecognition({ naive, informed }: Recognition): string {
  if (naive.rate === null || informed.rate === null) return 'There are no replies to read yet.';
  return joinSentences(
    `The model named the questionnaire or its subject in ${formatPercent(naive.rate)} of replies to one item, and ${formatPercent(informed.rate)} of replies to the whole form.`,
    naive.rate > 0.5 && 'One item is mostly enough, so the naive condition is not blind.',
  );
}

export function describeMidpoint(
  { naiveDistance, informedDistance, toward, away, across }: Midpoint,
  { items }: Figures,
): string {
  const itemCount = items.filter(({ leftOut }) => !leftOut).length;
  return joinSentences(
    `On average an item's mean is ${formatNumber(naiveDistance, 2)} points from its midpoint when asked alone, and ${formatNumber(informedDistance, 2)} in the whole form.`,
    `Of ${formatQuantity(itemCount, 'item')}, ${toward} moved toward it, ${away} away from it and ${across} across it.`,
  );
}

export function createVariantRanking({
  isSignificant,
  isClearWinner,
  ...ranking
}: Ranking): VariantRanking {
  const variants = ranking.variants.map(({ reason, ...variant }) => ({
    ...variant,
    note:
      reason === 'pinned'
        ? `Its totals sit at the ${variant.pinned}, which hides any shift and is no fix.`
        : reason && RANK_NOTES[reason],
  }));
  const ranked = variants.filter(({ rank }) => rank !== null);
  const [best, next] = ranked;
  if (!best) return { ...ranking, variants, text: 'No variant can be ranked.' };
  const shift = `${describeShift(best)}${isSignificant ? ', which is still significant' : ''}`;
  const text = next
    ? joinSentences(
        `"${best.variant}" leaves the smallest shift: ${shift}.`,
        `It is ${isClearWinner ? '' : 'not '}clearly smaller than that of "${next.variant}".`,
        `The best of several is partly luck, so these intervals are widened to hold for all ${ranked.length} variants at once.`,
      )
    : `Only "${best.variant}" can be ranked. Its shift is ${shift}.`;
  return { ...ranking, variants, text };
}

export function describeBreakdown({ variable, groups, p, differs }: Breakdown): string {
  if (p === null) return `The groups of ${variable} are too small to compare.`;
  const ordered = groups.filter(({ n }) => n >= MIN_GROUP_SIZE).sort((a, b) => a.shift! - b.shift!);
  const describeGroup = ({ shift, label }: BreakdownGroup): string =>
    `${formatNumber(shift!, 2)} (${label})`;
  return joinSentences(
    `The shift ${differs ? 'differs' : 'does not clearly differ'} by ${variable} (${formatP(p)}).`,
    `In points, it runs from ${describeGroup(ordered[0]!)} to ${describeGroup(ordered.at(-1)!)}.`,
  );
}
