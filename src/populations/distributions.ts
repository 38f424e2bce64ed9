import betaQuantile from '@stdlib/stats-base-dists-beta-quantile';
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { InputError, type SourceLocation } from '../input/problem.ts';
import type { Value, Variables } from '../persona/template.ts';
import type { Distribution, Distributions, Range } from './keys.ts';
import { createLowDiscrepancySequence, createWeightedSampler } from './sampling.ts';

type Quantile = (uniform: number) => Value;

/** Each variable has its own stream, so adding trials changes no earlier draw. */
export function drawPersonas(
  distributions: Distributions,
  { trials, seed }: { trials: number; seed: number },
  getLocation: (variable: string) => SourceLocation,
): Variables[] {
  const variables = Object.entries(distributions).map(([name, distribution], index) => ({
    name,
    random: createLowDiscrepancySequence(seed, index),
    quantile: createQuantile(distribution, (message) => new InputError(message, getLocation(name))),
  }));
  return Array.from({ length: trials }, () =>
    Object.fromEntries(variables.map(({ name, random, quantile }) => [name, quantile(random())])),
  );
}

function createQuantile(
  distribution: Distribution,
  createError: (message: string) => Error,
): Quantile {
  if (Array.isArray(distribution)) {
    return (uniform) => distribution[Math.floor(uniform * distribution.length)]!;
  }
  if (!('decimals' in distribution)) {
    const keys = Object.keys(distribution);
    const weights = Object.values(distribution);
    if (!weights.some((weight) => weight > 0)) throw createError('Give a level a weight above 0.');
    const getIndex = createWeightedSampler(weights);
    return (uniform) => keys[getIndex(uniform)]!;
  }
  const range = distribution as Range;
  const draw = createRangeQuantile(range, createError);
  return (uniform) => Number(draw(uniform).toFixed(range.decimals));
}

function createRangeQuantile(
  { mean, sd, min, max, decimals }: Range,
  createError: (message: string) => Error,
): (uniform: number) => number {
  const hasMoments = mean !== undefined && sd !== undefined;
  if (hasMoments && min === undefined && max === undefined) {
    return (uniform) => normalQuantile(uniform, mean, sd);
  }
  if (min === undefined || max === undefined || (!hasMoments && (mean ?? sd) !== undefined)) {
    throw createError('Give mean and sd, or min and max, or all four.');
  }
  if (min >= max) throw createError('"min" must be below "max".');
  if (!hasMoments) {
    const step = 10 ** -decimals;
    return (uniform) => min + step * Math.floor(uniform * (Math.round((max - min) / step) + 1));
  }
  // Cutting off a normal's tails would move its mean and SD. A beta distribution keeps both.
  const position = (mean - min) / (max - min);
  const concentration = (position * (1 - position)) / (sd / (max - min)) ** 2 - 1;
  if (concentration <= 0) {
    throw createError(`No values from ${min} to ${max} have a mean of ${mean} and an SD of ${sd}.`);
  }
  const [alpha, beta] = [position * concentration, (1 - position) * concentration];
  return (uniform) => min + (max - min) * betaQuantile(uniform, alpha, beta);
}
