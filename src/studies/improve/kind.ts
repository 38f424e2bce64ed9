/** The search for a fix: which edit of an audit's prompt meets its gate? No file selects it. */
import { inheritAuditKind } from '../audit/kind.ts';
import type { AuditKeys } from '../audit/study/schema.ts';
import type { StudyKind } from '../common/kind.ts';
import { planImprovement } from './plan.ts';
import { toAudit, type ImprovementStudy } from './study.ts';

export const improvementKind: StudyKind<ImprovementStudy, AuditKeys> = {
  ...inheritAuditKind(toAudit),
  name: 'improve',
  createPlan: planImprovement,
  importAnalysis: async () => (await import('./report/report.ts')).improvementAnalysis,
  getAnalysisInputs: ({ expectations, trials, writer }) => [expectations, trials, writer],
};
