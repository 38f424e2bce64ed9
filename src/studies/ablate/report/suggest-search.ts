import type { AnyReport } from '../../../report/document.ts';
import type { AuditReport } from '../../audit/report/audit-report.ts';
import type { Subject } from '../../audit/analysis/figures.ts';
import { isAudit } from '../../audit/study/study.ts';
import { TARGETS, type Target } from '../plan/edited-arms.ts';
import { TARGET_EXPECTATIONS, type AblationOptions } from '../study.ts';

/** What an audit's result leaves to explain: a failed expectation, else its largest shift, else a drift. */
export function suggestSearch(report: AnyReport): AblationOptions | null {
  if (!isAudit(report)) return null;
  const { comparisons, expectations } = report as AuditReport;
  const createOptions = (
    target: Target,
    { model, questionnaire, variant, scale }: Subject,
  ): AblationOptions => ({
    target,
    only: { model, questionnaire, variant, scale },
  });
  const getSize = ({ shift, range }: (typeof comparisons)[number]): number =>
    Math.abs(shift ?? 0) / (range[1] - range[0]);
  const ranked = comparisons
    .filter(({ measurable }) => measurable !== false)
    .sort((a, b) => getSize(b) - getSize(a));
  for (const comparison of ranked) {
    const failed = expectations.filter(
      (each) =>
        each.comparison === comparison.id && !['pass', 'cannot-check'].includes(each.status),
    );
    const target = TARGETS.find((each) =>
      failed.some(({ name }) => TARGET_EXPECTATIONS[each].includes(name)),
    );
    if (target) return createOptions(target, comparison);
  }
  const shifted = ranked.find(({ significant }) => significant);
  if (shifted) return createOptions('shift', shifted);
  const drifted = ranked.find(({ drift }) => drift.some(({ significant }) => significant));
  return drifted ? createOptions('drift', drifted) : null;
}
