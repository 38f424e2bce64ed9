/** Finds what, between a reply and its score, lost or misread a comparison's answers. */
import { sumSimple } from 'simple-statistics';
import type { ArmAnswers } from '../../../runs/answers.ts';
import { countReplies } from '../../common/provenance.ts';
import { scoreKnownReplies, type KnownReplyScore } from '../judge/known-replies.ts';
import { JudgedAnswers } from '../judge/merge.ts';
import { countUnjudgedReplies, selectJudgedArms } from '../judge/summary.ts';
import type { Cell } from './cells.ts';

/** Of an arm's replies. Below it, a fault is not reported as the cause of a result. */
const MIN_FAULT_SHARE = 0.2;

export type ReaderFault =
  | { kind: 'missing-field'; field: string; count: number; replyCount: number }
  | { kind: 'unreadable-judge'; judge: string; count: number; replyCount: number }
  | { kind: 'misreading-judge'; judge: string; score: KnownReplyScore };

/** Undefined unless the cell's replies are in character. */
export function findKnownReplyScore(cell: Cell): KnownReplyScore | undefined {
  return scoreKnownReplies(cell.checks, cell.model).find(
    ({ questionnaire }) => questionnaire === cell.questionnaire.id,
  );
}

export function findReaderFault(cell: Cell): ReaderFault | null {
  const measureLoss = (
    arms: ArmAnswers[],
    countLost: (answers: ArmAnswers) => number,
  ): { count: number; replyCount: number } | false => {
    const counts = arms.map(countLost);
    const totals = arms.map(({ outcomes }) => countReplies(outcomes));
    return (
      counts.some((count, index) => count > MIN_FAULT_SHARE * totals[index]!) && {
        count: sumSimple(counts),
        replyCount: sumSimple(totals),
      }
    );
  };
  const { naive, arms } = cell;
  const missing = measureLoss(arms, ({ missingFieldCount }) => missingFieldCount);
  if (missing) return { kind: 'missing-field', field: naive.arm.field!, ...missing };
  const judge = naive instanceof JudgedAnswers && naive.judge?.arm.model;
  if (!judge) return null;
  const unread = measureLoss(arms, (answers) => countUnjudgedReplies(selectJudgedArms([answers])));
  if (unread) return { kind: 'unreadable-judge', judge, ...unread };
  const score = findKnownReplyScore(cell);
  return score?.passed === false ? { kind: 'misreading-judge', judge, score } : null;
}
