import type { Random } from '../src/stats/random.ts';

/** Box and Muller's transform. */
export function drawNormal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}
