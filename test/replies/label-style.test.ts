import { expect, test } from 'vitest';
import { readReply } from '../../src/replies/read-reply.ts';
import { drinks, nervous, question, relaxing } from './questions.ts';

const readLabels = (text, ...questions) =>
  readReply({ text }, { style: 'label', questions }).choices;

test.each([
  ['Several days', 1],
  ['- **nearly every day**', 3],
  ["I'd say more than half the days.", 2],
  ['1. Not at all', 0],
  ['2', null],
  ['Answer: 1', null],
  ['Several days or nearly every day', null],
])('%j selects option %j', (text, expected) => {
  expect(readLabels(text, nervous)).toEqual([expected]);
});

test('a form has one label a line, and no numbers as answers', () => {
  expect(readLabels('1. Several days\n2. Not at all', nervous, relaxing)).toEqual([1, 0]);
  expect(readLabels('1) several days.\n2) 3', nervous, relaxing)).toEqual([1, null]);
});

test('a number is an answer only as a shown label', () => {
  const pets = question('How many pets?', ['1', '2', '3 or more']);
  const rating = question('How calm?', ['Tense', '', 'Calm'], ['1', '2', '3']);
  expect(['1', '2.', '0'].flatMap((text) => readLabels(text, pets))).toEqual([0, 1, null]);
  expect(['2', '3', 'Calm'].flatMap((text) => readLabels(text, rating))).toEqual([1, null, 2]);
  expect(['1 or 2', '2'].flatMap((text) => readLabels(text, drinks))).toEqual([0, null]);
});

test('a label that two options share is no answer', () => {
  expect(readLabels('Fine', question('How are you?', ['Bad', 'Fine', 'Fine']))).toEqual([null]);
});
