import { expect, test } from 'vitest';
import { runUnequalVarianceAnova } from '../../src/stats/anova.ts';
import { computeHistogram } from '../../src/stats/histogram.ts';
import { estimateMean } from '../../src/stats/t-test.ts';
import { getNewcombeInterval, getWilsonInterval } from '../../src/stats/wilson-interval.ts';

const closeToAll = (...values) => values.map((value) => expect.closeTo(value, 10));

test("Wilson's interval", () => {
  // scipy.stats.binomtest(7, 40).proportion_ci(method='wilson'), and (0, 100)
  expect(getWilsonInterval(7, 40)).toEqual(closeToAll(0.08745413746035918, 0.3194999033178771));
  expect(getWilsonInterval(0, 100)).toEqual([0, ...closeToAll(0.03699349820698568)]);
});

test("Newcombe's interval", () => {
  // statsmodels: confint_proportions_2indep(56, 70, 48, 80, method='newcomb')
  expect(getNewcombeInterval({ successes: 48, n: 80 }, { successes: 56, n: 70 })).toEqual(
    closeToAll(0.05243147240236498, 0.33387265403690614),
  );
});

test("Brown and Forsythe's test", () => {
  const a = [14, 12, 15, 13, 17, 11, 14, 16, 13, 15];
  const b = [9, 11, 7, 12, 8, 10, 13, 6];
  const c = [12, 12, 11, 13, 14, 8, 15, 12, 10, 11];
  const p = (...groups) => runUnequalVarianceAnova(groups.map(estimateMean));
  // statsmodels: anova_oneway([a, b, c], use_var='bf').pvalue, and with [12] * 6 for b
  expect(p(a, b, c)).toBeCloseTo(0.0009617183328826986, 12);
  expect(p(a, Array(6).fill(12), c)).toBeCloseTo(0.014548880726451318, 12);
  expect(p([1, 3], [0, 4])).toBe(1);
  expect(p([1, 1], [2, 2])).toBe(null);
});

test('a histogram of values on a grid has no false spikes', () => {
  const grid = Array.from({ length: 100 }, (_, index) => 4 + index / 100);
  expect(computeHistogram(grid, 30).map(({ count }) => count)).toEqual(Array(25).fill(4));
  expect(computeHistogram([2, 2], 30)).toEqual([{ from: 2, to: 2, count: 2 }]);
  expect(computeHistogram([], 30)).toEqual([]);
});
