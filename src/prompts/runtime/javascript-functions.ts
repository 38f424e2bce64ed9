/** The operators, functions and methods of JavaScript that a prompt may use. */
import { MappedText } from '../mapped-text.ts';
import { repeatText } from './python-format.ts';
import {
  joinTexts,
  replaceText,
  type FunctionTable,
  type PromptFunction,
} from './python-functions.ts';
import {
  EvaluationError,
  Missing,
  createTypeError,
  listEntries,
  requireNumber,
  requireString,
  requireText,
  toPlainValue,
  toText,
  unwrapValue,
} from './values.ts';

const toJavaScriptText = (value: unknown): MappedText => toText(value, 'javascript');

/** Applies JavaScript's own operator, to which a missing value is `undefined`. */
function defineOperator(apply: (a: number, b: number) => unknown): PromptFunction {
  const toOperand = (value: unknown): number =>
    (value instanceof Missing ? undefined : unwrapValue(value)) as number;
  return ['a b', (a, b) => apply(toOperand(a), toOperand(b))];
}

function defineArithmetic(apply: (a: number, b: number) => number): PromptFunction {
  return ['a b', (a, b) => apply(requireNumber(a), requireNumber(b))];
}

export function requireArray(value: unknown): unknown[] {
  if (!Array.isArray(value)) throw createTypeError('an array', value);
  return value;
}

function defineReplace(count: number): PromptFunction {
  return [
    'text pattern replacement',
    (text, pattern, replacement) => {
      if (/\$[$&`']/.test(requireString(replacement)))
        throw new EvaluationError('A replacement with a "$" pattern is not supported.');
      return replaceText(
        requireText(text),
        requireString(pattern),
        requireText(replacement),
        count,
      );
    },
  ];
}

export const JAVASCRIPT_FUNCTIONS: FunctionTable = {
  '+': [
    'a b',
    (a, b) =>
      [a, b].some((operand) => typeof unwrapValue(operand) === 'string')
        ? MappedText.join([a, b].map(toJavaScriptText))
        : requireNumber(a) + requireNumber(b),
  ],
  '-': defineArithmetic((a, b) => a - b),
  '*': defineArithmetic((a, b) => a * b),
  '/': defineArithmetic((a, b) => a / b),
  '%': defineArithmetic((a, b) => a % b),
  '===': defineOperator((a, b) => a === b),
  '!==': defineOperator((a, b) => a !== b),
  /* eslint-disable eqeqeq */
  '==': defineOperator((a, b) => a == b),
  '!=': defineOperator((a, b) => a != b),
  /* eslint-enable eqeqeq */
  '<': defineOperator((a, b) => a < b),
  '<=': defineOperator((a, b) => a <= b),
  '>': defineOperator((a, b) => a > b),
  '>=': defineOperator((a, b) => a >= b),
  $undefined: ['', () => new Missing('The value is undefined.')],
  $enumerate: ['items', (items) => requireArray(items).map((item, index) => [item, index])],
  String: ['value', toJavaScriptText],
  'Math.round': ['value', (value) => Math.round(requireNumber(value))],
  'Math.floor': ['value', (value) => Math.floor(requireNumber(value))],
  'Object.entries': ['value', listEntries],
  'Object.keys': ['value', (value) => listEntries(value).map(([key]) => key)],
  'Object.values': ['value', (value) => listEntries(value).map(([, entry]) => entry)],
  'JSON.stringify': [
    'value replacer? space?',
    (value, replacer, space) => {
      if (replacer != null && !(replacer instanceof Missing))
        throw createTypeError('null', replacer);
      return JSON.stringify(toPlainValue(value), null, unwrapValue(space) as number | undefined);
    },
  ],
  '.trim': ['text', (text) => requireText(text).trim(/\s/)],
  '.trimStart': ['text', (text) => requireText(text).trim(/\s/, 'start')],
  '.trimEnd': ['text', (text) => requireText(text).trim(/\s/, 'end')],
  '.toUpperCase': ['text', (text) => requireString(text).toUpperCase()],
  '.toLowerCase': ['text', (text) => requireString(text).toLowerCase()],
  '.toString': ['value', toJavaScriptText],
  '.toFixed': [
    'value digits?',
    (value, digits = 0) => requireNumber(value).toFixed(requireNumber(digits)),
  ],
  '.repeat': ['text count', (text, count) => repeatText(requireString(text), count)],
  '.split': [
    'text separator',
    (text, separator) => requireString(text).split(requireString(separator)),
  ],
  '.replace': defineReplace(1),
  '.replaceAll': defineReplace(-1),
  '.includes': [
    'value item',
    (value, item) =>
      Array.isArray(value)
        ? value.map(unwrapValue).includes(unwrapValue(item))
        : requireString(value).includes(requireString(item)),
  ],
  '.slice': [
    'value start? end?',
    (value, ...range) =>
      (Array.isArray(value) ? value : requireString(value)).slice(
        ...range.map((index) => (index === undefined ? index : requireNumber(index))),
      ),
  ],
  '.concat': ['items more', (items, more) => requireArray(items).concat(more)],
  '.join': [
    'items separator?',
    (items, separator = ',') =>
      joinTexts(
        requireText(separator),
        requireArray(items).map((item) => toJavaScriptText(item ?? '')),
      ),
  ],
};
