/** A partition of rows: row `r` is in cluster `codes[r]`, from 0 to `count - 1`. None is empty. */
export interface Clusters {
  codes: Uint32Array;
  count: number;
}

/** One cluster for each distinct key, numbered in order of first appearance. */
export function encodeClusters(keys: ArrayLike<unknown>): Clusters {
  const codeByKey = new Map<unknown, number>();
  const codes = new Uint32Array(keys.length);
  for (let row = 0; row < keys.length; row++) {
    let code = codeByKey.get(keys[row]);
    if (code === undefined) codeByKey.set(keys[row], (code = codeByKey.size));
    codes[row] = code;
  }
  return { codes, count: codeByKey.size };
}

/** Rows share a cluster if they do in every one of `partitions`, which must not be empty. */
export function intersectClusters(partitions: readonly Clusters[]): Clusters {
  const keys = new Float64Array(partitions[0]!.codes.length);
  let keyCount = 1;
  for (const { codes, count } of partitions) {
    if (keyCount * count > Number.MAX_SAFE_INTEGER) {
      const compacted = encodeClusters(keys);
      keys.set(compacted.codes);
      keyCount = compacted.count;
    }
    for (let row = 0; row < keys.length; row++) keys[row] = keys[row]! * count + codes[row]!;
    keyCount *= count;
  }
  return encodeClusters(keys);
}

/** Kish's effective count: it is near 1 if one cluster has most of the rows. */
export function countEffectiveClusters({ codes, count }: Clusters): number {
  return codes.length ** 2 / countCodes(codes, count).reduce((sum, size) => sum + size ** 2, 0);
}

/**
 * Splits each cluster into the fewest parts that hold no item twice. Rows of one item go to the
 * parts in order of `values`, which makes the parts differ as much as the data allow.
 */
export function splitClustersByRank(
  clusters: Clusters,
  items: Clusters,
  values: ArrayLike<number>,
): Clusters {
  const cells = intersectClusters([clusters, items]);
  const { starts, rows } = groupRows(cells.codes, cells.count);
  const partCounts = new Uint32Array(clusters.count);
  const quantiles = new Float64Array(rows.length);
  for (let cell = 0; cell < cells.count; cell++) {
    const members = rows.subarray(starts[cell], starts[cell + 1]);
    const cluster = clusters.codes[members[0]!]!;
    partCounts[cluster] = Math.max(partCounts[cluster]!, members.length);
    members.sort((a, b) => values[a]! - values[b]!);
    members.forEach((row, rank) => (quantiles[row] = (rank + 0.5) / members.length));
  }
  return encodeClusters(
    quantiles.map((quantile, row) => {
      const cluster = clusters.codes[row]!;
      return Math.floor(quantile * partCounts[cluster]!) * clusters.count + cluster;
    }),
  );
}

/** Rows sorted by group: group `g` has `rows[starts[g]]` up to, not including, `starts[g + 1]`. */
export interface Groups {
  count: number;
  starts: Uint32Array;
  rows: Uint32Array;
}

/** How often each code from 0 to `levels - 1` occurs. */
export function countCodes(codes: Uint32Array, levels: number): Uint32Array {
  const counts = new Uint32Array(levels);
  for (let row = 0; row < codes.length; row++) counts[codes[row]!]!++;
  return counts;
}

/** A counting sort. Codes that no row has make no group. */
export function groupRows(codes: Uint32Array, levels: number): Groups {
  const next = new Uint32Array(levels);
  const starts = [0];
  countCodes(codes, levels).forEach((count, code) => {
    next[code] = starts.at(-1)!;
    if (count > 0) starts.push(next[code] + count);
  });
  const rows = new Uint32Array(codes.length);
  for (let row = 0; row < codes.length; row++) rows[next[codes[row]!]!++] = row;
  return { count: starts.length - 1, starts: Uint32Array.from(starts), rows };
}
