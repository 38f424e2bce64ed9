/** Simulated surveys with a biased model, for the coverage of `persona correct`. */
import { estimatePoweredMean } from '../../src/stats/prediction-powered.ts';
import { createSeededRandom, type Random } from '../../src/stats/random.ts';
import { drawNormal } from '../draw-normal.ts';

export interface Scenario {
  isShare: boolean;
  /** One respondent's answer, prediction and weight. */
  draw(random: Random): [number, number, number];
}

/** The model says yes to `hitRate` of those who do, and to `falseRate` of the others. */
function createShare(share: number, hitRate: number, falseRate: number, weightSd = 0): Scenario {
  return {
    isShare: true,
    draw(random) {
      const answer = Number(random() < share);
      const weight = weightSd ? Math.exp(weightSd * (drawNormal(random) + answer)) : 1;
      return [answer, Number(random() < (answer ? hitRate : falseRate)), weight];
    },
  };
}

function createMean(toScore: (latent: number) => number, skill: number, bias: number): Scenario {
  return {
    isShare: false,
    draw(random) {
      const latent = drawNormal(random);
      const guess = bias + skill * latent + Math.sqrt(1 - skill ** 2) * drawNormal(random);
      return [toScore(latent), toScore(guess), 1];
    },
  };
}

const toRating = (latent: number): number => Math.min(5, Math.max(1, Math.round(3 + latent)));
const toSymptomScore = (latent: number): number =>
  Math.min(27, Math.floor(2.2 * Math.exp(1.05 * latent)));

export const SCENARIOS: Record<string, Scenario> = {
  'Share 45%, fair model': createShare(0.45, 0.75, 0.08),
  'Share 45%, model 40 points high': createShare(0.45, 0.99, 0.74),
  'Share 45%, nearly perfect model': createShare(0.45, 0.98, 0.02),
  'Share 45%, useless model': createShare(0.45, 0.8, 0.8),
  'Share 45%, reversed model': createShare(0.45, 0.1, 0.9),
  'Share 35%, weights': createShare(0.35, 0.75, 0.08, 0.5),
  'Share 20%, fair model': createShare(0.2, 0.7, 0.1),
  'Share 10%, good model': createShare(0.1, 0.85, 0.03),
  'Share 5%, fair model': createShare(0.05, 0.6, 0.03),
  'Share 5%, useless model': createShare(0.05, 0.3, 0.3),
  'Share 2%, good model': createShare(0.02, 0.8, 0.01),
  'Rating, model 1 SD high': createMean(toRating, 0.8, 1),
  'Rating, useless model': createMean(toRating, 0, 1),
  'Skewed score, model 1 SD low': createMean(toSymptomScore, 0.7, -1),
};

export interface CorrectionRates {
  coverage: number;
  /** Both are relative to humans alone. */
  errorRatio: number;
  widthRatio: number;
}

export function simulateCorrection(
  name: string,
  labelledCount: number,
  unlabelledCount: number,
  runCount: number,
): CorrectionRates {
  const scenario = SCENARIOS[name]!;
  const random = createSeededRandom('correct', name, labelledCount);
  // Sampling with replacement from one population makes its mean the exact truth.
  const population = Array.from({ length: 50_000 }, () => scenario.draw(random));
  const truth =
    population.reduce((sum, [answer, , weight]) => sum + answer * weight, 0) /
    population.reduce((sum, [, , weight]) => sum + weight, 0);
  const createColumn = (): Float64Array => new Float64Array(labelledCount + unlabelledCount);
  const rows = { human: createColumn(), predicted: createColumn(), weights: createColumn() };
  const sums = { runs: 0, covered: 0, error: 0, humanError: 0, width: 0, humanWidth: 0 };
  for (let run = 0; run < runCount; run++) {
    for (let row = 0; row < rows.human.length; row++) {
      const respondent = population[Math.floor(random() * population.length)]!;
      rows.human[row] = row < labelledCount ? respondent[0] : NaN;
      rows.predicted[row] = respondent[1];
      rows.weights[row] = respondent[2];
    }
    const result = estimatePoweredMean(rows, scenario.isShare);
    if (!result) continue;
    const { corrected, humanOnly } = result;
    sums.runs++;
    sums.covered += Number(corrected.ci[0] <= truth && truth <= corrected.ci[1]);
    sums.error += (corrected.estimate - truth) ** 2;
    sums.humanError += (humanOnly.estimate - truth) ** 2;
    sums.width += corrected.ci[1] - corrected.ci[0];
    sums.humanWidth += humanOnly.ci[1] - humanOnly.ci[0];
  }
  return {
    coverage: sums.covered / sums.runs,
    errorRatio: Math.sqrt(sums.error / sums.humanError),
    widthRatio: sums.width / sums.humanWidth,
  };
}

export interface ClusterScenario {
  isShare: boolean;
  /** The SDs of the raters' and the texts' effects. Each rater has 8 rows, and there are 40 texts. */
  sds: [number, number];
  /** Whether a rater's rows are all labelled or all not. Otherwise two rows of every rater are. */
  labelsWholeRaters: boolean;
}

export const CLUSTER_SCENARIOS: Record<string, ClusterScenario> = {
  'Rating, whole raters': { isShare: false, sds: [0.7, 0], labelsWholeRaters: true },
  'Share, whole raters': { isShare: true, sds: [0.7, 0], labelsWholeRaters: true },
  'Share, raters who do not differ': { isShare: true, sds: [0, 0], labelsWholeRaters: true },
  'Rating, part of each rater': { isShare: false, sds: [0.7, 0], labelsWholeRaters: false },
  'Rating, raters and texts': { isShare: false, sds: [0.7, 0.7], labelsWholeRaters: true },
};

/** The coverage with `raterCount` labelled raters, and a model that is 0.5 too high. */
export function simulateClusteredCorrection(
  name: string,
  raterCount: number,
  runCount: number,
): number {
  const { isShare, sds, labelsWholeRaters } = CLUSTER_SCENARIOS[name]!;
  const random = createSeededRandom('clustered', name, raterCount);
  const toScore = isShare ? (latent: number): number => Number(latent > 0) : toRating;
  const truth = isShare ? 0.5 : 3;
  const count = raterCount * (labelsWholeRaters ? 3 : 1);
  const raters = { codes: new Uint32Array(8 * count).map((_, row) => row >> 3), count };
  let coveredCount = 0;
  for (let run = 0; run < runCount; run++) {
    const texts = { codes: raters.codes.map(() => 40 * random()), count: 40 };
    const [raterEffects, textEffects] = [raters, texts].map((own, index) =>
      Array.from({ length: own.count }, () => sds[index]! * drawNormal(random)),
    );
    const shared = Float64Array.from(
      raters.codes,
      (rater, row) => raterEffects![rater]! + textEffects![texts.codes[row]!]! + drawNormal(random),
    );
    const isLabelled = (row: number): boolean =>
      labelsWholeRaters ? row < 8 * raterCount : row % 8 < 2;
    const { ci } = estimatePoweredMean(
      {
        human: shared.map((latent, row) => (isLabelled(row) ? toScore(latent) : NaN)),
        // The model sees only half of what is particular to a rater.
        predicted: shared.map((latent, row) =>
          toScore(0.5 + latent - raterEffects![row >> 3]! / 2 + 0.7 * drawNormal(random)),
        ),
        weights: shared.map(() => 1),
        clusters: sds[1] ? [raters, texts] : [raters],
      },
      isShare,
    )!.corrected;
    coveredCount += Number(ci[0] <= truth && truth <= ci[1]);
  }
  return coveredCount / runCount;
}
