/**
 * Successive halving (Karnin, Koren and Somekh, 2013): each round gives the survivors more trials,
 * and drops the worse half. It only selects, so it needs no error control.
 */

export interface Entrant {
  index: number;
  /** Words changed. */
  size: number;
  /** How far its worst figure is outside its limits, as a share of the scale. Negative if inside. */
  excess: number;
  standardError: number;
}

interface RaceRound {
  entrantCount: number;
  /** Each entrant's trials after the round, and those that the round adds. */
  trials: number;
  addedTrials: number;
}

/** By the largest number of entrants that gets them. With 16 entrants, a race takes 150 trials. */
const TRIALS_BY_ENTRANT_COUNT = [
  [2, 22],
  [4, 15],
  [8, 9],
  [Infinity, 5],
] as const;
const MIN_ADDED_TRIALS = 3;

/** Empty for fewer than two entrants. `trials` is what each has had. */
export function listRaceRounds(entrantCount: number, trials: number): RaceRound[] {
  if (entrantCount < 2) return [];
  const [, scheduled] = TRIALS_BY_ENTRANT_COUNT.find(([limit]) => entrantCount <= limit)!;
  const next = Math.max(scheduled, trials + MIN_ADDED_TRIALS);
  return [
    { entrantCount, trials: next, addedTrials: next - trials },
    ...listRaceRounds(Math.ceil(entrantCount / 2), next),
  ];
}

export function getRaceTrials(rounds: RaceRound[]): number {
  return rounds.reduce((sum, round) => sum + round.entrantCount * round.addedTrials, 0);
}

/** Best first: the smallest edit that is as good as any, and then the others by their excess. */
export function rankEntrants(entrants: readonly Entrant[]): Entrant[] {
  const ranked = entrants.toSorted((a, b) => a.excess - b.excess || a.size - b.size);
  const [best] = ranked;
  const [smallest] = ranked
    .filter(
      ({ excess, standardError }) =>
        excess + 2 * standardError <= 0 ||
        excess <= best!.excess + Math.hypot(standardError, best!.standardError),
    )
    .sort((a, b) => a.size - b.size);
  return smallest ? [smallest, ...ranked.filter((entrant) => entrant !== smallest)] : [];
}
