/** Python's `format`, `json.dumps` and `textwrap.dedent`. */
import { LIMITS } from '../../input/limits.ts';
import { MappedText } from '../mapped-text.ts';
import {
  EvaluationError,
  compareValues,
  formatRepr,
  isFloat,
  listEntries,
  requireNumber,
  requireText,
  toText,
  unwrapValue,
} from './values.ts';

/** What `str.isspace` accepts. */
// eslint-disable-next-line no-control-regex
export const PYTHON_SPACE = /[^\S\ufeff]|[\x1c-\x1f\x85]/;

const FORMAT_SPEC = /^(?:(.)?([<>^]))?([+ -])?(0)?(\d{1,4})?([,_])?(?:\.(\d\d?))?([sdf%])?$/su;

export function formatValue(value: unknown, spec: string): MappedText {
  if (spec === '') return toText(value, 'python');
  const plain = unwrapValue(value);
  const [match, fill, align, sign, zero, width = 0, grouping, precision, type] =
    FORMAT_SPEC.exec(spec) ?? [];
  const isString = typeof plain === 'string';
  const isSupported = isString
    ? !sign && !zero && !grouping && (type ?? 's') === 's'
    : typeof plain === 'number' &&
      !(zero && (grouping || align)) &&
      (type === 'f' ||
        type === '%' ||
        (!precision && (!type || (type === 'd' && !isFloat(value)))));
  if (!match || !isSupported)
    throw new EvaluationError(`The format "${spec}" is not supported for ${formatRepr(value)}.`);

  let text: string;
  if (isString) text = [...plain].slice(0, precision ? +precision : undefined).join('');
  else {
    const number = plain as number;
    const digits = +(precision ?? 6);
    if (type === '%') text = `${formatFixed(number * 100, digits)}%`;
    else text = type === 'f' ? formatFixed(number, digits) : formatRepr(value);
    if (grouping)
      text = text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, grouping));
    if (sign && sign !== '-' && number >= 0) text = sign + text;
  }
  const gap = Math.max(0, +width - [...text].length);
  if (zero) return requireText(text.replace(/(?=\d)/, '0'.repeat(gap)));
  const before = { '<': 0, '>': gap, '^': gap >> 1 }[align ?? (isString ? '<' : '>')]!;
  return requireText((fill ?? ' ').repeat(before) + text + (fill ?? ' ').repeat(gap - before));
}

/** Python rounds an exact tie to even, where `toFixed` rounds it up. */
export function formatFixed(value: number, digits: number): string {
  const options = {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    roundingMode: 'halfEven',
    useGrouping: false,
  } as const;
  return new Intl.NumberFormat('en', options).format(value.toFixed(100) as `${number}`);
}

interface JsonOptions {
  indent: unknown;
  ensureAscii: boolean;
  sortKeys: boolean;
  separators?: string[];
}

export function formatJson(root: unknown, options: JsonOptions): string {
  const indent = unwrapValue(options.indent) ?? null;
  const unit = typeof indent === 'string' || indent === null ? indent : createSpaces(indent);
  const [comma, colon] = options.separators ?? [unit === null ? ', ' : ',', ': '];
  const format = (value: unknown, margin: string): string => {
    const plain = unwrapValue(value);
    if (typeof plain === 'number') return formatRepr(value);
    if (typeof plain !== 'object' || plain === null) return JSON.stringify(plain);
    const inner = unit === null ? '' : margin + unit;
    const entries = Array.isArray(plain) ? [] : listEntries(plain);
    if (options.sortKeys) entries.sort(([a], [b]) => compareValues(a, b));
    const items = Array.isArray(plain)
      ? plain.map((item) => format(item, inner))
      : entries.map(([key, entry]) => JSON.stringify(key) + colon! + format(entry, inner));
    const body = items.length ? inner + items.join(comma! + inner) + margin : '';
    return Array.isArray(plain) ? `[${body}]` : `{${body}}`;
  };
  const json = format(root, unit === null ? '' : '\n');
  return options.ensureAscii ? json.replace(/[\x7f-\uffff]/g, escapeCodeUnit) : json;
}

export function escapeCodeUnit(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function createSpaces(count: unknown): string {
  return repeatText(' ', count);
}

export function repeatText(text: string, count: unknown): string {
  const times = Math.max(0, requireNumber(count));
  if (text.length * times > LIMITS.renderedCharacters)
    throw new EvaluationError(`The count ${times} makes the text too long.`);
  return text.repeat(times);
}

/** `textwrap.dedent`. */
export function dedentText(source: MappedText): MappedText {
  const text = source.remove(/(?<=^|\n)[^\S\n]+(?=\n|$)/g);
  const indents = Array.from(text.value.matchAll(/(?<=^|\n)[ \t]*(?=[^\n \t])/g), ([each]) => each);
  let margin = indents[0] ?? '';
  for (const indent of indents) while (!indent.startsWith(margin)) margin = margin.slice(0, -1);
  return removeMargin(text, new RegExp(`(?<=^|\\n)${margin}`, 'g'), margin);
}

/** `inspect.cleandoc`. */
export function cleanDocstring(text: MappedText): MappedText {
  if (text.value.includes('\t'))
    throw new EvaluationError('cleandoc is not supported for text with tabs. Use spaces.');
  const widths = Array.from(text.value.matchAll(/\n( *)[^ \n]/g), (match) => match[1]!.length);
  const width = widths.length ? widths.reduce((a, b) => Math.min(a, b)) : 0;
  const margin = new RegExp(`^ +|(?<=\\n) {0,${width}}`, 'g');
  return removeMargin(text, margin, ' '.repeat(width)).trim(/\n/);
}

function removeMargin(text: MappedText, pattern: RegExp, indent: string): MappedText {
  if (indent === '' && !text.value.startsWith(' ')) return text;
  return new MappedText(text.remove(pattern).pieces.map((piece) => ({ ...piece, indent })));
}
