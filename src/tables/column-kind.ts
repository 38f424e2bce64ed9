/** Whether a column's values have an order. A mean of unordered codes, such as religions, is meaningless. */
import { InputError, type Problem } from '../input/problem.ts';
import { normalizeLevel, parseNumberedLabel } from './levels.ts';
import { isNumber } from './numbers.ts';
import { listDistinctRatings, type RatingOptions } from './ratings.ts';
import { formatQuotedList, type Column, type Table } from './table.ts';

export type ColumnKind = 'nominal' | 'ordered';

/** Each lists column names. `true` stands for every column that is analysed. */
export interface KindOptions extends RatingOptions {
  nominal?: readonly string[] | boolean;
  ordered?: readonly string[] | boolean;
}

/** More distinct numbers than this are a quantity, whatever the column's name. */
const MAX_CODE_COUNT = 60;

const createWordPattern = (words: string): RegExp =>
  new RegExp(`(^|[^\\p{L}])(${words.trim().split(/\s+/).join('|')})(?!\\p{L})`, 'iu');

/** The last word of a name, since `region` is a category and `region_income` is not. */
const CATEGORY_NAME =
  /(^|[^a-z])(relig(ion)?|denom(ination)?|race|ethnicity|region|country|nationality|language|occupation|industry|marital(.status)?|party|candidate|brand|category|colou?r|vote.?choice)([^a-z](code|id))?[^a-z]*$/i;
const CATEGORY_LABEL = createWordPattern(`
  other protestant catholic muslim jewish hindu buddhist hispanic asian married widowed divorced`);
const SCALE_LABEL = createWordPattern(`
  very not no yes none never rarely seldom sometimes occasionally often usually always daily weekly
  monthly (dis)?agree (dis)?approve (dis)?satisfied (un)?likely (un)?sure (un)?happy (un)?important
  strong(ly)? weak(ly)? slight(ly)? somewhat moderate(ly)? extreme(ly)? fairly quite completely
  neutral neither maybe probably definitely low(er)? medium middle high(er)? mild severe poor fair good
  bad excellent better worse more less most least little lot few some many much too oppose support
  favou?r positive negative small large one two three four five`);

/** `labels` has three or more. Null if neither they nor the column's `name` give any evidence. */
export function inferLabelKind(name: string, labels: readonly string[]): ColumnKind | null {
  const isScalePoint = (label: string): boolean =>
    SCALE_LABEL.test(label) || /\d/.test(label) || label.length < 2;
  const pointCount = labels.filter(isScalePoint).length;
  const isCategorical = hasCategoryName(name) || labels.some((label) => CATEGORY_LABEL.test(label));
  // "None" or "Not working" is one option of many nominal questions.
  if (isCategorical) return pointCount > labels.length / 2 ? 'ordered' : 'nominal';
  return pointCount >= Math.min(2, labels.length / 3) ? 'ordered' : null;
}

function hasCategoryName(name: string): boolean {
  return CATEGORY_NAME.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, ' '));
}

/** The kind that `options` gives to any of `columns`. Throws an InputError if it gives both. */
export function getDeclaredKind(
  table: Table,
  columns: readonly Column[],
  options: KindOptions,
): ColumnKind | null {
  const kinds = (['nominal', 'ordered'] as const).filter((kind) => {
    const names = options[kind] ?? false;
    if (typeof names === 'boolean') return names;
    return names.some((name) => columns.includes(table.findColumn(name)!));
  });
  if (kinds.length < 2) return kinds[0] ?? null;
  const message = `"${columns[0]!.name}" is declared both nominal and ordered.`;
  throw new InputError(message, { file: table.path });
}

/**
 * The kind of `columns`, which hold answers to one question. Numbers are ordered and plain words
 * are nominal. Codes are `ambiguous` if the column's name or their labels suggest categories.
 */
export function inferColumnKind(
  table: Table,
  columns: readonly Column[],
  options: KindOptions,
): ColumnKind | 'ambiguous' {
  const declared = getDeclaredKind(table, columns, options);
  if (declared) return declared;
  if (options.labels?.length) return 'ordered';
  const { name } = columns[0]!;
  const isQuantity = columns.every(({ values }) => values.length > MAX_CODE_COUNT + 20);
  if (isQuantity && columns[0]!.values.some(isNumber)) return 'ordered';
  const keys = listDistinctRatings(table, columns, options);
  // No statistic depends on the order of two values.
  if (keys.length <= 2) return 'ordered';
  if (keys.some(isNumber)) {
    const isCoded = keys.length <= MAX_CODE_COUNT && keys.every((key) => /^-?\d+$/.test(key));
    return isCoded && hasCategoryName(name) ? 'ambiguous' : 'ordered';
  }
  if (!keys.every(parseNumberedLabel)) return 'nominal';
  const labels = keys.map((key) => parseNumberedLabel(key)!.words);
  return inferLabelKind(name, labels) === 'ordered' ? 'ordered' : 'ambiguous';
}

/** `column` can be added as it is to the option `nominal`, or to `ordered`. */
export class AmbiguousKindError extends InputError {
  readonly column: string;

  constructor(problems: Problem[], column: string) {
    super(problems);
    this.column = column;
  }
}

/** As `inferColumnKind`, but throws an AmbiguousKindError that says which option to add. */
export function requireColumnKind(
  table: Table,
  columns: readonly Column[],
  options: KindOptions,
): ColumnKind {
  const kind = inferColumnKind(table, columns, options);
  if (kind !== 'ambiguous') return kind;
  const { name, values } = columns[0]!;
  const codes = formatQuotedList(values.filter((value) => normalizeLevel(value) !== '').sort());
  const argument = /^[\w.-]+$/.test(name) ? name : `"${name}"`;
  const message = `Are the codes in "${name}" ordered? It has ${codes}. For categories with no order, add --nominal ${argument}. For a scale, add --ordered ${argument}.`;
  throw new AmbiguousKindError([{ severity: 'error', message, place: { file: table.path } }], name);
}

/** The column names in `nominal` and `ordered`, for the reader to keep and to check. */
export function listKindColumns({ nominal, ordered }: KindOptions): string[] {
  return [nominal, ordered].flatMap((names) => (typeof names === 'object' ? names : []));
}
