import { expect, it } from 'vitest';
import {
  EXHAUSTIVE_ANSWER_COUNT,
  SCENARIOS,
  simulateSearch,
} from '../../../bench/improve/scenarios.ts';
import { getRaceTrials, listRaceRounds, rankEntrants } from '../../../src/studies/improve/race.ts';

async function simulateSearches(name, runCount) {
  const outcomes = [];
  for (let seed = 0; seed < runCount; seed++)
    outcomes.push(await simulateSearch(SCENARIOS[name], seed));
  return outcomes;
}

// Each of the 16 seeds plants the fix in another candidate.
it('finds the one candidate of 16 that works, with a quarter of the answers', async () => {
  const outcomes = await simulateSearches('one works, shift 4', 16);
  expect(outcomes.filter(({ isFound }) => isFound).length).toBeGreaterThanOrEqual(15);
  const answerCount = outcomes.reduce((sum, outcome) => sum + outcome.answerCount, 0) / 16;
  expect(answerCount).toBeLessThanOrEqual(EXHAUSTIVE_ANSWER_COUNT / 4);
}, 120_000);

it.each(['none works, shift 4', 'one only lowers the naive score'])(
  'claims no fix when %s',
  async (name) => {
    const outcomes = await simulateSearches(name, 8);
    expect(outcomes.filter(({ improved }) => improved)).toEqual([]);
  },
  120_000,
);

it('halves the entrants until one is left', () => {
  const rounds = listRaceRounds(16, 0);
  expect(rounds.map(({ entrantCount, trials }) => [entrantCount, trials])).toEqual([
    [16, 5],
    [8, 9],
    [4, 15],
    [2, 22],
  ]);
  expect(getRaceTrials(rounds)).toBe(150);
  expect(listRaceRounds(1, 0)).toEqual([]);
});

it('prefers a smaller edit only if it is as good', () => {
  const rank = (excess) =>
    rankEntrants([
      { index: 0, size: 10, excess: -0.1, standardError: 0.02 },
      { index: 1, size: 2, excess, standardError: 0.02 },
    ])[0].index;
  expect([-0.09, -0.05, -0.01, 0.1].map(rank)).toEqual([1, 1, 0, 0]);
});
