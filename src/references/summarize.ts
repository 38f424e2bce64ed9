/** Reduces a sample's rows to a summary. The same code serves people and a model, so both compare. */
import { sumSimple } from 'simple-statistics';
import { groupRows } from '../stats/clusters.ts';
import {
  estimateDesignAlpha,
  estimateDesignCorrelation,
  estimateDesignMean,
  estimateDesignSd,
  selectDesignRows,
  selectValues,
  type SurveyDesign,
} from '../stats/survey-design.ts';
import { sumLevelWeights, type NominalColumn, type Sample, type SampleColumn } from './sample.ts';
import {
  MIN_GROUP_ROWS,
  type ColumnSummary,
  type FrequencySpectrum,
  type GroupingSummary,
  type SampleSummary,
} from './summary.ts';

/** The figures to compute besides each column's own. All names are those of the sample's columns. */
export interface SummaryLayout {
  cutoffs: { column: string; cutoff: number }[];
  /** A nominal column counts as 1 for its second category, and as 0 for any other. */
  correlations: [string, string][];
  scales: string[][];
  duplicates: string[][];
}

export function summarizeSample(sample: Sample, layout: SummaryLayout): SampleSummary {
  const { design } = sample;
  const findColumn = (name: string): SampleColumn =>
    sample.columns.find((column) => column.name === name)!;
  const columns = sample.columns.map((column) => summarizeColumn(design, column, layout));
  return {
    rowCount: countRows(design),
    columns,
    groupings: sample.groupings.map((grouping) => summarizeGrouping(sample, grouping, columns)),
    correlations: layout.correlations.map((names) => {
      const [own, first, second] = mergeRows(design, findColumn(names[0]), findColumn(names[1]));
      return {
        columns: names,
        r: estimateDesignCorrelation(
          own,
          expandColumn(first, own, 1),
          expandColumn(second, own, 1),
        ),
      };
    }),
    scales: layout.scales.map((items) => {
      const values = items.map((name) => expandColumn(findColumn(name), design, 1));
      const alpha = estimateDesignAlpha(design, values);
      const unweighted = !design.isUnweighted
        ? estimateDesignAlpha({ weights: design.weights.map(Math.sign) }, values)
        : alpha;
      return { items, alpha, unweightedAlpha: unweighted?.value ?? null };
    }),
    duplicates: layout.duplicates.map((names) => ({
      columns: names,
      spectrum: countRecordFrequencies(names.map(findColumn), design),
    })),
  };
}

/**
 * One row for each combination of two columns' levels, so that their estimates take one pass over
 * a large table. Rows in clusters stay as they are, and so do those of a column with many levels.
 */
function mergeRows<Second extends SampleColumn>(
  design: SurveyDesign,
  first: SampleColumn,
  second: Second,
): [SurveyDesign, SampleColumn, Second] {
  const width = second.levels.length + 1;
  const stride = first === second ? 0 : width;
  const cellCount = first.levels.length * stride + width;
  const [rowWeights, firstCodes, secondCodes] = [design.weights, first.codes, second.codes];
  if (design.clusters || cellCount > rowWeights.length / 2) return [design, first, second];
  const counts = new Float64Array(cellCount);
  const weights = design.isUnweighted ? counts : new Float64Array(cellCount);
  const squaredWeights = design.isUnweighted ? counts : new Float64Array(cellCount);
  if (design.isUnweighted) {
    const integers = new Int32Array(cellCount);
    for (let row = 0; row < firstCodes.length; row++)
      integers[(firstCodes[row]! + 1) * stride + secondCodes[row]! + 1]!++;
    counts.set(integers);
  } else {
    for (let row = 0; row < rowWeights.length; row++) {
      const weight = rowWeights[row]!;
      if (weight === 0) continue;
      const cell = (firstCodes[row]! + 1) * stride + secondCodes[row]! + 1;
      weights[cell]! += weight;
      squaredWeights[cell]! += weight * weight;
      counts[cell]!++;
    }
  }
  const createCodes = (divisor: number, modulus: number): Int32Array =>
    Int32Array.from(weights, (_, cell) => (Math.floor(cell / divisor) % modulus) - 1);
  return [
    { weights, merged: { counts, squaredWeights } },
    { ...first, codes: createCodes(stride || 1, first.levels.length + 1) },
    { ...second, codes: createCodes(1, width) },
  ];
}

function countRows({ weights, merged }: SurveyDesign): number {
  let count = 0;
  for (let row = 0; row < weights.length; row++)
    if (weights[row]! > 0) count += merged?.counts[row] ?? 1;
  return count;
}

/** Calls `estimate` with the values of an ordered column, or with the indicators of each category. */
function mapMeasures<Result>(
  column: SampleColumn,
  design: SurveyDesign,
  estimate: (values: Float64Array) => Result,
): Result[] {
  const length = column.kind === 'ordered' ? 1 : column.levels.length;
  return Array.from({ length }, (_, category) => estimate(expandColumn(column, design, category)));
}

function summarizeColumn(
  source: SurveyDesign,
  original: SampleColumn,
  layout: SummaryLayout,
): ColumnSummary {
  const [design, column] = mergeRows(source, original, original);
  const { name } = column;
  const means = mapMeasures(column, design, (values) => estimateDesignMean(design, values));
  if (column.kind === 'nominal') return { kind: 'nominal', name, categories: column.levels, means };
  const shares = computeShares(column, design);
  const prevalences = layout.cutoffs
    .filter((entry) => entry.column === name)
    .map(({ cutoff }) => {
      const indicators = column.levels.map((value) => Number(value >= cutoff));
      return {
        cutoff,
        share: estimateDesignMean(design, expandLevels(column, design, indicators)),
      };
    });
  return {
    kind: 'ordered',
    name,
    values: column.levels.filter((_, index) => shares[index]! > 0),
    shares: shares.filter((share) => share > 0),
    means,
    sd: estimateDesignSd(design, expandColumn(column, design, 0)),
    prevalences,
    labels: column.labels,
  };
}

export function computeShares(column: SampleColumn, { weights }: SurveyDesign): number[] {
  const totals = sumLevelWeights(column, weights);
  const sum = sumSimple(totals);
  return totals.map((total) => total && total / sum);
}

/** Each row's value or, for a nominal column, whether it has `category`. */
function expandColumn(column: SampleColumn, design: SurveyDesign, category: number): Float64Array {
  const numbers =
    column.kind === 'ordered'
      ? column.levels
      : column.levels.map((_, index) => Number(index === category));
  return expandLevels(column, design, numbers);
}

/** NaN for a row with no value or no weight. */
function expandLevels(
  { codes }: SampleColumn,
  { weights }: SurveyDesign,
  numbers: number[],
): Float64Array {
  const numberByCode = Float64Array.from([NaN, ...numbers]);
  const values = new Float64Array(codes.length);
  for (let row = 0; row < codes.length; row++)
    values[row] = weights[row]! > 0 ? numberByCode[codes[row]! + 1]! : NaN;
  return values;
}

function summarizeGrouping(
  sample: Sample,
  grouping: NominalColumn,
  summaries: ColumnSummary[],
): GroupingSummary {
  const means = sample.columns.map((original, index) => {
    const [design, column, by] = mergeRows(sample.design, original, grouping);
    const sampleSize = summaries[index]!.means[0]?.n;
    const groups = listGroupRows(by).map((rows) => ({
      rows,
      design: selectDesignRows(design, rows),
    }));
    return mapMeasures(column, design, (values) =>
      groups.map((group) => {
        const mean = estimateDesignMean(group.design, selectValues(values, group.rows), sampleSize);
        return mean && mean.n >= MIN_GROUP_ROWS ? mean : null;
      }),
    );
  });
  const [design, , by] = mergeRows(sample.design, grouping, grouping);
  const shares = computeShares(by, design);
  return {
    name: by.name,
    breaks: by.breaks ?? null,
    groups: listGroupRows(by).map((rows, code) => ({
      label: by.levels[code]!,
      n: countRows(selectDesignRows(design, rows)),
      share: shares[code]!,
      means: means.map((measures) => measures.map((groups) => groups[code] ?? null)),
    })),
  };
}

/** The rows of each level. */
function listGroupRows({ levels, codes }: NominalColumn): Uint32Array[] {
  const shifted = new Uint32Array(codes.length);
  for (let row = 0; row < codes.length; row++) shifted[row] = codes[row]! + 1;
  const { count, starts, rows } = groupRows(shifted, levels.length + 1);
  const members: Uint32Array[] = levels.map(() => new Uint32Array());
  for (let group = 0; group < count; group++) {
    const code = codes[rows[starts[group]!]!]!;
    if (code >= 0) members[code] = rows.subarray(starts[group], starts[group + 1]);
  }
  return members;
}

/** Over the rows that have every column. Records are compared by a 52-bit hash. */
function countRecordFrequencies(
  columns: SampleColumn[],
  { weights }: SurveyDesign,
): FrequencySpectrum {
  const [low, high] = [new Int32Array(weights.length), new Int32Array(weights.length)];
  const keys = weights.map((weight) => (weight > 0 ? 0 : NaN));
  for (const { codes } of columns) {
    for (let row = 0; row < codes.length; row++) {
      if (codes[row]! < 0) keys[row] = NaN;
      const first = Math.imul(low[row]! + codes[row]! + 1, 0x9e3779b1);
      const second = Math.imul(high[row]! + codes[row]! + 1, 0x85ebca6b);
      low[row] = first ^ (first >>> 15);
      high[row] = second ^ (second >>> 13);
    }
  }
  for (let row = 0; row < keys.length; row++)
    keys[row]! += (high[row]! >>> 12) * 2 ** 32 + (low[row]! >>> 0);
  keys.sort();
  const recordCounts = new Map<number, number>();
  for (let start = 0, end = 0; start < keys.length && !Number.isNaN(keys[start]); start = end) {
    while (keys[end] === keys[start]) end++;
    recordCounts.set(end - start, (recordCounts.get(end - start) ?? 0) + 1);
  }
  return [...recordCounts].sort(([a], [b]) => a - b);
}
