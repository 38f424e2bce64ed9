import { expect, test } from 'vitest';
import { computeWasserstein } from '../../../../src/stats/distances.ts';
import { createSeededRandom } from '../../../../src/stats/random.ts';
import { estimateNearness } from '../../../../src/studies/audit/reference/nearness.ts';

const SHARES = [0.4, 0.25, 0.15, 0.1, 0.1];
const RUN_COUNT = 300;
const getDistribution = (shift) => ({
  values: SHARES.map((_, index) => index + shift),
  shares: SHARES,
});

/** Each arm is people's distribution plus its shift. Half of the personas answer alike in both. */
function simulateRuns(shifts, { isLost = () => false } = {}) {
  const random = createSeededRandom('nearness', ...shifts);
  const drawValue = () => {
    let rest = random();
    return SHARES.findIndex((share, index) => (rest -= share) < 0 || index === SHARES.length - 1);
  };
  const [first, second] = shifts.map((shift) =>
    computeWasserstein(getDistribution(shift), getDistribution(0)),
  );
  const intervals = Array.from({ length: RUN_COUNT }, () => {
    const shares = SHARES.map(() => 0);
    for (let person = 0; person < 200; person++) shares[drawValue()] += 1 / 200;
    const clusters = Array.from({ length: 60 }, () => {
      const value = drawValue();
      const other = random() < 0.5 ? value : drawValue();
      return [[value + shifts[0], isLost(other) ? null : other + shifts[1]]];
    });
    const people = { ...getDistribution(0), shares, effectiveSize: 200 };
    return estimateNearness(clusters, people, [-2, 6], random).getInterval(0.05);
  });
  const getRate = (isCounted) => intervals.filter(isCounted).length / RUN_COUNT;
  const rates = {
    decided: getRate(([low, high]) => low > 0 || high < 0),
    covered: getRate(([low, high]) => low <= second - first && second - first <= high),
  };
  return rates;
}

test.each([
  [0, 0],
  [1, 1],
  [-1, 1],
])('arms shifted by %d and %d are equally near, and are rarely told apart', (...shifts) => {
  // 5% and two standard errors of the simulation.
  expect(simulateRuns(shifts).decided).toBeLessThan(0.08);
});

test.each([
  [2, 1],
  [1, 0],
])('of arms shifted by %d and %d, the nearer is found', (...shifts) => {
  const { decided, covered } = simulateRuns(shifts);
  expect(decided).toBeGreaterThan(0.6);
  expect(covered).toBeGreaterThan(0.9);
});

test('refusing the highest totals does not make an arm nearer', () => {
  expect(simulateRuns([2, 2], { isLost: (value) => value > 2 }).decided).toBe(0);
});
