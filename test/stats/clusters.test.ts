import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  encodeClusters,
  intersectClusters,
  splitClustersByRank,
} from '../../src/stats/clusters.ts';

test('the intersection has a cluster for each combination, also past 2^53 combinations', async () => {
  const row = fc.array(fc.nat(1), { minLength: 70, maxLength: 70 });
  const property = fc.property(row, fc.array(fc.nat(69), { minLength: 1 }), (base, flips) => {
    // Rows that differ in one column collide if a key loses precision.
    const rows = [
      base.map((bit) => 1 - bit),
      base,
      ...flips.map((index) => base.with(index, 1 - base[index])),
    ];
    const columns = base.map((_, index) => encodeClusters(rows.map((cells) => cells[index])));
    expect(intersectClusters(columns)).toEqual(encodeClusters(rows.map(String)));
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('a split has the fewest parts that hold no item twice', async () => {
  const rows = fc.array(fc.tuple(fc.nat(2), fc.nat(3), fc.nat(4)), {
    minLength: 1,
    size: 'medium',
  });
  const property = fc.property(rows, (cells) => {
    const [clusters, items] = [0, 1].map((index) => encodeClusters(cells.map((row) => row[index])));
    const parts = splitClustersByRank(
      clusters,
      items,
      cells.map((row) => row[2]),
    );
    const maxRepeats = [...Map.groupBy(cells, ([cluster]) => cluster).values()].map((own) =>
      Math.max(...[...Map.groupBy(own, ([, item]) => item).values()].map(({ length }) => length)),
    );
    expect(parts.count).toBe(maxRepeats.reduce((a, b) => a + b));
    expect(intersectClusters([parts, items]).count).toBe(cells.length);
    expect(intersectClusters([parts, clusters]).count).toBe(parts.count);
  });
  await fc.assert(property, { seed: 1 });
});

test("one part has each item's lowest value", () => {
  const [clusters, items] = ['aaaa', 'xxyy'].map(encodeClusters);
  expect([...splitClustersByRank(clusters, items, [1, 5, 4, 2]).codes]).toEqual([0, 1, 1, 0]);
});
