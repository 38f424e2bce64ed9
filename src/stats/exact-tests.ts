/**
 * Exact tests. The two-tailed permutation tests are for samples without variance, where t is
 * undefined: only the observed arrangement and its reverse are as extreme.
 */

/** For two samples of these sizes, each constant, that differ from each other. */
export function getSeparationP(firstSize: number, secondSize: number): number {
  let p = firstSize === secondSize ? 2 : 1;
  for (let index = 1; index <= firstSize; index++) p *= index / (secondSize + index);
  return p;
}

/** For pairs whose differences are all the same, and not zero. */
export function getSameSignP(pairCount: number): number {
  return 2 ** (1 - pairCount);
}

/** P(X >= successCount), where X counts the successes of independent trials with these chances. */
export function getUpperTailP(successCount: number, chances: readonly number[]): number {
  const masses = new Float64Array(chances.length + 1);
  masses[0] = 1;
  chances.forEach((chance, index) => {
    for (let count = index + 1; count > 0; count--) {
      masses[count] = masses[count]! * (1 - chance) + masses[count - 1]! * chance;
    }
    masses[0]! *= 1 - chance;
  });
  return Math.min(
    1,
    masses.subarray(successCount).reduce((sum, mass) => sum + mass, 0),
  );
}
