/** Makes sums that are mathematically equal equal in floating point: 0.1 + 0.2 and 0.3, or -0 and 0. */
export function removeRoundingError(value: number): number {
  return Math.round(value * 1e10) / 1e10 + 0;
}
