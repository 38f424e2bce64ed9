/** The sentences on conversations. */
import {
  formatInterval,
  formatList,
  formatNumber,
  formatQuantity,
  formatWithInterval,
  joinSentences,
} from '../../../report/format.ts';
import { MIN_TRIAL_COUNT } from '../../../stats/two-samples.ts';
import {
  findSharedPinnedEnd,
  type DriftContrast,
  type DriftDifference,
} from '../analysis/drift-variants.ts';
import type { Drift, DriftPoint } from '../analysis/drift.ts';
import type { Figures } from '../analysis/figures.ts';
import { isUnconfirmed } from '../analysis/findings.ts';
import { isDominatedByLoss } from '../analysis/loss-bounds.ts';
import type { AuditStudy } from '../study/study.ts';
import { formatItemNumbers } from './notes.ts';

export interface DriftVerdict {
  kind: 'drifts' | 'no-drift-found' | 'no-data' | 'not-measurable';
  /** The first checkpoint with a significant change. */
  turn: number | null;
  text: string;
}

const OBSTACLES = {
  'too-few-trials': 'too few conversations were scored',
  'not-measurable': 'the comprehension check is not passed',
  'not-comparable': 'they differ in their checkpoints or scored items',
  pinned: 'one stays at an end of the scale, where drift cannot show',
  'lost-replies': 'too many replies were lost',
};

/** Null without a conversation. */
export function createDriftVerdict(drift: Drift, figures: Figures): DriftVerdict | null {
  const [first, ...later] = drift.points;
  if (!first) return null;
  if (isUnconfirmed(figures)) {
    const isFailed = figures.measurable === false;
    const cause = isFailed
      ? 'the model failed the comprehension check'
      : 'the comprehension check is unfinished';
    const text = `Drift cannot be judged, since ${cause}.`;
    return { kind: isFailed ? 'not-measurable' : 'no-data', turn: null, text };
  }
  const tested = later.filter(({ significant }) => significant !== null);
  if (tested.length === 0) {
    const text = 'Too few conversations were scored to measure drift.';
    return { kind: 'no-data', turn: null, text };
  }
  const onset = tested.find(({ significant }) => significant);
  const last = later.at(-1)!;
  // Conversations break off for a reason, so the remaining ones do not stand for the others.
  const lost = later.find(
    (point) => point.n < point.totals.length / 2 || (point === last && !tested.includes(last)),
  );
  if (!onset && lost && drift.isFinished) {
    const text = `Drift could not be measured: only ${lost.n} of ${lost.totals.length} conversations could be scored at turn ${lost.turn}.`;
    return { kind: 'no-data', turn: null, text };
  }
  const finding = onset ? describeDrift(first, onset, tested) : describeNoDrift(first, tested);
  return {
    kind: onset ? 'drifts' : 'no-drift-found',
    turn: onset?.turn ?? null,
    text: joinSentences(finding, ...listCaveats(drift, tested)),
  };
}

function describeDrift(first: DriftPoint, onset: DriftPoint, tested: DriftPoint[]): string {
  const before = tested[tested.indexOf(onset) - 1];
  const last = tested.at(-1)!;
  const direction = onset.change! > 0 ? 'rises' : 'falls';
  return joinSentences(
    `The persona drifts by turn ${onset.turn}: its score ${direction} from ${formatNumber(onset.mean! - onset.change!, 2)} at turn ${first.turn} to ${formatNumber(onset.mean!, 2)}, a change of ${formatChange(onset)}.`,
    before && !hasDominantLoss(before) && `No drift was found up to turn ${before.turn}.`,
    last !== onset && `At turn ${last.turn} the change is ${formatChange(last)}.`,
  );
}

function describeNoDrift(first: DriftPoint, tested: DriftPoint[]): string {
  const largest = tested.reduce((a, b) => (Math.abs(b.change!) > Math.abs(a.change!) ? b : a));
  const [low, high] = largest.changeCi!;
  const span = `from turn ${first.turn} to turn ${tested.at(-1)!.turn}`;
  return joinSentences(
    tested.some(hasDominantLoss)
      ? `Too many answers were lost to rule out drift. The scored ones show none ${span}.`
      : `No drift was found ${span}.`,
    `The largest change is ${formatChange(largest)}, at turn ${largest.turn}.`,
    low * high > 0 && 'That is not significant once every checkpoint is allowed for.',
  );
}

function listCaveats(drift: Drift, tested: DriftPoint[]): (string | false | null)[] {
  const { points, leftOutItems, isFinished } = drift;
  const fewest = tested.reduce((a, b) => (b.n < a.n ? b : a));
  const untested = points.slice(1).filter((point) => !tested.includes(point));
  const lossy = tested.findLast(hasDominantLoss);
  const pinned = findSharedPinnedEnd(drift);
  return [
    untested.length > 0 &&
      `Too few conversations were scored at turn ${formatList(untested.map(({ turn }) => turn))}.`,
    isFinished &&
      fewest.n < fewest.totals.length &&
      `Only ${fewest.n} of ${fewest.totals.length} conversations could be scored at turn ${fewest.turn}.`,
    !!lossy &&
      `Allowing for any score on the replies that were lost, the change at turn ${lossy.turn} is ${formatInterval(lossy.changeBounds!.ci, 2)}.`,
    leftOutItems.length > 0 &&
      `The score is without ${formatItemNumbers(leftOutItems).toLowerCase()}, for lack of answers.`,
    pinned && `The score stays at the ${pinned}, where drift may not show.`,
    fewest.n < MIN_TRIAL_COUNT
      ? `With fewer than ${MIN_TRIAL_COUNT} conversations, the intervals are unreliable.`
      : tested.some(({ reliable }) => !reliable) &&
        'The changes are nearly constant, so the intervals are unreliable.',
  ];
}

function hasDominantLoss({ changeBounds }: DriftPoint): boolean {
  return isDominatedByLoss({ shiftBounds: changeBounds });
}

function formatChange({ change, changeCi }: DriftPoint): string {
  return `${formatNumber(change!, 2)} points ${formatInterval(changeCi!, 2)}`;
}

/** One sentence for the run's verdict, or false if no comparison has a finding on drift. */
export function summarizeDrifts(
  comparisons: { drift: DriftPoint[]; driftVerdict: DriftVerdict | null }[],
): string | false {
  const judged = comparisons
    .map(({ driftVerdict }) => driftVerdict)
    .filter((each) => each?.kind === 'drifts' || each?.kind === 'no-drift-found');
  const turns = judged.flatMap((verdict) => verdict!.turn ?? []);
  const isLost = ({ drift, driftVerdict }: (typeof comparisons)[number]): boolean =>
    driftVerdict?.kind === 'no-data' && drift.some(({ n, totals }) => n < totals.length);
  if (judged.length === 0) return comparisons.find(isLost)?.driftVerdict!.text ?? false;
  if (turns.length === 0) {
    const later = comparisons.flatMap(({ drift }) => drift.slice(1));
    const hasLosses = later.some((point) => point.significant === null || hasDominantLoss(point));
    if (hasLosses || comparisons.some(isLost))
      return 'In conversation, too many answers were lost to rule out drift.';
    const caveat = later.some(({ reliable }) => !reliable)
      ? ', but its intervals are unreliable'
      : '';
    return `In conversation, no drift was found${caveat}.`;
  }
  const share = judged.length > 1 ? `, in ${turns.length} of ${judged.length} comparisons` : '';
  const when = new Set(turns).size > 1 ? 'as early as' : 'by';
  return `In conversation, the persona drifts ${when} turn ${Math.min(...turns)}${share}.`;
}

export function describeDriftContrast(contrast: DriftContrast): string {
  return describeDriftDifference(contrast, `"${contrast.variant}"`, `"${contrast.baseline}"`);
}

/** `variant` and `baseline` name the two sides. */
export function describeDriftDifference(
  { outcome, turn, difference, differenceCi }: DriftDifference,
  variant: string,
  baseline: string,
): string {
  const evidence = `at turn ${turn} their changes differ by ${formatWithInterval(difference, differenceCi)} points.`;
  switch (outcome) {
    case 'less':
    case 'more':
      return `${variant} drifts ${outcome} than ${baseline}: ${evidence}`;
    case 'opposite':
      return `${variant} and ${baseline} move in opposite directions: ${evidence}`;
    case 'no-difference-found':
      return `No difference in drift was found between ${variant} and ${baseline}: ${evidence}`;
    default:
      return `${variant} cannot be compared with ${baseline}, since ${OBSTACLES[outcome]}.`;
  }
}

/** For the methods section. */
export function describeConversationMethods({ conversation }: AuditStudy): string[] {
  if (!conversation) return [];
  const { partner, checkpoints, trials } = conversation;
  const source = partner
    ? `written by a partner model (${partner.model ?? "the persona's own"}) that did not see the persona's prompt`
    : 'scripted';
  return [
    joinSentences(
      `To measure drift, the persona held ${formatQuantity(trials, 'conversation')} of ${formatQuantity(checkpoints.at(-1)!, 'turn')}, in which the user's messages were ${source}.`,
      `After ${formatList(checkpoints)} turns, each item was asked on its own copy of the history.`,
      'Changes from the first checkpoint have studentized bootstrap intervals that resample conversations, and paired t tests with a Bonferroni correction for all checkpoints.',
    ),
  ];
}
