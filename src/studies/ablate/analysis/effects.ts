/** Estimates from the trials of one or two prompts, with bounds that allow for lost replies. */
import { sumSimple } from 'simple-statistics';
import type { Scale } from '../../../questionnaires/questionnaire.ts';
import type { Interval } from '../../../stats/interval.ts';
import { estimateMean, getTInterval, type TEstimate } from '../../../stats/t-test.ts';
import { estimateDifference, getSampleSize, type TwoSamples } from '../../../stats/two-samples.ts';
import type { Bounds } from '../../audit/analysis/figures.ts';
import { getScoreBounds, getShiftBounds } from '../../audit/analysis/loss-bounds.ts';
import type { Target } from '../plan/edited-arms.ts';
import { getScoredValues, type PromptValues } from './prompt-answers.ts';
import { listComponents } from './trial-values.ts';

export interface BoundedEstimate extends TEstimate {
  ci: Interval;
  /** Null if no first reply was lost. */
  bounds: Bounds | null;
}

/** The target under one prompt. Null below two scored trials. */
export function estimateLevel(
  prompt: PromptValues,
  scale: Scale,
  target: Target,
): BoundedEstimate | null {
  const values = getScoredValues(prompt);
  if (values.length < 2) return null;
  const { scorer } = prompt;
  const items = scorer.getScoredItems(scale);
  const estimate = estimateMean(values);
  const ci = getTInterval(estimate);
  const point = { value: estimate.value, interval: ci };
  const arms = listComponents(scorer.cell, scale, target)
    .sort((a, b) => a.sign - b.sign)
    .map(({ arm }) => arm);
  const bounds = arms[1]
    ? getShiftBounds(scorer, [arms[0]!, arms[1]], items, point)
    : getScoreBounds(scorer, arms[0]!, items, point);
  return { ...estimate, ci, bounds };
}

/** The target under `second` minus that under `first`. Null below two scored trials in either. */
export function estimateEffect(
  first: PromptValues,
  second: PromptValues,
  scale: Scale,
  target: Target,
): BoundedEstimate | null {
  const { scorer } = second;
  const samples = createSamples(first, second);
  if (getSampleSize(samples) < 2) return null;
  const estimate = estimateDifference(samples);
  const ci = getTInterval(estimate);
  const items = scorer.getScoredItems(scale);
  const firstComponents = listComponents(first.scorer.cell, scale, target);
  const components = listComponents(scorer.cell, scale, target).map(({ arm, sign }, index) => {
    const other = firstComponents[index]!.arm;
    const [from, to] = sign > 0 ? [other, arm] : [arm, other];
    const own = estimateDifference(scorer.createSamples(from, to, items));
    const point = { value: own.value, interval: getTInterval(own) };
    return { point, bounds: getShiftBounds(scorer, [from, to], items, point) };
  });
  if (components.every(({ bounds }) => !bounds)) return { ...estimate, ci, bounds: null };

  // The components' biases add, and their sampling margins add in quadrature.
  const [low, high] = ([0, 1] as const).map((end) => {
    const sign = end === 0 ? -1 : 1;
    const parts = components.map(({ point: { value, interval }, bounds }) =>
      bounds
        ? { limit: bounds.range[end], margin: bounds.ci[end] - bounds.range[end] }
        : { limit: value, margin: interval[end] - value },
    );
    const limit =
      sign * Math.max(sign * estimate.value, sign * sumSimple(parts.map((part) => part.limit)));
    const margin = Math.max(
      ci[1] - estimate.value,
      Math.hypot(...parts.map((part) => part.margin)),
    );
    return { limit, ci: limit + sign * margin };
  });
  return { ...estimate, ci, bounds: { range: [low!.limit, high!.limit], ci: [low!.ci, high!.ci] } };
}

/** The interval that holds whatever the lost replies would have said. */
export function getWidestInterval({ ci, bounds }: BoundedEstimate): Interval {
  return bounds?.ci ?? ci;
}

/** The estimate least favourable to `direction` that lost replies allow, signed so that `direction` is positive. */
export function getWorstCase(estimate: BoundedEstimate, direction: 1 | -1): TEstimate {
  const { value, standardError, df, bounds } = estimate;
  if (!bounds) return { value: direction * value, standardError, df };
  const end = direction > 0 ? 0 : 1;
  const quantile = getTInterval({ value: 0, standardError: 1, df })[1];
  const margin = Math.abs(bounds.ci[end] - bounds.range[end]);
  return { value: direction * bounds.range[end], standardError: margin / quantile, df };
}

/** With a population, the two prompts must have the same persona in each trial. */
function createSamples(first: PromptValues, second: PromptValues): TwoSamples {
  const { scorer } = second;
  const trials = scorer.findUsableTrials(
    [first, second].map(({ values }) => Float64Array.from(values)),
  );
  return {
    first: trials[0]!.map((trial) => first.values[trial]!),
    second: trials[1]!.map((trial) => second.values[trial]!),
    personas: scorer.cell.population && trials[0]!,
  };
}
