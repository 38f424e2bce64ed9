import { readFileSync } from 'node:fs';
import { mean } from 'simple-statistics';
import { beforeAll, describe, expect, test } from 'vitest';
import { summarizeReference } from '../../src/references/from-table.ts';
import { readBuiltInReference } from '../../src/references/load.ts';
import { matchRecords, PHQ_ITEMS, readNhanesRecords, toTable } from '../studies/match/support.ts';
import { getSharedPath, noShared } from '../support/shared.ts';
import { loadStudyText, withKeys } from '../support/studies.ts';

const expectClose = (actual, expected) => expect(Math.abs(actual - expected)).toBeLessThan(1e-6);
const findByName = (list, name) => list.find((entry) => entry.name === name);

test('the built-in reference has the published PHQ-9 figures, and its credit', async () => {
  const { columns, credit } = await readBuiltInReference('NHANES-2017-2018');
  const { means, sd, prevalences } = findByName(columns, 'phq9_total');
  expect([means[0].value, sd.value].map((value) => value.toFixed(2))).toEqual(['3.16', '4.07']);
  expect(prevalences).toMatchObject([{ cutoff: 10, share: { value: expect.closeTo(0.0853, 4) } }]);
  expect(credit).toContain('CDC/NCHS');
});

test('the built-in population has the shares of the reference, and their dependence on age', async () => {
  const { study, messages } = await loadStudyText(
    withKeys('population: nhanes-2017-2018\ntrials: 4000', 'You are a {{sex}} of {{age}}.'),
  );
  expect(messages).toEqual([]);
  const people = study.population.byTrial.map((index) => study.population.personas[index]);
  const getShare = (members, name, level) =>
    mean(members.map((person) => Number(person[name] === level)));
  const { columns } = await readBuiltInReference('nhanes-2017-2018');
  for (const name of ['age_group', 'race', 'education', 'marital_status', 'smoking']) {
    const { categories, means } = findByName(columns, name);
    // NHANES has no education or marital status for the 3% under 20, who are mostly unmarried.
    categories.forEach((level, index) =>
      expect(Math.abs(getShare(people, name, level) - means[index].value)).toBeLessThan(0.03),
    );
  }
  expect(getShare(people, 'sex', 'woman')).toBeCloseTo(0.518, 2);
  expect(mean(people.map(({ age }) => age))).toBeCloseTo(
    findByName(columns, 'age').means[0].value,
    0,
  );
  expect(
    getShare(
      people.filter(({ age }) => age < 30),
      'marital_status',
      'Widowed',
    ),
  ).toBeLessThan(0.01);
  expect(people.every(({ age, age_group }) => age >= 65 === (age_group === '65+'))).toBe(true);
});

describe.skipIf(noShared)('against R and SciPy', () => {
  let expected, people;
  beforeAll(async () => {
    expected = JSON.parse(readFileSync(getSharedPath('data', 'nhanes-reference.json'), 'utf8'));
    const sumItems = (person, count) =>
      PHQ_ITEMS.slice(0, count).reduce((sum, item) => sum + Number(person[item]), 0);
    people = (await readNhanesRecords()).map((person) => ({
      ...person,
      phq8_total: sumItems(person, 8),
      phq2_total: sumItems(person, 2),
    }));
  });
  const scales = ['phq9', 'phq8', 'phq2'];
  const summarize = (design) =>
    summarizeReference(toTable(people), {
      columns: [...scales.map((scale) => `${scale}_total`), ...PHQ_ITEMS],
      by: ['sex', 'age_group'],
      cutoffs: scales.map((scale) => ({
        column: `${scale}_total`,
        cutoff: expected[scale].cutoff,
      })),
      weight: 'weight',
      ...design,
    });

  test.each([
    ['weights only', 'seWeightsOnly', () => summarize({})],
    ['the full design', 'seFullDesign', () => summarize({ psu: 'psu', strata: 'stratum' })],
    ['the built-in', 'seFullDesign', () => readBuiltInReference('nhanes-2017-2018')],
  ])('%s', async (_, errorKey, load) => {
    const summary = await load();
    const expectEstimate = (actual, own) => {
      expectClose(actual.value, own.value);
      expectClose(actual.standardError, own[errorKey]);
    };
    for (const scale of scales) {
      const column = findByName(summary.columns, `${scale}_total`);
      expect(column.means[0].n).toBe(expected.n);
      expectEstimate(column.means[0], expected[scale].mean);
      expectEstimate(column.sd, expected[scale].sd);
      expectEstimate(column.prevalences[0].share, expected[scale].shareAtOrAboveCutoff);
      for (const [by, key] of [
        ['sex', 'meanBySex'],
        ['age_group', 'meanByAgeGroup'],
      ]) {
        for (const { label, means } of findByName(summary.groupings, by).groups)
          expectEstimate(means[summary.columns.indexOf(column)][0], expected[scale][key][label]);
      }
    }
    const { df, effectiveSize } = summary.columns[0].means[0];
    if (errorKey === 'seFullDesign') expect(df).toBe(expected.designDegreesOfFreedom);
    else expectClose(effectiveSize, expected.kishEffectiveN);
    for (const item of PHQ_ITEMS)
      findByName(summary.columns, item).shares.forEach((share, answer) =>
        expectClose(share, expected.itemDistribution[item][answer]),
      );
    expectClose(summary.scales[0].unweightedAlpha, expected.cronbachAlpha);
    const pairs = summary.correlations.filter(({ columns }) =>
      columns.every((name) => PHQ_ITEMS.includes(name)),
    );
    expect(pairs).toHaveLength(36);
    for (const { columns, r } of pairs)
      expectClose(
        r.value,
        expected.itemCorrelation.matrix[PHQ_ITEMS.indexOf(columns[0])][
          PHQ_ITEMS.indexOf(columns[1])
        ],
      );
  });

  test.each([
    ['womenVersusMen', 'sex', ['Female', 'Male']],
    ['youngestVersusOldest', 'age_group', ['18-29', '65+']],
  ])('%s', (key, by, levels) => {
    const [first, second] = levels.map((level) => people.filter((person) => person[by] === level));
    const [column] = matchRecords(
      first,
      second,
      { columns: ['phq9_total'], weight: 'weight' },
      { weight: 'weight' },
    ).columns;
    expectClose(column.wasserstein, expected[key].wasserstein1);
    expectClose(column.totalVariation, expected[key].totalVariation);
  });
});
