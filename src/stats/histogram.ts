import { min } from 'simple-statistics';

export interface Bin {
  from: number;
  to: number;
  count: number;
}

/** Counts in at most `bins` bins of equal width. Equal values give one bin of no width. */
export function computeHistogram(values: readonly number[], bins: number): Bin[] {
  const tallied = tallyValues(values);
  if (tallied.length < 2)
    return tallied.map(([value, count]) => ({ from: value, to: value, count }));

  // Means of whole numbers lie on a grid. Bins that held unequal numbers of its points would show
  // spikes that are not there, so a bin is a whole number of the smallest step wide.
  const step = min(tallied.slice(1).map(([value], index) => value - tallied[index]![0]));
  const start = tallied[0]![0] - step / 2;
  const steps = Math.round((tallied.at(-1)![0] - tallied[0]![0]) / step) + 1;
  const stepsPerBin = Math.ceil(steps / bins);
  const width = stepsPerBin * step;
  const result = Array.from({ length: Math.ceil(steps / stepsPerBin) }, (_, index) => ({
    from: start + index * width,
    to: start + (index + 1) * width,
    count: 0,
  }));
  for (const [value, count] of tallied) {
    result[Math.min(result.length - 1, Math.floor((value - start) / width))]!.count += count;
  }
  return result;
}

/** Each distinct value and how often it occurs, ascending. */
export function tallyValues(values: readonly number[]): [value: number, count: number][] {
  const tallied: [number, number][] = [];
  let last: [number, number] | undefined;
  for (const value of new Float64Array(values).sort()) {
    if (last?.[0] === value) last[1]++;
    else tallied.push((last = [value, 1]));
  }
  return tallied;
}
