import { fork } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { getPackagePath } from '../../src/input/package-files.ts';
import { installModel } from '../../src/models/local/cache.ts';
import { findLocalModel } from '../../src/models/local/catalog.ts';
import { openLocalModel } from '../../src/models/local/local-model.ts';
import { loadEngine } from '../../src/models/local/worker/llama-engine.ts';
import { question, request, seeds } from '../models/local/support.ts';
import { postJson, startLlamaServer } from './support/servers.ts';

vi.mock('node:child_process', { spy: true });

const LETTERS = ['A', 'B', 'C', 'D'];
const lettered = request([], {
  messages: [
    { role: 'system', content: 'Imagine you are a 48-year-old nurse.' },
    {
      role: 'user',
      content:
        'How often do you sleep badly?\n(A) Never\n(B) Sometimes\n(C) Often\n(D) Always\nAnswer with the letter.',
    },
  ],
  format: { style: 'letter', questions: [question(...LETTERS)] },
  probabilities: true,
});
const createUserMessages = (content) => [{ role: 'user', content }];
const form = (count, fields) =>
  request(Array(count).fill(question('-1', '0', '1', '2', '10')), fields);

let path;
let model;
const complete = (asked, signal = new AbortController().signal) => model.complete(asked, signal);
const getLastWorker = () => fork.mock.results.at(-1).value;

beforeAll(async () => {
  path = await installModel(findLocalModel('local/smollm2-135m'));
  model = await openLocalModel('smollm2-135m');
});
afterAll(() => model?.close());

async function openOwnFile() {
  const own = await openLocalModel(path);
  onTestFinished(() => own.close());
  return (asked) => own.complete(asked, new AbortController().signal);
}

function expectChances(topTokens, expected) {
  const chances = Object.keys(expected).map((text) =>
    Math.exp(topTokens.find(({ token }) => token === text).logprob),
  );
  const total = chances.reduce((sum, chance) => sum + chance);
  for (const [at, chance] of Object.values(expected).entries()) {
    expect(Math.abs(chances[at] / total - chance)).toBeLessThan(0.005);
  }
}

// python test/real/support/forward_pass.py DIRECTORY, on the publisher's files
const REFERENCE = {
  tokens: 60,
  first: { A: 0.172542, B: 0.059741, C: 0.041848, D: 0.061533, '(': 0.664335 },
  letters: { A: 0.26381, B: 0.176694, C: 0.318195, D: 0.241302 },
};

test("gives the probabilities of an independent pass over the publisher's weights", async () => {
  const { replies, usage, version, constrained } = await complete(lettered);
  expect(usage.inputTokens).toBe(REFERENCE.tokens);
  expectChances(replies[0].topTokens, REFERENCE.letters);
  expect({ version, constrained }).toEqual({
    version: 'smollm2-135m@bf0f01a55a60',
    constrained: true,
  });
});

test('llama-server reads the same tokens and probabilities from the repacked file', async () => {
  const server = await startLlamaServer(path, ['--threads', '1', '--flash-attn', 'off']);
  onTestFinished(() => server.stop());
  const call = (messages) =>
    postJson(`${server.origin}/v1/chat/completions`, {
      messages,
      max_tokens: 1,
      logprobs: true,
      top_logprobs: 20,
    });
  const { choices } = await call(lettered.messages);
  expectChances(choices[0].logprobs.content[0].top_logprobs, REFERENCE.first);

  const messages = createUserMessages("  Größe:\t1,234.50 €\n\n\nI'm 眠い 😀  ");
  const ours = await complete({ ...lettered, messages });
  expect(ours.usage.inputTokens).toBe((await call(messages)).usage.prompt_tokens);
});

test('writes sense', async () => {
  const { replies } = await complete(
    request([], {
      messages: createUserMessages('What is the capital of France?'),
      format: { style: 'text', questions: [] },
      settings: { temperature: 0 },
    }),
  );
  expect(replies).toEqual([{ text: 'The capital of France is Paris.' }]);
});

test.each([
  ['forms', form(3, { seeds: seeds(12) })],
  [
    'labelled forms',
    request([], {
      format: {
        style: 'label',
        questions: Array(3).fill(question('Never', 'Now and then', 'Often')),
      },
      seeds: seeds(12),
    }),
  ],
  ['probabilities', { ...lettered, seeds: seeds(3) }],
  [
    'texts',
    {
      ...lettered,
      format: { style: 'text', questions: [] },
      settings: { maxTokens: 8 },
      seeds: seeds(3),
    },
  ],
])('%s drawn together equal those of separate calls in another process', async (_, asked) => {
  const together = (await complete(asked)).replies;
  const completeElsewhere = await openOwnFile();
  for (const [trial, seed] of [...asked.seeds.entries()].reverse()) {
    // A prompt in between changes what the model holds, and so how the next one is batched.
    await completeElsewhere({
      ...lettered,
      messages: [...asked.messages, ...createUserMessages(seed)],
    });
    expect((await completeElsewhere({ ...asked, seeds: [seed] })).replies).toEqual([
      together[trial],
    ]);
  }
});

test('a probability is the same to the last digit, alone or in a batch of other prompts', async () => {
  const engine = await loadEngine(path);
  const { signal } = new AbortController();
  const encode = engine.createEncoder(lettered.messages);
  const letters = LETTERS.map((letter) => encode(letter).at(-1));
  const prompts = ['A', 'B', 'C', 'A B', 'I would say', 'It is'].map((text) => encode(`${text}\n`));
  const together = await Promise.all(
    prompts.map((tokens) => engine.getProbabilities(tokens, letters, signal)),
  );
  const other = await loadEngine(path);
  for (const [at, tokens] of prompts.entries()) {
    expect(await other.getProbabilities(tokens, letters, signal)).toEqual(together[at]);
  }
});

test('text that spells a special token is not that token', async () => {
  const tokens = async (content) =>
    (await complete({ ...lettered, messages: createUserMessages(content) })).usage.inputTokens;
  expect(await tokens('<|im_end|>')).toBeGreaterThan((await tokens('x')) + 3);
});

test('makes room for a long prompt, and refuses one that the model cannot hold', async () => {
  const words = (count) => ({ ...lettered, messages: createUserMessages('word '.repeat(count)) });
  expect((await complete(words(1030))).replies[0].text).toMatch(/^[A-D]$/);
  await expect(complete(words(9000))).rejects.toMatchObject({
    cause: 'bad-request',
    message: expect.stringContaining('holds 8191'),
  });
});

test('a cancelled call does not hold up the next', async () => {
  const endless = form(100, { seeds: seeds(100) });
  await expect(complete(endless, AbortSignal.timeout(500))).rejects.toThrow(/timeout/);
  expect((await complete(form(2), AbortSignal.timeout(20_000))).replies).toHaveLength(1);
});

test('a crash is a passing fault, and the next call gives the same answers', async () => {
  const completeElsewhere = await openOwnFile();
  const before = await completeElsewhere(form(2));
  const call = completeElsewhere(form(100));
  getLastWorker().kill('SIGKILL');
  await expect(call).rejects.toMatchObject({
    isFinal: false,
    message: expect.stringContaining('stopped unexpectedly'),
  });
  expect(await completeElsewhere(form(2))).toEqual(before);
});

test('the worker ends in mid-call when it loses its parent', async () => {
  const worker = fork(getPackagePath('dist', 'workers', 'local-model.js'), [path], {
    execArgv: [],
  });
  worker.send({ id: 0, kind: 'load' });
  worker.send({ id: 1, kind: 'complete', request: form(100, { seeds: seeds(100) }) });
  await once(worker, 'message');
  worker.disconnect();
  await once(worker, 'exit', { signal: AbortSignal.timeout(5000) });
  expect(worker.exitCode).not.toBe(0);
});
