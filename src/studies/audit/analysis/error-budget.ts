/** Shares the gate's 5% of wrong passes among all the looks at one run. */
import { getLatestStudy } from '../../common/study.ts';
import type { Look } from '../study/trial-schedule.ts';
import { findArmLook, getQuestionnaireArms, hasArm, type AuditRun, type Cell } from './cells.ts';

/** Two-sided, so a wrong pass on one side has half of it. */
const FIRST_LOOK_ALPHA = 0.05;

export interface ErrorBudget extends Look {
  /** Variants that were run beside this one and then removed from the file. */
  removedVariantCount: number;
  /** Judges that read these replies and were then replaced. */
  replacedJudgeCount?: number;
}

export function getErrorBudget(run: AuditRun, cell: Cell): ErrorBudget {
  const latest = getLatestStudy(run.manifest);
  const removed = getQuestionnaireArms(run).filter((answers) => {
    const { model, design } = answers.arm;
    const isRival = model === cell.model && design.questionnaire === cell.questionnaire.id;
    return isRival && design.condition === 'naive' && !hasArm(latest, answers);
  });
  const replacedJudgeCount = run.arms.filter(
    ({ arm, spent }) => arm.isRetired && arm.judgedArm === cell.naive.arm.id && spent.calls > 0,
  ).length;
  const look = findArmLook(run, cell.naive);
  return {
    ...look,
    removedVariantCount: removed.length,
    ...(replacedJudgeCount > 0 && { replacedJudgeCount }),
  };
}

/**
 * The two-sided alpha of a look. Look k > 1 gets 1 / (k (k - 1)) of the first look's, which sums to
 * as much again. Keeping one variant or judge is a selection, so the others share the alpha.
 */
export function getLookAlpha({
  look,
  removedVariantCount,
  replacedJudgeCount = 0,
}: ErrorBudget): number {
  const candidateCount = (1 + removedVariantCount) * (1 + replacedJudgeCount);
  return FIRST_LOOK_ALPHA / Math.max(1, look * (look - 1)) / candidateCount;
}
