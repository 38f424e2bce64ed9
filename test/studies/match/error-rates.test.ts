import { beforeAll, describe, expect, test } from 'vitest';
import { decideUse } from '../../../src/studies/match/analysis/checks.ts';
import { noShared } from '../../support/shared.ts';
import { matchHalves, PLANTED_FAULTS } from './simulation.ts';
import { drawPeople, getStatuses, matchRecords, readNhanesRecords } from './support.ts';

const countSeeds = (count, isCounted) =>
  Array.from({ length: count }, (_, seed) => isCounted(seed)).filter(Boolean).length;

test('a mean just outside the margin seldom passes', () => {
  const passCount = countSeeds(100, (seed) => {
    const [synthetic, people] = [
      drawPeople(400, seed, { shift: 0.21, gap: 0 }),
      drawPeople(400, -1 - seed, { gap: 0 }),
    ];
    return (
      matchRecords(synthetic, people, { columns: ['score'] }).uses.means.status === 'equivalent'
    );
  });
  expect(passCount).toBeLessThanOrEqual(5);
}, 60_000);

test('gaps have an error budget of their own, whatever the number of groups', () => {
  const createCheck = (extra) => ({
    figure: 'mean',
    value: 0.8,
    ci: [0.1, 1.5],
    limits: [-0.6, 0.6],
    p: 0.025,
    status: 'inconclusive',
    ...extra,
  });
  const checks = [createCheck(), createCheck(), createCheck({ pattern: null })];
  decideUse('subgroups', checks);
  expect(checks.map(({ status }) => status)).toEqual(['inconclusive', 'inconclusive', 'different']);
});

describe.skipIf(noShared)('random halves of NHANES', () => {
  let people;
  beforeAll(async () => (people = await readNhanesRecords()));

  test('are seldom flagged', () => {
    const isFlagged = (seed) =>
      Object.values(getStatuses(matchHalves(people, seed, { weight: 'weight' }))).includes(
        'different',
      );
    expect(countSeeds(34, isFlagged)).toBeLessThanOrEqual(2);
  }, 120_000);

  test.each(Object.entries(PLANTED_FAULTS))(
    'show a planted %s',
    (_, [use, plant]) => {
      expect(
        countSeeds(
          10,
          (seed) => matchHalves(people, seed, { plant }).uses[use].status === 'different',
        ),
      ).toBeGreaterThanOrEqual(7);
    },
    60_000,
  );
});
