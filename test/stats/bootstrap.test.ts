import { mean, sampleVariance } from 'simple-statistics';
import { describe, expect, test } from 'vitest';
import {
  bootstrapShift,
  createCountResampler,
  getStudentizedInterval,
} from '../../src/stats/bootstrap.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import { createStrata, testShift } from '../../src/stats/two-samples.ts';
import { DESIGNS, SHAPES, simulateTotals, getTrueValues } from '../support/simulated-totals.ts';

test.each([[[30, 60, 10]], [[30_000, 69_995, 5]]])(
  'resampled counts are multinomial: %j',
  (counts) => {
    const size = counts[0] + counts[1] + counts[2];
    const draw = createCountResampler(counts, createSeededRandom('counts'));
    const draws = Array.from({ length: 4000 }, () => [...draw()]);
    expect(draws.every(([x, y, z]) => x + y + z === size)).toBe(true);
    counts.forEach((count, index) => {
      const drawn = draws.map((each) => each[index]);
      const variance = count * (1 - count / size);
      expect(Math.abs(mean(drawn) - count)).toBeLessThan(4 * Math.sqrt(variance / 4000));
      expect(sampleVariance(drawn) / variance).toBeCloseTo(1, 0.7);
    });
  },
);

test('an interval is finite when most resamples have no variance', () => {
  const samples = { first: Array(100).fill(0), second: [...Array(99).fill(0), 5], personas: null };
  const { shift, d } = bootstrapShift(createStrata(samples), 1999, createSeededRandom('rare'));
  expect(getStudentizedInterval(shift)).toEqual([expect.closeTo(-0.05), expect.closeTo(0.15)]);
  expect(getStudentizedInterval(d)).toBe(null);
});

// A bootstrap of B resamples covers as often with B = 39 as with 1,999, only with more noise in
// each interval, so the time goes into more runs. bench/coverage has every shape and design.
describe.each(['independent', 'a new persona each trial', '50 personas', '5 personas'])(
  'at 100 trials, %s',
  (designName) => {
    const design = DESIGNS[designName];
    const simulateRuns = (shapeName, runs, each) => {
      const random = createSeededRandom(designName, shapeName);
      return Array.from({ length: runs }, () =>
        each(simulateTotals(SHAPES[shapeName], design, 100, random), random),
      );
    };

    test.each(['symmetric, large shift', 'skewed, large shift'])('intervals cover: %s', (shape) => {
      const truth = getTrueValues(SHAPES[shape], design);
      const covered = simulateRuns(shape, 1500, (samples, random) => {
        const bootstrap = bootstrapShift(createStrata(samples), 39, random);
        return ['shift', 'd'].map((name) => {
          const [low, high] = getStudentizedInterval(bootstrap[name]);
          return Number(low <= truth[name] && truth[name] <= high);
        });
      });
      for (const statistic of [0, 1]) {
        const coverage = mean(covered.map((each) => each[statistic]));
        expect(coverage).toBeGreaterThanOrEqual(0.93);
        expect(coverage).toBeLessThanOrEqual(0.97);
      }
    });

    test.each(['symmetric, no shift', 'skewed, no shift'])('few false alarms: %s', (shape) => {
      const rate = mean(
        simulateRuns(shape, 3000, (samples) => Number(testShift(samples).p < 0.05)),
      );
      expect(rate).toBeLessThanOrEqual(0.06);
      expect(rate).toBeGreaterThan(0.035);
    });
  },
);
