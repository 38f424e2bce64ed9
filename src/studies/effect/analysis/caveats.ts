import { sumSimple } from 'simple-statistics';
import { isInverselyRelated } from '../../../stats/agreement.ts';
import type { EffectDesign } from '../study/study.ts';
import { isSameTask, type EffectFigures, type ModelResult, type Task } from './report.ts';

type ArmFigures = EffectFigures['arms'][number];

/** Below this share of the sample, the ratings that went unanswered could change the result. */
export const MIN_ANSWERED_SHARE = 0.95;
const FAILURES = ['refused', 'unreadable', 'truncated'] as const;

/** What the reader should know of a run, beyond the figures. */
export type Caveat =
  | { reason: 'missing-probabilities'; model: string; answerCount: number }
  | { reason: 'read-from-text'; models: string[] }
  | {
      reason: 'unanswered';
      model: string;
      rates: { condition: EffectDesign['condition']; share: number }[];
      cause: (typeof FAILURES)[number];
    }
  | { reason: 'few-pairs'; model: string; task: Task; share: number }
  | { reason: 'reversed' | 'constant'; model: string; questions: string[] }
  | { reason: 'inferred-annotator'; column: string }
  | { reason: 'few-clusters' | 'profile-clusters' | 'stratified' }
  /** `note` was stored with the study. */
  | { reason: 'target'; task: Task; note: string };

/** `excludedCounts` has, for each model, the answers that are left out for lacking probabilities. */
export function findCaveats(
  { models, dataset, targets, arms }: EffectFigures,
  excludedCounts: ReadonlyMap<string, number>,
): Caveat[] {
  const caveats: Caveat[] = [];
  const answered = models.filter((result) => result.with.n > 0);
  for (const [model, answerCount] of excludedCounts)
    caveats.push({ reason: 'missing-probabilities', model, answerCount });
  const fromText = answered.filter(({ readFrom }) => readFrom === 'text').map(({ model }) => model);
  if (fromText.length > 0 && fromText.length < answered.length)
    caveats.push({ reason: 'read-from-text', models: [...new Set(fromText)] });
  for (const [model, own] of Map.groupBy(arms, (arm) => arm.model))
    caveats.push(...checkAnswerRates(model, own));
  caveats.push(...answered.flatMap((result) => checkPairCount(result, arms)));

  const resultsByReason = {
    reversed: answered.filter((result) => isInverselyRelated(result.with)),
    // R² is exactly 0 only for a prediction that never varies.
    constant: answered.filter((result) => result.with.r2 === 0 && !result.unreliable),
  };
  for (const reason of ['reversed', 'constant'] as const) {
    for (const [model, own] of Map.groupBy(resultsByReason[reason], (result) => result.model))
      caveats.push({ reason, model, questions: [...new Set(own.map(({ question }) => question))] });
  }
  if (answered.some(({ unreliable }) => unreliable)) caveats.push({ reason: 'few-clusters' });
  if (answered.some(({ clusters }) => clusters.persons === 'profiles'))
    caveats.push({ reason: 'profile-clusters' });
  if (dataset.inferredAnnotator)
    caveats.push({ reason: 'inferred-annotator', column: dataset.inferredAnnotator });
  if (dataset.sampling === 'stratified') caveats.push({ reason: 'stratified' });
  for (const task of targets)
    if (task.table.note) caveats.push({ reason: 'target', task, note: task.table.note });
  return caveats;
}

/** Rates that differ between arms can cause a gain by themselves, so each arm's is given. */
function checkAnswerRates(model: string, arms: readonly ArmFigures[]): Caveat[] {
  if (arms.some(({ openSlots }) => openSlots > 0)) return [];
  const sumOver = (own: readonly ArmFigures[], getTerm: (arm: ArmFigures) => number): number =>
    sumSimple(own.map(getTerm));
  const rates = [...Map.groupBy(arms, ({ condition }) => condition)].map(([condition, own]) => ({
    condition,
    share: Math.min(
      1,
      sumOver(own, (arm) => arm.outcomes.valid) / sumOver(own, (arm) => arm.slots),
    ),
  }));
  if (rates.every(({ share }) => share >= MIN_ANSWERED_SHARE)) return [];
  const [cause] = FAILURES.toSorted((a, b) =>
    sumOver(arms, ({ outcomes }) => outcomes[b] - outcomes[a]),
  );
  return [{ reason: 'unanswered', model, rates, cause: cause! }];
}

function checkPairCount(result: ModelResult, arms: readonly ArmFigures[]): Caveat[] {
  const own = arms.filter((arm) => arm.model === result.model && arm.question === result.question);
  const { trials } = own.find((arm) => arm.condition === 'with' && isSameTask(arm, result))!;
  const share = result.with.n / trials;
  if (share >= MIN_ANSWERED_SHARE || own.some(({ openSlots }) => openSlots > 0)) return [];
  return [{ reason: 'few-pairs', model: result.model, task: result, share }];
}
