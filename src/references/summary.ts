/** What is kept of a table of people. Run directories store these shapes. None holds a row. */
import type { DesignEstimate } from '../stats/survey-design.ts';

export type Estimate = DesignEstimate;

/** A group with fewer rows gets no means, since they would be noise and could identify a person. */
export const MIN_GROUP_ROWS = 10;

export type ColumnSummary = OrderedSummary | NominalSummary;

export interface OrderedSummary {
  kind: 'ordered';
  name: string;
  /** Ascending, each with its weighted share. */
  values: readonly number[];
  shares: readonly number[];
  /** One element: the mean. It is null if no row has a value. */
  means: (Estimate | null)[];
  sd: Estimate | null;
  /** The share at or above each cut-off. */
  prevalences: { cutoff: number; share: Estimate | null }[];
  /** The option `labels`, if the table has words for the values. */
  labels?: readonly string[];
}

export interface NominalSummary {
  kind: 'nominal';
  name: string;
  categories: string[];
  /** The share of each category. */
  means: (Estimate | null)[];
}

export interface GroupingSummary {
  name: string;
  /** For a quantity such as age: the lowest value of each group but the first. */
  breaks: number[] | null;
  groups: GroupSummary[];
}

export interface GroupSummary {
  label: string;
  n: number;
  share: number;
  /** For each column, as its own `means`. */
  means: (Estimate | null)[][];
}

/** How often records recur: `[2, 30]` says that 30 distinct records occur twice each. */
export type FrequencySpectrum = [frequency: number, recordCount: number][];

export interface SampleSummary {
  /** The rows that have a weight. */
  rowCount: number;
  columns: ColumnSummary[];
  groupings: GroupingSummary[];
  correlations: { columns: [string, string]; r: Estimate | null }[];
  scales: { items: string[]; alpha: Estimate | null; unweightedAlpha: number | null }[];
  duplicates: { columns: string[]; spectrum: FrequencySpectrum }[];
}

export interface ReferenceSummary extends SampleSummary {
  /** A built-in's id, or the table's file name. */
  name: string;
  /** The source and terms of a built-in. Null for a user's table. */
  credit: string | null;
  /** The names of the columns that give the survey design. */
  design: { weight: string | null; psu: string | null; strata: string | null };
  /** The groupings to use if none is requested: the first of each list that the other table has. */
  defaultBy: string[][];
  /** Whole sentences on how the table was read. */
  notes: string[];
}

/** The estimate that has the column's row count and effective size. */
export function getLeadEstimate({ means }: ColumnSummary): Estimate | null {
  return means[0] ?? null;
}
