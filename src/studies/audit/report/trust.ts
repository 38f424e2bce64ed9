/** Whether the prompt can be trusted. Only a passed gate says yes: finding no shift does not. */
import { formatNumber, formatQuantity, joinSentences, toSentence } from '../../../report/format.ts';
import type { Comparison } from './audit-report.ts';
import { summarizeDrifts } from './drift.ts';
import { isShiftExpectation, type ExpectationResult } from './expectations.ts';
import { describeReaderFault } from './judging.ts';
import type { AuditNote } from './notes.ts';
import { createRunVerdict, isWithinLossBounds, type Verdict } from './verdicts.ts';

/** From worst to best. */
const STATUSES = [
  'gate-failed',
  'gate-undecided',
  'biased',
  'drifts',
  'not-measurable',
  'doubtful',
  'no-data',
  'unconfirmed',
  'pinned',
  'not-established',
  'trusted',
] as const;

export type TrustStatus = (typeof STATUSES)[number] | 'unfinished';

export interface Trust {
  status: TrustStatus;
  /** The first sentence of the verdict. */
  text: string;
  /** The ids of the comparisons, worst first. */
  worstFirst: string[];
}

export interface TrustFacts {
  complete: boolean;
  provisional: boolean;
  comparisons: Comparison[];
  expectations: ExpectationResult[];
  passed: boolean | null;
  /** The study's `reply.field`. */
  replyField: string | undefined;
}

export interface RankedComparison {
  comparison: Comparison;
  status: (typeof STATUSES)[number];
  /** Its worst expectation that did not pass. */
  failure: ExpectationResult | undefined;
}

const TEXTS: Record<TrustStatus, string> = {
  'gate-failed': 'Do not trust this prompt yet: it fails its gate.',
  'gate-undecided': 'Do not trust this prompt yet: its gate could not be decided, and so fails.',
  biased:
    "Do not take this prompt's scores at face value: they depend on how the questions are asked.",
  drifts: 'Do not rely on this prompt in long conversations: the persona drifts.',
  'not-measurable': 'No verdict on this prompt: it is not measurable.',
  doubtful: 'Trust is not established: the scores may depend on how the questions are asked.',
  'no-data': 'No verdict on this prompt: too few answers could be scored.',
  unconfirmed: 'Trust is not established: this run needs confirming, as its notes explain.',
  pinned:
    'Trust is not established: the scores sit at an end of the scale, where no shift can show.',
  'not-established':
    'Trust is not established: no shift was found, but no expectation limits its size.',
  trusted: 'This prompt can be trusted within the limits that you set: it passes its gate.',
  unfinished: 'No verdict yet: the run is not finished.',
};

/** Worst first: by status, then by the share of its scale that the score moves. */
export function rankComparisons({ comparisons, expectations }: TrustFacts): RankedComparison[] {
  const byComparison = Map.groupBy(expectations, ({ comparison }) => comparison);
  const getSeverity = ({ status, failure }: RankedComparison): number =>
    // A failed check fails the gate too, if there is one.
    STATUSES.indexOf(status === 'not-measurable' && failure ? 'gate-undecided' : status);
  const getSize = ({
    comparison: { shift, drift, range },
    status,
    failure,
  }: RankedComparison): number => {
    const isDrift = status === 'drifts' || failure?.name === 'driftWithin';
    const changes = isDrift ? drift.map(({ change }) => change) : [shift];
    return Math.max(...changes.map((each) => Math.abs(each ?? 0))) / (range[1] - range[0] || 1);
  };
  return comparisons
    .map((comparison) => {
      const own = byComparison.get(comparison.id) ?? [];
      const failure =
        own.find(({ status }) => status === 'outside') ??
        own.find(({ status }) => status === 'cannot-check') ??
        own.find(({ status }) => status !== 'pass');
      return { comparison, failure, status: getStatus(comparison, own, failure) };
    })
    .sort((a, b) => getSeverity(a) - getSeverity(b) || getSize(b) - getSize(a));
}

function getStatus(
  comparison: Comparison,
  expectations: ExpectationResult[],
  failure: ExpectationResult | undefined,
): RankedComparison['status'] {
  const { measurable, significant, driftVerdict, verdict, naive, informed, notes } = comparison;
  const hasExpectation = (name: string): boolean => expectations.some((each) => each.name === name);
  const isLimited = expectations.some(isShiftExpectation);
  if (measurable === false) return 'not-measurable';
  if (failure) return failure.status === 'outside' ? 'gate-failed' : 'gate-undecided';
  const hasNote = (...kinds: AuditNote['kind'][]): boolean =>
    notes.some(({ kind }) => kinds.includes(kind));
  // The server may have caused the shift.
  if (hasNote('repeat-penalty')) return 'unconfirmed';
  const isShifted = significant && !isLimited;
  const isDoubtful = isWithinLossBounds(comparison) || hasNote('unequal-variances');
  if (isShifted && !isDoubtful) return 'biased';
  if (driftVerdict?.kind === 'drifts' && !hasExpectation('driftWithin')) return 'drifts';
  if (isShifted) return 'doubtful';
  if (verdict.kind === 'no-data' || driftVerdict?.kind === 'no-data') return 'no-data';
  if (hasNote('not-checked', 'copies')) return 'unconfirmed';
  if (naive.pinned && naive.pinned === informed.pinned && !hasExpectation('scoreWithin'))
    return 'pinned';
  return isLimited ? 'trusted' : 'not-established';
}

export function createTrust(facts: TrustFacts, ranked: RankedComparison[]): Trust {
  const worst = ranked[0]?.status ?? 'no-data';
  const isDecided = worst === 'gate-failed' || worst === 'not-measurable';
  const status = isDecided || (facts.complete && !facts.provisional) ? worst : 'unfinished';
  const isPartial = status === 'not-measurable' && ranked.some((each) => each.status !== status);
  const text = isPartial
    ? `No verdict on this prompt with ${ranked[0]!.comparison.model}: it is not measurable.`
    : TEXTS[status];
  return { status, text, worstFirst: ranked.map(({ comparison }) => comparison.id) };
}

/** What follows `Trust.text`: the gate, then the size of what was found, worst first. */
export function createAuditVerdict(
  { expectations, passed }: TrustFacts,
  { status }: Trust,
  ranked: RankedComparison[],
): Verdict {
  const comparisons = ranked.map(({ comparison }) => comparison);
  const shifts = createRunVerdict(comparisons);
  const [worst] = ranked;
  const isDriftFirst = worst?.status === 'drifts' || worst?.failure?.name === 'driftWithin';
  const drift = isDriftFirst && worst.comparison.measurable !== false && worst.comparison;
  const failedCount = expectations.filter((each) => each.status !== 'pass').length;
  const shifted = comparisons.find(({ significant }) => significant);
  const fault = worst?.comparison.measurable !== false && worst?.comparison.readerFault;
  const cause = fault && status !== 'trusted' && describeReaderFault(fault);
  const text = joinSentences(
    status !== 'unfinished' && worst?.failure && describeFailure(worst.failure, worst, failedCount),
    passed && status !== 'trusted' && 'The gate passes, but does not test for this.',
    drift && `On ${drift.label} with ${drift.model}: ${drift.driftVerdict!.text}`,
    shifts.text,
    cause && !shifts.text.includes(cause) && cause,
    shifted && describeWorstItem(shifted),
    (!drift || comparisons.length > 1) && summarizeDrifts(comparisons),
  );
  return { kind: shifts.kind, text };
}

function describeFailure(
  failure: ExpectationResult,
  { comparison }: RankedComparison,
  failedCount: number,
): string {
  const { label, model, status, name, message } = failure;
  const outcome = status === 'outside' ? 'fails' : 'is undecided';
  // The sentences that follow give the size of a shift or a drift, and the cause of a failed check.
  const isRepeated =
    comparison.measurable === false ||
    (status !== 'cannot-check' && (isShiftExpectation(failure) || name === 'driftWithin'));
  return joinSentences(
    `The expectation "${label}" ${outcome} with ${model}` +
      (failedCount > 1
        ? `, and ${formatQuantity(failedCount - 1, 'other does', 'others do')} not pass.`
        : '.'),
    !isRepeated && message,
  );
}

/** The item that moves furthest in the direction of the shift. False if several tie. */
function describeWorstItem({ items, shift }: Comparison): string | false {
  const [first, second] = items
    .map((item) => ({ ...item, size: (item.shift ?? 0) * Math.sign(shift!) }))
    .sort((a, b) => b.size - a.size);
  return (
    !!second &&
    first!.size - second.size > 1e-9 &&
    `Item ${first!.item + 1} moves most, by ${formatNumber(first!.size)} points: "${toSentence(first!.text)}"`
  );
}
