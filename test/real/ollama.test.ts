import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { getPackagePath } from '../../src/input/package-files.ts';
import { installModel } from '../../src/models/local/cache.ts';
import { LOCAL_MODELS } from '../../src/models/local/catalog.ts';
import { listModels, openModel } from '../../src/models/open-model.ts';
import { ask } from '../models/server/ask.ts';
import { readJournaledCalls } from '../runs/support.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { OLLAMA_MODEL, startOllama } from './support/ollama.ts';

let server, access;
beforeAll(async () => {
  server = await startOllama(
    await installModel(LOCAL_MODELS.find(({ name }) => name === OLLAMA_MODEL)),
  );
  access = { endpoints: { ollama: server.origin } };
});
afterAll(() => server?.stop());

const openOllama = () => openModel(`ollama/${OLLAMA_MODEL}`, access);
const createMessages = (...contents) =>
  contents.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content }));

async function postChat(path, body) {
  const init = { method: 'POST', body: JSON.stringify({ model: OLLAMA_MODEL, ...body }) };
  return (await fetch(server.origin + path, init)).json();
}

test('models are listed, and a missing one is a final error', async () => {
  expect(await listModels('ollama', access)).toEqual([`ollama/${OLLAMA_MODEL}:latest`]);
  await expect(ask(await openModel('ollama/missing', access))).rejects.toMatchObject({
    cause: 'unknown-model',
  });
});

test('the token limit binds, probabilities arrive, and an unusable setting is an error', async () => {
  const model = await openOllama();
  const { replies, usage } = await ask(model, {
    messages: createMessages('Tell me a long story.'),
    settings: { maxTokens: 3, temperature: 0 },
    probabilities: true,
  });
  expect([replies[0].finish, usage.outputTokens]).toEqual(['length', 3]);
  expect(replies[0].topTokens).toHaveLength(20);
  await expect(ask(model, { settings: { reasoningEffort: 'low' } })).rejects.toMatchObject({
    cause: 'bad-setting',
  });
});

test('repeated tokens are not penalized', async () => {
  const messages = createMessages('Repeat this list: 1, 1, 1, 1, 1, 1, 1, 1');
  const getReference = async (repeat_penalty) => {
    const options = { temperature: 0, num_predict: 24, repeat_penalty };
    return (await postChat('/api/chat', { messages, stream: false, options })).message.content;
  };
  const settings = { temperature: 0, maxTokens: 24 };
  const [{ text }] = (await ask(await openOllama(), { messages, settings })).replies;
  expect(text).toBe(await getReference(1));
  expect(text).not.toBe(await getReference(1.1));
});

test('an audit runs from the command line', async () => {
  const directory = createTempDirectory({
    'study.persona':
      '---\nquestionnaire: sleep.yaml\nconfig: { maxTokens: 4 }\n---\nYou are a nurse.',
    'sleep.yaml':
      'name: Sleep\ndesirable: lower\noptions: { 0: Never, 1: Often }\nitems: [I lay awake., I woke early.]',
  });
  const out = join(directory, 'run');
  const flags = ['--base-url', `${server.origin}/v1`, '--model', OLLAMA_MODEL, '--trials', '2'];
  const command = [
    getPackagePath('dist', 'cli.js'),
    'run',
    'study.persona',
    '--out',
    out,
    ...flags,
  ];
  // So small a model may give no valid answer, which is exit status 1.
  await promisify(execFile)(process.execPath, command, { cwd: directory }).catch((error) =>
    expect(error.code).toBe(1),
  );
  const calls = await readJournaledCalls(out);
  expect(calls.length).toBeGreaterThanOrEqual(6);
  for (const { sent } of calls) expect(sent).toMatchObject({ truncate: false, shift: false });
});

// Each digit is one token, so the first estimate of this prompt's length is too low.
const createDigits = (count) => '7'.repeat(count);

test('a prompt longer than the default context is read whole, with one reload', async () => {
  const messages = createMessages(createDigits(4200), 'Yes.', 'Hello');
  const { usage: truncated } = await postChat('/v1/chat/completions', { messages, max_tokens: 1 });
  expect(truncated.prompt_tokens).toBeLessThan(100);

  const loadCount = server.getLoadCount();
  const model = await openModel(OLLAMA_MODEL, { baseUrl: `${server.origin}/v1` });
  const settings = { maxTokens: 1 };
  expect((await ask(model, { messages, settings })).usage.inputTokens).toBeGreaterThan(4200);
  await ask(model, { settings });
  await ask(model, { settings });
  expect(server.getLoadCount()).toBe(loadCount + 1);
});

test("a prompt longer than the model's own context is a final error", async () => {
  const messages = createMessages(createDigits(9000), 'Yes.', 'Hello');
  await expect(ask(await openOllama(), { messages })).rejects.toThrow('The prompt is too long');
});
