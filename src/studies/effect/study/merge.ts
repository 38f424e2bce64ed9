import type { Arm } from '../../../runs/plan.ts';
import type { Run } from '../../../runs/run.ts';
import { deduplicateBy } from '../../common/study.ts';
import type { EffectDesign, EffectStudy, RatingQuestion } from './study.ts';

/** The latest study of a run directory, with all that the arms of earlier ones need. */
export function mergeEffectStudies({ manifest }: Pick<Run<EffectStudy>, 'manifest'>): EffectStudy {
  const studies = manifest.revisions.map(({ study }) => study);
  // Later entries win, so each target comes from the latest of its largest samples.
  const getSampleSize = ({ questions }: EffectStudy): number =>
    Math.max(...questions.map(({ cases }) => cases.length));
  const bySize = studies.toSorted((a, b) => getSampleSize(a) - getSampleSize(b));
  const questions = studies.flatMap((study) => study.questions);
  const columns = [...new Set(questions.map(({ column }) => column))];
  return {
    ...studies.at(-1)!,
    questions: columns.map((column) => findLargestSample(questions, column)),
    personaSets: deduplicateBy(
      studies.flatMap(({ personaSets }) => personaSets),
      ({ name }) => name,
    ),
    targets: deduplicateBy(
      bySize.flatMap(({ targets }) => targets),
      ({ question, personaSet }) => JSON.stringify([question, personaSet]),
    ),
  };
}

/**
 * The question as an arm was asked it: from the latest of the largest samples that had the arm.
 * Another model may have been added to the directory with another seed, and so with other cases.
 */
export function getAskedQuestion(
  { manifest }: Pick<Run<EffectStudy>, 'manifest'>,
  { model, design }: Arm<EffectDesign>,
): RatingQuestion {
  const hasArm = ({ models, personaSets }: EffectStudy): boolean =>
    (models.length === 0 || models.includes(model)) &&
    (design.condition === 'without' || personaSets.some(({ name }) => name === design.personaSet));
  const questions = manifest.revisions.flatMap(({ study }) =>
    hasArm(study) ? study.questions : [],
  );
  const asked =
    design.condition === 'unlabelled'
      ? questions.map((question) => ({ ...question, cases: question.unlabelled ?? [] }))
      : questions;
  return findLargestSample(asked, design.question);
}

function findLargestSample(questions: readonly RatingQuestion[], column: string): RatingQuestion {
  const own = questions.filter((question) => question.column === column);
  return own.reduce((best, later) => (later.cases.length >= best.cases.length ? later : best));
}
