/** A search's answers, by prompt. Each prompt's arms form an audit of their own. */
import type { Scale } from '../../../questionnaires/questionnaire.ts';
import type { Run } from '../../../runs/run.ts';
import { computeTrialValues } from '../../ablate/analysis/trial-values.ts';
import type { PromptValues } from '../../ablate/analysis/prompt-answers.ts';
import {
  editAudit,
  type CellKey,
  type EditedDesign,
  type Target,
} from '../../ablate/plan/edited-arms.ts';
import type { TextEdit } from '../../ablate/prompt/edits.ts';
import { groupCells, type AuditRun, type Cell } from '../../audit/analysis/cells.ts';
import type { Scorer } from '../../audit/analysis/scorer.ts';
import { mergeJudgments } from '../../audit/judge/merge.ts';
import { getLatestStudy } from '../../common/study.ts';
import {
  BASELINE_DESIGN,
  getCandidatePrefix,
  getConfirmationDesign,
  getSearchPersona,
  PREFIXES,
  type ImprovementDesign,
  type TrialDesign,
} from '../plan.ts';
import { isSameCell, toAudit, type ImprovementDecision, type ImprovementStudy } from '../study.ts';

export type ImprovementRun = Run<ImprovementStudy, ImprovementDesign>;

export class PromptAudits {
  readonly study: ImprovementStudy;
  private readonly run: ImprovementRun;
  private readonly arms: Run<unknown, EditedDesign>['arms'];

  constructor(run: ImprovementRun) {
    this.run = run;
    this.study = getLatestStudy(run.manifest);
    const answered = run.arms.filter(({ arm }) => arm.design.condition !== 'writer');
    this.arms = mergeJudgments(answered as typeof this.arms);
  }

  getBaseline(): AuditRun {
    return this.createAudit(PREFIXES.baseline, BASELINE_DESIGN, [], getSearchPersona(this.study));
  }

  getCandidate(index: number): AuditRun {
    const design = { trials: BASELINE_DESIGN.trials };
    return this.createAudit(getCandidatePrefix(index), design, [], getSearchPersona(this.study));
  }

  /** The original, then the winner, whose `edits` are given. */
  getConfirmation(edits: TextEdit[]): [AuditRun, AuditRun] {
    const design = getConfirmationDesign(this.study);
    return [
      this.createAudit(PREFIXES.before, design, [], 0),
      this.createAudit(PREFIXES.after, design, edits, 0),
    ];
  }

  private createAudit(
    prefix: string,
    { trials, autoTrials }: TrialDesign,
    edits: TextEdit[],
    firstPersona: number,
  ): AuditRun {
    const ids = new Set(
      this.arms.flatMap(({ arm }) => (arm.isCheck || arm.design.prefix === prefix ? arm.id : [])),
    );
    const arms = this.arms.filter(({ arm }) => ids.has(arm.judgedArm ?? arm.id));
    const conversationCount = arms.find(({ arm }) => arm.design.condition === 'checkpoint')?.arm
      .trials;
    const drawCount = Math.max(trials, conversationCount ?? 0);
    const edited = editAudit(toAudit(this.study), { edits, trials: drawCount, firstPersona });
    const conversation = conversationCount
      ? { ...edited.conversation!, trials: conversationCount }
      : undefined;
    const study = { ...edited, trials, autoTrials, controls: [], conversation };
    const { format, revisions } = this.run.manifest;
    const manifest = {
      format,
      revisions: [{ ...revisions.at(-1)!, study }],
      arms: arms.map(({ arm }) => arm),
    };
    return { directory: this.run.directory, manifest, arms };
  }
}

export function getCellKey({ model, questionnaire, variant }: Cell): CellKey {
  return { model, questionnaire: questionnaire.id, variant };
}

export function findCell(audit: AuditRun, key: CellKey): Cell {
  return groupCells(audit).find((cell) => isSameCell(getCellKey(cell), key))!;
}

export function readValues(scorer: Scorer, scale: Scale, target: Target): PromptValues {
  return { scorer, values: computeTrialValues(scorer, scale, target) };
}

export function getDecisions({ manifest }: ImprovementRun): ImprovementDecision[] {
  return (manifest.rounds?.decisions ?? []) as ImprovementDecision[];
}
