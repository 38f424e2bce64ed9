import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  simulateClusteredCorrection,
  simulateCorrection,
} from '../../../bench/correct/simulation.ts';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { correctEstimates } from '../../../src/studies/correct/report.ts';
import { getSharedPath, noShared } from '../../support/shared.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';

function correctRows(rows, options = {}, header = 'h,p,w,g') {
  const text = [header, ...rows.map((row) => row.join())].join('\n');
  const path = join(createTempDirectory({ 't.csv': text }), 't.csv');
  return correctEstimates(path, { human: 'h', predicted: 'p', ...options });
}

/** Group "a" says yes more often and has the larger weight. The model says yes too often. */
function createRows(labelledCount, rowCount = 2000) {
  const random = createSeededRandom('correct rows');
  return Array.from({ length: rowCount }, (_, row) => {
    const isFirst = random() < 0.5;
    const answer = Number(random() < (isFirst ? 0.6 : 0.3));
    const prediction = Number(random() < (answer ? 0.97 : 0.25));
    return [row < labelledCount ? answer : '', prediction, isFirst ? 3 : 1, isFirst ? 'a' : 'b'];
  });
}

describe.skipIf(noShared)("GPT-3's predictions of the 2012 vote", () => {
  test.each([0, 1])('case %d equals ppi-python', async (index) => {
    const readShared = (name) => readFileSync(getSharedPath('data', name), 'utf8');
    const known = JSON.parse(readShared('ppi-reference.json')).cases[index];
    const lines = readShared('anes-2012-vote.csv').trim().split('\n').slice(1);
    const rows = lines.map((line, row) => {
      const [, human, predicted] = line.split(',');
      return [row % known.labelledEvery ? '' : human, predicted];
    });
    const near = (value) => expect.closeTo(value, 9);
    expect(await correctRows(rows, {}, 'h,p')).toMatchObject({
      labelled: known.n,
      unlabelled: known.N,
      estimate: near(known.estimate),
      ci: known.ci.map(near),
      lambda: near(known.lambda),
      humanOnly: { estimate: near(known.humanOnly.mean), ci: known.humanOnly.ci.map(near) },
      predictedOnly: { estimate: near(known.predictionsOnly.meanAllRows) },
    });
  });
});

test.each([
  ['Share 45%, model 40 points high', 100],
  ['Share 35%, weights', 150],
  ['Share 5%, fair model', 100],
  ['Rating, model 1 SD high', 30],
])('%s covers at %d labelled rows', (name, labelledCount) => {
  const { coverage } = simulateCorrection(name, labelledCount, 500, 2000);
  expect(coverage).toBeGreaterThanOrEqual(0.93);
  expect(coverage).toBeLessThanOrEqual(0.97);
});

test('a useless model is no worse than the humans alone', () => {
  const { errorRatio, widthRatio } = simulateCorrection('Share 45%, useless model', 100, 500, 1000);
  expect(errorRatio).toBeLessThan(1.01);
  expect(widthRatio).toBeLessThanOrEqual(1);
});

test('weights change the estimand, and their scale changes nothing', async () => {
  const rows = createRows(400);
  const report = await correctRows(rows, { weight: 'w' });
  expect(report.ci[0]).toBeLessThan(0.525);
  expect(report.ci[1]).toBeGreaterThan(0.525);
  expect(report.estimate - (await correctRows(rows)).estimate).toBeGreaterThan(0.04);
  const scaled = await correctRows(
    rows.map(([h, p, w]) => [h, p, w * 1e4, 'a']),
    { weight: 'w' },
  );
  expect(scaled.ci).toEqual(report.ci.map((end) => expect.closeTo(end, 9)));
});

test("a group's result is that of its own rows, and a small group has none", async () => {
  const rows = createRows(300).map((row, index) => (index % 100 ? row : row.with(3, 'c')));
  const { groups, notes } = await correctRows(rows, { by: 'g' });
  const alone = await correctRows(rows.filter((row) => row[3] === 'a'));
  expect(groups[0]).toMatchObject({ level: 'a', estimate: alone.estimate, ci: alone.ci });
  expect(groups[2]).toMatchObject({ level: 'c', labelled: 3, estimate: null, ci: null });
  expect(notes.join()).toContain('g = c');
});

test('the humans that a margin needs do give about that margin', async () => {
  const { humansNeeded } = await correctRows(createRows(200), { margin: 0.03 });
  expect(humansNeeded.total).toBeLessThan(humansNeeded.humanOnly);
  const { ci } = await correctRows(createRows(humansNeeded.total));
  expect((ci[1] - ci[0]) / 2).toBeCloseTo(0.03, 2);
});

test('a row with no prediction keeps its human answer', async () => {
  const rows = createRows(200);
  const gaps = rows.map((row, index) => (row[0] === 1 && index % 2 ? row.with(1, '') : row));
  expect((await correctRows(gaps)).humanOnly).toEqual((await correctRows(rows)).humanOnly);
});

test('the order of the columns changes nothing', async () => {
  const rows = createRows(200).map(([h, p]) => [h, p]);
  const swapped = await correctRows(
    rows.map((row) => row.toReversed()),
    {},
    'p,h',
  );
  expect(swapped).toEqual(await correctRows(rows, {}, 'h,p'));
});

test('words get a share each, and no mean', async () => {
  const rows = createRows(200).map(([h, p], row) =>
    [h, p].map((value) => (value === '' ? '' : row % 3 ? ['tea', 'coffee'][value] : 'milk')),
  );
  const report = await correctRows(rows, {}, 'h,p');
  expect(report).toMatchObject({ measure: null, estimate: null });
  expect(report.shares.map(({ answer }) => answer)).toEqual(['coffee', 'milk', 'tea']);
  expect(report.shares[1].estimate).toBeCloseTo(1 / 3, 2);
});

test('an answer that no human gave still has an interval', async () => {
  const { ci } = await correctRows(createRows(100).map((row) => row.with(0, row[0] && 0)));
  expect(ci).toEqual([0, expect.closeTo(0.037, 3)]);
});

test('a human sample that is not random is called out, and passes nothing', async () => {
  const rows = createRows(600).map((row) => (row[1] ? row : row.with(0, '')));
  expect(await correctRows(rows, { expectMargin: 0.5 })).toMatchObject({
    verdict: { kind: 'not-random' },
    passed: false,
  });
});

test('with no prediction for any labelled row, nothing is measured', async () => {
  const rows = createRows(200).map((row) => (row[0] === '' ? row : row.with(1, '')));
  expect(await correctRows(rows, { expectMargin: 0.5 })).toMatchObject({
    verdict: { kind: 'not-measured' },
    measured: false,
    passed: false,
  });
});

test('predictions in percent correct a share, but are not shown as one', async () => {
  const rows = createRows(200);
  const report = await correctRows(rows.map((row) => row.with(1, 20 + 60 * row[1])));
  expect(report.measure).toBe('mean');
  expect(report.estimate).toBeCloseTo((await correctRows(rows)).estimate, 2);
  expect(report.verdict.text).toMatch(/the model alone 5\d\.\d\d\./);
});

describe('clustered rows', () => {
  const rows = createRows(150, 600);
  const copies = rows.flatMap((row, index) => Array(6).fill([row[0], row[1], `r${index}`]));
  const getWidth = ({ ci }) => ci[1] - ci[0];

  test('copies of each row are worth that row alone', async () => {
    const single = await correctRows(rows);
    const clustered = await correctRows(copies, { cluster: 'home' }, 'h,p,home');
    expect(clustered.clusters).toEqual([{ column: 'home', labelled: 150 }]);
    expect(clustered.humanOnly.ci).toEqual(
      single.humanOnly.ci.map((end) => expect.closeTo(end, 9)),
    );
    expect(getWidth(clustered) / getWidth(single)).toBeCloseTo(1, 1);
  });

  test('a column of raters is found unless `cluster` is none', async () => {
    const found = await correctRows(copies, {}, 'h,p,rater_id');
    expect(found.ci).toEqual((await correctRows(copies, { cluster: 'x' }, 'h,p,x')).ci);
    const ignored = await correctRows(copies, { cluster: 'none' }, 'h,p,rater_id');
    expect(getWidth(ignored)).toBeLessThan(getWidth(found) / 2);
  });

  test.each([
    [copies.slice(840), 'only 10 values of "x"'],
    [copies.with(2, [1, 1, '']), 'each row needs a cluster'],
  ])('bad clusters %# are refused', (own, message) =>
    expect(correctRows(own, { cluster: 'x' }, 'h,p,x')).rejects.toThrow(message),
  );

  test.each(['Share, whole raters', 'Rating, raters and texts'])(
    '%s covers',
    (name) => {
      expect(simulateClusteredCorrection(name, 25, 400)).toBeGreaterThanOrEqual(0.93);
    },
    30_000,
  );
});

test.each([
  [[0.3, 0.6], 'pass'],
  [[0.45, 0.6], 'inconclusive'],
  [[0.7, 0.9], 'outside'],
])('an expected range of %j: %s', async (expectWithin, status) => {
  expect((await correctRows(createRows(300), { expectWithin })).expectations).toMatchObject([
    { status },
  ]);
});

test.each([
  [createRows(19), {}, 'A valid interval needs 20'],
  [createRows(0), {}, 'Only 0 rows'],
  [createRows(50, 50), {}, 'No row has a prediction and an empty "h"'],
  [createRows(50).with(3, [1, 1, -2, 'a']), { weight: 'w' }, 'is negative'],
  [createRows(50), { margin: NaN }, '"margin" must be'],
  [createRows(50), { by: 'x' }, 'no column "x"'],
])('bad input %# is refused', (rows, options, message) =>
  expect(correctRows(rows, options)).rejects.toThrow(message),
);
