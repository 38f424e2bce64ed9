import { posix } from 'node:path';
import readWorkbookFile, { type SheetData } from 'read-excel-file/universal';
import { InputError } from '../input/problem.ts';
import { isFilled } from './header.ts';
import type { Table } from './table.ts';
import { formatCell } from './text.ts';
import {
  findTags,
  parseAddress,
  parseAttributes,
  readXmlPart,
  unzipWorkbook,
} from './workbook-xml.ts';

export interface Sheet {
  name: string;
  /** All of one length, from the sheet's first row on. */
  rows: string[][];
}

const DAY_MS = 24 * 60 * 60 * 1000;
/** The built-in format [h]:mm:ss. */
const DURATION_FORMAT_ID = '46';
const NUMBER_CELL =
  /<(?:\w+:)?c(\s[^<>]*[^<>/])>(?:\s*<(?:\w+:)?f\b[^<]*(?:<\/[^<>]*>)?)?\s*<(?:\w+:)?v>([^<]+)/g;

/** The sheets as a spreadsheet program shows them. The library gives only the cells' values. */
export async function readVisibleSheets(bytes: Uint8Array, path: string): Promise<Sheet[]> {
  const parts = unzipWorkbook(bytes, path);
  const book = readXmlPart(parts, 'xl/workbook.xml');
  const isSet = (tag: string, attribute: string): boolean =>
    /^(1|true)$/.test(findTags(book, tag)[0]?.[attribute] ?? '');
  const epoch = Date.parse(isSet('workbookPr', 'date1904') ? '1904-01-01' : '1899-12-30');
  const entries = findTags(book, 'sheet');
  const links = findTags(readXmlPart(parts, 'xl/_rels/workbook.xml.rels'), 'Relationship');
  const durationStyles = getDurationStyles(readXmlPart(parts, 'xl/styles.xml'));

  // A sheet that is only a chart has no data.
  const sheets: { sheet: string; data?: SheetData }[] = await readWorkbookFile(bytes);
  return sheets.flatMap(({ sheet: name, data = [] }, index) => {
    const { id, state = 'visible' } = entries[index]!;
    if (state !== 'visible') return [];
    const target = links.find(({ Id }) => Id === id)?.Target ?? '';
    const xml = readXmlPart(parts, posix.resolve('/xl', target).slice(1));
    const rows = data.map((cells) =>
      cells.map((value) => (value instanceof Date ? formatDate(value, epoch) : formatCell(value))),
    );
    formatDurations(rows, xml, durationStyles);
    markUnsavedFormulas(rows, xml, isSet('calcPr', 'fullCalcOnLoad'));
    fillMergedCells(rows, xml);
    return [{ name, rows }];
  });
}

/** A workbook holds a time of day as a fraction of a day after `epoch`, with rounding error. */
function formatDate(date: Date, epoch: number): string {
  const time = Math.round(date.getTime() / 1000) * 1000;
  const text = (new Date(time).toJSON() ?? '').replace('.000Z', '');
  const isTimeOfDay = time >= epoch && time < epoch + DAY_MS;
  return text.replace(isTimeOfDay ? /^.*T/ : /T00:00:00$/, '');
}

/** The indices of the cell styles that show elapsed time, such as [h]:mm. */
function getDurationStyles(stylesXml: string): Set<number> {
  const customIds = findTags(stylesXml, 'numFmt')
    .filter(({ formatCode = '' }) => /\[(?:h+|m+|s+)\]/i.test(formatCode))
    .map(({ numFmtId }) => numFmtId);
  const ids = [DURATION_FORMAT_ID, ...customIds];
  const styles = findTags(stylesXml.split('cellXfs')[1] ?? '', 'xf');
  return new Set(
    styles.flatMap(({ numFmtId = '' }, index) => (ids.includes(numFmtId) ? index : [])),
  );
}

/** The library reads a duration as a date, so that 36 hours would be noon on 1899-12-31. */
function formatDurations(rows: string[][], xml: string, styles: ReadonlySet<number>): void {
  if (styles.size === 0) return;
  for (const [, attributes, days] of xml.matchAll(NUMBER_CELL)) {
    const { r: address = '', s: style = '0', t: type = 'n' } = parseAttributes(attributes!);
    const { row, column } = parseAddress(address);
    if (type !== 'n' || !styles.has(Number(style)) || !rows[row]) continue;
    const seconds = Math.round((Math.abs(Number(days)) * DAY_MS) / 1000);
    const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
    const sign = Number(days) < 0 ? '-' : '';
    rows[row][column] = sign + parts.map((part) => String(part).padStart(2, '0')).join(':');
  }
}

/** A cell that is merged over several rows holds for each, but is saved only in the first. */
function fillMergedCells(rows: string[][], xml: string): void {
  // A row with nothing of its own is only the lower half of a tall row.
  const hasOwnCells = rows.map((cells) => cells.some(isFilled));
  for (const { ref = '' } of findTags(xml, 'mergeCell')) {
    const [top, bottom] = ref.split(':').map(parseAddress);
    const text = rows[top!.row]?.[top!.column];
    if (!text || !bottom) continue;
    for (let row = top!.row + 1; row <= bottom.row && row < rows.length; row++) {
      if (hasOwnCells[row]) rows[row]![top!.column] = text;
    }
  }
}

/** A sentinel, rejected only if its column is read. XML cannot hold a NUL. */
const UNSAVED = '\0';
const FORMULA_CELL =
  /<(?:\w+:)?c(\s[^<>]*)>\s*<(?:\w+:)?f\b(?:[^<>]*\/>|[^<]*<\/[^<>]*>)\s*(<(?:\w+:)?v\b[^<>]*>)?([^<]*)/g;

/**
 * Libraries such as openpyxl cannot calculate. They save a formula with no value, or with 0 and a
 * request to calculate on opening, which is `zeroIsUnsaved`.
 */
function markUnsavedFormulas(rows: string[][], xml: string, zeroIsUnsaved: boolean): void {
  const unsaved = [];
  const zeros = [];
  const calculatedColumns = new Set<number>();
  for (const [, attributes, valueTag, text] of xml.matchAll(FORMULA_CELL)) {
    const { r: address = '', t: type } = parseAttributes(attributes!);
    const position = parseAddress(address);
    const value = text!.trim();
    if (!valueTag || (value === '' && type !== 'str')) unsaved.push(position);
    else if (value !== '0') calculatedColumns.add(position.column);
    else if (zeroIsUnsaved) zeros.push(position);
  }
  const placeholders = zeros.filter(({ column }) => !calculatedColumns.has(column));
  let width = rows[0]?.length ?? 0;
  for (const { row, column } of [...unsaved, ...placeholders]) {
    while (rows.length <= row) rows.push([]);
    const cells = rows[row]!;
    while (cells.length < column) cells.push('');
    cells[column] = UNSAVED;
    width = Math.max(width, cells.length);
  }
  for (const cells of rows) while (cells.length < width) cells.push('');
}

export function rejectUnsavedFormulas(table: Table): void {
  const advice =
    'has no saved value, as when a script wrote the workbook. Open it in a spreadsheet program, recalculate it and save it.';
  if (table.columnNames.includes(UNSAVED))
    throw new InputError(`A formula in the header ${advice}`, { file: table.path });
  for (const column of table.columns) {
    const code = column.values.indexOf(UNSAVED);
    if (code >= 0)
      throw table.errorAt(column, column.codes.indexOf(code), `This formula ${advice}`);
  }
}
