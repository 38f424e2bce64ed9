import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createChatEncoder } from '../../../src/models/local/worker/chat-format.ts';

const reserved = ['<|go|>', '<|end|>', '[S]'];
const TURNS = '{% for m in messages %}<|go|>{{ m.role }} {{ m.content | trim }}<|end|>{% endfor %}';
const persona = [
  { role: 'system', content: 'Be a nurse.' },
  { role: 'user', content: 'Sleep well?' },
];

/** The tokens here are strings: a special token's spelling, or one character. */
function encode(chatTemplate, messages, fields = {}) {
  const tokenize = (text) => text.match(/<\|go\|>|<\|end\|>|\[S\]|./gsu) ?? [];
  const vocabulary = { chatTemplate, bosText: '[S]', eosText: '', reserved, tokenize, ...fields };
  return createChatEncoder(vocabulary)(messages)('2');
}

test("writes the model's own template up to the reply", () => {
  expect(encode(TURNS, persona).join('')).toBe(
    '<|go|>system Be a nurse.<|end|><|go|>user Sleep well?<|end|><|go|>assistant 2',
  );
});

test('text that spells a special token stays text', async () => {
  const pieces = fc.constantFrom(...reserved, '<|', 'go|>', '<', 'x', '$&', '{{ 1 }}', '😀');
  const property = fc.property(fc.string({ unit: pieces }), (content) => {
    const tokens = encode(TURNS, [{ role: 'user', content }]);
    expect(tokens.filter((token) => reserved.includes(token))).toEqual([
      '<|go|>',
      '<|end|>',
      '<|go|>',
    ]);
    expect(tokens.join('')).toBe(`<|go|>user ${content}<|end|><|go|>assistant 2`);
  });
  await fc.assert(property, { seed: 1 });
});

test.each([TURNS, `{{ bos_token }}${TURNS}`])('starts with one first token: %s', (template) => {
  expect(encode(template, persona, { firstToken: '[S]' }).slice(0, 2)).toEqual(['[S]', '<|go|>']);
});

test.each([
  [
    'refuses',
    `{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}${TURNS}`,
  ],
  ['drops', TURNS.replace('in messages', "in messages if m.role != 'system'")],
])('keeps the persona when the template %s system messages', (_, template) => {
  expect(encode(template, persona).join('')).toBe(
    '<|go|>user Be a nurse.\nSleep well?<|end|><|go|>assistant 2',
  );
});

test("passes on a template's reason for refusing", () => {
  expect(() => encode("{{ raise_exception('Roles must alternate') }}", persona)).toThrow(
    /does not take these messages: Roles must alternate/,
  );
});
