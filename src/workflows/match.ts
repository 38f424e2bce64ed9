/** `persona match`: a table or a run directory against a table of people or a built-in reference. */
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import * as z from 'zod';
import { InputError } from '../input/problem.ts';
import { formatSuggestion, normalizeName } from '../input/suggest.ts';
import { summarizeReference, type ReferenceOptions } from '../references/from-table.ts';
import { isBuiltInName } from '../references/keys.ts';
import { readBuiltInReference } from '../references/load.ts';
import { parseCutoffs } from '../references/sample.ts';
import type { ReferenceSummary } from '../references/summary.ts';
import { isRunDirectory } from '../runs/directory.ts';
import type { RespondentTable } from '../studies/common/kind.ts';
import { splitColumnPair } from '../studies/match/analysis/align.ts';
import { analyzeMatch, createTable } from '../studies/match/analysis/analyze.ts';
import { USES } from '../studies/match/analysis/findings.ts';
import {
  evaluateExpectations,
  getMargins,
  matchExpectationKeys,
  type MatchExpectations,
} from '../studies/match/expectations.ts';
import type { MatchReport } from '../studies/match/report.ts';
import { listColumnsInCodes } from '../tables/missing.ts';
import { readTable } from '../tables/read-table.ts';
import { formatQuotedList, type Table } from '../tables/table.ts';

/** Each does what the option of the same name does in `persona match`. */
export interface MatchOptions
  extends Omit<ReferenceOptions, 'cutoffs' | 'columnLabels'>, MatchExpectations {
  /** Such as "phq9_total=10". */
  cutoff?: readonly string[];
  syntheticWeight?: string;
  cluster?: string;
  arm?: string;
  reweight?: boolean;
}

interface SyntheticSource extends Partial<Omit<RespondentTable, 'columns' | 'rows'>> {
  table: Table;
  notes: string[];
}

/** `reference` is a table's path or a built-in's id. Rejects with an InputError. */
export async function matchPeople(
  synthetic: string,
  reference: string,
  options: MatchOptions,
): Promise<MatchReport> {
  const expectations = z.object(matchExpectationKeys).safeParse(options);
  if (!expectations.success) {
    const key = expectations.error.issues[0]!.path[0] as keyof MatchExpectations;
    const rule =
      key === 'matches'
        ? `list only ${USES.join(', ')}`
        : `be above ${Number(key === 'spreadWithin')}`;
    throw new InputError(`"${key}" must ${rule}.`);
  }
  if (!options.columns?.length) throw new InputError('"columns" must name the columns to compare.');
  const names = options.columns.map((entry) => splitColumnPair(entry)[0]);
  const cutoffs = parseCutoffs(options.cutoff ?? [], names);
  const isRun = isRunDirectory(synthetic);
  const builtIn =
    isBuiltInName(reference) && !existsSync(reference)
      ? await readBuiltInReference(reference)
      : null;
  if (builtIn) rejectIgnoredOptions(builtIn, options);
  const source = isRun
    ? await readRunSource(synthetic, names, options.arm)
    : await readTableSource(synthetic, options, builtIn?.defaultBy.flat());
  const summary = builtIn ?? (await readReferenceTable(reference, source, { ...options, cutoffs }));
  const findings = analyzeMatch(source.table, summary, {
    ...options,
    cutoffs,
    margins: getMargins(expectations.data),
    weight: options.syntheticWeight ?? source.weight,
    cluster: options.cluster ?? source.cluster,
    unmeasuredReason: source.unmeasuredReason,
    askedCounts: source.askedCounts,
    rejectsCodes: !isRun,
  });
  const outcomes = evaluateExpectations(findings, expectations.data);
  return {
    kind: 'match',
    table: basename(resolve(synthetic)),
    arm: source.name ?? null,
    passed: outcomes.length > 0 ? outcomes.every(({ status }) => status === 'pass') : null,
    expectations: outcomes,
    ...findings,
    notes: [...source.notes, ...findings.notes],
  };
}

/** A built-in is summarised already, so its design and the kinds of its columns are fixed. */
function rejectIgnoredOptions(
  { name, design, columns }: ReferenceSummary,
  options: MatchOptions,
): void {
  for (const key of ['weight', 'psu', 'strata'] as const) {
    if (options[key] !== undefined && options[key] !== design[key])
      throw new InputError(
        `--${key} names a column of the reference, but ${name} has its own design. For the synthetic table, use --synthetic-weight or --cluster.`,
      );
  }
  for (const kind of ['nominal', 'ordered'] as const) {
    const declared = options[kind]?.map(normalizeName) ?? [];
    const column = columns.find(
      (own) => own.kind !== kind && declared.includes(normalizeName(own.name)),
    );
    if (column)
      throw new InputError(
        `"${column.name}" is ${column.kind} in ${name}, so --${kind} cannot apply to it.`,
      );
  }
}

/** Rejects with an InputError if the run's kind has no respondents. */
export async function readRespondentTables(directory: string): Promise<RespondentTable[]> {
  const { run, report, analysis } = await (
    await import('./results.ts')
  ).readResult(resolve(directory), { quick: true });
  const tables = analysis.createRespondentTables?.(run) ?? [];
  if (tables.length === 0)
    throw new InputError('This run has no simulated respondents to compare with people.', {
      file: directory,
    });
  // The slots that are filled first are no random sample of all.
  const reason = report.complete ? undefined : 'The run is incomplete. Resume it first.';
  return tables.map((table) => ({ ...table, unmeasuredReason: table.unmeasuredReason ?? reason }));
}

async function readTableSource(
  path: string,
  options: MatchOptions,
  defaultBy: string[] = [],
): Promise<SyntheticSource> {
  const { columns, by, weight, syntheticWeight, cluster, arm } = options;
  if (arm !== undefined)
    throw new InputError('"arm" applies only to a run directory.', { file: path });
  const names = [...columns, ...(by ?? defaultBy)].map((entry) => splitColumnPair(entry)[0]);
  const table = await readTable(path, undefined, {
    columns: [...names, ...listOtherColumns(options, syntheticWeight, cluster)],
  });
  const hasUnusedWeights =
    weight !== undefined &&
    syntheticWeight === undefined &&
    table.columnNames.map(normalizeName).includes(normalizeName(weight));
  const note = `Only the reference is weighted, although ${basename(path)} has a column "${weight}" too. To weight it, add --synthetic-weight.`;
  return { table, notes: hasUnusedWeights ? [note] : [] };
}

async function readRunSource(
  directory: string,
  columns: string[],
  arm?: string,
): Promise<SyntheticSource> {
  const tables = await readRespondentTables(directory);
  const listWords = (text: string): string[] => text.split(',').map(normalizeName);
  const named = tables.filter(
    ({ name }) =>
      arm === undefined || listWords(arm).every((word) => listWords(name).includes(word)),
  );
  if (named.length === 0)
    throw new InputError(
      `The run has no arm "${arm}". It has ${formatQuotedList(tables.map(({ name }) => name))}.`,
      { file: directory },
    );
  const usable = named.filter((table) =>
    columns.every((name) => table.columns.map(normalizeName).includes(normalizeName(name))),
  );
  const [first = named[0]!, ...others] = usable;
  if (first.rows[Symbol.iterator]().next().done)
    throw new InputError(`The arm "${first.name}" has no answers.`, { file: directory });
  const note = `This is the arm "${first.name}". --arm selects another: ${formatQuotedList(others.map(({ name }) => name))}.`;
  return { ...first, table: createTable(directory, first), notes: others.length > 0 ? [note] : [] };
}

async function readReferenceTable(
  source: string,
  synthetic: SyntheticSource,
  options: ReferenceOptions,
): Promise<ReferenceSummary> {
  const { columns, by = [], weight, psu, strata, nominal = [], ordered = [] } = options;
  const referenceNames = new Map(
    [...columns, ...by]
      .map(splitColumnPair)
      .map(([name, other]) => [normalizeName(name), other ?? name]),
  );
  const toReferenceName = (name: string): string => referenceNames.get(normalizeName(name)) ?? name;
  const getSecondName = (entry: string): string => splitColumnPair(entry).at(-1)!;
  const kept = [...columns, ...by].map(getSecondName);
  const declared = [...nominal, ...ordered].map(toReferenceName);
  const unknown = declared.find((name) => !kept.map(normalizeName).includes(normalizeName(name)));
  if (unknown !== undefined)
    throw new InputError(
      `"${unknown}" is declared nominal or ordered, but is not compared.${formatSuggestion(unknown, kept)}`,
    );
  // A study has already settled the kinds of its questions.
  const addKnown = (names: readonly string[], known: string[] = []): string[] => [
    ...names.map(toReferenceName),
    ...known
      .map(toReferenceName)
      .filter((name) => !declared.map(normalizeName).includes(normalizeName(name))),
  ];
  const table = await readTable(source, undefined, {
    columns: [...kept, ...listOtherColumns(options, weight, psu, strata)],
  });
  return summarizeReference(table, {
    ...options,
    columns: columns.map(getSecondName),
    by: by.map(getSecondName),
    nominal: addKnown(nominal, synthetic.nominal),
    ordered: addKnown(ordered, synthetic.ordered),
    columnLabels: Object.fromEntries(
      Object.entries(synthetic.labels ?? {}).map(([name, own]) => [toReferenceName(name), own]),
    ),
    items: options.items?.map(toReferenceName),
    cutoffs: options.cutoffs?.map((entry) => ({ ...entry, column: toReferenceName(entry.column) })),
  });
}

function listOtherColumns(
  { missing = [], valid = [] }: Pick<MatchOptions, 'missing' | 'valid'>,
  ...names: (string | undefined)[]
): string[] {
  return [
    ...names.filter((name) => name !== undefined),
    ...listColumnsInCodes([...missing, ...valid]),
  ];
}
