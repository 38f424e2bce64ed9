import { describe, expect, test, vi } from 'vitest';
import { checkKey, listModels, openModel } from '../../../src/models/open-model.ts';
import { serve } from '../../runs/support.ts';
import { createApiError } from '../../support/server.ts';
import { ask } from './ask.ts';

async function setUp(provider, options) {
  const server = await serve(options);
  const access = { endpoints: { [provider]: server.url }, keyFor: () => 'secret-key' };
  return { server, access, model: await openModel(`${provider}/x`, access) };
}

describe('Anthropic', () => {
  test('lists all its models, and checks a key, with its native headers', async () => {
    const route = ({ path, headers }) =>
      headers['x-api-key'] === 'secret-key' && headers['anthropic-version']
        ? { body: { data: path.endsWith('?limit=1000') ? [{ id: 'b' }, { id: 'a' }] : [] } }
        : createApiError(401, 'x-api-key header is required');
    const { access } = await setUp('anthropic', { route });
    expect(await listModels('anthropic', access)).toEqual(['anthropic/a', 'anthropic/b']);
    expect(await checkKey('anthropic', 'secret-key', access)).toBeUndefined();
    expect(await checkKey('anthropic', 'other', access)).toMatchObject({ cause: 'bad-key' });
  });

  test.each([
    [{ temperature: 1.5 }, 'caps "temperature" at 1'],
    [{ reasoningEffort: 'low' }, 'ignores "reasoningEffort"'],
  ])('is not sent %j, by its name or by its address', async (settings, message) => {
    const fetch = vi.fn();
    for (const baseUrl of [undefined, 'https://api.anthropic.com/v1']) {
      const model = await openModel('anthropic/x', { baseUrl, fetch, keyFor: () => 'key' });
      await expect(ask(model, { settings })).rejects.toMatchObject({
        isFinal: true,
        message: expect.stringContaining(message),
      });
    }
    expect(fetch).not.toHaveBeenCalled();
  });

  test('is sent a temperature of 1', async () => {
    const { model } = await setUp('anthropic');
    expect((await ask(model, { settings: { temperature: 1 } })).sent.temperature).toBe(1);
  });

  test.each([400, 429])('has a final %i about usage limits', async (status) => {
    const message = 'You have reached your specified workspace API usage limits.';
    const { server, model } = await setUp('anthropic', {
      fault: () => createApiError(status, message),
    });
    await expect(ask(model, { seeds: ['1', '2'] })).rejects.toMatchObject({ cause: 'no-credit' });
    expect(server.calls).toBe(1);
  });
});

describe('OpenRouter', () => {
  const rejectField =
    (field) =>
    ({ body }) =>
      body.provider?.require_parameters &&
      field in body &&
      createApiError(404, 'No endpoints found that can handle the requested parameters.');
  const request = { settings: { temperature: 0 }, probabilities: true };

  test('is told to use only hosts that apply the settings', async () => {
    const { model } = await setUp('openrouter', { fault: rejectField('temperature') });
    await expect(ask(model, request)).rejects.toMatchObject({ cause: 'bad-setting' });
    expect((await ask(model)).sent).toEqual({ model: 'x' });
  });

  test('is not asked for probabilities that no host gives', async () => {
    const { model } = await setUp('openrouter', { fault: rejectField('logprobs') });
    const expected = { model: 'x', temperature: 0, provider: { require_parameters: true } };
    expect((await ask(model, request)).sent).toEqual(expected);
  });
});

describe('a chat template', () => {
  const system = { role: 'system', content: 'You are Ann.' };
  const user = { role: 'user', content: 'How often?' };

  test.each([
    [400, 'System role not supported'],
    [400, 'Conversation roles must alternate user/assistant/user/assistant/...'],
    [400, 'Developer instruction is not enabled for models/gemma-3-27b-it'],
    [400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."],
    [500, 'Only user and assistant roles are supported!'],
  ])('that answers %i "%s" gets the system text as the user', async (status, message) => {
    const fault = ({ body }) =>
      body.messages[0].role === 'system' && createApiError(status, message);
    const { server, model } = await setUp('vllm', { fault });
    const request = { messages: [system, user], seeds: ['1', '2'] };
    await ask(model, request);
    expect((await ask(model, request)).sent).toEqual({ model: 'x', n: 2, systemRole: 'user' });
    expect(server.calls).toBe(3);
    expect(server.requests[2].body).toEqual({
      model: 'x',
      n: 2,
      messages: [{ role: 'user', content: 'You are Ann.\n\nHow often?' }],
    });
  });

  test('that still rejects the roles is a final error', async () => {
    const fault = () => createApiError(500, 'Conversation roles must alternate');
    const { server, model } = await setUp('vllm', { fault });
    await expect(ask(model, { messages: [system, user] })).rejects.toMatchObject({
      isFinal: true,
      message: expect.stringContaining("rejects the prompt's roles"),
    });
    expect(server.calls).toBe(2);
  });

  test('does not change the roles once a system message has been answered', async () => {
    const fault = ({ body }) =>
      body.messages.length > 2 && createApiError(400, 'System message must be at the beginning.');
    const { model } = await setUp('vllm', { fault });
    await ask(model, { messages: [system, user] });
    await expect(ask(model, { messages: [system, user, system] })).rejects.toThrow('roles');
  });
});

test.each([
  ['gpt-4o', {}, '"openai/gpt-4o"'],
  ['x', { baseUrl: 'host:8000' }, 'The base URL must be'],
  ['vllm/x', { endpoints: { vllm: 'host:8000' } }, 'The endpoint for "vllm" must be'],
  ['vllm/x', { env: { VLLM_BASE_URL: 'host:8000' } }, 'VLLM_BASE_URL must be'],
])('the error for %s with %j names no command-line option', async (name, access, expected) => {
  const { message } = await openModel(name, access).catch((error) => error);
  expect(message).toContain(expected);
  expect(message).not.toContain('--');
});
