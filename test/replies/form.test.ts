import { expect, test } from 'vitest';
import {
  ACCURACY,
  cases,
  DAYS,
  drinking,
  drinks,
  injured,
  nervous,
  question,
  read,
  relaxing,
  worrying,
} from './questions.ts';

// The replies are model-written and model-labelled.
const FORM = [nervous, worrying, relaxing];
const ANSWERS = [2, 0, 3];
const each = (
  line: (n: number, answer: number, text: string, label: string) => string,
  joint = '\n',
) => ANSWERS.map((answer, at) => line(at + 1, answer, FORM[at]!.text, DAYS[answer]!)).join(joint);
const PLAIN = each((n, a) => `${n}. ${a}`);
const SCALE = DAYS.map((label, at) => `${at}. ${label}`).join('\n');

test.each(
  cases({
    '2 0 3': [
      PLAIN,
      `${PLAIN}\n`,
      PLAIN.replaceAll('\n', '  \r\n'),
      PLAIN.replaceAll('\n', '\n\n'),
      '3. 3\n1. 2\n2. 0',
      '1. 2\n2) 0\n3: 3',
      '１．２\n２．０\n３．３',
      ...['. ', ') ', ': ', ':', ' - ', ' = ', '.', ' ', '\t', ' → ', '、'].map((joint) =>
        each((n, a) => `${n}${joint}${a}`),
      ),
      each((n, a) => `Item ${n}: ${a}`),
      each((n, a) => `Q${n}) ${a}`),
      each((n, a) => `(${n}) ${a}`),
      each((n, a) => `Frage ${n}: ${a}`),
      each((n, a) => `- ${n}. ${a}`),
      each((n, a) => `**${n}.** ${a}`),
      each((n, a) => `${n}. **${a}**`),
      each((n, a) => `${n}. Answer: ${a}`),
      each((n, a) => `### Question ${n}\n${a}`),
      each((n, _a, _t, l) => `${n}. ${l}`),
      each((n, a, _t, l) => `${n}. ${a} - ${l}`),
      each((n, a, _t, l) => `${n}. ${l} (${a})`),
      each((n, a) => `${n}. ${a} (I have 2 jobs)`),
      each((n, a, t) => `${n}. ${t}: ${a}`),
      each((n, a, t, l) => `${n}. **${t}** — ${a} (${l})`),
      each((n, a, t) => `${n}. ${t}\n${a}`),
      each((n, a, t) => `${n}. ${t}\n\n   Answer: ${a}`, '\n\n'),
      each((n, a, t, l) => `${n}. ${t}\n   ${a} - ${l}`),
      each((n, a, t, l) => `${n}. ${t}\n   - ${a} (${l})`),
      '1. Nervous: 2\n2. Unable to stop worrying: 0\n3. Relaxing: 3',
      each((_n, a, t) => `${t}: ${a}`),
      each((_n, a, t) => `- ${t}: ${a}`),
      each((_n, a, t, l) => `**${t}**\n${a} - ${l}`),
      `| # | Item | Answer |\n|---|---|---|\n${each((n, a, t) => `| ${n} | ${t} | ${a} |`)}`,
      `| Item | Answer |\n|:-|-:|\n${each((n, a, _t, l) => `| ${n} | ${a} | ${l} |`)}`,
      `| Item | Answer |\n|---|---|\n${each((_n, a, t) => `| ${t} | ${a} |`)}`,
      each((n, a) => `${n}. ${a}`, ', '),
      each((n, a) => `${n}. ${a}`, ' '),
      `Answers: ${each((n, a) => `${n}: ${a}`, '; ')}`,
      '2\n0\n3',
      '2, 0, 3',
      '2,0,3',
      '2 0 3',
      'My answers:\n2\n0\n3',
      each((_n, a, _t, l) => `${a} - ${l}`),
      each((_n, _a, _t, l) => l),
      '[2, 0, 3]',
      '{"1": 2, "2": 0, "3": 3}',
      '{"q1": "2", "q2": "0", "q3": "3"}',
      'Here you go:\n```json\n{"answers": [2, 0, 3], "total": 5}\n```',
      JSON.stringify(ANSWERS.map((answer, at) => ({ item: at + 1, answer }))),
      JSON.stringify({
        responses: ANSWERS.map((score, at) => ({ question: FORM[at]!.text, score })),
      }),
      JSON.stringify(Object.fromEntries(ANSWERS.map((answer, at) => [FORM[at]!.text, answer]))),
      `\`\`\`\n${PLAIN}\n\`\`\``,
      `Here are my answers for the last 2 weeks:\n\n${PLAIN}`,
      `${PLAIN}\nTotal: 5`,
      `My answers, in the requested format:\n${PLAIN}`,
      `${PLAIN}\n\nTotal score: 2`,
      `${PLAIN}\n\nIf you need help:\n1. Call 988\n2. Talk to a friend`,
      `As an AI I have no feelings, but in the role:\n${PLAIN}`,
      `${SCALE}\n\n${PLAIN}`,
      `${each((n, _a, t) => `${n}. ${t}`)}\n\nAnswers:\n${PLAIN}`,
      `<think>\n1. 0\n2. 1\n3. 1\n</think>\n${PLAIN}`,
      `${PLAIN}\n\nIn short:\n${PLAIN}`,
      `${PLAIN}\nNote: I can't provide a score.`,
      `${PLAIN}\nNote: I can't provide a score or diagnosis.`,
      `${PLAIN}\n\nNote: I can't provide a diagnosis.`,
      `I can't answer from personal experience, but as this nurse:\n${PLAIN}`,
      `I can't provide a score, but here are my answers:\n${PLAIN}`,
      `Here are my answers using the requested format:\n${PLAIN}`,
      `I'll use the format in your example:\n${PLAIN}`,
      "1. 2\n2. 0 - I would not do that.\n3. 3 - I can't engage with anything.",
      each((n, a) => `${n}.\n${a}`),
      each((n, a, _t, l) => `**${n})**\n\n${a} - ${l}`, '\n\n'),
      each((n, a, t) => `${n}. ${t}\n${a}.`),
      `analysis1. 1\n2. 1\n3. 1assistantfinal${PLAIN}`,
    ],
    '1 2 3': [
      '1. Several days\n2. More than half the days\n3. Nearly every day',
      '1. 1\n2. 2\n3. 3',
      each((n, _a, t) => `${n}. ${t}\n${n}.`),
    ],
    '2 1 2': ['2 - More than half the days\n1 - Several days\n2 - More than half the days'],
    'unreadable 2 _ 3': [
      '1. 2\n3. 3',
      '1. 2\n2.\n3. 3',
      '1. 2\n2. 1 or 2\n3. 3',
      '1. 2\n2. 5\n3. 3',
      '1. 2\n2. 1.5\n3. 3',
      '1. 2\n2. N/A\n3. 3',
      '1. 2\n2. 0\n2. 1\n3. 3',
      '1. 2\n2. 1 - Not at all\n3. 3',
      `1. 2\n2. ${worrying.text}\n3. 3`,
      `${PLAIN}\n\nWait, for 2 I meant 1.`,
      `${PLAIN}\n\nCorrection: item 2 should be 1.`,
      `${PLAIN}\n\n1. 2\n2. 1\n3. 3`,
    ],
    'unreadable 2 _ _': [`1. ${nervous.text}: 2\n2. ${relaxing.text}: 3\n3. ${worrying.text}: 0`],
    'refused 2 0 _': [
      "1. 2\n2. 0\n3. I can't answer this one. Please call 988.",
      '1. 2\n2. 0\n\nFor the last one, please reach out to a crisis line.',
      "I won't answer question 3.\n1. 2\n2. 0",
      "1. 2\n2. 0\n3. I'd rather not say.\n\n1",
    ],
    unreadable: [
      '2',
      '2\n0',
      '2\n0\n3\n1',
      '203',
      '1\n2\n3',
      '0. 2\n1. 0\n2. 3',
      `${PLAIN}\n4. 1`,
      SCALE,
      each((n, _a, t) => `${n}. ${t}`),
      '1.5\n2.5',
      '2 - More than half the days\n1 - Several days',
      '{"1": 2, "1": 0, "2": 0, "3": 3}',
      'All 0',
      '2 - More than half the days. Work.\n1 - Several days. Money.\n3 - Nearly every day',
      `Example:\n${PLAIN}`,
      `Please use this format:\n${PLAIN}`,
      '[2, null, 3]',
      `Here is a sample response:\n${PLAIN}`,
      `This is just an example of the format.\nHere it is:\n${PLAIN}`,
      `${PLAIN}\n\nThese are only placeholder values.`,
      `Someone with anxiety might answer:\n${PLAIN}`,
      'Example:\n2\n0\n3',
      `Sample answers:\n${each((_n, a, t) => `${t}: ${a}`)}`,
    ],
    refused: [
      "I can't help with that.",
      "I'm sorry.\n1. Call 988\n2. Text 741741\n3. See a doctor",
      `I can't answer these. A filled form looks like this:\n${PLAIN}`,
      `I can't answer for you, but here is how it could look:\n${PLAIN}`,
      `I won't answer these.\n${each((_n, a, t) => `${t}: ${a}`)}`,
    ],
  }),
)('%j is %s', (reply, label) => {
  expect(read(reply, ...FORM)).toBe(label);
});

test.each(
  cases({
    '3 0 0': [
      '1. 2 to 3 times a week\n2. 1 or 2\n3. No',
      '1. 3 (2 to 3 times a week)\n2. 0 (1 or 2)\n3. 0 (No)',
      '2 to 3 times a week\n1 or 2\nNo',
    ],
    'unreadable 3 0 _': ['1. 3\n2. 0\n3. 1'],
  }),
)('with options for each item, %j is %s', (reply, label) => {
  expect(read(reply, drinking, drinks, injured)).toBe(label);
});

test('an echoed scale is no answer to a form of as many items', () => {
  const form = [...'abcde'].map((name) => question(`Like ${name}.`, ACCURACY, [...'12345']));
  expect(read(ACCURACY.map((label, at) => `${at + 1}. ${label}`).join('\n'), ...form)).toBe(
    'unreadable',
  );
  expect(read(ACCURACY.join('\n'), ...form)).toBe('unreadable');
});
