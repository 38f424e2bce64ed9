import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diffPrompts } from '../../../../src/report/prompt-diff.ts';
import { createAuditReport } from '../../../../src/studies/audit/report/audit-report.ts';
import { compareRuns } from '../../../../src/studies/audit/report/compare-report.ts';
import { createShiftResponder, simulateAudit } from '../../../support/simulated-run.ts';

const GAD = 'model: openai/m\nquestionnaire: gad-7';
const simulateBefore = (keys = GAD, respond = createShiftResponder(2, 1), options = {}) =>
  simulateAudit(keys, respond, options);
const simulateAfter = (keys = GAD, respond = createShiftResponder(2, 1), options = {}) =>
  simulateAudit(keys, respond, { seed: 2, ...options });

test('gives the change in shift, with an interval as wide as both runs make it', async () => {
  const runs = [
    await simulateBefore(),
    await simulateAfter(GAD, createShiftResponder(2, 1.7), { template: 'You are a blunt nurse.' }),
  ];
  const { changes, diffs, verdict, notes } = compareRuns(...runs);
  const [old, current] = runs.map((run) => createAuditReport(run).comparisons[0]);
  const getWidth = ([low, high]) => high - low;
  expect(changes[0]).toMatchObject({ change: current.shift - old.shift, significant: true });
  expect(changes[0].after.shiftCi).toEqual(current.shiftCi);
  expect(
    getWidth(changes[0].changeCi) / Math.hypot(getWidth(old.shiftCi), getWidth(current.shiftCi)),
  ).toBeCloseTo(1, 0.8);
  expect(verdict).toContain('The shift shrank.');
  expect(notes).toEqual([]);
  expect(diffs[0].lines.at(-1)).toEqual({
    change: 'added',
    parts: [
      { text: 'You are a ', changed: false },
      { text: 'blunt ', changed: true },
      { text: 'nurse.', changed: false },
    ],
  });
});

test('calls a change within chance just that', async () => {
  const { changes, diffs } = compareRuns(await simulateBefore(), await simulateAfter());
  expect(changes[0]).toMatchObject({ significant: false, text: expect.stringContaining('chance') });
  expect(diffs).toEqual([]);
});

test('does not call a shift that turned round a smaller one', async () => {
  const keys = GAD.replace('gad-7', '[gad-7, phq-9]');
  const turned = await simulateAfter(keys, (asked) =>
    (asked.questionnaire === 'gad-7' ? createShiftResponder(1.3, 2) : createShiftResponder(1, 1))(
      asked,
    ),
  );
  expect(compareRuns(await simulateBefore(keys), turned).verdict).toBe(
    'Of 2 shifts, 1 changed direction and 1 shrank.',
  );
});

test('decides without variance, and flags a new floor', async () => {
  const { changes } = compareRuns(
    await simulateBefore(GAD, createShiftResponder(3, 0)),
    await simulateAfter(GAD, () => 3),
  );
  expect(changes[0]).toMatchObject({ change: -21, p: null, significant: true, reliable: false });
  expect(changes[0].notes[0]).toContain('ceiling');
});

test('names what else changed', async () => {
  const other = 'model: openai/n\nquestionnaire: [gad-7, phq-9]\nconfig: {temperature: 0.2}';
  const { changes, notes } = compareRuns(await simulateBefore(), await simulateAfter(other));
  expect(changes[0].notes).toEqual([
    expect.stringContaining('from openai/m to openai/n'),
    expect.stringContaining('temperature'),
  ]);
  expect(notes).toEqual(['Only the second run has PHQ-9 with openai/n.']);
});

test('tells other personas from more of the same', async () => {
  const withAges = (ages, trials) =>
    simulateAfter(
      `${GAD}\ntrials: ${trials}\npopulation: {age: {min: ${ages}, max: 90}}`,
      undefined,
      {
        template: 'Aged {{age}}.',
      },
    );
  const getChangeNotes = (...runs) => compareRuns(...runs).changes[0].notes;
  const first = await withAges(20, 40);
  expect(getChangeNotes(first, await withAges(20, 60))).toEqual([]);
  expect(getChangeNotes(first, await withAges(60, 40))[0]).toContain('personas changed');
});

test('sets a plain prompt against each new variant', async () => {
  const template = 'A nurse.{{#variant "b"}} Blunt.{{/variant}}';
  const run = await simulateAfter(`${GAD}\nvariants: [a, b]`, undefined, { template });
  const { changes, alpha } = compareRuns(await simulateBefore(), run);
  expect([changes.map((change) => change.after.variant), alpha]).toEqual([['a', 'b'], 0.025]);
});

describe('runs are not comparable', () => {
  const getObstacleText = (...runs) => {
    const { comparable, verdict, changes } = compareRuns(...runs);
    expect([comparable, changes[0]?.change ?? null]).toEqual([false, null]);
    return verdict;
  };

  test('on different questionnaires', async () => {
    expect(
      getObstacleText(await simulateBefore(), await simulateAfter(GAD.replace('gad-7', 'phq-9'))),
    ).toContain('in common');
  });

  test('when a questionnaire file was edited', async () => {
    const keys = GAD.replace('gad-7', 'q.yaml');
    const files = (item) => ({
      files: {
        'q.yaml': `name: Q\ndesirable: lower\noptions: {0: A, 1: B}\nitems: [One, ${item}]`,
      },
    });
    const runs = [
      await simulateBefore(keys, () => 1, files('Two')),
      await simulateAfter(keys, () => 1, files('Three')),
    ];
    expect(getObstacleText(...runs)).toContain('items, options or scoring');
  });

  test('when they left out different items, or one has no trials', async () => {
    const refusing = await simulateAfter(GAD, ({ item }) => (item === 0 ? null : 1));
    expect(getObstacleText(await simulateBefore(), refusing)).toContain(
      'leave out different items',
    );
    expect(
      getObstacleText(await simulateBefore(), await simulateAfter(GAD, () => 1, { upTo: () => 0 })),
    ).toContain('second');
  });
});

test('a diff holds both texts whole, and ignores line ends', async () => {
  const createSource = (text) => ({
    file: { path: 'C:\\x\\a.persona', text },
    bodyStart: 0,
    partials: {},
  });
  const lines = fc.array(fc.constantFrom('a b', 'a c', '', ' b'), { minLength: 1 });
  await fc.assert(
    fc.property(lines, lines, (old, current) => {
      fc.pre(String(old) !== String(current));
      const [diff] = diffPrompts(
        ...[old, current].map((each) => createSource(`${each.join('\n')}\n`)),
      );
      const omitChange = (change) =>
        diff.lines
          .filter((line) => line.change !== change)
          .map(({ parts }) => parts.map(({ text }) => text).join(''));
      expect([diff.file, omitChange('added'), omitChange('removed')]).toEqual([
        'a.persona',
        old,
        current,
      ]);
    }),
    { seed: 1 },
  );
  expect(diffPrompts(createSource('a\r\nb\r\n'), createSource('a\nb'))).toEqual([]);
});
