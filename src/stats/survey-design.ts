/**
 * Weighted estimates with Taylor-linearised standard errors, equal to those of R's `survey`.
 * A row whose value is NaN is excluded.
 */
import type { Clusters } from './clusters.ts';
import type { TEstimate } from './t-test.ts';

export interface SurveyDesign {
  weights: Float64Array;
  /** Every weight is 1. */
  isUnweighted?: boolean;
  /** Rows are independent without it. */
  clusters?: Clusters;
  /** The stratum of each cluster. Each stratum has two or more clusters. */
  strata?: Clusters;
  /** Set if each row stands for several independent rows with equal values. `weights` has their sums. */
  merged?: { counts: Float64Array; squaredWeights: Float64Array };
}

/** `df` is 0 if the rows are too few, or too few clusters, for a standard error. */
export interface DesignEstimate extends TEstimate {
  n: number;
  /** The number of independent, equally weighted rows that would be as precise. */
  effectiveSize: number;
}

/** Keeps the numbering of clusters, so that the result gives domain estimates. */
export function selectDesignRows(design: SurveyDesign, rows: Uint32Array): SurveyDesign {
  const { weights, clusters, merged } = design;
  return {
    ...design,
    weights: selectValues(weights, rows),
    merged: merged && {
      counts: selectValues(merged.counts, rows),
      squaredWeights: selectValues(merged.squaredWeights, rows),
    },
    clusters: clusters && { ...clusters, codes: rows.map((row) => clusters.codes[row]!) },
  };
}

export function selectValues(values: Float64Array, rows: Uint32Array): Float64Array {
  const selected = new Float64Array(rows.length);
  for (let index = 0; index < rows.length; index++) selected[index] = values[rows[index]!]!;
  return selected;
}

/** Null if no row has a value. For a domain, `sampleSize` is the row count of the whole sample. */
export function estimateDesignMean(
  design: SurveyDesign,
  values: Float64Array,
  sampleSize?: number,
): DesignEstimate | null {
  const mean = computeMean(design.weights, values);
  return Number.isNaN(mean)
    ? null
    : createLinearizedEstimate(design, mean, values, mean, sampleSize);
}

/** Null with fewer than two values. */
export function estimateDesignSd(
  design: SurveyDesign,
  values: Float64Array,
): DesignEstimate | null {
  const squares = computeSquaredDeviations(design.weights, values);
  const variance = estimateDesignMean(design, squares);
  if (!variance || variance.n < 2) return null;
  const correction = variance.n / (variance.n - 1);
  const value = Math.sqrt(correction * variance.value);
  const standardError = value > 0 ? (correction * variance.standardError) / (2 * value) : 0;
  return { ...variance, value, standardError };
}

/** Pearson's, from the rows that have both values. Null if either is constant in them. */
export function estimateDesignCorrelation(
  design: SurveyDesign,
  first: Float64Array,
  second: Float64Array,
): DesignEstimate | null {
  const { weights } = design;
  // Moments about one row's values are exactly 0 for a constant, and lose little precision.
  const start = first.findIndex((value, row) => !Number.isNaN(value + second[row]!));
  if (start < 0) return null;
  const [originX, originY] = [first[start]!, second[start]!];
  let [total, sumX, sumY, sumXX, sumYY, sumXY] = [0, 0, 0, 0, 0, 0];
  for (let row = start; row < first.length; row++) {
    const x = first[row]! - originX;
    const y = second[row]! - originY;
    if (Number.isNaN(x + y)) continue;
    const weight = weights[row]!;
    total += weight;
    sumX += weight * x;
    sumY += weight * y;
    sumXX += weight * x * x;
    sumYY += weight * y * y;
    sumXY += weight * x * y;
  }
  const [meanX, meanY] = [sumX / total, sumY / total];
  const scaleX = 1 / Math.sqrt(sumXX / total - meanX ** 2);
  const scaleY = 1 / Math.sqrt(sumYY / total - meanY ** 2);
  const r = (sumXY / total - meanX * meanY) * scaleX * scaleY;
  if (!Number.isFinite(r)) return null;
  const scores = new Float64Array(first.length);
  for (let row = 0; row < first.length; row++) {
    const x = (first[row]! - originX - meanX) * scaleX;
    const y = (second[row]! - originY - meanY) * scaleY;
    scores[row] = x * y - (r / 2) * (x * x + y * y);
  }
  return createLinearizedEstimate(design, Math.max(-1, Math.min(1, r)), scores);
}

/** Cronbach's alpha of raw scores, from the rows that have every item. Null if their sum is constant. */
export function estimateDesignAlpha(
  design: SurveyDesign,
  items: readonly Float64Array[],
): DesignEstimate | null {
  const { weights } = design;
  const totals = new Float64Array(weights.length);
  for (const item of items) addValues(totals, item);
  const completeWeights = weights.map((weight, row) => (Number.isNaN(totals[row]) ? 0 : weight));
  const itemSquares = totals.map((total) => total * 0);
  for (const item of items) addSquaredDeviations(itemSquares, completeWeights, item);
  const totalSquares = computeSquaredDeviations(weights, totals);
  const variance = computeMean(weights, totalSquares);
  if (!(variance > 0)) return null;
  const ratio = computeMean(weights, itemSquares) / variance;
  const factor = items.length / (items.length - 1);
  const scores = itemSquares.map(
    (square, row) => (factor * (ratio * totalSquares[row]! - square)) / variance,
  );
  return createLinearizedEstimate(design, factor * (1 - ratio), scores);
}

function addValues(sums: Float64Array, values: Float64Array): void {
  for (let row = 0; row < sums.length; row++) sums[row]! += values[row]!;
}

/** Exact for a constant. NaN if no row has a value. */
function computeMean(weights: Float64Array, values: Float64Array): number {
  const origin = values.find((value) => !Number.isNaN(value)) ?? NaN;
  let total = 0;
  let sum = 0;
  for (let row = 0; row < values.length; row++) {
    const deviation = values[row]! - origin;
    if (Number.isNaN(deviation)) continue;
    total += weights[row]!;
    sum += weights[row]! * deviation;
  }
  return origin + sum / total;
}

function addSquaredDeviations(
  sums: Float64Array,
  weights: Float64Array,
  values: Float64Array,
): void {
  const mean = computeMean(weights, values);
  for (let row = 0; row < values.length; row++) {
    const deviation = values[row]! - mean;
    sums[row]! += deviation * deviation;
  }
}

function computeSquaredDeviations(weights: Float64Array, values: Float64Array): Float64Array {
  const squares = new Float64Array(values.length);
  addSquaredDeviations(squares, weights, values);
  return squares;
}

/** `scores` minus `center` is each row's influence on `value`. */
function createLinearizedEstimate(
  design: SurveyDesign,
  value: number,
  scores: Float64Array,
  center = 0,
  sampleSize?: number,
): DesignEstimate {
  const { weights, merged } = design;
  let [n, total, squaredWeights, squares] = [0, 0, 0, 0];
  for (let row = 0; row < scores.length; row++) {
    const weight = weights[row]!;
    const score = scores[row]! - center;
    if (Number.isNaN(score)) continue;
    const squaredWeight = merged ? merged.squaredWeights[row]! : weight * weight;
    n += merged ? merged.counts[row]! : 1;
    total += weight;
    squaredWeights += squaredWeight;
    squares += squaredWeight * score * score;
  }
  const kishSize = total ** 2 / squaredWeights;
  if (n < 2) return { value, standardError: 0, df: 0, n, effectiveSize: n };
  const rowVariance = squares / (1 - 1 / (sampleSize ?? n));
  const { variance, df } = design.clusters
    ? computeClusterVariance(design, scores, center)
    : { variance: rowVariance, df: kishSize - 1 };
  // Constant values show nothing about the correlation within clusters, so it is taken as 1.
  const effectiveSize =
    rowVariance > 0 && df > 0 ? kishSize / Math.max(1, variance / rowVariance) : df + 1;
  return { value, standardError: Math.sqrt(variance) / total, df, n, effectiveSize };
}

/** The variance of the weighted sum of the influences. */
function computeClusterVariance(
  { weights, clusters, strata }: SurveyDesign,
  scores: Float64Array,
  center: number,
): { variance: number; df: number } {
  const { codes, count } = clusters!;
  const [totals, sizes] = [new Float64Array(count), new Float64Array(count)];
  for (let row = 0; row < scores.length; row++) {
    if (Number.isNaN(scores[row])) continue;
    totals[codes[row]!]! += weights[row]! * (scores[row]! - center);
    sizes[codes[row]!]! += weights[row]!;
  }
  const parts = Array.from({ length: strata?.count ?? 1 }, () => ({
    count: 0,
    sum: 0,
    squares: 0,
    filledCount: 0,
  }));
  let [size, squaredSizes] = [0, 0];
  for (let cluster = 0; cluster < count; cluster++) {
    const part = parts[strata?.codes[cluster] ?? 0]!;
    const isFilled = sizes[cluster]! > 0;
    if (isFilled) part.filledCount++;
    if (isFilled || strata) part.count++;
    part.sum += totals[cluster]!;
    part.squares += totals[cluster]! ** 2;
    size += sizes[cluster]!;
    squaredSizes += sizes[cluster]! ** 2;
  }
  let [variance, df] = [0, 0];
  for (const { count, sum, squares, filledCount } of parts) {
    if (count > 1) variance += (Math.max(0, squares - sum ** 2 / count) * count) / (count - 1);
    df += Math.max(0, filledCount - 1);
  }
  // Clusters of unequal size give fewer degrees of freedom than their count.
  return { variance, df: Math.min(df, size ** 2 / squaredSizes - 1) };
}
