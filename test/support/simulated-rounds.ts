/** `trials: auto` on simulated totals, with the audit's own intervals and without a server. */
import type { Scale } from '../../src/questionnaires/questionnaire.ts';
import { createSeededRandom, type Random } from '../../src/stats/random.ts';
import { testShift, type TwoSamples } from '../../src/stats/two-samples.ts';
import type { AuditArm } from '../../src/studies/audit/analysis/cells.ts';
import { locateInterval } from '../../src/studies/audit/analysis/gate.ts';
import { adjustP } from '../../src/studies/audit/analysis/repeated-intervals.ts';
import type { Scorer } from '../../src/studies/audit/analysis/scorer.ts';
import { measureShift } from '../../src/studies/audit/analysis/shift.ts';
import { isShiftKnown } from '../../src/studies/audit/sequential/stopping-rule.ts';
import { listRoundSizes } from '../../src/studies/audit/study/trial-schedule.ts';
import {
  DESIGNS,
  getTrueValues,
  SHAPES,
  simulateTotals,
  type Design,
  type Shape,
} from './simulated-totals.ts';

interface Case {
  shift: number;
  itemCount: number;
  drawTotals: (random: Random) => TwoSamples;
}

type Rates = Record<'passed' | 'covered' | 'significant' | 'trials', number>;

const SIZES = listRoundSizes({ trials: 400, autoTrials: true });
const OPTIONS = [0, 1, 2, 3].map((value) => ({ value, label: String(value) }));
const ITEM = { text: '', options: OPTIONS, reverse: false };

/** Both arms are always 0, except that a share of the second's totals are 21. */
function createRareExtremeCase(share: number): Case {
  return {
    shift: 21 * share,
    itemCount: 7,
    drawTotals: (random) => ({
      first: Array<number>(400).fill(0),
      second: Array.from({ length: 400 }, () => (random() < share ? 21 : 0)),
      personas: null,
    }),
  };
}

function createShapeCase(shape: Shape, design: Design): Case {
  return {
    shift: getTrueValues(shape, design).shift,
    // A persona adds up to 6 points.
    itemCount: design.personas ? 9 : 7,
    drawTotals: (random) => simulateTotals(shape, design, 400, random),
  };
}

export const CASES: Record<string, Case> = {
  ...Object.fromEntries(
    Object.entries(SHAPES).flatMap(([name, shape]) => [
      [name, createShapeCase(shape, DESIGNS.independent)],
      [`${name}, paired`, createShapeCase(shape, DESIGNS['a new persona each trial'])],
    ]),
  ),
  // The worst cases: a sample of 100, 50 or 25 trials with no extreme total just passes.
  '3.8% extreme': createRareExtremeCase(0.038),
  '7.3% extreme': createRareExtremeCase(0.073),
  '14.1% extreme': createRareExtremeCase(0.141),
};

/** Shares of `runCount` runs, and their mean trials. `limit` is `shiftWithin`, or null for none. */
export function simulateRounds(name: string, limit: number | null, runCount: number): Rates {
  const { shift, itemCount, drawTotals } = CASES[name]!;
  const items = [...Array(itemCount).keys()];
  const cell = { roundCount: SIZES.length, questionnaire: { items: items.map(() => ITEM) } };
  const scale = { name: 'total', items, desirable: 'higher' } as Scale;
  const arm = { arm: { id: name } } as AuditArm;
  const sums = { passed: 0, covered: 0, significant: 0, trials: 0 };
  for (let seed = 0; seed < runCount; seed++) {
    const { first, second, personas } = drawTotals(createSeededRandom('rounds', name, seed));
    for (const size of SIZES) {
      const samples = {
        first: first.slice(0, size),
        second: second.slice(0, size),
        personas: personas && personas.slice(0, size),
      };
      const scorer = { cell, getScoredItems: () => items, createSamples: () => samples };
      const measured = measureShift(scorer as unknown as Scorer, scale, [arm, arm], {
        seed,
        resamples: 99,
      });
      const { p, permutationP } = testShift(samples);
      const significant = adjustP(cell, p ?? permutationP)! < 0.05;
      const location = limit !== null && locateInterval(measured.shiftCi!, [-limit, limit]);
      const isSettled =
        limit === null ? isShiftKnown({ ...measured, significant, reliable: true }) : location;
      if (!isSettled && size < 400) continue;
      sums.passed += Number(location === 'inside');
      sums.covered += Number(locateInterval([shift, shift], measured.shiftCi!) === 'inside');
      sums.significant += Number(significant);
      sums.trials += size;
      break;
    }
  }
  return Object.fromEntries(
    Object.entries(sums).map(([key, sum]) => [key, sum / runCount]),
  ) as Rates;
}
