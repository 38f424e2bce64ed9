/** What the editor's match command asks about, before it runs. */
import { findReferenceColumn, readBuiltInReference } from '../../references/load.ts';
import { BUILT_IN_REFERENCES } from '../../references/keys.ts';
import { normalizeName } from '../../input/suggest.ts';
import { describeColumns, type ColumnSummary } from '../../tables/describe-columns.ts';
import { readRespondentTables } from '../../workflows/match.ts';

interface SharedColumns {
  /** The synthetic columns that the reference has too, and the names of those that can be `by`. */
  columns: ColumnSummary[];
  groupNames: string[];
  referenceNames: string[];
}

export async function listArmNames(directory: string): Promise<string[]> {
  return (await readRespondentTables(directory)).map(({ name }) => name);
}

/** With `arm`, `source` is a run directory. */
export async function findSharedColumns(
  source: string,
  reference: string,
  arm?: string,
): Promise<SharedColumns> {
  const own =
    arm === undefined ? await describeColumns(source) : await describeArmColumns(source, arm);
  const names = own.map(({ name }) => name);
  const builtIn = Object.hasOwn(BUILT_IN_REFERENCES, reference)
    ? await readBuiltInReference(reference)
    : null;
  const people = builtIn?.columns ?? (await describeColumns(reference));
  const isIn = (list: { name: string }[], name: string): boolean =>
    list.some((entry) => normalizeName(entry.name) === normalizeName(name));
  return {
    columns: own.filter(({ name }) =>
      builtIn ? findReferenceColumn(builtIn, name, names) : isIn(people, name),
    ),
    groupNames: names.filter((name) => isIn(builtIn?.groupings ?? people, name)),
    referenceNames: people.map(({ name }) => name),
  };
}

async function describeArmColumns(directory: string, arm: string): Promise<ColumnSummary[]> {
  const { columns } = (await readRespondentTables(directory)).find(({ name }) => name === arm)!;
  return columns.map((name) => ({ name, examples: [], distinctValues: 0, numeric: false }));
}
