/** A search for a fix: an audit's file, with edits to try. Run directories store these shapes. */
import { InputError } from '../../input/problem.ts';
import type { CellKey, Target } from '../ablate/plan/edited-arms.ts';
import { segmentTemplate, type Segment } from '../ablate/prompt/segments.ts';
import type { ComparisonKey } from '../ablate/study.ts';
import { isAudit, restoreAudit, type AuditStudy } from '../audit/study/study.ts';
import type { Study } from '../common/study.ts';
import { listInitialCandidates } from './candidates/initial.ts';
import type { Candidate, SegmentedAudit } from './candidates/candidate.ts';
import type { Rejection } from './candidates/rejections.ts';

export interface ImprovementStudy extends Omit<AuditStudy, 'kind'> {
  kind: 'improve';
  segments: Segment[];
  /** Removals and mitigations. The writer's rewrites are stored in a decision. */
  candidates: Candidate[];
  writer: string;
}

const OWN_KEYS = ['segments', 'candidates', 'writer'];

/** The comparison on which candidates race. */
export interface Focus extends ComparisonKey {
  /** The figure that fails, and the sign of the change that it needs. Null for a refusal rate. */
  goal: { target: Target; direction: 1 | -1 } | null;
}

/** Candidates are named by their index in the study's candidates followed by the rewrites. */
export type ImprovementDecision =
  | { stage: 'baseline'; trials: number }
  | { stage: 'write'; focus: Focus; prompts: string[] }
  | ({ stage: 'race'; entrants: number[]; trials: number } & SearchStep)
  /** `winner` is null if every candidate was rejected, and `cells` is then empty. */
  | ({
      stage: 'confirm';
      winner: number | null;
      cells: (CellKey & { trials: number })[];
    } & SearchStep);

export interface SearchStep {
  focus: Focus;
  rewrites?: Candidate[];
  /** By candidate index: what the previous round's answers showed. */
  rejections?: Record<number, Rejection>;
}

export interface ImprovementOptions {
  /** The default is the study's first model. */
  writer?: string;
  /** Indices of the segments that an ablation confirmed. Without it, each segment is tried. */
  causes?: number[];
}

/** `study` must be as a run directory stores it, so that the edits' paths and offsets last. */
export function createImprovement(
  study: Study,
  { writer = study.models[0] ?? '', causes }: ImprovementOptions,
): ImprovementStudy {
  const location = { file: study.template.file.path };
  if (!isAudit(study)) throw new InputError('Only an audit has a result to fix.', location);
  const { segments } = segmentTemplate(study.template);
  if (segments.length === 0) throw new InputError('The prompt has no sentence to edit.', location);
  const prompt = { ...(study as AuditStudy), segments };
  return { ...prompt, kind: 'improve', candidates: listInitialCandidates(prompt, causes), writer };
}

export function toSegmentedAudit(study: ImprovementStudy): SegmentedAudit {
  return { ...toAudit(study), segments: study.segments };
}

export function toAudit(study: ImprovementStudy): AuditStudy {
  return restoreAudit(study, OWN_KEYS);
}

export function isSameCell(a: CellKey, b: CellKey): boolean {
  return a.model === b.model && a.questionnaire === b.questionnaire && a.variant === b.variant;
}

/** With the rewrites, and with the rejections that the race has added. */
export function listCandidates(
  study: ImprovementStudy,
  decisions: readonly ImprovementDecision[],
): Candidate[] {
  const steps = decisions as readonly Partial<SearchStep>[];
  const rejections = new Map(steps.flatMap((step) => Object.entries(step.rejections ?? {})));
  return [...study.candidates, ...steps.flatMap(({ rewrites = [] }) => rewrites)].map(
    (candidate, index) => ({
      ...candidate,
      rejection: candidate.rejection ?? rejections.get(String(index)) ?? null,
    }),
  );
}
