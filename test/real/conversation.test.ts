import { afterAll, beforeAll, expect, test } from 'vitest';
import { openLocalModel } from '../../src/models/local/local-model.ts';
import { request, seeds } from '../models/local/support.ts';

const TURN = { style: 'text', questions: [], isTurn: true };
const PERSONA = 'You are Maria, a tired 48-year-old nurse at a clinic. Answer as Maria would.';

let model;
const complete = (fields) => model.complete(request([], fields), new AbortController().signal);

beforeAll(async () => {
  model = await openLocalModel('smollm2-135m');
});
afterAll(() => model?.close());

test.each([
  ['json', expect.any(Object)],
  [
    {
      type: 'object',
      properties: {
        say: { type: 'string' },
        pain: { type: 'integer', minimum: 0, maximum: 10 },
        mood: { anyOf: [{ enum: ['low'] }, { enum: ['high'] }] },
      },
    },
    {
      say: expect.any(String),
      pain: expect.toSatisfy((value) => value >= 0 && value <= 10),
      mood: expect.toBeOneOf(['low', 'high']),
    },
  ],
])('replies in the response format %j', async (responseFormat, expected) => {
  const messages = [
    { role: 'system', content: `${PERSONA} Reply in JSON, with your words in "say".` },
    { role: 'user', content: 'Tell me all about your week.' },
  ];
  const fields = { messages, format: TURN, settings: { responseFormat }, seeds: seeds(1) };
  const [reply] = (await complete(fields)).replies;
  expect(JSON.parse(reply.text)).toEqual(expected);
  expect((await complete(fields)).replies).toEqual([reply]);
});

test("evaluates only a turn's new tokens, also beside a partner's history", async () => {
  const histories = [PERSONA, 'You are a doctor who takes a history. Ask one short question.'].map(
    (content) => [{ role: 'system', content }],
  );
  const previousLengths = [0, 0];
  let content = 'Hello.';
  for (let index = 0; index < 8; index++) {
    const messages = histories[index % 2];
    messages.push({ role: 'user', content });
    const { replies, usage } = await complete({
      messages,
      format: TURN,
      settings: { maxTokens: 24 },
    });
    // Reserving the second sequence may empty the cache once.
    if (index >= 4)
      expect(usage.cachedInputTokens).toBeGreaterThanOrEqual(previousLengths[index % 2] - 1);
    previousLengths[index % 2] = usage.inputTokens;
    content = replies[0].text.trim();
    messages.push({ role: 'assistant', content });
  }
});
