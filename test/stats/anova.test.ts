import { expect, test } from 'vitest';
import { computeOneWayAnova } from '../../src/stats/anova.ts';
import { runTukeyTest } from '../../src/stats/tukey.ts';

const GROUPS = [
  [1, 2, 2, 3, 5],
  [2, 4, 4, 5, 6, 7],
  [0, 1, 1, 2],
  [3, 3, 4, 8, 2, 4, 5],
];

test('ANOVA matches R', () => {
  // anova(aov(y ~ g))
  expect(computeOneWayAnova(GROUPS)).toMatchObject({
    betweenDf: 3,
    withinDf: 18,
    f: expect.closeTo(4.8228447218, 9),
    p: expect.closeTo(0.0123239024258, 11),
  });
});

test("Tukey's test matches R", () => {
  // TukeyHSD(aov(y ~ g)): diff, lwr, upr, p adj
  const inR = [
    [2.0666666667, -0.7682336573, 4.9015669907, 0.20363614788],
    [-1.6, -4.7405689689, 1.5405689689, 0.49212972193],
    [1.5428571429, -1.1984561953, 4.284170481, 0.40830097923],
    [-3.6666666667, -6.688680566, -0.6446527673, 0.01444605104],
    [-0.5238095238, -3.128457941, 2.0808388934, 0.94019992016],
    [3.1428571429, 0.2084565262, 6.0772577595, 0.03336709491],
  ];
  expect(runTukeyTest(GROUPS).map(({ difference, ci, p }) => [difference, ...ci, p])).toEqual(
    inR.map((row) => row.map((value) => expect.closeTo(value, 6))),
  );
});

test('empty groups are in no pair, and equal means give p = 1', () => {
  expect(runTukeyTest([[1, 3], [], [0, 4]])).toMatchObject([{ first: 0, second: 2, p: 1 }]);
  expect(
    computeOneWayAnova([
      [1, 3],
      [0, 4],
    ]).p,
  ).toBe(1);
});

test('both are undefined without variation inside the groups', () => {
  expect(
    computeOneWayAnova([
      [1, 1],
      [2, 2],
    ]),
  ).toBeNull();
  expect(runTukeyTest([[1, 2, 3], []])).toEqual([]);
});
