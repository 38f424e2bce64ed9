import { expect, test } from 'vitest';
import { ConcurrencyLimiter } from '../../src/runs/rate-limits.ts';
import { createApiError } from '../support/server.ts';
import { createTestPlan } from './plans.ts';
import { setUp } from './support.ts';

test('uses the concurrency it is given, for all models of an endpoint together', async () => {
  const { server, execute } = await setUp({ latency: 100 });
  await execute(createTestPlan({ models: ['a', 'b'], trials: 5 }), {
    separateCalls: true,
    concurrency: 6,
  });
  expect(server.mostInFlight).toBe(6);
});

test('makes fewer calls at once to a server that pushes back', async () => {
  const { server, execute } = await setUp({ latency: 10 });
  let busy = 0;
  server.options.fault = () => {
    if (busy >= 4) return createApiError(429, 'Too many at once');
    busy++;
    setTimeout(() => busy--, 10);
  };
  const { stop } = await execute(createTestPlan({ trials: 50 }), {
    separateCalls: true,
    concurrency: 32,
  });
  expect(stop.reason).toBe('done');
  expect(server.calls - 200).toBeLessThan(100);
});

test('a throttle is cut once for each wave of refusals, and recovers', () => {
  const throttle = Object.assign(new ConcurrencyLimiter(10), { users: 1 });
  for (let refusal = 0; refusal < 10; refusal++) throttle.recordOverload(0);
  expect(throttle.share).toBe(6);
  for (let success = 0; success < 100; success++) throttle.recordSuccess();
  expect(throttle.share).toBe(10);
});

test('waits as long as a refusal asks, and shows the wait', async () => {
  const headers = { 'retry-after-ms': '400', 'retry-after': '3600' };
  const { server, execute } = await setUp({
    fault: (_, at) => at === 1 && createApiError(429, 'Slow down', {}, headers),
  });
  const waits = new Set();
  await execute(createTestPlan(), {
    concurrency: 1,
    onProgress: ({ models }) => waits.add(models[0].wait?.reason),
  });
  expect(server.requests[2].time - server.requests[1].time).toBeGreaterThanOrEqual(399);
  expect(waits).toEqual(new Set([undefined, 'rate-limit']));
});

test('stops, to be resumed, when asked to wait for hours', async () => {
  const fault = () => createApiError(429, 'Daily limit', {}, { 'retry-after': '7200' });
  const { server, execute } = await setUp({ fault });
  expect([(await execute()).stop.error.cause, server.calls]).toEqual(['rate-limited', 1]);
});

test('keeps within the allowance in the headers', async () => {
  const { server, execute } = await setUp();
  let [left, renews] = [0, 0];
  server.options.fault = () => {
    if (performance.now() >= renews) [left, renews] = [15, performance.now() + 200];
    if (left-- <= 0) return createApiError(429, 'Over the limit');
    server.options.headers = {
      'x-ratelimit-remaining-requests': left,
      'x-ratelimit-reset-requests': `${Math.ceil(renews - performance.now())}ms`,
    };
  };
  await execute(createTestPlan(), { separateCalls: true, concurrency: 32 });
  // Unheeded, it refuses about half of the first 32.
  expect(server.calls).toBeLessThan(44);
});

test('a model that hangs does not hold up another on the same endpoint', async () => {
  const slowCalls = [];
  const fault = ({ body }) => body.model === 'slow' && slowCalls.push(body) > 1 && 'hang';
  const { execute } = await setUp({ fault });
  const enough = new AbortController();
  const { run } = await execute(createTestPlan({ models: ['slow', 'quick'] }), {
    separateCalls: true,
    concurrency: 4,
    signal: enough.signal,
    onProgress: ({ models: [, quick] }) => quick.done === quick.total && enough.abort(),
  });
  expect(run.arms.map(({ outcomes }) => outcomes.valid)).toEqual([1, 0, 30, 10]);
});
