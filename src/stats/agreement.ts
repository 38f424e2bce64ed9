import { adjustR2 } from './regression/least-squares.ts';

/** How well predictions agree with people's ratings. A metric that is undefined is null. */
export interface Agreement {
  n: number;
  /** Of the regression of the ratings on the predictions; 0 if the predictions are all alike. */
  r2: number | null;
  adjustedR2: number | null;
  kappa: number | null;
  /** Weighted by the squared difference of the scores. */
  quadraticKappa: number | null;
  mae: number | null;
  /** Over the scores that occur among the ratings or the predictions. */
  macroF1: number | null;
}

/**
 * Prepares the pairs once, and returns a function that measures them with any weights, such as how
 * often a bootstrap replication drew each pair. Each call is one pass over the pairs. A pair
 * whose prediction is NaN is left out. `surveyWeights` change every metric, but not `n`.
 */
export function createAgreementMeter(
  human: ArrayLike<number>,
  predicted: ArrayLike<number>,
  surveyWeights?: ArrayLike<number>,
): (weights?: ArrayLike<number>) => Agreement {
  const classOfScore = new Map<number, number>();
  const classifyScore = (score: number): number => {
    if (!classOfScore.has(score)) classOfScore.set(score, classOfScore.size);
    return classOfScore.get(score)!;
  };
  const pairs = Uint32Array.from(human, (_, index) => index).filter(
    (index) => !Number.isNaN(predicted[index]),
  );
  const humanClass = pairs.map((index) => classifyScore(human[index]!));
  const predictedClass = pairs.map((index) => classifyScore(predicted[index]!));
  const scores = [...classOfScore.keys()];

  return (weights) => {
    const classes = scores.map((score) => ({ score, human: 0, predicted: 0, both: 0 }));
    let [n, total, absoluteError, squaredError] = [0, 0, 0, 0];
    for (let pair = 0; pair < humanClass.length; pair++) {
      const count = weights ? weights[pairs[pair]!]! : 1;
      const weight = surveyWeights ? count * surveyWeights[pairs[pair]!]! : count;
      const actual = classes[humanClass[pair]!]!;
      const prediction = classes[predictedClass[pair]!]!;
      actual.human += weight;
      prediction.predicted += weight;
      if (actual === prediction) actual.both += weight;
      n += count;
      total += weight;
      absoluteError += weight * Math.abs(prediction.score - actual.score);
      squaredError += weight * (prediction.score - actual.score) ** 2;
    }
    const present = classes.filter((counts) => counts.human + counts.predicted > 0);
    return computeMetrics(present, n, total, absoluteError, squaredError);
  };
}

/** For nominal answers, on whose codes these metrics would be meaningless. */
export function omitOrderedMetrics(metrics: Agreement): Agreement {
  return { ...metrics, r2: null, adjustedR2: null, quadraticKappa: null, mae: null };
}

/** The 99.9th percentile of n R² when predictions are unrelated to the ratings. */
const CHI_SQUARE_999 = 10.83;

/** Whether high predictions clearly go with low ratings. R² is blind to that; quadratic kappa is not. */
export function isInverselyRelated({ n, r2, quadraticKappa }: Agreement): boolean {
  return (quadraticKappa ?? 0) < 0 && n * (r2 ?? 0) > CHI_SQUARE_999;
}

/** The 95th percentile of the same. */
const CHI_SQUARE_95 = 3.84;

/** Whether high predictions go with high ratings more than expected by chance. */
export function isPositivelyRelated({ n, r2, quadraticKappa }: Agreement): boolean {
  return (quadraticKappa ?? 0) > 0 && n * (r2 ?? 0) > CHI_SQUARE_95;
}

interface ClassCounts {
  score: number;
  human: number;
  predicted: number;
  both: number;
}

function computeMetrics(
  classes: readonly ClassCounts[],
  n: number,
  total: number,
  absoluteError: number,
  squaredError: number,
): Agreement {
  if (n === 0)
    return {
      n,
      r2: null,
      adjustedR2: null,
      kappa: null,
      quadraticKappa: null,
      mae: null,
      macroF1: null,
    };
  const sumOver = (term: (counts: ClassCounts) => number): number =>
    classes.reduce((sum, counts) => sum + term(counts), 0);
  const computeMoments = (side: 'human' | 'predicted'): { mean: number; variance: number } => {
    const mean = sumOver((counts) => counts[side] * counts.score) / total;
    const varies = sumOver((counts) => Number(counts[side] > 0)) > 1;
    const variance = varies
      ? sumOver((counts) => counts[side] * (counts.score - mean) ** 2) / total
      : 0;
    return { mean, variance };
  };
  const human = computeMoments('human');
  const predicted = computeMoments('predicted');
  // The mean squared error if the predictions were paired with the ratings at random.
  const chanceError = human.variance + predicted.variance + (human.mean - predicted.mean) ** 2;
  const covariance = (chanceError - squaredError / total) / 2;
  const chanceAgreement = sumOver((counts) => counts.human * counts.predicted) / total ** 2;
  const agreement = sumOver((counts) => counts.both) / total;

  const constant = predicted.variance === 0;
  const r2 = constant ? 0 : Math.min(1, covariance ** 2 / (human.variance * predicted.variance));
  return {
    n,
    r2: human.variance > 0 ? r2 : null,
    adjustedR2: human.variance > 0 ? adjustR2(r2, n, constant ? 1 : 2) : null,
    kappa: classes.length > 1 ? (agreement - chanceAgreement) / (1 - chanceAgreement) : null,
    quadraticKappa: classes.length > 1 ? 1 - squaredError / total / chanceError : null,
    mae: absoluteError / total,
    macroF1:
      sumOver((counts) => (2 * counts.both) / (counts.human + counts.predicted)) / classes.length,
  };
}
