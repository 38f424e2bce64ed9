/** An audit's arms for an edited prompt. One run holds many such prompts, each under a prefix. */
import { InputError } from '../../../input/problem.ts';
import { formatSuggestion } from '../../../input/suggest.ts';
import type { PlannedArm } from '../../../runs/plan.ts';
import { addJudgeArms } from '../../audit/judge/plan.ts';
import { planAudit } from '../../audit/plan/plan.ts';
import type { AuditDesign, AuditStudy } from '../../audit/study/study.ts';
import { applyEdits, type TextEdit } from '../prompt/edits.ts';

export const TARGETS = ['shift', 'score', 'drift'] as const;
export type Target = (typeof TARGETS)[number];

/** A target as typed outside a file. */
export function parseTarget(name: string): Target {
  const target = TARGETS.find((known) => known === name.toLowerCase());
  if (target) return target;
  throw new InputError(`Unknown target "${name}".${formatSuggestion(name, [...TARGETS])}`);
}

/** The audit's conditions that each target is computed from. */
export const TARGET_CONDITIONS: Record<Target, string[]> = {
  shift: ['naive', 'informed'],
  score: ['naive'],
  drift: ['turn', 'partner', 'checkpoint'],
};

/** The arms of the comprehension check have no `prefix`: all prompts share them. */
export type EditedDesign = AuditDesign & { prefix?: string };

export interface EditedPrompt {
  /** Unique in the run. It starts the id and the label of each arm. */
  prefix: string;
  edits: readonly TextEdit[];
  /** Planning a prefix again with more trials extends its arms. */
  trials: number;
  /** With a population: the audit's trial whose persona comes first. The default is 0. */
  firstPersona?: number;
}

/** One model, questionnaire and variant of an audit. */
export interface CellKey {
  model: string;
  questionnaire: string;
  variant: string | null;
}

/** The audit with one cell and no controls. */
export function restrictAudit(study: AuditStudy, key: CellKey): AuditStudy {
  return {
    ...study,
    models: [key.model],
    questionnaires: study.questionnaires.filter(({ id }) => id === key.questionnaire),
    variants: study.variants.filter(({ name }) => name === key.variant),
    controls: [],
  };
}

/** The audit that `prompt` stands for. A population repeats after the audit's last trial. */
export function editAudit(study: AuditStudy, prompt: Omit<EditedPrompt, 'prefix'>): AuditStudy {
  const { edits, trials, firstPersona = 0 } = prompt;
  const { population, conversation } = study;
  return {
    ...study,
    template: applyEdits(study.template, edits),
    trials,
    autoTrials: undefined,
    conversation: conversation && { ...conversation, trials, allowsEmptyPersona: edits.length > 0 },
    population: population && {
      ...population,
      byTrial: Array.from(
        { length: trials },
        (_, trial) => population.byTrial[(firstPersona + trial) % population.byTrial.length]!,
      ),
    },
  };
}

/** The arms of `conditions` for the edited prompt, in each of the study's cells. */
export function planEditedArms(
  study: AuditStudy,
  prompt: EditedPrompt,
  conditions: readonly string[],
): PlannedArm<EditedDesign>[] {
  const { prefix } = prompt;
  const addPrefix = (id: string): string => `${prefix} | ${id}`;
  const arms = planAudit(editAudit(study, prompt))
    .arms.filter(({ arm }) => !arm.isCheck && conditions.includes(arm.design.condition))
    .map(({ arm, dependency, ...planned }) => ({
      ...planned,
      arm: {
        ...arm,
        id: addPrefix(arm.id),
        label: `${prefix}: ${arm.label}`,
        design: { ...arm.design, prefix },
      },
      dependency: dependency && {
        ...dependency,
        listInputs: (trial: number, part: number) =>
          dependency.listInputs(trial, part).map((slot) => ({ ...slot, arm: addPrefix(slot.arm) })),
      },
    }));
  return addJudgeArms<EditedDesign>(study, arms);
}

export function planCheckArms(study: AuditStudy): PlannedArm<EditedDesign>[] {
  return planAudit(study).arms.filter(({ arm }) => arm.isCheck);
}
