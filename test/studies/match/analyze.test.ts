import { describe, expect, test } from 'vitest';
import { summarizeReference } from '../../../src/references/from-table.ts';
import { readBuiltInReference } from '../../../src/references/load.ts';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { estimateDesignMean } from '../../../src/stats/survey-design.ts';
import { compareEstimates } from '../../../src/studies/match/analysis/checks.ts';
import { analyzeMatch } from '../../../src/studies/match/analysis/analyze.ts';
import { drawNormal, drawPeople, getStatuses, matchRecords, toTable } from './support.ts';

const OPTIONS = { columns: ['score', 'q1', 'q2', 'q3'], by: ['sex'] };
const people = drawPeople(8000, 'reference');
const reference = summarizeReference(toTable(people), OPTIONS);
const matchDraw = (count, settings, options) =>
  analyzeMatch(toTable(drawPeople(count, 1, settings)), reference, options);
const toRecords = (name, values) => values.map((value) => ({ [name]: value }));

describe('the verdict', () => {
  const ALL = {
    means: 'equivalent',
    spread: 'equivalent',
    subgroups: 'equivalent',
    structure: 'equivalent',
  };

  test.each([
    ['a real sample', {}, ALL],
    ['a shift', { shift: 0.4 }, { ...ALL, means: 'different', subgroups: 'different' }],
    ['a halved SD', { scale: 0.5 }, { means: 'equivalent', spread: 'different' }],
    ['a flattened gap', { gap: 0 }, { ...ALL, subgroups: 'different' }],
    ['items that agree too well', { loading: 3 }, { means: 'equivalent', structure: 'different' }],
  ])('on %s', (_, settings, expected) => {
    expect(getStatuses(matchDraw(6000, settings))).toMatchObject(expected);
  });

  test.each([
    [0, 'flattened'],
    [1, 'exaggerated'],
    [-0.5, 'reversed'],
    [0.5, null],
  ])('calls a gap of %d %s', (gap, pattern) => {
    expect(matchDraw(2000, { gap }).subgroups[0].figures[0].gap).toMatchObject({
      higher: 'Female',
      pattern,
    });
  });

  test('never passes on a lack of significance, or with nothing measured', () => {
    expect(new Set(Object.values(getStatuses(matchDraw(25))))).toEqual(new Set(['inconclusive']));
    for (const findings of [matchDraw(1), matchDraw(3000, {}, { unmeasuredReason: 'Failed.' })]) {
      expect(findings.measured).toBe(false);
      expect(new Set(Object.values(getStatuses(findings)))).toEqual(new Set(['not-checked']));
    }
  });

  test('finds a constant column, two peaks with the right mean and SD, and repeated records', () => {
    const getSpread = (values) =>
      analyzeMatch(toTable(toRecords('score', values)), reference).uses.spread;
    expect(getSpread(Array(300).fill(10))).toMatchObject({ status: 'different' });
    const peaks = Array.from({ length: 300 }, (_, index) => (index % 2 ? 11.03 : 8.97));
    expect(getSpread(peaks)).toMatchObject({
      status: 'different',
      furthest: [{ figure: 'shape' }],
    });
    const half = drawPeople(300, 2);
    const { structure } = analyzeMatch(toTable([...half, ...half]), reference);
    expect(structure.duplicates.status).toBe('different');
    expect(structure.duplicateRowCount).toBeGreaterThanOrEqual(300);
  });
});

test('reweighting tells wrong people from wrong answers', () => {
  const [figure] = matchDraw(4000, { womenShare: 0.9, shift: 0.1 }).reweighting.figures;
  expect(figure.fromPeople).toBeCloseTo(0.2, 1);
  expect(figure.fromAnswersCi[0]).toBeLessThan(0.1);
  expect(figure.fromAnswersCi[1]).toBeGreaterThan(0.1);
  const getMeans = (reweight) =>
    matchDraw(4000, { womenShare: 0.95 }, { reweight }).uses.means.status;
  expect([getMeans(false), getMeans(true)]).toEqual(['different', 'equivalent']);

  const options = { columns: ['score'], by: ['sex', 'age'] };
  const { subgroups } = matchRecords(drawPeople(500, 3, { womenShare: 0.8 }), people, options, {
    reweight: true,
  });
  for (const group of subgroups.flatMap(({ groups }) => groups))
    expect(group.synthetic.share).toBeCloseTo(group.reference.share, 6);
});

test('labels match in any case or spacing, and one-sided categories are called out', () => {
  const synthetic = toRecords('job', ['night  NURSE', 'Nightnurse', 'cook', 'astronaut']);
  const { columns, notes } = matchRecords(
    synthetic,
    toRecords('job', ['Night nurse', 'Cook', 'Pilot', 'Pilot']),
    { columns: ['job'] },
  );
  expect(columns[0]).toMatchObject({
    kind: 'nominal',
    meanDifference: null,
    wasserstein: null,
    totalVariation: 0.5,
    onlySynthetic: ['astronaut'],
    onlyReference: ['Pilot'],
  });
  expect(notes.join()).toMatch(
    /only the synthetic table has "astronaut".*only the reference has "Pilot"/,
  );
});

test('words are scored by their meaning, and never by their alphabetical order', () => {
  const getMean = (values, known, options = {}) =>
    matchRecords(toRecords('x', values), toRecords('x', known), { columns: ['x'], ...options })
      .columns[0].synthetic.mean;
  expect(getMean([true, true], [0, 1])).toBe(1);
  expect(
    getMean(['High', 'high'], ['low', 'mid', 'high'], { labels: ['low', 'mid', 'high'] }),
  ).toBe(3);
  expect(() => getMean(['man', 'woman'], [1, 2])).toThrow('"man" is not a number');
});

test('in a table with no phq1, phq9 is the total of NHANES and not its ninth item', async () => {
  const nhanes = await readBuiltInReference('nhanes-2017-2018');
  const records = [
    { phq9: 3, sex: 'woman' },
    { phq9: 12, sex: 'man' },
  ];
  const { columns, subgroups } = analyzeMatch(toTable(records), nhanes);
  expect(columns[0]).toMatchObject({
    referenceName: 'phq9_total',
    prevalences: [{ cutoff: 10, synthetic: 0.5 }],
  });
  expect(subgroups[0].groups.map(({ synthetic }) => synthetic.n)).toEqual([1, 1]);
  const items = analyzeMatch(toTable([{ phq1: 0, phq9: 1 }]), nhanes);
  expect(items.columns[1].referenceName).toBe('phq9');
});

test('intervals cover the difference when the records of one call are alike', () => {
  const random = createSeededRandom('clusters');
  const drawScores = (clusterCount, size) =>
    Array.from({ length: clusterCount }, (_, call) => {
      const effect = drawNormal(random);
      return Array.from({ length: size }, () => ({
        call,
        x: Math.round(2 * (effect + drawNormal(random))),
      }));
    }).flat();
  const known = summarizeReference(toTable(drawScores(20_000, 1)), { columns: ['x'] });
  const getSize = (cluster) =>
    analyzeMatch(toTable(drawScores(15, 10)), known, { cluster }).columns[0].synthetic
      .effectiveSize;
  expect(getSize('call')).toBeLessThan(75);
  expect(getSize(undefined)).toBe(150);

  let coveredCount = 0;
  for (let repeat = 0; repeat < 1000; repeat++) {
    const records = drawScores(15, 10);
    const clusters = { codes: Uint32Array.from(records, ({ call }) => call), count: 15 };
    const mean = estimateDesignMean(
      { weights: new Float64Array(150).fill(1), clusters },
      Float64Array.from(records, ({ x }) => x),
    );
    const [low, high] = compareEstimates({}, mean, known.columns[0].means[0], 1).ci;
    coveredCount += Number(low < 0 && high > 0);
  }
  expect(coveredCount).toBeGreaterThan(930);
  expect(coveredCount).toBeLessThan(970);
});
