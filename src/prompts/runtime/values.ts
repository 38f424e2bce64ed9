/** The values of a prompt's expressions, and how Python and JavaScript test and print them. */
import { isRecord } from '../../input/json.ts';
import { MappedText } from '../mapped-text.ts';
import type { Dialect } from '../prompt.ts';

/** An expression has no value, or one that its own language might not give. It gets a location. */
export class EvaluationError extends Error {}

/** A name or key with no value. It may be tested, but using it is an error. */
export class Missing {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

/** JSON in JavaScript loses two things that Python prints: the ".0" of 37.0, and the order of keys such as "2020". */
const FLOAT_KEY = '$float';
export const ORDER_KEY = '$keys';

export function createFloat(value: number): number | { [FLOAT_KEY]: number } {
  return Number.isInteger(value) ? { [FLOAT_KEY]: value } : value;
}

export function createRecord<Entry>(entries: [string, Entry][]): Record<string, Entry | string[]> {
  const record: Record<string, Entry | string[]> = Object.fromEntries(entries);
  const keys = [...new Set(entries.map(([key]) => key))];
  const isReordered = Object.keys(record).some((key, index) => key !== keys[index]);
  return isReordered ? { ...record, [ORDER_KEY]: keys } : record;
}

export function isFloat(value: unknown): boolean {
  if (typeof value === 'number') return !Number.isInteger(value);
  return isRecord(value) && Object.hasOwn(value, FLOAT_KEY);
}

export function isDictionary(value: unknown): value is Record<string, unknown> {
  return (
    isRecord(value) && !(value instanceof MappedText || value instanceof Missing || isFloat(value))
  );
}

/** A string or a number in place of its wrapper. Throws for a missing value. */
export function unwrapValue(value: unknown): unknown {
  if (value instanceof Missing) throw new EvaluationError(value.message);
  if (value instanceof MappedText) return value.value;
  return isRecord(value) && isFloat(value) ? value[FLOAT_KEY] : value;
}

/** Ordinary JSON, at every depth. */
export function toPlainValue(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(toPlainValue);
  if (!isDictionary(value)) return unwrapValue(value);
  return Object.fromEntries(listEntries(value).map(([key, entry]) => [key, toPlainValue(entry)]));
}

export function listEntries(value: unknown): [string, unknown][] {
  if (!isDictionary(value)) throw createTypeError('a mapping', value);
  const keys = (value[ORDER_KEY] as string[] | undefined) ?? Object.keys(value);
  return keys.map((key) => [key, value[key]]);
}

/** What a loop visits: a list's items, a mapping's keys or a string's characters. */
export function toList(value: unknown): unknown[] {
  const plain = unwrapValue(value);
  if (Array.isArray(plain)) return plain;
  if (typeof plain === 'string') return [...plain];
  if (isDictionary(plain)) return listEntries(plain).map(([key]) => key);
  throw createTypeError('a list', value);
}

export function requireText(value: unknown): MappedText {
  if (value instanceof MappedText) return value;
  if (typeof unwrapValue(value) !== 'string') throw createTypeError('a string', value);
  return new MappedText([{ text: value as string, variable: '' }]);
}

export function requireString(value: unknown): string {
  return requireText(value).value;
}

export function requireNumber(value: unknown): number {
  const plain = unwrapValue(value);
  if (typeof plain !== 'number') throw createTypeError('a number', value);
  return plain;
}

export function createTypeError(expected: string, value: unknown): EvaluationError {
  const json = JSON.stringify(toPlainValue(value)) ?? 'undefined';
  return new EvaluationError(`This needs ${expected}, but the value is ${json.slice(0, 60)}.`);
}

export function isTruthy(value: unknown, dialect: Dialect): boolean {
  if (value instanceof Missing && dialect !== 'python') return false;
  const plain = unwrapValue(value);
  if (dialect === 'javascript' || typeof plain !== 'object' || plain === null) return !!plain;
  if (iterators.has(plain as unknown[]))
    throw new EvaluationError(
      'This is an iterator, which may be true although it is empty. Make it a list first.',
    );
  return Object.keys(plain).length > 0;
}

/** What a placeholder prints: `str()` in Python and Jinja, `String()` in JavaScript. */
export function toText(value: unknown, dialect: Dialect): MappedText {
  if (typeof unwrapValue(value) === 'string') return requireText(value);
  if (dialect !== 'javascript') return requireText(formatRepr(value));
  return requireText(String(toPlainValue(value)));
}

/** Marks a list that Python prints in parentheses. */
export const tuples = new WeakSet<unknown[]>();
/** Marks a list that stands for a generator or a view, which Python prints as its type. */
export const iterators = new WeakSet<unknown[]>();

export function tagList(kind: WeakSet<unknown[]>, list: unknown[]): unknown[] {
  kind.add(list);
  return list;
}

/** Python's `repr`. */
export function formatRepr(value: unknown): string {
  const plain = unwrapValue(value);
  if (plain === null) return 'None';
  if (typeof plain === 'boolean') return plain ? 'True' : 'False';
  if (typeof plain === 'number') return isFloat(value) ? formatFloat(plain) : `${BigInt(plain)}`;
  if (typeof plain === 'string') return quoteString(plain);
  if (!Array.isArray(plain)) {
    const entries = listEntries(plain).map(
      ([key, each]) => `${quoteString(key)}: ${formatRepr(each)}`,
    );
    return `{${entries.join(', ')}}`;
  }
  if (iterators.has(plain))
    throw new EvaluationError('This is an iterator, which prints as its type. Join its items.');
  const items = plain.map(formatRepr).join(', ');
  return tuples.has(plain) ? `(${items}${plain.length === 1 ? ',' : ''})` : `[${items}]`;
}

function formatFloat(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e16 || (size < 1e-4 && size > 0))
    return value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

const REPR_ESCAPES: Record<string, string> = { '\n': 'n', '\r': 'r', '\t': 't', '\\': '\\' };

function quoteString(text: string): string {
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(/[\\'\p{C}\p{Z}]/gu, (character) => {
    if (character === ' ') return character;
    if (character === "'") return quote === "'" ? "\\'" : character;
    if (REPR_ESCAPES[character]) return `\\${REPR_ESCAPES[character]}`;
    const code = character.codePointAt(0)!;
    const [prefix, width] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
    return `\\${prefix}${code.toString(16).padStart(width, '0')}`;
  });
  return quote + escaped + quote;
}

/** Python's `==`. */
export function isEqual(a: unknown, b: unknown): boolean {
  if (a instanceof Missing || b instanceof Missing)
    return a instanceof Missing && b instanceof Missing;
  const [left, right] = [unwrapValue(a), unwrapValue(b)].map((x) =>
    typeof x === 'boolean' ? +x : x,
  );
  if (Array.isArray(left) && Array.isArray(right))
    return left.length === right.length && left.every((item, i) => isEqual(item, right[i]));
  if (!isDictionary(left) || !isDictionary(right)) return left === right;
  const entries = listEntries(left);
  return (
    entries.length === listEntries(right).length &&
    entries.every(([key, entry]) => Object.hasOwn(right, key) && isEqual(entry, right[key]))
  );
}

/** Python's order of two numbers, two strings or two tuples. */
export function compareValues(a: unknown, b: unknown): number {
  const [left, right] = [unwrapValue(a), unwrapValue(b)];
  if (typeof left === 'string')
    return Buffer.compare(Buffer.from(left), Buffer.from(requireString(right)));
  if (!Array.isArray(left) || !Array.isArray(right)) return requireNumber(a) - requireNumber(b);
  const index = left.findIndex((item, i) => i >= right.length || !isEqual(item, right[i]));
  const isPrefix = index < 0 || index >= right.length;
  return isPrefix ? left.length - right.length : compareValues(left[index], right[index]);
}
