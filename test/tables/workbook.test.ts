import { expect, test } from 'vitest';
import { toGrid, readTableText, workbook } from '../support/tables.ts';

const rows = (text) => text.split(' ').map((row) => row.split(','));
const read = async (book, options) => toGrid(await readTableText(book, options)).join(' ');

test.each([
  ['text,y a,1 ,2 b,3 ,4 ,5', ['A2:A3', 'A4:A5'], 'text,y a,1 a,2 b,3 b,4 ,5'],
  ['text,y a,1 , b,2', ['A2:A3', 'B2:B3'], 'text,y a,1 b,2'],
  ['id,age ,(years) a,1 b,2', ['A1:A2'], 'id,age a,1 b,2'],
  ['id,About, ,age,job a,1,vet', ['A1:A2', 'B1:C1'], 'id,age,job a,1,vet'],
])('%s with %j merged', async (cells, merged, expected) => {
  const book = workbook([], { rows: rows(cells), merged });
  expect(await read(book)).toBe(expected);
});

test.each(['hidden', 'veryHidden'])('a %s sheet is passed over', async (state) => {
  const book = workbook({ rows: rows('x,y 9,9'), state }, rows('x,y 1,2'));
  expect(await read(book, { hints: ['y'] })).toBe('x,y 1,2');
  expect(await read(book)).toBe('x,y 1,2');
});

test('sheets that fit equally well are named', async () => {
  const book = workbook(rows('x,y 1,2'), rows('a,b 1,2'), rows('x,y 3,4'));
  await expect(read(book, { columns: ['y'] })).rejects.toThrow('The sheets "S1" and "S3" fit');
});

test('a codebook does not pass for the table', async () => {
  const book = workbook(rows('variable,meaning job,Work age,Years'), rows('job,age vet,30'));
  expect(await read(book, { hints: ['job'] })).toBe('job,age vet,30');
});

const withFormulas = (...cells) =>
  workbook([
    ['x', 'y'],
    ...cells.map((one, index) => [index, { ...one, xml: `<f>A2>1</f>${one.xml}` }]),
  ]);

test.each(['<v />', '<v></v>', '', '<v>0</v>'])('a formula saved with %j', async (xml) => {
  const book = withFormulas({ xml }, { xml });
  await expect(read(book)).rejects.toThrow(
    /t.csv:2: .*Column "y": This formula has no saved value/,
  );
  expect(await read(book, { columns: ['x'] })).toBe('x 0 1');
});

test('formulas that were calculated may give 0 or nothing', async () => {
  const empty = { xml: '<v></v>', attributes: 't="str"' };
  const book = withFormulas({ xml: '<v>0</v>' }, { xml: '<v>1</v>' }, empty);
  expect(await read(book)).toBe('x,y 0,0 1,1 2,');
});

test('times and dates', async () => {
  const styled = (style, value) => [1, { xml: `<v>${value}</v>`, attributes: `s="${style}"` }];
  const cells = [styled(1, 0.3125), styled(1, 0), styled(2, 43831.30555555555), styled(2, 43831)];
  expect((await readTableText(workbook([['x', 'y'], ...cells]))).column('y').values).toEqual([
    '07:30:00',
    '00:00:00',
    '2020-01-01T07:20:00',
    '2020-01-01',
  ]);
});

test('durations keep their hours, and error cells are empty', async () => {
  const cells = [
    { xml: '<v>1.5</v>', attributes: 's="3"' },
    { xml: '<f>A1*2</f><v>4.2</v>', attributes: 's="4"' },
    { xml: '<v>0.3125</v>', attributes: 's="4"' },
    { xml: '<v>#NULL!</v>', attributes: 't="e"' },
  ];
  expect(await read(workbook([['x', 'y'], ...cells.map((value) => [1, value])]))).toBe(
    'x,y 1,36:00:00 1,100:48:00 1,07:30:00 1,',
  );
});
