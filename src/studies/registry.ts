/** The kinds of study. Code outside a kind's directory asks here, and never tests `kind`. */
import { InputError } from '../input/problem.ts';
import type { Plan } from '../runs/plan.ts';
import { ablationKind } from './ablate/kind.ts';
import { auditKind } from './audit/kind.ts';
import type { StudyKind } from './common/kind.ts';
import type { Study } from './common/study.ts';
import { effectKind } from './effect/kind.ts';
import { generateKind } from './generate/kind.ts';
import { improvementKind } from './improve/kind.ts';

const kinds: StudyKind[] = [auditKind, effectKind, generateKind, ablationKind, improvementKind];

export function registerStudyKind(kind: StudyKind): void {
  kinds.push(kind);
}

export function listStudyKinds(): readonly StudyKind[] {
  return kinds;
}

/** The kind whose selector key the front matter has, or else the default one. */
export function selectStudyKind(hasKey: (key: string) => boolean): StudyKind {
  return (
    kinds.find(({ selectorKey }) => selectorKey !== null && hasKey(selectorKey)) ??
    kinds.find(({ selectorKey }) => selectorKey === null)!
  );
}

/** Throws an InputError if a later release stored the study. */
export function getStudyKind({ kind }: Pick<Study, 'kind'>): StudyKind {
  const found = kinds.find(({ name }) => name === kind);
  if (found) return found;
  throw new InputError(
    `This version cannot resume or report on a run of kind "${kind}". If a later release made it, update Persona Lab.`,
  );
}

export function planStudy(study: Study): Plan {
  return getStudyKind(study).createPlan(study);
}
