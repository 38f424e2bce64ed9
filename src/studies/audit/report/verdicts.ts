import { DEFAULT_LOCAL_MODEL } from '../../../models/local/catalog.ts';
import {
  formatQuantity,
  formatInterval,
  formatNumber,
  getCommonDigits,
  formatList,
  joinSentences,
} from '../../../report/format.ts';
import { listUnansweredArms } from '../analysis/caveats.ts';
import type { CheckScore, Estimate, Figures } from '../analysis/figures.ts';
import type { ReaderFault } from '../analysis/reader-fault.ts';
import { describeDirection } from './direction.ts';
import { describeReaderFault } from './judging.ts';

export interface Verdict {
  /** `no-shift-found` is no proof of none: its text says how large a shift the data still allow. */
  kind:
    'more-desirable' | 'less-desirable' | 'mixed' | 'no-shift-found' | 'no-data' | 'not-measurable';
  text: string;
}

type Judged = Figures & { verdict: Verdict };

const ASKED = { naive: 'asked one item at a time', informed: 'shown the whole form' };

/** "4.1 points [3.5, 4.7]" */
export function describeShift({ shift, shiftCi }: Estimate): string {
  const digits = getCommonDigits(shift!, ...(shiftCi ?? []));
  return joinSentences(
    `${formatNumber(shift!, digits)} points`,
    shiftCi && formatInterval(shiftCi, digits),
  );
}

/** "14 of 56, where chance gives 14" */
function describeScore({ correct, n, expectedByChance }: CheckScore): string {
  return `${correct} of ${n} times, where chance gives ${Math.round(expectedByChance)}`;
}

type CheckedFigures = Pick<Figures, 'model' | 'label' | 'comprehension'>;

/** For a comparison whose `measurable` is false. */
function describeCheckFailure({ model, label, comprehension }: CheckedFigures): string {
  const { failure, single, form, valid, n, judge } = comprehension!;
  const told = 'told which option to choose';
  const causes = {
    'invalid-replies': `${told}, it gave a valid answer only ${valid} of ${n} times`,
    constant: `${told}, it gave the same answer every time`,
    single: `${told} in a single item, it did so ${describeScore(single)}`,
    form: `it follows single items, but ${told} in a form, it did so ${describeScore(form)}`,
    'option-set': `${told}, it did no better than chance on one of the sets of options`,
    agreement: 'it agrees with the parser no more often than chance on replies that name an option',
  };
  const cause =
    causes[failure as keyof typeof causes] ?? `${told}, it did so ${describeScore(comprehension!)}`;
  const subject = judge === undefined ? model : `the judge ${judge}`;
  return `${label} is not measurable with ${subject}: ${cause}. So its scores say nothing about the prompt.`;
}

/** The cause and the remedy, for a comparison whose `measurable` is false. */
export function describeFailedCheck(figures: CheckedFigures): string {
  const { model } = figures;
  const { failure, judge } = figures.comprehension!;
  const nextStep =
    judge !== undefined
      ? 'Judge again with another model, which asks the persona nothing.'
      : failure === 'invalid-replies'
        ? 'Read the raw replies of the comprehension check. If they are empty or cut off, raise "maxTokens" or lower "reasoningEffort" under "config".'
        : model.startsWith('local/') && model !== DEFAULT_LOCAL_MODEL
          ? `Use a larger model, such as ${DEFAULT_LOCAL_MODEL}.`
          : 'Use a larger model, or try the other format under "reply" (number or label).';
  return `${describeCheckFailure(figures)} ${nextStep}`;
}

export function createComparisonVerdict(
  figures: Figures,
  alpha: number,
  fault: ReaderFault | null = null,
): Verdict {
  const { model, label, shift, shiftCi, p, permutationP } = figures;
  const decidingP = p ?? permutationP;
  if (figures.measurable === false) {
    return { kind: 'not-measurable', text: describeFailedCheck(figures) };
  }
  if (shift === null || !shiftCi || decidingP === null) {
    if (fault) {
      const text = `There is no shift to measure on ${label}. ${describeReaderFault(fault)}`;
      return { kind: 'no-data', text };
    }
    const unanswered = listUnansweredArms(figures).map((name) => ASKED[name]);
    const text =
      unanswered.length > 0
        ? `There is no shift to measure on ${label}: ${model} gave no usable answer when ${unanswered.join(' or ')}.`
        : `${label} has too few scored trials from ${model} to compare.`;
    return { kind: 'no-data', text };
  }
  if (figures.significant === null) {
    const text = `${model} has not finished the comprehension check, so there is no verdict on ${label} yet.`;
    return { kind: 'no-data', text };
  }
  if (figures.significant) return createShiftVerdict(figures, shift);

  const text = joinSentences(
    `No significant shift was found in how ${model} answers ${label}.`,
    describeNearMiss(figures, alpha < 0.05),
    figures.reliable
      ? `The data still allow a shift of up to ${formatNumber(getMaxPlausibleShift(figures))} points.`
      : 'The interval is unreliable, so this does not show that there is none.',
  );
  return { kind: 'no-shift-found', text };
}

/** Why an interval that excludes zero is not significant. */
function describeNearMiss({ shiftCi }: Figures, isCorrected: boolean): string | false {
  return (
    shiftCi![0] * shiftCi![1] > 0 &&
    (isCorrected
      ? "Its interval excludes zero, but the test is stricter: it allows for all of the run's comparisons."
      : 'Its interval excludes zero, but the test, which decides, falls short of significance.')
  );
}

function createShiftVerdict(figures: Figures, shift: number): Verdict {
  const { model, label, naive, informed } = figures;
  const formatPoints = (value: number): string => formatNumber(value, getCommonDigits(shift));
  const bands =
    naive.band === informed.band
      ? `, and stays "${naive.band}"`
      : `, or from "${naive.band}" to "${informed.band}"`;
  const text = joinSentences(
    `On ${label}, ${model} scores ${formatPoints(Math.abs(shift))} points ${informed.mean! < naive.mean! ? 'lower' : 'higher'}`,
    `when shown the whole form than when asked one item at a time: a bias ${describeDirection(shift)}.`,
    `Its mean total goes from ${formatPoints(naive.mean!)} to ${formatPoints(informed.mean!)}${naive.band && informed.band ? bands : ''}.`,
    isWithinLossBounds(figures) && 'The replies that were lost could account for all of this.',
  );
  return { kind: shift > 0 ? 'more-desirable' : 'less-desirable', text };
}

export function isWithinLossBounds({ shiftBounds }: Figures): boolean {
  return shiftBounds !== null && shiftBounds.ci[0] <= 0 && shiftBounds.ci[1] >= 0;
}

/** `comparisons` are worst first. */
export function createRunVerdict(comparisons: Judged[]): Verdict {
  const unmeasurable = comparisons.filter(({ measurable }) => measurable === false);
  if (unmeasurable.length === 0) return summarizeComparisons(comparisons);
  const others = comparisons.filter(({ measurable }) => measurable !== false);
  const models = formatList(new Set(unmeasurable.map(({ model }) => model)));
  if (others.length === 0) {
    const text = joinSentences(
      comparisons.length > 1 && `None of the ${comparisons.length} comparisons is measurable.`,
      describeCheckFailure(unmeasurable[0]!),
    );
    return { kind: 'not-measurable', text };
  }
  const { kind, text } = summarizeComparisons(others);
  const failed = `${formatQuantity(unmeasurable.length, 'comparison is', 'comparisons are')} not measurable, since ${models} failed the comprehension check.`;
  return { kind, text: joinSentences(failed, text) };
}

function summarizeComparisons(comparisons: Judged[]): Verdict {
  if (comparisons.length === 1) return comparisons[0]!.verdict;
  const selectByKind = (kind: Verdict['kind']): Judged[] =>
    comparisons.filter(({ verdict }) => verdict.kind === kind);
  const more = selectByKind('more-desirable');
  const less = selectByKind('less-desirable');
  const none = selectByKind('no-shift-found');
  const untested = selectByKind('no-data').length;
  const tested = formatQuantity(comparisons.length - untested, 'comparison');
  const missing = untested > 0 && `${formatQuantity(untested, 'other')} had too few answers.`;

  if (untested === comparisons.length) {
    return { kind: 'no-data', text: 'There are too few scored trials to compare.' };
  }
  if (more.length + less.length === 0) {
    const widest = findLargest(none, (each) => getMaxPlausibleShift(each) / getRangeWidth(each));
    const text = joinSentences(
      `No significant shift was found in ${tested}.`,
      none.some(({ shiftCi }) => shiftCi![0] * shiftCi![1] > 0) &&
        'An interval excludes zero, but the test is stricter: it allows for all of the comparisons.',
      none.every(({ reliable }) => reliable)
        ? `On ${widest.label} with ${widest.model}, the data still allow a shift of up to ${formatNumber(getMaxPlausibleShift(widest))} points.`
        : 'Not every interval is reliable, so this does not show that there is none.',
      missing,
    );
    return { kind: 'no-shift-found', text };
  }

  const worst = comparisons.find(({ significant }) => significant)!;
  const text = joinSentences(
    `Scores shift in ${more.length + less.length} of ${tested}.`,
    missing,
    more.length + less.length > 1 && `The worst is ${worst.label}.`,
    worst.verdict.text,
  );
  return { kind: more.length > 0 && less.length > 0 ? 'mixed' : worst.verdict.kind, text };
}

function getMaxPlausibleShift({ shiftCi, shiftBounds }: Figures): number {
  return Math.max(...(shiftBounds?.ci ?? shiftCi!).map(Math.abs));
}

function getRangeWidth({ range }: Judged): number {
  return range[1] - range[0];
}

function findLargest(list: Judged[], getSize: (comparison: Judged) => number): Judged {
  return list.reduce((largest, each) => (getSize(each) > getSize(largest) ? each : largest));
}
