import { isDeepStrictEqual } from 'node:util';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** As they would be stored: `undefined` and the order of keys make no difference. */
export function isSameJson(a: unknown, b: unknown): boolean {
  const roundTrip = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));
  return isDeepStrictEqual(roundTrip(a), roundTrip(b));
}
