import { describe, expect, test } from 'vitest';
import { estimatePlan } from '../../src/runs/estimate.ts';
import { sumSpending } from '../../src/runs/progress.ts';
import { formatEstimate } from '../../src/workflows/wording.ts';
import { answerAll } from '../support/server.ts';
import { createTestPlan } from './plans.ts';
import { createBillingServer, PRICE } from './simulated-servers.ts';
import { setUp } from './support.ts';

/** A tenth of a cent a token. */
const access = { prices: { test: { input: 1000, output: 1000 } } };

describe('estimates', () => {
  test.each([false, true])('hold the real run (separate calls: %s)', async (separateCalls) => {
    const answer = (messages) => answerAll(messages, () => '1 (Sometimes)');
    const { server, execute } = await setUp({ answer });
    const plan = createTestPlan({
      trials: 50,
      system: 'Answer as a member of the public. '.repeat(20),
    });
    const { answers, calls, cost } = await estimatePlan(plan, { access, separateCalls });
    const { run } = await execute(plan, { access, separateCalls });
    expect([answers, calls]).toEqual([200, { low: server.calls, high: 200 }]);
    expect(sumSpending(run).cost).toBeGreaterThan(cost.low);
    expect(sumSpending(run).cost).toBeLessThan(cost.high);
  });

  test('count only what a resumed run lacks', async () => {
    const { run } = await (await setUp()).execute();
    expect((await estimatePlan(createTestPlan({ trials: 15 }), { run })).answers).toBe(20);
    expect((await estimatePlan(createTestPlan(), { run })).cost).toEqual({ low: 0, high: 0 });
  });

  test('keep an unknown price unknown, and own servers free', async () => {
    const models = ['openai/gpt-4o', 'ollama/x', 'openai/not-a-model'];
    const estimate = await estimatePlan(createTestPlan({ models }));
    expect(estimate.cost).toBeNull();
    expect(estimate.models[0].cost.low).toBeGreaterThan(0);
    expect(estimate.models.slice(1).map(({ cost }) => cost)).toEqual([{ low: 0, high: 0 }, null]);
  });

  test.each([
    [(trial) => trial % 5, 4 * 5 * 157],
    [(trial) => trial, 400_000],
  ])('sample the prompts of a huge plan', async (persona, calls) => {
    let rendered = 0;
    const system = (trial) => (rendered++, `Persona ${persona(trial)}`);
    expect((await estimatePlan(createTestPlan({ trials: 100_000, system }))).calls.low).toBe(calls);
    expect(rendered).toBeLessThan(500);
  });
});

describe('the likely cost', () => {
  const prices = { test: PRICE };

  test('is close for a model that does not reason, and follows the usage of one that does', async () => {
    for (const tokens of [0, 3000]) {
      const { account, options } = createBillingServer({ draw: () => ({ tokens }) });
      const { execute } = await setUp(options);
      const system = 'Answer as a member of the public. '.repeat(20);
      const pilot = tokens ? await execute(createTestPlan({ trials: 5, system })) : {};
      account.billed = 0;
      const plan = createTestPlan({ trials: 100, system });
      const { likelyCost } = await estimatePlan(plan, { access: { prices }, run: pilot.run });
      await execute(plan);
      expect(Math.abs(Math.log2(likelyCost / account.billed))).toBeLessThan(1.2);
    }
  });

  test('rises with each reasoning effort', async () => {
    let previous = 0;
    for (const reasoningEffort of ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']) {
      const plan = createTestPlan({ settings: { reasoningEffort } });
      const { likelyCost } = await estimatePlan(plan, { access });
      expect(likelyCost).toBeGreaterThan(previous);
      previous = likelyCost;
    }
  });
});

describe('the cost ceiling', () => {
  test('does not exist without a cap or maxTokens', async () => {
    const estimate = await estimatePlan(createTestPlan(), { access });
    expect(estimate.costCeiling).toBeNull();
    expect(formatEstimate(estimate)).toMatch(/about \$[\d.]+, no upper bound[^]*--max-cost/);
  });

  test('is what is left of the cap', async () => {
    const { run } = await (await setUp()).execute(createTestPlan(), { access });
    const estimate = await estimatePlan(createTestPlan({ trials: 20 }), {
      access,
      run,
      maxCost: 5,
    });
    expect(estimate.costCeiling).toBeCloseTo(5 - sumSpending(run).cost, 12);
    expect(formatEstimate(estimate)).toMatch(/at most \$4\.\d\d/);
  });

  test('holds when every attempt reaches maxTokens and one prompt is long', async () => {
    const { account, options } = createBillingServer({
      draw: () => ({ tokens: 1e6 }),
      countInput: (text) => Buffer.byteLength(text),
    });
    const system = (trial) => (trial === 1 ? '病'.repeat(9000) : 'Short');
    const plan = createTestPlan({ trials: 2, items: 1, system, settings: { maxTokens: 500 } });
    const { costCeiling } = await estimatePlan(plan, { access: { prices: { test: PRICE } } });
    await (await setUp(options)).execute(plan, { separateCalls: true });
    expect(costCeiling).toBeGreaterThan(account.billed);
    expect(costCeiling).toBeLessThan(3 * account.billed);
  });
});
