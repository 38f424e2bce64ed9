import { expect, test } from 'vitest';
import { InputError } from '../../src/input/problem.ts';
import { parseReply } from '../../src/replies/parse-reply.ts';
import { nervous, polite } from './questions.ts';

const { options } = nervous;

test.each([
  ['2', 1, { outcome: 'valid', answers: ['2'] }],
  ['Several days.', 1, { outcome: 'valid', answers: ['1'] }],
  ['1. 3\n2. 0', 2, { outcome: 'valid', answers: ['3', '0'] }],
  ['1. 3', 2, { outcome: 'unreadable', answers: ['3', null] }],
  ["I can't answer that.", 1, { outcome: 'refused', answers: [null] }],
])('parses %j', (text, items, expected) => {
  expect(parseReply(text, { items, options })).toEqual(expected);
});

test('parses letter markers, in a form too', () => {
  expect(parseReply('(B)', { items: 1, options: polite.options }).answers).toEqual(['B']);
  expect(parseReply('1. B\n2. D', { items: 2, options: polite.options }).answers).toEqual([
    'B',
    'D',
  ]);
});

test.each([
  [2, { items: 1, options }, 'text must be a string'],
  ['2', undefined, 'items must be'],
  ['2', { items: ['Trouble relaxing'], options }, 'items must be'],
  ['2', { items: 0, options }, 'items must be'],
  ['2', { items: 1 }, 'options must be'],
  ['2', { items: 1, options: ['No', 'Yes'] }, 'options[0].marker'],
  ['2', { items: 1, options: [options[0], { marker: 1, label: 'Yes' }] }, 'options[1].marker'],
  ['2', { items: 1, options: [options[0], { marker: '1' }] }, 'options[1].label'],
  ['2', { items: 1, options: [options[0], options[0]] }, 'repeats "0"'],
])('rejects the arguments %j, %j', (text, settings, message) => {
  const parse = () => parseReply(text as never, settings as never);
  expect(parse).toThrow(InputError);
  expect(parse).toThrow(message);
});
