/** Truthiness, equality and paths of template values. */
import { isRecord } from '../input/json.ts';

export function isScalar(value: unknown): value is string | number | boolean {
  return ['string', 'number', 'boolean'].includes(typeof value);
}

/** Tables say "no" or "0", which Handlebars would take as true. */
export function isTruthy(value: unknown): boolean {
  if (typeof value === 'string') return !/^(no|false|0+([.,]0*)?|)$/i.test(value.trim());
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

export function isSame(a: unknown, b: unknown): boolean {
  return String(a).toLowerCase() === String(b).toLowerCase();
}

export function listVariablePaths(variables: Record<string, unknown>): string[] {
  return Object.entries(variables).flatMap(([name, value]) => [
    name,
    ...(isRecord(value) ? listVariablePaths(value).map((inner) => `${name}.${inner}`) : []),
  ]);
}
