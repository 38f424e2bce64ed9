/** Low, then high. */
export type Interval = [number, number];

export function clampInterval([low, high]: Interval, [min, max]: Interval): Interval {
  const clampValue = (value: number): number => Math.min(max, Math.max(min, value));
  return [clampValue(low), clampValue(high)];
}

export interface PointEstimate {
  value: number;
  interval: Interval;
}
