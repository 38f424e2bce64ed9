import type { CrossProducts } from './cross-products.ts';
import { getDiagonal, factorizeMatrix, type Triangle } from './triangle.ts';

/** A column is aliased when others leave less than this share of its sum of squares. */
const ALIAS_TOLERANCE = 1e-10;

interface LeastSquaresFit {
  /** Columns of the design that earlier ones determine. */
  aliased: number[];
  /** The number of coefficients, with the intercept. */
  rank: number;
  totalSquares: number;
  residualSquares: number;
}

/** Regresses the response on the design, using `matrix` in place of the total if it is given. */
export function fitLeastSquares(
  { size, total }: CrossProducts,
  matrix: Triangle = total,
): LeastSquaresFit {
  const last = size - 1;
  const factor = factorizeMatrix(
    matrix.slice(),
    size,
    (column) => ALIAS_TOLERANCE * getDiagonal(total, column),
  );
  const aliased = Array.from({ length: last }, (_, column) => column).filter(
    (column) => getDiagonal(factor, column) === 0,
  );
  return {
    aliased,
    rank: last - aliased.length,
    // The response is centered.
    totalSquares: getDiagonal(matrix, last),
    residualSquares: getDiagonal(factor, last) ** 2,
  };
}

/** Null when the fit has as many coefficients as rows. */
export function adjustR2(r2: number, rows: number, coefficients: number): number | null {
  return rows > coefficients ? 1 - ((1 - r2) * (rows - 1)) / (rows - coefficients) : null;
}
