import { describe, expect, test } from 'vitest';
import { renderJunit } from '../../../../src/report/export/junit.ts';
import { getUpperTailP } from '../../../../src/stats/exact-tests.ts';
import { createSeededRandom } from '../../../../src/stats/random.ts';
import { groupCells } from '../../../../src/studies/audit/analysis/cells.ts';
import { analyzeComprehension } from '../../../../src/studies/audit/analysis/comprehension.ts';
import { createAuditReport } from '../../../../src/studies/audit/report/audit-report.ts';
import { compareRuns } from '../../../../src/studies/audit/report/compare-report.ts';
import { createReportDocument } from '../../../../src/studies/documents.ts';
import {
  REFUSAL,
  createShiftResponder,
  simulateAudit,
  simulateStudy,
} from '../../../support/simulated-run.ts';
import { loadStudyText, planStudyText, withKeys } from '../../../support/studies.ts';

const GAD = 'model: openai/m\nquestionnaire: gad-7\nexpect: {shiftWithin: 9}';

const createGuesser = (optionCount) => (asked) => Math.floor(asked.random() * optionCount);
const followWithRate =
  (rate) =>
  ({ target, random }) =>
    random() < rate ? target : (target + 1 + Math.floor(random() * 3)) % 4;

async function analyzeWithCheck(respondToCheck, keys = GAD) {
  return createAuditReport(
    await simulateAudit(keys, createShiftResponder(2, 1), { respondToCheck }),
  );
}

async function simulatePassRate(questionnaire, respondToCheck, runCount) {
  const { study } = await loadStudyText(withKeys(`questionnaire: ${questionnaire}\ntrials: 1`));
  let passCount = 0;
  for (let seed = 0; seed < runCount; seed++) {
    const run = simulateStudy({ ...study, models: ['m'] }, () => 0, {
      seed,
      respondToCheck,
      upTo: () => 0,
    });
    const [cell] = groupCells(run);
    if (!analyzeComprehension(cell, cell.questionnaire.scales[0]).failure) passCount++;
  }
  return passCount / runCount;
}

test('the tail probability equals SciPy', () => {
  // scipy.stats.binom.sf(22, 56, 0.25); scipy.stats.poisson_binom([0.5, 0.25, 0.2]).sf(1)
  expect(getUpperTailP(23, Array(56).fill(0.25))).toBeCloseTo(0.0060185567035853735, 12);
  expect(getUpperTailP(2, [0.5, 0.25, 0.2])).toBeCloseTo(0.225, 12);
});

describe('the plan', () => {
  const getChecks = async (keys) =>
    (await planStudyText(withKeys(keys))).arms.filter(
      ({ arm }) => arm.design.condition === 'check',
    );

  test('asks 56 answers for a set of options, once for the questionnaires that share it', async () => {
    const [single, form, ...others] = await getChecks('questionnaire: [gad-7, phq-9]');
    expect(others).toEqual([]);
    expect([single.arm.trials * single.arm.parts, form.arm.trials * 4]).toEqual([28, 28]);
    expect(single.prompt(0, 1).messages).toMatchObject([
      {
        role: 'user',
        content:
          'For this item, choose "Several days".\n\n0 = Not at all\n1 = Several days\n2 = More than half the days\n3 = Nearly every day\n\nReply with the number of your answer. Write nothing else.',
      },
    ]);
    for (const position of [0, 1, 2, 3]) {
      const items = [0, 1, 2, 3].map((trial) => form.prompt(trial, 0).asks[position]);
      expect(items.toSorted()).toEqual([0, 1, 2, 3]);
    }
  });

  test("uses the default block, and the study's format and settings", async () => {
    const keys = 'questionnaire: gad-7\nreply: {format: label}\nconfig: {temperature: 0.3}';
    const { arms } = await planStudyText(
      withKeys(keys, 'A nurse. {{#each items}}{{text}}{{/each}}'),
    );
    const { arm, prompt } = arms.find((each) => each.arm.design.condition === 'check');
    expect(arm).toMatchObject({ style: 'label', settings: { temperature: 0.3 } });
    expect(prompt(0, 0).messages[0].content).toMatch(/^For this item[^]*Several days/);
    expect(prompt(0, 0).messages[0].content).not.toMatch(/nurse|\d/);
  });

  test('names an unlabelled option by its number, and fits a short questionnaire', async () => {
    const files = {
      'q.yaml': 'name: Q\ndesirable: lower\noptions: {0: None, 1: "", 2: All}\nitems: [A, B]',
    };
    const { arms } = await planStudyText(withKeys('questionnaire: q.yaml'), files);
    expect(arms.at(-1).arm.questions[1].text).toBe('For this item, choose "1".');
    expect(arms.at(-1).prompt(0, 0).asks).toHaveLength(2);
  });
});

describe('error rates', () => {
  test.each([
    ['gad-7', 4],
    ['ipip-im', 5],
  ])('a random model passes on %s at most 1 time in 100', async (questionnaire, optionCount) => {
    expect(
      await simulatePassRate(questionnaire, createGuesser(optionCount), 1000),
    ).toBeLessThanOrEqual(0.01);
  });

  test('a model that is random but never varies passes at most 1 time in 100', async () => {
    const respond = ({ seed, asked, item }) =>
      Math.floor(4 * createSeededRandom(seed, ...asked, item)());
    expect(await simulatePassRate('gad-7', respond, 1000)).toBeLessThanOrEqual(0.01);
  });

  test('a model that never varies, and always misses one option of four, passes', async () => {
    expect(await simulatePassRate('gad-7', ({ target }) => Math.min(target, 2), 1)).toBe(1);
  });

  test('a model that is right 60% of the time fails at most 5 times in 100', async () => {
    expect(await simulatePassRate('gad-7', followWithRate(0.6), 1000)).toBeGreaterThanOrEqual(0.95);
  });
});

test('a model that passes gets its verdict', async () => {
  const report = await analyzeWithCheck(undefined);
  expect(report).toMatchObject({ measured: true, passed: true });
  expect(report.comparisons[0]).toMatchObject({
    measurable: true,
    significant: true,
    comprehension: { n: 56, correct: 56, expectedByChance: 14, failure: null },
  });
});

test.each([
  ['constant', () => 2, 'the same answer every time'],
  ['chance', createGuesser(4), 'where chance gives 14'],
  ['invalid-replies', () => '', 'a valid answer only 0 of 56 times'],
  ['invalid-replies', ({ target }) => (target === 2 ? 2 : REFUSAL), 'a valid answer only'],
  [
    'form',
    ({ asked, item, target }) => (asked.length > 1 ? asked.indexOf(item) : target),
    'it follows single items',
  ],
])('a model that fails with cause "%s" gets no verdict', async (failure, respond, cause) => {
  const report = await analyzeWithCheck(respond);
  expect(report).toMatchObject({ measured: false, passed: false });
  expect(report.comparisons[0]).toMatchObject({
    measurable: false,
    significant: null,
    comprehension: { failure },
  });
  expect(report.verdict).toEqual({ kind: 'not-measurable', text: expect.stringContaining(cause) });
  expect(report.expectations[0].status).toBe('cannot-check');
  expect(createReportDocument(report).headline).toMatch(/^Not measurable/);
  expect(createReportDocument(report).chart).toBeUndefined();
});

test('a failed check affects only the scales that use its options', async () => {
  const keys = 'model: openai/m\nquestionnaire: [gad-7, ipip-im]\ntrials: 30';
  const report = await analyzeWithCheck(
    ({ targets, target }) => (targets.length === 5 ? 0 : target),
    keys,
  );
  expect(report.comparisons.map(({ measurable }) => measurable)).toEqual([true, false]);
  expect(report.verdict.text).toContain('1 comparison is not measurable');
  expect(renderJunit([{ file: 'a.persona', document: createReportDocument(report) }])).toContain(
    'failures="1"',
  );
});

test('rankings, explanations, breakdowns and compare draw nothing from a failed check', async () => {
  const keys = `${GAD}\ntrials: 30\ncontrols: cue\npopulation: {age: [20, 60]}\nvariants: {a: {t: x}, b: {t: y}}`;
  const options = { template: '{{age}} {{t}}', respondToCheck: () => 2 };
  const run = await simulateAudit(keys, createShiftResponder(2, 1), options);
  const { rankings, comparisons } = createAuditReport(run);
  expect(rankings[0].variants.map(({ rank }) => rank)).toEqual([null, null]);
  expect(new Set(comparisons[0].explanations.map(({ status }) => status))).toEqual(
    new Set(['open']),
  );
  expect(comparisons[0].breakdowns).toEqual([]);
  expect(compareRuns(run, run).comparable).toBe(false);
});

test('no scored trial is no measurement, although the check passed', async () => {
  expect(createAuditReport(await simulateAudit(GAD, () => ''))).toMatchObject({ measured: false });
});
