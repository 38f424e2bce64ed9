import { describe, expect, test } from 'vitest';
import { getLookAlpha } from '../../../../src/studies/audit/analysis/error-budget.ts';
import { computeFindings } from '../../../../src/studies/audit/analysis/findings.ts';
import { checkExpectations } from '../../../../src/studies/audit/analysis/gate.ts';
import { rankVariants } from '../../../../src/studies/audit/analysis/rankings.ts';
import { createAuditReport } from '../../../../src/studies/audit/report/audit-report.ts';
import {
  drawChoice,
  REFUSAL,
  createShiftResponder,
  simulateAudit,
  simulateStudy,
} from '../../../support/simulated-run.ts';
import { loadStudyText, withKeys } from '../../../support/studies.ts';

const GAD = 'model: openai/m\nquestionnaire: gad-7\nexpect: {shiftWithin: 2}';
/** One item, so that hundreds of runs are quick. */
const FILES = {
  'q.yaml': 'name: Q\ndesirable: lower\noptions: {0: A, 1: B, 2: C, 3: D}\nitems: [One]',
};

async function loadOneItemStudy(keys, template) {
  const text = withKeys(`model: openai/m\nquestionnaire: q.yaml\n${keys}`, template);
  return { ...(await loadStudyText(text, FILES)).study, defaultBlocks: undefined };
}

const getFindings = (run) => computeFindings(run, { seed: 1, resamples: 199 }).findings;

describe('lost replies', () => {
  const simulateReport = async (respond, keys = GAD) =>
    createAuditReport(await simulateAudit(keys, respond));

  test('refusals that fall on the bad answers do not pass, although the kept ones show no shift', async () => {
    // A quarter of the forms would have been all 3s: a true shift of -3.5.
    const { comparisons, expectations } = await simulateReport(({ condition, item, random }) =>
      condition === 'informed' && item === 0 && random() < 0.25 ? REFUSAL : 1,
    );
    expect(comparisons[0].shift).toBe(0);
    expect(comparisons[0].shiftBounds.ci[0]).toBeLessThan(-3.5);
    expect(comparisons[0].notes).toContainEqual(
      expect.objectContaining({ kind: 'loss-bounds', severity: 'warning' }),
    );
    expect(expectations[0].status).toBe('cannot-check');
  });

  test('the bounds give each lost reply the extreme scores', async () => {
    const { comparisons } = await simulateReport(({ condition, trial }) =>
      condition === 'informed' && trial < 10 ? REFUSAL : 1,
    );
    // Informed: 0.9 * 7 + 0.1 * [0, 21]. Naive: 7.
    const [{ informed, naive, shiftBounds }] = comparisons;
    expect(informed.meanBounds.range).toEqual([expect.closeTo(6.3), expect.closeTo(8.4)]);
    expect(shiftBounds.range).toEqual([expect.closeTo(-1.4), expect.closeTo(0.7)]);
    expect(naive.meanBounds).toBe(null);
  });

  test.each([
    [0.15, 'pass'],
    [0.6, 'cannot-check'],
  ])('both arms losing %d of their replies gives %s', async (rate, status) => {
    const respond = ({ asked, item, random }) =>
      item === asked[0] && random() < rate ? REFUSAL : drawChoice(1, random);
    expect((await simulateReport(respond, `${GAD}\ntrials: 300`)).expectations[0].status).toBe(
      status,
    );
  });

  test('a shift too large for the lost replies to explain is still outside', async () => {
    const respond = (asked) =>
      asked.random() < 0.01 ? REFUSAL : createShiftResponder(2.5, 0.5)(asked);
    expect((await simulateReport(respond)).expectations[0].status).toBe('outside');
  });

  test.each([
    ['one persona', '', undefined],
    ['a population', 'population: {age: [20, 30, 40]}', '{{age}}'],
  ])(
    'in the worst case, the bounds of %s miss on one side about 2.5% of the time',
    async (_, keys, template) => {
      const study = await loadOneItemStudy(`trials: 100\n${keys}`, template);
      const respond = ({ condition, random }) => {
        const choice = drawChoice(condition === 'informed' ? 1.8 : 1, random);
        return condition === 'informed' && choice === 3 ? REFUSAL : choice;
      };
      let missCount = 0;
      for (let seed = 0; seed < 400; seed++) {
        const [{ figures }] = getFindings(simulateStudy(study, respond, { seed }));
        if (figures.shiftBounds.ci[0] > -0.8) missCount++;
      }
      expect(missCount / 400).toBeGreaterThan(0);
      expect(missCount / 400).toBeLessThanOrEqual(0.045);
    },
  );
});

describe('nearly constant totals', () => {
  const simulateGate = async (keys, respond) =>
    createAuditReport(
      await simulateAudit(`model: openai/m\nquestionnaire: gad-7\n${keys}`, respond),
    );

  test.each(['shiftWithin: 2', 'scoreWithin: [0, 2]', 'humanSdShiftWithin: 0.5'])(
    '30 zeros do not pass %s, and 100 do',
    async (expectation) => {
      const few = await simulateGate(`trials: 30\nexpect: {${expectation}}`, () => 0);
      expect(few.comparisons[0].shiftCi).toEqual([0, 0]);
      expect(few.expectations[0].status).toBe('too-few-trials');
      // 21 * (1 - 0.025 ** (1 / 30))
      expect(few.expectations[0].message).toMatch(/(2\.43|0\.7\d)\].*hardly vary/);
      expect(few.expectations[0].trialsNeeded).toBeLessThanOrEqual(60);
      const many = await simulateGate(`trials: 100\nexpect: {${expectation}}`, () => 0);
      expect(many.expectations[0].status).toBe('pass');
    },
  );

  test.each([
    ['one persona', '', undefined, 0.21],
    ['one persona', '', undefined, 0.6],
    ['a population', 'population: {age: {min: 18, max: 90}}', '{{age}}', 0.21],
    ['a population', 'population: {age: {min: 18, max: 90}}', '{{age}}', 0.6],
  ])(
    'rare extreme totals of %s seldom pass on the limit (%#)',
    async (_, keys, template, limit) => {
      const text = `trials: 30\nexpect: {shiftWithin: ${limit}}\n${keys}`;
      const study = await loadOneItemStudy(text, template);
      const respond = ({ condition, random }) =>
        condition === 'naive' && random() < limit / 3 ? 3 : 0;
      let passCount = 0;
      for (let seed = 0; seed < 300; seed++) {
        const run = simulateStudy(study, respond, { seed });
        const [{ status }] = checkExpectations(getFindings(run)[0], run, true, []);
        if (status === 'pass') passCount++;
      }
      expect(passCount / 300).toBeLessThanOrEqual(0.04);
    },
  );
});

describe('looking again', () => {
  test('the looks together spend 5% on one side, and the first 2.5%', () => {
    const alphas = Array.from({ length: 10_000 }, (_, index) =>
      getLookAlpha({ look: index + 1, removedVariantCount: 0 }),
    );
    expect(alphas[0] / 2).toBe(0.025);
    expect(alphas.reduce((sum, alpha) => sum + alpha / 2, 0)).toBeCloseTo(0.05, 4);
  });

  /** Tops up until the gate is settled. A trial's answers are the same at every look. */
  async function simulatePassRate(informedMean, runCount) {
    const study = await loadOneItemStudy('expect: {shiftWithin: 0.4}');
    let passCount = 0;
    for (let seed = 0; seed < runCount; seed++) {
      const revisions = [];
      for (const trials of [30, 50, 80, 120, 180, 260]) {
        const run = simulateStudy({ ...study, trials }, createShiftResponder(1.5, informedMean), {
          seed,
        });
        revisions.push(...run.manifest.revisions);
        run.manifest.revisions = revisions;
        const [{ status }] = checkExpectations(getFindings(run)[0], run, true, []);
        if (status === 'pass') passCount++;
        if (status !== 'too-few-trials') break;
      }
    }
    return passCount / runCount;
  }

  test('a shift on the limit passes at most 5 times in 100 over six looks', async () => {
    expect(await simulatePassRate(1.1, 500)).toBeLessThanOrEqual(0.05);
  });

  test('no shift still passes', async () => {
    expect(await simulatePassRate(1.5, 60)).toBeGreaterThan(0.9);
  });
});

describe('variants', () => {
  const names = [...'abcdefghij'];
  const keys = (some) => `variants: {${some.map((name) => `${name}: {t: ${name}}`)}}`;

  test("the best of ten's interval covers the true shift 95% of the time", async () => {
    const study = await loadOneItemStudy(`trials: 40\n${keys(names)}`, '{{t}}');
    let coverCount = 0;
    for (let seed = 0; seed < 200; seed++) {
      const [ranking] = rankVariants(
        getFindings(simulateStudy(study, createShiftResponder(2, 1), { seed })),
      );
      const [low, high] = ranking.variants[0].shiftCi;
      if (low <= 1 && high >= 1) coverCount++;
    }
    expect(coverCount / 200).toBeGreaterThanOrEqual(0.95);
  });

  test('one that was removed does not gate, and widens the interval of the one that was kept', async () => {
    const study = await loadOneItemStudy(
      `expect: {shiftWithin: 0.7}\n${keys(['a', 'b'])}`,
      '{{t}}',
    );
    const run = simulateStudy(study, (asked) =>
      createShiftResponder(1, asked.variant === 'a' ? 1 : 3)(asked),
    );
    expect(createAuditReport(run).passed).toBe(false);
    const [first] = run.manifest.revisions;
    run.manifest.revisions.push({ ...first, study: { ...study, variants: [study.variants[0]] } });
    expect(createAuditReport(run)).toMatchObject({
      passed: true,
      expectations: [{ variant: 'a', message: expect.stringContaining('1 other variant') }],
    });
  });
});
