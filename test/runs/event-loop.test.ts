import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { yieldIfBusy } from '../../src/runs/scheduler.ts';

test('slow work that is all ready at once leaves turns of the event loop to others', async () => {
  const events = [];
  const work = async () => {
    await nextTurn();
    await yieldIfBusy();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 12);
    events.push('work');
  };
  const all = Promise.all([work(), work(), work()]);
  while (events.filter((event) => event === 'work').length < 3) {
    await nextTurn();
    events.push('other');
  }
  await all;
  expect(events.join()).not.toContain('work,work');
});
