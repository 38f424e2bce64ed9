/** Planted causes, and the search run on numbers alone. */
import { shuffle } from 'simple-statistics';
import { createSeededRandom, type Random } from '../../src/stats/random.ts';
import { estimateDifference } from '../../src/stats/two-samples.ts';
import { confirmEffects } from '../../src/studies/ablate/search/confirm.ts';
import type { Observation } from '../../src/studies/ablate/search/effect-model.ts';
import {
  createBaselines,
  createFirstRound,
  getContrastSubsets,
  toMask,
  TRIALS,
  type SearchRound,
  type Subset,
} from '../../src/studies/ablate/search/design.ts';
import { decideNextRound } from '../../src/studies/ablate/search/search.ts';

export const SEGMENT_COUNT = 40;
export const EFFECT = 3;
const ITEM_COUNT = 7;

export interface Scenario {
  causeCount: number;
  /** How many times `EFFECT` a prompt shifts by, given which of the causes it keeps. */
  countEffects(kept: boolean[]): number;
}

const countKept = (kept: boolean[]): number => kept.filter(Boolean).length;

export const SCENARIOS: Record<string, Scenario> = {
  'one cause': { causeCount: 1, countEffects: countKept },
  'three causes': { causeCount: 3, countEffects: countKept },
  'two that each suffice': { causeCount: 2, countEffects: (kept) => Number(kept.includes(true)) },
  'a pair that acts only together': {
    causeCount: 2,
    countEffects: (kept) => Number(!kept.includes(false)),
  },
  none: { causeCount: 0, countEffects: () => 0 },
};

export function drawCauses({ causeCount }: Scenario, random: Random): number[] {
  return shuffle([...Array(SEGMENT_COUNT).keys()], random).slice(0, causeCount);
}

/**
 * An answer to a GAD-7 item: the heads in three tosses. The naive mean is 2, and the informed total
 * is `shift` lower. One trial's shift has an SD of 3.1 to 3.2 points.
 */
export function drawAnswer(shift: number, random: Random): number {
  const chance = (2 - shift / ITEM_COUNT) / 3;
  return Number(random() < chance) + Number(random() < chance) + Number(random() < chance);
}

export interface SearchOutcome {
  causes: number[];
  confirmed: number[];
  trialCount: number;
  maxOtherEffect: number | null;
}

export function simulateSearch(scenario: Scenario, seed: number, effect = EFFECT): SearchOutcome {
  const random = createSeededRandom('simulated search', seed);
  const causes = drawCauses(scenario, random);
  let trialCount = 0;
  const observe = ({ removed, trials }: Subset): Observation => {
    const kept = toMask(removed, SEGMENT_COUNT);
    const shift = effect * scenario.countEffects(causes.map((cause) => kept[cause]!));
    trialCount += trials;
    const values = Array.from({ length: trials }, () => {
      let difference = 0;
      for (let item = 0; item < ITEM_COUNT; item++) {
        difference += drawAnswer(0, random) - drawAnswer(shift, random);
      }
      return difference;
    });
    return { kept, values };
  };
  const setup = { segmentCount: SEGMENT_COUNT, seed, effort: 1 };
  const observations = createBaselines(setup, TRIALS.subset).map(observe);
  let round: SearchRound = createFirstRound(setup);
  for (const rounds: SearchRound[] = [round]; round.stage === 'screen'; rounds.push(round)) {
    observations.push(...round.subsets.map(observe));
    round = decideNextRound(observations, rounds, setup, 0.5);
  }
  const fresh = new Map(
    round.subsets.map((subset) => [subset.removed.join(), observe(subset).values]),
  );
  const { contrasts, maxOtherEffect } = round;
  const isConfirmed = confirmEffects(
    contrasts.map((contrast) => {
      const [second, first] = getContrastSubsets(contrast).map((each) => fresh.get(each.join())!);
      const estimate = estimateDifference({ first: first!, second: second!, personas: null });
      return { ...estimate, value: estimate.value * contrast.direction };
    }),
  );
  const confirmed = contrasts
    .filter((_, index) => isConfirmed[index])
    .map(({ segment }) => segment);
  return { causes, confirmed, trialCount, maxOtherEffect };
}
