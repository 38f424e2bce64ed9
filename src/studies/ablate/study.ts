/** An ablation: an audit's file, split into segments. Run directories store these shapes. */
import { InputError } from '../../input/problem.ts';
import { formatSuggestion } from '../../input/suggest.ts';
import { redactModelPaths } from '../../models/model-paths.ts';
import { isAudit, restoreAudit, type AuditStudy, type Expectations } from '../audit/study/study.ts';
import type { Study } from '../common/study.ts';
import { listWordings } from '../common/variants.ts';
import type { CellKey, Target } from './plan/edited-arms.ts';
import { segmentTemplate, type Segmentation } from './prompt/segments.ts';
import { getEffort, type SearchRound, type SearchSetup } from './search/design.ts';

export const TARGET_EXPECTATIONS: Record<Target, (keyof Expectations)[]> = {
  shift: ['shiftWithin', 'humanSdShiftWithin'],
  score: ['scoreWithin'],
  drift: ['driftWithin'],
};

export interface ComparisonKey extends CellKey {
  scale: string;
}

export interface AblationStudy extends Omit<AuditStudy, 'kind'>, Segmentation {
  kind: 'ablate';
  target: Target;
  /** Narrows the comparisons among which the search chooses. */
  only: Partial<ComparisonKey>;
}

/** The comparison that is searched. `leftOut` has the items that the model does not answer. */
export interface Focus extends ComparisonKey {
  leftOut: number[];
}

export type AblationDecision = SearchRound & { focus: Focus };

export interface AblationOptions {
  target?: Target;
  only?: Partial<ComparisonKey>;
}

/** `study` must be as a run directory stores it, so that the segments' paths and offsets last. */
export function createAblation(
  study: Study,
  { target = 'shift', only = {} }: AblationOptions,
): AblationStudy {
  const location = { file: study.template.file.path };
  if (!isAudit(study)) throw new InputError('Only an audit has a cause to find.', location);
  if (target === 'drift' && !(study as AuditStudy).conversation) {
    throw new InputError(
      'The target "drift" needs a "conversation" in the front matter.',
      location,
    );
  }
  const segmentation = segmentTemplate(study.template);
  if (segmentation.segments.length === 0) {
    throw new InputError('The prompt has no sentence that can be removed.', location);
  }
  const ablation: AblationStudy = {
    ...(study as AuditStudy),
    ...segmentation,
    kind: 'ablate',
    target,
    only,
  };
  const all = listComparisons({ ...ablation, only: {} });
  for (const [key, name] of Object.entries(only) as [keyof ComparisonKey, string | null][]) {
    const known = all.flatMap((each) => each[key] ?? []).map(redactModelPaths);
    if (name == null || known.includes(name)) continue;
    throw new InputError(
      `The study has no ${key} "${name}".${formatSuggestion(name, known)}`,
      location,
    );
  }
  return ablation;
}

const OWN_KEYS = ['target', 'only', 'segments', 'fixed'];

export function toAudit(study: AblationStudy): AuditStudy {
  return restoreAudit(study, OWN_KEYS);
}

export function listCells(study: Omit<AuditStudy, 'kind'>): CellKey[] {
  return study.models.flatMap((model) =>
    study.questionnaires.flatMap(({ id }) =>
      listWordings(study).map((wording) => ({
        model,
        questionnaire: id,
        variant: wording?.name ?? null,
      })),
    ),
  );
}

export function listComparisons(study: AblationStudy): ComparisonKey[] {
  const all = listCells(study).flatMap((cell) => {
    const { scales } = study.questionnaires.find(({ id }) => id === cell.questionnaire)!;
    return scales.map(({ name }) => ({ ...cell, scale: name }));
  });
  const required = Object.entries(study.only).filter(([, name]) => name != null);
  return all.filter((each) =>
    required.every(
      ([key, name]) => redactModelPaths(each[key as keyof ComparisonKey] ?? '') === name,
    ),
  );
}

export function getSearchSetup({ segments, seed, trials }: AblationStudy): SearchSetup {
  return { segmentCount: segments.length, seed, effort: getEffort(trials) };
}
