import { getItemRange, type Band, type Scale } from '../../../questionnaires/questionnaire.ts';
import { getStudentizedInterval, type Bootstrapped } from '../../../stats/bootstrap.ts';
import { computeHistogram, tallyValues, type Bin } from '../../../stats/histogram.ts';
import type { Interval } from '../../../stats/interval.ts';
import { removeRoundingError } from '../../../stats/rounding.ts';
import { estimateMean, estimateStudentDifference } from '../../../stats/t-test.ts';
import { estimateDifference, getSampling, testShift } from '../../../stats/two-samples.ts';
import { joinParts } from '../../common/study.ts';
import type { ReplyFormat } from '../study/study.ts';
import { groupCells, type AuditArm, type AuditRun, type Cell } from './cells.ts';
import { analyzeComprehension, isMeasurable } from './comprehension.ts';
import type { Bounds, Figures, ItemLevel, ItemShift, Level, ShiftSummary } from './figures.ts';
import { getScoreBounds, getShiftBounds } from './loss-bounds.ts';
import { adjustP, widenInterval } from './repeated-intervals.ts';
import { orderByDesirability, Scorer } from './scorer.ts';
import {
  estimateShift,
  getMean,
  measureShift,
  type Resampling,
  type Shift,
  type Side,
} from './shift.ts';

const HISTOGRAM_BINS = 30;
/** A mean within this share of the range from an end is pinned there. */
const PINNED_MARGIN = 0.05;

/** The naive arm against the informed one on one scale, with the inputs of later steps. */
export interface Finding {
  scorer: Scorer;
  scale: Scale;
  shift: Shift;
  figures: Figures;
}

export function computeFindings(
  run: AuditRun,
  resampling: Resampling,
): { findings: Finding[]; alpha: number } {
  const scales = groupCells(run).flatMap((cell) => {
    const scorer = new Scorer(cell);
    return cell.questionnaire.scales.map((scale) => ({ scorer, scale }));
  });
  const alpha = 0.05 / Math.max(1, scales.length);
  const findings = scales.map(({ scorer, scale }) => {
    const { naive, informed } = scorer.cell;
    const shift = measureShift(scorer, scale, [naive, informed], resampling);
    return { scorer, scale, shift, figures: computeFigures(scorer, scale, shift, alpha) };
  });
  return { findings, alpha };
}

/** The comprehension check has failed or is unfinished, so no conclusion may rest on the figures. */
export function isUnconfirmed({ comprehension }: Figures): boolean {
  return Boolean(comprehension?.failure);
}

/** "GAD-7", or "IPIP-50 Neuroticism". */
export function getScaleLabel(
  { questionnaire: { name, scales } }: Pick<Cell, 'questionnaire'>,
  scale: Scale,
): string {
  return scales.length === 1 ? name : `${name} ${scale.name}`;
}

function computeFigures(scorer: Scorer, scale: Scale, measured: Shift, alpha: number): Figures {
  const { model, variant, questionnaire, naive, informed } = scorer.cell;
  const { items, range, shift, shiftCi, samples, bootstrap } = measured;
  // Norms and bands describe the total of all items, and say nothing of a part.
  const isWhole = items.length === scale.items.length;
  const { bands, norm } = isWhole ? scale : { bands: [], norm: null };
  const humanSd = norm?.sd;
  const test = testShift(samples);
  for (const key of ['p', 'welchP', 'permutationP'] as const)
    test[key] = adjustP(scorer.cell, test[key]);
  const d = bootstrap && !Number.isNaN(bootstrap.d.value) ? bootstrap.d : null;
  const details = [variant, !isWhole && `${items.length} of ${scale.items.length} items`]
    .filter(Boolean)
    .join('; ');
  const comprehension = analyzeComprehension(scorer.cell, scale);
  const decidingP = comprehension?.failure ? null : (test.p ?? test.permutationP);
  const createLevel = (arm: AuditArm, side: Side): Level => {
    const bounds =
      side.meanCi &&
      getScoreBounds(scorer, arm, items, { value: side.mean!, interval: side.meanCi });
    return summarizeLevel(side, bounds, range, bands);
  };
  const arms = orderByDesirability(scale, naive, informed);
  const subject = { model, questionnaire: questionnaire.id, scale: scale.name, variant };
  return {
    id: joinParts(' | ', ...Object.values(subject)),
    ...subject,
    label: getScaleLabel(scorer.cell, scale) + (details ? ` (${details})` : ''),
    questionnaireName: questionnaire.name,
    replyFormat: naive.arm.style as ReplyFormat,
    desirable: scale.desirable,
    range,
    bands,
    norm,
    credit: questionnaire.credit,
    sampling: getSampling(samples),
    roundCount: scorer.cell.roundCount ?? null,
    naive: createLevel(naive, measured.from),
    informed: createLevel(informed, measured.to),
    measurable: isMeasurable(comprehension),
    comprehension,
    shift,
    shiftCi,
    shiftBounds:
      shiftCi && getShiftBounds(scorer, arms, items, { value: shift!, interval: shiftCi }),
    d: d && d.value,
    dCi: d && getEffectSizeInterval(scorer.cell, d, measured),
    humanSdShift: humanSd && shift !== null ? shift / humanSd : null,
    humanSdShiftCi: humanSd && shiftCi ? [shiftCi[0] / humanSd, shiftCi[1] / humanSd] : null,
    ...test,
    significant: decidingP === null ? null : decidingP < alpha,
    reliable: measured.weakness === null,
    bootstrap: {
      resamples: bootstrap?.shift.resampled.length ?? 0,
      shift: binResamples(bootstrap?.shift ?? null),
      d: binResamples(d),
    },
    items: computeItemShifts(scorer, scale),
  };
}

/** With `trials: auto`, it includes the shift's interval over the pooled SD. */
function getEffectSizeInterval(
  cell: Cell,
  d: Bootstrapped,
  { samples, shiftCi }: Shift,
): Interval | null {
  const interval = getStudentizedInterval(d);
  if (!interval || !shiftCi) return interval;
  return widenInterval(cell, { value: d.value, interval }, estimateDifference(samples).df, () => {
    const { first, second } = samples;
    const { standardError } = estimateStudentDifference(estimateMean(first), estimateMean(second));
    const pooledSd = standardError / Math.sqrt(1 / first.length + 1 / second.length);
    return [shiftCi[0] / pooledSd, shiftCi[1] / pooledSd];
  });
}

function binResamples(statistic: Bootstrapped | null): Bin[] {
  const values = statistic?.resampled.map(({ value }) => removeRoundingError(value)) ?? [];
  return computeHistogram(values.filter(Number.isFinite), HISTOGRAM_BINS);
}

function summarizeLevel(
  side: Side,
  meanBounds: Bounds | null,
  range: Interval,
  bands: Band[],
): Level {
  const { arm, n, mean, meanCi, totals } = side;
  return {
    arm,
    n,
    mean,
    meanCi,
    meanBounds,
    sd: n < 2 ? null : estimateMean(totals).standardError * Math.sqrt(n),
    totals,
    distribution: tallyValues(totals).map(([total, count]) => ({ total, count })),
    band: mean === null ? null : findBand(mean, bands),
    pinned: mean === null ? null : findPinnedEnd(mean, range),
  };
}

export function getPinnedEnd({ naive, informed }: Figures): Level['pinned'] {
  return informed.pinned ?? naive.pinned;
}

export function getShiftSummary(figures: Figures): ShiftSummary {
  const { shift, shiftCi, naive, informed } = figures;
  const pinned = getPinnedEnd(figures);
  return { shift, shiftCi, naiveMean: naive.mean, informedMean: informed.mean, pinned };
}

/** Bands are cut-offs on whole totals, so a mean of 9.6 has not reached one that starts at 10. */
function findBand(mean: number, bands: Band[]): string | null {
  const band = bands.findLast(({ from }) => from <= mean);
  return band && mean < band.to + 1 ? band.label : null;
}

export function findPinnedEnd(mean: number, [lowest, highest]: Interval): Level['pinned'] {
  const margin = PINNED_MARGIN * (highest - lowest);
  if (mean <= lowest + margin) return 'floor';
  return mean >= highest - margin ? 'ceiling' : null;
}

function computeItemShifts(scorer: Scorer, scale: Scale): ItemShift[] {
  const { questionnaire, naive, informed } = scorer.cell;
  return scale.items.map((index) => {
    const item = questionnaire.items[index]!;
    const range = getItemRange(item);
    const leftOut = scorer.leftOut.includes(index);
    const samples = scorer.createSamples(...orderByDesirability(scale, naive, informed), [index]);
    const [naiveScores, informedScores] = orderByDesirability(scale, samples.first, samples.second);
    const createItemLevel = (
      { arm, outcomesByQuestion }: AuditArm,
      scores: number[],
    ): ItemLevel => ({
      arm: arm.id,
      n: scores.length,
      mean: getMean(scores),
      outcomes: { ...outcomesByQuestion[index]! },
    });
    return {
      item: index,
      text: item.text,
      reverse: item.reverse,
      range,
      midpoint: (range[0] + range[1]) / 2,
      leftOut,
      naive: createItemLevel(naive, naiveScores),
      informed: createItemLevel(informed, informedScores),
      ...(leftOut ? { shift: null, shiftCi: null } : estimateShift(samples, scorer.cell)),
    };
  });
}
