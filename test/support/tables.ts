import { strToU8, zipSync } from 'fflate';
import { readTable } from '../../src/tables/read-table.ts';
import { getCell } from '../../src/tables/table.ts';

export const createMemoryFiles = (content) => ({
  read: async () => (typeof content === 'string' ? Buffer.from(content) : content),
});

export const readTableText = (content, options = {}, name = 't.csv') =>
  readTable(name, createMemoryFiles(content), options);

/** The header, then each row. */
export function toGrid(table) {
  const rows = Array.from({ length: table.rowCount }, (_, row) =>
    table.columns.map((column) => getCell(column, row)),
  );
  return [table.columns.map(({ name }) => name), ...rows];
}

/**
 * The least that a reader takes for an .xlsx file. A sheet is its rows or their XML,
 * or `{ rows, state, merged }`. As in openpyxl's files, formulas are to be calculated on opening.
 */
export function workbook(...given) {
  const sheets = given.map((sheet) => (sheet.rows ? sheet : { rows: sheet }));
  const formatCell = (value, address) =>
    typeof value === 'object'
      ? `<c r="${address}" ${value.attributes ?? ''}>${value.xml}</c>`
      : typeof value === 'number'
        ? `<c r="${address}"><v>${value}</v></c>`
        : `<c r="${address}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const formatRow = (cells, index) =>
    `<row r="${index + 1}">${cells.map((value, column) => formatCell(value, 'ABCDEFGH'[column] + (index + 1))).join('')}</row>`;
  const relation = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const formatSheets = (xml) => sheets.map((_, index) => xml(index + 1)).join('');
  const files = {
    'xl/workbook.xml': `<workbook xmlns:r="${relation}"><sheets>${formatSheets((n) => `<sheet name="S${n}" sheetId="${n}" state="${sheets[n - 1].state ?? 'visible'}" r:id="r${n}"/>`)}</sheets><calcPr fullCalcOnLoad="1"/></workbook>`,
    // Style 1 is a time, style 2 a date with a time, and styles 3 and 4 are durations.
    'xl/styles.xml': `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[hh]:mm"/></numFmts><cellXfs>${[0, 21, 22, 46, 164].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${formatSheets((n) => `<Relationship Id="r${n}" Type="${relation}/worksheet" Target="${n % 2 ? '' : '/xl/'}worksheets/sheet${n}.xml"/>`)}</Relationships>`,
  };
  sheets.forEach(({ rows: sheet, merged = [] }, index) => {
    const rows = typeof sheet === 'string' ? sheet : sheet.map(formatRow).join('');
    files[`xl/worksheets/sheet${index + 1}.xml`] =
      `<worksheet><sheetData>${rows}</sheetData><mergeCells>${merged.map((ref) => `<mergeCell ref="${ref}"/>`).join('')}</mergeCells></worksheet>`;
  });
  return zipSync(
    Object.fromEntries(Object.entries(files).map(([name, xml]) => [name, strToU8(xml)])),
  );
}
