import { expect, test } from 'vitest';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { compareVariants, describeFields } from '../../../src/studies/generate/analysis.ts';
import { drawNormal } from '../match/support.ts';

const fields = [
  { name: 'score', type: 'number' },
  { name: 'smokes', type: 'boolean' },
];

/** 30 calls of 5 records, with half of the variance between calls. */
function drawFigures(random, shift) {
  const rows = Array.from({ length: 30 }, (_, cluster) => {
    const level = drawNormal(random);
    return Array.from({ length: 5 }, () => ({
      values: [shift + level + drawNormal(random), level + drawNormal(random) > 1],
      cluster,
    }));
  }).flat();
  return describeFields({ study: { fields }, rows });
}

function simulateContrasts(shift) {
  const random = createSeededRandom('variants', shift);
  const results = Array.from(
    { length: 1000 },
    () =>
      compareVariants([{ baseline: drawFigures(random, 0), other: drawFigures(random, shift) }])[0],
  );
  const getRate = (isCounted) => results.filter(isCounted).length / results.length;
  return {
    flagged: getRate((figures) => figures.some(({ significant }) => significant)),
    covered: getRate(([{ differenceCi: ci }]) => ci[0] <= shift && shift <= ci[1]),
  };
}

test('clustered variants differ falsely in at most 5% of runs, and a planted shift is found', () => {
  const [none, planted] = [0, 1.2].map(simulateContrasts);
  expect(none.flagged).toBeLessThanOrEqual(0.05);
  expect(planted.flagged).toBeGreaterThan(0.9);
  expect(Math.min(none.covered, planted.covered)).toBeGreaterThan(0.93);
});
