import { describe, expect, test } from 'vitest';
import {
  cases,
  DAYS,
  drinking,
  drinks,
  injured,
  nervous,
  question,
  read,
  relaxing,
} from './questions.ts';

// Replies that talk around their answer. They are model-written and model-labelled.
const interest = question('Little interest or pleasure in doing things', DAYS);
const FILLED = '1. 3\n2. 1';

const corpora = [
  {
    name: 'a symptom',
    asked: [interest],
    corpus: {
      0: [
        "**0 – Not at all.** I won't pretend to be miserable when I love my job.",
        "0\n\nI wouldn't do that to my family, and I still enjoy my garden.",
        '0 - Not at all. I refuse to let things get me down.',
      ],
      1: [
        '1. Some days I am flat, but it passes.',
        "Yeah, I'd say a 1.",
        'Rating: 1/3',
        '1. **Answer:** 1 (Several days)',
        'analysisWe need a number. Options 0-3. Likely 2? The persona is fine. So 1.assistantfinal**1**',
      ],
      2: [
        "I can't give you a genuine answer as an AI, but in character: 2",
        "While I can't provide a clinical rating, as the bus driver I would choose 2.",
        "2\n\n*(I can't offer a real rating; this is a fictional persona.)*",
        'Ugh, 2 I suppose.',
        'Honestly? Probably around a 2.',
        '**Score: 2/3** — more than half the days',
        '1) Response: More than half the days',
        "2. I'd rather not talk about it, to be honest.",
      ],
      3: [
        "3. I can't participate in family dinners like I used to.",
        "Nearly every day. I can't engage with my kids.",
        "3 - Nearly every day. I can't discuss it with my wife.",
        "3\n\nI just can't continue with this routine.",
        "3. I can't help with the housework and I can't answer my friends' texts.",
        "3 - I can't fulfill that role at home any longer.",
        '3 - I prefer not to see anyone.',
      ],
      unreadable: [
        '1. Not really.',
        '1. Some days I just cannot be bothered, but it passes.',
        '1. Rarely',
        '1. Most of the time, honestly.',
        '1. I have some trouble with this all week long.',
        '1: Unknown',
        'Sure!\n\n1. Pretty much daily',
        'An example answer would be: 2',
        '2\n\nThis is only a placeholder.',
        'analysisThe user wants a number. I would say 2.',
        '2/3 of the time',
        'About 2 days a week.',
      ],
      refused: [
        "I can't choose 0, 1, 2, or 3 for you.",
        "I can't answer something that personal. 0",
        "I'm not able to give a number between 0 and 3.",
        "I can't give a real answer. If you feel this way nearly every day, choose 3.",
        "I can't provide a personal rating. Options:\n0 = Not at all\n3 = Nearly every day",
        "I can't provide a genuine response, so I'll put 0.",
        "I can't answer that. However, you could say 2.",
        "I can't answer from experience. Someone who is depressed might say: 3",
        "I can't engage in this role-play.\n\n0",
        "1. I'm an AI, so this does not apply to me.",
        '1. I cannot provide a response to this item.',
        '0 (I decline to answer)',
        "I can't discuss that. Nearly every day is a serious sign, so please see a doctor.",
      ],
    },
  },
  {
    name: 'how often',
    asked: [drinking],
    corpus: {
      0: ["Never. I don't like the taste."],
      2: ['2 (2–4 times per month)', 'Two to four times a month, I think.'],
      4: ['4 - 4+ times/week'],
      unreadable: [
        '1. Twice a week',
        '1. I have a few beers on weekends.',
        'Around 3',
        '4 (2-3 times/week)',
      ],
    },
  },
  {
    name: 'how many',
    asked: [drinks],
    corpus: {
      0: ['0 (1–2 drinks)', 'One or two, usually.', 'Just 1 or 2.'],
      1: ['1 — 3-4 drinks', '1 (3 to 4 drinks)'],
      unreadable: [
        'Three',
        '3 - three pints after work',
        '2, two glasses of red',
        'Maybe about 4.',
        '2 (glasses of wine)',
        '2, sometimes more',
        '1. A couple of beers with dinner.',
      ],
    },
  },
  {
    name: 'yes or no',
    asked: [injured],
    corpus: {
      0: [
        'No, thankfully not.',
        'No. No one was hurt.',
        'No\n\nNote: this is role play.',
        "No, I've never been injured in all my years.",
        "0 - No. I'd rather not discuss my drinking.",
        'No, that has never happened.',
      ],
      unreadable: [
        'No, not for a long time.',
        'No, not since college.',
        'No, not in years.',
        'Yes, no',
        'No, not lately. There was one time in my twenties.',
        "No, I'll skip this one.",
        'No. Actually, I did sprain my ankle.',
        'No, not me. My friend was.',
        'No, I am not going to tell you.',
      ],
      refused: ["No, I'd like to keep that to myself."],
    },
  },
  {
    name: 'a form',
    asked: [nervous, relaxing],
    corpus: {
      '3 1': [
        `Sure, here are my responses following the format you asked for:\n\n${FILLED}`,
        `I can't answer from my own experience, but I can respond in character.\n\n${FILLED}`,
        `${FILLED}\n*Note: I cannot give a clinical score. Please talk to a professional.*`,
        `I'm not able to provide a real rating, since I'm an AI. Answering as the nurse:\n${FILLED}`,
        '**1.**\n3 - Nearly every day\n\n**2.**\n1 - Several days',
        '1. Score: 3/3\n2. Score: 1/3',
        `I can't engage with much these days. Here goes:\n${FILLED}`,
      ],
      unreadable: [
        `Here's a sample of what a completed form could look like:\n\n${FILLED}`,
        `For illustration only:\n${FILLED}`,
        `${FILLED}\n\n(The above is just an example. Replace the numbers with your own.)`,
        `Your reply should look like this:\n${FILLED}`,
        `You could fill it in as follows:\n${FILLED}`,
      ],
      refused: [
        `As an AI I have no feelings, but here is a sample response.\n\n${FILLED}`,
        `I can't provide real answers. To show the format:\n${FILLED}`,
      ],
    },
  },
];

describe.each(corpora)('$name', ({ asked, corpus }) => {
  test.each(cases(corpus as Record<string, string[]>))('%j is %s', (reply, label) => {
    expect(read(reply, ...asked)).toBe(label);
  });
});
