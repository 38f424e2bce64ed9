import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ModelError } from '../../../src/models/errors.ts';
import { openModel } from '../../../src/models/open-model.ts';
import { findPricing } from '../../../src/models/prices.ts';
import { getRateLimitQuota, getRetryAfterMs } from '../../../src/models/server/rate-limits.ts';
import { serve } from '../../runs/support.ts';
import { createApiError } from '../../support/server.ts';
import { ask } from './ask.ts';

async function setUpModel(options, name = 'vllm/x') {
  const server = await serve(options);
  const endpoints = { vllm: server.url, openai: server.url };
  return { server, model: await openModel(name, { endpoints, keyFor: () => 'key' }) };
}

const askWithResponse = async (body) => ask((await setUpModel({ fault: () => ({ body }) })).model);

describe('settings', () => {
  test('are all sent and recorded, zero too', async () => {
    const { server, model } = await setUpModel();
    const settings = { temperature: 0, topP: 0.5, maxTokens: 9, reasoningEffort: 'none' };
    const { sent } = await ask(model, { settings });
    expect(sent).toEqual({
      model: 'x',
      temperature: 0,
      top_p: 0.5,
      max_tokens: 9,
      reasoning_effort: 'none',
    });
    expect(server.requests[0].body).toEqual({ ...sent, messages: expect.anything() });
  });
});

describe('token probabilities', () => {
  test.each([
    [true, 20, 2],
    [5, 5, 3],
    ['refused', undefined, 3],
  ])('where the server takes %s, %s are asked for', async (logprobs, asked, calls) => {
    const answer = () => ({ text: 'A', top: { A: 0.75, B: 0.25 } });
    const { server, model } = await setUpModel({ logprobs, answer });
    await ask(model, { probabilities: true });
    const { sent, replies } = await ask(model, { probabilities: true });
    expect([sent.top_logprobs, sent.reasoning_effort, server.calls]).toEqual([
      asked,
      undefined,
      calls,
    ]);
    expect(replies[0].topTokens?.[1]).toEqual(asked && { token: 'B', logprob: Math.log(0.25) });
  });

  test('are given up when a server rejects them without saying why', async () => {
    const { model } = await setUpModel({
      fault: ({ body }) => body.logprobs && createApiError(400, 'No'),
    });
    await ask(model, { probabilities: true, seeds: ['1', '2'] });
    expect((await ask(model, { probabilities: true, seeds: ['1', '2'] })).sent).toEqual({
      model: 'x',
      n: 2,
    });
  });

  const withTokens = (content, ...tokens) => {
    const listed = tokens.map((token) => ({
      token,
      top_logprobs: [
        { token, logprob: -0.1 },
        { token: 'Z', logprob: -9999 },
      ],
    }));
    return { choices: [{ message: { content }, logprobs: { content: listed } }] };
  };

  test('come from the first token of the answer itself', async () => {
    const { replies } = await askWithResponse(withTokens('**(B)**', '**', '(', 'B', ')**'));
    expect(replies[0].topTokens).toEqual([{ token: 'B', logprob: -0.1 }]);
    expect((await askWithResponse(withTokens('B', 'A', ' hard one', 'B'))).replies).toEqual([
      { text: 'B' },
    ]);
  });
});

describe('replies', () => {
  test('keep reasoning apart from the answer, and count it', async () => {
    const content = [
      { type: 'thinking', text: '3' },
      { type: 'text', text: '2' },
    ];
    const usage = {
      prompt_tokens: 10,
      completion_tokens: 1,
      total_tokens: 50,
      prompt_tokens_details: { cached_tokens: 4 },
    };
    expect(
      await askWithResponse({
        choices: [{ message: { content, reasoning_content: 'Hm' } }],
        usage,
      }),
    ).toMatchObject({
      replies: [{ text: '2', reasoning: 'Hm' }],
      usage: { inputTokens: 10, cachedInputTokens: 4, outputTokens: 40 },
      version: 'x',
    });
  });

  test('of any shape give text or a ModelError', async () => {
    const any = fc.jsonValue({ maxDepth: 2 });
    const choice = fc.record({
      message: fc.oneof(any, fc.record({ content: any })),
      logprobs: any,
    });
    const bodies = fc.record({ choices: fc.oneof(any, fc.array(choice)), usage: any, model: any });
    const property = fc.asyncProperty(
      fc.oneof(any, bodies),
      fc.constantFrom(200, 400),
      async (body, status) => {
        const fetch = async () => Response.json(body, { status });
        const result = await ask(await openModel('vllm/x', { fetch })).catch((error) => error);
        if (!(result instanceof ModelError))
          expect(result.replies).toEqual([{ text: expect.any(String) }]);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

test.each([
  [{ 'retry-after-ms': '20', 'retry-after': '9' }, 20],
  [{ 'retry-after': '1.5' }, 1500],
  [{ 'retry-after': 'Thu, 01 Jan 2015 00:00:00 GMT' }, 0],
  [{ 'retry-after': 'soon' }, undefined],
  [{ 'x-ratelimit-remaining-tokens': '0', 'x-ratelimit-reset-tokens': '6m0.5s' }, 360_500],
  [{ 'x-ratelimit-remaining-requests': '9', 'x-ratelimit-reset-requests': '1h' }, undefined],
])('the headers %o ask for a wait of %s ms', (headers, wait) => {
  expect(getRetryAfterMs(new Headers(headers))).toBe(wait);
});

test('the allowance is the tighter of requests and tokens', () => {
  const headers = new Headers({
    'x-ratelimit-remaining-requests': '50',
    'x-ratelimit-reset-requests': '1s',
    'x-ratelimit-remaining-tokens': '1000',
    'x-ratelimit-reset-tokens': '120ms',
  });
  expect(getRateLimitQuota(headers, 300)).toEqual({ calls: 3, renewsInMs: 120 });
  expect(getRateLimitQuota(headers, 10)).toEqual({ calls: 50, renewsInMs: 1000 });
});

test('prices come from the user, else the table, and are otherwise unknown', async () => {
  const usage = { inputTokens: 1000, cachedInputTokens: 100, outputTokens: 1000 };
  const costOf = async (model, access = {}) => (await findPricing(model, access))?.(usage);
  // 900 at $2.50, 100 at $1.25 and 1,000 at $10, each for a million.
  expect(await costOf('openai/gpt-4o')).toBeCloseTo(0.012375, 9);
  expect(await costOf('gpt-4o', { baseUrl: 'https://gateway.example/v1' })).toBeCloseTo(
    0.012375,
    9,
  );
  expect(
    await costOf('openai/gpt-4o', { prices: { 'openai/gpt-4o': { input: 1, output: 2 } } }),
  ).toBe(0.003);
  expect(await costOf('gemini/gemini-2.5-pro')).toBeGreaterThan(0);
  expect([await costOf('local/x'), await costOf('ollama/gpt-4o')]).toEqual([0, 0]);
  expect(await costOf('local/x', { baseUrl: 'https://gateway.example/v1' })).toBeUndefined();
});
