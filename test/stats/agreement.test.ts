import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { createAgreementMeter } from '../../src/stats/agreement.ts';

test('a weight counts a pair that many times', async () => {
  const score = fc.integer({ min: 1, max: 4 });
  const property = fc.property(fc.array(fc.tuple(score, score, fc.nat(3))), (pairs) => {
    const selectSide = (list, index) => list.map((pair) => pair[index]);
    const repeated = pairs.flatMap((pair) => Array(pair[2]).fill(pair));
    const weighted = createAgreementMeter(
      selectSide(pairs, 0),
      selectSide(pairs, 1),
    )(selectSide(pairs, 2));
    for (const [name, value] of Object.entries(
      createAgreementMeter(selectSide(repeated, 0), selectSide(repeated, 1))(),
    )) {
      expect(weighted[name]).toEqual(value === null ? null : expect.closeTo(value, 10));
    }
  });
  await fc.assert(property, { seed: 1 });
});

test('a constant prediction explains nothing, and constant ratings leave nothing to explain', () => {
  expect(createAgreementMeter([1, 2, 3, 2], [2, 2, 2, 2])()).toMatchObject({
    r2: 0,
    adjustedR2: 0,
    kappa: 0,
    mae: 0.5,
  });
  expect(createAgreementMeter([2, 2], [2, 2])()).toMatchObject({
    r2: null,
    kappa: null,
    mae: 0,
    macroF1: 1,
  });
});

test('a pair with no prediction is left out', () => {
  expect(createAgreementMeter([1, 5, 2], [1, NaN, 4])([1, 9, 1])).toMatchObject({ n: 2, mae: 1 });
});
