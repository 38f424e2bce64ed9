import { createCodeMatcher } from './levels.ts';
import { isNullWord } from './null-words.ts';
import { getDecimalMark, parseNumber } from './numbers.ts';
import { getRawColumn, formatQuotedList, type Column, type Table } from './table.ts';

const CODE_OF_COLUMN = /^([^=<>]+)=(.*)$/;

/** A predicate: whether a cell is empty, "NA" or the like, or one of the `missing` codes. */
export function createMissingMatcher(missing: readonly string[]): (value: string) => boolean {
  const isDeclared = createCodeMatcher(missing);
  return (value) => isNullWord(value) || isDeclared(value);
}

/**
 * The declared codes that apply to a column (`-9` to every column, `age=99` to one), and the
 * column's other spellings of the same numbers, such as `9.000` for 9 and `99,90` for 99.9.
 */
export function getMissingCodes(
  table: Table,
  column: Column,
  declared: readonly string[] = [],
): string[] {
  const codes = declared.flatMap((entry) => {
    const [, name, code] = CODE_OF_COLUMN.exec(entry) ?? [];
    if (name === undefined) return [entry];
    return table.column(name).name === column.name ? [code!] : [];
  });
  if (codes.length === 0) return codes;
  for (const [index, code] of codes.entries()) {
    const joined = `${code},${codes[index + 1]}`;
    if (!/^-?\d+,\d+$/.test(joined)) continue;
    const number = parseNumber(joined, 'comma');
    const match = column.values.findIndex(
      (value) => value.includes(',') && parseNumber(value, 'comma') === number,
    );
    if (match < 0) continue;
    const message = `"${joined}" was given as two missing-value codes, but is one cell here. Write ${joined.replace(',', '.')} for one code, or ${codes[index + 1]},${code} for two.`;
    throw table.errorAt(column, column.codes.indexOf(match), message);
  }
  const mark = getDecimalMark(table, column);
  const numbers = codes.map((code) => parseNumber(code, mark ?? 'point')).filter(Number.isFinite);
  return [...codes, ...column.values.filter((value) => numbers.includes(parseNumber(value, mark)))];
}

/** A sentence that names the `declared` codes that match no cell of `table`, if there are any. */
export function createUnmatchedCodeNotes(table: Table, declared: readonly string[] = []): string[] {
  const unmatched = declared.filter(
    (entry) =>
      !table.columns
        .map(getRawColumn)
        .some((column) =>
          column.values.some(createCodeMatcher(getMissingCodes(table, column, [entry]))),
        ),
  );
  if (unmatched.length === 0) return [];
  const noun = unmatched.length === 1 ? 'code' : 'codes';
  return [`No cell matches the missing-value ${noun} ${formatQuotedList(unmatched)}.`];
}

export function listColumnsInCodes(declared: readonly string[] = []): string[] {
  return declared.flatMap((entry) => CODE_OF_COLUMN.exec(entry)?.[1] ?? []);
}
