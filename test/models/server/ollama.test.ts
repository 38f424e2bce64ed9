import { describe, expect, test } from 'vitest';
import { openModel } from '../../../src/models/open-model.ts';
import { serve } from '../../runs/support.ts';
import { createApiError } from '../../support/server.ts';
import { ask } from './ask.ts';

/** A mock of Ollama's native API, where a token is `bytesPerToken` characters. */
async function serveOllama({ version = '0.24.0', bytesPerToken = 4, ...options } = {}) {
  const { contextLength = 32_768, capabilities = [], response = {} } = options;
  const chats = [];
  const route = ({ path, text }) => {
    if (path === '/api/version') return { body: { version } };
    const info = { 'general.architecture': 'llama', 'llama.context_length': contextLength };
    if (path === '/api/show') return { body: { model_info: info, capabilities } };
    const body = JSON.parse(text);
    chats.push(body);
    const promptTokens = Math.ceil(body.messages[0].content.length / bytesPerToken);
    const isTruncated = promptTokens > body.options.num_ctx;
    if (isTruncated && version === '0.24.0' && body.truncate === false) {
      return { status: 400, body: { error: 'the input length exceeds the context length' } };
    }
    const message = { content: isTruncated ? 'truncated' : 'whole' };
    // Old versions leave cached tokens out of the count, so it does not reveal truncation.
    const counts = { prompt_eval_count: isTruncated ? 10 : promptTokens, eval_count: 2 };
    return { body: { model: body.model, message, done: true, ...counts, ...response } };
  };
  const server = await serve({ route });
  return { server, chats, model: await openModel('m', { baseUrl: server.url }) };
}

const askWithLength = (model, length, settings = {}) =>
  ask(model, { messages: [{ role: 'user', content: 'x'.repeat(length) }], settings });
const getContextLengths = (chats) => chats.map(({ options }) => options.num_ctx);

test.each([
  ['ollama/m', (url) => ({ endpoints: { ollama: url } })],
  ['m', (url) => ({ baseUrl: url })],
  ['openai/m', (url) => ({ env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: 'ollama' } })],
])('%s takes one native call, which is recorded', async (name, createAccess) => {
  const { server, chats } = await serveOllama();
  const settings = { temperature: 0, topP: 0.5, maxTokens: 9, reasoningEffort: 'none' };
  const model = await openModel(name, createAccess(server.url));
  const { sent } = await ask(model, { settings, seeds: ['1', '2'] });
  expect(sent).toEqual({
    model: 'm',
    stream: false,
    truncate: false,
    shift: false,
    think: false,
    options: {
      temperature: 0,
      top_p: 0.5,
      num_predict: 9,
      num_ctx: 4096,
      repeat_penalty: 1,
      presence_penalty: 0,
      frequency_penalty: 0,
    },
  });
  expect(chats).toEqual([{ ...sent, messages: [{ role: 'user', content: 'How often?' }] }]);
  expect([server.calls, model.repliesPerCall]).toEqual([0, 1]);
});

describe('num_ctx', () => {
  test('only grows, so that alternating prompts do not reload the model', async () => {
    const { chats, model } = await serveOllama();
    for (const length of [10, 20_000, 10, 19_000]) await askWithLength(model, length);
    expect(getContextLengths(chats)).toEqual([4096, 8192, 8192, 8192]);
  });

  test('doubles if the prompt has more tokens than estimated', async () => {
    const { chats, model } = await serveOllama({ bytesPerToken: 1 });
    expect((await askWithLength(model, 20_000)).replies).toEqual([{ text: 'whole' }]);
    expect(getContextLengths(chats)).toEqual([8192, 16_384, 32_768]);
  });

  test('doubles if the prompt leaves no room for the reply', async () => {
    const { chats, model } = await serveOllama({ bytesPerToken: 1 });
    expect((await askWithLength(model, 4095)).replies).toEqual([{ text: 'whole' }]);
    expect(getContextLengths(chats)).toEqual([4096, 8192]);
  });

  test('does not follow a reply that never ends', async () => {
    const { chats, model } = await serveOllama({ response: { eval_count: 40_000 } });
    expect((await askWithLength(model, 10)).replies[0].finish).toBe('length');
    expect(chats).toHaveLength(1);
  });

  test('is not sent for a cloud model', async () => {
    const { server, chats } = await serveOllama();
    await ask(await openModel('m:120b-cloud', { baseUrl: server.url }));
    expect(getContextLengths(chats)).toEqual([undefined]);
  });
});

test.each(['0.24.0', '0.11.4'])('version %s never answers a truncated prompt', async (version) => {
  const { model } = await serveOllama({ version, bytesPerToken: 1 });
  expect((await askWithLength(model, 20_000)).replies).toEqual([{ text: 'whole' }]);
  await expect(askWithLength(model, 40_000)).rejects.toMatchObject({ cause: 'bad-request' });
});

test('reasoning has room in the context, and is stored apart', async () => {
  const response = { message: { content: '2', thinking: 'Hm' } };
  const { chats, model } = await serveOllama({ capabilities: ['thinking'], response });
  const { replies } = await askWithLength(model, 10, { reasoningEffort: 'low' });
  expect(replies).toEqual([{ text: '2', reasoning: 'Hm' }]);
  expect(chats[0]).toMatchObject({ think: 'low', options: { num_ctx: 16_384 } });
  await expect(askWithLength(model, 10, { reasoningEffort: 'none' })).rejects.toThrow('ignores');
});

test('a version without `think` is not sent reasoningEffort', async () => {
  const { model } = await serveOllama({ version: '0.6.8' });
  await expect(askWithLength(model, 10, { reasoningEffort: 'low' })).rejects.toThrow('Update');
});

describe('detection', () => {
  test.each([
    ['a 404', createApiError(404, 'Not found')],
    ['a web page', { body: '<html></html>' }],
    ['other JSON', { body: { version: 3 } }],
    ['a reset', 'reset'],
    ['nothing', 'hang'],
  ])('costs one GET on a server that answers it with %s', async (_, response) => {
    const paths = [];
    const route = ({ method, path }) => paths.push(`${method} ${path}`) && response;
    const server = await serve({ route });
    const model = await openModel('m', { baseUrl: server.url });
    await Promise.all([ask(model), ask(model)]);
    expect([paths, server.calls]).toEqual([['GET /api/version'], 2]);
  });

  const body = { system_fingerprint: 'fp_ollama', choices: [{ message: { content: 'from /v1' } }] };

  test("is repeated if a reply has Ollama's fingerprint", async () => {
    const { server, model } = await serveOllama();
    const { route } = server.options;
    server.options.route = (request) =>
      server.calls ? route(request) : createApiError(502, 'Busy');
    server.options.fault = () => ({ body });
    expect((await ask(model)).replies).toEqual([{ text: 'whole' }]);
  });

  test('refuses a long prompt where a proxy forwards only /v1', async () => {
    const server = await serve({ fault: () => ({ body }) });
    const model = await openModel('m', { baseUrl: server.url });
    expect((await ask(model)).replies).toEqual([{ text: 'from /v1' }]);
    await expect(askWithLength(model, 5000)).rejects.toThrow('may truncate');
  });
});

test("responseFormat is sent as Ollama's format", async () => {
  const { chats, model } = await serveOllama();
  const schema = { type: 'object' };
  for (const responseFormat of ['json', schema, { name: 'turn', schema }]) {
    await ask(model, { settings: { responseFormat } });
  }
  expect(chats.map(({ format }) => format)).toEqual(['json', schema, schema]);
});
