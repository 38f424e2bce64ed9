/** Loads a reference, built in or from a table, and narrows it to the columns that are compared. */
import { readSourceFile, resolveReference, type FileSource } from '../input/files.ts';
import { getPackagePath } from '../input/package-files.ts';
import { InputError, type Span } from '../input/problem.ts';
import { createUnknownNameProblem, formatSuggestion, normalizeName } from '../input/suggest.ts';
import type { YamlSource } from '../input/yaml.ts';
import { coarsenDistribution } from '../stats/distances.ts';
import { readTable } from '../tables/read-table.ts';
import type { Table } from '../tables/table.ts';
import { summarizeReference, type ReferenceOptions } from './from-table.ts';
import { BUILT_IN_REFERENCES, isBuiltInName, type ReferenceKeys } from './keys.ts';
import type { ReferenceSummary } from './summary.ts';

/** The .persona file being loaded. `references` is appended to. */
interface LoadContext {
  yaml: YamlSource;
  directory: string;
  files: FileSource;
  references: { path: string; span: Span }[];
}

/** A stored distribution has at most this many values, each a mean of its neighbours if need be. */
const MAX_STORED_VALUES = 500;

/** The preview loads the reference at every keystroke, and `readTable` then returns the same table. */
const summaryCache = new WeakMap<Table, { key: string; summary: ReferenceSummary }>();
const builtInCache = new Map<string, ReferenceSummary>();

/**
 * The summary that a study stores. `names` lists the columns that the study's own table will have:
 * those that the reference lacks are skipped. Throws an InputError if it has none of them.
 * `quantities` are those of `names` that are ordered, unless the keys say otherwise.
 */
export async function loadReference(
  keys: ReferenceKeys,
  names: readonly string[],
  { yaml, directory, files, references }: LoadContext,
  quantities: readonly string[] = [],
): Promise<ReferenceSummary> {
  const detailed =
    typeof keys === 'object' ? keys : { [isBuiltInName(keys) ? 'id' : 'file']: keys };
  const { id, file, cutoff = {}, ...own } = detailed;
  const getSpan = (key: string): Span =>
    yaml.getSpan(typeof keys === 'string' ? ['reference'] : ['reference', key]);
  const toList = (value: string | (string | number)[] = []): string[] => [value].flat().map(String);
  const by = own.by === undefined ? undefined : toList(own.by);
  const cutoffs = Object.entries(cutoff).map(([column, value]) => ({ column, cutoff: value }));
  const requireShared = (shared: string[], known: readonly string[]): string[] => {
    if (shared.length > 0) return shared;
    const message = `The reference has none of the columns ${names.join(', ')}.${formatSuggestion(names[0] ?? '', known)}`;
    throw new InputError(message, yaml.getLocation(['reference']));
  };
  try {
    if (id !== undefined) {
      const known = Object.keys(BUILT_IN_REFERENCES);
      if (!known.includes(id.toLowerCase()))
        throw new InputError([
          createUnknownNameProblem('reference', id, known, yaml.file, getSpan('id')),
        ]);
      const builtIn = await readBuiltInReference(id);
      const shared = names.flatMap((name) => findReferenceColumn(builtIn, name, names) ?? []);
      const columns = requireShared(
        shared,
        builtIn.columns.map(({ name }) => name),
      );
      return selectReference(builtIn, { columns, by, cutoffs, items: own.items });
    }
    const path = resolveReference(directory, file!);
    references.push({ path, span: getSpan('file') });
    const table = await readTable(path, files, { hints: [...names, ...(by ?? [])] });
    const declared = [own.nominal, own.ordered].flatMap((list) => toList(list)).map(normalizeName);
    return summarizeForStorage(table, {
      ...own,
      columns: requireShared(
        names.filter((name) => table.findColumn(name)),
        table.columnNames,
      ),
      by,
      cutoffs,
      nominal: toList(own.nominal),
      ordered: [
        ...toList(own.ordered),
        ...quantities.filter(
          (name) => table.findColumn(name) && !declared.includes(normalizeName(name)),
        ),
      ],
      missing: toList(own.missing),
      valid: toList(own.valid),
    });
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The shared checks word their advice for the command line.
    const problems = error.problems.map((problem) => ({
      ...problem,
      message: problem.message.replace(
        /--(missing|valid|nominal|ordered) ("[^"]*"|\S+)\.(?= |$)/g,
        '"$1: [$2]" to "reference".',
      ),
      place: problem.place ?? yaml.getLocation(['reference']),
    }));
    throw new InputError(problems);
  }
}

function summarizeForStorage(table: Table, options: ReferenceOptions): ReferenceSummary {
  const key = JSON.stringify(options);
  if (summaryCache.get(table)?.key !== key) {
    const summary = summarizeReference(table, options);
    const columns = summary.columns.map((column) =>
      column.kind === 'ordered'
        ? { ...column, ...coarsenDistribution(column, MAX_STORED_VALUES) }
        : column,
    );
    summaryCache.set(table, { key, summary: { ...summary, columns } });
  }
  return summaryCache.get(table)!.summary;
}

export async function readBuiltInReference(name: string): Promise<ReferenceSummary> {
  const id = name.toLowerCase();
  if (!Object.hasOwn(BUILT_IN_REFERENCES, id)) {
    const suggestion = formatSuggestion(name, Object.keys(BUILT_IN_REFERENCES));
    throw new InputError(`"${name}" is neither a file nor a built-in reference.${suggestion}`);
  }
  if (!builtInCache.has(id)) {
    const { text } = await readSourceFile(getPackagePath('references', `${id}.json`));
    builtInCache.set(id, JSON.parse(text) as ReferenceSummary);
  }
  return builtInCache.get(id)!;
}

/** The reference's name for the column `name` of a table that has the columns `names`. */
export function findReferenceColumn(
  reference: ReferenceSummary,
  name: string,
  names: readonly string[],
): string | undefined {
  const findName = (sought: string): string | undefined =>
    reference.columns.find((column) => normalizeName(column.name) === normalizeName(sought))?.name;
  // In NHANES, phq9 is the ninth item. In a table with no phq1 and no phq9_total, it is the total.
  const firstItem = normalizeName(name).replace(/\d+$/, '1');
  const siblings = [firstItem, normalizeName(`${name}_total`)];
  const isTotal =
    reference.credit !== null && !names.some((own) => siblings.includes(normalizeName(own)));
  return (isTotal ? findName(`${name}_total`) : undefined) ?? findName(name);
}

export interface ReferenceSelection {
  /** As the reference names them. */
  columns: readonly string[];
  /** By default, every grouping of `defaultBy`. */
  by?: readonly string[];
  cutoffs?: readonly { column: string; cutoff: number }[];
  items?: readonly string[];
}

/** The part of `reference` that concerns `columns`. Throws an InputError if it lacks a figure. */
export function selectReference(
  reference: ReferenceSummary,
  { columns: names, by, cutoffs = [], items = [] }: ReferenceSelection,
): ReferenceSummary {
  const findEntry = <Entry extends { name: string }>(
    entries: Entry[],
    name: string,
    noun: string,
  ): Entry => {
    const found = entries.find((entry) => normalizeName(entry.name) === normalizeName(name));
    if (found) return found;
    const suggestion = formatSuggestion(
      name,
      entries.map((entry) => entry.name),
    );
    throw new InputError(`${reference.name} has no ${noun} "${name}".${suggestion}`);
  };
  const selected = [...new Set(names.map((name) => findEntry(reference.columns, name, 'column')))];
  const hasAll = (own: readonly string[]): boolean =>
    own.every((name) => selected.some((column) => column.name === name));
  const cutoffColumns = cutoffs.map(({ column }) => findEntry(selected, column, 'compared column'));
  const columns = selected.map((column) => {
    const own = cutoffs.filter((_, index) => cutoffColumns[index] === column);
    if (own.length === 0) return column;
    if (column.kind === 'nominal')
      throw new InputError(`"${column.name}" is nominal, so it has no cut-off.`);
    const prevalences = own.map(({ cutoff }) => {
      const stored = column.prevalences.find((entry) => entry.cutoff === cutoff);
      if (stored) return stored;
      // Without the rows, the column's effective size gives the standard error.
      const mean = column.means[0]!;
      const sum = column.shares.reduce(
        (total, share, index) => total + (column.values[index]! >= cutoff ? share : 0),
        0,
      );
      const value = Math.min(1, sum);
      const standardError = Math.sqrt((value * (1 - value)) / mean.effectiveSize);
      return { cutoff, share: { ...mean, value, standardError } };
    });
    return { ...column, prevalences };
  });
  const groupings = [
    ...new Set(
      (by ?? reference.defaultBy.flat()).map((name) =>
        findEntry(reference.groupings, name, 'subgroups by'),
      ),
    ),
  ];
  const scales = reference.scales.filter((scale) => hasAll(scale.items));
  const getKey = (own: readonly string[]): string => own.map(normalizeName).sort().join();
  const requested = scales.filter((scale) => getKey(scale.items) === getKey([...new Set(items)]));
  if (items.length > 0 && requested.length === 0)
    throw new InputError(
      `${reference.name} has no scale of the items ${items.join(', ')} among the compared columns.`,
    );
  const isNested = (inner: string[]): boolean =>
    scales.some(
      (outer) => outer.items !== inner && inner.every((name) => outer.items.includes(name)),
    );
  return {
    ...reference,
    columns,
    defaultBy: by ? groupings.map(({ name }) => [name]) : reference.defaultBy,
    groupings: groupings.map((grouping) => ({
      ...grouping,
      groups: grouping.groups.map((group) => ({
        ...group,
        means: selected.map((column) => group.means[reference.columns.indexOf(column)]!),
      })),
    })),
    correlations: reference.correlations.filter((entry) => hasAll(entry.columns)),
    scales: items.length > 0 ? requested : scales.filter((scale) => !isNested(scale.items)),
    duplicates: reference.duplicates.filter((entry) => hasAll(entry.columns)),
  };
}
