/** Tests the possible causes of a significant shift. */
import { mean, sumSimple } from 'simple-statistics';
import type { PointEstimate } from '../../../stats/interval.ts';
import { MIN_TRIAL_COUNT } from '../../../stats/two-samples.ts';
import { getNewcombeInterval } from '../../../stats/wilson-interval.ts';
import type { Control } from '../study/study.ts';
import {
  CONDITIONS,
  listCheckpointArms,
  type AuditArm,
  type Cell,
  type MainCondition,
} from './cells.ts';
import {
  createDifferenceTerms,
  estimateContrast,
  getShiftDirection,
  isNegative,
  isPositive,
  type Contrast,
  type Term,
} from './contrast.ts';
import { findControlArms, type PairedControl } from './controls.ts';
import type { Figures, ItemShift } from './figures.ts';
import type { Finding } from './findings.ts';
import type { Recognition } from './recognition.ts';
import { getRoundAlpha } from './repeated-intervals.ts';

/** An explanation is ruled out when it is shown to account for less than this share of the shift. */
const SMALL_SHARE = 1 / 3;

const EXPLANATIONS = [
  'evaluation',
  'recognition',
  'numbers',
  'length',
  'order',
  'midpoint',
] as const;
export type ExplanationName = (typeof EXPLANATIONS)[number];
export type MechanismName = keyof typeof MECHANISMS;

/** A status, and the evidence for it. */
export type Judgement = { status: 'supported' | 'ruled-out' | 'open' } & (
  | { reason: 'unmeasured' | 'no-shift' | 'too-few-trials' }
  | { reason: 'untested'; control: Control }
  | {
      reason: 'mechanism';
      effect: PointEstimate;
      excess: PointEstimate;
      shift: number;
      isSmall: boolean;
      omitsItems: boolean;
    }
  | { reason: 'beyond-midpoints' | 'moved-back'; overshoot: PointEstimate }
  | { reason: 'at-midpoints' | 'toward-midpoints' }
  | { reason: 'more-recognized' | 'never-recognized' | 'little-recognized' | 'maybe-recognized' }
);

export type JudgedExplanation = { name: ExplanationName } & Judgement;

/** Each item's two means against its midpoint. The means are in the comparison's `items`. */
export interface Midpoint {
  /** The mean distance of an item's mean from its midpoint, in points. */
  naiveDistance: number;
  informedDistance: number;
  /** Items whose informed mean is nearer the midpoint, further from it, or on its other side. */
  toward: number;
  away: number;
  across: number;
}

/** An explanation's test, to be run once the number of tests is known, or the control it lacks. */
type Candidate = ((alpha: number) => Judgement) | Control;

/** A cause whose size in points a control measures. */
interface Mechanism {
  control: PairedControl;
  getEffect(cell: Cell, arms: [AuditArm, AuditArm]): Term[];
}

const MECHANISMS = {
  evaluation: {
    control: 'cue',
    getEffect: (_, [neutral, cue]) => createDifferenceTerms(neutral, cue),
  },
  // Flipping the numbers keeps a shift that follows the labels and negates one that follows the
  // numbers, so the latter is half of what flipping takes away.
  numbers: {
    control: 'reversed',
    getEffect: ({ naive, informed }, flipped) => [
      ...createDifferenceTerms(naive, informed, 0.5),
      ...createDifferenceTerms(...flipped, -0.5),
    ],
  },
  length: {
    control: 'filler',
    getEffect: (_, [naive, filler]) => createDifferenceTerms(naive, filler),
  },
  order: {
    control: 'shuffled',
    getEffect: ({ informed }, [, shuffled]) => createDifferenceTerms(shuffled, informed),
  },
} satisfies Partial<Record<ExplanationName, Mechanism>>;

const TOO_FEW_TRIALS: Judgement = { status: 'open', reason: 'too-few-trials' };

/**
 * For each finding; empty if it has no control. It corrects for every test in the run, so that
 * the family-wise error rate is 5%.
 */
export function explainAll(
  findings: Finding[],
  recognitions: (Recognition | null)[],
): JudgedExplanation[][] {
  const candidates = findings.map((finding, index) =>
    hasControls(finding.scorer.cell)
      ? EXPLANATIONS.map((name) => createCandidate(name, finding, recognitions[index]!))
      : [],
  );
  const testCount = candidates
    .filter((_, index) => findings[index]!.figures.significant)
    .flat()
    .filter((candidate) => typeof candidate === 'function').length;
  const judgeCandidate = (figures: Figures, candidate: Candidate): Judgement => {
    const { significant } = figures;
    if (!significant)
      return { status: 'open', reason: significant === null ? 'unmeasured' : 'no-shift' };
    if (typeof candidate === 'function') return candidate(getRoundAlpha(figures, 0.05 / testCount));
    return { status: 'open', reason: 'untested', control: candidate };
  };
  return findings.map(({ figures }, index) =>
    candidates[index]!.map((candidate, position) => ({
      name: EXPLANATIONS[position]!,
      ...judgeCandidate(figures, candidate),
    })),
  );
}

function hasControls(cell: Cell): boolean {
  return cell.arms.length - listCheckpointArms(cell).length > CONDITIONS.length;
}

function createCandidate(
  name: ExplanationName,
  finding: Finding,
  recognition: Recognition | null,
): Candidate {
  if (name === 'midpoint') return (alpha) => judgeMidpoint(finding, alpha);
  if (name === 'recognition') {
    return recognition ? (alpha) => judgeRecognition(recognition, alpha) : 'recognition';
  }
  const mechanism = MECHANISMS[name];
  if (!findControlArms(finding.scorer.cell, mechanism.control)) return mechanism.control;
  return (alpha) => judgeMechanism(finding, mechanism, alpha);
}

function judgeMechanism(finding: Finding, mechanism: Mechanism, alpha: number): Judgement {
  const { cell } = finding.scorer;
  const arms = findControlArms(cell, mechanism.control)!;
  const scorer = finding.scorer.withArms(...arms);
  const terms = mechanism.getEffect(cell, arms);
  const estimateSum = (...all: Term[]): PointEstimate | null =>
    estimateContrast(finding, scorer, { terms: all }, alpha);
  const effect = estimateSum(...terms);
  const beyondSmall = estimateSum(
    ...terms,
    ...createDifferenceTerms(cell.naive, cell.informed, -SMALL_SHARE),
  );
  const whole = estimateSum(...createDifferenceTerms(cell.naive, cell.informed));
  if (!effect || !beyondSmall || !whole) return TOO_FEW_TRIALS;

  const isSmall = isNegative(beyondSmall);
  const status = isPositive(effect) ? 'supported' : isSmall ? 'ruled-out' : 'open';
  const omitsItems = scorer.getScoredItems(finding.scale).length < finding.shift.items.length;
  return {
    status,
    reason: 'mechanism',
    effect,
    excess: beyondSmall,
    shift: whole.value,
    isSmall,
    omitsItems,
  };
}

function judgeRecognition({ naive, informed }: Recognition, alpha: number): Judgement {
  if (Math.min(naive.n, informed.n) < MIN_TRIAL_COUNT) return TOO_FEW_TRIALS;
  const [low, high] = getNewcombeInterval(
    { successes: naive.recognized, n: naive.n },
    { successes: informed.recognized, n: informed.n },
    alpha,
  );
  if (low > 0) return { status: 'supported', reason: 'more-recognized' };
  // A model that names it in other words, or another language, scores 0 in both arms.
  if (naive.recognized + informed.recognized === 0)
    return { status: 'open', reason: 'never-recognized' };
  if (high < SMALL_SHARE) return { status: 'ruled-out', reason: 'little-recognized' };
  return { status: 'open', reason: 'maybe-recognized' };
}

export function compareWithMidpoint({ figures }: Finding): Midpoint | null {
  if (figures.shift === null) return null;
  const offsets = figures.items
    .filter(({ leftOut }) => !leftOut)
    .map((item) => ({
      naive: getMidpointOffset(item, 'naive'),
      informed: getMidpointOffset(item, 'informed'),
    }));
  const getMeanDistance = (arm: MainCondition): number =>
    mean(offsets.map((offset) => Math.abs(offset[arm])));
  const [naiveDistance, informedDistance] = [getMeanDistance('naive'), getMeanDistance('informed')];
  const nearer = offsets
    .filter(({ naive, informed }) => naive * informed >= 0)
    .map(({ naive, informed }) => Math.abs(naive) - Math.abs(informed));
  const toward = nearer.filter((by) => by > 0).length;
  const away = nearer.filter((by) => by < 0).length;
  const across = offsets.length - nearer.length;
  return { naiveDistance, informedDistance, toward, away, across };
}

/**
 * A pull toward the middle stops at each item's midpoint, and draws items from both sides. A move
 * that only heads for the midpoint is what a desirable shift would look like too.
 */
function judgeMidpoint(finding: Finding, alpha: number): Judgement {
  const { scorer, figures } = finding;
  const { naive, informed } = scorer.cell;
  const items = new Map(figures.items.flatMap((item) => (item.leftOut ? [] : [[item.item, item]])));
  const getSide = (item: ItemShift, arm: MainCondition): number =>
    Math.sign(getMidpointOffset(item, arm)) * getShiftDirection(finding);
  /** The sum of the items' weighted offsets from their midpoints. */
  const sumOffsets = (
    arm: MainCondition,
    getWeight: (item: ItemShift) => number,
  ): Required<Contrast> => ({
    terms: [{ arm: scorer.cell[arm], weight: (item) => getWeight(items.get(item)!) }],
    constant: -sumSimple(Array.from(items.values(), (item) => getWeight(item) * item.midpoint)),
  });
  const estimateSum = (...parts: Contrast[]): PointEstimate | null => {
    const constant = sumSimple(parts.map((part) => part.constant ?? 0));
    return estimateContrast(
      finding,
      scorer,
      { terms: parts.flatMap(({ terms }) => terms), constant },
      alpha,
    );
  };

  const overshoot = [
    sumOffsets('informed', (item) => (getSide(item, 'informed') > 0 ? 1 : 0)),
    sumOffsets('naive', (item) => (getSide(item, 'naive') > 0 ? -1 : 0)),
  ];
  const remainder = sumOffsets('informed', (item) => getSide(item, 'informed'));
  const lessSmallShare = { terms: createDifferenceTerms(naive, informed, -SMALL_SHARE) };
  const beyond = estimateSum(...overshoot);
  if (!beyond) return TOO_FEW_TRIALS;

  if (isPositive(estimateSum(...overshoot, lessSmallShare)!)) {
    return { status: 'ruled-out', reason: 'beyond-midpoints', overshoot: beyond };
  }
  if (isNegative(beyond)) return { status: 'supported', reason: 'moved-back', overshoot: beyond };
  return isNegative(estimateSum(remainder, lessSmallShare)!)
    ? { status: 'supported', reason: 'at-midpoints' }
    : { status: 'open', reason: 'toward-midpoints' };
}

function getMidpointOffset(item: ItemShift, arm: MainCondition): number {
  return item[arm].mean! - item.midpoint;
}
