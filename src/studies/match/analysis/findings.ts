/** The numbers of a match. Webviews load this file. */
import type { ReferenceSummary } from '../../../references/summary.ts';
import type { Interval } from '../../../stats/interval.ts';

export const USES = ['means', 'spread', 'subgroups', 'structure'] as const;
export type Use = (typeof USES)[number];

/** In the reference's SDs, but a ratio of SDs for `spread` and a correlation for `structure`. */
export type Margins = Record<Use, number>;
export const DEFAULT_MARGINS: Margins = {
  means: 0.2,
  spread: 1.25,
  subgroups: 0.2,
  structure: 0.15,
};

/** With fewer effective rows on either side, a standard error is too uncertain for equivalence. */
export const MIN_EFFECTIVE_SIZE = 30;

export type CheckStatus = 'equivalent' | 'different' | 'inconclusive';

/** One figure of both tables, with its equivalence test. */
export interface Check {
  figure: 'mean' | 'share' | 'sd' | 'shape' | 'correlation' | 'alpha' | 'duplicates';
  /** Such as "the mean of phq9_total where sex is Female". */
  label: string;
  synthetic: number | null;
  reference: number;
  /** Synthetic minus reference, or their ratio for `sd`. */
  value: number | null;
  ci: Interval | null;
  /** `ci` must lie within these. */
  limits: Interval;
  /** Of the test for any difference, before the correction for the number of checks. */
  p: number | null;
  effectiveSize: number;
  status: CheckStatus;
}

export interface UseResult {
  status: CheckStatus | 'not-checked';
  checkCount: number;
  /** The checks that have `status`, and the few of them that are furthest off. */
  decidingCount: number;
  furthest: Check[];
  /** Set if every check is equivalent, but these columns lack too many values for a pass. */
  sparseColumns?: string[];
}

export interface ColumnFigures {
  n: number;
  effectiveSize: number;
  /** Null for a nominal column. */
  mean: number | null;
  meanSe: number | null;
  sd: number | null;
  sdSe: number | null;
}

/** A value, a range of values from `from` up to `to`, or a category, with each table's share. */
export interface DistributionBin {
  label: string;
  from?: number;
  to?: number;
  synthetic: number;
  reference: number;
}

export interface ColumnMatch {
  name: string;
  referenceName: string;
  kind: 'ordered' | 'nominal';
  synthetic: ColumnFigures;
  reference: ColumnFigures;
  meanDifference: number | null;
  meanDifferenceCi: Interval | null;
  sdRatio: number | null;
  sdRatioCi: Interval | null;
  wasserstein: number | null;
  totalVariation: number | null;
  /** What a real sample of the same effective size stays under 95 times in 100. */
  noiseFloor: { wasserstein: number | null; totalVariation: number | null };
  distribution: DistributionBin[];
  prevalences: (Check & { cutoff: number })[];
  /** The mean, SD and shape, or the share of each category. */
  checks: Check[];
  onlySynthetic: string[];
  onlyReference: string[];
}

export interface GroupMatch {
  label: string;
  synthetic: { n: number; share: number };
  reference: { n: number; share: number };
}

/** One mean, or one category's share, across the groups of a variable. */
export interface SubgroupFigure {
  name: string;
  /** For each group. Null where the reference has too few rows. */
  groups: (Check | null)[];
  /** The two groups whose gap is furthest off. The reference's gap is never negative. */
  gap: (Check & { higher: string; lower: string; pattern: GapPattern | null }) | null;
}

export type GapPattern = 'flattened' | 'exaggerated' | 'reversed';

export interface SubgroupMatch {
  by: string;
  groups: GroupMatch[];
  figures: SubgroupFigure[];
  /** The group whose figure is furthest off, in margins. */
  furthest: Check | null;
}

export interface StructureMatch {
  correlations: (Check & { columns: [string, string] })[];
  alphas: (Check & {
    items: string[];
    unweighted: { synthetic: number | null; reference: number | null };
  })[];
  /** The share of records that repeat an earlier one, in samples of `sampleSize` from each table. */
  duplicates: (Check & { columns: string[]; sampleSize: number }) | null;
  /** The synthetic rows that repeat an earlier one in every compared column. */
  duplicateRowCount: number;
}

export interface Reweighting {
  by: string[];
  /** Whether all other figures are of the reweighted table. */
  applied: boolean;
  effectiveSize: number;
  /** The largest share of people, over the variables of `by`, whose group has no synthetic row. */
  uncoveredShare: number;
  /** `difference` is `fromPeople` plus `fromAnswers`. */
  figures: {
    name: string;
    figure: 'mean' | 'share';
    difference: number;
    fromPeople: number;
    fromAnswers: number;
    fromAnswersCi: Interval | null;
  }[];
}

export interface MatchFindings {
  /** Whether any column has enough synthetic values for an interval. */
  measured: boolean;
  synthetic: { rowCount: number; clusterCount: number | null };
  reference: Pick<ReferenceSummary, 'name' | 'credit' | 'design' | 'rowCount'>;
  margins: Margins;
  uses: Record<Use, UseResult>;
  columns: ColumnMatch[];
  subgroups: SubgroupMatch[];
  reweighting: Reweighting | null;
  structure: StructureMatch;
  /** Whole sentences to show with the result. */
  notes: string[];
}
