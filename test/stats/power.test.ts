import { expect, it } from 'vitest';
import { getDetectableEffect, getRequiredSampleSize } from '../../src/stats/power.ts';

// R: power.t.test(n, sd = 3.5, power = 0.8, sig.level = alpha, type, tol = 1e-12)$delta
it.each([
  [2, 2, 0.05, 19.78721243],
  [2, 1, 0.05, 40.42460953],
  [5, 2, 0.005, 10.77144767],
  [5, 1, 0.05, 5.886990488],
  [25, 2, 0.05, 2.830480657],
  [25, 1, 0.005, 2.785107316],
  [100, 2, 0.05, 1.393485187],
  [100, 2, 0.005, 1.824168647],
  [100, 1, 0.05, 0.9901954245],
  [5000, 2, 0.05, 0.1961298053],
])('finds the effect of n = %i in %i samples at alpha %f', (n, sampleCount, alpha, expected) => {
  const effect = getDetectableEffect(n, { sd: 3.5, sampleCount, alpha, power: 0.8 });
  expect(effect / expected).toBeCloseTo(1, n === 2 ? 3 : 6);
});

// R: power.t.test(delta = effect, sd = 3.5, power, type, tol = 1e-12)$n
it.each([
  [0.2, 2, 0.8, 4808.39939],
  [1, 2, 0.9, 258.3960109],
  [1, 1, 0.8, 98.08684065],
  [2, 2, 0.8, 49.05348773],
  [2, 1, 0.8, 26.02322366],
  [5, 1, 0.8, 6.030849533],
])('finds the size for an effect of %f in %i samples', (effect, sampleCount, power, expected) => {
  const design = { sd: 3.5, sampleCount, alpha: 0.05, power };
  expect(getRequiredSampleSize(effect, design)).toBe(Math.ceil(expected));
});
