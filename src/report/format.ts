/** Formats numbers and lists, the same in every locale. Loading `Intl` would cost 25 ms. */
import { formatCount } from '../input/format-count.ts';
import type { Interval } from '../stats/interval.ts';
import type { Cell } from './document.ts';

export { formatCount };

/** One decimal, or two below 1, unless `digits` says otherwise. */
export function formatNumber(value: number, digits = getDefaultDigits(value)): string {
  const text = value.toFixed(digits);
  return Number(text) === 0 ? (0).toFixed(digits) : text;
}

/** "[1.9, 2.8]" */
export function formatInterval([low, high]: Interval, digits = getCommonDigits(low, high)): string {
  return `[${formatNumber(low, digits)}, ${formatNumber(high, digits)}]`;
}

/** The decimals for `values` that stand in one sentence. */
export function getCommonDigits(...values: number[]): number {
  return Math.max(...values.map(getDefaultDigits));
}

function getDefaultDigits(value: number): number {
  return Math.abs(value) < 0.995 ? 2 : 1;
}

/** Of a share from 0 to 1. Shares near either end keep a decimal, so few round to it. */
export function formatPercent(share: number): string {
  const digits = share < 0.1 || share > 0.99 ? 1 : 0;
  return `${Number((share * 100).toFixed(digits))}%`;
}

/** "p = 0.035", "p < 0.0001" or "p > 0.99". */
export function formatP(p: number): string {
  if (p > 0.99) return 'p > 0.99';
  return p < 0.0001 ? 'p < 0.0001' : `p = ${Number(p.toPrecision(2))}`;
}

/** "1 trial", "5,500 trials" */
export function formatQuantity(n: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(n)} ${n === 1 ? noun : plural}`;
}

/** "a, b and c" */
export function formatList(words: Iterable<string | number>): string {
  const all = [...words];
  return all.length < 2 ? all.join('') : `${all.slice(0, -1).join(', ')} and ${all.at(-1)}`;
}

/** Joins the sentences that apply. */
export function joinSentences(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(' ');
}

/** Stands for a value that is undefined. */
export const NONE = '–';

/** For tables and charts, whose values have a fixed number of decimals so that they align. */
export function formatFixed(value: number | null, digits = 2): string {
  return value === null ? NONE : formatNumber(value, digits);
}

export function formatWithInterval(
  value: number | null,
  range: Interval | null,
  digits = 2,
): string {
  const text = formatFixed(value, digits);
  return range ? `${text} ${formatInterval(range, digits)}` : text;
}

export function createEstimateCell(value: number | null, range: Interval | null, digits = 2): Cell {
  return {
    text: formatFixed(value, digits),
    detail: range ? formatInterval(range, digits) : undefined,
  };
}

/** As journals print it, with no leading zero. */
export function formatPValue(p: number | null): string {
  if (p === null) return NONE;
  if (p > 0.999) return '>.999';
  return p < 0.001 ? '<.001' : p.toFixed(3).replace(/^0/, '');
}

export function formatThreshold(alpha: number): string {
  return String(Number(alpha.toPrecision(2))).replace(/^0/, '');
}

export function formatDollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? 'under $0.01' : `$${amount.toFixed(2)}`;
}

/** `isUpperBound` is `ArmAnswers.isCostUpperBound`. A bound is rounded up, so that it stays one. */
export function formatSpending(amount: number, isUpperBound = false): string {
  if (!isUpperBound) return formatDollars(amount);
  const bound = formatDollars(Math.ceil(Number((amount * 100).toFixed(6))) / 100);
  return `at most ${bound} (the server reports no usage, so calls count at their token limits)`;
}

/** In UTC, so that a report reads the same everywhere. */
export function formatTimestamp(iso: string): string {
  return `${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC`;
}

export function capitalizeText(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function toSentence(text: string): string {
  return /[.?!]$/.test(text) ? text : `${text}.`;
}
