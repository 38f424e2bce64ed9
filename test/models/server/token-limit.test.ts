import { describe, expect, test } from 'vitest';
import { openModel } from '../../../src/models/open-model.ts';
import { serve } from '../../runs/support.ts';
import { createApiError } from '../../support/server.ts';
import { ask } from './ask.ts';

const FIELDS = ['max_tokens', 'max_completion_tokens'];
const getLimit = (body) => body.max_tokens ?? body.max_completion_tokens;
const askWithLimit = (model, maxTokens, seeds = ['1']) =>
  ask(model, { settings: { maxTokens }, seeds });

/** Without a `provider`, the server is reached as an unknown one. */
async function setUp(options, provider) {
  const server = await serve(options);
  const access = provider ? { endpoints: { [provider]: server.url } } : { baseUrl: server.url };
  const model = await openModel(`${provider}/x`, { ...access, keyFor: () => 'key' });
  return { server, model };
}

const answerUpTo = (field) => (_, body) => 'ab '.repeat(body[field] ?? 200);
const rejectFields =
  (fields) =>
  ({ body }) => {
    const param = fields.find((name) => name in body);
    const other = FIELDS.find((name) => name !== param);
    const message = `Unsupported parameter: '${param}'. Use '${other}' instead.`;
    return param && createApiError(400, message, { param });
  };

describe.each([undefined, 'openai'])('an unknown server, named as %s,', (provider) => {
  test.each(FIELDS)('that reads only %s is limited from the first call', async (field) => {
    const { model } = await setUp({ answer: answerUpTo(field) }, provider);
    expect((await askWithLimit(model, 5)).replies[0].text).toBe('ab '.repeat(5));
  });
});

test.each([
  ['max_tokens', rejectFields(['max_tokens']), 'max_completion_tokens'],
  ['max_completion_tokens', rejectFields(['max_completion_tokens']), 'max_tokens'],
  [
    'the pair',
    ({ body }) =>
      FIELDS.every((name) => name in body) &&
      createApiError(
        400,
        "Setting 'max_tokens' and 'max_completion_tokens' together is not supported.",
      ),
    'max_completion_tokens',
  ],
  [
    'a field that it does not name',
    ({ body }) => 'max_completion_tokens' in body && createApiError(400, 'Bad request'),
    'max_tokens',
  ],
])('a server that rejects %s gets the limit in one field', async (_, fault, field) => {
  const { server, model } = await setUp({ fault });
  await askWithLimit(model, 5);
  expect((await askWithLimit(model, 5)).sent).toEqual({ model: expect.any(String), [field]: 5 });
  expect(server.calls).toBe(3);
});

test.each([undefined, 'vllm'])('the limit is never dropped (provider %s)', async (provider) => {
  const { server, model } = await setUp({ fault: rejectFields(FIELDS) }, provider);
  await expect(askWithLimit(model, 5)).rejects.toMatchObject({ cause: 'bad-setting' });
  expect(server.requests.every(({ body }) => getLimit(body) === 5)).toBe(true);
});

describe.each([undefined, false])('with usage: %s,', (usage) => {
  test('the limit moves out of a field that is ignored', async () => {
    const { model } = await setUp({ usage, answer: answerUpTo('max_completion_tokens') }, 'vllm');
    await askWithLimit(model, 5);
    expect((await askWithLimit(model, 5)).replies[0].text).toBe('ab '.repeat(5));
  });

  test('a server that ignores both fields gets no further limited call', async () => {
    const { server, model } = await setUp({ usage, answer: answerUpTo('neither') });
    expect((await askWithLimit(model, 5)).replies).toHaveLength(1);
    await expect(askWithLimit(model, 5)).rejects.toMatchObject({ cause: 'bad-setting' });
    expect(server.calls).toBe(1);
  });
});

const NO_USAGE = { inputTokens: 0, outputTokens: 0 };

test.each([
  ['Could not finish the message because max_tokens or model output limit was reached.', undefined],
  ["Invalid 'max_output_tokens': integer below minimum value. Expected >= 16, got 5.", NO_USAGE],
  ['`max_tokens` must be greater than `thinking.budget_tokens`.', NO_USAGE],
])('"%s" gives truncated replies', async (message, usage) => {
  const { server, model } = await setUp({ fault: () => createApiError(400, message) });
  const completion = await askWithLimit(model, 5, ['1', '2']);
  expect(completion.replies).toEqual(Array(2).fill({ text: '', finish: 'length' }));
  expect([completion.usage, server.calls]).toEqual([usage, 1]);
});

test.each([
  'max_tokens is too large: 9000. This model supports at most 4096 completion tokens.',
  'max_tokens: 9000 > 4096, which is the maximum allowed number of output tokens for claude-3-20240307',
  '`max_tokens` must be less than or equal to `4096`, which is less than the `context_window`',
  'Invalid max_tokens value, the valid range of max_tokens is [1, 4096]',
  "Invalid 'max_tokens': integer above maximum value. Expected <= 4,096, but got 9000 instead.",
  'maxOutputTokens is 9000 but the supported range is from 1 (inclusive) to 4097 (exclusive).',
  'max_tokens must be greater than 0 and at most 4096',
])('"%s" is retried at the maximum, once', async (message) => {
  const fault = ({ body }) => getLimit(body) > 4096 && createApiError(400, message);
  const { server, model } = await setUp({ fault }, 'vllm');
  expect((await askWithLimit(model, 9000)).sent.max_tokens).toBe(4096);
  expect((await askWithLimit(model, 9000)).sent.max_tokens).toBe(4096);
  expect((await askWithLimit(model, 50)).sent.max_tokens).toBe(50);
  expect(server.calls).toBe(4);
});

describe('a limit that does not fit in the context', () => {
  const rejectOverContext =
    (promptTokens) =>
    ({ body }) =>
      promptTokens + getLimit(body) > 4096 &&
      createApiError(
        400,
        `This model's maximum context length is 4096 tokens. However, you requested ${getLimit(body)} output tokens and your prompt contains ${promptTokens} input tokens.`,
      );

  test('is reduced for that prompt only', async () => {
    const { server, model } = await setUp({ fault: rejectOverContext(3000) }, 'vllm');
    expect((await askWithLimit(model, 4000)).sent.max_tokens).toBe(1000);
    server.options.fault = rejectOverContext(10);
    expect((await askWithLimit(model, 4000)).sent.max_tokens).toBe(4000);
  });

  test('is a final error if the prompt alone is too long', async () => {
    const { model } = await setUp({ fault: rejectOverContext(5000) }, 'vllm');
    await expect(askWithLimit(model, 4000)).rejects.toThrow('The prompt is too long');
  });
});
