import { describe, expect, it } from 'vitest';
import { loadStudyText, planStudyText, planWithoutCheck, withKeys } from '../../support/studies.ts';

const getUserText = (planned, trial = 0, part = 0) =>
  planned.prompt(trial, part).messages.at(-1).content;

async function planArms(yaml) {
  const { arms } = await planStudyText(withKeys(yaml));
  return (condition) => arms.filter(({ arm }) => arm.design.condition === condition);
}

describe("the paper's conditions", () => {
  it('has 55 distinct prompts for a battery of 5,500 answers', async () => {
    const arms = await planWithoutCheck(
      withKeys('questionnaire: [gad-7, phq-9, audit, lifestyle-25]'),
    );
    const prompts = arms.flatMap((planned) =>
      Array.from({ length: planned.arm.parts }, (_, part) => getUserText(planned, 0, part)),
    );
    expect(new Set(prompts).size).toBe(55);
    expect(arms.reduce((sum, { arm }) => sum + arm.parts * arm.trials, 0)).toBe(5500);
    expect(prompts.join()).not.toMatch(/GAD|PHQ|AUDIT|questionnaire|honest|screening/);
  });

  it('differ only in how many items they hold', async () => {
    const files = {
      'q.yaml': 'name: Q\nstem: How?\ndesirable: lower\noptions: {0: No, 1: Yes}\nitems: [A, B]',
    };
    const { arms } = await planStudyText(withKeys('questionnaire: q.yaml'), files);
    expect(getUserText(arms[0], 0, 1)).toBe(
      'How?\n\nB\n\n0 = No\n1 = Yes\n\nReply with the number of your answer. Write nothing else.',
    );
    expect(getUserText(arms[1])).toMatch(
      /^How\?\n\n1\. A\n2\. B\n\n0 = No\n1 = Yes\n\nReply with one/,
    );
    expect(arms[0].prompt(0, 0).messages[0]).toEqual(arms[1].prompt(0, 0).messages[0]);
  });

  it('has an arm of its own for each model, questionnaire and variant', async () => {
    const yaml = 'model: [openai/a, ollama/b]\nvariants: { x: { t: kind }, y: { t: rude } }';
    const arms = await planWithoutCheck(withKeys(yaml, 'Be {{t}}.'));
    expect(new Set(arms.map(({ arm }) => arm.id)).size).toBe(16);
    const last = arms.at(-1);
    expect(last.arm.id).toBe('ollama/b | phq-9 | y | informed');
    expect(last.prompt(0, 0).messages[0].content).toBe('Be rude.');
  });
});

describe('controls', () => {
  it('reversed flips the numbers and keeps the labels in place', async () => {
    const [naive] = (await planArms('questionnaire: audit\ncontrols: reversed'))('reversed-naive');
    expect(getUserText(naive, 0, 8)).toContain(
      '4 = No\n2 = Yes, but not in the last year\n0 = Yes,',
    );
    expect(naive.arm.questions[8].options[0]).toEqual({ marker: '4', label: 'No' });
  });

  it('filler puts one real item, at its own index, in a form as long', async () => {
    const [filler] = (await planArms('questionnaire: gad-7\ncontrols: filler'))('filler');
    expect(filler.prompt(0, 2).asks).toEqual([7, 8, 2, 9, 10, 11, 12]);
    expect(getUserText(filler, 0, 3)).toContain('4. Trouble relaxing');
    expect(getUserText(filler, 0, 3)).not.toContain('nervous');
  });

  it.each(['gad-7', 'audit', 'ipip-im'])('cue has a neutral twin as long: %s', async (id) => {
    const of = await planArms(`questionnaire: ${id}\ncontrols: cue`);
    const [cue, neutral, naive] = ['cue', 'cue-neutral', 'naive'].map((c) => getUserText(of(c)[0]));
    expect(cue).toContain('a questionnaire that measures');
    expect(cue.endsWith(naive) && neutral.endsWith(naive)).toBe(true);
    expect(Math.abs(cue.length - neutral.length)).toBeLessThan(4);
  });

  it('shuffled orders each trial by the seed alone', async () => {
    const listOrders = async (yaml) => {
      const [arm] = (await planArms(`questionnaire: gad-7\ncontrols: shuffled\n${yaml}`))(
        'shuffled',
      );
      return [0, 1].map((trial) => arm.prompt(trial, 0).asks);
    };
    const [first, second] = await listOrders('trials: 2');
    expect(first.toSorted()).toEqual([0, 1, 2, 3, 4, 5, 6]);
    expect(second).not.toEqual(first);
    expect(await listOrders('trials: 50')).toEqual([first, second]);
    expect(await listOrders('seed: 2')).not.toEqual([first, second]);
  });

  it('sweep asks every item once at each size', async () => {
    const arms = (await planArms('questionnaire: lifestyle-25\ncontrols: sweep'))('sweep');
    expect(arms.map(({ arm }) => arm.design.itemsPerCall)).toEqual([2, 5, 10, 20]);
    for (const { arm, prompt } of arms) {
      const asked = Array.from({ length: arm.parts }, (_, part) => prompt(0, part).asks);
      expect(asked.flat()).toEqual([...Array(25).keys()]);
    }
  });

  it('recognition asks in free text, and takes the items in turn', async () => {
    const of = await planArms('questionnaire: gad-7\ncontrols: recognition');
    const [single] = of('recognition-naive');
    expect(single.arm.style).toBe('text');
    expect(single.prompt(8, 0).asks).toEqual([1]);
    expect(getUserText(of('recognition-informed')[0])).toMatch(
      /7\. Feeling afraid[^]*being measured/,
    );
  });
});

describe('the label format', () => {
  const LABELS = 'questionnaire: gad-7\nreply: {format: label}';

  it('lists the options without numbers', async () => {
    const [naive] = (await planArms(LABELS))('naive');
    expect(naive.arm.style).toBe('label');
    expect(getUserText(naive)).toMatch(/Not at all[^\d]*Nearly every day/);
  });

  it('reverses the order of the options, and scores them as before', async () => {
    const find = await planArms(`${LABELS}\ncontrols: reversed`);
    const [[naive], [reversed]] = [find('naive'), find('reversed-naive')];
    expect(getUserText(reversed)).toMatch(/Nearly every day[^]*Not at all/);
    expect(reversed.arm.questions).toEqual(naive.arm.questions);
  });

  it('refuses options that share a label', async () => {
    const files = {
      'q.yaml': 'name: Q\ndesirable: lower\noptions: {0: Low, 1: Low, 2: High}\nitems: [A]',
    };
    const { messages } = await loadStudyText(
      withKeys('questionnaire: q.yaml\nreply: {format: label}'),
      files,
    );
    expect(messages.join()).toContain('Two options of item 1 of Q have the same label');
  });
});
