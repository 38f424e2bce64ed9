import { max, sumSimple } from 'simple-statistics';
import { getSameSignP, getSeparationP } from './exact-tests.ts';
import { tallyValues } from './histogram.ts';
import { removeRoundingError } from './rounding.ts';
import {
  createIndependentStrata,
  createPersonaStrata,
  createWithinPersonaStrata,
  type Pair,
  type Stratum,
} from './strata.ts';
import {
  estimateMean,
  estimateStudentDifference,
  estimateWelchDifference,
  runTTest,
  type TEstimate,
} from './t-test.ts';

/** Below this many trials, or personas, a bootstrap over them cannot be relied on. */
export const MIN_TRIAL_COUNT = 30;
/** A bootstrap is also unreliable if fewer totals than this differ from the mode. */
const MIN_NON_MODAL_COUNT = 15;

/** Two arms' totals. With `personas`, they are paired by position. */
export interface TwoSamples {
  first: number[];
  second: number[];
  personas: number[] | null;
}

/**
 * - `independent`: one persona.
 * - `paired`: a population, whose personas are resampled.
 * - `within-personas`: a population of few personas, resampled within each.
 */
export type Sampling = 'independent' | 'paired' | 'within-personas';

interface ShiftTest {
  t: number | null;
  df: number | null;
  p: number | null;
  welchP: number | null;
  /** Only where `p` is undefined because the variance is zero. */
  permutationP: number | null;
}

export function getSampling({ personas }: TwoSamples): Sampling {
  if (!personas) return 'independent';
  const distinct = new Set(personas).size;
  return distinct < MIN_TRIAL_COUNT && distinct < personas.length ? 'within-personas' : 'paired';
}

/** Whether whole personas are resampled although they repeat, so that more trials narrow less. */
export function hasRepeatedPersonas(samples: TwoSamples): boolean {
  return (
    getSampling(samples) === 'paired' && new Set(samples.personas).size < getSampleSize(samples)
  );
}

export function createStrata(samples: TwoSamples): Stratum[] {
  switch (getSampling(samples)) {
    case 'independent':
      return createIndependentStrata(samples.first, samples.second);
    case 'paired':
      return createPersonaStrata(listPairs(samples));
    case 'within-personas':
      return createWithinPersonaStrata(listPairs(samples));
  }
}

export function getSampleSize({ first, second }: TwoSamples): number {
  return Math.min(first.length, second.length);
}

/** The second mean minus the first, without assuming equal variances. Needs a size of 2. */
export function estimateDifference(samples: TwoSamples): TEstimate {
  return samples.personas
    ? estimateMean(listPairs(samples).map(getDifference))
    : estimateWelchDifference(estimateMean(samples.first), estimateMean(samples.second));
}

/** Student's test and Welch's, or the paired test. */
export function testShift(samples: TwoSamples): ShiftTest {
  const none = { t: null, df: null, p: null, welchP: null, permutationP: null };
  if (getSampleSize(samples) < 2) return none;
  const { first, second, personas } = samples;
  const difference = estimateDifference(samples);
  const tested = personas
    ? difference
    : estimateStudentDifference(estimateMean(first), estimateMean(second));
  const test = runTTest(tested);
  if (test) {
    return { ...none, ...test, df: tested.df, welchP: personas ? null : runTTest(difference)!.p };
  }
  if (difference.value === 0) return { ...none, permutationP: 1 };
  const permutationP = personas
    ? getSameSignP(personas.length)
    : getSeparationP(first.length, second.length);
  return { ...none, permutationP };
}

export type Weakness = 'few-trials' | 'near-constant';

/** Why intervals from these samples cannot be relied on, if so. */
export function findWeakness(samples: TwoSamples): Weakness | null {
  if (getSampleSize(samples) < MIN_TRIAL_COUNT) return 'few-trials';
  return sumSimple(listResampledGroups(samples).map(countNonModal)) < MIN_NON_MODAL_COUNT
    ? 'near-constant'
    : null;
}

export function countNonModal(values: number[]): number {
  return values.length - max(tallyValues(values).map(([, count]) => count));
}

function listResampledGroups(samples: TwoSamples): number[][] {
  const sampling = getSampling(samples);
  if (sampling === 'independent') return [samples.first, samples.second];
  const groups = Map.groupBy(listPairs(samples), ({ persona }) => sampling === 'paired' || persona);
  return Array.from(groups.values(), (pairs) => pairs.map(getDifference));
}

function listPairs({ first, second, personas }: TwoSamples): Pair[] {
  return personas!.map((persona, index) => ({
    persona,
    first: first[index]!,
    second: second[index]!,
  }));
}

function getDifference({ first, second }: Pair): number {
  return removeRoundingError(second - first);
}
