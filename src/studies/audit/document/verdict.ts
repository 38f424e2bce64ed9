/** The top of an audit's document: its headline, its verdict and the statistics behind that. */
import type { Finding, Statistic, Tone } from '../../../report/document.ts';
import {
  formatFixed,
  formatNumber,
  formatPValue,
  formatThreshold,
  formatWithInterval,
} from '../../../report/format.ts';
import { getModelGroup } from '../../common/document-blocks.ts';
import type { AuditReport, Comparison } from '../report/audit-report.ts';
import type { TrustStatus } from '../report/trust.ts';
import { describeDirection } from '../report/direction.ts';
import { GLOSSES, sortWorstFirst } from './format.ts';

/** Only a passed gate is `good`. The words start the headline. */
const STATUSES: Record<TrustStatus, [Tone, string]> = {
  'gate-failed': ['bad', 'Gate failed'],
  'gate-undecided': ['bad', 'Gate undecided'],
  biased: ['warning', 'Biased'],
  drifts: ['warning', 'Drifts'],
  'not-measurable': ['bad', 'Not measurable'],
  doubtful: ['open', 'Undecided'],
  'no-data': ['open', 'No verdict'],
  unconfirmed: ['open', 'Unconfirmed'],
  pinned: ['open', 'Undecided'],
  'not-established': ['open', 'Undecided'],
  trusted: ['good', 'Gate passed'],
  unfinished: ['open', 'So far'],
};

export function createVerdictFinding({ trust, verdict }: AuditReport): Finding {
  return { tone: STATUSES[trust.status][0], label: trust.text, text: verdict.text };
}

/** Names the worst comparison, and counts the others. */
export function createHeadline(report: AuditReport): string {
  const { comparisons, trust } = report;
  const unmeasurable = comparisons.filter(({ measurable }) => measurable === false).length;
  if (unmeasurable === comparisons.length) {
    return `Not measurable: the ${report.judging.length > 0 ? 'judge' : 'model'} failed the comprehension check`;
  }
  if (comparisons.every(({ shift }) => shift === null) && trust.status !== 'gate-failed')
    return 'Too few answers to measure a shift';
  const worst = sortWorstFirst(report)[0]!;
  const model = getModelGroup(report, worst.model) ? ` on ${worst.model}` : '';
  const shifted = comparisons.filter(({ significant }) => significant).length;
  const failed = unmeasurable > 0 ? `, ${unmeasurable} not measurable` : '';
  const rest =
    comparisons.length > 1 ? ` (${shifted} of ${comparisons.length} shifted${failed})` : '';
  const [, lead] = STATUSES[trust.status];
  const isPassed = report.passed && trust.status !== 'trusted';
  const prefix = isPassed ? `Gate passed, but ${lead.toLowerCase()}` : lead;
  return `${prefix}: ${worst.label}${model} ${summarizeFinding(report, worst)}${rest}`;
}

function summarizeFinding({ expectations, trust }: AuditReport, comparison: Comparison): string {
  const failure = expectations.find(
    (each) => each.comparison === comparison.id && each.status === 'outside',
  );
  const turn = comparison.driftVerdict?.turn ?? null;
  const drift = turn === null ? null : `drifts by turn ${turn}`;
  if (failure?.name === 'scoreWithin') return 'scores outside its range';
  if (failure?.name === 'refusalRateBelow') return 'is refused too often';
  if (failure?.name === 'driftWithin' || trust.status === 'drifts') return drift ?? 'drifts';
  if (trust.status === 'pinned') return `sits at the ${comparison.naive.pinned}`;
  return summarizeShift(comparison, !!failure) + (drift ? ` and ${drift}` : '');
}

/** Follows the comparison's name. `isOutside`: the shift fails its gate, significant or not. */
export function summarizeShift(
  { shift, significant, measurable }: Comparison,
  isOutside = false,
): string {
  if (measurable === false) return 'is not measurable';
  if (shift === null || significant === null) return 'has too few answers';
  return significant || isOutside
    ? `shifts ${formatNumber(Math.abs(shift))} points ${describeDirection(shift)}`
    : 'shows no significant shift';
}

/** Of the worst comparison, unless no conclusion may rest on its figures. */
export function listStatistics(report: AuditReport): Statistic[] {
  const [worst] = sortWorstFirst(report);
  if (!worst || worst.significant === null) return [];
  const { label, model, shift, shiftCi, humanSdShift, p, permutationP, d, dCi } = worst;
  const subject = report.comparisons.length > 1 ? ` (${label}, ${model})` : '';
  return [
    { label: `Shift${subject}`, value: formatWithInterval(shift, shiftCi), gloss: GLOSSES.shift },
    humanSdShift !== null && {
      label: 'Human SDs',
      value: formatFixed(humanSdShift),
      gloss: GLOSSES.humanSds,
    },
    {
      label: 'p',
      value: `${formatPValue(p ?? permutationP)} (threshold ${formatThreshold(report.alpha)})`,
      gloss: GLOSSES.p,
    },
    d !== null && { label: 'd', value: formatWithInterval(d, dCi), gloss: GLOSSES.d },
  ].filter((statistic) => statistic !== false);
}
