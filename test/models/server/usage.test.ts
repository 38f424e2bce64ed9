import { expect, test } from 'vitest';
import { openModel } from '../../../src/models/open-model.ts';
import { serve } from '../../runs/support.ts';
import { ask } from './ask.ts';

async function getCompletion(usage, choice = { message: { content: '2' } }) {
  const server = await serve({ fault: () => ({ body: { choices: [choice], usage } }) });
  return ask(await openModel('x', { baseUrl: server.url }));
}

const counts = { prompt_tokens: 100, completion_tokens: 5 };

test.each([
  [{ cost: 0.25 }, { billedCost: 0.25 }],
  [{ cost: 0.25, cost_details: { upstream_inference_cost: 0.25 } }, { billedCost: 0.25 }],
  [
    { cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } },
    { billedCost: 5.25 },
  ],
  [{ cost: 0, is_byok: true, cost_details: { upstream_inference_cost: null } }, {}],
  [{ cost: 0, is_byok: false }, { billedCost: 0 }],
  [{ cost: 0 }, {}],
  [{ cost: -1 }, {}],
  [{ cost: { total_cost: 1 } }, {}],
  [
    { prompt_tokens_details: { cached_tokens: 30, cache_write_tokens: 60 } },
    { cachedInputTokens: 30, cacheWriteTokens: 60 },
  ],
  [{ completion_tokens_details: { reasoning_tokens: 4 } }, {}],
  [{ completion_tokens_details: { reasoning_tokens: 40 } }, { outputTokens: 45 }],
  [{ completion_tokens_details: { reasoning_tokens: 4 }, total_tokens: 109 }, { outputTokens: 9 }],
  [{ completion_tokens: undefined, total_tokens: 130 }, { outputTokens: 30 }],
])('usage with %j gives %j', async (fields, expected) => {
  const { usage } = await getCompletion({ ...counts, ...fields });
  expect(usage).toEqual({ inputTokens: 100, outputTokens: 5, ...expected });
});

test.each([
  { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 },
  { prompt_tokens: 100 },
  { prompt_tokens: 100, completion_tokens: 0, total_tokens: 100 },
  { prompt_tokens: 100, completion_tokens: -1 },
  { prompt_tokens: 100, completion_tokens: '5' },
  'none',
])('the usage %j counts as absent', async (usage) => {
  expect((await getCompletion(usage)).usage).toBeUndefined();
});

test("Gemini's blocked prompt is a filtered reply", async () => {
  const choice = { index: 0, finish_reason: 'content_filter: PROHIBITED_CONTENT' };
  expect(await getCompletion(undefined, choice)).toMatchObject({
    replies: [{ text: '', finish: 'filtered' }],
    usage: { inputTokens: 0, outputTokens: 0 },
  });
  const { usage } = await getCompletion({ prompt_tokens: 10, total_tokens: 10 }, choice);
  expect(usage).toEqual({ inputTokens: 10, outputTokens: 0 });
});

test('filtered output without usage is not free', async () => {
  const choice = { message: { content: '' }, finish_reason: 'content_filter' };
  expect((await getCompletion(undefined, choice)).usage).toBeUndefined();
});
