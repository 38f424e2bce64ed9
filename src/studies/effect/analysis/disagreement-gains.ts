import { computeOneWayAnova } from '../../../stats/anova.ts';
import { bootstrapClusters, type ClusterEstimate } from '../../../stats/cluster-bootstrap.ts';
import { computeWeightedMean } from '../../../stats/effective-rows.ts';
import { getSameSignP } from '../../../stats/exact-tests.ts';
import { createSeededRandom } from '../../../stats/random.ts';
import { getTInterval, runTTest } from '../../../stats/t-test.ts';
import { runTukeyTest } from '../../../stats/tukey.ts';
import { getCaseWeights, type Case, type Disagreement } from '../study/study.ts';
import { computeErrorGains, type TestSettings } from './gains.ts';
import { clusterCases } from './persons.ts';
import { getContrast, type Pairing } from './predictions.ts';
import type { CellDifference, DisagreementResult, Pool } from './report.ts';

const CELLS: Disagreement[] = [
  { entropy: 'low', sd: 'low' },
  { entropy: 'low', sd: 'high' },
  { entropy: 'high', sd: 'low' },
  { entropy: 'high', sd: 'high' },
];

/** Fewer say nothing of how the gain varies from text to text. */
const MIN_TEXTS = 3;
const ALPHA = 0.05;

interface CaseGain extends Case {
  gain: number;
}

/** The MAE gain for each kind of disagreement. The pairings share a question and a persona set. */
export function analyzeDisagreement(
  pairings: readonly Pairing[],
  settings: TestSettings,
): Omit<DisagreementResult, keyof Pool> | null {
  const { asked, human } = pairings[0]!;
  if (!asked.medians || asked.nominal) return null;
  const errorGains = computeErrorGains(human, pairings.map(getContrast));
  const gains = asked.cases
    .map((ratingCase, index): CaseGain => ({ ...ratingCase, gain: errorGains[index]! }))
    .filter(({ gain, disagreement }) => disagreement && !Number.isNaN(gain));
  if (gains.length === 0) return null;

  const members = CELLS.map(({ entropy, sd }) =>
    gains.filter(
      ({ disagreement }) => disagreement!.entropy === entropy && disagreement!.sd === sd,
    ),
  );
  const samples = members.map((own) => own.map(({ gain }) => gain));
  const anova = computeOneWayAnova(samples);
  return {
    medians: asked.medians,
    cells: CELLS.map((cell, index) => ({
      ...cell,
      ...estimateMeanGain(members[index]!, settings),
    })),
    differences: compareCells(members, settings),
    anova: anova && {
      f: anova.f,
      betweenDf: anova.betweenDf,
      withinDf: anova.withinDf,
      p: anova.p,
    },
    tukey: runTukeyTest(samples),
  };
}

function estimateMeanGain(
  members: CaseGain[],
  settings: TestSettings,
): Omit<DisagreementResult['cells'][number], keyof Disagreement> {
  const n = members.length;
  const gain =
    n > 0 ? computeWeightedMean(n, (row) => members[row]!.gain, getCaseWeights(members)) : null;
  const estimate = hasEnoughTexts(members) ? bootstrapMeans([members], [1], settings) : null;
  return { n, gain, ci: estimate && getTInterval(estimate) };
}

/** Each pair of cells that have enough texts, with a Bonferroni correction over the pairs. */
export function compareCells(
  cells: readonly CaseGain[][],
  settings: TestSettings,
): CellDifference[] {
  const indexes = cells.flatMap((members, index) => (hasEnoughTexts(members) ? [index] : []));
  const pairs = indexes.flatMap((first) =>
    indexes.filter((second) => second > first).map((second) => ({ first, second })),
  );
  return pairs.flatMap(({ first, second }) => {
    const pair = [cells[first]!, cells[second]!];
    const estimate = bootstrapMeans(pair, [-1, 1], settings);
    if (!estimate) return [];
    // The cell with fewer texts limits how well the difference's variance is known.
    const df = Math.min(estimate.df, ...pair.map((members) => countTexts(members) - 1));
    const test = estimate.value === 0 ? 1 : (runTTest({ ...estimate, df })?.p ?? 0);
    return {
      first,
      second,
      difference: estimate.value,
      ci: getTInterval({ ...estimate, df }, ALPHA / pairs.length),
      p: Math.min(1, pairs.length * Math.max(test, getSameSignP(estimate.clusters))),
    };
  });
}

/** The sum of each cell's mean gain times its coefficient, with texts and persons resampled. */
function bootstrapMeans(
  cells: readonly CaseGain[][],
  coefficients: readonly number[],
  { seed, replications }: TestSettings,
): ClusterEstimate | null {
  const computeSum = (weights: Uint32Array): (number | null)[] => {
    let [result, index] = [0, 0];
    for (const [cell, members] of cells.entries()) {
      let [sum, total] = [0, 0];
      for (const { gain, weight = 1 } of members) {
        sum += weights[index]! * weight * gain;
        total += weights[index++]! * weight;
      }
      if (total === 0) return [null];
      result += (coefficients[cell]! * sum) / total;
    }
    return [result];
  };
  const cases = cells.flat();
  const { clusterings } = clusterCases(
    { cases, wording: null },
    cases.map(({ gain }) => gain),
  );
  const random = createSeededRandom(seed, 'disagreement');
  return bootstrapClusters(computeSum, clusterings, replications, random)[0]!;
}

function hasEnoughTexts(members: readonly CaseGain[]): boolean {
  return countTexts(members) >= MIN_TEXTS;
}

function countTexts(members: readonly CaseGain[]): number {
  return new Set(members.map(({ text }) => text)).size;
}
