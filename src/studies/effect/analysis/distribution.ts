/** Toplines and crosstabs: whether the model's answers are distributed as people's are. */
import tQuantile from '@stdlib/stats-base-dists-t-quantile';
import { quantile, sumSimple } from 'simple-statistics';
import { bootstrapClusters } from '../../../stats/cluster-bootstrap.ts';
import { computeTotalVariation } from '../../../stats/distances.ts';
import { computeWeightedMean, countEffectiveRows } from '../../../stats/effective-rows.ts';
import { clampInterval, type Interval } from '../../../stats/interval.ts';
import { createSeededRandom } from '../../../stats/random.ts';
import { getWilsonInterval } from '../../../stats/wilson-interval.ts';
import { getCaseWeights } from '../study/study.ts';
import { countIndependentUnits, type TestSettings } from './gains.ts';
import { clusterCases } from './persons.ts';
import type { Pairing } from './predictions.ts';
import {
  DISTANCE_MARGIN,
  MIN_GROUP_SIZE,
  type AnswerShares,
  type GroupAnswers,
  type PersonaGroup,
  type Topline,
} from './report.ts';

const MAX_UNBINNED_VALUES = 7;
/** An option that the model never chose decides the verdict if people clearly chose it more often. */
const MIN_MISSED_SHARE = 0.05;

/** Null if no case has an answer in both arms. */
export function computeTopline(pairing: Pairing, settings: TestSettings): Topline | null {
  const { cases, options, nominal } = pairing.asked;
  const members = listAnswered(pairing);
  if (members.length === 0) return null;
  const answers = computeAnswerShares(pairing, members);
  const { people } = answers;
  const weights = getCaseWeights(members.map((index) => cases[index]!));
  const effectiveSize = weights ? countEffectiveRows(weights) : members.length;
  const chosen = options.map(({ score }) =>
    computeWeightedMean(
      members.length,
      (row) => Number(pairing.with.scores[members[row]!] === score),
      weights,
    ),
  );
  const missed = options.flatMap((_, option) =>
    chosen[option] === 0 && people[option]! > 0 ? [option] : [],
  );
  const { ci, unitCount } = estimateDistance(pairing, members, answers, settings);
  // An option that is never the likeliest may still get its share of the probability.
  const isMissing = (option: number): boolean =>
    answers.with.shares[option]! < people[option]! / 4 &&
    getWilsonInterval(people[option]! * effectiveSize, effectiveSize)[0] > MIN_MISSED_SHARE;
  const differs = missed.some(isMissing) || (answers.with.distance > DISTANCE_MARGIN && ci[0] > 0);
  // The cases that lack an answer could move the distance by their share.
  const lostShare = 1 - members.length / cases.length;
  const computeMean = (shares: number[]): number => computeExpectedScore(shares, options);
  return {
    options: options.map(({ label }) => label),
    ...answers,
    chosen,
    neverChosen: missed.map((option) => options[option]!.label),
    means: nominal
      ? null
      : {
          people: computeMean(people),
          without: computeMean(answers.without.shares),
          with: computeMean(answers.with.shares),
        },
    distanceCi: ci,
    unitCount,
    noiseFloor: sumSimple(
      people.map((share) => Math.sqrt((share * (1 - share)) / (Math.PI * effectiveSize))),
    ),
    match: differs ? 'differs' : ci[1] + lostShare < DISTANCE_MARGIN ? 'close' : 'unclear',
  };
}

export function computeExpectedScore(
  shares: readonly number[],
  options: readonly { score: number }[],
): number {
  return sumSimple(shares.map((share, option) => share * options[option]!.score));
}

/**
 * The distance is the largest gap in the share of any set of options. The data choose that set, so
 * the lower end is corrected for the number of sets. The choice only raises the upper end.
 */
function estimateDistance(
  pairing: Pairing,
  members: readonly number[],
  { people, with: model }: AnswerShares,
  { seed, replications }: TestSettings,
): { ci: Interval; unitCount: number } {
  const cases = members.map((index) => pairing.asked.cases[index]!);
  const weights = getCaseWeights(cases);
  const optionGaps = people.map((_, option) =>
    Float64Array.from(
      members,
      (index, row) => pairing.with.shares[index]![option]! - Number(cases[row]!.rating === option),
    ),
  );
  const overused = optionGaps.filter((_, option) => model.shares[option]! > people[option]!);
  const setGaps = Float64Array.from(cases, (_, row) => sumSimple(overused.map((own) => own[row]!)));
  const drawn = new Float64Array(cases.length);
  const computeGaps = (counts: Uint32Array): number[] => {
    let total = 0;
    for (let row = 0; row < drawn.length; row++)
      total += drawn[row] = counts[row]! * (weights ? weights[row]! : 1);
    return [setGaps, ...optionGaps].map((gaps) => {
      let sum = 0;
      for (let row = 0; row < drawn.length; row++) sum += drawn[row]! * gaps[row]!;
      return sum / total;
    });
  };
  const { clusterings } = clusterCases({ cases, wording: pairing.asked.wording }, setGaps);
  const random = createSeededRandom(seed, 'distance');
  const estimates = bootstrapClusters(computeGaps, clusterings, replications, random);
  if (!estimates[0]) return { ci: [0, 1], unitCount: 1 };
  const unitCount = countIndependentUnits(estimates[0].clusters, clusterings, weights);
  const df = Math.max(1, unitCount - 1);
  const below = -tQuantile(0.025 / (2 ** people.length - 2), df) * estimates[0].standardError;
  const largestError = Math.max(...estimates.map((estimate) => estimate!.standardError));
  // A gap that no sampled person shows has a standard error of 0.
  const above = Math.max(tQuantile(0.975, df) * largestError, getWilsonInterval(0, unitCount)[1]);
  return { ci: clampInterval([model.distance - below, model.distance + above], [0, 1]), unitCount };
}

/** People's and the model's answer shares, for each level of each persona variable. */
export function computePersonaGroups(
  pairing: Pairing,
  variables: readonly string[],
): PersonaGroup[] {
  const answered = listAnswered(pairing);
  return variables.flatMap((variable) => {
    const getValue = (index: number): string | number =>
      pairing.asked.cases[index]!.persona[variable] ?? '';
    const getLevel = createBinner(answered.map(getValue));
    return [...Map.groupBy(answered, (index) => getLevel(getValue(index)))]
      .filter(([, members]) => members.length >= MIN_GROUP_SIZE)
      .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
      .map(([level, members]) => ({ variable, level, ...computeAnswerShares(pairing, members) }));
  });
}

function listAnswered({ with: { shares } }: Pairing): number[] {
  return shares.flatMap((own, index) => (own ? [index] : []));
}

function computeAnswerShares(pairing: Pairing, members: readonly number[]): AnswerShares {
  const { cases, options } = pairing.asked;
  const weights = getCaseWeights(members.map((index) => cases[index]!));
  const computeShares = (getShare: (index: number, option: number) => number): number[] =>
    options.map((_, option) =>
      computeWeightedMean(members.length, (row) => getShare(members[row]!, option), weights),
    );
  const people = computeShares((index, option) => Number(cases[index]!.rating === option));
  const summarizeAnswers = (arm: 'without' | 'with'): GroupAnswers => {
    const shares = computeShares((index, option) => pairing[arm].shares[index]![option]!);
    return { shares, distance: computeTotalVariation(shares, people) };
  };
  return {
    n: members.length,
    people,
    without: summarizeAnswers('without'),
    with: summarizeAnswers('with'),
  };
}

/** A quantity with many values is cut into thirds. */
function createBinner(values: readonly (string | number)[]): (value: string | number) => string {
  const numbers = values.filter((value) => typeof value === 'number').sort((a, b) => a - b);
  if (new Set(numbers).size <= MAX_UNBINNED_VALUES) return String;
  const cuts = quantile(numbers, [1 / 3, 2 / 3]);
  const getBin = (value: number): number => cuts.filter((cut) => value > cut).length;
  const bins = Map.groupBy(numbers, getBin);
  return (value) => {
    if (typeof value === 'string') return value;
    const bin = bins.get(getBin(value))!;
    return bin[0] === bin.at(-1) ? String(value) : `${bin[0]} to ${bin.at(-1)}`;
  };
}
