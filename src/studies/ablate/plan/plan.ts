/** An ablation's rounds: the baselines and the check, the screening, then the confirmation. */
import type { ArmAnswers } from '../../../runs/answers.ts';
import type { Plan, PlannedArm, Rounds } from '../../../runs/plan.ts';
import { deduplicateBy } from '../../common/study.ts';
import { createRemovalEdits } from '../prompt/edits.ts';
import {
  countRemainingTrials,
  createBaselines,
  createFirstRound,
  scaleTrials,
  TRIALS,
  type SearchRound,
  type Subset,
} from '../search/design.ts';
import {
  getSearchSetup,
  listComparisons,
  toAudit,
  type AblationDecision,
  type AblationStudy,
} from '../study.ts';
import {
  planCheckArms,
  planEditedArms,
  restrictAudit,
  TARGET_CONDITIONS,
  type CellKey,
  type EditedDesign,
} from './edited-arms.ts';

/** A subset of the segments, as the run names it. */
export interface NamedSubset extends Subset {
  prefix: string;
  firstPersona: number;
}

type Decider = (
  study: AblationStudy,
  arms: ArmAnswers<EditedDesign>[],
  decisions: AblationDecision[],
) => AblationDecision | undefined | Promise<AblationDecision | undefined>;

type Arms = PlannedArm<EditedDesign>[];

/** The share of the remaining trials that a search is expected to use. */
const LIKELY_BUDGET_SHARE = 0.8;

export function planAblation(study: AblationStudy, decideNext: Decider): Plan<EditedDesign> {
  const audit = toAudit(study);
  const checkpoints = audit.conversation?.checkpoints;
  // The drift needs only the first checkpoint and the last.
  if (checkpoints)
    audit.conversation = {
      ...audit.conversation!,
      checkpoints: [checkpoints[0]!, checkpoints.at(-1)!],
    };
  const cells = deduplicateBy(listComparisons(study), ({ model, questionnaire, variant }) =>
    JSON.stringify([model, questionnaire, variant]),
  );
  const planSubsets = (cell: CellKey, subsets: NamedSubset[]): Arms =>
    subsets.flatMap(({ removed, ...prompt }) => {
      const edits = createRemovalEdits(
        study.template,
        removed.map((index) => study.segments[index]!),
      );
      return planEditedArms(
        restrictAudit(audit, cell),
        { ...prompt, edits },
        TARGET_CONDITIONS[study.target],
      );
    });
  // Each round plans the earlier ones again, and compiling their templates would dominate.
  const armsByRound = new Map<string, Arms>();

  const rounds: Rounds<EditedDesign, AblationDecision> = {
    decideNext: (arms, decisions) => decideNext(study, arms, decisions),
    createArms: (decisions) =>
      decisions.flatMap((decision, index) => {
        const key = JSON.stringify([index, decision]);
        if (!armsByRound.has(key))
          armsByRound.set(key, planSubsets(decision.focus, nameSubsets(decision, index)));
        return armsByRound.get(key)!;
      }),
    forecastArms(decisions) {
      if (decisions.at(-1)?.stage === 'confirm') return { likely: [], max: [] };
      const countItems = ({ questionnaire }: CellKey): number =>
        study.questionnaires.find(({ id }) => id === questionnaire)!.items.length;
      // Before the comparison is chosen: each model with its longest questionnaire.
      const candidates = decisions[0]
        ? [decisions[0].focus]
        : deduplicateBy(
            cells.toSorted((a, b) => countItems(a) - countItems(b)),
            ({ model }) => model,
          );
      const { likely, max } = forecastSubsets(study, decisions);
      return {
        likely: planSubsets(candidates[0]!, likely),
        max: candidates.flatMap((cell) => planSubsets(cell, max)),
      };
    },
  };
  const checks = cells.flatMap((cell) => planCheckArms(restrictAudit(audit, cell)));
  const baselines = cells.flatMap((cell) => planSubsets(cell, listBaselines(study)));
  return {
    seed: study.seed,
    arms: deduplicateBy([...baselines, ...checks], ({ arm }) => arm.id),
    rounds,
  };
}

/** The whole prompt and the empty persona. Among several comparisons they decide, so they are longer. */
export function listBaselines(study: AblationStudy): [NamedSubset, NamedSubset] {
  const setup = getSearchSetup(study);
  const trials = listComparisons(study).length > 1 ? TRIALS.selection : TRIALS.subset;
  const [whole, empty] = createBaselines(setup, scaleTrials(trials, setup));
  return [
    { ...whole, prefix: 'Whole prompt', firstPersona: 0 },
    { ...empty, prefix: 'Empty persona', firstPersona: 0 },
  ];
}

/** With a population, screening goes through the personas, and confirmation pairs them. */
export function nameSubsets({ stage, subsets }: SearchRound, roundIndex: number): NamedSubset[] {
  return subsets.map((subset, index) =>
    stage === 'confirm'
      ? { ...subset, prefix: `Confirmation ${index + 1}`, firstPersona: 0 }
      : {
          ...subset,
          prefix: `Screening ${roundIndex + 1}.${index + 1}`,
          firstPersona: (roundIndex + index) * subset.trials,
        },
  );
}

/** No prompt is longer than the whole one, and no search passes its budget. */
function forecastSubsets(
  study: AblationStudy,
  decisions: SearchRound[],
): Record<'likely' | 'max', NamedSubset[]> {
  const setup = getSearchSetup(study);
  const remaining = countRemainingTrials(decisions, setup);
  const first = decisions.length > 0 ? [] : [createFirstRound(setup)];
  const laterTrials = LIKELY_BUDGET_SHARE * countRemainingTrials([...decisions, ...first], setup);
  const createForecast = (trials: number): NamedSubset => ({
    prefix: 'Forecast',
    removed: [],
    trials: Math.ceil(trials),
    firstPersona: 0,
  });
  return {
    likely: [...first.flatMap(nameSubsets), createForecast(laterTrials)],
    max: [createForecast(remaining)],
  };
}
