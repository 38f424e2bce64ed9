import { strFromU8, unzipSync } from 'fflate';
import { formatCount } from '../input/format-count.ts';
import { formatMegabytes } from '../input/limits.ts';
import { InputError } from '../input/problem.ts';
import { TABLE_LIMITS } from './table.ts';

/** The XML files of a workbook, by their paths in the zip. */
export type Parts = Record<string, Uint8Array>;

/** A tag that closes itself is a cell with a style and no value, which is not allocated. */
const ADDRESS = /\sr=["']([A-Z]*)(\d+)["'][^<>]{0,200}?(\/?)>/g;
const ATTRIBUTE = /[\s:](\w+)\s*=\s*(["'])(.*?)\2/gs;

/** A small file can unpack to gigabytes, or put one cell so far out that the grid is as large. */
export function unzipWorkbook(bytes: Uint8Array, file: string): Parts {
  const { unpackedWorkbookBytes, sheetCells } = TABLE_LIMITS;
  let unpacked = 0;
  const parts = unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.xml(\.rels)?$/.test(name)) return false;
      unpacked += originalSize;
      if (unpacked <= unpackedWorkbookBytes) return true;
      const message = `The workbook unpacks to more than the limit of ${formatMegabytes(unpackedWorkbookBytes)}. Save the sheet as "CSV UTF-8".`;
      throw new InputError(message, { file });
    },
  });
  let cells = 0;
  for (const part of Object.values(parts)) cells += getGridSize(strFromU8(part));
  if (cells <= sheetCells) return parts;
  const message = `The workbook spans more than the limit of ${formatCount(sheetCells)} cells. Delete stray cells far from the table, or save the sheet as "CSV UTF-8".`;
  throw new InputError(message, { file });
}

export function readXmlPart(parts: Parts, path: string): string {
  return strFromU8(parts[path] ?? new Uint8Array());
}

/** The attributes of each tag of this name, without namespace prefixes. */
export function findTags(xml: string, name: string): Record<string, string | undefined>[] {
  const tag = new RegExp(`<(?:\\w+:)?${name}\\s[^<]*`, 'g');
  return Array.from(xml.matchAll(tag), ([text]) => parseAttributes(text));
}

export function parseAttributes(tag: string): Record<string, string | undefined> {
  return Object.fromEntries(
    Array.from(tag.matchAll(ATTRIBUTE), ([, name, , value]) => [name!, value]),
  );
}

/** The row and column of an address such as B7, counted from 0. */
export function parseAddress(address: string): { row: number; column: number } {
  const [, letters = '', row] = /^([A-Z]*)(\d+)$/.exec(address) ?? [];
  return { row: Number(row) - 1, column: parseColumnLetters(letters) - 1 };
}

function parseColumnLetters(letters: string): number {
  let column = 0;
  for (const letter of letters) column = column * 26 + parseInt(letter, 36) - 9;
  return column;
}

function getGridSize(xml: string): number {
  let rows = 0;
  let columns = 1;
  for (const [, letters, row, empty] of xml.matchAll(ADDRESS)) {
    rows = Math.max(rows, Number(row));
    if (!empty) columns = Math.max(columns, parseColumnLetters(letters!));
  }
  return rows * columns;
}
