import { cpSync, existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { findPricing } from '../../src/models/prices.ts';
import { readRun } from '../../src/runs/directory.ts';
import { sumSpending } from '../../src/runs/progress.ts';
import { formatProgressSummary } from '../../src/workflows/wording.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createApiError } from '../support/server.ts';
import { serveBatches } from '../support/server-batches.ts';
import { createTestPlan } from './plans.ts';
import { createBillingServer, PRICE } from './simulated-servers.ts';
import { setUp, getValidCounts } from './support.ts';

const access = { prices: { test: PRICE } };
/** Pareto with shape 1.2, so its variance is infinite. */
const drawHeavyTail = (random) => ({ tokens: 100 / (1 - random()) ** (1 / 1.2) });
const LONG_PROMPT = '你是一位焦虑的病人。'.repeat(300);

async function setUpBilling(billing, serverOptions) {
  const { account, options } = createBillingServer(billing);
  const { execute, ...rest } = await setUp({ ...options, ...serverOptions });
  const api = serveBatches(rest.server);
  const run = async (plan, more) => {
    for (;;) {
      const result = await execute(plan, { access, concurrency: 64, ...more });
      if (result.stop.reason !== 'batch-pending') return result;
      api.finish();
    }
  };
  return { ...rest, account, api, run };
}

const MODES = [{}, { separateCalls: true }, { batch: true }];

describe.each(MODES)('the cost cap with %o', (mode) => {
  const priceFactor = mode.batch ? 0.5 : 1;

  test.each([
    ['heavy-tailed reasoning', { draw: drawHeavyTail }],
    ['long reasoning', { draw: () => ({ tokens: 3000 }) }],
    ['a token for each byte', { countInput: (text) => Buffer.byteLength(text) }, LONG_PROMPT],
    ['input billed for each choice', { countInput: (text, n) => text.length * n }, LONG_PROMPT],
    ['a hidden system prompt', { countInput: () => 3000, draw: () => ({ tokens: 200 }) }],
  ])('holds, and is mostly usable, with %s', async (_name, billing, system) => {
    const { account, run } = await setUpBilling({ ...billing, priceFactor });
    const plan = createTestPlan({ trials: 3000, system });
    for (const maxCost of [0.2, 0.2, 0.4]) {
      const result = await run(plan, { ...mode, maxCost });
      expect(result.stop.reason).toBe('budget');
      expect(account.billed).toBeLessThanOrEqual(maxCost);
      expect(account.billed).toBeGreaterThan(0.6 * maxCost);
      expect(sumSpending(result.run).cost).toBeCloseTo(account.billed, 9);
      expect(result.run.arms.map(({ outcomes }) => outcomes.truncated)).toEqual([0, 0]);
    }
  });

  test('holds without usage', async () => {
    const billing = { draw: drawHeavyTail, reportUsage: () => undefined, priceFactor };
    const { account, run } = await setUpBilling(billing);
    for (const maxCost of [0.1, 2]) {
      const result = await run(createTestPlan({ trials: 3000 }), { ...mode, maxCost });
      expect(result.stop.reason).toBe('budget');
      expect(account.billed).toBeLessThanOrEqual(sumSpending(result.run).cost);
      expect(sumSpending(result.run).cost).toBeLessThanOrEqual(maxCost);
    }
  });

  test('does not favour short replies, or count cut ones', async () => {
    const draw = (random) => (random() < 0.3 ? { tokens: 5000, choice: 3 } : { tokens: 0 });
    const { directory, run } = await setUpBilling({ draw, priceFactor });
    const { stop } = await run(createTestPlan({ trials: 200, items: 1 }), {
      ...mode,
      maxCost: 1000,
    });
    expect(stop.reason).toBe('done');
    let longCount = 0;
    for (const answers of (await readRun(directory)).arms) {
      expect(answers.outcomes).toEqual({ valid: 200, refused: 0, unreadable: 0, truncated: 0 });
      expect(answers.arm.settings).toEqual({});
      for (let trial = 0; trial < 200; trial++) {
        expect(answers.attemptsAt(trial, 0)).toBe(1);
        if (answers.answerAt(trial, 0).choices[0] === 3) longCount++;
      }
    }
    // R: qbinom(c(0.005, 0.995), 400, 0.3). A single retry of each cut reply would give 36.
    expect(longCount).toBeGreaterThanOrEqual(97);
    expect(longCount).toBeLessThanOrEqual(144);
  });

  test("counts a reply as truncated at the server's largest limit", async () => {
    const draw = (random) => ({ tokens: random() < 0.2 ? 1e6 : 0 });
    const { run, api, server } = await setUpBilling({ draw, maxLimit: 6000, priceFactor });
    const { finish } = api;
    api.finish = () => finish({ fail: server.options.fault });
    const result = await run(createTestPlan(), { ...mode, maxCost: 1000 });
    expect([result.stop.reason, getValidCounts(result.run)]).toEqual(['done', [30, 10]]);
    expect(result.run.arms[0].outcomes.truncated).toBeGreaterThan(0);
  });
});

test("raises the limit up to the arm's maxTokens, whose cuts are truncated replies", async () => {
  const { server, run } = await setUpBilling({ draw: () => ({ tokens: 900 }) });
  const result = await run(createTestPlan({ trials: 1, settings: { maxTokens: 800 } }), {
    maxCost: 9,
  });
  expect(new Set(server.requests.map(({ body }) => body.max_tokens))).toEqual(new Set([256, 800]));
  expect(result.run.arms[1].outcomes.truncated).toBe(11);
});

test('counts the amount that the server billed, above the listed price', async () => {
  const { account, run } = await setUpBilling({
    draw: () => ({ tokens: 200 }),
    priceFactor: 6,
    reportUsage: (usage, cost) => ({ ...usage, cost }),
  });
  for (const maxCost of [0.3, 0.3]) {
    const result = await run(createTestPlan({ trials: 300 }), { maxCost });
    expect(sumSpending(result.run).cost).toBeCloseTo(account.billed, 9);
    expect(account.billed).toBeLessThanOrEqual(maxCost);
  }
});

test('stops after one reply from a server that ignores the token limit', async () => {
  let billed = 0;
  const usage = (_, { length }) => {
    billed += (20 * PRICE.input + 2000 * length * PRICE.output) / 1e6;
    return { prompt_tokens: 20, completion_tokens: 2000 * length };
  };
  const { execute } = await setUp({ usage });
  const { stop } = await execute(createTestPlan({ trials: 100 }), { access, maxCost: 1 });
  expect(stop.message).toMatch(/more tokens than its limit/);
  expect(billed).toBeCloseTo(0.02004, 9);
});

describe('calls that end without a reply', () => {
  const draw = () => ({ tokens: 200 });

  test.each([['drop'], [createApiError(504, 'Gateway timeout')]])(
    'stay charged across resumes: %o',
    async (failure) => {
      const { account, server, run } = await setUpBilling({ draw });
      server.options.fault = ({ body }, index) => index % 2 && (server.complete(body), failure);
      for (let resume = 0; resume < 3; resume++) {
        const { stop } = await run(createTestPlan({ trials: 300 }), { maxCost: 0.2 });
        expect(stop.message).toMatch(/interrupted calls/);
        expect(account.billed).toBeLessThanOrEqual(0.2);
      }
    },
  );

  test('are not charged if the server refused them', async () => {
    const { account, server, run } = await setUpBilling({ draw });
    server.options.fault = (_, index) => index % 2 && createApiError(503, 'Busy');
    const result = await run(createTestPlan(), { maxCost: 1 });
    expect(sumSpending(result.run).cost).toBeCloseTo(account.billed, 9);
  });

  test('are charged after a cancel, and in the files that a kill would leave', async () => {
    const { account, server, directory, run } = await setUpBilling({ draw });
    const [cancel, killed] = [new AbortController(), createTempDirectory()];
    server.options.fault = ({ body }, index) => {
      if (index < 2) return;
      server.complete(body);
      cpSync(directory, killed, { recursive: true });
      cancel.abort();
      return 'hang';
    };
    const options = { maxCost: 1, concurrency: 1, signal: cancel.signal };
    const result = await run(createTestPlan({ trials: 300 }), options);
    for (const stopped of [result.run, await readRun(killed)]) {
      expect(sumSpending(stopped).cost).toBeGreaterThanOrEqual(account.billed);
      expect(sumSpending(stopped).cost).toBeLessThan(0.3);
    }
  });
});

test('pending batches count as spent', async () => {
  const { api, server } = await setUpBilling();
  const { execute } = await setUp();
  const options = { access: { ...access, baseUrl: server.url }, batch: true, maxCost: 0.5 };
  await execute(createTestPlan({ trials: 1000 }), options);
  const { run } = await execute(createTestPlan({ trials: 1000 }), options);
  expect(api.batches).toHaveLength(1);
  expect(sumSpending(run).cost).toBeGreaterThan(0.25);
});

test('a run that the cap cuts short has whole trials', async () => {
  const { run } = await setUpBilling({ draw: () => ({ tokens: 100 }) });
  const [single, form] = (await run(createTestPlan({ trials: 100 }), { maxCost: 0.2 })).run.arms;
  for (let trial = 0; trial < 20; trial++) {
    expect([single.answerAt(trial, 2), form.answerAt(trial, 0)]).not.toContain(undefined);
  }
});

describe.each([
  ['short replies', 0, {}],
  ['short replies and a large maxTokens', 0, { maxTokens: 32_000 }],
  ['reasoning', 300, {}],
])('with %s', (_name, tokens, settings) => {
  test('1.5 times the uncapped cost completes the run', async () => {
    const plan = createTestPlan({ trials: 100, items: 7, settings });
    const uncapped = await setUpBilling({ draw: () => ({ tokens }) });
    await uncapped.run(plan);
    const { account, run } = await setUpBilling({ draw: () => ({ tokens }) });
    const maxCost = 1.5 * uncapped.account.billed;
    const result = await run(plan, { maxCost });
    expect([result.stop.reason, getValidCounts(result.run)]).toEqual(['done', [700, 100]]);
    expect(account.billed).toBeLessThan(1.2 * uncapped.account.billed);
  });
});

test.each([true, false])(
  'the cost is shown as a bound only without usage: %s',
  async (hasUsage) => {
    const { run } = await setUpBilling({ reportUsage: (usage) => (hasUsage ? usage : undefined) });
    let line;
    const onProgress = (progress) => (line = formatProgressSummary(progress));
    const { stop } = await run(createTestPlan({ trials: 3000 }), { maxCost: 0.05, onProgress });
    for (const text of [line, stop.message]) {
      expect(text).toContain('$0.0');
      expect(/at most \$[\d.]+ \(the server reports no usage/.test(text)).toBe(!hasUsage);
    }
  },
);

test('an ample cap adds three calls', async () => {
  const { server, run } = await setUpBilling();
  await run(createTestPlan({ trials: 100 }), { maxCost: 5 });
  expect([server.calls, server.replies]).toEqual([4 + 3, 400]);
});

test('calls that were made before the price was given count in full', async () => {
  const { account, run } = await setUpBilling({ draw: () => ({ tokens: 100 }) });
  await run(createTestPlan({ trials: 50 }), { access: {} });
  for (const maxCost of [0.1, 0.3]) {
    const before = account.billed;
    const result = await run(createTestPlan({ trials: 200 }), { maxCost, separateCalls: true });
    expect(account.billed).toBeLessThanOrEqual(Math.max(maxCost, before));
    expect(sumSpending(result.run).cost).toBeCloseTo(account.billed, 3);
  }
});

test('a cap is refused for a model with no known price', async () => {
  const { directory, execute } = await setUp();
  await expect(execute(createTestPlan(), { maxCost: 1 })).rejects.toThrow(
    /price of "test" is not known/,
  );
  expect(existsSync(directory)).toBe(false);
});

test('a cap of zero lets a free model run, without a token limit', async () => {
  const { server, execute } = await setUp();
  const own = { baseUrl: undefined, endpoints: { vllm: server.url } };
  const { stop } = await execute(createTestPlan({ models: ['vllm/x'] }), {
    access: own,
    maxCost: 0,
  });
  expect([stop.reason, server.requests[0].body.max_tokens]).toEqual(['done', undefined]);
});

describe('prices', () => {
  const usage = { inputTokens: 100_000, outputTokens: 0 };

  test.each([
    ['openai/gpt-6-luna', {}, 0.01],
    ['test', access, 0.2],
  ])('of %s include cache writes', async (model, ownAccess, plainCost) => {
    const pricing = await findPricing(model, ownAccess);
    expect(pricing(usage)).toBeCloseTo(plainCost, 12);
    expect(pricing({ ...usage, cacheWriteTokens: 40_000 })).toBeCloseTo(1.1 * plainCost, 12);
    expect(pricing(usage, true)).toBeCloseTo(1.25 * plainCost, 12);
  });

  test('are bounded by the most expensive hour', async () => {
    const pricing = await findPricing('deepseek-chat', { baseUrl: 'https://api.deepseek.com/v1' });
    expect(pricing(usage, true)).toBeCloseTo(0.027, 12);
  });

  test("of Ollama's cloud models are unknown, not zero", async () => {
    expect(await findPricing('ollama/gpt-oss:120b-cloud', {})).toBeUndefined();
  });
});
