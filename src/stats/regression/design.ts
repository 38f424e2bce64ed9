import { countCodes } from '../clusters.ts';

/** A category enters as one indicator column for each level but its commonest. */
export type Predictor =
  | { kind: 'category'; codes: Uint32Array; levels: number }
  | { kind: 'quantity'; values: Float64Array };

/** What a column of the design matrix stands for. */
interface Term {
  predictor: number;
  level: number | null;
}

/**
 * The design matrix, kept sparse: row `r` has, for each predictor `k`, the value
 * `values[k]?.[r] ?? 1` in column `columns[r * predictors + k]`, or nothing if that is 0.
 */
export interface Design {
  /** Column 0 is the intercept, so `terms[i]` is column `i + 1`. */
  terms: Term[];
  predictors: number;
  columns: Uint16Array;
  values: (Float64Array | null)[];
}

export function buildDesign(predictors: readonly Predictor[], rows: number): Design {
  const terms: Term[] = [];
  const stride = predictors.length;
  const columns = new Uint16Array(rows * stride);
  const values = predictors.map((source, predictor) => {
    if (source.kind === 'quantity') {
      const column = terms.push({ predictor, level: null });
      for (let row = 0; row < rows; row++) columns[row * stride + predictor] = column;
      return centerValues(source.values);
    }
    const counts = countCodes(source.codes, source.levels);
    const commonest = counts.indexOf(Math.max(...counts));
    const columnOfLevel = counts.map((count, level) =>
      count === 0 || level === commonest ? 0 : terms.push({ predictor, level }),
    );
    for (let row = 0; row < rows; row++) {
      columns[row * stride + predictor] = columnOfLevel[source.codes[row]!]!;
    }
    return null;
  });
  return { terms, predictors: stride, columns, values };
}

/** Sums of squares about zero lose their digits when the mean is large, as that of a year is. */
export function centerValues(values: Float64Array, weights?: Float64Array): Float64Array {
  let [mean, total] = [0, 0];
  for (let row = 0; row < values.length; row++) {
    const weight = weights ? weights[row]! : 1;
    mean += (weight * (values[row]! - mean)) / (total += weight);
  }
  const result = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) result[row] = values[row]! - mean;
  return result;
}
