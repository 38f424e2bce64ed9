import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BATCH_LIMITS } from '../../src/models/server/batch-api.ts';
import { hasPendingBatches } from '../../src/runs/pending-batches.ts';
import { sumSpending } from '../../src/runs/progress.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { answerAll, createApiError } from '../support/server.ts';
import { serveBatches } from '../support/server-batches.ts';
import { createTestPlan } from './plans.ts';
import { readJournaledCalls, setUp, getValidCounts } from './support.ts';

const prices = { test: { input: 1000, output: 1000 } };
const isCreate = ({ method, path }) => method === 'POST' && path.endsWith('/batches');

async function setUpBatches(options = {}) {
  const { server, directory, execute } = await setUp(options);
  const api = serveBatches(server);
  const batch = (more, plan) => execute(plan, { batch: true, access: { prices }, ...more });
  /** Finishes and collects until the run is no longer pending. */
  const drain = async (more, plan) => {
    for (;;) {
      api.finish();
      const result = await batch(more, plan);
      if (result.stop.reason !== 'batch-pending') return result;
    }
  };
  return { server, directory, execute, api, batch, drain };
}

test('submits, waits without submitting again, and collects at half price', async () => {
  const { server, directory, api, batch } = await setUpBatches();
  expect((await batch()).stop.reason).toBe('batch-pending');
  expect((await batch()).stop.message).toMatch(/0 of 4 calls/);
  expect(await hasPendingBatches(directory)).toBe(true);
  api.finish();
  const { run, stop } = await batch();
  expect([stop.reason, api.batches.length, server.calls]).toEqual(['done', 1, 0]);
  expect(getValidCounts(run)).toEqual([30, 10]);
  expect(await hasPendingBatches(directory)).toBe(false);
  const live = await (await setUp()).execute(createTestPlan(), { access: { prices } });
  expect(sumSpending(run).cost).toBeCloseTo(sumSpending(live.run).cost / 2, 10);
});

test('joins unordered results to their own slots', async () => {
  const answer = (messages) => answerAll(messages, () => messages[0].content.at(-1));
  const { drain } = await setUpBatches({ answer });
  const { run } = await drain({}, createTestPlan({ system: (trial) => `Persona ${trial % 4}` }));
  for (let trial = 0; trial < 10; trial++) {
    expect(run.arms[0].answerAt(trial, 2).choices).toEqual([trial % 4]);
  }
});

test('asks again for just what failed, expired or was refused', async () => {
  const replies = ["I can't help with that."];
  const { server, api, batch, drain } = await setUpBatches({
    answer: (messages) => replies.shift() ?? answerAll(messages),
  });
  await batch();
  api.finish({ status: 'expired', fail: (_, at) => [createApiError(500, 'Oops'), 'expired'][at] });
  const { run } = await drain();
  expect(
    api
      .linesOf(api.batches[1])
      .map(({ body }) => body.n ?? 1)
      .sort(),
  ).toEqual([1, 10, 10]);
  expect([getValidCounts(run), server.replies]).toEqual([[30, 10], 41]);
});

test.each([['refused'], [4]])('remembers that n is %s', async (n) => {
  const replies = ['No.'];
  const answer = (messages) => replies.shift() ?? answerAll(messages);
  const { api, drain } = await setUpBatches({ n, answer });
  expect(getValidCounts((await drain()).run)).toEqual([30, 10]);
  expect(api.batches).toHaveLength(3);
});

test('a final fault stops the run instead of another batch', async () => {
  const { api, batch } = await setUpBatches();
  await batch({}, createTestPlan({ settings: { temperature: 0 } }));
  api.finish({ fail: () => createApiError(400, "Unsupported value: 'temperature'") });
  const { stop } = await batch({}, createTestPlan({ settings: { temperature: 0 } }));
  expect([stop.error.cause, api.batches.length]).toEqual(['bad-setting', 1]);
});

test.each([
  [{ calls: 15 }, 3],
  [{ bytes: 2000 }, 4],
])('splits at the limit %o', async (limit, batches) => {
  const real = { ...BATCH_LIMITS };
  onTestFinished(() => void Object.assign(BATCH_LIMITS, real));
  Object.assign(BATCH_LIMITS, limit);
  const { server, api, drain } = await setUpBatches();
  expect((await drain({ separateCalls: true })).stop.reason).toBe('done');
  expect([api.batches.length, server.replies]).toEqual([batches, 40]);
});

test("keeps within the account's queue once a batch is refused for its size", async () => {
  const { api, batch, drain } = await setUpBatches();
  await batch();
  const errors = { data: [{ code: 'token_limit_exceeded', message: 'Enqueued token limit' }] };
  Object.assign(api.batches[0], { status: 'failed', errors });
  expect((await drain()).stop.reason).toBe('done');
  expect(api.batches.map((one) => api.linesOf(one).length)).toEqual([4, 2, 2]);
});

test('a lost reply to the order does not order twice', async () => {
  const { api, batch } = await setUpBatches();
  api.fault = (request) => isCreate(request) && 'reset';
  expect((await batch()).stop.reason).toBe('batch-pending');
  expect(api.batches).toHaveLength(1);
});

test.each([true, false])('nor does a crash while ordering (order arrived: %s)', async (arrived) => {
  const { server, api, batch, drain } = await setUpBatches();
  const crash = new AbortController();
  api.fault = (request) => isCreate(request) && (crash.abort(), 'hang');
  expect((await batch({ signal: crash.signal })).stop.reason).toBe('cancelled');
  if (!arrived) api.batches.pop();
  api.fault = undefined;
  await drain();
  expect([api.batches.length, server.replies]).toEqual([1, 40]);
});

test('a crash while collecting counts nothing twice', async () => {
  const { directory, api, batch } = await setUpBatches();
  await batch();
  const saved = createTempDirectory();
  cpSync(join(directory, 'batches'), saved, { recursive: true });
  api.finish();
  await batch();
  cpSync(saved, join(directory, 'batches'), { recursive: true });
  const journal = join(directory, 'journal.jsonl');
  writeFileSync(journal, readFileSync(journal).subarray(0, -20));
  expect(getValidCounts((await batch()).run)).toEqual([30, 10]);
  expect([(await readJournaledCalls(directory)).length, api.batches.length]).toEqual([4, 1]);
});

test('a live run waits for a pending batch, and finishes what it left', async () => {
  const { server, execute, api, batch } = await setUpBatches();
  await batch();
  expect([(await execute()).stop.reason, server.calls]).toEqual(['batch-pending', 0]);
  api.finish({ fail: (_, at) => at === 0 && createApiError(500, 'Oops') });
  expect([(await execute()).stop.reason, server.calls]).toEqual(['done', 1]);
});

test('a pending batch fixes its arms, and more trials go in a new one', async () => {
  const { server, api, batch, drain } = await setUpBatches();
  await batch();
  await expect(batch({}, createTestPlan({ system: 'Other' }))).rejects.toThrow(
    /prompt would change/,
  );
  await batch({}, createTestPlan({ trials: 12 }));
  await drain({}, createTestPlan({ trials: 12 }));
  expect([api.batches.length, server.replies]).toEqual([2, 48]);
});

test('a batch that the server no longer shows is not silently paid for again', async () => {
  const { directory, api, batch } = await setUpBatches();
  await batch();
  api.batches.pop();
  expect((await batch()).stop.message).toContain(readdirSync(join(directory, 'batches'))[0]);
  expect(api.batches).toHaveLength(0);
});

test('a provider without the API is refused before anything is written', async () => {
  const { execute } = await setUp();
  const access = { baseUrl: undefined };
  const started = execute(createTestPlan({ models: ['groq/x'] }), { batch: true, access });
  await expect(started).rejects.toThrow(/must be run live/);
});

test('a server without it says so', async () => {
  const { stop } = await (await setUp()).execute(createTestPlan(), { batch: true });
  expect(stop.message).toMatch(/has no Batch API/);
});
