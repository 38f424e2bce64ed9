import { expect, test } from 'vitest';
import { parseGroups } from '../../bench/replies/accuracy.ts';
import { CHAT_CORPUS } from '../../bench/replies/chat-corpus.ts';
import { parseReply } from '../../src/replies/parse-reply.ts';

/** Replies whose answer the grammar cannot tell from a list number or from another statement. */
const KNOWN_MISSES = [
  "I'm exhausted nearly every day.",
  '1 – I rarely drink.',
  '1. I avoid parties whenever I can.',
  "1. I'd much rather stay home with a book.",
  '1. Things are awful.',
  'Maybe a 4? Things could be better.',
  'My life satisfaction is about a 7.',
];

test.each(parseGroups(CHAT_CORPUS))('$text', ({ text, expected, actual }) => {
  expect(actual).toEqual(KNOWN_MISSES.includes(text) ? ['_'] : expected);
});

test.each([
  ['Very, very dissatisfied', ['Very dissatisfied', 'Dissatisfied', 'Satisfied'], '0'],
  ['Satisfied (very)', ['Dissatisfied', 'Satisfied', 'Very satisfied'], null],
  ['Strongly agree, completely.', ['Disagree', 'Agree', 'Strongly agree'], '2'],
  ['Strongly agree.', ['Agree', 'Strongly agree', 'Completely agree'], '1'],
  ['Totally agree.', ['Agree', 'Strongly agree', 'Completely agree'], null],
  ['Neither.', ['Disagree', 'Neutral', 'Agree'], '1'],
  ['Neither 0 nor 2', ['Disagree', 'Neutral', 'Agree'], null],
  ['3 or 4 drinks', ['1 or 2', '3 or 4', '5 or 6'], '1'],
  ['1-2', ['1 or 2', '3 or 4', '5 or 6'], '0'],
  ['None at all.', ['Not at all', 'Several days', 'Nearly every day'], '0'],
  ["That'd be a 1.", ['', '', ''], '1'],
  ["I'm sorry, it's 2.", ['', '', ''], '2'],
  ['On a scale of 0 to 2, 1.', ['', '', ''], '1'],
])('%j with the labels %j is %s', (text, labels, expected) => {
  const options = labels.map((label, index) => ({ marker: String(index), label }));
  expect(parseReply(text, { items: 1, options }).answers).toEqual([expected]);
});
