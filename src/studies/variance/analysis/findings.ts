/** What the analysis returns: numbers and reason codes. `../report` makes sentences of them. */
import type { KindOptions } from '../../../tables/column-kind.ts';
import type { CodeOptions } from '../../../tables/missing-codes.ts';
import type { PersonSource } from './persons.ts';

/** Below this share of the variance, Hu and Collier (2024) found little gain from a persona. */
export const USEFUL_SHARE = 0.1;

/** The role of each column of a table, and how to read it. */
export interface VarianceOptions extends CodeOptions, KindOptions {
  rating: string;
  persona: readonly string[];
  /** The rated text or its ID. Without it the model is least squares, as for a survey question. */
  text?: string;
  /** Persona columns that are quantities. The others are categories. */
  numeric?: readonly string[];
  /** Who gave each rating. Without it, that is inferred from the table where it matters. */
  annotator?: string;
  /** Survey weights. Not with `text`. */
  weight?: string;
  seed?: number;
}

/** Plain JSON. A value that is undefined is null. */
export interface VarianceFigures {
  /** The table's file name, without its directory. */
  table: string;
  columns: { rating: string; text: string | null; annotator: string | null };
  /** The column of survey weights. */
  weight: string | null;
  /** The ratings have no order, so every R² is null, and shares are of Gini's variation. */
  nominal: boolean;
  method: 'random-intercept' | 'least-squares';
  /** The rows that were used. */
  rows: number;
  texts: number | null;
  /** With the intercept, without aliased columns. */
  coefficients: number;
  /** Null without a text column. */
  marginalR2: number | null;
  conditionalR2: number | null;
  /** Null for a random-intercept model. */
  r2: number | null;
  adjustedR2: number | null;
  /** For nominal ratings by least squares: Goodman and Kruskal's tau, in place of the two above. */
  tau: number | null;
  adjustedTau: number | null;
  split: VarianceSplit | null;
  /** By variable: the fall in `split.persona` when it is left out. It can be just below 0. */
  importance: Record<string, number | null>;
  /** The persona variables in the model, in the order given. `levels` is null for a quantity. */
  variables: { name: string; levels: number | null }[];
  /** Each dropped row is counted once, under the first column in which it has no value. */
  dropped: DroppedRows[];
  /** Columns of the model that earlier ones determine. `level` is null for a whole variable. */
  aliased: { variable: string; level: string | null }[];
}

/** Shares of the ratings' variance, which sum to 1. `text` is null for least squares. */
export interface VarianceSplit {
  persona: number;
  text: number | null;
  residual: number;
}

export interface DroppedRows {
  column: string;
  rows: number;
}

export interface ChanceFindings {
  /** Who counts as one person. Null without an annotator column, if the share is too low to test. */
  persons: { source: PersonSource; column: string | null; count: number } | null;
  /** Without an annotator column, null unless the verdict depends on it. */
  chance: ChanceLevel | null;
}

/** The distribution of `split.persona` when personas are permuted among the annotators. */
export interface ChanceLevel {
  annotators: number;
  seed: number;
  /** The share in each shuffle, in rising order. */
  shuffled: number[];
  mean: number;
  /** The observed share less `mean`. */
  net: number;
  /** One-sided, and never below 1 / (shuffles + 1). */
  p: number;
}

export type VarianceFindings = VarianceFigures & ChanceFindings;
