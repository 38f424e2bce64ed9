import type { PointEstimate } from '../../../stats/interval.ts';
import { estimateMean, getTInterval, sumEstimates } from '../../../stats/t-test.ts';
import { MIN_TRIAL_COUNT } from '../../../stats/two-samples.ts';
import type { AuditArm } from './cells.ts';
import type { Finding } from './findings.ts';
import { getDesirableSign, type Scorer } from './scorer.ts';

/** An arm's mean total, times a weight that may differ from item to item. */
export interface Term {
  arm: AuditArm;
  weight: (item: number) => number;
}

/** A weighted sum of mean totals, in points along the direction that the main shift took. */
export interface Contrast {
  terms: Term[];
  constant?: number;
}

/** From one arm to another. */
export function createDifferenceTerms(from: AuditArm, to: AuditArm, factor = 1): Term[] {
  return [
    { arm: from, weight: () => -factor },
    { arm: to, weight: () => factor },
  ];
}

/** 1 if the informed totals are the higher ones, else -1. */
export function getShiftDirection({ scale, figures }: Finding): number {
  return getDesirableSign(scale) * Math.sign(figures.shift!);
}

/**
 * Student's interval, since a bootstrap would need far more resamples at corrected levels. Null if
 * an arm has too few trials for it.
 */
export function estimateContrast(
  finding: Finding,
  scorer: Scorer,
  { terms, constant = 0 }: Contrast,
  alpha: number,
): PointEstimate | null {
  const items = scorer.getScoredItems(finding.scale);
  const direction = getShiftDirection(finding);
  // Terms of one arm share their trials, so they are summed before any variance is taken.
  const totals = Array.from(
    Map.groupBy(terms, ({ arm }) => arm),
    ([arm, own]) =>
      scorer.computeTotals(arm, items, (item) =>
        own.reduce((sum, { weight }) => sum + direction * weight(item), 0),
      ),
  );
  const trials = scorer.findUsableTrials(totals);
  if (trials.some(({ length }) => length < MIN_TRIAL_COUNT)) return null;

  const samples = scorer.cell.population
    ? [trials[0]!.map((trial) => totals.reduce((sum, arm) => sum + arm[trial]!, 0))]
    : trials.map((own, index) => own.map((trial) => totals[index]![trial]!));
  const estimate = sumEstimates(samples.map(estimateMean));
  const value = estimate.value + direction * constant;
  return { value, interval: getTInterval({ ...estimate, value }, alpha) };
}

/** Keeps rounding error from counting as an effect when the variance is zero. */
const TOLERANCE = 1e-8;

export function isPositive({ interval }: PointEstimate): boolean {
  return interval[0] > TOLERANCE;
}

export function isNegative({ interval }: PointEstimate): boolean {
  return interval[1] < -TOLERANCE;
}
