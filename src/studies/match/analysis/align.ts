/** Reads the synthetic table in the reference's terms: its column names, kinds and categories. */
import { InputError } from '../../../input/problem.ts';
import { formatSuggestion } from '../../../input/suggest.ts';
import { findColumnCodes } from '../../../references/from-table.ts';
import { findReferenceColumn, selectReference } from '../../../references/load.ts';
import {
  encodeNominal,
  encodeOrdered,
  encodeRanges,
  getCategoryKey,
  readDesign,
  readNumbers,
  recodeRows,
  sumLevelWeights,
  type NominalColumn,
  type OrderedColumn,
  type Sample,
} from '../../../references/sample.ts';
import type { OrderedSummary, ReferenceSummary } from '../../../references/summary.ts';
import {
  rejectUndeclaredCodes,
  type CodeOptions,
  type UndeclaredCodes,
} from '../../../tables/missing-codes.ts';
import { formatQuotedList, type Column, type Table } from '../../../tables/table.ts';

export interface AlignOptions extends CodeOptions {
  /** Each is a name, or `synthetic=reference` for two. By default, all that both tables have. */
  columns?: readonly string[];
  /** The same. By default, the reference's own. */
  by?: readonly string[];
  cutoffs?: readonly { column: string; cutoff: number }[];
  items?: readonly string[];
  /** The synthetic table's column of weights. */
  weight?: string;
  /** Its column that is equal in rows that are not independent, such as the records of one call. */
  cluster?: string;
  /** Throws at a value such as 99, and at a column with none of the reference's categories. Off for a run. */
  rejectsCodes?: boolean;
}

export interface Alignment {
  /** Its columns and groupings have the order and the names of `reference`'s. */
  sample: Sample;
  reference: ReferenceSummary;
  /** From the reference's name of a column or grouping to the synthetic table's. */
  getName: (referenceName: string) => string;
  notes: string[];
}

/** Categories that only the synthetic table has are merged beyond this many. */
const MAX_EXTRA_CATEGORIES = 10;
const SYNONYMS = [
  ['female', 'woman', 'women', 'f'],
  ['male', 'man', 'men', 'm'],
  ['yes', 'true', 'y'],
  ['no', 'false', 'n'],
];
const BOOLEAN_LABELS = ['no=0', 'false=0', '0=0', 'yes=1', 'true=1', '1=1'];

/** Splits `synthetic=reference`. A plain name gives no second element. */
export function splitColumnPair(entry: string): [string, string?] {
  const [, synthetic, reference] = /^([^=]+)=([^=]+)$/.exec(entry) ?? [];
  return synthetic === undefined ? [entry] : [synthetic.trim(), reference!.trim()];
}

/** Throws an InputError. */
export function alignTable(
  table: Table,
  stored: ReferenceSummary,
  options: AlignOptions,
): Alignment {
  const notes: string[] = [];
  const findName = (name: string): string | undefined =>
    findReferenceColumn(stored, name, table.columnNames);
  const pairs = (options.columns ?? table.columns.map(({ name }) => name).filter(findName)).map(
    splitColumnPair,
  );
  if (pairs.length === 0) {
    const known = stored.columns.map(({ name }) => name);
    throw new InputError(`No column is in both tables.${formatSuggestion('', known)}`, {
      file: table.path,
    });
  }
  const by =
    options.by ??
    stored.defaultBy.flatMap((names) => names.find((name) => table.findColumn(name)) ?? []);
  const byPairs = by.map(splitColumnPair);
  table.requireColumns([...pairs, ...byPairs].map(([name]) => name));
  const referenceNames = pairs.map(([name, other]) => other ?? findName(name) ?? name);
  const toReferenceName = (name: string): string =>
    referenceNames[pairs.findIndex(([own]) => table.findColumn(own) === table.findColumn(name))] ??
    name;
  const reference = selectReference(stored, {
    columns: referenceNames,
    by: byPairs.map(([name, other]) => other ?? name),
    cutoffs: options.cutoffs?.map((entry) => ({ ...entry, column: toReferenceName(entry.column) })),
    items: options.items?.map(toReferenceName),
  });
  if (reference.columns.length < pairs.length || reference.groupings.length < byPairs.length)
    throw new InputError('A column of the reference is listed twice.');

  const design = readDesign(table, options);
  const names = new Map<string, string>();
  const undeclared = new Map<Column, UndeclaredCodes[]>();
  const readOrdered = (column: Column, own?: OrderedSummary): OrderedColumn => {
    const isBinary = own?.values.every((value) => value === 0 || value === 1);
    const labels = own?.labels ?? (isBinary ? BOOLEAN_LABELS : options.labels);
    const coded = encodeOrdered(column, readNumbers(table, column, { ...options, labels }));
    if (options.rejectsCodes)
      undeclared.set(column, findColumnCodes(table, column, coded, options.valid, own?.values));
    return coded;
  };
  const readNominal = (column: Column, categories: string[], isRequired = true): NominalColumn => {
    const coded = encodeNominal(table, column, options);
    const indices = matchCategories(coded, categories, options.labels ?? [], notes);
    if (indices.some((index) => index >= 0))
      return alignCategories(coded, categories, indices, design.weights, notes);
    if (coded.levels.length > 0) {
      // Codes against labels would count as a distance of 1.
      const message = `Column "${column.name}" has ${formatQuotedList(coded.levels)}, and ${reference.name} has ${formatQuotedList(categories)}, so they cannot be compared. Spell them alike, or pair words with codes, as in --labels no=1,yes=2.`;
      if (options.rejectsCodes && isRequired) throw new InputError(message, { file: table.path });
      notes.push(message);
    }
    return { ...coded, levels: categories, codes: coded.codes.fill(-1) };
  };
  const columns = reference.columns.map((own, index) => {
    const column = table.column(pairs[index]![0]);
    names.set(own.name, column.name);
    if (pairs[index]![1] === undefined && table.findColumn(own.name) !== column)
      notes.push(`"${column.name}" is compared with "${own.name}" of ${reference.name}.`);
    const coded =
      own.kind === 'ordered' ? readOrdered(column, own) : readNominal(column, own.categories);
    return { ...coded, name: own.name };
  });
  const groupings = reference.groupings.map(({ name, breaks, groups }, index) => {
    const column = table.column(byPairs[index]![0]);
    if (!names.has(name)) names.set(name, column.name);
    const coded = breaks
      ? encodeRanges(readOrdered(column), breaks)
      : readNominal(
          column,
          groups.map(({ label }) => label),
          options.by !== undefined,
        );
    return { ...coded, name };
  });
  rejectUndeclaredCodes(table, [...undeclared.values()].flat());
  return {
    sample: { design, columns, groupings },
    reference,
    getName: (name) => names.get(name)!,
    notes: [...new Set(notes)],
  };
}

/** For each level of `column`, its index in `categories`, or -1. `labels` pair words with codes. */
function matchCategories(
  column: NominalColumn,
  categories: string[],
  labels: readonly string[],
  notes: string[],
): number[] {
  const keys = categories.map(getCategoryKey);
  const pairs = labels.map((label) => label.split(/=(?=[^=]*$)/).map(getCategoryKey));
  const synonyms: string[] = [];
  const indices = column.levels.map((label) => {
    const key = getCategoryKey(label);
    if (keys.includes(key)) return keys.indexOf(key);
    const words = SYNONYMS.find((list) => list.includes(key)) ?? [];
    // A single letter is a synonym only where the column has two categories: "M" may be a size.
    const index = keys.findIndex(
      (other) =>
        pairs.some((pair) => pair.includes(key) && pair.includes(other)) ||
        (words.includes(other) && (keys.length === 2 || Math.min(key.length, other.length) > 1)),
    );
    if (index >= 0) synonyms.push(`"${label}" as "${categories[index]}"`);
    return index;
  });
  if (synonyms.length > 0) notes.push(`In "${column.name}", read ${synonyms.join(', ')}.`);
  return indices;
}

/** The result's levels are `categories`, then those that only `column` has, the commonest first. */
function alignCategories(
  column: NominalColumn,
  categories: string[],
  indices: number[],
  weights: Float64Array,
  notes: string[],
): NominalColumn {
  const totals = sumLevelWeights(column, weights);
  const extras = [...indices.keys()]
    .filter((code) => indices[code]! < 0 && totals[code]! > 0)
    .sort((a, b) => totals[b]! - totals[a]!);
  extras.forEach(
    (code, rank) => (indices[code] = categories.length + Math.min(rank, MAX_EXTRA_CATEGORIES)),
  );
  const labels = extras.map((code) => column.levels[code]!);
  if (labels.length > 0)
    notes.push(`In "${column.name}", only the synthetic table has ${formatQuotedList(labels)}.`);
  const rest = labels.length > MAX_EXTRA_CATEGORIES ? ['(all others)'] : [];
  const aligned = {
    ...column,
    levels: [...categories, ...labels.slice(0, MAX_EXTRA_CATEGORIES), ...rest],
    codes: recodeRows(column.codes, indices),
  };
  const found = new Set(indices.filter((_, code) => totals[code]! > 0));
  const absent = categories.filter((_, index) => !found.has(index));
  if (absent.length > 0)
    notes.push(`In "${column.name}", only the reference has ${formatQuotedList(absent)}.`);
  return aligned;
}
