/** The filters (`|name`) and tests (`is name`) of Jinja2 that a prompt may use. */
import { MappedText } from '../mapped-text.ts';
import { createSpaces, escapeCodeUnit, formatJson } from './python-format.ts';
import {
  PYTHON_COMMON,
  capitalizeText,
  hasItem,
  isSet,
  joinTexts,
  listPairs,
  parseNumber,
  replaceText,
  roundNumber,
  type FunctionTable,
  type PromptFunction,
} from './python-functions.ts';
import {
  EvaluationError,
  Missing,
  compareValues,
  createFloat,
  isDictionary,
  isTruthy,
  iterators,
  requireNumber,
  requireString,
  requireText,
  tagList,
  toList,
  toText,
  unwrapValue,
} from './values.ts';

const HTML_ESCAPES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};

const toJinjaText = (value: unknown): MappedText => toText(value, 'jinja');
/** An undefined value is an empty sequence. */
const toSequence = (value: unknown): unknown[] => (value instanceof Missing ? [] : toList(value));

function defineTextFilter(transform: (text: string) => unknown): PromptFunction {
  return ['value', (value) => transform(toJinjaText(value).value)];
}

function defineTypeTest(test: (value: unknown) => boolean): PromptFunction {
  return ['value', (value) => !(value instanceof Missing) && test(unwrapValue(value))];
}

function getAttribute(item: unknown, attribute: unknown): unknown {
  if (attribute == null) return item;
  const path = requireString(attribute);
  return path.split('.').reduce((value: unknown, key) => {
    const isPresent = isDictionary(value) && Object.hasOwn(value, key);
    return isPresent ? value[key] : new Missing(`An item has no "${path}".`);
  }, item);
}

/** Jinja sorts strings without regard to case. */
function getSortKey(item: unknown, attribute?: unknown): unknown {
  const value = unwrapValue(getAttribute(item, attribute));
  return typeof value === 'string' ? value.toLowerCase() : value;
}

function defineSelection(isKept: boolean): PromptFunction {
  return [
    'value attribute test? argument?',
    (value, attribute, test, argument) => {
      const name = test === undefined ? undefined : `is ${requireString(test)}`;
      if (name && !Object.hasOwn(JINJA_FUNCTIONS, name))
        throw new EvaluationError(`The test "${name}" is not supported.`);
      const passes = (each: unknown): unknown =>
        name ? JINJA_FUNCTIONS[name]![1](each, argument) : isTruthy(each, 'jinja');
      const kept = toSequence(value).filter(
        (item) => passes(getAttribute(item, attribute)) === isKept,
      );
      return tagList(iterators, kept);
    },
  ];
}

const applyDefault: PromptFunction = [
  'value default_value? boolean?',
  (value, fallback = '', ifFalsy) =>
    value instanceof Missing || (isSet(ifFalsy) && !isTruthy(value, 'jinja')) ? fallback : value,
];
const countItems: PromptFunction = ['value', (value) => toSequence(value).length];
const escapeHtml = defineTextFilter((text) => text.replace(/[&<>"']/g, (c) => HTML_ESCAPES[c]!));
const isIterable = defineTypeTest((v) => typeof v === 'string' || (typeof v === 'object' && !!v));

export const JINJA_FUNCTIONS: FunctionTable = {
  ...PYTHON_COMMON,
  '|default': applyDefault,
  '|d': applyDefault,
  '|length': countItems,
  '|count': countItems,
  '|escape': escapeHtml,
  '|e': escapeHtml,
  '|safe': ['value', toJinjaText],
  '|string': ['value', toJinjaText],
  '|upper': defineTextFilter((text) => text.toUpperCase()),
  '|lower': defineTextFilter((text) => text.toLowerCase()),
  '|capitalize': defineTextFilter(capitalizeText),
  '|title': defineTextFilter((text) =>
    text.replace(
      /([^-\s({[<])([^-\s({[<]*)/gu,
      (_, a: string, b: string) => a.toUpperCase() + b.toLowerCase(),
    ),
  ),
  '|wordcount': defineTextFilter((text) => text.match(/[\p{L}\p{N}_]+/gu)?.length ?? 0),
  '|trim': [
    'value chars?',
    (value, chars) => PYTHON_COMMON['.strip']![1](toJinjaText(value), chars),
  ],
  '|replace': [
    'value old new count?',
    (value, old, next, count = -1) =>
      replaceText(
        toJinjaText(value),
        toJinjaText(old).value,
        toJinjaText(next),
        requireNumber(count),
      ),
  ],
  '|indent': [
    'value width? first? blank?',
    (value, width = 4, first, blank) => {
      const indent =
        typeof unwrapValue(width) === 'string' ? requireString(width) : createSpaces(width);
      // eslint-disable-next-line no-control-regex
      const lines = requireString(value).split(/\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029]/);
      const isIndented = (line: string, index: number): boolean =>
        index === 0 ? isSet(first) : line !== '' || isSet(blank);
      return lines
        .map((line, index) => (isIndented(line, index) ? indent + line : line))
        .join('\n');
    },
  ],
  '|truncate': [
    'value length? killwords? end? leeway?',
    (value, length = 255, killwords, end = '...', leeway = 5) => {
      const [characters, suffix] = [[...requireString(value)], requireString(end)];
      if (characters.length <= requireNumber(length) + requireNumber(leeway)) return value;
      const kept = characters.slice(0, requireNumber(length) - [...suffix].length).join('');
      return (isSet(killwords) ? kept : kept.replace(/ [^ ]*$/, '')) + suffix;
    },
  ],
  '|join': [
    'value d? attribute?',
    (value, separator = '', attribute) =>
      joinTexts(
        requireText(separator),
        toSequence(value).map((item) => toJinjaText(getAttribute(item, attribute))),
      ),
  ],
  '|tojson': [
    'value indent?',
    (value, indent) =>
      formatJson(value, { indent, ensureAscii: true, sortKeys: true }).replace(
        /[<>&']/g,
        escapeCodeUnit,
      ),
  ],
  '|int': ['value', (value) => Math.trunc(parseNumber(value))],
  '|float': ['value', (value) => createFloat(parseNumber(value))],
  '|round': ['value precision?', (value, precision = 0) => roundNumber(value, precision)],
  '|list': ['value', (value) => [...toSequence(value)]],
  '|first': ['value', (value) => [...toSequence(value), new Missing('The list is empty.')][0]],
  '|last': ['value', (value) => [new Missing('The list is empty.'), ...toSequence(value)].at(-1)],
  '|items': ['value', (value) => tagList(iterators, listPairs(value))],
  '|dictsort': [
    'value',
    (value) =>
      (listPairs(value) as unknown[][]).sort(([a], [b]) =>
        compareValues(getSortKey(a), getSortKey(b)),
      ),
  ],
  '|sort': [
    'value reverse? $case_sensitive? attribute?',
    (value, reverse, _, attribute) =>
      toSequence(value).toSorted(
        (a, b) =>
          compareValues(getSortKey(a, attribute), getSortKey(b, attribute)) *
          (isSet(reverse) ? -1 : 1),
      ),
  ],
  '|map': [
    'value filter? attribute?',
    (value, filter, attribute) => {
      const name = filter === undefined ? undefined : `|${requireString(filter)}`;
      if (name && !Object.hasOwn(JINJA_FUNCTIONS, name))
        throw new EvaluationError(`The filter "${name.slice(1)}" is not supported.`);
      const mapItem = (item: unknown): unknown =>
        name ? JINJA_FUNCTIONS[name]![1](item) : getAttribute(item, attribute);
      return tagList(iterators, toSequence(value).map(mapItem));
    },
  ],
  '|selectattr': defineSelection(true),
  '|rejectattr': defineSelection(false),
  in: ['a b', (a, b) => !(b instanceof Missing) && hasItem(b, a)],
  'not in': ['a b', (a, b) => b instanceof Missing || !hasItem(b, a)],
  'is defined': defineTypeTest(() => true),
  'is undefined': ['value', (value) => value instanceof Missing],
  'is none': defineTypeTest((value) => value === null),
  'is true': defineTypeTest((value) => value === true),
  'is false': defineTypeTest((value) => value === false),
  'is boolean': defineTypeTest((value) => typeof value === 'boolean'),
  'is string': defineTypeTest((value) => typeof value === 'string'),
  'is number': defineTypeTest((value) => ['number', 'boolean'].includes(typeof value)),
  'is mapping': defineTypeTest(isDictionary),
  'is iterable': ['value', (value) => value instanceof Missing || isIterable[1](value)],
  'is sequence': ['value', (value) => value instanceof Missing || isIterable[1](value)],
  'is odd': ['value', (value) => Math.abs(requireNumber(value) % 2) === 1],
  'is even': ['value', (value) => requireNumber(value) % 2 === 0],
  'is equalto': PYTHON_COMMON['==']!,
  'is eq': PYTHON_COMMON['==']!,
  'is ==': PYTHON_COMMON['==']!,
};
