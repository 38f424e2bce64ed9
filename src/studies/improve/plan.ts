/** The rounds of a search for a fix: the baseline, the writer, the race, then the confirmation. */
import { extendPlan, type Plan, type PlannedArm, type Rounds } from '../../runs/plan.ts';
import { MIN_TRIAL_COUNT } from '../../stats/two-samples.ts';
import {
  planCheckArms,
  planEditedArms,
  restrictAudit,
  TARGET_CONDITIONS,
  type CellKey,
  type EditedDesign,
  type EditedPrompt,
} from '../ablate/plan/edited-arms.ts';
import { listCells } from '../ablate/study.ts';
import { DEFAULT_TRIALS, FIRST_ROUND_TRIALS } from '../audit/study/schema.ts';
import type { AuditStudy } from '../audit/study/study.ts';
import { deduplicateBy } from '../common/study.ts';
import { MITIGATIONS } from './candidates/initial.ts';
import { createWriterPrompts, STRATEGIES } from './candidates/rewrites.ts';
import { getRaceTrials, listRaceRounds } from './race.ts';
import {
  listCandidates,
  toAudit,
  toSegmentedAudit,
  type ImprovementDecision,
  type ImprovementStudy,
} from './study.ts';

export type ImprovementDesign = EditedDesign | { condition: 'writer' };
export type TrialDesign = Pick<AuditStudy, 'trials' | 'autoTrials'>;
type Arms = PlannedArm<ImprovementDesign>[];

export const PREFIXES = { baseline: 'Baseline', before: 'Before', after: 'After' };
export const WRITER_ARM = 'writer';
/** The baseline grows until it shows a failure or a pass. */
export const BASELINE_DESIGN: TrialDesign = { trials: DEFAULT_TRIALS, autoTrials: true };
/** `describeFailure` writes no more, so the estimate can allow for it. */
export const MAX_EVIDENCE_LENGTH = 4000;

export function getCandidatePrefix(index: number): string {
  return `Candidate ${index + 1}`;
}

/** The file's own trials, or as many as its gate needs. */
export function getConfirmationDesign({ trials, autoTrials }: TrialDesign): TrialDesign {
  return { autoTrials, trials: autoTrials ? trials : Math.max(trials, MIN_TRIAL_COUNT) };
}

/** The search starts halfway through a population, so the confirmation starts on other personas. */
export function getSearchPersona({ population }: ImprovementStudy): number {
  return Math.floor((population?.byTrial.length ?? 0) / 2);
}

export function planImprovement(study: ImprovementStudy): Plan<ImprovementDesign> {
  const audit = toAudit(study);
  const cells = listCells(study);
  const firstPersona = getSearchPersona(study);
  // Each round plans the earlier ones again, and compiling their templates would dominate.
  const armsByPrompt = new Map<string, Arms>();

  function planPrompt(
    cell: CellKey,
    prompt: EditedPrompt,
    conversationCount = prompt.trials,
  ): Arms {
    const key = JSON.stringify([cell.model, cell.questionnaire, cell.variant, prompt]);
    if (armsByPrompt.has(key)) return armsByPrompt.get(key)!;
    const own = restrictAudit(audit, cell);
    const hasDriftLimit = study.expectations[cell.questionnaire]?.driftWithin !== undefined;
    const arms = [
      ...planEditedArms({ ...own, conversation: undefined }, prompt, TARGET_CONDITIONS.shift),
      ...(hasDriftLimit
        ? planEditedArms(own, { ...prompt, trials: conversationCount }, TARGET_CONDITIONS.drift)
        : []),
    ];
    armsByPrompt.set(key, arms);
    return arms;
  }
  const planBaseline = (trials: number): Arms =>
    cells.flatMap((cell) =>
      planPrompt(cell, { prefix: PREFIXES.baseline, edits: [], trials, firstPersona }),
    );
  const planConfirmation = (cell: CellKey, trials: number, edits: EditedPrompt['edits']): Arms =>
    [
      { prefix: PREFIXES.before, edits: [], trials },
      { prefix: PREFIXES.after, edits, trials },
    ].flatMap((prompt) => planPrompt(cell, prompt, study.conversation?.trials));

  function createArms(decisions: ImprovementDecision[]): Arms {
    const candidates = listCandidates(study, decisions);
    return mergeArms(
      decisions.flatMap((decision) => {
        if (decision.stage === 'baseline') return planBaseline(decision.trials);
        if (decision.stage === 'write') return planWriter(study, decision.prompts, 1);
        if (decision.stage === 'confirm') {
          return decision.cells.flatMap((cell) =>
            planConfirmation(cell, cell.trials, candidates[decision.winner!]!.edits),
          );
        }
        const { focus, entrants, trials } = decision;
        return entrants.flatMap((index) => {
          const { edits } = candidates[index]!;
          return planPrompt(focus, {
            prefix: getCandidatePrefix(index),
            edits,
            trials,
            firstPersona,
          });
        });
      }),
    );
  }

  /** The rounds that remain if no candidate is rejected. */
  function forecast(decisions: ImprovementDecision[], isMax: boolean): Arms {
    const last = decisions.at(-1) ?? { stage: 'baseline' };
    if (last.stage === 'confirm' && last.winner === null) return [];
    const countItems = ({ questionnaire }: CellKey): number =>
      study.questionnaires.find(({ id }) => id === questionnaire)!.items.length;
    // Before the comparison is chosen: each model with its longest questionnaire.
    const focuses =
      'focus' in last
        ? [last.focus]
        : deduplicateBy(
            cells.toSorted((a, b) => countItems(a) - countItems(b)),
            ({ model }) => model,
          ).slice(0, isMax ? undefined : 1);
    const { file, end } = study.segments.at(-1)!;
    const padding = ` ${MITIGATIONS.slice(0, isMax ? undefined : 1).join(' ')}`;
    const edits = [{ file, start: end, end, text: padding }];
    const eligible = study.candidates.filter(({ rejection }) => !rejection);
    const entrantCount = eligible.length + STRATEGIES.length;
    const raceRounds =
      last.stage === 'race'
        ? listRaceRounds(Math.ceil(last.entrants.length / 2), last.trials)
        : listRaceRounds(last.stage === 'confirm' ? 0 : entrantCount, 0);
    const raceTrials = getRaceTrials(raceRounds);
    const design = getConfirmationDesign(study);
    const likelyTrials = design.autoTrials
      ? Math.min(design.trials, DEFAULT_TRIALS)
      : design.trials;
    const writerPrompts = createWriterPrompts(
      toSegmentedAudit(study),
      'word '.repeat(MAX_EVIDENCE_LENGTH / (isMax ? 5 : 15)),
    );
    const isEarly = last.stage === 'baseline';
    return [
      ...(isEarly && isMax ? planBaseline(BASELINE_DESIGN.trials) : []),
      ...(isEarly ? planWriter(study, writerPrompts, 1) : []),
      ...(raceTrials > 0 ? focuses : []).flatMap((cell) =>
        planPrompt(cell, { prefix: 'Forecast', edits, trials: raceTrials }),
      ),
      ...cells.flatMap((cell) =>
        planConfirmation(cell, isMax ? design.trials : likelyTrials, edits),
      ),
    ];
  }

  const rounds: Rounds<ImprovementDesign, ImprovementDecision> = {
    decideNext: async (arms, decisions, manifest) =>
      (await import('./analysis/decide.ts')).decideNext(study, arms, decisions, manifest!),
    createArms,
    forecastArms: (decisions) => ({
      likely: mergeArms([...createArms(decisions), ...forecast(decisions, false)]),
      max: mergeArms([...createArms(decisions), ...forecast(decisions, true)]),
    }),
  };
  const arms = mergeArms([
    ...planBaseline(FIRST_ROUND_TRIALS),
    ...planCheckArms(audit),
    // With no trial yet, so that a missing key or price stops the run before its first call.
    ...planWriter(study, createWriterPrompts(toSegmentedAudit(study), ''), 0),
  ]);
  return { seed: study.seed, arms, rounds, stopsOnSpeech: true };
}

/** Of two arms with one id, the one with more trials. */
function mergeArms(arms: Arms): Arms {
  return extendPlan({ seed: 0, arms: [] }, arms).arms;
}

function planWriter({ writer }: ImprovementStudy, prompts: string[], trials: number): Arms {
  return [
    {
      arm: {
        id: WRITER_ARM,
        label: 'Rewrites',
        model: writer,
        settings: {},
        trials,
        parts: prompts.length,
        style: 'text',
        questions: [],
        probabilities: false,
        design: { condition: 'writer' },
      },
      variesByTrial: false,
      prompt: (_trial, part) => ({
        messages: [{ role: 'user', content: prompts[part]!, marks: [] }],
        asks: [],
      }),
    },
  ];
}
