/** Chooses each round's prompts from the values so far. Numbers in, numbers out. */
import { shuffle, sumSimple } from 'simple-statistics';
import { createSeededRandom, type Random } from '../../../stats/random.ts';
import {
  countRemainingTrials,
  createBaselines,
  createScreenRound,
  FOLLOW_UP_SUBSET_COUNT,
  getContrastSubsets,
  scaleTrials,
  toMask,
  TRIALS,
  type ConfirmRound,
  type Contrast,
  type SearchRound,
  type SearchSetup,
  type Subset,
} from './design.ts';
import {
  fitEffectModel,
  predictValue,
  type EffectModel,
  type Fit,
  type Observation,
  type Term,
} from './effect-model.ts';

interface Suspect {
  contrast: Contrast;
  /** The absolute effect that the screening predicts. */
  size: number;
}

/** The search looks for effects of this many SDs of one trial, at an effort of 1. */
const MIN_EFFECT_IN_SDS = 0.85;
/** Screening ends when all other models together are this improbable beside the best. */
const MAX_RIVAL_ODDS = { withCause: 0.01, withoutCause: 0.002 };
const MIN_TESTED_RIVAL_ODDS = 0.05;
/** Screening leaves trials for the contrasts of this many suspects. */
const RESERVED_SUSPECTS = { min: 2, max: 3 };
/**
 * The t that a contrast is sized for. The test takes 1.96 and a power of 99% takes 2.33. The rest
 * allows for selection, which inflates the screening's estimate.
 */
const CONFIRM_T = 5.5;
/** Added to the screening's estimate for a suspect that the budget leaves untested: about two standard errors. */
const UNTESTED_MARGIN_IN_SDS = 0.4;
/** The whole prompt is a segment's context unless its effect there is below this share of the largest. */
const MIN_EFFECT_SHARE = 0.6;

/**
 * `observations` are those of the baselines and the screening `rounds`, and must not be empty.
 * `minSd` is the least SD that is assumed, since a deterministic model shows none.
 */
export function decideNextRound(
  observations: Observation[],
  rounds: readonly SearchRound[],
  setup: SearchSetup,
  minSd: number,
): SearchRound {
  const minEffectInSds = MIN_EFFECT_IN_SDS / Math.sqrt(setup.effort);
  const fit = fitEffectModel(observations, { minSd, minEffectInSds });
  const ranked = [...fit.terms.keys()].sort((a, b) => fit.evidence[b]! - fit.evidence[a]!);
  const suspects = [...new Set(ranked.flatMap((index) => fit.terms[index]!.members))].map(
    (segment) => createSuspect(fit, segment, setup.segmentCount),
  );
  const remaining = countRemainingTrials(rounds, setup);
  const { min, max } = RESERVED_SUSPECTS;
  const reserved =
    2 * TRIALS.minBaseline +
    TRIALS.likelyConfirm * (1 + Math.min(max, Math.max(min, suspects.length)));
  const needed = scaleTrials(reserved + FOLLOW_UP_SUBSET_COUNT * TRIALS.subset, setup);
  const maxOdds = MAX_RIVAL_ODDS[suspects.length > 0 ? 'withCause' : 'withoutCause'];
  if (fit.rivalOdds <= maxOdds || remaining < needed) {
    // Trials that the best model's suspects leave go to those of probable rivals.
    const others = fit.rivals
      .filter(({ odds }) => odds >= MIN_TESTED_RIVAL_ODDS)
      .flatMap((rival) =>
        rival.terms.flatMap(({ members }) =>
          members.map((member) => createSuspect(rival, member, setup.segmentCount)),
        ),
      );
    const all = Map.groupBy([...suspects, ...others], ({ contrast }) => contrast.segment);
    return createConfirmRound(
      fit,
      Array.from(all.values(), ([first]) => first!),
      remaining,
      setup,
    );
  }
  const random = createSeededRandom(setup.seed, 'subsets', rounds.length);
  return createScreenRound(selectMasks(fit, setup, random), setup);
}

/**
 * Prompts on which the probable models disagree. Each lowers the Bhattacharyya bound on the chance
 * of choosing a wrong model as far as single changes can. Other segments stay random.
 */
function selectMasks(fit: Fit, setup: SearchSetup, random: Random): boolean[][] {
  const precision = scaleTrials(TRIALS.subset, setup) / fit.sd ** 2;
  const models = [{ ...fit, odds: 1 }, ...fit.rivals];
  const pairs = models.flatMap(({ odds }, first) =>
    models
      .slice(0, first)
      .map((other, second) => ({ first, second, bound: Math.sqrt(odds * other.odds) })),
  );
  const getBounds = (kept: boolean[]): number[] => {
    const values = models.map((model) => predictValue(model, kept));
    return pairs.map(
      ({ first, second, bound }) =>
        bound * Math.exp((-precision * (values[first]! - values[second]!) ** 2) / 8),
    );
  };
  const disputed = new Set(models.flatMap(({ terms }) => terms.flatMap(({ members }) => members)));
  return Array.from({ length: FOLLOW_UP_SUBSET_COUNT }, () => {
    const kept = Array.from({ length: setup.segmentCount }, () => random() < 0.5);
    let total = sumSimple(getBounds(kept));
    for (const segment of [...disputed, ...shuffle([...disputed], random)]) {
      kept[segment] = !kept[segment];
      const changed = sumSimple(getBounds(kept));
      if (changed < total) total = changed;
      else kept[segment] = !kept[segment];
    }
    getBounds(kept).forEach((bound, index) => (pairs[index]!.bound = bound));
    return kept;
  });
}

/** Gives `remaining` trials to `suspects` in their order, as far as they go. */
function createConfirmRound(
  fit: Fit,
  suspects: Suspect[],
  remaining: number,
  setup: SearchSetup,
): ConfirmRound {
  const scale = (trials: number): number => scaleTrials(trials, setup);
  const selected = new Set(fit.terms.flatMap(({ members }) => members));
  const sides = suspects.flatMap(({ contrast }) =>
    selected.has(contrast.segment) ? getContrastSubsets(contrast) : [],
  );
  const baselineCount = sides.some(({ length }) => length === 0) ? 1 : 2;
  const share = Math.floor(
    (remaining - baselineCount * scale(TRIALS.minBaseline)) / new Set(sides.map(String)).size,
  );
  const maxTrials = Math.min(
    scale(TRIALS.maxConfirm),
    Math.max(scale(TRIALS.likelyConfirm), share),
  );
  const round: ConfirmRound = {
    stage: 'confirm',
    subsets: createBaselines(
      setup,
      scale(selected.size > 0 ? TRIALS.minBaseline : TRIALS.baseline),
    ),
    contrasts: [],
    maxOtherEffect: fit.maxOtherEffect,
  };
  for (const { contrast, size } of suspects) {
    const needed = Math.ceil(2 * ((CONFIRM_T * fit.sd) / size) ** 2);
    const addContrast = (trials: number): Subset[] =>
      mergeSubsets([
        ...round.subsets,
        ...getContrastSubsets(contrast).map((removed) => ({ removed, trials })),
      ]);
    const isAffordable = (trials: number): boolean =>
      sumSimple(addContrast(trials).map((subset) => subset.trials)) <= remaining;
    let trials = Math.max(scale(TRIALS.minConfirm), Math.min(needed, maxTrials));
    while (trials >= scale(TRIALS.minConfirm) && !isAffordable(trials)) trials--;
    if (trials >= scale(TRIALS.minConfirm)) {
      round.subsets = addContrast(trials);
      round.contrasts.push(contrast);
    } else if (selected.has(contrast.segment))
      round.maxOtherEffect = Math.max(
        round.maxOtherEffect ?? 0,
        size + UNTESTED_MARGIN_IN_SDS * fit.sd,
      );
  }
  // Spare trials narrow the baselines' intervals.
  const spare = remaining - sumSimple(round.subsets.map(({ trials }) => trials));
  const baselineTrials = Math.min(
    scale(TRIALS.baseline),
    scale(TRIALS.minBaseline) + Math.floor(spare / 2),
  );
  return {
    ...round,
    subsets: mergeSubsets([...round.subsets, ...createBaselines(setup, baselineTrials)]),
  };
}

/** Of equal subsets, the one with the most trials. */
function mergeSubsets(subsets: Subset[]): Subset[] {
  return Array.from(Map.groupBy(subsets, ({ removed }) => String(removed)).values(), (equal) =>
    equal.reduce((a, b) => (b.trials > a.trials ? b : a)),
  );
}

/** Removing one of two segments that each suffice changes nothing, so the other is removed first. */
function createSuspect(fit: EffectModel, segment: number, segmentCount: number): Suspect {
  const getPartners = ({ members }: Term): number[] =>
    members.filter((member) => member !== segment).sort((a, b) => a - b);
  const groups = fit.terms.filter(({ members }) => members.includes(segment)).map(getPartners);
  const options = [[], ...groups].map((context) => {
    const [kept, removed] = [context, [...context, segment]].map((each) =>
      predictValue(fit, toMask(each, segmentCount)),
    );
    return { context, effect: kept! - removed! };
  });
  const largest = Math.max(...options.map(({ effect }) => Math.abs(effect)));
  const { context, effect } = options.find(
    (option) => Math.abs(option.effect) >= MIN_EFFECT_SHARE * largest,
  )!;
  const partners = [...new Set(groups.flat())];
  return {
    contrast: { segment, context, partners, direction: effect < 0 ? -1 : 1 },
    size: Math.abs(effect),
  };
}
