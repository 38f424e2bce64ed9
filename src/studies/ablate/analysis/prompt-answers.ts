/** An ablation's answers, by prompt. */
import { getScaleRange, type Scale } from '../../../questionnaires/questionnaire.ts';
import type { ArmAnswers } from '../../../runs/answers.ts';
import { analyzeComprehension, isMeasurable } from '../../audit/analysis/comprehension.ts';
import type { Comprehension } from '../../audit/analysis/figures.ts';
import {
  findKnownReplyScore,
  findReaderFault,
  type ReaderFault,
} from '../../audit/analysis/reader-fault.ts';
import { Scorer } from '../../audit/analysis/scorer.ts';
import { mergeJudgments } from '../../audit/judge/merge.ts';
import type { EditedDesign } from '../plan/edited-arms.ts';
import { listBaselines, type NamedSubset } from '../plan/plan.ts';
import { toAudit, type AblationStudy, type ComparisonKey, type Focus } from '../study.ts';
import { computeTrialValues, findEditedCell } from './trial-values.ts';

export interface PromptValues {
  scorer: Scorer;
  /** By trial, and NaN where an answer is missing. */
  values: number[];
}

export interface PromptAnswers extends PromptValues {
  subset: NamedSubset;
}

/** One comparison's view of a run. Every prompt is scored on the same items. */
export class ComparisonAnswers {
  readonly focus: Focus;
  readonly scale: Scale;
  /** The highest total minus the lowest. */
  readonly scaleWidth: number;
  readonly comprehension: Comprehension | null;
  readonly readerFault: ReaderFault | null;
  /** Its judge failed on the known replies, so no search is made. */
  readonly isJudgeUnusable: boolean;
  /** The whole prompt and the empty persona, in the first round. */
  readonly baselines: PromptAnswers[];
  private readonly study: AblationStudy;
  private readonly arms: ArmAnswers<EditedDesign>[];

  constructor(study: AblationStudy, arms: ArmAnswers<EditedDesign>[], key: ComparisonKey | Focus) {
    this.study = study;
    this.arms = mergeJudgments(arms);
    const subsets = listBaselines(study);
    const cell = findEditedCell(toAudit(study), this.arms, subsets[0].prefix, key)!;
    this.focus = { leftOut: new Scorer(cell).leftOut, ...key };
    this.scale = cell.questionnaire.scales.find(({ name }) => name === key.scale)!;
    const [lowest, highest] = getScaleRange(cell.questionnaire, this.scale);
    this.scaleWidth = highest - lowest;
    this.comprehension = analyzeComprehension(cell, this.scale);
    this.readerFault = findReaderFault(cell);
    this.isJudgeUnusable = findKnownReplyScore(cell)?.passed === false;
    this.baselines = subsets.map((subset) => this.readPrompt(subset));
  }

  /** As in an audit, except that only the shift needs forms, so that for other targets they cannot fail it. */
  get measurable(): boolean | null {
    const isUnneeded = this.study.target !== 'shift' && this.comprehension?.failure === 'form';
    return isUnneeded || isMeasurable(this.comprehension);
  }

  readPrompt(subset: NamedSubset): PromptAnswers {
    const cell = findEditedCell(toAudit(this.study), this.arms, subset.prefix, this.focus)!;
    const scorer = new Scorer(cell, this.focus.leftOut);
    return { subset, scorer, values: computeTrialValues(scorer, this.scale, this.study.target) };
  }
}

export function getScoredValues({ values }: PromptValues): number[] {
  return values.filter(Number.isFinite);
}
