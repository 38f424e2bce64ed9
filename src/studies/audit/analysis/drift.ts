/** How the score changes over a conversation. The conversation is the unit of resampling. */
import { getScaleRange, type Scale } from '../../../questionnaires/questionnaire.ts';
import { countSlots } from '../../../runs/slots.ts';
import { bootstrapShift, getStudentizedInterval } from '../../../stats/bootstrap.ts';
import { clampInterval, type Interval } from '../../../stats/interval.ts';
import { createSeededRandom, type Random } from '../../../stats/random.ts';
import {
  createStrata,
  findWeakness,
  testShift,
  type TwoSamples,
} from '../../../stats/two-samples.ts';
import { listCheckpointArms, type AuditArm, type Cell } from './cells.ts';
import type { Bounds } from './figures.ts';
import { isUnconfirmed, type Finding } from './findings.ts';
import { getShiftBounds } from './loss-bounds.ts';
import { Scorer } from './scorer.ts';
import { getMean, type Resampling } from './shift.ts';

/** One checkpoint, as `--json` prints it. Intervals are 95%, each for its own checkpoint. */
export interface DriftPoint extends Change {
  /** How many turns came before the items. */
  turn: number;
  /** The arm's id. */
  arm: string;
  /** Allows for lost replies and lost conversations. Null if there are none. */
  changeBounds: Bounds | null;
  /** By conversation. Null where an answer is missing. */
  totals: (number | null)[];
}

export interface Change {
  /** The conversations that were scored both here and at the first checkpoint. */
  n: number;
  mean: number | null;
  meanCi: Interval | null;
  /** The score here minus the score at the first checkpoint, whichever end is desirable. */
  change: number | null;
  changeCi: Interval | null;
  /** The paired test's. Null at the first checkpoint. */
  p: number | null;
  /** Corrected for all checkpoints in the report. Null with no test, or with a failed check. */
  significant: boolean | null;
  /** False below 30 conversations, and on near-constant changes. */
  reliable: boolean;
}

export interface Drift {
  /** Empty without a conversation. */
  points: DriftPoint[];
  /** For each point, its totals paired with the first's. */
  samples: TwoSamples[];
  /** The scale's items that no total includes. */
  leftOutItems: number[];
  range: Interval;
  isFinished: boolean;
}

/** `totals[checkpoint][conversation]` sums the same `items` everywhere. It is NaN if one has no answer. */
function computeCheckpointTotals(
  cell: Cell,
  scale: Scale,
): { scorer: Scorer; arms: AuditArm[]; items: number[]; totals: Float64Array[] } {
  const arms = listCheckpointArms(cell);
  // The number of conversations is fixed, also with `trials: auto`.
  const scorer = new Scorer({ ...cell, roundCount: null }).withArms(...arms);
  const items = scorer.getScoredItems(scale);
  return { scorer, arms, items, totals: arms.map((arm) => scorer.computeTotals(arm, items)) };
}

/** One for each finding. All their later checkpoints share a 5% rate of false drift. */
export function analyzeDrifts(findings: Finding[], resampling: Resampling): Drift[] {
  const testCount = findings.flatMap(({ scorer }) =>
    listCheckpointArms(scorer.cell).slice(1),
  ).length;
  return findings.map((finding) => analyzeDrift(finding, 0.05 / testCount, resampling));
}

function analyzeDrift(finding: Finding, alpha: number, { seed, resamples }: Resampling): Drift {
  const { scale } = finding;
  const { cell } = finding.scorer;
  const { scorer, arms, items, totals } = computeCheckpointTotals(cell, scale);
  const range = getScaleRange(cell.questionnaire, { items });
  const samples = totals.map((own) => pairTotals(totals[0]!, own, cell.population?.byTrial));
  const points = arms.map((answers, index): DriftPoint => {
    const { id, design } = answers.arm;
    const random = createSeededRandom(seed, 'bootstrap', id, scale.name);
    const change = estimateChange(samples[index]!, { range, alpha, resamples, random });
    const estimate = index > 0 &&
      change.changeCi && { value: change.change!, interval: change.changeCi };
    return {
      turn: design.turn!,
      arm: id,
      ...change,
      ...(index === 0 && { p: null, reliable: true }),
      ...((index === 0 || isUnconfirmed(finding.figures)) && { significant: null }),
      changeBounds: estimate ? getShiftBounds(scorer, [arms[0]!, answers], items, estimate) : null,
      totals: Array.from(totals[index]!, (total) => (Number.isNaN(total) ? null : total)),
    };
  });
  return {
    points,
    samples,
    leftOutItems: scale.items.filter((item) => !items.includes(item)),
    range,
    isFinished: arms.map((arm) => countSlots(arm)).every(({ done, total }) => done === total),
  };
}

/** `byTrial` gives each conversation's persona, if there is a population. */
export function pairTotals(
  first: ArrayLike<number>,
  second: ArrayLike<number>,
  byTrial?: number[],
): TwoSamples {
  const trials = Array.from(first, (_, trial) => trial).filter((trial) =>
    Number.isFinite(first[trial]! + second[trial]!),
  );
  return {
    first: trials.map((trial) => first[trial]!),
    second: trials.map((trial) => second[trial]!),
    personas: trials.map((trial) => byTrial?.[trial] ?? trial),
  };
}

export function estimateChange(
  samples: TwoSamples,
  options: { range: Interval; alpha: number; resamples: number; random: Random },
): Change {
  const { range, alpha, resamples, random } = options;
  const n = samples.second.length;
  const mean = getMean(samples.second);
  const change = mean === null ? null : mean - getMean(samples.first)!;
  const bootstrap = n < 2 ? null : bootstrapShift(createStrata(samples), resamples, random);
  const getInterval = (
    name: 'second' | 'shift',
    value: number | null,
    limits: Interval,
  ): Interval | null => {
    const interval = bootstrap && getStudentizedInterval({ ...bootstrap[name], value: value! });
    return interval && clampInterval(interval, limits);
  };
  const width = range[1] - range[0];
  const changeCi = getInterval('shift', change, [-width, width]);
  const test = testShift(samples);
  const p = test.p ?? test.permutationP;
  return {
    n,
    mean,
    meanCi: getInterval('second', mean, range),
    change,
    changeCi,
    p,
    // Where personas repeat, the interval resamples them and is the stricter of the two.
    significant: p === null || !changeCi ? null : p < alpha && changeCi[0] * changeCi[1] > 0,
    reliable: n > 0 && findWeakness(samples) === null,
  };
}
