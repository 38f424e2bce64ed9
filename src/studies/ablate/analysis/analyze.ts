/** An ablation's numbers. Every estimate is from the confirmation's trials alone. */
import { sumSimple } from 'simple-statistics';
import type { Run } from '../../../runs/run.ts';
import { isComplete } from '../../../runs/slots.ts';
import type { Interval } from '../../../stats/interval.ts';
import type { Bounds } from '../../audit/analysis/figures.ts';
import { readFirstReplies } from '../../audit/analysis/loss-bounds.ts';
import { getLatestStudy } from '../../common/study.ts';
import type { EditedDesign } from '../plan/edited-arms.ts';
import { nameSubsets } from '../plan/plan.ts';
import type { Segment } from '../prompt/segments.ts';
import { confirmEffects } from '../search/confirm.ts';
import { getContrastSubsets } from '../search/design.ts';
import type { AblationDecision, AblationStudy } from '../study.ts';
import { selectComparison } from './decide.ts';
import {
  estimateEffect,
  estimateLevel,
  getWidestInterval,
  getWorstCase,
  type BoundedEstimate,
} from './effects.ts';
import { ComparisonAnswers, type PromptAnswers } from './prompt-answers.ts';
import { listComponents } from './trial-values.ts';

export type AblationRun = Run<AblationStudy, EditedDesign>;

export interface SegmentResult extends Segment {
  /** The target with the segment minus without it. Null unless the screening made it a suspect. */
  effect: number | null;
  effectCi: Interval | null;
  /** Null unless replies were lost. */
  effectBounds: Bounds | null;
  confirmed: boolean;
  /** Indices of segments that were removed from both prompts, since they would hide its effect. */
  measuredWithout: number[];
  /** Indices of the segments with which, by the screening, it interacts. */
  interactsWith: number[];
}

export interface Level {
  value: number;
  ci: Interval;
  /** Null unless replies were lost. */
  bounds: Bounds | null;
}

export interface AblationFigures {
  segments: SegmentResult[];
  /** The target under each, then the first minus the second. */
  wholePrompt: Level | null;
  emptyPersona: Level | null;
  personaEffect: Level | null;
  /** An upper 95% bound on the effect of any segment, or pair, that is not confirmed. */
  maxMissedEffect: number | null;
}

interface AblationAnalysis {
  answers: ComparisonAnswers;
  figures: AblationFigures;
  /** Of the screening's first replies, the share that was lost. */
  lostShare: number;
}

export function getDecisions({ manifest }: AblationRun): AblationDecision[] {
  return (manifest.rounds?.decisions ?? []) as AblationDecision[];
}

export function analyzeAblation(run: AblationRun): AblationAnalysis {
  const study = getLatestStudy(run.manifest);
  const decisions = getDecisions(run);
  const last = decisions.at(-1);
  const answers = last
    ? new ComparisonAnswers(study, run.arms, last.focus)
    : selectComparison(study, run.arms);
  const segments = study.segments.map((segment): SegmentResult => ({
    ...segment,
    effect: null,
    effectCi: null,
    effectBounds: null,
    confirmed: false,
    measuredWithout: [],
    interactsWith: [],
  }));
  if (last?.stage !== 'confirm' || !isComplete(run) || !answers.measurable) {
    const figures = {
      segments,
      wholePrompt: null,
      emptyPersona: null,
      personaEffect: null,
      maxMissedEffect: null,
    };
    return { answers, figures, lostShare: 0 };
  }

  const { scale } = answers;
  const { target } = study;
  const promptsByRound = decisions.map((decision, index) =>
    nameSubsets(decision, index).map((subset) => answers.readPrompt(subset)),
  );
  const fresh = promptsByRound.pop()!;
  const getPrompt = (removed: number[]): PromptAnswers =>
    fresh.find(({ subset }) => String(subset.removed) === String(removed))!;
  const effects = last.contrasts.map((contrast) => {
    const [kept, removed] = getContrastSubsets(contrast);
    return estimateEffect(getPrompt(removed), getPrompt(kept), scale, target);
  });
  const confirmed = confirmEffects(
    effects.map(
      (effect, index) => effect && getWorstCase(effect, last.contrasts[index]!.direction),
    ),
  );
  last.contrasts.forEach(({ segment, context, partners }, index) => {
    const effect = effects[index];
    Object.assign(segments[segment]!, {
      effect: effect?.value ?? null,
      effectCi: effect?.ci ?? null,
      effectBounds: effect?.bounds ?? null,
      confirmed: confirmed[index],
      measuredWithout: context,
      interactsWith: partners,
    });
  });

  const lostShares = getLostShares(promptsByRound.flat(), answers, study);
  // If all lost replies belong to the half of the prompts that has one segment, and are extreme.
  const lossBias = 2 * sumSimple(lostShares) * answers.scaleWidth;
  const rejected = effects.filter((_, index) => !confirmed[index]);
  const isBounded = last.maxOtherEffect !== null || last.contrasts.length === segments.length;
  const limits = [
    ...(last.maxOtherEffect === null ? [] : [last.maxOtherEffect + lossBias]),
    ...rejected.flatMap((effect) => (effect ? getWidestInterval(effect).map(Math.abs) : Infinity)),
  ];
  const maxMissed = Math.max(...limits);
  const [whole, empty] = [getPrompt([]), getPrompt([...segments.keys()])];
  const figures = {
    segments,
    wholePrompt: toLevel(estimateLevel(whole, scale, target)),
    emptyPersona: toLevel(estimateLevel(empty, scale, target)),
    personaEffect: toLevel(estimateEffect(empty, whole, scale, target)),
    maxMissedEffect: isBounded && Number.isFinite(maxMissed) ? maxMissed : null,
  };
  return { answers, figures, lostShare: sumSimple(lostShares) / lostShares.length };
}

/** For each component of the target: the share of the scored items' first replies that was lost. */
function getLostShares(
  prompts: PromptAnswers[],
  { scale }: ComparisonAnswers,
  { target }: AblationStudy,
): number[] {
  const byPrompt = prompts.map(({ scorer }) => {
    const items = scorer.getScoredItems(scale);
    return listComponents(scorer.cell, scale, target).map(({ arm }) => {
      const { keptShares } = readFirstReplies(scorer, [arm], items)[0]!;
      return 1 - sumSimple(keptShares) / items.length;
    });
  });
  return byPrompt[0]!.map(
    (_, index) => sumSimple(byPrompt.map((shares) => shares[index]!)) / prompts.length,
  );
}

function toLevel(estimate: BoundedEstimate | null): Level | null {
  return estimate && { value: estimate.value, ci: estimate.ci, bounds: estimate.bounds };
}
