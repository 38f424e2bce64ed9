/** The lower triangle of a symmetric matrix, row after row: (i, j) is at `rowStart(i) + j`. */
export type Triangle = Float64Array;

export function getRowStart(row: number): number {
  return Math.imul(row, row + 1) >> 1;
}

/** The rows and columns listed in `kept`, which rises. */
export function selectSubmatrix(matrix: Triangle, kept: readonly number[]): Triangle {
  const result = new Float64Array(getRowStart(kept.length));
  let index = 0;
  for (let i = 0; i < kept.length; i++) {
    const start = getRowStart(kept[i]!);
    for (let j = 0; j <= i; j++) result[index++] = matrix[start + kept[j]!]!;
  }
  return result;
}

export function getDiagonal(matrix: Triangle, index: number): number {
  return matrix[getRowStart(index) + index]!;
}

export function addScaled(target: Triangle, source: Triangle, factor: number): void {
  for (let index = 0; index < target.length; index++) target[index]! += factor * source[index]!;
}

/**
 * Replaces a matrix of cross-products with its Cholesky factor. The square of a diagonal entry is
 * then what remains of that column's sum of squares after regression on the columns before it.
 * Where that is at most `floor(column)` the column is aliased, and is zero in the factor. Matrix
 * libraries refuse such a matrix, or reorder its columns.
 */
export function factorizeMatrix(
  matrix: Triangle,
  size: number,
  floor: (column: number) => number = () => 0,
): Triangle {
  for (let i = 0; i < size; i++) {
    const rowI = getRowStart(i);
    for (let j = 0; j <= i; j++) {
      const rowJ = getRowStart(j);
      let rest = matrix[rowI + j]!;
      for (let k = 0; k < j; k++) rest -= matrix[rowI + k]! * matrix[rowJ + k]!;
      if (j === i) matrix[rowI + i] = rest > floor(i) ? Math.sqrt(rest) : 0;
      else matrix[rowI + j] = matrix[rowJ + j] === 0 ? 0 : rest / matrix[rowJ + j]!;
    }
  }
  return matrix;
}

/** The coefficients of the last column's regression on the others, from their Cholesky factor. */
export function solveCoefficients(factor: Triangle, size: number): Float64Array {
  const last = size - 1;
  const coefficients = factor.slice(getRowStart(last), getRowStart(last) + last);
  for (let i = last - 1; i >= 0; i--) {
    const pivot = getDiagonal(factor, i);
    coefficients[i] = pivot === 0 ? 0 : coefficients[i]! / pivot;
    for (let j = 0; j < i; j++) coefficients[j]! -= factor[getRowStart(i) + j]! * coefficients[i]!;
  }
  return coefficients;
}
