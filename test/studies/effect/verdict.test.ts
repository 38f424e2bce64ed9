import * as fc from 'fast-check';
import { beforeEach, expect, test } from 'vitest';
import { METRICS, TESTED_METRICS } from '../../../src/studies/effect/analysis/report.ts';
import { decideVerdict } from '../../../src/studies/effect/analysis/verdict.ts';
import { createEffectDocument } from '../../../src/studies/effect/document/document.ts';
import { createEffectReport } from '../../../src/studies/effect/report/create-report.ts';
import { createVerdict } from '../../../src/studies/effect/report/verdict.ts';
import {
  createDatasetKeys,
  loadEffectStudy,
  createRater,
  simulateEffect,
} from '../../support/simulated-effect.ts';

let study;
let baseReport;
beforeEach(async () => {
  study ??= await loadEffectStudy(createDatasetKeys(', sample: 40'));
  baseReport ??= createEffectReport(simulateEffect(study, createRater(1.5)), { quick: true });
});

/** `z` is the gain in standard errors. The interval excludes 0 from 2, and it is significant from 3. */
const createGain = (z) => ({
  value: z / 20,
  ci: [(z - 1.96) / 20, (z + 1.96) / 20],
  p: 0.5,
  significant: Math.abs(z) >= 3,
});
const createGains = (zs) =>
  Object.fromEntries(METRICS.map((metric) => [metric, createGain(zs[metric] ?? 0)]));

function createResult({ zs, before = 0.5, after = 0.5, n = 400, clusterCount = 50 }, index = 0) {
  const [result] = baseReport.models;
  return {
    ...result,
    model: `m${index}`,
    without: { ...result.without, n, quadraticKappa: before },
    with: { ...result.with, n, quadraticKappa: after },
    gains: createGains(zs),
    clusters: { count: clusterCount, persons: 'annotator' },
  };
}

function createReport(results, meanZs, share = 0.3) {
  const models = results.map(createResult);
  const pool = { ...models[0], models: models.map(({ model }) => model) };
  const overall = models.length > 1 ? [{ ...pool, gains: createGains(meanZs) }] : [];
  const targets = baseReport.targets.map((own) => ({
    ...own,
    table: { ...own.table, marginalR2: share },
  }));
  const figures = { ...baseReport, models, overall, targets };
  return { ...figures, verdict: createVerdict(figures, decideVerdict(figures)) };
}

test.each([
  [
    'an interval above 0 that is not significant',
    { zs: { mae: 2.5 } },
    'no-effect-found',
    /was confirmed.*Better by the 95% interval.*: MAE/,
  ],
  [
    'a gain in macro F1 alone',
    { zs: { macroF1: 5 } },
    'no-effect-found',
    /was confirmed.*macro F1 does not count/,
  ],
  [
    'a loss in macro F1 alone',
    { zs: { macroF1: -5 } },
    'no-effect-found',
    /macro F1 does not count/,
  ],
  [
    'a gain in kappa and an error that is higher',
    { zs: { kappa: 4, mae: -2.5 } },
    'mixed',
    /Worse by the 95% interval.*: MAE/,
  ],
  [
    'an R² that rises as predictions reverse',
    { zs: { r2: 4 }, after: -0.01 },
    'no-effect-found',
    /R² does not count/,
  ],
  [
    'an R² that falls as predictions stop being reversed',
    { zs: { r2: -4, mae: 4 }, before: -0.5 },
    'helps',
    /R² does not count/,
  ],
])('%s', (_, result, kind, text) => {
  expect(createReport([result]).verdict).toMatchObject({ kind, text: expect.stringMatching(text) });
});

test('the headline quotes a gain on the side of the verdict', () => {
  const report = createReport([{ zs: { r2: 5, kappa: -4 }, after: -0.5 }]);
  expect(createEffectDocument(report).headline).toMatch(/^The persona hurts: Kappa gain [-−]0.20/);
});

test('a verdict never says more than its table', async () => {
  const zs = fc.record(
    Object.fromEntries(
      TESTED_METRICS.map((metric) => [
        metric,
        fc.constantFrom(0, 0, 0, 0, 1, -1, 2.5, -2.5, 4, -4),
      ]),
    ),
  );
  const direction = fc.constantFrom(0.5, 0.5, -0.3);
  const results = fc.array(fc.record({ zs, before: direction, after: direction }), {
    minLength: 1,
    maxLength: 3,
  });
  const kinds = new Set();
  const property = fc.property(results, zs, fc.constantFrom(0.02, 0.3), (...parts) => {
    const report = createReport(...parts);
    const { kind, text, leadingGain } = report.verdict;
    const rows = [...report.models, ...report.overall].map(({ gains }) => gains);
    const listGains = (row, metrics = TESTED_METRICS) => metrics.map((metric) => row[metric]);
    // These three have one direction whatever the predictions are.
    const listDirected = (row) => listGains(row, ['mae', 'kappa', 'quadraticKappa']);
    const isOnSide =
      (sign) =>
      ({ ci }) =>
        ci.every((end) => Math.sign(end) === sign);
    const createSupportTest = (sign) => (row) =>
      listGains(row).some((gain) => gain.significant && isOnSide(sign)(gain)) &&
      !listDirected(row).some(isOnSide(-sign));
    kinds.add(kind);

    if (kind === 'helps' || kind === 'hurts') {
      const sign = kind === 'helps' ? 1 : -1;
      expect(rows.some(createSupportTest(sign))).toBe(true);
      expect(
        rows.flatMap(listDirected).some((gain) => gain.significant && isOnSide(-sign)(gain)),
      ).toBe(false);
      if (/^[^.]*(ratings|worse)\./.test(text))
        expect(rows.slice(0, report.models.length).every(createSupportTest(sign))).toBe(true);
      if (leadingGain) expect(leadingGain.significant && isOnSide(sign)(leadingGain)).toBe(true);
    }
    const allGains = rows.flatMap((row) => listGains(row));
    if (kind === 'mixed') expect([1, -1].every((sign) => allGains.some(isOnSide(sign)))).toBe(true);
    if (kind === 'no-effect-found')
      expect(rows.flatMap(listDirected).some(({ significant }) => significant)).toBe(false);
    if (text.includes('No gain from the persona was found'))
      expect(allGains.some(isOnSide(1))).toBe(false);
    if (text.includes('little to gain')) expect(kind).toBe('no-effect-found');
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(kinds.size).toBe(4);
});

test('a run with no valid reply has no verdict', () => {
  const report = createEffectReport(simulateEffect(study, () => ''));
  expect(report).toMatchObject({ complete: true, measured: false, verdict: { kind: 'no-data' } });
  expect(createEffectDocument(report).headline).toBe('Nothing was measured');
});

test('a verdict names a model for which nothing was measured', () => {
  const { verdict } = createReport([{ zs: { mae: 4 } }, { zs: {}, n: 0 }], {});
  expect(verdict.text).toContain('Nothing was measured in 1 other comparison, of m1');
});
