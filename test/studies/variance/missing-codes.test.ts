import { describe, expect, test } from 'vitest';
import { tableJobs } from '../../../src/extension/analysis/table-jobs.ts';
import { scoreTable } from '../../../src/studies/score/report.ts';
import { findProbableCodes } from '../../../src/tables/missing-codes.ts';
import { analyzeVariance } from '../../../src/studies/variance/analyze.ts';
import { noShared, getSharedPath } from '../../support/shared.ts';
import { toCsv, loadEffectStudy, OPTIONS } from '../../support/simulated-effect.ts';
import { createMemoryFiles, readTableText } from '../../support/tables.ts';

test.each([
  [
    [0, 1, 2, 3, 666, 888],
    [666, 888],
  ],
  [
    [1, 2, 3, 55, 66, 77, 95, 96, 9998],
    [55, 66, 77, 95, 96, 9998],
  ],
  [[1.5, 2.25, 4, 99.9], [99.9]],
  [
    [1, 2, 3, 4, 5, 7, 8, 9],
    [7, 8, 9],
  ],
  [[1, 2, 3, 4, 5, 6, 7, 9], [9]],
  [
    [-9, -1, 1, 2, 8, 99],
    [-9, -1, 8, 99],
  ],
  [[-2, 0, 1, 2, 3, 4], [-2]],
  [
    [18, 40, 90, 999, -8],
    [-8, 999],
  ],
  [[1, 2, 3, 4, 5, 6, 7], []],
  [[1, 2, 3, 5, 8, 9, 10], []],
  [[0, 3, 7], []],
  [[-2, -1, 0, 1, 2], []],
  [[-2, -1, 1, 2], []],
  [[19, 23, 35, 55, 66], []],
  [[0, 25, 77, 88, 99, 100], []],
])('the probable codes among %j are %j', (values, codes) => {
  expect(findProbableCodes(values)).toEqual(codes);
});

describe('variance', () => {
  const TABLE = 'g,age,y\na,20,1\na,30,2\na,40,3\nb,20,1\nb,30,2\nb,999,3\nc,20,777\nc,30,666\n';
  const analyzeTable = (options) =>
    analyzeVariance(
      't.csv',
      { rating: 'y', persona: ['g'], ...options },
      { files: createMemoryFiles(TABLE) },
    );

  test('every code of every column is named, at its line', async () => {
    await expect(analyzeTable({ numeric: ['age'] })).rejects.toThrow(
      /t.csv:8: .*"y": 666 and 777 are.*--missing y=666,y=777.*--valid y=666,y=777.\nt.csv:7: .*"age": 999 is/,
    );
  });

  test('declaring one code does not hide another', async () => {
    await expect(analyzeTable({ missing: ['777'] })).rejects.toThrow('666 is probably');
    expect(await analyzeTable({ missing: ['y=666', 'y=777'] })).toMatchObject({
      rows: 6,
      r2: expect.closeTo(0, 9),
    });
  });

  test.each([{ valid: ['666', 'y=777'] }, { labels: ['1', '2', '3', '666', '777'] }])(
    '%j makes them real values',
    async (options) => {
      expect((await analyzeTable(options)).rows).toBe(8);
    },
  );

  test("a category's code is named in a note", async () => {
    const { notes } = await analyzeTable({ persona: ['age'], missing: ['666', '777'] });
    expect(notes.join()).toContain('"age" has 999, which may mean "no answer"');
  });

  test.skipIf(noShared)('the editor gets the codes to ask about', async () => {
    const path = getSharedPath('cases', 'tables', '06-missing-codes.csv');
    expect(await tableJobs.variance(path, { rating: 'rating', persona: ['group'] })).toEqual({
      undeclaredCodes: ['rating=666', 'rating=888'],
    });
  });
});

describe('score', () => {
  const scoreRows = async (rows, options = {}) =>
    scoreTable(await readTableText(`h,p\n${rows.replaceAll(' ', '\n')}`), {
      human: 'h',
      predicted: 'p',
      ...options,
    });

  test('codes in either column are refused until they are declared', async () => {
    const rows = '1,1 2,2 3,-1 666,3';
    await expect(scoreRows(rows)).rejects.toThrow(/"h": 666 is[^]*"p": -1 is/);
    expect(await scoreRows(rows, { missing: ['666', '-1'] })).toMatchObject({ n: 2, mae: 0 });
    expect(await scoreRows(rows, { missing: ['666'], valid: ['p=-1'] })).toMatchObject({ n: 3 });
  });

  test("a value on the other column's scale is no code", async () => {
    expect((await scoreRows('1,1 2,2 3,2 4,2 5,7 6,7 7,7')).n).toBe(7);
  });
});

describe('dataset studies', () => {
  const createTable = (ages, scores) =>
    toCsv([
      ['age', 'score'],
      ...Array.from({ length: 20 }, (_, row) => [
        ages[row] ?? 20 + row,
        scores[row] ?? 1 + (row % 5),
      ]),
    ]);
  const loadDataset = (keys, table, options = OPTIONS) =>
    loadEffectStudy(
      `dataset: { file: r.csv, rating: score, persona: age${keys} }\n${options}`,
      table,
      '{{#persona}}You are {{#if age}}{{age}}{{/if}}.{{/persona}} Rate it.\n{{> choices}}',
    );
  const listAges = ({ questions }) => questions[0].cases.map(({ persona }) => String(persona.age));

  test.each(['', ', numeric: age'])('no code reaches a prompt, with "%s"', async (keys) => {
    const table = createTable([999, -9], []);
    await expect(loadDataset(keys, table)).rejects.toThrow(
      /r.csv:2: .*"missing: \{ age: \[-9, 999\] \}"/,
    );
    const ages = listAges(await loadDataset(`${keys}, missing: -9, valid: { age: 999 }`, table));
    expect([ages.includes('999'), ages.includes('-9')]).toEqual([true, false]);
  });

  test('every rating that is no option is named', async () => {
    await expect(loadDataset('', createTable([], [666, 888]))).rejects.toThrow(
      'ratings "666", "888" are not',
    );
  });

  test('an option that is a code is not scored', async () => {
    const [table, options] = [createTable([], [9]), OPTIONS.replace('five', 'five, 9: Refused')];
    await expect(loadDataset('', table, options)).rejects.toThrow('The options score 9');
    expect((await loadDataset(', valid: 9', table, options)).questions[0].usableRows).toBe(20);
  });
});
