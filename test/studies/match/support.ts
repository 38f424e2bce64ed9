import { drawNormal } from '../../../bench/draw-normal.ts';
import { summarizeReference } from '../../../src/references/from-table.ts';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { analyzeMatch, createTable } from '../../../src/studies/match/analysis/analyze.ts';
import { readTable } from '../../../src/tables/read-table.ts';
import { getCell } from '../../../src/tables/table.ts';
import { getSharedPath } from '../../support/shared.ts';

export const toTable = (records, name = 't.csv') =>
  createTable(name, { columns: Object.keys(records[0]), rows: records.map(Object.values) });

export const toCsv = (records) =>
  [Object.keys(records[0]), ...records.map(Object.values)].map((row) => row.join(',')).join('\n');

export { drawNormal };

/** `score` has an SD of about 1, and `gap` between the sexes. The items share one factor. */
export function drawPeople(
  count,
  seed,
  { shift = 0, scale = 1, gap = 0.5, loading = 1, womenShare = 0.5 } = {},
) {
  const random = createSeededRandom('people', seed);
  return Array.from({ length: count }, () => {
    const isWoman = random() < womenShare;
    const trait = drawNormal(random);
    const drawItem = () =>
      Math.max(
        0,
        Math.min(
          4,
          Math.round(2 + (loading * trait + drawNormal(random)) / Math.hypot(loading, 1)),
        ),
      );
    return {
      sex: isWoman ? 'Female' : 'Male',
      age: 18 + Math.floor(60 * random()),
      score: (10 + shift + scale * trait + (isWoman ? gap : -gap) / 2).toFixed(2),
      q1: drawItem(),
      q2: drawItem(),
      q3: drawItem(),
    };
  });
}

export const matchRecords = (synthetic, people, referenceOptions, options = {}) =>
  analyzeMatch(toTable(synthetic), summarizeReference(toTable(people), referenceOptions), options);

export const getStatuses = ({ uses }) =>
  Object.fromEntries(Object.entries(uses).map(([use, { status }]) => [use, status]));

export const NHANES_PATH = getSharedPath('data', 'nhanes-2017-2018-adults.csv');
export const PHQ_ITEMS = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => `phq${number}`);

/** The adults with a whole PHQ-9. */
export async function readNhanesRecords() {
  const table = await readTable(NHANES_PATH);
  return Array.from({ length: table.rowCount }, (_, row) =>
    Object.fromEntries(table.columns.map((column) => [column.name, getCell(column, row)])),
  ).filter((person) => person.phq9_total !== '');
}
