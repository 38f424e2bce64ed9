import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { scorePredictions, scoreTable } from '../../../src/studies/score/report.ts';
import { noShared, getSharedPath } from '../../support/shared.ts';
import { readTableText } from '../../support/tables.ts';

const scoreRows = async (rows, options) =>
  scoreTable(await readTableText(`h,p\n${rows.replaceAll(' ', '\n')}`), {
    human: 'h',
    predicted: 'p',
    ...options,
  });

test('words without an order give only the metrics that need none', async () => {
  const rows = 'cat,Cat dog,dog fox,dog fox,';
  expect(await scoreRows(rows)).toMatchObject({
    n: 3,
    kappa: expect.closeTo(0.5, 9),
    mae: null,
    r2: null,
  });
  expect((await scoreRows(rows, { labels: ['dog', 'cat', 'fox'] })).mae).toBeCloseTo(2 / 3, 9);
});

test('both columns share one scale', async () => {
  expect(await scoreRows('no,yes yes,yes')).toMatchObject({ mae: 0.5 });
});

test('predictions between the ratings have no kappa', async () => {
  expect(await scoreRows('0,0.25 1,0.75 1,0.75')).toMatchObject({
    mae: 0.25,
    kappa: null,
    macroF1: null,
  });
});

test('mean ratings have no kappa either', async () => {
  expect(await scoreRows('1.5,1 2,2 2.5,3')).toMatchObject({
    kappa: null,
    macroF1: null,
    notes: [expect.stringContaining('"h" has values between')],
  });
});

test('columns that share no label need their scores', async () => {
  const rows = 'yes,true no,false';
  await expect(scoreRows(rows)).rejects.toThrow('share no label: "h" has "no", "yes", and "p" has');
  const labels = ['no=0', 'false=0', 'yes=1', 'true=1'];
  expect(await scoreRows(rows, { labels })).toMatchObject({ kappa: 1, notes: [] });
});

test.each([
  ['yes,yes no,no yes,Yes.', /Found in "p" but never in "h".*: "Yes."/],
  ['1,0 2,1 2,1', /in "p" but never in "h".*: "0".*in "h" but never in "p".*: "2"/],
])('ratings that one column lacks are pointed out in %s', async (rows, note) => {
  expect((await scoreRows(rows)).notes.join()).toMatch(note);
});

test('predictions that run backwards are pointed out', async () => {
  const { r2, notes } = await scoreRows('1,2 2,1 '.repeat(10));
  expect([r2, notes]).toEqual([1, [expect.stringContaining('R² ignores the direction')]]);
});

test('a table with no pair says so', async () => {
  await expect(scoreRows('1, 2,')).rejects.toThrow('No row has both');
});

describe.skipIf(noShared)("GPT-3's predictions", () => {
  test.each(['anes-2012-vote.csv', 'anes-2016-gpt3.csv'])('%s matches R', async (file) => {
    const known = JSON.parse(readFileSync(getSharedPath('data', 'reference.json'), 'utf8')).score[
      file
    ];
    const report = await scorePredictions(getSharedPath('data', file), {
      ...known,
      missing: ['-9', '-8', '-1'],
    });
    for (const name of ['n', 'r2', 'adjustedR2', 'kappa', 'quadraticKappa', 'mae', 'macroF1']) {
      expect(report[name], name).toBeCloseTo(known[name], 9);
    }
  });
});
