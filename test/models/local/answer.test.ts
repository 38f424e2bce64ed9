import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { completeRequest } from '../../../src/models/local/worker/answer.ts';
import { LABEL_PREFILL } from '../../../src/models/local/worker/constrained.ts';
import { readReply } from '../../../src/replies/read-reply.ts';
import { createCharacterEngine, question, request, seeds } from './support.ts';

const ask = (engine, questions, fields) =>
  completeRequest(engine, request(questions, fields), new AbortController().signal);
const form = (items) => Array.from({ length: items }, () => question('0', '1', '2', '3'));
const share = (replies, text) =>
  replies.filter((reply) => reply.text === text).length / replies.length;

describe('constrained replies', () => {
  test('are valid, and the same whether drawn together or one a call', async () => {
    const markers = fc.subarray(['-10', '-1', '0', '1', '2', '10', '11', '100'], { minLength: 2 });
    const questions = fc.array(
      markers.map((all) => question(...all)),
      { minLength: 1, maxLength: 4 },
    );
    const property = fc.asyncProperty(questions, async (asked) => {
      const engine = createCharacterEngine();
      const { replies } = await ask(engine, asked, { seeds: seeds(8) });
      for (const [trial, seed] of seeds(8).entries()) {
        expect((await ask(engine, asked, { seeds: [seed] })).replies).toEqual([replies[trial]]);
        expect(readReply(replies[trial], request(asked).format).outcome).toBe('valid');
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test('evaluate each distinct prefix once, and nothing that is forced', async () => {
    const engine = createCharacterEngine(() => 0.1);
    await ask(engine, form(2), { seeds: seeds(100) });
    expect(engine.evaluated).toEqual(['1. ', '1. 0\n2. ', '1. 1\n2. ', '1. 2\n2. ', '1. 3\n2. ']);
  });

  test('follow the model, with markers of several tokens and markers inside others', async () => {
    const next = { '': { '-': 0.1, 0: 0.1, 1: 0.3 }, '-': { 1: 0.3, 2: 0.1 }, 1: { 0: 0.25 } };
    const engine = createCharacterEngine((reply, character) => next[reply][character]);
    const { replies } = await ask(engine, [question('-2', '-1', '0', '1', '10')], {
      seeds: seeds(2000),
    });
    const expected = { '-2': 0.05, '-1': 0.15, 0: 0.2, 1: 0.45, 10: 0.15 };
    for (const [text, chance] of Object.entries(expected)) {
      const standardError = Math.sqrt((chance * (1 - chance)) / replies.length);
      expect(Math.abs(share(replies, text) - chance)).toBeLessThan(3 * standardError);
    }
  });

  test('condition each answer on the earlier ones', async () => {
    const repeats = (reply, character) => Number(reply === '1. ' || reply[3] === character);
    const { replies } = await ask(createCharacterEngine(repeats), form(3), { seeds: seeds(40) });
    expect(new Set(replies.map(({ text }) => text))).toEqual(
      new Set([0, 1, 2, 3].map((marker) => `1. ${marker}\n2. ${marker}\n3. ${marker}`)),
    );
  });

  test('to a long form come a few at a time, from the first seeds', async () => {
    const engine = createCharacterEngine();
    const { replies } = await ask(engine, form(100), { seeds: seeds(100) });
    expect(replies.length).toBeLessThan(10);
    expect((await ask(engine, form(100))).replies).toEqual([replies[0]]);
  });

  test("to a lettered question carry the model's chances, whatever the temperature", async () => {
    const engine = createCharacterEngine((_, letter) => ({ A: 0.1, B: 0.3 })[letter] ?? 0);
    const format = { style: 'letter', questions: [question('A', 'B', 'C')] };
    const fields = { format, probabilities: true, settings: { temperature: 0 } };
    const { replies, sent, usage } = await ask(engine, [], fields);
    const topTokens = [
      { token: 'B', logprob: expect.closeTo(Math.log(0.75), 12) },
      { token: 'A', logprob: expect.closeTo(Math.log(0.25), 12) },
    ];
    expect(replies).toEqual([{ text: 'B', topTokens, validProbability: 0.4 }]);
    expect(sent).toEqual({ temperature: 0, topP: 1, n: 1 });
    expect(usage).toEqual({ inputTokens: 1, cachedInputTokens: 0, outputTokens: 1 });
  });

  test('count a letter that follows an opening bracket', async () => {
    const next = { '': { A: 0.15, B: 0.05, '(': 0.3 }, '(': { A: 0.1, B: 0.7 } };
    const engine = createCharacterEngine((reply, character) => next[reply][character]);
    const format = { style: 'letter', questions: [question('A', 'B')] };
    const { replies } = await ask(engine, [], { format, probabilities: true, seeds: seeds(1000) });
    // B is bare one time in 10, and follows the bracket in 7 of 8 of the other 6.
    expect(replies[0].topTokens).toEqual([
      { token: 'B', logprob: expect.closeTo(Math.log(0.625), 12) },
      { token: 'A', logprob: expect.closeTo(Math.log(0.375), 12) },
    ]);
    expect(share(replies, 'B')).toBeCloseTo(0.625, 1);
  });
});

describe('labels', () => {
  const createFormat = (texts, labels) => ({
    style: 'label',
    questions: texts.map((text) => ({
      text,
      options: labels.map((label, index) => ({ marker: String(index), label })),
    })),
  });
  const getPrefill = (item) => LABEL_PREFILL.split('{item}').join(item);

  test('follow the repeated item, and are stored without it', async () => {
    const engine = createCharacterEngine((_, character) => (character === 'O' ? 0.5 : 0));
    const format = createFormat(['Sad?', 'Owe $& money?'], ['Never', 'Often']);
    // maxTokens limits the stored reply, not the prefill.
    const { replies, sent } = await ask(engine, [], { format, settings: { maxTokens: 17 } });
    expect(replies).toEqual([{ text: '1. Often\n2. Often', validProbability: 0.5 }]);
    expect(sent.prefill).toBe(LABEL_PREFILL);
    const first = `1. ${getPrefill('Sad?')}`;
    expect(engine.evaluated).toEqual([first, `${first}Often"\n2. ${getPrefill('Owe $& money?')}`]);
  });

  test('are read back as the option that was sampled, also when empty or a prefix', async () => {
    const labels = ['Agree', 'Agree strongly', '', 'Disagree'];
    const format = createFormat(['Sad?'], labels);
    const engine = createCharacterEngine(() => 0.3);
    const { replies } = await ask(engine, [], { format, seeds: seeds(100) });
    const choices = replies.map((reply) => [reply.text, readReply(reply, format).choices[0]]);
    expect(Object.fromEntries(choices)).toEqual({
      Agree: 0,
      'Agree strongly': 1,
      2: 2,
      Disagree: 3,
    });
  });
});

test("validProbability is the mean over questions of the valid tokens' probability", async () => {
  const engine = createCharacterEngine((reply) => (reply === '1. ' ? 0.2 : 0.05));
  const { replies } = await ask(engine, form(2));
  expect(replies[0].validProbability).toBe((0.8 + 0.2) / 2);
});

test('validProbability averages to the total probability of answers of several tokens', async () => {
  const next = { '': { '-': 0.4, 0: 0.2 }, '-': { 1: 0.3, 2: 0.2 } };
  const engine = createCharacterEngine((reply, character) => next[reply][character]);
  const { replies } = await ask(engine, [question('-2', '-1', '0')], { seeds: seeds(2000) });
  const total = replies.reduce((sum, { validProbability }) => sum + validProbability, 0);
  expect(Math.abs(total / replies.length - (0.4 * 0.5 + 0.2))).toBeLessThan(0.01);
});

test('free text differs by seed, and says when it was cut', async () => {
  const fields = { format: { style: 'text', questions: [] }, seeds: seeds(2) };
  const [first, second] = (await ask(createCharacterEngine(), [], fields)).replies;
  expect(first).toEqual({ text: expect.stringMatching(/^[a-z]{5}$/) });
  expect(second).not.toEqual(first);
  const cut = await ask(createCharacterEngine(), [], { ...fields, settings: { maxTokens: 3 } });
  expect(cut.replies[0]).toEqual({ text: first.text.slice(0, 3), finish: 'length' });
});

test.each([
  [{ reasoningEffort: 'high' }, /reasoningEffort/],
  [{ maxTokens: 8 }, /up to 9 tokens, and maxTokens is 8/],
])('refuses %o, which it cannot honour', async (settings, message) => {
  await expect(ask(createCharacterEngine(), form(2), { settings })).rejects.toMatchObject({
    cause: 'bad-setting',
    message: expect.stringMatching(message),
  });
});

test('refuses a prompt that leaves no room for the reply, before evaluating it', async () => {
  const engine = { ...createCharacterEngine(), contextLimit: 9 };
  await expect(ask(engine, form(2))).rejects.toThrow(/reply needs 9, but this model holds 9/);
  expect(engine.evaluated).toEqual([]);
});

test('stops at the next evaluation when cancelled', async () => {
  const controller = new AbortController();
  const engine = createCharacterEngine(() => {
    controller.abort();
    return 0.1;
  });
  await expect(completeRequest(engine, request(form(7)), controller.signal)).rejects.toThrow(
    /aborted/,
  );
  expect(engine.evaluated).toHaveLength(1);
});
