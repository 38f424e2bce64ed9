import { describe, expect, test } from 'vitest';
import { SCENARIOS, simulateSearch } from '../../../bench/ablate/scenarios.ts';
import { confirmEffects } from '../../../src/studies/ablate/search/confirm.ts';
import { TRIALS } from '../../../src/studies/ablate/search/design.ts';
import { fitEffectModel } from '../../../src/studies/ablate/search/effect-model.ts';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { estimateMean } from '../../../src/stats/t-test.ts';

const RUN_COUNT = 20;
const simulateRuns = (scenario, effect) =>
  Array.from({ length: RUN_COUNT }, (_, index) => simulateSearch(scenario, 5000 + index, effect));

describe('the search, on 40 segments', { timeout: 60_000 }, () => {
  test.each(Object.entries(SCENARIOS))('finds %s within its budget', (_, scenario) => {
    const runs = simulateRuns(scenario);
    const exact = runs.filter(
      ({ causes, confirmed }) => String(causes.toSorted()) === String(confirmed.toSorted()),
    );
    expect(exact.length).toBeGreaterThanOrEqual(0.9 * RUN_COUNT);
    expect(Math.max(...runs.map(({ trialCount }) => trialCount))).toBeLessThanOrEqual(
      TRIALS.budget,
    );
  });

  test('bounds an effect that it does not suspect', () => {
    const missed = simulateRuns(SCENARIOS['one cause'], 1.2).filter(
      ({ confirmed }) => confirmed.length === 0,
    );
    expect(missed.length).toBeGreaterThan(5);
    for (const { maxOtherEffect } of missed) expect(maxOtherEffect).toBeGreaterThan(1.2);
  });
});

test('fitEffectModel gives the coefficients of weighted least squares', () => {
  // The 2 x 2 cell means are 1, 4, 6 and 10, with 2, 2, 2 and 4 values. The closed form for two
  // additive factors leaves the interaction of 1 to the cells in inverse proportion to their sizes.
  const observations = [
    { kept: [false, false], values: [0, 2] },
    { kept: [true, false], values: [3, 5] },
    { kept: [false, true], values: [5, 7] },
    { kept: [true, true], values: [9, 11, 9, 11] },
  ];
  const { terms, coefficients } = fitEffectModel(observations, { minSd: 0.1, minEffectInSds: 1 });
  expect(terms.map(({ members }) => members)).toEqual([[1], [0]]);
  [5 / 7, 39 / 7, 25 / 7].forEach((expected, index) =>
    expect(coefficients[index]).toBeCloseTo(expected, 10),
  );
});

describe('confirmEffects', () => {
  const createEstimates = (...ts) =>
    ts.map((value) => value && { value, standardError: 1, df: 1e6 });

  test('steps down as Holm does, and never confirms an interval that includes 0', () => {
    // The one-sided p values are 0.0013, 0.0139 and 0.0228, then 0.0287.
    expect(confirmEffects(createEstimates(3, 2.2, 2))).toEqual([true, true, true]);
    expect(confirmEffects(createEstimates(2.1, 2.1, 2.1))).toEqual([false, false, false]);
    expect(confirmEffects(createEstimates(1.9))).toEqual([false]);
    expect(confirmEffects(createEstimates(-5, null, 5))).toEqual([false, false, true]);
  });

  test('confirms any of six segments with no effect in at most 5% of runs', () => {
    const random = createSeededRandom('no effects');
    const drawEstimate = () => estimateMean(Array.from({ length: 25 }, () => random() - random()));
    const runs = Array.from({ length: 2000 }, () =>
      confirmEffects(Array.from({ length: 6 }, drawEstimate)),
    );
    // 5% plus two standard errors.
    expect(runs.filter((confirmed) => confirmed.includes(true)).length).toBeLessThanOrEqual(120);
  });
});
