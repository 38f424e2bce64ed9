/** The operators, built-in functions and methods of Python that a prompt may use. */
import { MappedText } from '../mapped-text.ts';
import {
  PYTHON_SPACE,
  cleanDocstring,
  dedentText,
  formatFixed,
  formatJson,
  formatValue,
  repeatText,
} from './python-format.ts';
import {
  EvaluationError,
  compareValues,
  createFloat,
  createTypeError,
  formatRepr,
  isDictionary,
  isEqual,
  isFloat,
  isTruthy,
  iterators,
  listEntries,
  requireNumber,
  requireString,
  requireText,
  tagList,
  toList,
  toText,
  tuples,
  unwrapValue,
} from './values.ts';

/** The names of its parameters, with "?" after optional ones, and its implementation. */
export type PromptFunction = [parameters: string, apply: (...args: unknown[]) => unknown];
export type FunctionTable = Record<string, PromptFunction>;

export function isSet(flag: unknown): boolean {
  return flag !== undefined && isTruthy(flag, 'python');
}

function defineArithmetic(compute: (a: number, b: number) => number): PromptFunction {
  return [
    'a b',
    (a, b) => {
      const result = compute(requireNumber(a), requireNumber(b));
      if (!(Math.abs(result) <= Number.MAX_SAFE_INTEGER))
        throw new EvaluationError('The result is undefined, or too large to be exact.');
      return isFloat(a) || isFloat(b) ? createFloat(result) : result;
    },
  ];
}

const [, add] = defineArithmetic((a, b) => a + b);
const [, multiply] = defineArithmetic((a, b) => a * b);
const [, divide] = defineArithmetic((a, b) => a / b);

function getRemainder(a: number, b: number): number {
  const remainder = a % b;
  return remainder !== 0 && remainder < 0 !== b < 0 ? remainder + b : remainder + 0;
}

function defineStrip(side: 'start' | 'end' | 'both'): PromptFunction {
  return [
    'text chars?',
    (text, chars) => {
      if (chars == null) return requireText(text).trim(PYTHON_SPACE, side);
      const characters = requireString(chars).replace(/[\\\]^-]/g, '\\$&');
      return requireText(text).trim(new RegExp(`[${characters}]`), side);
    },
  ];
}

export function joinTexts(separator: MappedText, items: MappedText[]): MappedText {
  return MappedText.join(items.flatMap((item, index) => (index ? [separator, item] : [item])));
}

/** Replacing within the pieces keeps the rest of the text mapped to its file. */
export function replaceText(
  text: MappedText,
  old: string,
  next: MappedText,
  count = -1,
): MappedText {
  if (old === '') throw new EvaluationError('Replacing the empty string is not supported.');
  const parts: MappedText[] = [];
  let offset = 0;
  for (let index; parts.length !== count && (index = text.value.indexOf(old, offset)) >= 0;) {
    parts.push(text.slice(offset, index));
    offset = index + old.length;
  }
  return joinTexts(next, [...parts, text.slice(offset)]);
}

export function capitalizeText(text: string): string {
  const [first = ''] = text;
  const [upper = '', ...rest] = first.toUpperCase();
  return upper + (rest.join('') + text.slice(first.length)).toLowerCase();
}

export function hasItem(container: unknown, item: unknown): boolean {
  const plain = unwrapValue(container);
  if (typeof plain === 'string') return plain.includes(requireString(item));
  return toList(plain).some((each) => isEqual(each, item));
}

export function roundNumber(value: unknown, digits: unknown): unknown {
  const rounded = Number(formatFixed(requireNumber(value), requireNumber(digits ?? 0)));
  return isFloat(value) && digits !== undefined ? createFloat(rounded) : rounded;
}

export function parseNumber(value: unknown): number {
  const plain = unwrapValue(value);
  const isNumeric = typeof plain === 'string' && /^\s*[+-]?\d+(\.\d+)?\s*$/.test(plain);
  return isNumeric || typeof plain === 'boolean' ? Number(plain) : requireNumber(value);
}

function sliceValue(value: unknown, start: unknown, end: unknown): unknown {
  const [from, to] = [start, end].map((index) =>
    index == null ? undefined : requireNumber(index),
  );
  if (isDictionary(value)) throw createTypeError('a list or a string', value);
  const items = toList(value).slice(from, to);
  return Array.isArray(value) ? items : items.join('');
}

export function listPairs(mapping: unknown): unknown[] {
  return listEntries(mapping).map((pair) => tagList(tuples, pair));
}

/** Jinja has these too. A method's name starts with a dot, and its first parameter is the object. */
export const PYTHON_COMMON: FunctionTable = {
  '+': [
    'a b',
    (a, b) => {
      if (Array.isArray(a) && Array.isArray(b)) return (a as unknown[]).concat(b);
      const isText = typeof unwrapValue(a) === 'string';
      return isText ? MappedText.join([requireText(a), requireText(b)]) : add(a, b);
    },
  ],
  '-': defineArithmetic((a, b) => a - b),
  '*': [
    'a b',
    (a, b) =>
      typeof unwrapValue(a) === 'string' ? repeatText(requireString(a), b) : multiply(a, b),
  ],
  '/': ['a b', (a, b) => createFloat(requireNumber(divide(a, b)))],
  '//': defineArithmetic((a, b) => Math.round((a - getRemainder(a, b)) / b)),
  '%': defineArithmetic(getRemainder),
  '==': ['a b', isEqual],
  '!=': ['a b', (a, b) => !isEqual(a, b)],
  '<': ['a b', (a, b) => compareValues(a, b) < 0],
  '<=': ['a b', (a, b) => compareValues(a, b) <= 0],
  '>': ['a b', (a, b) => compareValues(a, b) > 0],
  '>=': ['a b', (a, b) => compareValues(a, b) >= 0],
  in: ['a b', (a, b) => hasItem(b, a)],
  'not in': ['a b', (a, b) => !hasItem(b, a)],
  $slice: ['value start end', sliceValue],
  $tuple: ['items', (items) => tagList(tuples, [...toList(items)])],
  $format: ['value spec', (value, spec) => formatValue(value, requireString(spec))],
  range: [
    'a b?',
    (a, b) => {
      const [start, end] = b === undefined ? [0, requireNumber(a)] : [a, b].map(requireNumber);
      const numbers = Array.from(repeatText(' ', end! - start!), (_, index) => start! + index);
      return tagList(iterators, numbers);
    },
  ],
  '.strip': defineStrip('both'),
  '.lstrip': defineStrip('start'),
  '.rstrip': defineStrip('end'),
  '.upper': ['text', (text) => requireString(text).toUpperCase()],
  '.lower': ['text', (text) => requireString(text).toLowerCase()],
  '.capitalize': ['text', (text) => capitalizeText(requireString(text))],
  '.title': ['text', (text) => requireString(text).replace(/\p{Cased}+/gu, capitalizeText)],
  '.startswith': [
    'text start',
    (text, start) => requireString(text).startsWith(requireString(start)),
  ],
  '.endswith': ['text end', (text, end) => requireString(text).endsWith(requireString(end))],
  '.split': [
    'text sep?',
    (text, separator) =>
      separator == null
        ? requireString(text).split(PYTHON_SPACE).filter(Boolean)
        : requireString(text).split(requireString(separator)),
  ],
  '.replace': [
    'text old new count?',
    (text, old, next, count = -1) =>
      replaceText(requireText(text), requireString(old), requireText(next), requireNumber(count)),
  ],
  '.join': [
    'separator items',
    (separator, items) => joinTexts(requireText(separator), toList(items).map(requireText)),
  ],
  '.get': [
    'mapping key default?',
    (mapping, key, fallback = null) => {
      if (!isDictionary(mapping)) throw createTypeError('a mapping', mapping);
      const name = requireString(key);
      return Object.hasOwn(mapping, name) ? mapping[name] : fallback;
    },
  ],
  '.items': ['mapping', (mapping) => tagList(iterators, listPairs(mapping))],
  '.keys': [
    'mapping',
    (mapping) =>
      tagList(
        iterators,
        listEntries(mapping).map(([key]) => key),
      ),
  ],
  '.values': [
    'mapping',
    (mapping) =>
      tagList(
        iterators,
        listEntries(mapping).map(([, v]) => v),
      ),
  ],
};

export const PYTHON_FUNCTIONS: FunctionTable = {
  ...PYTHON_COMMON,
  is: ['a b', (a, b) => unwrapValue(a) === unwrapValue(b)],
  'is not': ['a b', (a, b) => unwrapValue(a) !== unwrapValue(b)],
  str: ['value', (value) => toText(value, 'python')],
  repr: ['value', formatRepr],
  len: ['value', (value) => toList(value).length],
  list: ['value', (value) => [...toList(value)]],
  int: ['value', (value) => Math.trunc(parseNumber(value))],
  float: ['value', (value) => createFloat(parseNumber(value))],
  round: ['number ndigits?', roundNumber],
  chr: ['code', (code) => String.fromCodePoint(requireNumber(code))],
  sorted: ['items', (items) => toList(items).toSorted(compareValues)],
  enumerate: [
    'items start?',
    (items, start = 0) =>
      tagList(
        iterators,
        toList(items).map((item, index) => tagList(tuples, [requireNumber(start) + index, item])),
      ),
  ],
  'textwrap.dedent': ['text', (text) => dedentText(requireText(text))],
  'inspect.cleandoc': ['doc', (text) => cleanDocstring(requireText(text))],
  'json.dumps': [
    'obj indent? ensure_ascii? sort_keys? separators? default?',
    (value, indent, ensureAscii = true, sortKeys, separators) =>
      formatJson(value, {
        indent,
        ensureAscii: isSet(ensureAscii),
        sortKeys: isSet(sortKeys),
        separators: separators == null ? undefined : toList(separators).map(requireString),
      }),
  ],
};
