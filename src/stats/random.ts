import { createHash } from 'node:crypto';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus';

/** Uniform on [0, 1). */
export type Random = () => number;

/**
 * A stream that depends only on its labels, such as `(seed, 'order', trial)`. Giving each use its
 * own stream keeps its draws the same when trials or arms are added.
 */
export function createSeededRandom(...labels: (string | number)[]): Random {
  const digest = createHash('sha256').update(JSON.stringify(labels)).digest();
  const generator = xoroshiro128plusFromState(
    [0, 4, 8, 12].map((index) => digest.readInt32LE(index)),
  );
  return () => uniformFloat64(generator);
}
