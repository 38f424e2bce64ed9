import { describe, expect, test } from 'vitest';
import { completeRequest } from '../../../src/models/local/worker/answer.ts';
import { toGrammarSchema } from '../../../src/models/local/worker/json-grammar.ts';
import { createCharacterEngine, question, request } from './support.ts';

const TURN = { style: 'text', questions: [], isTurn: true };
const RAMBLE = 'I could go on, and on. '.repeat(50);

/** Writes `script`, a character a token. Told to close a string, it goes on with `ending`. */
async function complete(script, fields, ending = '') {
  const engine = {
    ...createCharacterEngine(),
    createGrammarState: async () => ({}),
    async sampleToken(prompt, generated, { closesString }) {
      if (closesString) script = script.slice(0, generated.length) + ending;
      return script.codePointAt(generated.length) ?? null;
    },
  };
  return completeRequest(engine, request([], fields), new AbortController().signal);
}

describe('speech', () => {
  test('ends with the sentence that reaches 64 tokens', async () => {
    const { replies, sent } = await complete(RAMBLE, { format: TURN });
    expect(replies).toEqual([{ text: RAMBLE.slice(0, 68) }]);
    expect(sent).toMatchObject({ stopAfterTokens: 64, maxTokens: 128 });
  });

  test('has more room for a form', async () => {
    const format = { style: 'text', questions: Array(7).fill(question('a', 'b')) };
    expect((await complete(RAMBLE, { format })).replies[0].text).toHaveLength(229);
  });

  test("follows only the user's maxTokens, if it is set", async () => {
    const { replies } = await complete(RAMBLE, { format: TURN, settings: { maxTokens: 200 } });
    expect(replies).toEqual([{ text: RAMBLE.slice(0, 200), finish: 'length' }]);
  });

  test('in JSON has its string closed, and ends with the JSON', async () => {
    const fields = { format: TURN, settings: { responseFormat: 'json' } };
    const { replies } = await complete(`{"say": "\\"${RAMBLE}`, fields, '", "n": 1}\n\n\n\n');
    expect(JSON.parse(replies[0].text)).toEqual({ say: `"${RAMBLE.slice(0, 68)}`, n: 1 });
    expect(replies[0].finish).toBeUndefined();
  });
});

test('an answer that is read from a field is not constrained to a bare option', async () => {
  const format = { style: 'number', questions: [question('1', '2')], field: 'a' };
  const { replies, constrained } = await complete('{"a": 2}', { format });
  expect([replies, constrained]).toEqual([[{ text: '{"a": 2}' }], false]);
});

test('a history past the context is an error', async () => {
  const messages = ['user', 'assistant', 'user'].map((role) => ({ role, content: 'Hi' }));
  const engine = { ...createCharacterEngine(), contextLimit: 100 };
  await expect(
    completeRequest(engine, request([], { messages, format: TURN }), new AbortController().signal),
  ).rejects.toMatchObject({ isFinal: true, message: expect.stringContaining('never cut') });
});

test('a schema is rewritten without the keywords that the grammar would read as null', () => {
  const schema = {
    definitions: { Mood: { enum: ['low', 'high'] } },
    properties: {
      mood: { allOf: [{ $ref: '#/definitions/Mood' }] },
      note: { anyOf: [{ type: 'string', format: 'email' }, { type: 'null' }] },
      pain: { type: 'integer', exclusiveMinimum: 0, maximum: 3 },
      tags: { type: ['array', 'null'], items: { type: 'number' } },
    },
  };
  expect(toGrammarSchema(schema)).toMatchObject({
    type: 'object',
    $defs: { Mood: { enum: ['low', 'high'] } },
    properties: {
      mood: { $ref: '#/$defs/Mood' },
      note: { oneOf: [{ type: 'string', format: undefined }, { type: 'null' }] },
      pain: { enum: [1, 2, 3] },
      tags: { oneOf: [{ type: 'array', items: { type: 'number' } }, { type: 'null' }] },
    },
  });
});
