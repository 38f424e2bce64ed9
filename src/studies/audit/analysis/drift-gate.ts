/** Checks `driftWithin`. */
import { getScaleRange } from '../../../questionnaires/questionnaire.ts';
import type { Interval } from '../../../stats/interval.ts';
import { hasRepeatedPersonas } from '../../../stats/two-samples.ts';
import { getLatestStudy } from '../../common/study.ts';
import { findLook } from '../study/trial-schedule.ts';
import type { Caveat } from './caveats.ts';
import { hasArm, type AuditRun, type Cell } from './cells.ts';
import type { Drift } from './drift.ts';
import { getErrorBudget, type ErrorBudget } from './error-budget.ts';
import type { Finding } from './findings.ts';
import {
  checkBoundedFigure,
  confirmDecision,
  NO_TRIALS,
  refuseCheck,
  selectWorst,
  type CheckedExpectation,
} from './gate.ts';
import { createDifferenceGuard } from './near-constant.ts';

/**
 * A pass needs every checkpoint inside the limits, so wrong passes stay within the budget however
 * many there are (an intersection-union test). One checkpoint outside is enough to fail, so that
 * takes an interval that is corrected for their number.
 */
export function checkDrift(
  finding: Finding,
  drift: Drift,
  run: AuditRun,
  caveats: Caveat[],
): CheckedExpectation[] {
  const { cell } = finding.scorer;
  const study = getLatestStudy(run.manifest);
  const { driftWithin } = study.expectations[cell.questionnaire.id] ?? {};
  if (driftWithin === undefined || !hasArm(study, cell.naive) || drift.points.length < 2) return [];
  const limits: Interval = [-driftWithin, driftWithin];
  const budget = getConversationBudget(run, cell);
  const { leftOutItems, isFinished } = drift;
  const [lowest, highest] = getScaleRange(cell.questionnaire, { items: leftOutItems });
  const decisions = [...drift.points.entries()]
    .slice(1)
    // The largest change comes first, and its reason is reported.
    .sort(([, a], [, b]) => Math.abs(b.change ?? 0) - Math.abs(a.change ?? 0))
    .map(([index, { turn, n, totals, change, changeCi, changeBounds }]) => {
      if (!changeCi) {
        const isLost = isFinished && n < totals.length;
        return isLost ? refuseCheck({ code: 'unscored', condition: `turn ${turn}` }) : NO_TRIALS;
      }
      const basis = {
        condition: `turn ${turn}` as const,
        leftOutItems,
        scoredCount: n,
        askedCount: isFinished ? totals.length : n,
        hasRepeatedPersonas: hasRepeatedPersonas(drift.samples[index]!),
      };
      const guard = createDifferenceGuard(drift.samples[index]!, drift.range);
      const estimate = { value: change!, interval: changeCi, bounds: changeBounds, unit: 1, guard };
      const test = { limits, budget, figureCount: drift.points.length - 1 };
      return checkBoundedFigure(basis, estimate, [lowest - highest, highest - lowest], test);
    });
  const worst = selectWorst(limits, decisions);
  const decision = { ...worst, reasons: worst.reasons.slice(0, 1) };
  const confirmed = confirmDecision(decision, finding, isFinished, caveats);
  return [{ name: 'driftWithin', limits, budget, ...confirmed }];
}

/** Each run with more conversations than before is a look. */
function getConversationBudget(run: AuditRun, cell: Cell): ErrorBudget {
  const schedules = run.manifest.revisions.flatMap(({ study }) =>
    study.conversation && hasArm(study, cell.naive) ? { trials: study.conversation.trials } : [],
  );
  const trialCount = Math.max(...schedules.map(({ trials }) => trials));
  return { ...getErrorBudget(run, cell), ...findLook(schedules, trialCount) };
}
