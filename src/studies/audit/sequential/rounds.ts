/** `trials: auto` as rounds of a plan. Each decision raises the trials of the cells that continue. */
import {
  createReplacementTest,
  type Arm,
  type Plan,
  type PlannedArm,
  type Rounds,
} from '../../../runs/plan.ts';
import type { Manifest } from '../../../runs/records.ts';
import { planAudit } from '../plan/plan.ts';
import { DEFAULT_TRIALS, FIRST_ROUND_TRIALS } from '../study/schema.ts';
import type { AuditDesign, AuditStudy } from '../study/study.ts';

/** Trials by cell key. Run directories store it, so a change needs a format migration. */
export type TrialCounts = Record<string, number>;

/** With a fixed number of trials, this is `planAudit`. */
export function planAuditRounds(study: AuditStudy): Plan<AuditDesign> {
  if (!study.autoTrials) return planAudit(study);
  return { ...planAudit({ ...study, trials: FIRST_ROUND_TRIALS }), rounds: createRounds([study]) };
}

/** For all of a run directory's `studies`, oldest first. Undefined if none has `trials: auto`. */
export function createRounds(
  studies: readonly AuditStudy[],
): Rounds<AuditDesign, TrialCounts> | undefined {
  // Of two versions of an arm with equal trials, a plan keeps the first.
  const autoStudies = studies.filter(({ autoTrials }) => autoTrials).reverse();
  if (autoStudies.length === 0) return undefined;

  function createArms(decisions: TrialCounts[]): PlannedArm<AuditDesign>[] {
    const latest = new Map(decisions.flatMap((decision) => Object.entries(decision)));
    return [...new Set(latest.values())].flatMap((trials) => {
      const arms = planArms(trials);
      const ids = new Set(
        arms.flatMap(({ arm }) => (latest.get(getCellKey(arm)) === trials ? arm.id : [])),
      );
      return arms.filter(({ arm }) => ids.has(arm.judgedArm ?? arm.id));
    });
  }
  function planArms(trials: number): PlannedArm<AuditDesign>[] {
    return autoStudies.reduce<PlannedArm<AuditDesign>[]>((later, study) => {
      const { arms } = planAudit({ ...study, trials: Math.min(trials, study.trials) });
      const isReplaced = createReplacementTest(later);
      return [...later, ...arms.filter(({ arm }) => !isReplaced(arm))];
    }, []);
  }

  return {
    isRepeatable: true,
    createArms,
    async decideNext(arms, _, manifest) {
      // Loaded here, so that checking and previewing a file load no statistics.
      const { selectTrialCounts } = await import('./stopping-rule.ts');
      const run = { directory: '', manifest: manifest as Manifest<AuditStudy, AuditDesign>, arms };
      const selected = selectTrialCounts(run).map(
        ({ cell, trials }) => [getCellKey(cell.naive.arm), trials] as const,
      );
      // A cell that has stopped may still have a control that was added with fewer trials.
      const current = new Map(arms.map(({ arm }) => [arm.id, arm.trials]));
      const raised = createArms([Object.fromEntries(selected)]).filter(
        ({ arm }) => arm.trials > (current.get(arm.id) ?? Infinity),
      );
      const keys = new Set(raised.map(({ arm }) => getCellKey(arm)));
      return keys.size > 0
        ? Object.fromEntries(selected.filter(([key]) => keys.has(key)))
        : undefined;
    },
    forecastArms: (decisions) => ({
      likely: [...createArms(decisions), ...(decisions.length ? [] : planArms(DEFAULT_TRIALS))],
      max: planArms(Infinity),
    }),
  };
}

/** Equal for the arms of one model, questionnaire and variant. */
function getCellKey({ model, design }: Arm<AuditDesign>): string {
  const isInCell = 'questionnaire' in design;
  return JSON.stringify(isInCell ? [model, design.questionnaire, design.variant] : [model]);
}
