import { expect, test } from 'vitest';
import { watchFreeCores } from '../../../src/models/local/worker/evaluator.ts';

test('starts with one thread, then follows what other programs leave free', () => {
  const times = { nowMs: 0, availableMs: 0 };
  const freeCores = watchFreeCores(() => ({ ...times }));
  const afterOneSecondWith = (cores) => {
    times.nowMs += 1000;
    times.availableMs += 1000 * cores;
    return freeCores();
  };
  expect(freeCores()).toBe(1);
  expect([7.9, 1.9, 1.4, 0.1, 3].map(afterOneSecondWith)).toEqual([8, 2, 1, 1, 3]);
});
