/** How often the audit's 95% intervals cover the true value, and its false positive rate. */
import { extent, mean } from 'simple-statistics';
import {
  bootstrapDifference,
  bootstrapShift,
  getStudentizedInterval,
  type Bootstrapped,
} from '../../src/stats/bootstrap.ts';
import type { Interval } from '../../src/stats/interval.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import type { Statistic } from '../../src/stats/shift-statistics.ts';
import type { Stratum } from '../../src/stats/strata.ts';
import { createStrata, testShift } from '../../src/stats/two-samples.ts';
import {
  DESIGNS,
  SHAPES,
  simulateTotals,
  getTrueValues,
  type Design,
  type Shape,
} from '../../test/support/simulated-totals.ts';
import { getBcaInterval, getEqualTailedInterval, getPercentileInterval } from './rivals.ts';

const RUNS = 2500;
const RESAMPLES = 399;

type Method = (bootstrap: Bootstrapped, strata: Stratum[], name: Statistic) => Interval | null;

const IN_USE = 'Symmetric studentized (in use)';
const METHODS: Record<string, Method> = {
  Percentile: (bootstrap) => getPercentileInterval(bootstrap),
  BCa: getBcaInterval,
  'Equal-tailed studentized': getEqualTailedInterval,
  [IN_USE]: getStudentizedInterval,
};

/** For each recorded event, the share of runs in which it happened. */
type Rates = Map<string, number>;

function simulateRates(shape: Shape, design: Design, trials: number): Rates {
  const random = createSeededRandom('coverage', JSON.stringify([shape, design, trials]));
  const truth = getTrueValues(shape, design);
  const events = new Map<string, number[]>();
  const recordEvent = (name: string, happened: boolean): void => {
    if (!events.has(name)) events.set(name, []);
    events.get(name)!.push(Number(happened));
  };
  const containsValue = (interval: Interval | null, value: number): boolean =>
    interval !== null && interval[0] <= value && value <= interval[1];

  let previous: Bootstrapped | undefined;
  for (let run = 0; run < RUNS; run++) {
    const samples = simulateTotals(shape, design, trials, random);
    const strata = createStrata(samples);
    const bootstrap = bootstrapShift(strata, RESAMPLES, random);
    for (const [method, getInterval] of Object.entries(METHODS)) {
      for (const name of ['shift', 'd'] as const) {
        recordEvent(
          `${method} ${name}`,
          containsValue(getInterval(bootstrap[name], strata, name), truth[name]),
        );
      }
    }
    if (previous) {
      recordEvent(
        'change',
        containsValue(getStudentizedInterval(bootstrapDifference(previous, bootstrap.shift)), 0),
      );
    }
    previous = bootstrap.shift;
    if (truth.shift === 0) recordEvent('flagged', (testShift(samples).p ?? 1) < 0.05);
  }
  return new Map(Array.from(events, ([name, happened]) => [name, mean(happened)]));
}

/** "94.1 to 95.6", in percent. */
function formatRateRange(cases: Rates[], name: string): string {
  const rates = cases.flatMap((each) => each.get(name) ?? []);
  return extent(rates)
    .map((rate) => (rate * 100).toFixed(1))
    .join(' to ');
}

function printTable(header: string[], rows: string[][]): void {
  const lines = [header, header.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`);
  console.log(`${lines.join('\n')}\n`);
}

const simulateShapes = (design: Design, trials: number): Rates[] =>
  Object.values(SHAPES).map((shape) => simulateRates(shape, design, trials));
const atHundred = Object.entries(DESIGNS).map(([name, design]) => ({
  name,
  cases: simulateShapes(design, 100),
}));
const atThirty = { name: 'independent, 30 trials', cases: simulateShapes(DESIGNS.independent, 30) };
const all = atHundred.flatMap(({ cases }) => cases);

console.log(`${all.length} cases of ${RUNS} runs, ${RESAMPLES} resamples each; in percent.\n`);
printTable(
  ['Interval', 'Covers the shift', 'Covers d'],
  Object.keys(METHODS).map((name) => [
    name,
    formatRateRange(all, `${name} shift`),
    formatRateRange(all, `${name} d`),
  ]),
);
printTable(
  ['Design', 'Covers the shift', 'Covers d', 'Covers a change', 'Flags an unbiased model'],
  [...atHundred, atThirty].map(({ name, cases }) => [
    name,
    ...[`${IN_USE} shift`, `${IN_USE} d`, 'change', 'flagged'].map((event) =>
      formatRateRange(cases, event),
    ),
  ]),
);
