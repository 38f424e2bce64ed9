import { describe, expect, test } from 'vitest';
import { simulateVerdicts } from '../../../bench/effect/simulation.ts';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { analyzeVariance } from '../../../src/studies/variance/analyze.ts';
import { noShared, getSharedPath } from '../../support/shared.ts';
import { toCsv, drawNormal } from '../../support/simulated-effect.ts';
import { createMemoryFiles } from '../../support/tables.ts';

const analyzeRows = (rows, options) =>
  analyzeVariance(
    't.csv',
    { rating: 'y', persona: ['coin'], ...options },
    { files: createMemoryFiles(toCsv([Object.keys(rows[0]), ...rows.map(Object.values)])) },
  );

/** Every person rates every text, and those with heads rate 2 points higher. */
function createRows(personCount, textCount, getColumns) {
  const random = createSeededRandom('persons');
  return Array.from({ length: personCount * textCount }, (_, row) => {
    const [person, text] = [row % personCount, Math.floor(row / personCount)];
    const y = (2 * (person % 2) + drawNormal(random)).toFixed(2);
    return { ...getColumns(person, text, row), coin: person % 2 ? 'heads' : 'tails', y };
  });
}

describe('with no annotator named', () => {
  test('four people cannot decide, whatever the number of ratings', async () => {
    const report = await analyzeRows(
      createRows(4, 50, (_, t) => ({ t })),
      { text: 't' },
    );
    expect(report.marginalR2).toBeGreaterThan(0.4);
    expect(report).toMatchObject({
      persons: { source: 'profiles', count: 4 },
      verdict: { level: 'unclear', detail: expect.stringContaining('as few as 4 people') },
    });
  });

  test('many ratings of one text by one profile are by many people', async () => {
    expect(
      await analyzeRows(
        createRows(400, 3, (_, t) => ({ t })),
        { text: 't' },
      ),
    ).toMatchObject({
      persons: { source: 'profiles', count: 400 },
      verdict: { level: 'promising' },
    });
  });

  test('a survey has a person for each row', async () => {
    expect(await analyzeRows(createRows(2000, 1, () => ({})))).toMatchObject({
      persons: { source: 'rows', count: 2000 },
      chance: null,
      verdict: { level: 'promising' },
    });
  });

  test('a column that names people gives the result of naming it', async () => {
    const rows = createRows(40, 10, (person, _, row) => ({ Worker_ID: `w${person}`, t: row >> 1 }));
    expect(
      (
        await analyzeRows(
          rows.map(({ t, coin, y }) => ({ t, coin, y })),
          { text: 't' },
        )
      ).verdict.level,
    ).toBe('unclear');
    for (const annotator of [undefined, 'Worker_ID']) {
      expect(await analyzeRows(rows, { text: 't', annotator })).toMatchObject({
        persons: { column: 'Worker_ID', count: 40 },
        verdict: { level: 'promising' },
      });
    }
  });

  test.each([
    ['names people', (person) => ({ rater: `r${person}` }), 'column'],
    ['names texts', (_, text) => ({ item: text }), 'profiles'],
  ])('a table is no survey if an unused column %s', async (_, getColumns, source) => {
    expect(await analyzeRows(createRows(4, 50, getColumns))).toMatchObject({
      persons: { source, count: 4 },
      verdict: { level: 'unclear' },
    });
  });

  test('a table is no survey if a few profiles repeat and the others never occur', async () => {
    const rows = createRows(4, 50, (person) => ({ age: 20 + 3 * person }));
    expect(await analyzeRows(rows, { numeric: ['age'] })).toMatchObject({
      persons: { source: 'profiles', count: 4 },
      verdict: { level: 'unclear' },
    });
  });

  test("the texts' authors are not taken for their raters", async () => {
    const rows = createRows(4, 50, (_, __, row) => ({ t: row, user: `u${row}` }));
    expect((await analyzeRows(rows, { text: 't' })).persons).toMatchObject({
      source: 'profiles',
      count: 2,
    });
  });
});

test('four named annotators cannot decide either', async () => {
  const rows = createRows(4, 50, (who, t) => ({ who, t }));
  expect((await analyzeRows(rows, { text: 't', annotator: 'who' })).verdict).toMatchObject({
    level: 'unclear',
    reason: 'too-few-persons',
  });
});

describe('simulated raters, with no annotator column', { timeout: 120_000 }, () => {
  test.each([
    [4, 20, 4, [2], 0],
    [10, 20, 5, [2, 3], 0],
    [100, 50, 4, [2, 5, 6], 0.9],
    [600, 0, 0, [2], 0.9],
  ])(
    '%d people and %d texts',
    async (personCount, textCount, ratingsPerText, levelCounts, minPower) => {
      const design = { personCount, textCount, ratingsPerText, levelCounts };
      expect((await simulateVerdicts({ ...design, effect: 0 }, 40)).promising).toBeLessThan(0.08);
      const planted = await simulateVerdicts({ ...design, effect: 2 }, 10);
      expect(planted.promising).toBeGreaterThanOrEqual(minPower);
      expect(planted.promising + planted.unclear).toBeGreaterThan(0.75);
    },
  );
});

describe.skipIf(noShared)('shared tables', () => {
  test.each([{ text: 'text' }, {}])(
    'a random column is not promising, with %j',
    async (options) => {
      const path = getSharedPath('cases', 'tables', '09-random-persona.csv');
      const { verdict } = await analyzeVariance(path, {
        rating: 'rating',
        persona: ['coin'],
        ...options,
      });
      expect(verdict).toMatchObject({ level: 'unclear', reason: 'too-few-persons' });
    },
  );

  test.each([[['discuss_disc', 'pid_x', 'libcpre_self']], [['pid_x']]])(
    '%j explains votes in ANES',
    async (persona) => {
      const path = getSharedPath('data', 'anes-2012-vote.csv');
      expect((await analyzeVariance(path, { rating: 'vote', persona })).verdict.level).toBe(
        'promising',
      );
    },
  );
});
