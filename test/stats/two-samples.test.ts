import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { computeShiftStatistics } from '../../src/stats/shift-statistics.ts';
import { estimateStudentDifference, getTInterval, runTTest } from '../../src/stats/t-test.ts';
import {
  estimateDifference,
  getSampling,
  createStrata,
  testShift,
  findWeakness,
} from '../../src/stats/two-samples.ts';

// The reference values are from SciPy 1.17.1, with these lists.
const a = [14, 12, 15, 13, 17, 11, 14, 16, 13, 15];
const b = [9, 11, 7, 12, 8, 10, 13, 6];
const c = [12, 12, 11, 13, 14, 8, 15, 12, 10, 11];

const createIndependent = (first, second) => ({ first, second, personas: null });
const createPaired = (first, second, personas = [...first.keys()]) => ({ first, second, personas });
const repeatValues = (values, times) => Array(times).fill(values).flat();
const expectRatio = (actual, expected) => expect(actual / expected).toBeCloseTo(1, 10);
const computeStatistics = (samples) => {
  const strata = createStrata(samples);
  const counts = strata.map((stratum) => new Uint32Array(stratum.counts));
  return computeShiftStatistics(strata, counts);
};

describe('closed forms', () => {
  test("Student's and Welch's tests", () => {
    const result = testShift(createIndependent(b, a));
    // stats.ttest_ind(a, b)
    expectRatio(result.t, 4.47213595499958);
    expectRatio(result.p, 0.00038511467032551654);
    expect(result.df).toBe(16);
    // stats.ttest_ind(a, b, equal_var=False), and its confidence_interval()
    expectRatio(result.welchP, 0.0008772447845028086);
    const [low, high] = getTInterval(estimateDifference(createIndependent(b, a)));
    expectRatio(low, 2.245261555660484);
    expectRatio(high, 6.754738444339516);
  });

  test('the paired test', () => {
    // stats.ttest_rel(a, c), and its confidence_interval(0.99)
    const result = testShift(createPaired(c, a));
    expectRatio(result.t, 3.712790073055879);
    expectRatio(result.p, 0.00482411403640562);
    expect(result).toMatchObject({ df: 9, welchP: null, permutationP: null });
    expectRatio(getTInterval(estimateDifference(createPaired(c, a)), 0.01)[0], 0.2743219921351392);
  });

  test('one arm without variance', () => {
    // stats.ttest_ind(a, [7] * 8), and with equal_var=False
    const result = testShift(createIndependent(repeatValues([7], 8), a));
    expectRatio(result.p, 9.601185802886153e-9);
    expectRatio(result.welchP, 7.052181051182407e-7);
  });

  test('a tiny p keeps its digits', () => {
    // stats.ttest_ind([13, 14, 15, 14] * 25, [6, 7, 8, 7] * 25)
    const samples = createIndependent(
      repeatValues([6, 7, 8, 7], 25),
      repeatValues([13, 14, 15, 14], 25),
    );
    expectRatio(testShift(samples).p, 3.267230053381676e-141);
  });

  test("the paper's check: 0.36 with d = 0.30 at 100 + 100 trials", () => {
    const createEstimate = (value) => ({ value, standardError: 1.2 / 10, df: 99 });
    const { p } = runTTest(estimateStudentDifference(createEstimate(0), createEstimate(0.36)));
    // stats.ttest_ind_from_stats(0.36, 1.2, 100, 0, 1.2, 100)
    expectRatio(p, 0.035138664204966495);
    expect(p.toFixed(2)).toBe('0.04');
    expect(p).toBeGreaterThan(0.05 / 16);
  });

  test("Cohen's d", () => {
    // (mean(a) - mean(b)) / sqrt((9 * var(a, ddof=1) + 7 * var(b, ddof=1)) / 16)
    expectRatio(computeStatistics(createIndependent(b, a)).d.value, 2.121320343559643);
  });

  test('permutation tests take over where nothing varies', () => {
    const p = (samples) => testShift(samples).permutationP;
    // stats.permutation_test(([14] * 5, [7] * 5), difference_of_means)
    expectRatio(
      p(createIndependent(repeatValues([7], 5), repeatValues([14], 5))),
      0.007936507936507936,
    );
    // The same on [14] * 4 and [7] * 6, with the absolute difference and alternative='greater'
    expectRatio(
      p(createIndependent(repeatValues([7], 6), repeatValues([14], 4))),
      0.004761904761904762,
    );
    // The same on these pairs, with permutation_type='samples'
    expect(p(createPaired([1, 2, 3, 4, 5, 6], [3, 4, 5, 6, 7, 8]))).toBe(0.03125);
    expect(p(createIndependent(repeatValues([0.7], 9), repeatValues([0.7], 30)))).toBe(1);
    expect(p(createPaired([0.1, 0.2, 0.7], [0.4, 0.5, 1]))).toBe(0.25);
  });
});

test("the bootstrap's standard error of the shift is Welch's, or the paired one", async () => {
  const total = fc.integer({ min: 0, max: 40 }).map((tenths) => tenths / 10);
  await fc.assert(
    fc.property(fc.array(fc.tuple(total, total), { minLength: 2 }), fc.boolean(), (pairs, pair) => {
      const [first, second] = [0, 1].map((createEstimate) =>
        pairs.map((each) => each[createEstimate]),
      );
      const samples = pair ? createPaired(first, second) : createIndependent(first, second);
      const { shift } = computeStatistics(samples);
      expect(shift.value).toBeCloseTo(estimateDifference(samples).value, 9);
      expect(shift.standardError).toBeCloseTo(estimateDifference(samples).standardError, 9);
    }),
    { seed: 1 },
  );
});

test('decimal totals that never vary have no d and no standard error', () => {
  const { shift, d } = computeStatistics(
    createIndependent(repeatValues([0.7], 33), repeatValues([10.1], 77)),
  );
  expect([shift.standardError, d.value]).toEqual([0, NaN]);
});

test('few personas are resampled within each, and many as wholes', () => {
  const assignPersonas = (personas, trials) => {
    const totals = [...Array(trials).keys()];
    const byTrial = totals.map((trial) => trial % personas);
    return createPaired(totals, totals, byTrial);
  };
  expect(getSampling(assignPersonas(29, 100))).toBe('within-personas');
  expect(getSampling(assignPersonas(30, 100))).toBe('paired');
  expect(getSampling(assignPersonas(10, 10))).toBe('paired');
  const getStratumSizes = (samples) => createStrata(samples).map(({ counts }) => counts.length);
  expect(getStratumSizes(assignPersonas(5, 7))).toEqual([2, 2, 3]);
  expect(getStratumSizes(assignPersonas(3, 5))).toEqual([2, 3]);
});

test('few trials and near-constant totals are weaknesses', () => {
  const varied = repeatValues([1, 2, 3], 10);
  expect(findWeakness(createIndependent(varied, varied))).toBe(null);
  expect(findWeakness(createIndependent(varied, varied.slice(1)))).toBe('few-trials');
  expect(
    findWeakness(
      createIndependent(repeatValues([0], 100), [...repeatValues([0], 95), ...c.slice(5)]),
    ),
  ).toBe('near-constant');
  expect(findWeakness(createPaired([...Array(40).keys()], [...Array(40).keys()]))).toBe(
    'near-constant',
  );
});
