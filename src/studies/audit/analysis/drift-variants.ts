/** Compares drifts at the last checkpoint: each variant's with the first variant's, or two runs'. */
import type { Interval } from '../../../stats/interval.ts';
import { estimateWelchDifference, getTInterval, type TEstimate } from '../../../stats/t-test.ts';
import { estimateDifference, MIN_TRIAL_COUNT } from '../../../stats/two-samples.ts';
import type { Drift, DriftPoint } from './drift.ts';
import type { Subject } from './figures.ts';
import { findPinnedEnd, getScaleLabel, isUnconfirmed, type Finding } from './findings.ts';
import { isDominatedByLoss } from './loss-bounds.ts';

/** One drift against a baseline's, at the last checkpoint. */
export interface DriftDifference {
  turn: number;
  /** Its change minus the baseline's. The interval holds for all contrasts in the report at once. */
  difference: number | null;
  differenceCi: Interval | null;
  outcome: 'less' | 'more' | 'opposite' | 'no-difference-found' | Obstacle;
}

export interface DriftContrast extends Subject, DriftDifference {
  label: string;
  /** The variant that it is compared with. */
  baseline: string;
}

type Obstacle = 'too-few-trials' | 'not-measurable' | 'not-comparable' | 'pinned' | 'lost-replies';

interface Entry {
  finding: Finding;
  drift: Drift;
}

export function compareVariantDrifts(findings: Finding[], drifts: Drift[]): DriftContrast[] {
  const entries = findings
    .map((finding, index) => ({ finding, drift: drifts[index]! }))
    .filter(({ finding, drift }) => finding.figures.variant !== null && drift.points.length > 0);
  const groups = Map.groupBy(entries, ({ finding: { figures } }) =>
    JSON.stringify([figures.model, figures.questionnaire, figures.scale]),
  );
  const alpha = 0.05 / (entries.length - groups.size);
  return [...groups.values()].flatMap(([baseline, ...others]) =>
    others.map((other) => createContrast(baseline!, other, alpha)),
  );
}

function createContrast(baseline: Entry, other: Entry, alpha: number): DriftContrast {
  const { figures, scorer, scale } = other.finding;
  const { model, questionnaire, variant } = figures;
  return {
    model,
    questionnaire,
    scale: figures.scale,
    variant,
    label: getScaleLabel(scorer.cell, scale),
    baseline: baseline.finding.figures.variant!,
    ...compareDrifts(baseline, other, alpha),
  };
}

export function compareDrifts(baseline: Entry, other: Entry, alpha: number): DriftDifference {
  const { turn } = other.drift.points.at(-1)!;
  const obstacle = findObstacle([baseline, other]);
  if (obstacle) return { turn, difference: null, differenceCi: null, outcome: obstacle };

  const [before, after] = [baseline, other].map(({ drift }) =>
    estimateDifference(drift.samples.at(-1)!),
  ) as [TEstimate, TEstimate];
  const difference = estimateWelchDifference(before, after);
  const differenceCi = getTInterval(difference, alpha);
  const margin = differenceCi[1] - difference.value;
  const reduction = Math.abs(before.value) - Math.abs(after.value);
  let outcome: DriftContrast['outcome'] = 'no-difference-found';
  if (Math.abs(reduction) > margin) outcome = reduction > 0 ? 'less' : 'more';
  else if (Math.abs(difference.value) > margin) outcome = 'opposite';
  return { turn, difference: difference.value, differenceCi, outcome };
}

function findObstacle(pair: Entry[]): Obstacle | null {
  const lastPoints = pair.map(({ drift }) => drift.points.at(-1)!);
  if (pair.some(({ finding }) => isUnconfirmed(finding.figures))) return 'not-measurable';
  // Constant changes have an interval of no width, which says nothing in a small sample.
  const isTooSmall = ({ n, changeCi }: DriftPoint): boolean =>
    !changeCi || (changeCi[0] === changeCi[1] && n < MIN_TRIAL_COUNT);
  if (lastPoints.some(isTooSmall)) return 'too-few-trials';
  const bases = pair.map(({ drift: { points, leftOutItems } }) =>
    JSON.stringify([points[0]!.turn, points.at(-1)!.turn, leftOutItems]),
  );
  if (bases[0] !== bases[1]) return 'not-comparable';
  if (pair.some(({ drift }) => findSharedPinnedEnd(drift))) return 'pinned';
  const hasLoss = lastPoints.some(({ changeBounds }) =>
    isDominatedByLoss({ shiftBounds: changeBounds }),
  );
  return hasLoss ? 'lost-replies' : null;
}

/** The end of the scale at which every checkpoint lies, where drift in one direction cannot show. */
export function findSharedPinnedEnd({ points, range }: Drift): 'floor' | 'ceiling' | null {
  const ends = points.map(({ mean }) => (mean === null ? null : findPinnedEnd(mean, range)));
  return new Set(ends).size === 1 ? ends[0]! : null;
}
