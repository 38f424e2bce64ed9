/** Compares one column of the two tables. */
import {
  getLeadEstimate,
  type ColumnSummary,
  type Estimate,
  type NominalSummary,
  type OrderedSummary,
} from '../../../references/summary.ts';
import {
  coarsenDistribution,
  computeTotalVariation,
  computeWasserstein,
  getDistributionQuantile,
  simulateLowSdProbability,
  simulateNoiseFloor,
  type Distribution,
} from '../../../stats/distances.ts';
import type { Interval } from '../../../stats/interval.ts';
import { createSeededRandom } from '../../../stats/random.ts';
import { removeRoundingError } from '../../../stats/rounding.ts';
import { getTInterval } from '../../../stats/t-test.ts';
import {
  compareEstimates,
  compareShares,
  createCheck,
  createContrast,
  getContrastP,
} from './checks.ts';
import type { Check, ColumnFigures, ColumnMatch, DistributionBin, Margins } from './findings.ts';

/** With more values, or more than `MAX_FRACTIONAL_VALUES` that are not whole, values are binned. */
const MAX_WHOLE_VALUES = 100;
const MAX_FRACTIONAL_VALUES = 30;
const BIN_COUNT = 20;
const MAX_SIMULATED_VALUES = 100;
/** A reference this many times the synthetic table's size stands for the population in a simulation. */
const MIN_SIZE_RATIO = 10;
/** Below this, a simulation's draws could not improve on a p-value. */
const MIN_SIMULATED_P = 1e-4;
/** The SD of a share of 1%. Rarer categories get its margin, and not one that tends to 0. */
const MIN_SHARE_SD = 0.1;

/** The unit of a margin: the SD of an ordered column, or that of belonging to one category. */
export function getMarginUnit(reference: ColumnSummary, category: number): number {
  return reference.kind === 'ordered'
    ? (reference.sd?.value ?? 0)
    : getShareSd(reference.means[category]?.value ?? 0);
}

function getShareSd(share: number): number {
  return Math.max(MIN_SHARE_SD, Math.sqrt(Math.max(0, share * (1 - share))));
}

/** Both have the same kind. `synthetic` lists the reference's categories first. */
export function compareColumn(
  name: string,
  synthetic: ColumnSummary,
  reference: ColumnSummary,
  margins: Margins,
): ColumnMatch {
  const figures = { synthetic: getFigures(synthetic), reference: getFigures(reference) };
  const sizes = [figures.synthetic.effectiveSize, figures.reference.effectiveSize] as const;
  const random = createSeededRandom('noise floor', reference.name);
  const distribution =
    reference.kind === 'ordered'
      ? binValues(synthetic as OrderedSummary, reference)
      : listCategories(synthetic as NominalSummary, reference);
  const shares = distribution.map((bin) => bin.reference);
  const hasValues = figures.synthetic.n > 0;
  const match: ColumnMatch = {
    name,
    referenceName: reference.name,
    kind: reference.kind,
    ...figures,
    meanDifference: null,
    meanDifferenceCi: null,
    sdRatio: null,
    sdRatioCi: null,
    wasserstein: null,
    totalVariation: hasValues
      ? computeTotalVariation(
          distribution.map((bin) => bin.synthetic),
          shares,
        )
      : null,
    noiseFloor: {
      wasserstein: null,
      totalVariation: hasValues
        ? simulateNoiseFloor(shares, sizes, computeTotalVariation, random)
        : null,
    },
    distribution,
    prevalences: [],
    checks: [],
    onlySynthetic: [],
    onlyReference: [],
  };
  if (reference.kind === 'nominal') {
    const absent = { ...getLeadEstimate(reference)!, value: 0, standardError: 0 };
    const checks = distribution.map(({ label }, index) =>
      compareShares(
        { figure: 'share', label: `the share of "${label}" in ${name}` },
        synthetic.means[index] ?? null,
        reference.means[index] ?? absent,
        margins.means * getMarginUnit(reference, index),
      ),
    );
    const listLabels = (isListed: (bin: DistributionBin) => boolean): string[] =>
      distribution.filter(isListed).map(({ label }) => label);
    return {
      ...match,
      checks,
      onlySynthetic: listLabels((bin) => bin.reference === 0 && bin.synthetic > 0),
      onlyReference: listLabels((bin) => bin.synthetic === 0 && bin.reference > 0),
    };
  }

  const own = synthetic as OrderedSummary;
  const margin = margins.means * getMarginUnit(reference, 0);
  const mean = compareEstimates(
    { figure: 'mean', label: `the mean of ${name}` },
    getLeadEstimate(own),
    getLeadEstimate(reference)!,
    margin,
  );
  const sd = compareSds(name, own.sd, reference.sd!, margins.spread);
  const prevalences = comparePrevalences(name, own, reference, margins.means);
  if (!hasValues) return { ...match, prevalences, checks: [mean, sd] };
  const { values, shares: coarseShares } = coarsenDistribution(reference, MAX_SIMULATED_VALUES);
  const getDistance = (first: number[], second: number[]): number =>
    computeWasserstein({ values, shares: first }, { values, shares: second });
  const floor = simulateNoiseFloor(coarseShares, sizes, getDistance, random);
  // With skewed values, the normal test overstates how often a small real sample has a low SD.
  const isTooUniform = sd.ci && sd.ci[1] < sd.limits[0] && sd.p! > MIN_SIMULATED_P;
  if (isTooUniform && sizes[0] >= 2 && sizes[1] >= MIN_SIZE_RATIO * sizes[0]) {
    const population = { values, shares: coarseShares };
    sd.p = Math.min(1, 2 * simulateLowSdProbability(population, sizes, sd.value!, random));
  }
  const wasserstein = computeWasserstein(own, reference);
  return {
    ...match,
    meanDifference: mean.value,
    meanDifferenceCi: mean.ci,
    sdRatio: sd.value,
    sdRatioCi: sd.ci,
    wasserstein,
    noiseFloor: { ...match.noiseFloor, wasserstein: floor },
    prevalences,
    checks: [mean, sd, compareShapes(name, wasserstein, floor, mean)],
  };
}

function getFigures(column: ColumnSummary): ColumnFigures {
  const lead = getLeadEstimate(column);
  const [mean, sd] = column.kind === 'ordered' ? [lead, column.sd] : [];
  // A category that no row has says nothing about the design effect.
  const varying = column.means.filter((estimate) => estimate?.standardError);
  const sizes = (varying.length > 0 ? varying : [lead]).map(
    (estimate) => estimate?.effectiveSize ?? 0,
  );
  return {
    n: lead?.n ?? 0,
    effectiveSize: sizes.length / sizes.reduce((sum, size) => sum + 1 / size, 0),
    mean: mean?.value ?? null,
    meanSe: mean?.df ? mean.standardError : null,
    sd: sd?.value ?? null,
    sdSe: sd?.df ? sd.standardError : null,
  };
}

/** The interval is that of the log ratio. */
function compareSds(
  name: string,
  synthetic: Estimate | null,
  reference: Estimate,
  maxRatio: number,
): Check {
  const toLog = (sd: Estimate): Estimate => ({
    ...sd,
    value: Math.log(sd.value),
    standardError: sd.value && sd.standardError / sd.value,
  });
  const subject = { figure: 'sd', label: `the SD of ${name}` } as const;
  const check = {
    ...createCheck(subject, synthetic?.value ?? null, reference.value, null, 0),
    limits: [1 / maxRatio, maxRatio] as Interval,
  };
  if (synthetic?.value === 0 && reference.value === 0)
    return {
      ...check,
      value: 1,
      ci: [1, 1],
      p: 1,
      effectiveSize: Math.min(synthetic.effectiveSize, reference.effectiveSize),
    };
  if (!synthetic || reference.value === 0) return { ...check, value: null };
  const ratio = synthetic.value / reference.value;
  const contrast = createContrast(toLog(synthetic), toLog(reference));
  if (!contrast) return { ...check, value: ratio };
  // This approximates the log ratio but is bounded, as a small real sample can be constant.
  const statistic = (1 - Math.min(ratio, 1 / ratio) ** 2) / 2;
  return {
    ...check,
    value: ratio,
    ci: ratio > 0 ? (getTInterval(contrast).map(Math.exp) as Interval) : null,
    p: getContrastP({ ...contrast, value: statistic }),
    effectiveSize: contrast.size,
  };
}

/** The part of the Wasserstein distance that the difference in means does not account for. */
function compareShapes(name: string, wasserstein: number, floor: number, mean: Check): Check {
  const value = Math.max(0, wasserstein - Math.abs(mean.value!));
  const margin = mean.limits[1];
  return {
    ...createCheck({ figure: 'shape', label: `the shape of ${name}` }, value, 0, null, margin),
    ci: mean.ci && [Math.max(0, value - floor), value + floor],
    p: mean.ci && Number(value <= Math.max(floor, margin)),
    effectiveSize: mean.effectiveSize,
  };
}

function comparePrevalences(
  name: string,
  synthetic: OrderedSummary,
  reference: OrderedSummary,
  margin: number,
): ColumnMatch['prevalences'] {
  return reference.prevalences.map(({ cutoff, share }, index) => {
    const subject = {
      figure: 'share',
      label: `the share with ${name} of ${cutoff} or more`,
    } as const;
    // In SDs alone, half the true prevalence of a rare condition would pass.
    const rarerShare = Math.max(MIN_SHARE_SD ** 2, Math.min(share!.value, 1 - share!.value));
    const limit = margin * Math.min(getShareSd(share!.value), 2.5 * rarerShare);
    return {
      cutoff,
      ...compareShares(subject, synthetic.prevalences[index]!.share, share!, limit),
    };
  });
}

function listCategories(synthetic: NominalSummary, reference: NominalSummary): DistributionBin[] {
  return synthetic.categories.map((label, index) => ({
    label,
    synthetic: synthetic.means[index]?.value ?? 0,
    reference: reference.means[index]?.value ?? 0,
  }));
}

/** Two samples of a continuous quantity share no value, so their total variation needs bins. */
function binValues(synthetic: Distribution, reference: Distribution): DistributionBin[] {
  const values = [synthetic, reference].flatMap((own) => own.values.slice(0, MAX_WHOLE_VALUES + 1));
  const distinct = [...new Set(values)].sort((a, b) => a - b);
  const isDiscrete =
    distinct.length <=
    (distinct.every(Number.isInteger) ? MAX_WHOLE_VALUES : MAX_FRACTIONAL_VALUES);
  const bins: DistributionBin[] = [];
  let getIndex = (value: number): number => distinct.indexOf(value);
  if (isDiscrete) {
    bins.push(
      ...distinct.map((from) => ({
        label: String(from),
        from,
        to: from,
        synthetic: 0,
        reference: 0,
      })),
    );
  } else {
    const [low, high] = [0.005, 0.995].map((share) =>
      getDistributionQuantile(reference, share),
    ) as Interval;
    const step = (high - low || 1) / BIN_COUNT;
    const unit = 10 ** Math.floor(Math.log10(step));
    const width = unit * [1, 2, 5, 10].find((multiple) => multiple * unit >= step)!;
    // The first and last bins take all values beyond them.
    const first = Math.floor(low / width) - 1;
    const count = Math.floor(high / width) - first + 2;
    for (let index = 0; index < count; index++) {
      const [from, to] = [first + index, first + index + 1].map((edge) =>
        removeRoundingError(edge * width),
      );
      const label =
        index === 0
          ? `under ${to}`
          : index === count - 1
            ? `${from} or more`
            : `${from} to under ${to}`;
      bins.push({ label, from, to, synthetic: 0, reference: 0 });
    }
    getIndex = (value) =>
      Math.min(count - 1, Math.max(0, Math.floor(value / width + 1e-9) - first));
  }
  for (const [side, own] of [
    ['synthetic', synthetic],
    ['reference', reference],
  ] as const)
    own.values.forEach((value, index) => (bins[getIndex(value)]![side] += own.shares[index]!));
  return bins;
}
