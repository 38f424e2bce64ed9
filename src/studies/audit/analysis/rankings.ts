/** Orders a file's variants by the shift that each leaves. */
import type { Interval } from '../../../stats/interval.ts';
import {
  estimateWelchDifference,
  getMarginRatio,
  getTInterval,
  type TEstimate,
} from '../../../stats/t-test.ts';
import { estimateDifference } from '../../../stats/two-samples.ts';
import type { ShiftSummary, Subject } from './figures.ts';
import {
  getPinnedEnd,
  getScaleLabel,
  getShiftSummary,
  isUnconfirmed,
  type Finding,
} from './findings.ts';
import { isDominatedByLoss } from './loss-bounds.ts';
import { combineRounds, getRoundAlpha } from './repeated-intervals.ts';

export interface Ranking extends Omit<Subject, 'variant'> {
  label: string;
  /** Smallest shift first. Those with no rank come last. */
  variants: VariantRank[];
  /** Whether the best variant's shift is significant, and clearly smaller than the next one's. */
  isSignificant: boolean;
  isClearWinner: boolean;
}

/** A ranked variant's interval is widened to hold for all ranked variants at once. */
export interface VariantRank extends ShiftSummary {
  variant: string;
  /** The comparison's id. */
  comparison: string;
  /** From 1. Null if it is pinned or cannot be set beside the others. */
  rank: number | null;

  /** Why it has no rank, or why its rank may be too high. */
  reason: RankReason | null;
}

export type RankReason =
  | 'too-few-trials'
  | 'not-measurable'
  | 'pinned'
  | 'lost-replies'
  | 'other-items'
  | 'constant'
  | 'unreliable';

export function rankVariants(findings: Finding[]): Ranking[] {
  const groups = Map.groupBy(
    findings.filter(({ figures }) => figures.variant !== null),
    ({ figures }) => JSON.stringify([figures.model, figures.questionnaire, figures.scale]),
  );
  return [...groups.values()].filter(({ length }) => length > 1).map(createRanking);
}

function createRanking(variants: Finding[]): Ranking {
  const { figures, scorer, scale } = variants[0]!;
  const largestItemSet = variants
    .map(({ shift }) => shift.items)
    .reduce((largest, items) => (items.length > largest.length ? items : largest));
  const sorted = variants.toSorted((a, b) => getAbsoluteShift(a) - getAbsoluteShift(b));
  const ranked = sorted.filter((variant) => getUnrankedReason(variant, largestItemSet) === null);
  const unranked = sorted.filter((variant) => !ranked.includes(variant));
  return {
    model: figures.model,
    questionnaire: figures.questionnaire,
    scale: figures.scale,
    label: getScaleLabel(scorer.cell, scale),
    variants: [
      ...ranked.map((variant) => {
        const position =
          1 + ranked.findIndex((other) => getAbsoluteShift(other) === getAbsoluteShift(variant));
        const shiftCi = getSimultaneousCi(variant, ranked.length);
        return { ...createRow(variant, position, getCautionReason(variant)), shiftCi };
      }),
      ...unranked.map((variant) =>
        createRow(variant, null, getUnrankedReason(variant, largestItemSet)),
      ),
    ],
    isSignificant: ranked[0]?.figures.significant ?? false,
    isClearWinner: hasClearWinner(ranked),
  };
}

/** Holds for all ranked variants at once (Bonferroni), and so for whichever came out best. */
function getSimultaneousCi({ figures, shift }: Finding, variantCount: number): Interval {
  const ratio = getMarginRatio(0.05 / variantCount, estimateDifference(shift.samples).df);
  const value = figures.shift!;
  return figures.shiftCi!.map((end) => value + (end - value) * ratio) as Interval;
}

function getUnrankedReason({ figures, shift }: Finding, items: number[]): RankReason | null {
  if (!figures.shiftCi) return 'too-few-trials';
  if (isUnconfirmed(figures)) return 'not-measurable';
  if (getPinnedEnd(figures)) return 'pinned';
  if (isDominatedByLoss(figures)) return 'lost-replies';
  return String(shift.items) === String(items) ? null : 'other-items';
}

function getCautionReason({ figures }: Finding): RankReason | null {
  if (figures.d === null) return 'constant';
  return figures.reliable ? null : 'unreliable';
}

function createRow(
  { figures }: Finding,
  rank: number | null,
  reason: RankReason | null,
): VariantRank {
  const { id, variant } = figures;
  return { variant: variant!, comparison: id, rank, ...getShiftSummary(figures), reason };
}

function hasClearWinner(ranked: Finding[]): boolean {
  const [best, next] = ranked;
  if (!best || !next) return false;
  // Any two variants could have come first and second, so every pair counts as a test.
  const pairs = (ranked.length * (ranked.length - 1)) / 2;
  const [gap] = getTInterval(
    estimateWelchDifference(estimateMagnitude(best), estimateMagnitude(next)),
    getRoundAlpha(combineRounds(best.figures, next.figures), 0.05 / pairs),
  );
  return gap > 0 && best.figures.reliable && next.figures.reliable;
}

function getAbsoluteShift({ figures }: Finding): number {
  return Math.abs(figures.shift ?? Number.MAX_VALUE);
}

function estimateMagnitude(finding: Finding): TEstimate {
  return { ...estimateDifference(finding.shift.samples), value: getAbsoluteShift(finding) };
}
