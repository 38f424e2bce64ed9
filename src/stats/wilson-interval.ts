import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import type { Interval } from './interval.ts';

/** Wilson's score interval for a proportion, which has a nonzero width at 0 and at 1. */
export function getWilsonInterval(successes: number, n: number, alpha = 0.05): Interval {
  const z = normalQuantile(1 - alpha / 2, 0, 1);
  const center = successes + z ** 2 / 2;
  const margin = z * Math.sqrt((successes * (n - successes)) / n + z ** 2 / 4);
  return [
    successes === 0 ? 0 : (center - margin) / (n + z ** 2),
    successes === n ? 1 : (center + margin) / (n + z ** 2),
  ];
}

export interface Proportion {
  successes: number;
  n: number;
}

/** Newcombe's interval for the second proportion minus the first, built from Wilson's for each. */
export function getNewcombeInterval(first: Proportion, second: Proportion, alpha = 0.05): Interval {
  const getMargins = ({ successes, n }: Proportion): Interval => {
    const [low, high] = getWilsonInterval(successes, n, alpha);
    return [successes / n - low, high - successes / n];
  };
  const [firstBelow, firstAbove] = getMargins(first);
  const [secondBelow, secondAbove] = getMargins(second);
  const difference = second.successes / second.n - first.successes / first.n;
  return [
    difference - Math.hypot(secondBelow, firstAbove),
    difference + Math.hypot(secondAbove, firstBelow),
  ];
}
