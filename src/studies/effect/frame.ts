import { shuffleInPlace, median } from 'simple-statistics';
import { createSeededRandom } from '../../stats/random.ts';
import { encodeIds } from '../../tables/ids.ts';
import type { Column, Table } from '../../tables/table.ts';
import { parseWeights } from '../../tables/weights.ts';
import { NO_RATING, mapValuesToOptions } from './study/options.ts';
import type { Dataset, RatingOption, Disagreement, RatingQuestion } from './study/study.ts';

const MEAN_BINS = 4;

interface TextSpread {
  mean: number;
  disagreement: Disagreement;
}

interface TextSpreads {
  /** By the text's code. Null for a text with fewer than two ratings. */
  byText: (TextSpread | null)[];
  medians: RatingQuestion['medians'];
}

/** All that sampling one question needs to know of the whole table. */
export interface Frame {
  /** For each row, the index of its option. */
  ratings: Int8Array;
  text: Column | null;
  annotator: Column | null;
  spreads: TextSpreads | null;
  usableRows: number;
  /** The rows that can be sampled, in the order in which they are. */
  order: number[];
  /** The same for the rows that lack only the rating. */
  unlabelledOrder: number[];
  weights: Float64Array | null;
  /** By option: the first spelling that the table has for it. */
  tableValues: (string | undefined)[];
}

export function buildFrame(
  table: Table,
  dataset: Dataset,
  rating: Column,
  options: readonly RatingOption[],
  seed: number,
): Frame {
  const getLevels = (name: string | null): Column | null =>
    name === null ? null : encodeIds(table.column(name)).levels;
  const [text, annotator] = [getLevels(dataset.text), getLevels(dataset.annotator)];
  const optionIndexes = mapValuesToOptions(table, rating, options, dataset.missing);
  const noText = text?.values.indexOf('');
  const weights = dataset.weight ? parseWeights(table, table.column(dataset.weight)) : null;
  const isExcluded = (row: number): boolean =>
    (text !== null && text.codes[row] === noText) || Number.isNaN(weights?.[row]);
  const ratings = new Int8Array(table.rowCount).map((_, row) =>
    isExcluded(row) ? NO_RATING : optionIndexes[rating.codes[row]!]!,
  );
  const scores = options.map(({ score }) => score);
  const spreads = text && computeTextSpreads(text, ratings, scores);

  // Every question goes through the rows in one order, so a survey's questions share their people.
  const rows = Array.from({ length: table.rowCount }, (_, row) => row);
  shuffleInPlace(rows, createSeededRandom(seed, 'sample'));
  const usable = rows.filter((row) => ratings[row] !== NO_RATING);
  const order =
    dataset.sampling === 'stratified' && text && spreads
      ? stratifyRows(usable, text, spreads, scores)
      : usable;
  return {
    ratings,
    text,
    annotator,
    spreads,
    usableRows: usable.length,
    order,
    unlabelledOrder: rows.filter((row) => ratings[row] === NO_RATING && !isExcluded(row)),
    weights,
    tableValues: options.map((_, option) => rating.values[optionIndexes.indexOf(option)]),
  };
}

/** Round-robin over the four kinds of disagreement and, in each, among four bins of the mean. */
function stratifyRows(
  rows: readonly number[],
  text: Column,
  { byText }: TextSpreads,
  scores: readonly number[],
): number[] {
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  const kinds = Array.from({ length: 4 }, () =>
    Array.from({ length: MEAN_BINS }, (): number[] => []),
  );
  for (const row of rows) {
    const spread = byText[text.codes[row]!];
    if (!spread) continue;
    const { entropy, sd } = spread.disagreement;
    const bin = Math.min(
      MEAN_BINS - 1,
      Math.floor((MEAN_BINS * (spread.mean - low)) / (high - low)),
    );
    kinds[2 * Number(entropy === 'high') + Number(sd === 'high')]![Math.max(0, bin)]!.push(row);
  }
  return interleaveLists(kinds.map(interleaveLists));
}

function interleaveLists(lists: readonly number[][]): number[] {
  const merged: number[] = [];
  const maxLength = Math.max(...lists.map(({ length }) => length));
  for (let index = 0; index < maxLength; index++) {
    for (const list of lists) if (index < list.length) merged.push(list[index]!);
  }
  return merged;
}

/** Splits texts at the medians of their ratings' entropy and SD. A text on a median is low. */
function computeTextSpreads(
  text: Column,
  ratings: Int8Array,
  scores: readonly number[],
): TextSpreads {
  const width = scores.length;
  const counts = new Uint32Array(text.values.length * width);
  ratings.forEach((rating, row) => {
    if (rating !== NO_RATING) counts[text.codes[row]! * width + rating]!++;
  });
  const measures = text.values.map((_, code) =>
    measureSpread(counts.subarray(code * width, (code + 1) * width), scores),
  );
  const known = measures.filter((entry) => entry !== null);
  if (known.length === 0) return { byText: measures.map(() => null), medians: null };

  const medians = {
    entropy: median(known.map(({ entropy }) => entropy)),
    sd: median(known.map(({ sd }) => sd)),
  };
  const byText = measures.map((entry): TextSpread | null => {
    if (!entry) return null;
    // Equal spreads can differ in their last digits, and must fall on one side.
    const classifySpread = (name: 'entropy' | 'sd'): 'low' | 'high' =>
      entry[name] > medians[name] + 1e-9 ? 'high' : 'low';
    return {
      mean: entry.mean,
      disagreement: { entropy: classifySpread('entropy'), sd: classifySpread('sd') },
    };
  });
  return { byText, medians };
}

/** The entropy is in bits, and the SD is the sample's. */
function measureSpread(
  counts: Uint32Array,
  scores: readonly number[],
): { mean: number; entropy: number; sd: number } | null {
  const sumOver = (term: (count: number, score: number) => number): number =>
    counts.reduce(
      (sum, count, option) => (count > 0 ? sum + term(count, scores[option]!) : sum),
      0,
    );
  const n = sumOver((count) => count);
  if (n < 2) return null;
  const mean = sumOver((count, score) => count * score) / n;
  return {
    mean,
    entropy: sumOver((count) => (count / n) * Math.log2(n / count)),
    sd: Math.sqrt(sumOver((count, score) => count * (score - mean) ** 2) / (n - 1)),
  };
}
