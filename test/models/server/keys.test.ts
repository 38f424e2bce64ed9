import { afterEach, describe, expect, test, vi } from 'vitest';
import { checkKey, openConnection, listModels, openModel } from '../../../src/models/open-model.ts';
import { PROVIDERS } from '../../../src/models/providers.ts';
import { BatchApi } from '../../../src/models/server/batch-api.ts';
import { serve } from '../../runs/support.ts';
import { createApiError } from '../../support/server.ts';
import { ask } from './ask.ts';

afterEach(() => vi.unstubAllEnvs());

/** Where a call would go, and with which headers. Nothing is sent. */
async function intercept(name, access) {
  const fetch = vi.fn(async () => Response.json({ choices: [{ message: { content: '1' } }] }));
  await ask(await openModel(name, { ...access, fetch }));
  const [url, { headers, body }] = fetch.mock.lastCall;
  return { url, headers, model: JSON.parse(body).model };
}

const allKeys = Object.fromEntries(
  PROVIDERS.map(({ id, keyVariable }) => [keyVariable, `key-of-${id}`]),
);

test.each([
  ['openai', 'https://api.openai.com/v1'],
  ['anthropic', 'https://api.anthropic.com/v1'],
  ['gemini', 'https://generativelanguage.googleapis.com/v1beta/openai'],
  ['groq', 'https://api.groq.com/openai/v1'],
  ['openrouter', 'https://openrouter.ai/api/v1'],
  ['ollama', 'http://127.0.0.1:11434/v1'],
  ['llamacpp', 'http://127.0.0.1:8080/v1'],
  ['lmstudio', 'http://127.0.0.1:1234/v1'],
  ['vllm', 'http://127.0.0.1:8000/v1'],
])('%s gets its own key and no other', async (id, base) => {
  const { url, headers, model } = await intercept(`${id}/maker/name:7b`, { env: allKeys });
  expect([url, model]).toEqual([`${base}/chat/completions`, 'maker/name:7b']);
  expect(Object.values(headers).filter((value) => value.includes('key-of'))).toEqual([
    `Bearer key-of-${id}`,
  ]);
});

test('Azure takes its address from the user, and its key in api-key', async () => {
  await expect(openModel('azure/x', { env: allKeys })).rejects.toMatchObject({
    cause: 'missing-endpoint',
  });
  const env = { ...allKeys, AZURE_OPENAI_ENDPOINT: 'https://mine.example/' };
  const { url, headers } = await intercept('azure/x', { env });
  expect(url).toBe('https://mine.example/openai/v1/chat/completions');
  expect([headers['api-key'], headers.authorization]).toEqual(['key-of-azure', undefined]);
});

describe('a key stays with its origin', () => {
  test.each([undefined, 'own-key'])(
    "another server gets none of OpenAI's settings",
    async (key) => {
      for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID', 'WEBHOOK_SECRET'])
        vi.stubEnv(`OPENAI_${name}`, 'secret');
      vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'Authorization: Bearer secret\nX-Team: secret');
      vi.stubEnv('PERSONA_API_KEY', key);
      const otherRequests = [];
      const server = await serve({ route: (request) => void otherRequests.push(request) });
      const access = { baseUrl: server.url };
      await ask(await openModel('openai/x', access));
      const batchApi = new BatchApi(
        await openConnection('x', access),
        new AbortController().signal,
      );
      await expect(batchApi.upload('name', new Blob(['{}']))).rejects.toThrow('404');
      expect(otherRequests.map(({ path }) => path)).toEqual(['/api/version', '/v1/files']);
      expect(JSON.stringify([server.requests, otherRequests])).not.toContain('secret');
      const [{ headers, body }] = server.requests;
      expect([headers.authorization, body.model]).toEqual([key && `Bearer ${key}`, 'openai/x']);
    },
  );

  test('a key in the environment does not follow an address from the settings', async () => {
    const access = { env: allKeys, endpoints: { openai: 'https://gateway.example/v1' } };
    await expect(openModel('openai/x', access)).rejects.toMatchObject({ cause: 'missing-key' });
    const keyFor = (origin) => `stored for ${origin}`;
    const { headers } = await intercept('openai/x', { ...access, keyFor });
    expect(headers.authorization).toBe('Bearer stored for https://gateway.example');
  });

  test("a gateway's key, beside its address in the environment, does not go to OpenAI", async () => {
    const env = { ...allKeys, OPENAI_BASE_URL: 'https://gateway.example/v1' };
    expect((await intercept('openai/x', { env })).url).toMatch(/^https:\/\/gateway\.example/);
  });

  test('a redirect is not followed', async () => {
    const elsewhere = await serve();
    const location = `${elsewhere.url}/chat/completions`;
    const server = await serve({ fault: () => ({ status: 307, headers: { location }, body: '' }) });
    const model = await openModel('azure/x', { endpoints: { azure: server.url }, env: allKeys });
    await expect(ask(model)).rejects.toMatchObject({ cause: 'bad-endpoint' });
    expect(elsewhere.calls).toBe(0);
  });
});

test.each([
  [{ baseUrl: 'https://me:hunter22@host.example/v1' }, 'bad-endpoint'],
  [{ baseUrl: 'https://host.example/v1?key=hunter22' }, 'bad-endpoint'],
  [{ baseUrl: 'hunter22:8000' }, 'bad-endpoint'],
  [{ env: { OPENAI_API_KEY: 'hunter22\nmore' } }, 'bad-key'],
])('%o is refused without being repeated', async (access, cause) => {
  const error = await openModel('openai/x', access).catch((thrown) => thrown);
  expect(error.cause).toBe(cause);
  expect(error.message).not.toContain('hunter22');
});

test.each([
  ['short', 'Wrong key: short.'],
  ['sk-proj-0123456789', 'Incorrect API key provided: sk-proj-********6789.'],
])('an error that quotes the key %s does not show it', async (key, message) => {
  const server = await serve({ fault: () => createApiError(401, message) });
  const model = await openModel('x', { baseUrl: server.url, keyFor: () => key });
  await expect(ask(model)).rejects.toThrow(/: \[key\]\."$/);
});

test('a model without a known provider gets a suggestion', async () => {
  await expect(openModel('opnai/x')).rejects.toThrow('Did you mean "openai"?');
  await expect(openModel('gpt-4o')).rejects.toThrow('"openai/gpt-4o"');
});

test('models are listed as a study names them, and a key is checked without a call', async () => {
  const server = await serve({ key: 'right', models: ['b', 'models/a'] });
  const access = { endpoints: { gemini: server.url }, keyFor: () => 'right' };
  expect(await listModels('gemini', access)).toEqual(['gemini/a', 'gemini/b']);
  expect(await checkKey('gemini', 'right', access)).toBeUndefined();
  expect(await checkKey('gemini', 'wrong', access)).toMatchObject({ cause: 'bad-key' });
  expect(server.calls).toBe(0);
});
