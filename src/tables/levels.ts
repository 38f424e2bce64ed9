import type { Column } from './table.ts';

/** Such as "1 - Not at all" or "(5) Very". */
const NUMBERED_LABEL = /^[([]?(-?\d+)\s*[-–=:.)\]]\s*(\p{L}.*)/su;

/** Equal for two spellings of one level, such as "Non  binary" and "non binary", or 3.0 and 3. */
export function normalizeLevel(value: string): string {
  return getCaseSensitiveKey(value).toLowerCase();
}

/** As `levelKey`, for values whose case matters. */
export function getCaseSensitiveKey(value: string): string {
  return value
    .normalize('NFKC')
    .trim()
    .replace(/ [\t\n ]+|[\t\n][\t\n ]*/g, ' ')
    .replace(/^(-?\d+)[.,]0{1,2}$/, '$1');
}

export function parseNumberedLabel(value: string): { code: number; words: string } | undefined {
  const [, code, words] = NUMBERED_LABEL.exec(value) ?? [];
  return words === undefined ? undefined : { code: Number(code), words };
}

/** A predicate: whether a cell is one of the codes. Both 9 and "refused" match "9 - Refused". */
export function createCodeMatcher(codes: readonly string[]): (value: string) => boolean {
  if (codes.length === 0) return () => false;
  const keys = new Set(codes.map(normalizeLevel));
  return (value) => {
    // In "9-year school", the number is no code.
    const label = /^\d+-\p{Ll}/u.test(value) ? undefined : parseNumberedLabel(value);
    const spellings = label ? [value, String(label.code), label.words] : [value];
    return spellings.some((spelling) => keys.has(normalizeLevel(spelling)));
  };
}

/**
 * The column as categories: each level has the spelling that comes first in the file. The empty
 * cell is a level, and cells that hold one of the `missing` codes join it.
 */
export function encodeLevels(column: Column, missing: readonly string[] = []): Column {
  const isMissing = createCodeMatcher(missing);
  return mergeLevels(column, (value) => (isMissing(value) ? '' : normalizeLevel(value)));
}

/** Merges the values that have one key. Those with one key must also have one `getHashKey`. */
export function mergeLevels(
  column: Column,
  getKey: (value: string) => string,
  getHashKey = getKey,
): Column {
  const values: string[] = [];
  // Keys are a second copy of every text, so only those with a hash collision are kept.
  const levelByHash = new Map<number, number>();
  const levelByKey = new Map<string, number>();
  const levelByCode = column.values.map((value) => {
    const hashKey = getHashKey(value);
    const hash = hashString(hashKey);
    const earlier = levelByHash.get(hash);
    if (earlier === undefined) {
      levelByHash.set(hash, values.length);
      return values.push(hashKey && value) - 1;
    }
    const key = getKey(value);
    if (!levelByKey.has(key)) {
      const isSame = getKey(values[earlier]!) === key;
      levelByKey.set(key, isSame ? earlier : values.push(key && value) - 1);
    }
    return levelByKey.get(key)!;
  });
  const merged = values.length < column.values.length;
  const codes = merged ? column.codes.map((code) => levelByCode[code]!) : column.codes;
  return { name: column.name, values, codes };
}

function hashString(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++)
    hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}
