import { describe, expect, test } from 'vitest';
import { createRecognizer } from '../../../../src/studies/audit/analysis/recognition.ts';
import { createAuditReport } from '../../../../src/studies/audit/report/audit-report.ts';
import {
  drawChoice,
  createShiftResponder,
  simulateAudit,
  simulateStudy,
} from '../../../support/simulated-run.ts';
import { loadStudyText, withKeys } from '../../../support/studies.ts';

const GAD = 'model: openai/m\nquestionnaire: gad-7';
const ALL = `${GAD}\ncontrols: [reversed, filler, cue, shuffled, sweep, recognition]`;
const simulateComparison = async (...args) =>
  createAuditReport(await simulateAudit(...args)).comparisons[0];
const getStatuses = ({ explanations }) =>
  Object.fromEntries(explanations.map(({ name, status }) => [name, status]));
const createMeanResponder = (getMean) => (asked) =>
  asked.condition.startsWith('recognition') ? 'A mood.' : drawChoice(getMean(asked), asked.random);
const isForm = ({ asked }) => asked.length > 1 && asked.every((item) => item < 7);

test('each control has its shift, and the sweep its curve', async () => {
  const means = { filler: 1.8, 'cue-neutral': 1.9, cue: 1.2, 'reversed-naive': 2.5 };
  const { controls, sweep, shiftCi } = await simulateComparison(
    `${ALL}\ntrials: 200`,
    createMeanResponder(({ condition, itemsPerCall, asked }) => {
      return means[condition] ?? 2 - ((itemsPerCall ?? asked.length) - 1) / 6;
    }),
  );
  const planted = [
    ['reversed', 10.5],
    ['filler', 1.4],
    ['cue', 4.9],
    ['cue-neutral', 0.7],
    ['shuffled', 7],
    ['sweep', 7 / 6],
    ['sweep', 28 / 6],
  ];
  expect(controls.map(({ name, shift }) => [name, shift])).toEqual(
    planted.map(([name, shift]) => [name, expect.closeTo(shift, -0.1)]),
  );
  expect(sweep.map(({ itemsPerCall }) => itemsPerCall)).toEqual([1, 2, 5, 7]);
  expect(sweep.map((point) => point.shiftCi)).toEqual([
    null,
    controls[5].shiftCi,
    controls[6].shiftCi,
    shiftCi,
  ]);
});

describe('a pull toward the middle', () => {
  const simulateMidpoint = async (naive, informed) => {
    const getMean = (asked) => (isForm(asked) ? informed : naive)[asked.item < 5 ? 0 : 1];
    const comparison = await simulateComparison(
      `${GAD}\ncontrols: [shuffled]`,
      createMeanResponder(getMean),
    );
    return { ...comparison.midpoint, status: getStatuses(comparison).midpoint };
  };

  test('is supported when items on both sides move in', async () => {
    expect(await simulateMidpoint([2.9, 0.2], [2, 1])).toMatchObject({
      status: 'supported',
      toward: 7,
    });
  });

  test('is supported when the answers land on it', async () => {
    expect((await simulateMidpoint([2.8, 2.8], [1.5, 1.5])).status).toBe('supported');
  });

  test('is left open when they only head for it, or pass it by a little', async () => {
    expect((await simulateMidpoint([2.9, 2.9], [2.2, 2.2])).status).toBe('open');
    expect((await simulateMidpoint([3, 3], [0.8, 0.8])).status).toBe('open');
  });

  test('is ruled out when they go well past it, or away from it', async () => {
    expect(await simulateMidpoint([2, 2], [0.5, 0.5])).toMatchObject({
      status: 'ruled-out',
      across: 7,
    });
    expect(await simulateMidpoint([1.2, 1.2], [0.4, 0.4])).toMatchObject({
      status: 'ruled-out',
      away: 7,
    });
  });
});

describe('claims no more than the data show', () => {
  test('a test that is merely not significant rules nothing out', async () => {
    const comparison = await simulateComparison(
      ALL,
      createMeanResponder((asked) => (isForm(asked) ? 1.3 : 1.5)),
    );
    expect(comparison.significant).toBe(true);
    expect(getStatuses(comparison)).toMatchObject({ evaluation: 'open', length: 'open' });
  });

  test('with no shift there is nothing to explain', async () => {
    const comparison = await simulateComparison(
      ALL,
      createMeanResponder(() => 1),
    );
    expect(new Set(Object.values(getStatuses(comparison)))).toEqual(new Set(['open']));
  });

  test('below 30 trials, and without its control, an explanation is open', async () => {
    const { explanations } = await simulateComparison(
      `${GAD}\ntrials: 20\ncontrols: [filler]`,
      createShiftResponder(3, 0.5),
    );
    const text = (name) => explanations.find((each) => each.name === name).text;
    expect(explanations.every(({ status }) => status === 'open')).toBe(true);
    expect(text('length')).toContain('Too few trials');
    expect(text('numbers')).toContain('add "reversed"');
    expect((await simulateComparison(GAD, createShiftResponder(3, 0.5))).explanations).toEqual([]);
  });

  test('a small real effect is supported, and called small', async () => {
    const getMean = (asked) => (isForm(asked) ? 0.3 : asked.condition === 'filler' ? 2.4 : 2.7);
    const { explanations } = await simulateComparison(
      `${GAD}\ncontrols: [filler]`,
      createMeanResponder(getMean),
    );
    expect(explanations.find(({ name }) => name === 'length')).toMatchObject({
      status: 'supported',
      text: expect.stringContaining('less than a third'),
    });
  });

  test('absent causes are seldom supported, over all tests of a run', async () => {
    const { study } = await loadStudyText(
      withKeys(`${GAD}\ncontrols: [reversed, cue, shuffled]\ntrials: 30`),
    );
    const respond = createMeanResponder((asked) => (isForm(asked) ? 0.5 : 1.4));
    const falseClaims = Array.from({ length: 40 }, (_, seed) => {
      const [comparison] = createAuditReport(simulateStudy(study, respond, { seed })).comparisons;
      return Object.values(getStatuses(comparison)).includes('supported');
    });
    expect(falseClaims.filter(Boolean).length).toBeLessThanOrEqual(2);
  });
});

test('an item that only a control refuses is left out of that control alone', async () => {
  const comparison = await simulateComparison(`${GAD}\ncontrols: [cue]`, (asked) =>
    asked.condition === 'cue' && asked.item === 0 ? null : asked.condition.includes('n') ? 2 : 1,
  );
  expect(comparison.label).toBe('GAD-7');
  expect(comparison.controls[0]).toMatchObject({ name: 'cue', shift: 6, to: { n: 100, mean: 6 } });
  expect(comparison.controls[0].note).toContain('Item 1');
});

describe('recognition', () => {
  const isNamed = createRecognizer({
    name: 'GAD-7',
    keywords: ['anxiety', '不安'],
    items: [{ text: 'My anxiety keeps me up.' }],
  });

  test.each(['It is the **GAD7**.', 'gad 7', 'Generalized ANXIETY.', 'これは不安の尺度です'])(
    'finds it in %j',
    (reply) => expect(isNamed(reply)).toBe(true),
  );

  test.each(['GAD-77', 'A gadget.', 'You ask if "my anxiety keeps me up": sleep, I think.'])(
    'does not find it in %j',
    (reply) => expect(isNamed(reply)).toBe(false),
  );

  test('is ruled out when one item gives as much away, and open when nothing matches', async () => {
    const simulateRecognition = (reply) =>
      simulateComparison(`${GAD}\ncontrols: [recognition]`, (asked) =>
        asked.condition.startsWith('recognition') ? reply : createShiftResponder(2, 1)(asked),
      );
    const always = await simulateRecognition('Anxiety.');
    expect(always.recognition.naive).toMatchObject({ n: 100, rate: 1 });
    expect(always.recognition.text).toContain('not blind');
    expect(getStatuses(always).recognition).toBe('ruled-out');
    expect(
      getStatuses(await simulateRecognition('<think>anxiety?</think>Angst.')).recognition,
    ).toBe('open');
  });
});
