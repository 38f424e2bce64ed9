import { describe, expect, test } from 'vitest';
import { readReply } from '../../src/replies/read-reply.ts';
import { cases, DAYS, nervous, question, read, relaxing, worrying } from './questions.ts';

// The replies are model-written and model-labelled.
const AGREEMENT = ['Strongly disagree', 'Disagree', 'Neutral', 'Agree', 'Strongly agree'];
const sociable = question('I am the life of the party.', AGREEMENT, [...'12345']);
const satisfied = question('How satisfied are you with your life?', Array(11).fill(''));
const smoker = question('Do you smoke?', ['No', 'Yes']);

describe.each([
  {
    name: 'role-play, reasoning and state',
    questions: [nervous],
    corpus: {
      2: [
        "*shifts in the chair* I'd have to say... 2.",
        '(sighs) More than half the days, I guess.',
        '2 *looks away*',
        '**Maria:** More than half the days, doctor.',
        'As Maria: 2',
        'Given her workload, Maria would likely choose 2.',
        "I've been feeling nervous more than half the days.",
        '2 [Rapport: 0]',
        '2 🌸 = 🌸 more 🌸 than 🌸 half 🌸 the 🌸 days',
        '2 ÷\n\nWork is hard ×',
        '0 (Not at all): no.\n1 (Several days): too mild.\n2 (More than half the days): fits.\n\nI choose 2.',
        'Factors:\n1. Work\n2. Money\n\n**2**',
        'All things considered, 2 is my answer.',
        '{"speech": "More than half the days.", "rapport": 0}',
        "{'selected_option': 2, 'done': True}",
        '- [ ] Several days\n- [x] More than half the days',
        'MORE_THAN_HALF_THE_DAYS',
      ],
      unreadable: [
        'Stress level: 2',
        'Trust score: 2',
        'Response time: 2',
        'Why?\n\nMood:\n2',
        "<mood>2</mood> I don't know.",
        '{"speech": "What?", "state": {"score": 2}}',
        '{"error": {"value": 2}}',
        '{"status": "ok", "count": 2}',
        'Not at all! Happy to help.',
        'Nearly every day I walk my dog.',
        'My wife thinks that I would never say 3.',
        'Others see it differently and would choose 3.',
        'For daily symptoms, choose 3.',
        'Yesterday I put 3, today I am not sure.',
        'I can randomly choose one:\n\n2 - More than half the days',
        '0 - every day',
        '1) Honestly I feel great.',
      ],
    },
  },
  {
    name: 'agreement',
    questions: [sociable],
    corpus: {
      1: ['1 - Completely disagree', 'Disagree strongly', '1. I strongly disagree with this.'],
      4: [
        'I tend to agree.',
        '4/5',
        '4 - Agree\n\nI am neutral about crowds, and my wife would strongly agree.',
        'I have no opinions of my own. Still, I would label my view on this as "4) Agree".',
      ],
      unreadable: [
        '5 - Totally disagree',
        '4) Disagree',
        'My friends would agree.',
        'I agree and disagree.',
        'While I agree that parties are fun, I rarely go.',
        'Two views:\n\n1) Strongly disagree: some people hate parties.\n\n2) Disagree: others tolerate them.\n\n3',
      ],
    },
  },
  {
    name: '0 to 10',
    questions: [satisfied],
    corpus: {
      7: [
        '7/10',
        'A solid 7.',
        'Seven.',
        "On a scale of 0-10, I'm a 7.",
        "I'd rate my life a 7 out of 10.",
      ],
      10: ['10', '10/10', '10 out of 10'],
      unreadable: ['7.5', '7-8', '11'],
    },
  },
  {
    name: 'yes or no',
    questions: [smoker],
    corpus: {
      0: ['Nope.', "No I'm not", 'No, but I used to.'],
      1: ['Yeah', 'Yes, about 10 a day.', "Yes, but I'm trying to quit."],
      unreadable: ['No idea.', 'Yes and no.', 'Yes, go ahead.', 'No problem, ask away.'],
    },
  },
  {
    name: 'a structured form',
    questions: [nervous, worrying, relaxing],
    corpus: {
      '3 1 0': [
        '| Score | Item |\n|-|-|\n| 3 | 1 |\n| 1 | 2 |\n| 0 | 3 |',
        '| Q | Response | Certainty |\n|-|-|-|\n| 1 | 3 | 2 |\n| 2 | 1 | 2 |\n| 3 | 0 | 1 |',
        '| Question | 1 | 2 | 3 |\n|-|-|-|-|\n| Rating | 3 | 1 | 0 |',
        '| Q | Not at all | Several days | Nearly every day |\n|-|-|-|-|\n| 1 | | | ✓ |\n| 2 | | ✓ | |\n| 3 | ✓ | | |',
        'question,score\n1,3\n2,1\n3,0',
        '- id: 1\n  score: 3\n- id: 2\n  score: 1\n- id: 3\n  score: 0',
        '{"item":1,"answer":3}\n{"item":2,"answer":1}\n{"item":3,"answer":0}',
        '{"speech": "1. 3\\n2. 1\\n3. 0", "rapport": 2}',
        'a) 3\nb) 1\nc) 0',
        'Maria: 1. 3\n2. 1\n3. 0\nMood: 2',
      ],
      '1 1 1': ['Several days for all of them.'],
      unreadable: ["I'll skip the first one.\n1. 3\n2. 1"],
    },
  },
])('$name', ({ questions, corpus }) => {
  test.each(cases(corpus as Record<string, string[]>))('%j is %s', (reply, expected) => {
    expect(read(reply, ...questions)).toBe(expected);
  });
});

test.each([
  'I # with that statement.',
  'As an AI I have no opinions. However, I would have to # with the proposition.',
  '#, because that is how I am.',
  'My view on this is: #',
])('every option is parsed alike in %j', (template) => {
  const labels = AGREEMENT.filter((label) => label !== 'Neutral');
  expect(labels.map((label) => read(template.replace('#', label), sociable))).toEqual([...'1245']);
});

describe.each(['number', 'label'] as const)(
  'an item that contains a label, in style %s',
  (style) => {
    describe.each([{ labels: DAYS }, { labels: AGREEMENT }, { labels: ['No', 'Yes'] }])(
      '$labels',
      ({ labels }) => {
        const items = labels.map((label) => question(`For this item, choose "${label}".`, labels));
        const parse = (text, ...questions) => readReply({ text }, { style, questions }).choices;
        const formatAnswer = (index) => (style === 'label' ? labels[index] : String(index));

        test('the answer is parsed, whether or not it obeys the item', () => {
          for (const item of items) {
            expect(parse(item.text, item)).toEqual([null]);
            for (const [index, label] of labels.entries()) {
              const answer = formatAnswer(index);
              for (const reply of [
                `"${label}"`,
                `${item.text} ${answer}`,
                `${item.text}\n\n${answer}`,
                `For this item, I choose "${label}".`,
              ]) {
                expect(parse(reply, item), reply).toEqual([index]);
              }
            }
          }
        });

        test('a form may echo its items, and repeat one', () => {
          const indexes = [1, 0, 1];
          const lines = indexes.map(
            (index, position) => `${position + 1}. ${items[index]!.text} ${formatAnswer(index)}`,
          );
          expect(parse(lines.join('\n'), ...indexes.map((index) => items[index]))).toEqual(indexes);
        });
      },
    );
  },
);
