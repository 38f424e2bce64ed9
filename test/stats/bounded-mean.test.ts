import * as fc from 'fast-check';
import { mean } from 'simple-statistics';
import { expect, it } from 'vitest';
import {
  getBoundedDifferenceInterval,
  getBoundedMeanInterval,
} from '../../src/stats/bounded-mean.ts';

const first = [0, 0, 1, 1, 1, 2, 3, 5, 5, 9];
const second = [4, 6, 6, 7, 8, 8, 9, 12];
const approximate = (values) => values.map((value) => expect.closeTo(value, 4));

// R, with c = qnorm(0.995)^2 / 2 and f = function(v) v - exp(mean(log(v - x)) - c / length(x)):
// the upper bound is min(f(21), optimize(f, c(21, 1e5))$objective), and two samples share c.
it('matches R', () => {
  expect(getBoundedMeanInterval(first, [0, 21], 0.01)).toEqual(approximate([1.0534357, 8.0335037]));
  expect(getBoundedDifferenceInterval({ first, second, personas: null }, [0, 21], 0.01)).toEqual(
    approximate([-0.75970776, 9.80039199]),
  );
});

it('gives a constant sample the closed form', () => {
  const share = 1 - Math.exp(-(2.5758293 ** 2) / 2 / 25);
  expect(getBoundedMeanInterval(Array(25).fill(7), [0, 21], 0.01)).toEqual(
    approximate([7 - 7 * share, 7 + 14 * share]),
  );
});

it('contains the mean, and stays in the range', async () => {
  const samples = fc.array(fc.integer({ min: 0, max: 21 }), { minLength: 2, maxLength: 60 });
  const property = fc.property(samples, (values) => {
    const [low, high] = getBoundedMeanInterval(values, [0, 21], 0.01);
    return low >= 0 && low <= mean(values) && mean(values) <= high && high <= 21;
  });
  await fc.assert(property, { seed: 1 });
});
