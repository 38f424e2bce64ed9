/** Simulated raters, for the error rates of persona-effect gains and of `persona variance`. */
import { sumSimple } from 'simple-statistics';
import { createAgreementMeter } from '../../src/stats/agreement.ts';
import { createSeededRandom, type Random } from '../../src/stats/random.ts';
import { estimateGains } from '../../src/studies/effect/analysis/gains.ts';
import { TESTED_METRICS, type Metric } from '../../src/studies/effect/analysis/report.ts';
import type { Case } from '../../src/studies/effect/study/study.ts';
import { analyzeVariance, type VarianceReport } from '../../src/studies/variance/analyze.ts';
import { drawNormal } from '../draw-normal.ts';

export interface RaterDesign {
  personCount: number;
  /** 0 for a survey, in which each person answers once. */
  textCount: number;
  ratingsPerText: number;
  /** Of each persona column. The first has 2, and carries the planted effect. */
  levelCounts: number[];
  /** The difference in points between the two levels of the first column. */
  effect: number;
  /** Whether the analysis is told who gave each rating. */
  hasAnnotator?: boolean;
  /** The SD of each person's log weight. The first column's upper level then weighs twice as much. */
  weightSd?: number;
}

interface Rating {
  person: number;
  text: number | null;
  levels: number[];
  weight?: number;
  /** The person's score, and a model's without and with the persona. */
  scores: [number, number, number];
}

/**
 * Each person and each text has a random effect of its own on all three scores, and each text one
 * that they share. With `effect` 0 the two arms are exchangeable, so every true gain is 0.
 */
function simulateRatings(design: RaterDesign, random: Random): Rating[] {
  const { personCount, textCount, ratingsPerText, levelCounts, effect, weightSd } = design;
  const drawEffects = (sds: number[]): number[] => sds.map((sd) => sd * drawNormal(random));
  const persons = Array.from({ length: personCount }, (_, person) => ({
    person,
    levels: levelCounts.map((count) => Math.floor(random() * count)),
    effects: drawEffects([0.6, 0.4, 0.4]),
    factor: weightSd && Math.exp(weightSd * drawNormal(random)),
  }));
  return Array.from({ length: textCount || 1 }, (_, text) => {
    const [shared, ...textEffects] = drawEffects(textCount ? [0.6, 0.3, 0.3, 0.3] : [0, 0, 0, 0]);
    const raters = new Set(textCount ? [] : persons);
    while (raters.size < ratingsPerText) raters.add(persons[Math.floor(random() * personCount)]!);
    return Array.from(raters, ({ person, levels, effects, factor }): Rating => {
      const shift = effect * (levels[0]! - 0.5);
      const scores = [shift, 0, shift].map((mean, index) => {
        const score =
          3 + mean + shared! + textEffects[index]! + effects[index]! + 0.5 * drawNormal(random);
        return Math.min(5, Math.max(1, Math.round(score)));
      });
      const weight = factor && factor * (1 + levels[0]!);
      return {
        person,
        text: textCount ? text : null,
        levels,
        weight,
        scores: scores as Rating['scores'],
      };
    });
  }).flat();
}

function getScores(ratings: readonly Rating[]): [Float64Array, Float64Array, Float64Array] {
  const selectScores = (index: number): Float64Array =>
    Float64Array.from(ratings, ({ scores }) => scores[index]!);
  return [selectScores(0), selectScores(1), selectScores(2)];
}

/** The gains in the population, from many tables pooled. */
function computeTrueGains(design: RaterDesign, random: Random): Record<string, number> {
  if (design.effect === 0) return Object.fromEntries(TESTED_METRICS.map((metric) => [metric, 0]));
  const large = {
    ...design,
    personCount: 100_000,
    textCount: design.textCount && 100_000,
    ratingsPerText: 2,
  };
  const ratings = simulateRatings(large, random);
  const [human, before, after] = getScores(ratings);
  const weights = Float64Array.from(ratings, ({ weight = 1 }) => weight);
  const [without, withPersona] = [
    createAgreementMeter(human, before, weights)(),
    createAgreementMeter(human, after, weights)(),
  ];
  const getGain = (metric: Metric): number =>
    (withPersona[metric]! - without[metric]!) * (metric === 'mae' ? -1 : 1);
  return Object.fromEntries(TESTED_METRICS.map((metric) => [metric, getGain(metric)]));
}

export interface GainRates {
  /** By metric: the share of 95% intervals that hold the true gain. */
  coverage: Record<string, number>;
  /** The share of runs in which any gain is significant, at 5% over the five metrics. */
  significant: number;
}

export function simulateGains(
  design: RaterDesign,
  runCount: number,
  replications: number,
): GainRates {
  const random = createSeededRandom(
    'gains',
    JSON.stringify({ ...design, hasAnnotator: undefined }),
  );
  const trueGains = computeTrueGains(design, random);
  const runs = Array.from({ length: runCount }, (_, seed) => {
    const ratings = simulateRatings(design, random);
    const cases = ratings.map(({ person, text, levels, weight }, row): Case => ({
      row,
      weight,
      rating: 0,
      text,
      annotator: design.hasAnnotator ? person : null,
      disagreement: null,
      persona: Object.fromEntries(levels.entries()),
      content: {},
    }));
    const [human, before, after] = getScores(ratings);
    const settings = { seed, replications, alpha: 0.05 / TESTED_METRICS.length };
    return estimateGains({ cases, wording: null }, human, [{ before, after }], settings).gains;
  });
  const getShare = (test: (gains: (typeof runs)[number]) => boolean): number =>
    sumSimple(runs.map((gains) => Number(test(gains)))) / runCount;
  const getCoverage = (metric: Metric): number =>
    getShare(
      ({ [metric]: { ci } }) => !ci || (ci[0] <= trueGains[metric]! && trueGains[metric]! <= ci[1]),
    );
  return {
    coverage: Object.fromEntries(TESTED_METRICS.map((metric) => [metric, getCoverage(metric)])),
    significant: getShare((gains) => TESTED_METRICS.some((metric) => gains[metric].significant)),
  };
}

/** The share of tables that get each verdict. */
export async function simulateVerdicts(
  design: RaterDesign,
  runCount: number,
): Promise<Record<VarianceReport['verdict']['level'], number>> {
  const random = createSeededRandom(
    'verdicts',
    JSON.stringify({ ...design, hasAnnotator: undefined }),
  );
  const persona = design.levelCounts.map((_, index) => `v${index}`);
  const options = {
    rating: 'rating',
    persona,
    text: design.textCount ? 'text' : undefined,
    annotator: design.hasAnnotator ? 'who' : undefined,
  };
  const shares = { promising: 0, unclear: 0, little: 0, undefined: 0 };
  for (let run = 0; run < runCount; run++) {
    const rows = simulateRatings(design, random).map(({ person, text, levels, scores }) =>
      [person, text, scores[0], ...levels].join(),
    );
    const bytes = Buffer.from([['who', 'text', 'rating', ...persona].join(), ...rows].join('\n'));
    const files = { read: () => Promise.resolve(bytes) };
    const { verdict } = await analyzeVariance('simulated.csv', options, { files });
    shares[verdict.level] += 1 / runCount;
  }
  return shares;
}
