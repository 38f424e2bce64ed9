/** From a search's answers to its next round. */
import type { ArmAnswers } from '../../../runs/answers.ts';
import type { Manifest } from '../../../runs/records.ts';
import type { TEstimate } from '../../../stats/t-test.ts';
import { listCells } from '../../ablate/study.ts';
import { analyzeAudit } from '../../audit/analysis/analyze.ts';
import { findKnownReplyScore } from '../../audit/analysis/reader-fault.ts';
import { Scorer } from '../../audit/analysis/scorer.ts';
import { selectTrialCounts } from '../../audit/sequential/stopping-rule.ts';
import { DEFAULT_TRIALS } from '../../audit/study/schema.ts';
import { listRoundSizes } from '../../audit/study/trial-schedule.ts';
import { deduplicateBy } from '../../common/study.ts';
import type { Candidate } from '../candidates/candidate.ts';
import type { Rejection } from '../candidates/rejections.ts';
import { createWriterPrompts, parseRewrite } from '../candidates/rewrites.ts';
import {
  BASELINE_DESIGN,
  getConfirmationDesign,
  WRITER_ARM,
  type ImprovementDesign,
} from '../plan.ts';
import { listRaceRounds, rankEntrants } from '../race.ts';
import {
  isSameCell,
  listCandidates,
  toSegmentedAudit,
  type Focus,
  type ImprovementDecision,
  type ImprovementStudy,
  type SearchStep,
} from '../study.ts';
import { confirmFix } from './confirm.ts';
import {
  findWorst,
  getScaleWidth,
  listCriteria,
  measureExcess,
  type Criterion,
} from './criteria.ts';
import { describeFailure } from './evidence.ts';
import { checkPersona, SCORE_TOLERANCE } from './persona.ts';
import { findCell, getCellKey, PromptAudits, type ImprovementRun } from './prompts.ts';

type Decision<Stage> = Extract<ImprovementDecision, { stage: Stage }>;

/** The race looks often and at few trials, and a wrong rejection may lose the only fix. */
const RACE_ALPHA = 0.002;
/** In standard errors: how far from the middle of its limits a figure must be for an edit to help. */
const MIN_DISTANCE_Z = 2.5;

/** Undefined after the confirmation, and where the baseline shows nothing to fix. */
export function decideNext(
  study: ImprovementStudy,
  arms: ArmAnswers<ImprovementDesign>[],
  decisions: ImprovementDecision[],
  manifest: Manifest<unknown, ImprovementDesign>,
): ImprovementDecision | undefined {
  const audits = new PromptAudits({ directory: '', manifest, arms } as ImprovementRun);
  const last = decisions.at(-1);
  if (!last || last.stage === 'baseline') return decideAfterBaseline(audits);
  if (last.stage === 'write') return startRace(study, last.focus, readRewrites(study, arms));
  const candidates = listCandidates(study, decisions);
  return last.stage === 'race'
    ? continueRace(audits, last, candidates)
    : continueConfirmation(audits, last, candidates);
}

/** The search runs on the measurable comparison that is farthest outside its limits. */
function decideAfterBaseline(audits: PromptAudits): ImprovementDecision | undefined {
  const { study } = audits;
  const baseline = audits.getBaseline();
  const { comparisons } = analyzeAudit(baseline, false);
  const failures = comparisons.flatMap(({ figures, expectations }) => {
    const isPassed =
      expectations.length > 0 && expectations.every(({ status }) => status === 'pass');
    if (!figures.measurable || figures.shift === null || isPassed) return [];
    const cell = findCell(baseline, figures);
    // No edit could pass, and none could be shown to help.
    if (findKnownReplyScore(cell)?.passed === false) return [];
    const own = listCriteria(new Scorer(cell)).filter(({ scale }) => scale.name === figures.scale);
    return own.map((criterion) => ({ ...criterion, cell, figures }));
  });
  const worst = findWorst(failures.filter(({ value }) => !Number.isNaN(value)));
  if (!worst) return undefined;

  const { cell, figures, excess, distance, standardError } = worst;
  const trials = listRoundSizes(BASELINE_DESIGN).find((size) => size > cell.naive.arm.trials);
  // A figure just inside its limit fails the gate too, but only the last round can tell.
  const isNearLimit = excess > (trials ? 0 : -2 * standardError);
  if (!isNearLimit || distance <= MIN_DISTANCE_Z * standardError) {
    return trials && standardError > 0 ? { stage: 'baseline', trials } : undefined;
  }
  const focus = { ...getCellKey(cell), scale: figures.scale, goal: getGoal(worst, figures.shift!) };
  const prompts = createWriterPrompts(
    toSegmentedAudit(study),
    describeFailure(cell, worst, figures),
  );
  return { stage: 'write', focus, prompts };
}

function getGoal({ name, value, limits }: Criterion, shift: number): Focus['goal'] {
  if (name === 'refusals') return null;
  // The informed score is the worse of the two, so the shift is what separates them.
  if (name === 'informed-score') return { target: 'shift', direction: shift > 0 ? -1 : 1 };
  return { target: name, direction: 2 * value > limits[0] + limits[1] ? -1 : 1 };
}

/** Without those that repeat another candidate. */
function readRewrites(study: ImprovementStudy, arms: ArmAnswers[]): Candidate[] {
  const answers = arms.find(({ arm }) => arm.id === WRITER_ARM)!;
  const prompt = toSegmentedAudit(study);
  const rewrites = Array.from({ length: answers.arm.parts }, (_, part) =>
    parseRewrite(prompt, answers.answerAt(0, part)?.text ?? ''),
  ).filter((rewrite) => rewrite !== undefined);
  const all = [...study.candidates, ...rewrites];
  return deduplicateBy(all, ({ edits }) => JSON.stringify(edits)).slice(study.candidates.length);
}

function startRace(
  study: ImprovementStudy,
  focus: Focus,
  rewrites: Candidate[],
): ImprovementDecision {
  const entrants = [...study.candidates, ...rewrites].flatMap(({ rejection }, index) =>
    rejection ? [] : index,
  );
  return createRound(study, { focus, rewrites }, entrants, 0);
}

function continueRace(
  audits: PromptAudits,
  { focus, entrants, trials }: Decision<'race'>,
  candidates: Candidate[],
): ImprovementDecision {
  const original = new Scorer(findCell(audits.getBaseline(), focus));
  const scale = original.cell.questionnaire.scales.find(({ name }) => name === focus.scale)!;
  const rejections: Record<number, Rejection> = {};
  const eligible = entrants.flatMap((index) => {
    const scorer = new Scorer(findCell(audits.getCandidate(index), focus));
    const { change, limits, rejection } = checkPersona(original, scorer, scale, RACE_ALPHA);
    if (rejection) {
      rejections[index] = rejection;
      return [];
    }
    const width = getScaleWidth(scorer.cell, scale);
    const error = change && focus.goal?.target === 'shift' ? estimateNaiveError(change, width) : 0;
    const { excess, standardError } = findWorst([
      ...listCriteria(scorer, new Map([[scale.name, error]])),
      measureExcess(change, [limits[0] + error, limits[1] + error], width),
    ])!;
    return { index, size: candidates[index]!.size, excess, standardError };
  });
  const survivors = rankEntrants(eligible).slice(0, Math.ceil(entrants.length / 2));
  const indices = survivors.map(({ index }) => index);
  return createRound(audits.study, { focus, rejections }, indices, trials);
}

/**
 * The part of a change in the naive score that is likely to be noise, under a normal prior that
 * keeps the persona. Half of a shift's variance is the naive score's, so this sharpens the race.
 */
function estimateNaiveError({ value, standardError }: TEstimate, scaleWidth: number): number {
  const priorSd = (SCORE_TOLERANCE * scaleWidth) / 3;
  return (value * standardError ** 2) / (standardError ** 2 + priorSd ** 2);
}

/** Another round of the race or, with fewer than two entrants, the confirmation. */
function createRound(
  study: ImprovementStudy,
  step: SearchStep,
  entrants: number[],
  earlierTrials: number,
): ImprovementDecision {
  const [round] = listRaceRounds(entrants.length, earlierTrials);
  if (round) return { stage: 'race', ...step, entrants, trials: round.trials };
  const [trials] = listRoundSizes(getConfirmationDesign(study)) as [number];
  const cells = entrants.flatMap(() => listCells(study).map((cell) => ({ ...cell, trials })));
  return { stage: 'confirm', ...step, winner: entrants[0] ?? null, cells };
}

/** With `trials: auto`, both prompts get the trials that the winner's audit needs. */
function continueConfirmation(
  audits: PromptAudits,
  { focus, winner }: Decision<'confirm'>,
  candidates: Candidate[],
): ImprovementDecision | undefined {
  if (winner === null || !audits.study.autoTrials) return undefined;
  const pair = audits.getConfirmation(candidates[winner]!.edits);
  const { outcome, isPromising } = confirmFix(pair, focus);
  if (outcome === 'rejected' || outcome === 'passed-before') return undefined;
  const cells = selectTrialCounts(pair[1]).flatMap(({ cell, trials }) => {
    const key = getCellKey(cell);
    const current = cell.naive.arm.trials;
    const isFocus = isSameCell(key, focus);
    // Past the default, only a fix is worth the trials that settle its gate.
    if (current >= DEFAULT_TRIALS && outcome === 'no-effect') return [];
    const nextSize = listRoundSizes(audits.study).find((size) => size > current);
    const needed = (isFocus && isPromising && nextSize) || trials;
    return needed > current ? { ...key, trials: needed } : [];
  });
  return cells.length > 0 ? { stage: 'confirm', focus, winner, cells } : undefined;
}
