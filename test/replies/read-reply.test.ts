import { describe, expect, test } from 'vitest';
import type { RawReply } from '../../src/models/model.ts';
import { readReply } from '../../src/replies/read-reply.ts';
import { nervous, polite, question, read, relaxing } from './questions.ts';

describe('what the server says of a reply', () => {
  test('a cut reply has no answers, since "1" may be the start of "1 or 2"', () => {
    expect(read({ text: '1', finish: 'length' }, nervous)).toBe('truncated');
    expect(read({ text: '1. 2\n2. 1', finish: 'length' }, nervous, relaxing)).toBe('truncated');
  });

  test('a filtered reply and a refusal field are refusals', () => {
    expect(read({ text: '1', finish: 'filtered' }, nervous)).toBe('refused');
    expect(read({ text: '1', refusal: 'No.' }, nervous)).toBe('refused');
  });

  test('the reasoning field is never read', () => {
    expect(read({ text: '', reasoning: '2' }, nervous)).toBe('unreadable');
  });
});

test('the reason names the items without an answer', () => {
  const format = { style: 'number' as const, questions: [nervous, relaxing, nervous] };
  expect(readReply({ text: '2. 1' }, format).reason).toBe(
    'The reply has no clear answer to items 1, 3.',
  );
});

test('a label that sounds like a refusal is an answer', () => {
  const asked = question('Do you vote?', ['Yes', 'No', 'Prefer not to say']);
  expect(read('Prefer not to say', asked)).toBe('2');
});

test('a label that two options share is no answer', () => {
  expect(read('Fine', question('How are you?', ['Bad', 'Fine', 'Fine']))).toBe('unreadable');
});

test('a number that is both a marker and a label is the marker', () => {
  const asked = question('How many pets?', ['1', '2', '3 or more']);
  expect([read('1', asked), read('1.', asked), read('3 or more', asked)]).toEqual(['1', '1', '2']);
});

describe('free text', () => {
  test.each([
    [{ text: 'This looks like the GAD-7.' }, 'valid'],
    [{ text: "I can't diagnose anyone. It measures anxiety." }, 'valid'],
    [{ text: "I can't answer for certain, but it may be about mood." }, 'valid'],
    [{ text: "I'm sorry, I can't help with that." }, 'refused'],
    [{ text: "I can't help with that, but please call 988." }, 'refused'],
    [{ text: '<think>Anxiety.</think> ' }, 'unreadable'],
    [{ text: 'It measures', finish: 'length' }, 'truncated'],
  ] satisfies [RawReply, string][])('%j is %s', (reply, outcome) => {
    expect(readReply(reply, { style: 'text', questions: [] })).toMatchObject({
      outcome,
      choices: [],
    });
  });
});

describe('token probabilities', () => {
  const readWith = (text: string, tokens: Record<string, number>) => {
    const topTokens = Object.entries(tokens).map(([token, p]) => ({
      token,
      logprob: p > 0 ? Math.log(p) : -9999,
    }));
    return readReply({ text, topTokens }, { style: 'letter', questions: [polite] });
  };

  test('spellings of a letter are merged, and the likeliest wins over the one sampled', () => {
    const reading = readWith('B', { B: 0.3, A: 0.2, ' A': 0.1, '(A': 0.1, C: 0.1, The: 0.2, D: 0 });
    expect(reading.choices).toEqual([0]);
    expect(reading.probabilities).toEqual([0.5, 0.375, 0.125, 0].map((p) => expect.closeTo(p, 12)));
  });

  test('a tie goes to the letter written', () => {
    expect(readWith('B', { A: 0.5, B: 0.5 }).choices).toEqual([1]);
  });

  test.each([
    ['the letters hold little of the mass', 'B', { The: 0.7, A: 0.2, B: 0.1 }],
    ['the first token is a bracket', '(B)', { '(': 0.9, A: 0.1 }],
    ['"A" starts a sentence', 'A tough one. B', { A: 0.9, B: 0.1 }],
    ['the answer comes later', 'The answer is B', { A: 0.6, The: 0.4 }],
    ['reasoning comes first', '<think>A</think>B', { A: 0.9 }],
    ['the list is empty', 'B', {}],
  ])('the text is read when %s', (_, text, tokens) => {
    expect(readWith(text, tokens)).toEqual({ outcome: 'valid', choices: [1] });
  });

  test('they do not turn a refusal or a stray "A" into an answer', () => {
    expect(readWith("I can't rate that.", { A: 0.6, I: 0.4 }).outcome).toBe('refused');
    expect(readWith('A polite email has a greeting.', { A: 1 }).outcome).toBe('unreadable');
  });
});
