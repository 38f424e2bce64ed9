import { tallyValues } from './histogram.ts';

interface Sums {
  n: number;
  sum: number;
  squares: number;
}

/** What a bootstrap draws as a whole: a trial, a pair, or all the pairs of a persona. */
interface Unit {
  first: Sums;
  second: Sums;
}

/** Units that are resampled among themselves. Equal ones are stored once, with their count. */
export interface Stratum {
  units: Unit[];
  counts: number[];
}

/** A persona's two totals in one trial. */
export interface Pair {
  first: number;
  second: number;
  persona: number;
}

export function createIndependentStrata(
  first: readonly number[],
  second: readonly number[],
): Stratum[] {
  const tallyStratum = (
    values: readonly number[],
    createUnit: (value: number) => Unit,
  ): Stratum => {
    const tallied = tallyValues(values);
    return {
      units: tallied.map(([value]) => createUnit(value)),
      counts: tallied.map(([, n]) => n),
    };
  };
  return [
    tallyStratum(first, (value) => ({ first: computeSums([value]), second: computeSums([]) })),
    tallyStratum(second, (value) => ({ first: computeSums([]), second: computeSums([value]) })),
  ];
}

/** Resamples whole personas. */
export function createPersonaStrata(pairs: readonly Pair[]): Stratum[] {
  return [createStratum(Map.groupBy(pairs, ({ persona }) => persona).values())];
}

/** Resamples each persona's own pairs, so the mix of personas stays as it was. */
export function createWithinPersonaStrata(pairs: readonly Pair[]): Stratum[] {
  const personas = [...Map.groupBy(pairs, ({ persona }) => persona).values()];
  // A pair on its own would add no variance, so those are pooled, which widens the interval.
  const groups = personas.filter((group) => group.length > 1);
  const singletons = personas.filter((group) => group.length === 1).flat();
  if (singletons.length === 1) singletons.push(...(groups.pop() ?? []));
  if (singletons.length > 0) groups.push(singletons);
  return groups.map((group) => createStratum(group.map((pair) => [pair])));
}

function createStratum(clusters: Iterable<Pair[]>): Stratum {
  const units = Array.from(clusters, (pairs) => ({
    first: computeSums(pairs.map(({ first }) => first)),
    second: computeSums(pairs.map(({ second }) => second)),
  }));
  const getUnitKey = ({ first, second }: Unit): string =>
    `${first.n} ${first.sum} ${first.squares} ${second.sum} ${second.squares}`;
  const equal = [...Map.groupBy(units, getUnitKey).values()];
  return { units: equal.map(([unit]) => unit!), counts: equal.map(({ length }) => length) };
}

function computeSums(values: readonly number[]): Sums {
  const sums = { n: values.length, sum: 0, squares: 0 };
  for (const value of values) {
    sums.sum += value;
    sums.squares += value * value;
  }
  return sums;
}
