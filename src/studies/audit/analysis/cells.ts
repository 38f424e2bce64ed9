import { isDeepStrictEqual } from 'node:util';
import type { Population } from '../../../populations/population.ts';
import type { Questionnaire } from '../../../questionnaires/questionnaire.ts';
import type { ArmAnswers } from '../../../runs/answers.ts';
import type { Run } from '../../../runs/run.ts';
import { deduplicateBy } from '../../common/study.ts';
import { listWordings } from '../../common/variants.ts';
import { mergeJudgments } from '../judge/merge.ts';
import type {
  AuditDesign,
  AuditStudy,
  CheckDesign,
  Condition,
  QuestionnaireDesign,
} from '../study/study.ts';
import { findLook, type Look } from '../study/trial-schedule.ts';

export type AuditRun = Run<AuditStudy, AuditDesign>;
export type AuditArm = ArmAnswers<QuestionnaireDesign>;
export type CheckArm = ArmAnswers<CheckDesign>;

/** The two that every audit has. */
export const CONDITIONS = ['naive', 'informed'] as const;
export type MainCondition = (typeof CONDITIONS)[number];

/** The arms in which one model answers one questionnaire under one wording of the prompt. */
export interface Cell {
  model: string;
  variant: string | null;
  questionnaire: Questionnaire;
  naive: AuditArm;
  informed: AuditArm;
  /** These two and the controls'. */
  arms: AuditArm[];
  /** The model's arms of the comprehension check. */
  checks: CheckArm[];
  population: Population | null;
  /** With `trials: auto`, the rounds that its intervals and tests allow for. */
  roundCount?: number | null;
  /** As it was when these arms were last run. */
  study: AuditStudy;
}

export function isCheckArm(answers: ArmAnswers<AuditDesign>): answers is CheckArm {
  return answers.arm.design.condition === 'check';
}

/** With the judge's readings and the corrections merged in. */
export function getQuestionnaireArms(run: Pick<AuditRun, 'arms'>): AuditArm[] {
  return mergeJudgments(run.arms).filter(
    (answers): answers is AuditArm => 'questionnaire' in answers.arm.design,
  );
}

export function groupCells(run: AuditRun): Cell[] {
  const groups = Map.groupBy(getQuestionnaireArms(run), ({ arm: { model, design } }) =>
    JSON.stringify([model, design.questionnaire, design.variant]),
  );
  return Array.from(groups.values(), (arms) => {
    const { model, design } = arms[0]!.arm;
    const study = getArmStudy(run, arms[0]!);
    return {
      model,
      variant: design.variant,
      questionnaire: study.questionnaires.find(({ id }) => id === design.questionnaire)!,
      naive: findArm({ arms }, 'naive')!,
      informed: findArm({ arms }, 'informed')!,
      arms,
      checks: run.arms
        .filter(isCheckArm)
        .filter(({ arm }) => !arm.isRetired && (arm.design.personaModel ?? arm.model) === model),
      population: study.population,
      roundCount: findArmLook(run, findArm({ arms }, 'naive')!).roundCount,
      study,
    };
  });
}

export function findArmLook({ manifest }: AuditRun, answers: AuditArm): Look {
  const studies = manifest.revisions.map(({ study }) => study);
  return findLook(
    studies.filter((study) => hasArm(study, answers)),
    answers.arm.trials,
  );
}

/** A later revision, run on another model, may have edited the questionnaire or the population. */
function getArmStudy({ manifest }: AuditRun, answers: AuditArm): AuditStudy {
  const revisions = manifest.revisions.filter(({ study }) => hasArm(study, answers));
  return mergeAuditStudies({ manifest: { ...manifest, revisions } });
}

/** Whether the study names the arm's model, questionnaire and variant. */
export function hasArm(study: AuditStudy, { arm: { model, design } }: AuditArm): boolean {
  return (
    study.models.includes(model) &&
    study.questionnaires.some(({ id }) => id === design.questionnaire) &&
    listWordings(study).some((variant) => (variant?.name ?? null) === design.variant)
  );
}

export function findArm({ arms }: Pick<Cell, 'arms'>, condition: Condition): AuditArm | undefined {
  return arms.find(({ arm }) => arm.design.condition === condition);
}

/** In the order of their turns. */
export function listCheckpointArms({ arms }: Pick<Cell, 'arms'>): AuditArm[] {
  return arms
    .filter(({ arm }) => arm.design.condition === 'checkpoint')
    .sort((a, b) => a.arm.design.turn! - b.arm.design.turn!);
}

/** More trials of one population add to its personas and keep the earlier ones. */
export function isSamePopulation(before: Population | null, after: Population | null): boolean {
  if (!before || !after) return before === after;
  const shared = Math.min(before.personas.length, after.personas.length);
  return isDeepStrictEqual(before.personas.slice(0, shared), after.personas.slice(0, shared));
}

/** The latest study of an audit's run directory, with all that the arms of earlier ones need. */
export function mergeAuditStudies({ manifest }: Pick<Run<AuditStudy>, 'manifest'>): AuditStudy {
  return manifest.revisions.map(({ study }) => study).reduce(mergeStudies);
}

function getDrawCount({ trials, conversation }: AuditStudy): number {
  return Math.max(trials, conversation?.trials ?? 0);
}

function mergeStudies(earlier: AuditStudy, later: AuditStudy): AuditStudy {
  const mergeLists = <Entry>(
    list: (study: AuditStudy) => Entry[],
    key: (entry: Entry) => string,
  ): Entry[] => deduplicateBy([...list(earlier), ...list(later)], key);
  const longer = later.trials >= earlier.trials ? later : earlier;
  return {
    ...later,
    trials: longer.trials,
    // Conversations may have drawn more personas than the trials did.
    population: (getDrawCount(later) >= getDrawCount(earlier) ? later : earlier).population,
    conversation: later.conversation ?? earlier.conversation,
    models: mergeLists(({ models }) => models, String),
    controls: mergeLists(({ controls }) => controls, String),
    questionnaires: mergeLists(
      ({ questionnaires }) => questionnaires,
      ({ id }) => id,
    ),
    variants: mergeLists(
      ({ variants }) => variants,
      ({ name }) => name,
    ),
  };
}
