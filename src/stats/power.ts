/** The power of two-tailed t tests, as in R's `power.t.test`: only the effect's own tail counts. */
import normalCdf from '@stdlib/stats-base-dists-normal-cdf';
import tQuantile from '@stdlib/stats-base-dists-t-quantile';

export interface PowerDesign {
  /** Of one value; with one sample of pairs, of their differences. */
  sd: number;
  sampleCount: 1 | 2;
  alpha: number;
  power: number;
}

const QUADRATURE_POINTS = 400;
const BISECTION_STEPS = 30;

/** The smallest effect that `n` values in each sample detect with `design.power`. `n` is 2 or more. */
export function getDetectableEffect(n: number, design: PowerDesign): number {
  const hasPower = (effect: number): boolean => getPower(n, effect, design) >= design.power;
  return findThreshold(hasPower, design.sd / Math.sqrt(n));
}

/** The fewest values in each sample that detect a positive `effect` with `design.power`. */
export function getRequiredSampleSize(effect: number, design: PowerDesign): number {
  const hasPower = (n: number): boolean => n >= 2 && getPower(n, effect, design) >= design.power;
  return Math.ceil(findThreshold(hasPower, 2));
}

/** The noncentral t distribution's upper tail, integrated over the ratio of the sample SD to `sd`. */
function getPower(n: number, effect: number, { sd, sampleCount, alpha }: PowerDesign): number {
  const df = sampleCount * (n - 1);
  const critical = -tQuantile(alpha / 2, df);
  const noncentrality = (effect / sd) * Math.sqrt(n / sampleCount);
  const [from, to] = [Math.max(0, 1 - 6 / Math.sqrt(df)), 1 + 6 / Math.sqrt(df)];
  let [sum, weightSum] = [0, 0];
  for (let index = 0; index < QUADRATURE_POINTS; index++) {
    const ratio = from + ((index + 0.5) * (to - from)) / QUADRATURE_POINTS;
    const weight = Math.exp((df - 1) * Math.log(ratio) - (df * (ratio ** 2 - 1)) / 2);
    sum += weight * normalCdf(noncentrality - critical * ratio, 0, 1);
    weightSum += weight;
  }
  return sum / weightSum;
}

/** The positive number at which a monotonic `predicate` becomes true. */
function findThreshold(predicate: (value: number) => boolean, start: number): number {
  let [low, high] = [0, start];
  while (!predicate(high) && high < Number.MAX_SAFE_INTEGER) [low, high] = [high, 2 * high];
  for (let step = 0; step < BISECTION_STEPS; step++) {
    const middle = (low + high) / 2;
    if (predicate(middle)) high = middle;
    else low = middle;
  }
  return high;
}
