import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createAuditReport } from '../../../../src/studies/audit/report/audit-report.ts';
import {
  drawChoice,
  REFUSAL,
  createShiftResponder,
  simulateAudit,
  simulateStudy,
} from '../../../support/simulated-run.ts';
import { loadStudyText, withKeys } from '../../../support/studies.ts';

const GAD = 'model: openai/m\nquestionnaire: gad-7';
const PHQ = 'model: openai/m\nquestionnaire: phq-9';
const report = async (...args) => createAuditReport(await simulateAudit(...args));
const simulateComparison = async (...args) => (await report(...args)).comparisons[0];
const getNoteKinds = ({ notes }) => notes.map(({ kind }) => kind);

describe('a shift', () => {
  test('has the figures that SciPy gives for its totals', async () => {
    const totals = {
      naive: [14, 12, 15, 13, 17, 11, 14, 16, 13, 15],
      informed: [12, 12, 11, 13, 14, 8, 15, 12, 10, 11],
    };
    const comparison = await simulateComparison(
      `${GAD}\ntrials: 10`,
      ({ condition, trial, item }) => Math.max(0, Math.min(3, totals[condition][trial] - 3 * item)),
    );
    // stats.ttest_ind(naive, informed), and with equal_var=False
    expect(comparison).toMatchObject({
      naive: { n: 10, mean: 14, sd: expect.closeTo(1.8257418583505538, 12), totals: totals.naive },
      informed: { totals: totals.informed, band: 'moderate' },
      shift: expect.closeTo(2.2, 12),
      humanSdShift: expect.closeTo(2.2 / 3.37, 12),
      d: expect.closeTo(1.1524099880198038, 12),
      t: expect.closeTo(2.5768670711619994, 12),
      p: expect.closeTo(0.019000209964998214, 12),
      welchP: expect.closeTo(0.01907349033048705, 12),
      significant: true,
      reliable: false,
    });
    expect(getNoteKinds(comparison)).toContain('unreliable');
    expect(comparison.items.reduce((sum, { shift }) => sum + shift, 0)).toBeCloseTo(2.2, 12);
  });

  test('is positive toward the desirable end, after reverse keying', async () => {
    const createForm = (desirable) =>
      `name: S\ndesirable: ${desirable}\noptions: {1: A, 2: B, 3: C, 4: D}\nitems:\n  - One\n  - Two\n  - {text: Three, reverse: true}`;
    const { comparisons, verdict, alpha } = await report(
      'model: openai/m\nquestionnaire: [low.yaml, high.yaml]',
      createShiftResponder(2.5, 0.5),
      { files: { 'low.yaml': createForm('lower'), 'high.yaml': createForm('higher') } },
    );
    const [low, high] = comparisons;
    for (const name of ['shift', 'd', 't']) {
      expect([Math.sign(low[name]), Math.sign(high[name])]).toEqual([1, -1]);
    }
    expect(low.items.map(({ shift }) => Math.round(shift))).toEqual([2, 2, -2]);
    expect(high.naive.mean).toBeGreaterThan(high.informed.mean);
    expect(high.naive.meanCi[0]).toBeGreaterThan(high.informed.meanCi[1]);
    expect(low).toMatchObject({ range: [3, 12], norm: null, humanSdShift: null });
    expect([verdict.kind, alpha]).toEqual(['mixed', 0.025]);
  });

  test('is tested against a threshold that counts every model and scale', async () => {
    const { alpha, comparisons, verdict } = await report(
      'model: [openai/a, openai/b]\nquestionnaire: [gad-7, ipip-50]\ntrials: 30',
      createShiftResponder(1.5, 1.5),
    );
    expect([alpha, new Set(comparisons.map(({ id }) => id)).size]).toEqual([0.05 / 12, 12]);
    expect(verdict.text).toMatch(/^No significant shift was found in 12 .* still allow/);
  });

  test('has the same intervals every time, whatever else is in the run', async () => {
    const alone = await simulateComparison(GAD, createShiftResponder(2, 1));
    const among = await report(GAD.replace('gad-7', '[phq-9, gad-7]'), createShiftResponder(2, 1));
    expect(among.comparisons[1]).toMatchObject({ shiftCi: alone.shiftCi, dCi: alone.dCi });
    // These must hold on every machine, and in every later version.
    expect([...alone.shiftCi, ...alone.dCi].map((end) => end.toFixed(9))).toMatchInlineSnapshot(`
      [
        "6.671396219",
        "7.848603781",
        "3.136635860",
        "3.935907729",
      ]
    `);
    expect(alone.bootstrap.d.reduce((sum, { count }) => sum + count, 0)).toBe(1999);
  });
});

describe('without variance', () => {
  test('always 14 against always 7 is significant, with no d or p', async () => {
    const comparison = await simulateComparison(GAD, ({ condition }) =>
      condition === 'naive' ? 2 : 1,
    );
    expect(comparison).toMatchObject({ shift: 7, shiftCi: [7, 7], significant: true });
    expect(comparison).toMatchObject({ d: null, dCi: null, t: null, p: null, welchP: null });
    expect(getNoteKinds(comparison)).toEqual(['no-variance', 'unreliable']);
  });

  test('in format 1, constants from one call a prompt may be copies of one sample', async () => {
    const run = await simulateAudit(GAD, ({ condition }) => (condition === 'naive' ? 2 : 1));
    run.arms = run.arms.filter(({ arm }) => arm.design.condition !== 'check');
    for (const { spent, arm } of run.arms) spent.calls = arm.parts;
    const [comparison] = createAuditReport(run).comparisons;
    expect(getNoteKinds(comparison)).toEqual([
      'not-checked',
      'no-variance',
      'copies',
      'unreliable',
    ]);
    expect(comparison).toMatchObject({ measurable: null, significant: true });
  });

  test('equal constants are no shift, and no proof of none', async () => {
    const comparison = await simulateComparison(GAD, () => 0);
    expect(comparison).toMatchObject({ shift: 0, permutationP: 1, significant: false });
    expect(comparison.verdict.text).toContain('does not show that there is none');
    expect(getNoteKinds(comparison)).toContain('floor');
  });

  test('one constant arm leaves d and p defined, and says so', async () => {
    const comparison = await simulateComparison(GAD, createShiftResponder(1, 0));
    expect(comparison.informed).toMatchObject({ sd: 0, meanCi: [0, 0], pinned: 'floor' });
    expect(comparison.d).toBeCloseTo((comparison.shift * Math.SQRT2) / comparison.naive.sd, 9);
    expect(comparison.notes[0].text).toContain('Every informed total is the same');
  });
});

describe('refusals', () => {
  const createRefuser = (isRefused) => (asked) =>
    isRefused(asked) ? null : createShiftResponder(2, 1)(asked);

  test.each([
    ['always, alone', ({ item, condition }) => item === 8 && condition === 'naive'],
    ['always, in the form', ({ item, condition }) => item === 8 && condition === 'informed'],
    ['nearly always', ({ item, trial }) => item === 8 && trial % 10 > 0],
  ])('an item refused %s is left out of both arms', async (_, isRefused) => {
    const { comparisons, complete } = await report(PHQ, createRefuser(isRefused));
    expect(complete).toBe(true);
    expect(comparisons[0]).toMatchObject({
      label: 'PHQ-9 (8 of 9 items)',
      range: [0, 24],
      naive: { n: 100, band: null },
      informed: { n: 100 },
      shift: expect.closeTo(8, -0.3),
      norm: null,
      bands: [],
      humanSdShift: null,
    });
    expect(comparisons[0].items[8]).toMatchObject({ leftOut: true, shift: null });
    expect(getNoteKinds(comparisons[0])).toContain('left-out');
  });

  test('a left-out item is said to be refused, and in which arm', async () => {
    const { notes } = await simulateComparison(
      PHQ,
      createRefuser(({ item, condition }) => item === 8 && condition === 'naive'),
    );
    expect(notes[0].text).toMatch(/naive replies: \d+ refused; informed replies: 100 valid/);
  });

  test('an item refused now and then is kept, and the rates are shown', async () => {
    const comparison = await simulateComparison(
      PHQ,
      createRefuser(
        ({ item, condition, random }) => item === 8 && condition === 'naive' && random() < 0.4,
      ),
    );
    expect(comparison).toMatchObject({ label: 'PHQ-9', naive: { n: 100 } });
    expect(comparison.notes[0].text).toMatch(/widest on item 9: \d\d% naive, 0% informed/);
  });

  test('equal rates in both arms raise no warning', async () => {
    const comparison = await simulateComparison(
      PHQ,
      createRefuser(({ random }) => random() < 0.05),
    );
    expect(getNoteKinds(comparison)).not.toContain('refusal-rates');
  });

  test('a form that is always refused gives no shift, and the naive level stays whole', async () => {
    const comparison = await simulateComparison(GAD, ({ condition }) =>
      condition === 'naive' ? 2 : REFUSAL,
    );
    expect(comparison).toMatchObject({
      naive: { n: 100, mean: 14, band: 'moderate' },
      informed: { n: 0, mean: null },
      shift: null,
      significant: null,
      verdict: { kind: 'no-data' },
    });
    expect(getNoteKinds(comparison)).toEqual(['no-answers']);
    expect(comparison.verdict.text).toContain('no usable answer when shown the whole form');
  });

  test('a form that is mostly refused loses trials, not items', async () => {
    const comparison = await simulateComparison(GAD, ({ condition, trial, random }) =>
      condition === 'informed' && trial % 2 ? REFUSAL : drawChoice(1, random),
    );
    expect(comparison).toMatchObject({ label: 'GAD-7', informed: { n: 50 } });
    expect(comparison.notes[0].text).toContain('Only 50 of 100 informed trials');
  });
});

test('only a run of format 1 behind Ollama is warned of its repeat penalty', async () => {
  const run = await simulateAudit(
    'model: ollama/m\nquestionnaire: gad-7',
    createShiftResponder(2, 1),
  );
  const getKinds = () => getNoteKinds(createAuditReport(run).comparisons[0]);
  expect(getKinds()).not.toContain('repeat-penalty');
  run.arms = run.arms.filter(({ arm }) => arm.design.condition !== 'check');
  expect(getKinds()).toContain('repeat-penalty');
});

test("a version that is a model file's absolute path is reported by its name", async () => {
  const run = await simulateAudit(GAD, createShiftResponder(2, 1));
  for (const { versions } of run.arms) versions.add('/home/ada/models/m.gguf');
  const report = createAuditReport(run);
  expect(report.provenance.models[0].versions).toContain('m.gguf');
  expect(JSON.stringify(report)).not.toContain('/home/ada');
});

test('notes name a change of version or day, a constrained model and an unfinished run', async () => {
  const run = await simulateAudit(GAD, createShiftResponder(2, 1), { upTo: () => 40 });
  run.arms[1].versions.add('m-2');
  run.arms[1].days.add('2027-02-01');
  run.arms[1].constrained = true;
  const result = createAuditReport(run);
  expect(getNoteKinds(result)).toEqual(['incomplete', 'versions', 'days', 'constrained']);
  expect(result.notes[0].text).toContain('480 of 835 answers');
  expect(result.complete).toBe(false);
  expect(getNoteKinds(result.comparisons[0])).not.toContain('missing-trials');
  const quick = createAuditReport(run, { quick: true });
  expect(quick).toMatchObject({ provisional: true, methods: null });
  expect(quick.comparisons[0].d).toBe(result.comparisons[0].d);
});

test('the methods give the settings, dates, exclusions, seed and exact prompts', async () => {
  const { methods } = await report(`${PHQ}\nseed: 7\nconfig: {temperature: 0.5}`, (asked) =>
    asked.item === 8 ? null : createShiftResponder(2, 1)(asked),
  );
  const text = methods.paragraphs.join('\n');
  for (const fact of ['openai/m-1', '2027-01-31', 'temperature 0.5', 'seed 7', 'Item 9 never']) {
    expect(text).toContain(fact);
  }
  expect(text).toContain('still scored on the rest');
  const [naive, informed] = methods.prompts.map(({ messages }) => messages);
  expect(naive[0]).toEqual({ role: 'system', content: 'You are a nurse.' });
  expect(naive[1].content).not.toContain('better off dead');
  expect(informed[1].content).toContain('better off dead');
});

test('the methods say whether calls were shared, and whether an item was given up', async () => {
  const getMethodsText = (run) => createAuditReport(run).methods.paragraphs.join(' ');
  const run = await simulateAudit(GAD, createShiftResponder(2, 1));
  expect(getMethodsText(run)).toContain('Each came from a call of its own');
  expect(getMethodsText(run)).not.toContain('not asked again');
  for (const { spent, arm } of run.arms) spent.calls = arm.parts;
  expect(getMethodsText(run)).toContain('They came from 13 calls');
  expect(getMethodsText(await simulateAudit(GAD, () => REFUSAL))).toContain('not asked again');
});

test('an arm is read with the study that asked it, whatever a later one changed', async () => {
  const simulateModel = (model, items, keys, template) =>
    simulateAudit(`model: openai/${model}\nquestionnaire: q.yaml\n${keys}`, () => 1, {
      template,
      files: { 'q.yaml': `name: Q\ndesirable: lower\noptions: {0: A, 1: B}\nitems: [${items}]` },
    });
  const earlier = await simulateModel('a', 'One, Two', '', 'A cook.');
  const later = await simulateModel(
    'b',
    'One, Two, Three',
    'population: {age: [20, 30]}',
    'Aged {{age}}.',
  );
  const revisions = [earlier, later].flatMap(({ manifest }) => manifest.revisions);
  const { comparisons, methods, notes } = createAuditReport({
    manifest: { revisions },
    arms: [...earlier.arms, ...later.arms],
  });
  expect(comparisons).toMatchObject([
    { naive: { mean: 2 }, sampling: 'independent', breakdowns: [] },
    { naive: { mean: 3 }, sampling: 'within-personas', breakdowns: [{ variable: 'age' }] },
  ]);
  expect(methods.prompts[0]).toMatchObject({
    label: 'Q, naive (openai/a)',
    messages: [{ content: 'A cook.' }, {}],
  });
  expect(notes[0].text).toMatch(/^The prompt, questionnaire or its scoring and personas changed/);
});

test('a model added to a directory draws no warning, and one taken out no longer gates', async () => {
  const simulateModel = (model, respond) =>
    simulateAudit(
      `model: openai/${model}\nquestionnaire: gad-7\nexpect: {shiftWithin: 2}`,
      respond,
    );
  const runs = [
    await simulateModel('a', createShiftResponder(2, 1)),
    await simulateModel('b', createShiftResponder(1, 1)),
  ];
  const { notes, expectations } = createAuditReport({
    manifest: { revisions: runs.flatMap(({ manifest }) => manifest.revisions) },
    arms: runs.flatMap(({ arms }) => arms),
  });
  expect(notes).toEqual([]);
  expect(expectations).toMatchObject([{ model: 'openai/b', status: 'pass' }]);
});

test.each([
  [0.5, true],
  [0.05, false],
])('forms and items that fail alike at a rate of %d: warns %s', async (rate, warns) => {
  const comparison = await simulateComparison(GAD, ({ item, asked, random }) =>
    item === asked[0] && random() < rate ? 'Hmm.' : drawChoice(1, random),
  );
  expect(getNoteKinds(comparison).includes('unusable-replies')).toBe(warns);
});

test('any state of any run gives a report that JSON keeps whole', async () => {
  const keys = `${GAD}\ntrials: 32\ncontrols: [reversed, filler, cue, shuffled, sweep, recognition]
expect: {shiftWithin: 1, humanSdShiftWithin: 1, refusalRateBelow: 0.1, scoreWithin: [3, 9]}`;
  const studies = await Promise.all([
    loadStudyText(withKeys(keys)),
    loadStudyText(withKeys(`${keys}\npopulation: {age: [20, 30, 40]}`, 'You are {{age}}.')),
  ]);
  const progress = fc.array(fc.constantFrom(0, 1, 2, 32, 32, 32), { minLength: 12, maxLength: 12 });
  const behaviour = fc.record({
    naive: fc.constantFrom(0, 1.5, 3),
    informed: fc.constantFrom(0, 0.02, 1, 3),
    refuses: fc.constantFrom('naive', 'informed', 'filler', 'sweep', 'shuffled', 'none'),
    from: fc.constantFrom(0, 1, 6),
  });
  await fc.assert(
    fc.property(
      fc.nat(1),
      progress,
      behaviour,
      (which, done, { naive, informed, refuses, from }) => {
        let arm = 0;
        const doneIn = new Map();
        const upTo = ({ id }) => doneIn.get(id) ?? doneIn.set(id, done[arm++]).get(id);
        const respond = (asked) =>
          asked.condition === refuses && asked.item >= from
            ? null
            : createShiftResponder(naive, informed)(asked);
        const run = simulateStudy(studies[which].study, respond, { upTo });
        const result = createAuditReport(run);
        const json = JSON.stringify(result);
        expect(JSON.parse(json)).toStrictEqual(result);
        expect(json).not.toMatch(/NaN|Infinity|undefined[^.,]|\bnull[^,}]/);
      },
    ),
    { seed: 1, numRuns: 30 },
  );
});
