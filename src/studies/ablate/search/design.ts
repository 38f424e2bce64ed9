/** The shape and size of the search's rounds. The estimate needs them, so it loads no statistics. */
import { shuffle } from 'simple-statistics';
import { createSeededRandom } from '../../../stats/random.ts';

export interface SearchSetup {
  segmentCount: number;
  seed: number;
  /** Multiplies every number of trials. */
  effort: number;
}

/** A prompt to ask. `removed` has indices of segments, in order. */
export interface Subset {
  removed: number[];
  trials: number;
}

/** A hypothesis, fixed before the trials that test it. */
export interface Contrast {
  segment: number;
  /** Removed from both prompts, since these segments would hide its effect. */
  context: number[];
  /** The other members of its terms. */
  partners: number[];
  /** The sign of the effect that the screening found. */
  direction: 1 | -1;
}

export interface ScreenRound {
  stage: 'screen';
  subsets: Subset[];
}

export interface ConfirmRound {
  stage: 'confirm';
  /** The whole prompt, the empty persona, and both sides of each contrast. */
  subsets: Subset[];
  contrasts: Contrast[];
  /** As in `Fit`. */
  maxOtherEffect: number | null;
}

export type SearchRound = ScreenRound | ConfirmRound;

/** The audit's trials that give an effort of 1. */
export const REFERENCE_TRIALS = 100;
/** At an effort of 1. `budget` is for all prompts of a search together. */
export const TRIALS = {
  budget: 400,
  subset: 5,
  selection: 15,
  minBaseline: 12,
  baseline: 30,
  minConfirm: 25,
  likelyConfirm: 40,
  maxConfirm: 55,
};
export const FOLLOW_UP_SUBSET_COUNT = 5;

/** A prompt needs a whole number of trials, and two for an SD. */
export function getEffort(trials: number): number {
  return Math.max(2, Math.round((TRIALS.subset * trials) / REFERENCE_TRIALS)) / TRIALS.subset;
}

export function scaleTrials(trials: number, { effort }: SearchSetup): number {
  return Math.round(trials * effort);
}

/** The whole prompt and the empty persona. */
export function createBaselines({ segmentCount }: SearchSetup, trials: number): [Subset, Subset] {
  return [
    { removed: [], trials },
    { removed: [...Array(segmentCount).keys()], trials },
  ];
}

/** Each segment is in a random half of the prompts. Their number grows with the log of the segments. */
export function createFirstRound(setup: SearchSetup): ScreenRound {
  const { segmentCount, seed } = setup;
  const random = createSeededRandom(seed, 'subsets', 0);
  const length = 2 * Math.ceil(2.2 * Math.log2(segmentCount + 1));
  const half = Array.from({ length }, (_, row) => row % 2 === 0);
  const columns = Array.from({ length: segmentCount }, () => shuffle(half, random));
  const masks = half.map((_, row) => columns.map((column) => column[row]!));
  return createScreenRound(masks, setup);
}

export function createScreenRound(masks: boolean[][], setup: SearchSetup): ScreenRound {
  const subsets = masks.map((kept) => ({
    removed: kept.flatMap((isKept, segment) => (isKept ? [] : segment)),
    trials: scaleTrials(TRIALS.subset, setup),
  }));
  return { stage: 'screen', subsets };
}

/** What is left of the budget after the baselines and `rounds`. */
export function countRemainingTrials(rounds: readonly SearchRound[], setup: SearchSetup): number {
  return rounds
    .flatMap(({ subsets }) => subsets)
    .reduce(
      (rest, { trials }) => rest - trials,
      scaleTrials(TRIALS.budget - 2 * TRIALS.subset, setup),
    );
}

export function toMask(removed: readonly number[], segmentCount: number): boolean[] {
  const kept = Array<boolean>(segmentCount).fill(true);
  for (const segment of removed) kept[segment] = false;
  return kept;
}

/** What the prompt with the contrast's segment lacks, then what the prompt without it lacks. */
export function getContrastSubsets({ segment, context }: Contrast): [number[], number[]] {
  return [context, [...context, segment].sort((a, b) => a - b)];
}
