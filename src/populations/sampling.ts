import { createSeededRandom, type Random } from '../stats/random.ts';

/**
 * An additive recurrence in [0, 1), evenly spread for any length, so that 100 trials hold 53 or 54
 * women where chance would give 44 to 64. Each is uniform, since the start is random. Streams of
 * different `dimension` step by the roots of different primes, which keeps them uncorrelated.
 */
export function createLowDiscrepancySequence(seed: number, dimension: number): Random {
  const step = Math.sqrt(getPrime(dimension)) % 1;
  let position = createSeededRandom(seed, 'population', dimension)();
  return () => (position = (position + step) % 1);
}

function getPrime(index: number): number {
  const primes: number[] = [];
  for (let candidate = 2; primes.length <= index; candidate++) {
    if (primes.every((prime) => candidate % prime !== 0)) primes.push(candidate);
  }
  return primes[index]!;
}

/** Turns a uniform number in [0, 1) into an index, each as likely as its weight. */
export function createWeightedSampler(weights: ArrayLike<number>): (uniform: number) => number {
  let total = 0;
  const cumulativeWeights = Float64Array.from(weights, (weight) => (total += weight));
  return (uniform) => {
    let [low, high] = [0, cumulativeWeights.length - 1];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (cumulativeWeights[middle]! > uniform * total) high = middle;
      else low = middle + 1;
    }
    return low;
  };
}
