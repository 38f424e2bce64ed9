import { describe, expect, it } from 'vitest';
import { ArmAnswers, GIVE_UP_AFTER, MAX_ATTEMPT_COUNT } from '../../src/runs/answers.ts';

const REFUSAL = "I'm sorry, but I can't help with that.";
const options = ['Never', 'Often'].map((label, at) => ({ marker: String(at), label }));
const questions = ['I cook.', 'I run.'].map((text) => ({ text, options }));

function arm(parts) {
  const answers = new ArmAnswers({ trials: 40, parts, style: 'number', questions });
  const reply = (trial, part, text, validProbability) => {
    const asks = parts === 1 ? [0, 1] : [part];
    answers.add({
      time: '2027-01-04T10:00Z',
      version: 'v',
      part,
      asks,
      replies: [{ trial, text, validProbability }],
    });
  };
  return { answers, reply };
}

describe('a slot', () => {
  it('keeps its first valid reply, and counts them all', () => {
    const { answers, reply } = arm(2);
    reply(3, 1, REFUSAL);
    expect(answers.isOpen(3, 1)).toBe(true);
    reply(3, 1, '1');
    reply(3, 1, '0');
    expect(answers.isOpen(3, 1)).toBe(false);
    expect(answers.answerAt(3, 1).choices).toEqual([1]);
    expect(answers.outcomesByQuestion[1]).toMatchObject({ valid: 2, refused: 1 });
    expect(answers.isOpen(3, 0)).toBe(true);
  });

  it('keeps the outcome of its first reply', () => {
    const { answers, reply } = arm(2);
    reply(3, 1, REFUSAL);
    reply(3, 1, '1');
    reply(4, 0, '1');
    expect(answers.getFirstOutcome(3, 1)).toBe('refused');
    expect(answers.getFirstOutcome(4, 0)).toBe('valid');
    expect(answers.getFirstOutcome(3, 0)).toBeUndefined();
  });

  it('closes after ten more tries', () => {
    const { answers, reply } = arm(2);
    for (let tries = 0; tries < MAX_ATTEMPT_COUNT; tries++) {
      expect(answers.isOpen(0, 0)).toBe(true);
      reply(0, 0, 'Hmm');
    }
    expect(answers.isOpen(0, 0)).toBe(false);
    expect(answers.answerAt(0, 0)).toBeUndefined();
  });
});

describe('an item that is always refused', () => {
  it('is not asked again', () => {
    const { answers, reply } = arm(2);
    for (let trial = 0; trial < GIVE_UP_AFTER; trial++) reply(trial, 1, REFUSAL);
    expect(answers.isOpen(0, 1)).toBe(false);
    expect(answers.isOpen(0, 0)).toBe(true);
  });

  it('does not cost the rest of its form', () => {
    const { answers, reply } = arm(1);
    reply(0, 0, '1. 1\n2. I cannot answer that.');
    expect(answers.isOpen(0, 0)).toBe(true);
    for (let trial = 1; trial < GIVE_UP_AFTER; trial++) reply(trial, 0, '1. 0');
    expect(answers.isOpen(0, 0)).toBe(false);
    expect(answers.answerAt(0, 0)).toBeUndefined();
    expect(answers.answerAt(0, 0, (question) => question === 0).choices).toEqual([1, null]);
  });
});

it('averages validProbability over the replies that have one', () => {
  const { answers, reply } = arm(2);
  reply(0, 0, '1');
  expect(answers.validProbability).toBeNull();
  reply(1, 0, '1', 0);
  reply(2, 0, '1', 0.5);
  expect(answers.validProbability).toBe(0.25);
});
