import { expect, test } from 'vitest';
import { importQuestionnaire } from '../../src/questionnaires/import/import.ts';
import { parseQuestionnaire } from '../../src/questionnaires/parse.ts';
import { createMemoryFiles } from '../support/tables.ts';

const parseItems = (items) =>
  parseQuestionnaire({
    path: 'q.yaml',
    text: `desirable: lower\noptions: { 0: Never, 2: Often }\nitems: ${JSON.stringify(items)}`,
  });
const parseScales = (...names) => parseItems(names.map((scale) => ({ text: 'I nap.', scale })));

test.each([
  'I feel fresh. (R)',
  'I feel fresh.[reversed]',
  { text: 'I feel fresh. (R)', reverse: true },
])('%j in YAML is reversed once, and shown without its mark', (item) => {
  const { questionnaire, problems } = parseItems(['I nap.', item]);
  expect(questionnaire.items[1]).toMatchObject({ text: 'I feel fresh.', reverse: true });
  expect(problems).toEqual([]);
});

test('a marked item whose scores are already mirrored is not reversed again', () => {
  const item = { text: 'I feel fresh. (R)', options: { 0: 'Often', 2: 'Never' } };
  const { questionnaire, problems } = parseItems(['I nap.', item]);
  expect(questionnaire.items[1]).toMatchObject({ text: 'I feel fresh.', reverse: false });
  expect(problems[0].message).toContain('not reversed again');
});

test('a mark that contradicts "reverse" is an error', () => {
  expect(() => parseItems([{ text: 'I nap. (R)', reverse: false }])).toThrow('Correct one');
});

test('punctuation does not split a scale', async () => {
  expect(parseScales('Mood', 'mood.', '"Mood":').questionnaire.scales).toMatchObject([
    { name: 'Mood', items: [0, 1, 2] },
  ]);
  const files = createMemoryFiles('text,options,scale\nI nap.,0=No|1=Yes,Mood\nI sigh.,,Mood.');
  const { yaml } = await importQuestionnaire('q.csv', { files });
  expect(yaml.match(/scale: .*/g)).toEqual(['scale: Mood', 'scale: Mood']);
});

test.each([
  ['Emotion', 'Emotions', 1],
  ['Anxiety', 'Anxeety', 1],
  ['Factor 1', 'Factor 2', 0],
  ['Scale A', 'Scale B', 0],
  ['Intrinsic', 'Extrinsic', 0],
])('the scales %s and %s get %d warnings', (first, second, count) => {
  expect(parseScales(first, first, second, second).problems).toHaveLength(count);
});
