/**
 * People differ, and any variables that sort them into groups explain some of that. This file finds
 * how much, with the person and not the rating as the unit.
 */
import { mean, shuffle } from 'simple-statistics';
import { getFTailP } from '../../../stats/anova.ts';
import {
  countCodes,
  groupRows,
  intersectClusters,
  type Clusters,
} from '../../../stats/clusters.ts';
import { countEffectiveRows } from '../../../stats/effective-rows.ts';
import { createSeededRandom } from '../../../stats/random.ts';
import { adjustR2 } from '../../../stats/regression/least-squares.ts';
import { selectRows, type Column } from '../../../tables/table.ts';
import {
  USEFUL_SHARE,
  type ChanceFindings,
  type ChanceLevel,
  type VarianceFigures,
} from './findings.ts';
import type { VarianceFit } from './fit.ts';
import {
  findPersonColumn,
  findTextColumn,
  inferPersons,
  toClusters,
  type PersonSource,
} from './persons.ts';

export const ALPHA = 0.05;
/** Each makes p = 0.05 reachable exactly. The largest that fits in MAX_MULTIPLICATIONS is used. */
const SHUFFLE_COUNTS = [999, 499, 199, 99, 39];
/** A few seconds. It is counted and not timed, so every machine agrees. */
const MAX_MULTIPLICATIONS = 2e9;
/** Shares this close are a tie, since they differ only by rounding in the fit. */
const TIE_TOLERANCE = 1e-7;

export type ProgressListener = (done: number, total: number) => void;

interface ChanceOptions {
  seed: number;
  onProgress?: ProgressListener;
  /** The table's other columns that pass `isCandidateName`, with all of its rows. */
  readCandidateColumns(): Promise<Column[]>;
}

interface Persons {
  source: PersonSource;
  column?: Column;
  clusters: Clusters;
}

/** The share before the shuffles. Null if every rating is the same. */
export function getUncorrectedShare({
  adjustedR2,
  adjustedTau,
  split,
}: VarianceFigures): number | null {
  return adjustedR2 ?? adjustedTau ?? split?.persona ?? null;
}

export async function assessChance(
  fit: VarianceFit,
  options: ChanceOptions,
): Promise<ChanceFindings> {
  const { annotator } = fit.observations;
  const share = getUncorrectedShare(fit.figures);
  const isNamed = annotator !== null && annotator.values.filter(Boolean).length > 1;
  // Chance can only lower a share, so one that is too low already needs no test.
  if (share === null || (!isNamed && share < USEFUL_SHARE)) return { persons: null, chance: null };

  const persons: Persons = isNamed
    ? { source: 'annotator', column: annotator, clusters: toClusters(annotator) }
    : await findPersons(fit, options);
  const isDecided = !isNamed && exceedsChanceBound(fit, persons.clusters);
  const chance = isDecided ? null : shufflePersonas(fit, persons, options);
  const count = chance?.annotators ?? persons.clusters.count;
  return {
    persons: { source: persons.source, column: persons.column?.name ?? null, count },
    chance,
  };
}

async function findPersons(fit: VarianceFit, options: ChanceOptions): Promise<Persons> {
  const { observations } = fit;
  const { text, rating, keptRows } = observations;
  const variables = observations.variables.map(toClusters);
  const profiles = intersectClusters(variables);
  // No other column can overturn a verdict that holds with one person for each profile.
  if (text && exceedsChanceBound(fit, profiles)) return { source: 'profiles', clusters: profiles };

  const candidates = (await options.readCandidateColumns()).map((column) =>
    selectRows(column, keptRows),
  );
  const texts = text ?? findTextColumn(candidates);
  const column = findPersonColumn(candidates, profiles, texts);
  if (column) return { source: 'column', column, clusters: toClusters(column) };
  return inferPersons(variables, texts && toClusters(texts), rating.numbers);
}

/**
 * The adjusted R² and the F test, in the worst case: each person always gives the same rating, and
 * has as many rows as the person with the most. For a survey they are the usual ones.
 */
function exceedsChanceBound(
  { figures: { rows, coefficients, split }, observations: { weight } }: VarianceFit,
  { codes, count }: Clusters,
): boolean {
  const effectiveRows = weight ? countEffectiveRows(weight.numbers) : rows;
  const effectiveSize = effectiveRows / countCodes(codes, count).reduce((a, b) => Math.max(a, b));
  const share = split!.persona;
  if ((adjustR2(share, effectiveSize, coefficients) ?? 0) < USEFUL_SHARE) return false;
  const [betweenDf, withinDf] = [coefficients - 1, effectiveSize - coefficients];
  return getFTailP(share / betweenDf / ((1 - share) / withinDf), betweenDf, withinDf) <= ALPHA;
}

/** Each person keeps their ratings and takes another's whole persona, and the model is refitted. */
function shufflePersonas(
  fit: VarianceFit,
  { clusters, column }: Persons,
  { seed, onProgress }: ChanceOptions,
): ChanceLevel {
  const { count, starts, rows } = groupRows(clusters.codes, clusters.count);
  // Rows with no annotator keep their own persona.
  const persons = Array.from({ length: count }, (_, code) => code).filter(
    (code) => column?.values[code] !== '',
  );
  const random = createSeededRandom(seed, 'shuffle personas');
  const designRows = rows.map((_, row) => row);
  const shuffleCount = chooseShuffleCount(fit);
  const shuffled = Array.from({ length: shuffleCount }, (_, done) => {
    onProgress?.(done, shuffleCount);
    shuffle(persons, random).forEach((source, personIndex) => {
      const target = persons[personIndex]!;
      const sourceSize = starts[source + 1]! - starts[source]!;
      const targetSize = starts[target + 1]! - starts[target]!;
      // A persona may change over time, so the source's rows are resampled to the target's count.
      for (let index = 0; index < targetSize; index++) {
        designRows[rows[starts[target]! + index]!] =
          rows[starts[source]! + Math.floor((index * sourceSize) / targetSize)]!;
      }
    });
    return fit.computeShare(fit.computeProducts(designRows));
  }).sort((a, b) => a - b);

  onProgress?.(shuffleCount, shuffleCount);
  const observed = fit.figures.split!.persona;
  return {
    annotators: persons.length,
    seed,
    shuffled,
    mean: mean(shuffled),
    net: observed - mean(shuffled),
    p: computePValue(shuffled, observed),
  };
}

/** Whether any assignment of the personas would be significant. With 4 people, none is. */
export function canRejectChance({ shuffled, p }: ChanceLevel): boolean {
  return Math.min(p, computePValue(shuffled, shuffled.at(-1)!)) <= ALPHA;
}

function computePValue(shuffled: readonly number[], observed: number): number {
  const atLeastCount = shuffled.filter((share) => share >= observed - TIE_TOLERANCE).length;
  return (atLeastCount + 1) / (shuffled.length + 1);
}

function chooseShuffleCount({ design, texts, products }: VarianceFit): number {
  const { rows, size, bySize } = products[0]!;
  const readCost = rows * (design.predictors + 4) ** 2;
  const fitCost = (texts ? 25 : 1) * (size ** 3 / 6 + (bySize.length * size ** 2) / 2);
  return (
    SHUFFLE_COUNTS.find(
      (count) => count * products.length * (readCost + fitCost) <= MAX_MULTIPLICATIONS,
    ) ?? SHUFFLE_COUNTS.at(-1)!
  );
}
