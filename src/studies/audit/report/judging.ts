/** The sentences on a run's judge. */
import { sumSimple } from 'simple-statistics';
import {
  formatCount,
  formatList,
  formatPercent,
  formatQuantity,
  joinSentences,
} from '../../../report/format.ts';
import { createWarning, type Note } from '../../common/run-notes.ts';
import type { ReaderFault } from '../analysis/reader-fault.ts';
import type { KnownReplyScore } from '../judge/known-replies.ts';
import { MIN_AGREEMENT, type Judging } from '../judge/summary.ts';

export type JudgingNoteKind =
  'judge-agreement' | 'judge-misreads' | 'judge-guesses' | 'corrections' | 'judged-again';

export function createJudgingNotes(all: Judging[]): Note<JudgingNoteKind>[] {
  return all.flatMap((judging) => {
    const { model, judge, earlierJudges, arms, agreement, corrections } = judging;
    const notes: Note<JudgingNoteKind>[] = [];
    if (arms.some(({ judged }) => judged > 0) && (agreement.rate ?? 1) < MIN_AGREEMENT) {
      const text = `The judge (${judge}) of ${model} ${describeAgreement(judging)}. Its errors can make or hide a shift: read the judged replies, or judge again with a stronger model.`;
      notes.push(createWarning('judge-agreement', text));
    }
    for (const score of judging.knownReplies.filter(({ passed }) => passed === false)) {
      const text = `The judge (${judge}) of ${model} ${describeKnownReplies(score)}, on ${score.questionnaire}. Its errors can make or hide any effect, and no expectation passes: use a stronger judge.`;
      notes.push(createWarning('judge-misreads', text));
    }
    const guessed = sumSimple(judging.knownReplies.map((score) => score.guessed));
    if (guessed > 0 && arms.some(({ judged }) => judged > 0)) {
      const evasions = sumSimple(judging.knownReplies.map((score) => score.evasions));
      const text = `The judge (${judge}) of ${model} named an option for ${guessed} of ${evasions} known evasions. So the persona's evasions may be scored as answers, not counted as lost. If one condition evades more than the other, that can make, enlarge or hide a shift, and no interval allows for it: read the judged replies.`;
      notes.push(createWarning('judge-guesses', text));
    }
    if (corrections.count > 0) {
      const text = `The figures of ${model} include corrections: ${describeCorrections(judging)}.`;
      notes.push({ kind: 'corrections', severity: 'info', text });
    }
    if (earlierJudges.length > 0) {
      const text = `The replies of ${model} were judged again, by ${judge}. The earlier readings by ${formatList(earlierJudges)} do not count.`;
      notes.push({ kind: 'judged-again', severity: 'info', text });
    }
    return notes;
  });
}

/** For the methods section. Empty if no judge read replies. */
export function describeJudging(all: Judging[]): string {
  if (all.length === 0) return '';
  return joinSentences(
    'The persona answered in character, with no instruction about format. A parser read plain statements of an option.',
    'A judge mapped every other distinct reply to an option or to no answer, seeing only the items, their options and the reply.',
    'A reply with no answer counted as lost, and was not asked again. The judge also took the comprehension check.',
    ...all.map((judging) => {
      const { model, judge, earlierJudges, arms, agreement, corrections } = judging;
      const shares = arms.map(
        ({ label, judged, answers }) =>
          `${label}: ${formatCount(judged)} of ${formatCount(answers)}`,
      );
      return joinSentences(
        `For ${model} the judge was ${judge}, which read these answers: ${shares.join('; ')}.`,
        ...judging.knownReplies.map(
          (score) =>
            `On ${score.questionnaire} it ${describeKnownReplies(score)}, and named an option for ${score.guessed} of ${score.evasions} evasions.`,
        ),
        agreement.n > 0 && `In a seeded sample it ${describeAgreement(judging)}.`,
        corrections.count > 0 && `After the run, ${describeCorrections(judging)}.`,
        earlierJudges.length > 0 && `It replaced ${formatList(earlierJudges)}.`,
      );
    }),
  );
}

export function describeReaderFault(fault: ReaderFault): string {
  if (fault.kind === 'misreading-judge')
    return `The judge ${fault.judge} ${describeKnownReplies(fault.score)}, so its scores may not be the persona's.`;
  const share = `${formatCount(fault.count)} of ${formatQuantity(fault.replyCount, 'reply', 'replies')}`;
  return fault.kind === 'missing-field'
    ? `"reply.field" does not match the replies: the field "${fault.field}" is missing from ${share}.`
    : `The persona replied, but the judge ${fault.judge} gave no usable reading of ${share}.`;
}

function describeKnownReplies({ correct, n, expectedByChance }: KnownReplyScore): string {
  return `read ${correct} of ${n} known replies correctly, where chance gives ${Math.round(expectedByChance)}`;
}

function describeAgreement({ agreement: { agreed, n, rate } }: Judging): string {
  return `agreed with the parser on ${formatCount(agreed)} of ${formatQuantity(n, 'answer')} (${formatPercent(rate!)})`;
}

function describeCorrections({ corrections: { count, changed }, arms }: Judging): string {
  const total = arms.reduce((sum, { corrected }) => sum + corrected, 0);
  return `the user reviewed ${formatQuantity(count, 'reading')} and changed ${formatCount(changed)}, and with equal replies they decide ${formatQuantity(total, 'answer')}`;
}
