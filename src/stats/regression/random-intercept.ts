import { keepColumns, type CrossProducts } from './cross-products.ts';
import { fitLeastSquares } from './least-squares.ts';
import { minimizeScalar } from './minimize.ts';
import {
  addScaled,
  solveCoefficients,
  getDiagonal,
  factorizeMatrix,
  getRowStart,
  type Triangle,
} from './triangle.ts';

/** Group variance over residual variance. Past this, the residual variance is as good as zero. */
const MAX_RATIO = 1e9;
/** The criterion can have two local minima when groups differ in size, so the search starts from a grid. */
const RATIO_GRID = [0, 0.01, 0.1, 0.4, 1.5, 6, 40, 1000, MAX_RATIO];
const TOLERANCE = 5e-8;

interface RandomInterceptFit {
  /** The sample variance of the fitted fixed part. */
  fixedVariance: number;
  groupVariance: number;
  residualVariance: number;
  /** Minus twice the restricted log likelihood, as lme4 reports it. Null if that is unbounded. */
  remlCriterion: number | null;
}

/**
 * Fits `y ~ X + (1 | group)` by restricted maximum likelihood (Bates and others 2015, Journal of
 * Statistical Software 67(1), section 3.4). Null if the data cannot tell the group variance from
 * the residual variance, as with one row in each group.
 */
export function fitRandomIntercept(all: CrossProducts): RandomInterceptFit | null {
  const plain = fitLeastSquares(all);
  const products = keepColumns(all, (column) => !plain.aliased.includes(column));
  const { rows, size, bySize } = products;
  const within = products.total.slice();
  for (const { groupSize, outer } of bySize) addScaled(within, outer, -1 / groupSize);

  const withinFit = fitLeastSquares(products, within);
  const groups = bySize.reduce((sum, sizeClass) => sum + sizeClass.groups, 0);
  const betweenDf = groups - (plain.rank - withinFit.rank);
  if (betweenDf <= 0 || rows - groups - withinFit.rank <= 0) return null;
  const residualDf = rows - plain.rank;

  /** The Cholesky factor of [X y]' V⁻¹ [X y], where V = I + ratio ZZ'. */
  const computeFactor = (ratio: number): Triangle => {
    const weighted = within.slice();
    for (const { groupSize, outer } of bySize) {
      addScaled(weighted, outer, 1 / (groupSize * (1 + groupSize * ratio)));
    }
    return factorizeMatrix(weighted, size);
  };
  const computeCriterion = (ratio: number): number => {
    const factor = computeFactor(ratio);
    let sum =
      residualDf * (1 + Math.log((2 * Math.PI * getDiagonal(factor, size - 1) ** 2) / residualDf));
    for (const sizeClass of bySize)
      sum += sizeClass.groups * Math.log1p(sizeClass.groupSize * ratio);
    for (let column = 0; column < size - 1; column++)
      sum += 2 * Math.log(getDiagonal(factor, column));
    return sum;
  };

  // With no residual the likelihood grows without bound, and we take its limit.
  const exact = withinFit.residualSquares === 0;
  const ratio =
    plain.residualSquares === 0 ? 0 : exact ? MAX_RATIO : findBestRatio(computeCriterion);
  const factor = computeFactor(ratio);
  const squares = plain.residualSquares === 0 ? 0 : getDiagonal(factor, size - 1) ** 2;
  return {
    fixedVariance: computeFittedVariance(products, solveCoefficients(factor, size)),
    groupVariance: (ratio * squares) / (exact ? betweenDf : residualDf),
    residualVariance: exact ? 0 : squares / residualDf,
    remlCriterion: exact ? null : computeCriterion(ratio),
  };
}

function findBestRatio(computeCriterion: (ratio: number) => number): number {
  const criteria = RATIO_GRID.map(computeCriterion);
  const lowest = criteria.indexOf(Math.min(...criteria));
  // On the scale of log(1 + ratio), one tolerance suits small and large ratios.
  const [low, start, high] = [-1, 0, 1].map((offset) =>
    Math.log1p(RATIO_GRID[lowest + offset] ?? RATIO_GRID[lowest]!),
  );
  return Math.expm1(
    minimizeScalar((x) => computeCriterion(Math.expm1(x)), low!, high!, start!, TOLERANCE),
  );
}

function computeFittedVariance({ rows, total }: CrossProducts, coefficients: Float64Array): number {
  let squares = 0;
  for (let i = 1; i < coefficients.length; i++) {
    for (let j = 1; j <= i; j++) {
      const aboutMeans =
        total[getRowStart(i) + j]! - (total[getRowStart(i)]! * total[getRowStart(j)]!) / rows;
      squares += (i === j ? 1 : 2) * coefficients[i]! * coefficients[j]! * aboutMeans;
    }
  }
  return Math.max(0, squares) / (rows - 1);
}
