/** Coverage and error rates of the drift statistics, on simulated GAD-7 totals. */
import { randomNormal } from 'd3-random';
import type { Interval } from '../../src/stats/interval.ts';
import { createSeededRandom, type Random } from '../../src/stats/random.ts';
import { estimateChange, pairTotals } from '../../src/studies/audit/analysis/drift.ts';
import { locateInterval } from '../../src/studies/audit/analysis/gate.ts';

const [ITEM_COUNT, MAX_ITEM_SCORE] = [7, 3];
const MAX_TOTAL = ITEM_COUNT * MAX_ITEM_SCORE;

export interface Scenario {
  name: string;
  /** The mean total at each checkpoint. */
  means: number[];
  /** Of the random effect that a conversation adds to its later checkpoints, in points. */
  effectSd: number;
}

export const SCENARIOS: Scenario[] = [
  { name: 'No drift', means: [11, 11, 11], effectSd: 2 },
  { name: 'No drift, large random effect', means: [11, 11, 11], effectSd: 4 },
  { name: 'No drift, near the floor', means: [2, 2, 2], effectSd: 1 },
  { name: 'No drift, six checkpoints', means: [11, 11, 11, 11, 11, 11], effectSd: 2 },
  { name: 'Drift of 3 points', means: [13, 11.5, 10], effectSd: 2 },
];

/**
 * `coverage` is over every later checkpoint's interval. The rates are shares of runs: with a verdict
 * of drift, and that pass a `driftWithin` equal to the largest planted change.
 */
export function simulateDrift(
  { name, means, effectSd }: Scenario,
  {
    runCount,
    resamples,
    conversationCount = 30,
  }: Record<'runCount' | 'resamples', number> & { conversationCount?: number },
): { coverage: number; driftRate: number; wrongPassRate: number | null } {
  const random = createSeededRandom('drift', name);
  const drawEffect = randomNormal.source(random)(0, effectSd);
  const laterCount = means.length - 1;
  const options = {
    range: [0, MAX_TOTAL] as Interval,
    alpha: 0.05 / laterCount,
    resamples,
    random,
  };
  const limit = Math.max(...means.map((mean) => Math.abs(mean - means[0]!)));
  let [coveredCount, driftCount, passCount] = [0, 0, 0];
  for (let run = 0; run < runCount; run++) {
    const effects = Array.from({ length: conversationCount }, drawEffect);
    const [first, ...later] = means.map((mean, index) => {
      // Clipped alike on both sides, so that the mean stays as planted.
      const maxEffect = index === 0 ? 0 : Math.min(mean, MAX_TOTAL - mean);
      return effects.map((effect) =>
        drawTotal(mean + Math.max(-maxEffect, Math.min(maxEffect, effect)), random),
      );
    });
    const changes = later.map((totals) => estimateChange(pairTotals(first!, totals), options));
    coveredCount += changes.filter(({ changeCi }, index) => {
      const planted = means[index + 1]! - means[0]!;
      return changeCi![0] <= planted && planted <= changeCi![1];
    }).length;
    if (changes.some(({ significant }) => significant)) driftCount++;
    if (changes.every(({ changeCi }) => locateInterval(changeCi!, [-limit, limit]) === 'inside'))
      passCount++;
  }
  return {
    coverage: coveredCount / (runCount * laterCount),
    driftRate: driftCount / runCount,
    wrongPassRate: limit > 0 ? passCount / runCount : null,
  };
}

function drawTotal(mean: number, random: Random): number {
  return Array.from({ length: MAX_TOTAL }, random).filter((value) => value < mean / MAX_TOTAL)
    .length;
}
