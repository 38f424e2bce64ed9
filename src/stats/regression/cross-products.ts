import type { Groups } from '../clusters.ts';
import type { Design } from './design.ts';
import { getRowStart, selectSubmatrix, type Triangle } from './triangle.ts';

/**
 * All that a fit needs to know of the rows, about the matrix [X y]: the intercept first, the
 * response last. Leaving a variable out is taking a submatrix, so the rows are read only once.
 */
export interface CrossProducts {
  rows: number;
  size: number;
  total: Triangle;
  /** For each size of group, the summed outer products of those groups' column sums. */
  bySize: { groupSize: number; groups: number; outer: Triangle }[];
}

/**
 * `designRows` pairs each response with another row of the design, for a permutation test.
 * `weights` give weighted least squares, and are not for use with `groups`.
 */
export function computeCrossProducts(
  design: Design,
  response: Float64Array,
  groups: Groups | null,
  designRows?: Uint32Array,
  weights?: Float64Array,
): CrossProducts {
  const { predictors, columns, values } = design;
  const rows = response.length;
  const size = design.terms.length + 2;
  const total = new Float64Array(getRowStart(size));
  const bySize = new Map<number, CrossProducts['bySize'][number]>();
  const sums = new Float64Array(size);
  const vector = new SparseVector(size);

  const addRow = (row: number): void => {
    const source = designRows ? designRows[row]! : row;
    const scale = weights ? Math.sqrt(weights[row]!) : 1;
    vector.push(0, scale);
    for (let k = 0; k < predictors; k++) {
      const column = columns[source * predictors + k]!;
      const quantity = values[k];
      if (column !== 0) vector.push(column, quantity ? scale * quantity[source]! : scale);
    }
    vector.push(size - 1, scale * response[row]!);
    vector.addTo(sums);
    vector.moveOuterProductTo(total);
  };

  if (!groups) for (let row = 0; row < rows; row++) addRow(row);
  for (let group = 0; groups && group < groups.count; group++) {
    const start = groups.starts[group]!;
    const groupSize = groups.starts[group + 1]! - start;
    for (let member = 0; member < groupSize; member++) addRow(groups.rows[start + member]!);
    for (let column = 0; column < size; column++) {
      if (sums[column] !== 0) vector.push(column, sums[column]!);
      sums[column] = 0;
    }
    if (!bySize.has(groupSize)) {
      bySize.set(groupSize, { groupSize, groups: 0, outer: new Float64Array(total.length) });
    }
    const sizeClass = bySize.get(groupSize)!;
    sizeClass.groups++;
    vector.moveOuterProductTo(sizeClass.outer);
  }
  return { rows, size, total, bySize: [...bySize.values()] };
}

/** Keeps the intercept, the response and the columns between them that pass the test. */
export function keepColumns(
  products: CrossProducts,
  test: (column: number) => boolean,
): CrossProducts {
  const { rows, size, total, bySize } = products;
  const kept = Array.from({ length: size }, (_, column) => column).filter(
    (column) => column === 0 || column === size - 1 || test(column),
  );
  if (kept.length === size) return products;
  return {
    rows,
    size: kept.length,
    total: selectSubmatrix(total, kept),
    bySize: bySize.map((sizeClass) => ({
      ...sizeClass,
      outer: selectSubmatrix(sizeClass.outer, kept),
    })),
  };
}

/** Entries are pushed in rising order of their index. */
class SparseVector {
  private readonly indexes: Int32Array;
  private readonly values: Float64Array;
  private length = 0;

  constructor(capacity: number) {
    this.indexes = new Int32Array(capacity);
    this.values = new Float64Array(capacity);
  }

  push(index: number, value: number): void {
    this.indexes[this.length] = index;
    this.values[this.length++] = value;
  }

  addTo(dense: Float64Array): void {
    const { indexes, values, length } = this;
    for (let i = 0; i < length; i++) dense[indexes[i]!]! += values[i]!;
  }

  /** Adds the vector's outer product to the matrix, and empties the vector. */
  moveOuterProductTo(matrix: Triangle): void {
    const { indexes, values, length } = this;
    let i = 0;
    // Most of an analysis is spent here. Three rows at a time share their reads of the vector.
    for (; i + 2 < length; i += 3) {
      const first = getRowStart(indexes[i]!);
      const second = getRowStart(indexes[i + 1]!);
      const third = getRowStart(indexes[i + 2]!);
      const a = values[i]!;
      const b = values[i + 1]!;
      const c = values[i + 2]!;
      for (let j = 0; j <= i; j++) {
        const column = indexes[j]!;
        const value = values[j]!;
        matrix[(first + column) | 0]! += a * value;
        matrix[(second + column) | 0]! += b * value;
        matrix[(third + column) | 0]! += c * value;
      }
      matrix[second + indexes[i + 1]!]! += b * b;
      matrix[third + indexes[i + 1]!]! += c * b;
      matrix[third + indexes[i + 2]!]! += c * c;
    }
    for (; i < length; i++) {
      const start = getRowStart(indexes[i]!);
      for (let j = 0; j <= i; j++) matrix[start + indexes[j]!]! += values[i]! * values[j]!;
    }
    this.length = 0;
  }
}
