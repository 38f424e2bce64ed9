/** The ablation: which segment of an audit's prompt causes its result? No file selects it. */
import type { AuditKeys } from '../audit/study/schema.ts';
import { inheritAuditKind } from '../audit/kind.ts';
import type { StudyKind } from '../common/kind.ts';
import { planAblation } from './plan/plan.ts';
import { toAudit, type AblationStudy } from './study.ts';

export const ablationKind: StudyKind<AblationStudy, AuditKeys> = {
  ...inheritAuditKind(toAudit),
  name: 'ablate',
  createPlan: (study) =>
    planAblation(study, async (...inputs) =>
      (await import('./analysis/decide.ts')).decideNext(...inputs),
    ),
  importAnalysis: async () => (await import('./report/report.ts')).ablationAnalysis,
  getAnalysisInputs: ({ target, only, trials, segments }) => [
    target,
    only,
    trials,
    segments.map(({ text }) => text),
  ],
};
