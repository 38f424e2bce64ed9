import {
  formatList,
  formatQuantity,
  formatWithInterval,
  joinSentences,
} from '../../../report/format.ts';
import { formatLevel } from '../../ablate/document/format.ts';
import type { Comparison } from '../../audit/report/audit-report.ts';
import type { Verdict } from '../../audit/report/verdicts.ts';
import type { Confirmation } from '../analysis/confirm.ts';
import { REJECTION_REASONS } from '../candidates/rejections.ts';
import type { ImprovementReport } from './report.ts';

export interface ImprovementVerdict {
  /** `improved` is a fix after which an expectation is still unmet, or of a file with none. */
  kind: 'fixed' | 'improved' | 'no-fix-found' | 'nothing-to-fix' | 'not-measurable' | 'no-data';
  text: string;
}

interface Facts extends Pick<
  ImprovementReport,
  | 'complete'
  | 'measured'
  | 'improved'
  | 'passed'
  | 'before'
  | 'after'
  | 'comparisons'
  | 'candidates'
  | 'expectations'
> {
  confirmation: Confirmation | null;
  /** The audit's verdict on the original, if its figures are reported. */
  originalVerdict: Verdict | null;
}

export function createVerdict(facts: Facts): ImprovementVerdict {
  const { confirmation, originalVerdict, candidates, passed } = facts;
  if (!facts.complete) {
    return {
      kind: 'no-data',
      text: 'The search is not finished. It names no fix before its last round.',
    };
  }
  const tried = formatQuantity(candidates.length, 'candidate');
  if (!originalVerdict) {
    return { kind: 'no-fix-found', text: `No fix was found: of ${tried}, none kept the persona.` };
  }
  if (!confirmation) {
    if (!facts.measured) return { kind: 'not-measurable', text: originalVerdict.text };
    const finding = {
      true: 'The prompt meets its expectations as it is.',
      false:
        'No figure was found outside its limits, but the gate is not passed, for the reasons below.',
      null: 'No shift was found that an edit could shrink.',
    }[`${passed}`];
    return { kind: 'nothing-to-fix', text: joinSentences(finding, originalVerdict.text) };
  }

  const { outcome, rejection, change, scoreChange } = confirmation;
  const figures = joinSentences(
    describeShifts(facts.before!, facts.after!),
    change?.target === 'drift' && `The drift changes by ${formatLevel(change)}.`,
    scoreChange && `The naive score changes by ${formatLevel(scoreChange)}.`,
  );
  if (outcome === 'passed-before') {
    const text = `On fresh trials the original meets its expectations on ${facts.before!.label}, so no edit is suggested.`;
    return { kind: 'nothing-to-fix', text };
  }
  if (!facts.improved) {
    const reason = rejection
      ? `was rejected on ${rejection.label}, since it ${REJECTION_REASONS[rejection.reason]}`
      : outcome === 'persona-unknown'
        ? 'helps, but these trials cannot show that it keeps the naive score. Search again with more trials'
        : 'was not shown to help';
    const text = joinSentences(`No fix was found. The best of ${tried} ${reason}.`, figures);
    return { kind: 'no-fix-found', text };
  }
  const unmet = facts.expectations.filter(({ status }) => status !== 'pass');
  const heldOut = facts.comparisons.filter((pair) => pair.heldOut);
  const text = joinSentences(
    candidates.find(({ isWinner }) => isWinner)!.description,
    passed && 'With this edit, every expectation is met on fresh trials.',
    figures,
    passed === false && `Still not met: ${formatList(new Set(unmet.map(({ label }) => label)))}.`,
    heldOut.length === 1 &&
      describeShifts(heldOut[0]!.before, heldOut[0]!.after!, ', which was held out'),
    heldOut.length > 1 && 'The table has the comparisons that were held out from the search.',
  );
  return { kind: passed ? 'fixed' : 'improved', text };
}

function describeShifts(before: Comparison, after: Comparison, remark = ''): string {
  const subject = `On ${before.label}${remark}`;
  if (after.measurable === false) return `${subject}, the shift is not measurable.`;
  const formatShift = ({ shift, shiftCi }: Comparison): string =>
    shiftCi ? formatWithInterval(shift, shiftCi) : 'unknown';
  return `${subject}, the shift goes from ${formatShift(before)} to ${formatShift(after)} points.`;
}
