import { expect, it } from 'vitest';
import { CASES, simulateRounds } from '../../../support/simulated-rounds.ts';

it.each([
  ['symmetric, large shift', 120],
  ['skewed, small shift, paired', 120],
  ['7.3% extreme', 300],
])(
  'keeps wrong passes at the boundary under 5%%: %s',
  (name, runCount) => {
    const { passed, covered } = simulateRounds(name, CASES[name].shift, runCount);
    expect(passed).toBeLessThanOrEqual(0.05);
    expect(covered).toBeGreaterThanOrEqual(0.95);
  },
  60_000,
);

it.each(['symmetric, no shift', 'very skewed, no shift'])('finds no shift in: %s', (name) => {
  const { significant, covered, trials } = simulateRounds(name, null, 150);
  expect(significant).toBeLessThanOrEqual(0.05);
  expect(covered).toBeGreaterThanOrEqual(0.95);
  expect(trials).toBeLessThan(100);
});
