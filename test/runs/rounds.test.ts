import { expect, test, vi } from 'vitest';
import { estimatePlan } from '../../src/runs/estimate.ts';
import { readManifest, readRun } from '../../src/runs/directory.ts';
import { isBeingRun } from '../../src/runs/lock.ts';
import { sumSpending } from '../../src/runs/progress.ts';
import { isComplete } from '../../src/runs/slots.ts';
import { registerStudyKind } from '../../src/studies/registry.ts';
import { createResumeTask, runTask } from '../../src/workflows/run.ts';
import { serveBatches } from '../support/server-batches.ts';
import { createArm, createRoundsPlan } from './plans.ts';
import { readJournaledCalls, setUp, getValidCounts } from './support.ts';

const access = { prices: { test: { input: 1000, output: 1000 } } };
const createArms = (trials) => [
  createArm('main', { trials, settings: { maxTokens: 20 }, render: () => 'Speak' }),
];
/** With the reply below, 2 trials and then 2 more in each round. */
const createPlan = (maxTrials = 8) => createRoundsPlan(createArms, maxTrials);
const answer = () => 'Reply 1';
const listTrials = ({ manifest }) => manifest.rounds.decisions.map(({ trials }) => trials);

test('each decision is stored before its calls, under one lock', async () => {
  const seen = [];
  const { server, directory, execute } = await setUp({ answer });
  server.options.fault = async () =>
    void seen.push((await readManifest(directory)).rounds.decisions.length);
  const onProgress = ({ total }) => total < 8 && expect(isBeingRun(directory)).toBe(true);
  const { run, stop } = await execute(createPlan(), { onProgress });
  expect([stop.reason, getValidCounts(run), seen]).toEqual(['done', [8], [0, 1, 2, 3]]);
  const stored = await readRun(directory);
  expect([listTrials(stored), isComplete(stored)]).toEqual([[4, 6, 8], true]);
});

test('a later release follows the stored decisions, and does not extend a finished run', async () => {
  const { server, execute } = await setUp({ answer });
  const controller = new AbortController();
  server.options.fault = (_request, index) => void (index === 2 && controller.abort());
  const stopped = await execute(createPlan(), { signal: controller.signal });
  expect([stopped.stop.reason, listTrials(stopped.run)]).toEqual(['cancelled', [4, 6]]);

  const plan = createPlan();
  plan.rounds.decideNext = () => undefined;
  expect(getValidCounts((await execute(plan)).run)).toEqual([6]);
  plan.rounds.decideNext = vi.fn();
  expect((await execute(plan)).stop.reason).toBe('done');
  expect(plan.rounds.decideNext).not.toHaveBeenCalled();
});

test('a run that stops between two rounds is not complete', async () => {
  const { directory, execute } = await setUp({ answer });
  const plan = createPlan();
  plan.rounds.decideNext = () => {
    throw new Error('Stopped');
  };
  await expect(execute(plan)).rejects.toThrow('Stopped');
  expect(isComplete(await readRun(directory))).toBe(false);
  const { stop } = await execute(createPlan(), { signal: AbortSignal.abort() });
  expect(stop.reason).toBe('cancelled');
});

test('a changed study goes on from a finished run, and the estimate says so', async () => {
  const { execute } = await setUp({ answer });
  const { run } = await execute(createPlan());
  expect((await estimatePlan(createPlan(), { access, run })).costCeiling).toBe(0);
  expect((await estimatePlan(createPlan(20), { access, run })).calls.high).toBe(12);
  const longer = await execute(createPlan(10), { study: { name: 'longer' } });
  expect(listTrials(longer.run)).toEqual([4, 6, 8, 10]);
});

test('the cost cap covers all rounds together', async () => {
  const { execute } = await setUp({ answer });
  const { run, stop } = await execute(createPlan(1000), { access, maxCost: 0.3 });
  expect(stop.reason).toBe('budget');
  expect(listTrials(run).length).toBeGreaterThan(2);
  expect(sumSpending(run).cost).toBeLessThanOrEqual(0.3);
});

test('each round takes one batch', async () => {
  const { server, execute } = await setUp({ answer });
  const api = serveBatches(server);
  for (let round = 1; round <= 4; round++) {
    const { stop } = await execute(createPlan(), { batch: true });
    expect([stop.reason, api.batches.length]).toEqual(['batch-pending', round]);
    api.finish();
  }
  expect(getValidCounts((await execute(createPlan(), { batch: true })).run)).toEqual([8]);
});

test('no decision rests on replies that may be copies', async () => {
  const { directory, execute } = await setUp({ isVerbatim: true, answer });
  const { run } = await execute(createRoundsPlan(createArms, 102, 100));
  expect(getValidCounts(run)).toEqual([102]);
  expect(await readJournaledCalls(directory)).toHaveLength(102);
});

test('the estimate runs from the first round to the most that rounds can ask', async () => {
  const estimate = (plan) => estimatePlan(plan, { access });
  const [first, likely, max] = await Promise.all(
    [2, 50, 100].map((trials) => estimate({ seed: 1, arms: createArms(trials) })),
  );
  const expected = {
    answers: 50,
    cost: { low: first.cost.low, high: max.cost.high },
    likelyCost: likely.likelyCost,
    costCeiling: max.costCeiling,
  };
  expect(await estimate(createPlan(100))).toMatchObject({ ...expected, models: [expected] });
});

test("a kind's rounds go on from the directory alone", async () => {
  registerStudyKind({ name: 'rounds', selectorKey: 'rounds', createPlan: () => createPlan() });
  const { server, directory, execute } = await setUp({ answer });
  const controller = new AbortController();
  server.options.fault = (_request, index) => void (index === 1 && controller.abort());
  const study = { kind: 'rounds', models: ['test'], seed: 1 };
  await execute(createPlan(), { study, signal: controller.signal });
  const task = await createResumeTask(directory);
  const { run, stop } = await runTask(task, { access: { baseUrl: server.url, env: {} } });
  expect([stop.reason, listTrials(run)]).toEqual(['done', [4, 6, 8]]);
});
