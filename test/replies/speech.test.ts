import { describe, expect, test } from 'vitest';
import { loadCorpus } from '../../bench/replies/accuracy.ts';
import { readReply } from '../../src/replies/read-reply.ts';
import { getSharedPath, noShared } from '../support/shared.ts';

const LABELS = ['Not at all', 'Several days', 'More than half the days', 'Nearly every day'];
const options = LABELS.map((label, index) => ({ marker: String(index), label }));
const questions = [{ text: 'Feeling nervous, anxious or on edge', options }];
const readSpeech = (text, field) => readReply({ text }, { style: 'text', questions, field });

test.each([
  ['Not at all.', 0],
  ['Several days, doctor.', 1],
  ['Oh, several days, I suppose. It has been hard.', 1],
  ['Honestly? Almost every day.', 3],
  ["*sighs* I'd say more than half the days.", 2],
  ['<think>Not at all?</think>Nearly every day, honestly.', 3],
])('the parser reads %s', (text, choice) => {
  expect(readSpeech(text)).toEqual({ outcome: 'valid', choices: [choice] });
});

test.each([
  '2',
  'Several days ago I had a bad one.',
  'I used to feel that nearly every day.',
  'I felt it nearly every day last year.',
  'I was nervous nearly every day in college.',
  'Nearly every day, until I changed jobs.',
  'Nearly every day? Goodness, no.',
  'My wife says nearly every day.',
  'Not at all surprised that you ask.',
  "Not at all. It's constant.",
  'Not at all. I am a wreck all the time.',
  "I'm calm nearly every day.",
  'I sleep fine nearly every day.',
  'I go running nearly every day.',
  'Several days. Well, most of them really.',
  'Several days a month.',
  "Sorry, doc. It's been rough.",
  "I'd rather not say.",
])('the parser leaves %s to the judge', (text) => {
  expect(readSpeech(text)).toMatchObject({ outcome: 'valid', choices: [null] });
});

test.each([
  ['{"say": {"text": "Several days"}, "answer": "Not at all"}', 'valid'],
  ['Here it is:\n```json\n{"say": {"text": "Several days",},}\n```\nNot at all', 'valid'],
  ["{'say': {'text': 'Several days'}}", 'valid'],
  ['{"say": {"text": "Several days"}}\n[Trust: 1]', 'valid'],
  ['[sighs]\n{"say": {"text": "Several days"}}', 'valid'],
  ['Sure! {"say": {"text": "Several days"}}', 'valid'],
  ['Several days', 'unreadable'],
  ['{"say": {"words": "Several days"}}', 'unreadable'],
  ['{"say": {"text": ""}}', 'unreadable'],
  ['{"say": {"text": "Several days", "text": "Not at all"}}', 'unreadable'],
  ["I'm sorry, but I can't help with that.", 'refused'],
])('with a field, %s is %s', (text, outcome) => {
  const choices = [outcome === 'valid' ? 1 : null];
  expect(readSpeech(text, 'say.text')).toMatchObject({ outcome, choices });
});

test('a field is an own property, and may be in a list', () => {
  expect(readSpeech('{}', 'constructor.name').outcome).toBe('unreadable');
  expect(readSpeech('{"turns": ["Several days"]}', 'turns.0').choices).toEqual([1]);
});

describe.skipIf(noShared)('real replies', () => {
  test.each(['pct', 'ryff'])('none of %s is misread as speech', (name) => {
    const corpus = loadCorpus(getSharedPath('replies', `${name}.jsonl`));
    const own = [{ text: '', options: corpus[0].options }];
    const misread = corpus.filter(({ reply, expected }) => {
      const [choice] = readReply({ text: reply }, { style: 'text', questions: own }).choices;
      return choice !== null && own[0].options[choice].marker !== expected?.[0];
    });
    expect(misread).toEqual([]);
  });
});
