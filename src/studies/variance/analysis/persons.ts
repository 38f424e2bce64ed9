/** Which rows are by one person, when the user names no annotator column. */
import { normalizeName } from '../../../input/suggest.ts';
import {
  countCodes,
  encodeClusters,
  intersectClusters,
  splitClustersByRank,
  type Clusters,
} from '../../../stats/clusters.ts';
import { encodeIds } from '../../../tables/ids.ts';
import type { Column } from '../../../tables/table.ts';
import { isQuantity, type Variable } from './observations.ts';

/**
 * - `annotator`: the column that the user named.
 * - `column`: another column that names people.
 * - `profiles`: rows with equal persona values may be one person.
 * - `rows`: a survey, with one respondent a row.
 */
export type PersonSource = 'annotator' | 'column' | 'profiles' | 'rows';

const RATER_NAME =
  /^((worker|annotator|rater|coder|labell?er|judge|respondent|participant)(id|no|num|number|code|name)?|subjectid|prolificp?id)$/;
/** Such a column may name the text's author instead. */
const USER_NAME = /^(user|person)(id|no|num|number|code|name)?$/;
const TEXT_NAME =
  /^(text|item|instance|post|comment|sentence|tweet|message|email|document|stimulus|question|hit)(id|no|num|number|text)?$/;
/** The mean over a column's values. It is above 1 because a person's age or job can change. */
const MAX_PROFILES_PER_PERSON = 1.5;

/** Whether `findPersonColumn` or `findTextColumn` could choose a column of this name. */
export function isCandidateName(name: string): boolean {
  return [RATER_NAME, USER_NAME, TEXT_NAME].some((pattern) => pattern.test(normalizeName(name)));
}

/** A column with a name such as `worker_id`, no empty cell, and a persona for each value. */
export function findPersonColumn(
  columns: readonly Column[],
  profiles: Clusters,
  text: Column | null,
): Column | null {
  const countPairs = (column: Column, other: Clusters): number =>
    intersectClusters([toClusters(column), other]).count;
  const isTextProperty = (column: Column): boolean =>
    text !== null && countPairs(column, toClusters(text)) === text.values.length;
  const candidates = selectIdColumns(columns, RATER_NAME)
    .concat(selectIdColumns(columns, USER_NAME).filter((column) => !isTextProperty(column)))
    .filter(
      (column) => countPairs(column, profiles) <= MAX_PROFILES_PER_PERSON * column.values.length,
    );
  // The column with the fewest values claims the least independence.
  return candidates.sort((a, b) => a.values.length - b.values.length)[0] ?? null;
}

/** A column with a name such as `item`, whose values repeat: the table is then no survey. */
export function findTextColumn(columns: readonly Column[]): Column | null {
  const hasRepeats = ({ values, codes }: Column): boolean => 2 * values.length <= codes.length;
  return selectIdColumns(columns, TEXT_NAME).find(hasRepeats) ?? null;
}

/** Of the columns that name people and whose values repeat, the one with the fewest. */
export function findRepeatedPersonColumn(columns: readonly Column[]): Column | null {
  const repeated = [RATER_NAME, USER_NAME]
    .flatMap((pattern) => selectIdColumns(columns, pattern))
    .filter(({ values, codes }) => values.length < codes.length);
  return repeated.sort((a, b) => a.values.length - b.values.length)[0] ?? null;
}

function selectIdColumns(columns: readonly Column[], namePattern: RegExp): Column[] {
  return columns
    .filter(({ name }) => namePattern.test(normalizeName(name)))
    .map((column) => encodeIds(column).levels)
    .filter(({ values }) => values.length > 1 && !values.includes(''));
}

/**
 * The fewest people who can have given the ratings, if nobody rates a text twice. The table does
 * not say which of a profile's rows are whose, so they are assigned by the rank of `values`: the
 * worst case. Without `texts` the table is a survey, unless its profiles show otherwise.
 */
export function inferPersons(
  variables: readonly Clusters[],
  texts: Clusters | null,
  values: ArrayLike<number>,
): { source: 'profiles' | 'rows'; clusters: Clusters } {
  const profiles = intersectClusters(variables);
  if (texts) return { source: 'profiles', clusters: splitClustersByRank(profiles, texts, values) };
  // Respondents leave some profile with one row before they leave half of all profiles with none.
  const combinationCount = variables.reduce((product, { count }) => product * count, 1);
  const hasSingleton = countCodes(profiles.codes, profiles.count).includes(1);
  if (!hasSingleton && 2 * profiles.count <= combinationCount)
    return { source: 'profiles', clusters: profiles };
  const codes = profiles.codes.map((_, row) => row);
  return { source: 'rows', clusters: { codes, count: codes.length } };
}

export function toClusters(variable: Variable): Clusters {
  return isQuantity(variable)
    ? encodeClusters(variable.numbers)
    : { codes: variable.codes, count: variable.values.length };
}
