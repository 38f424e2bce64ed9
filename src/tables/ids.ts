import { getCaseSensitiveKey, normalizeLevel, mergeLevels } from './levels.ts';
import { shortenText, type Column } from './table.ts';

export interface Ids {
  levels: Column;
  /** Says how values that differ only in case were read, if there are any. */
  note: string | null;
}

/** A capital after a small letter that starts no word: "x7Qb", but not "McDonald" or "raterA". */
const RANDOM_CASE = /^(?![A-Za-z][a-z]{3})(?=\S*$).*[a-z]\d*[A-Z](?![a-z]{2})/;
const MIN_RANDOM_SHARE = 0.1;

// The preview loads at every keystroke.
const idCache = new WeakMap<Column, Ids>();

/** The texts or annotators of a column. People mistype case, but in generated IDs it matters. */
export function encodeIds(column: Column): Ids {
  if (!idCache.has(column)) idCache.set(column, readIds(column));
  return idCache.get(column)!;
}

/** The last 20 characters of the level key, without the cost of normalizing a whole long text. */
function getKeySuffix(value: string): string {
  const key = normalizeLevel(value.slice(-40));
  return (key.length < 30 && value.length > 40 ? normalizeLevel(value) : key).slice(-20);
}

function readIds(column: Column): Ids {
  const merged = mergeLevels(column, normalizeLevel, getKeySuffix);
  const cased =
    merged.values.length < column.values.length ? mergeLevels(column, getCaseSensitiveKey) : merged;
  if (cased.values.length === merged.values.length) return { levels: merged, note: null };

  const random = cased.values.filter((value) => RANDOM_CASE.test(value));
  const generated = random.length >= MIN_RANDOM_SHARE * cased.values.length;
  // Both lists are in order of first appearance, so the first difference is a second spelling.
  const second = cased.values.find((value, index) => value !== merged.values[index])!;
  const key = normalizeLevel(second);
  const first = merged.values.find((value) => normalizeLevel(value) === key)!;
  const explanation = generated
    ? 'They look like generated IDs, so they are kept apart. If they are the same, spell them alike.'
    : 'They are counted as one. If they are not, give them IDs that differ in more than case.';
  return {
    levels: generated ? cased : merged,
    note: `"${column.name}" has values that differ only in case, such as "${shortenText(first)}" and "${shortenText(second)}". ${explanation}`,
  };
}
