/**
 * PPI++ for a mean (Angelopoulos, Duchi and Zrnic 2023, arXiv:2311.01453): the human mean, plus
 * lambda times the gap between the predictions for unlabelled and for labelled rows. That gap has
 * expectation 0 whatever the predictions are, so the estimate inherits none of their bias.
 */
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import {
  createClusterDesign,
  type ClusterDesign,
  type SamplingMoments,
} from './clustered-moments.ts';
import type { Clusters } from './clusters.ts';
import { countEffectiveRows } from './effective-rows.ts';
import { clampInterval, type Interval } from './interval.ts';

/** The three have one length. A row whose `human` is NaN is unlabelled. */
export interface PredictedRows {
  human: Float64Array;
  /** NaN where there is no prediction. */
  predicted: Float64Array;
  weights: Float64Array;
  /** One partition into dependent rows, or two crossed ones. */
  clusters?: readonly Clusters[];
}

/** `rows` has the index of each in the whole. */
type Part = PredictedRows & { rows: Uint32Array };

export interface PoweredMean {
  estimate: number;
  ci: Interval;
  /** From 0, for humans alone, to 1. */
  lambda: number;
  /** `adjusted` allows for few rows, rare events or skew. */
  method: 'normal' | 'adjusted';
  /** The estimate's variance, as the normal interval uses it. */
  variance: number;
}

const Z = normalQuantile(0.975, 0, 1);
/** In effective labelled rows, or clusters. Below the first there is no interval; below the second it is adjusted. */
export const MIN_LABELLED = 20;
const MIN_NORMAL_LABELLED = 100;
/** Of the estimate's own distribution. Beyond either, the normal interval covers too seldom. */
const MAX_SKEWNESS = 0.08;
const MAX_KURTOSIS = 0.05;
/** Of the rarer answer of a share. */
const MIN_NORMAL_EVENTS = 30;
/** For a rare share, the margin for unseen errors is at most this part of the humans' own. */
const RARE_MARGIN_SHARE = 0.7;
/** Rounding error, where all values are equal. */
const ZERO_VARIANCE = 1e-20;

interface Moments extends SamplingMoments {
  mean: number;
}

/** Null with fewer than MIN_LABELLED effective labelled rows. `isShare` says that `human` is 0 or 1. */
export function estimatePoweredMean(
  rows: PredictedRows,
  isShare: boolean,
): { corrected: PoweredMean; humanOnly: PoweredMean } | null {
  const [labelled, unlabelled] = splitRows(rows);
  const design = findClusterDesign(rows, [labelled, unlabelled]);
  const { weights } = design ?? labelled;
  const size = countEffectiveRows(weights);
  if (size < MIN_LABELLED - 1e-6) return null;
  const unlabelledMoments = computeMoments(unlabelled.predicted, unlabelled.weights);
  const step = isShare ? 1 : findScaleStep(labelled.human);
  // Wilson's margin for an event that no labelled row shows, such as a wrong prediction.
  const unseenMargin = (step * Z ** 2) / (size + Z ** 2);
  const { mean } = computeMoments(labelled.human, labelled.weights);
  const isLargeSample =
    size > MIN_NORMAL_LABELLED - 1e-6 &&
    (!isShare || size * Math.min(mean, 1 - mean) >= MIN_NORMAL_EVENTS);

  const estimateWith = (lambda: number, minMargins: Interval): PoweredMean => {
    const residuals = labelled.human.map((value, row) => value - lambda * labelled.predicted[row]!);
    const own = computeMoments(residuals, labelled.weights);
    const moments = design
      ? computeClusteredMoments(design, [labelled, unlabelled], lambda)
      : {
          ...own,
          variance: own.variance + lambda ** 2 * unlabelledMoments.variance,
          third: own.third + lambda ** 3 * unlabelledMoments.third,
        };
    const { variance, third, fourth } = moments;
    const estimate = own.mean + lambda * unlabelledMoments.mean;
    const margin = Z * Math.sqrt(variance);
    const isNormal =
      isLargeSample &&
      margin > unseenMargin &&
      Math.abs(third) <= MAX_SKEWNESS * variance ** 1.5 &&
      fourth <= MAX_KURTOSIS * variance ** 2;
    const [below, above] = isNormal
      ? [margin, margin]
      : variance < ZERO_VARIANCE
        ? [unseenMargin, unseenMargin]
        : computeAdjustedMargins(moments, weights, {
            isShare,
            lambda,
            isWilson: isShare && lambda === 0 && !design,
          });
    const ci: Interval = [
      estimate - Math.max(below, minMargins[0]),
      estimate + Math.max(above, minMargins[1]),
    ];
    return {
      estimate: isShare ? Math.min(1, Math.max(0, estimate)) : estimate,
      ci: isShare ? clampInterval(ci, [0, 1]) : ci,
      lambda,
      method: isNormal ? 'normal' : 'adjusted',
      variance,
    };
  };
  const humanOnly = estimateWith(0, [0, 0]);
  const lambda = design
    ? computeClusteredLambda(design, labelled, unlabelled)
    : computeLambda(labelled, unlabelled);
  const tuned = estimateWith(lambda, [
    Math.min(unseenMargin, RARE_MARGIN_SHARE * (humanOnly.estimate - humanOnly.ci[0])),
    Math.min(unseenMargin, RARE_MARGIN_SHARE * (humanOnly.ci[1] - humanOnly.estimate)),
  ]);
  const isBetter = tuned.variance < humanOnly.variance && getWidth(tuned) < getWidth(humanOnly);
  return { corrected: isBetter ? tuned : humanOnly, humanOnly };
}

/**
 * A score interval, below and above the estimate: the variance is taken to change with the mean at
 * the rate that the third moment gives. For a share from humans alone it is close to Wilson's.
 */
function computeAdjustedMargins(
  { variance, third, fourth, jackknifeExcess }: SamplingMoments,
  weights: Float64Array,
  { isShare, lambda, isWilson }: { isShare: boolean; lambda: number; isWilson: boolean },
): Interval {
  const size = countEffectiveRows(weights);
  // Satterthwaite's degrees of freedom: large weights and heavy tails make a variance less certain.
  const weightDf = countEffectiveRows(weights.map((weight) => weight ** 2));
  // For a share, the shift already allows for part of the tail, and in Wilson's interval for all.
  const tailDf = isWilson
    ? Infinity
    : (isShare ? 4 : 2) / Math.max(0, fourth / variance ** 2 - 1 / size);
  const df = Math.max(2, Math.min(weightDf - 2, tailDf));
  // An unweighted share's variance follows from its mean, so its quantile is the normal one.
  const quantile = tQuantile(0.975, df) * (isWilson ? Z / tQuantile(0.975, weights.length - 2) : 1);
  const shift = (quantile ** 2 * third) / (2 * variance);
  // The mean, lambda and the choice to use it are each fitted to the same rows.
  const inflated = variance + jackknifeExcess * (lambda > 0 ? 3 : 1);
  const halfWidth = Math.sqrt(quantile ** 2 * inflated + shift ** 2);
  const scale = isWilson ? weights.length / (weights.length + Z ** 2) : 1;
  return [(halfWidth - shift) * scale, (halfWidth + shift) * scale];
}

function getWidth({ ci: [low, high] }: PoweredMean): number {
  return high - low;
}

/**
 * The labelled rows and the unlabelled ones, each with weights that sum to 1. A missing prediction
 * becomes the mean of the others: leaving its row out would bias the human mean.
 */
function splitRows(rows: PredictedRows): [Part, Part] {
  const { human, predicted, weights } = rows;
  const fallback = computePredictedMean(rows) ?? 0;
  const selectRows = (isLabelled: boolean): Part => {
    const createColumn = (): Float64Array => new Float64Array(human.length);
    const part = { human: createColumn(), predicted: createColumn(), weights: createColumn() };
    const indices = new Uint32Array(human.length);
    let [length, total] = [0, 0];
    for (let row = 0; row < human.length; row++) {
      if (Number.isNaN(human[row]) === isLabelled) continue;
      indices[length] = row;
      part.human[length] = human[row]!;
      part.predicted[length] = Number.isNaN(predicted[row]) ? fallback : predicted[row]!;
      total += part.weights[length++] = weights[row]!;
    }
    for (let row = 0; row < length; row++) part.weights[row]! /= total;
    return {
      rows: indices.subarray(0, length),
      human: part.human.subarray(0, length),
      predicted: part.predicted.subarray(0, length),
      weights: part.weights.subarray(0, length),
    };
  };
  return [selectRows(true), selectRows(false)];
}

/** Over all rows that have a prediction, labelled or not. Null if none has. */
export function computePredictedMean({
  predicted,
  weights,
}: Pick<PredictedRows, 'predicted' | 'weights'>): number | null {
  let [sum, total] = [0, 0];
  for (let row = 0; row < predicted.length; row++) {
    if (Number.isNaN(predicted[row])) continue;
    sum += weights[row]! * predicted[row]!;
    total += weights[row]!;
  }
  return total > 0 ? sum / total : null;
}

/** The gap between the two parts' mean predictions, in standard errors. Near 0 if labelling was random. */
export function measureSelectionGap(rows: PredictedRows): number {
  const [labelled, unlabelled] = splitRows(rows);
  const design = findClusterDesign(rows, [labelled, unlabelled]);
  const clustered = design && computeGapMoments(design, labelled, unlabelled);
  const pooled = Math.max(
    computePooledVariance(labelled, unlabelled),
    clustered ? clustered.variance + clustered.jackknifeExcess : 0,
  );
  if (!(pooled > ZERO_VARIANCE)) return 0;
  const [first, second] = [labelled, unlabelled].map(
    ({ predicted, weights }) => computeMoments(predicted, weights).mean,
  );
  return (second! - first!) / Math.sqrt(pooled);
}

/** The lambda with the least variance, kept from 0 to 1 as `ppi-python` does. */
function computeLambda(labelled: PredictedRows, unlabelled: PredictedRows): number {
  const { human, predicted, weights } = labelled;
  const humanMean = computeMoments(human, weights).mean;
  const predictedMean = computeMoments(predicted, weights).mean;
  const covariance = weights.reduce(
    (sum, weight, row) =>
      sum + weight ** 2 * (human[row]! - humanMean) * (predicted[row]! - predictedMean),
    0,
  );
  const pooled = computePooledVariance(labelled, unlabelled);
  return pooled > ZERO_VARIANCE ? Math.min(1, Math.max(0, covariance / pooled)) : 0;
}

function findClusterDesign({ clusters }: PredictedRows, parts: [Part, Part]): ClusterDesign | null {
  return clusters?.length ? createClusterDesign(clusters, parts) : null;
}

/** The variance is quadratic in lambda, so its values at -1 and 1 give the covariance. */
function computeClusteredLambda(design: ClusterDesign, labelled: Part, unlabelled: Part): number {
  const [atMinusOne, atOne] = [-1, 1].map(
    (lambda) => computeClusteredMoments(design, [labelled, unlabelled], lambda).variance,
  );
  const { variance } = computeGapMoments(design, labelled, unlabelled);
  const covariance = (atMinusOne! - atOne!) / 4;
  return variance > ZERO_VARIANCE ? Math.min(1, Math.max(0, covariance / variance)) : 0;
}

function computeClusteredMoments(
  design: ClusterDesign,
  [labelled, unlabelled]: [Part, Part],
  lambda: number,
): SamplingMoments {
  const residuals = labelled.human.map((value, row) => value - lambda * labelled.predicted[row]!);
  return design.computeMoments([
    computeInfluences(residuals, labelled.weights),
    computeInfluences(unlabelled.predicted, unlabelled.weights, lambda),
  ]);
}

function computeGapMoments(
  design: ClusterDesign,
  labelled: Part,
  unlabelled: Part,
): SamplingMoments {
  return design.computeMoments([
    computeInfluences(labelled.predicted, labelled.weights, -1),
    computeInfluences(unlabelled.predicted, unlabelled.weights),
  ]);
}

function computeInfluences(values: Float64Array, weights: Float64Array, factor = 1): Float64Array {
  const { mean } = computeMoments(values, weights);
  return values.map((value, row) => factor * weights[row]! * (value - mean));
}

/** The variance of the gap between the two parts' mean predictions. NaN if a part is empty. */
function computePooledVariance(...parts: [PredictedRows, PredictedRows]): number {
  const [n, N] = parts.map(({ weights }) => weights.length) as [number, number];
  if (n === 0 || N === 0) return NaN;
  const [first, second] = parts.map(({ predicted, weights }) => computeMoments(predicted, weights));
  const mean = (n * first!.mean + N * second!.mean) / (n + N);
  let squares = 0;
  for (const { predicted, weights } of parts) {
    for (let row = 0; row < weights.length; row++)
      squares += (weights[row]! * weights.length * (predicted[row]! - mean)) ** 2;
  }
  return (squares / (n + N - 1)) * (1 / n + 1 / N);
}

/** `weights` sum to 1. */
function computeMoments(values: Float64Array, weights: Float64Array): Moments {
  let [mean, variance, third, fourth, jackknife] = [0, 0, 0, 0, 0];
  for (let row = 0; row < values.length; row++) mean += weights[row]! * values[row]!;
  for (let row = 0; row < values.length; row++) {
    const term = weights[row]! * (values[row]! - mean);
    const square = term * term;
    variance += square;
    third += square * term;
    fourth += square * square;
    jackknife += square / (1 - weights[row]!) ** 2;
  }
  return { mean, variance, third, fourth, jackknifeExcess: jackknife - variance };
}

/** The smallest gap between two different values, or 1 if all are equal. */
function findScaleStep(values: Float64Array): number {
  const sorted = values.toSorted();
  const step = sorted.reduce(
    (least, value, index) => Math.min(least, value - sorted[index - 1]! || Infinity),
    Infinity,
  );
  return Number.isFinite(step) ? step : 1;
}
