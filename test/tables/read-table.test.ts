import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/input/problem.ts';
import { describeColumns } from '../../src/tables/describe-columns.ts';
import { readTable } from '../../src/tables/read-table.ts';
import { toGrid, createMemoryFiles, readTableText, workbook } from '../support/tables.ts';

const GRID = [
  ['id', 'text', 'score'],
  ['a', 'Hello, "you"', '1'],
  ['b', 'two\nlines', ''],
  ['c', 'café', '3'],
];
const CLEAN = 'id,text,score\na,"Hello, ""you""",1\nb,"two\nlines",\nc,café,3\n';
const formatWithDelimiter = (delimiter) => Papa.unparse(GRID, { delimiter });
const utf16 = Buffer.from(`\uFEFF${formatWithDelimiter('\t')}`, 'utf16le');

describe('files as people save them', () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      'a byte order mark': `\uFEFF${CLEAN}`,
      'UTF-16 with tabs, from Excel': utf16,
      'big-endian UTF-16': Buffer.from(utf16).swap16(),
      CRLF: CLEAN.replaceAll('\n', '\r\n'),
      'CR alone': CLEAN.replaceAll('\n', '\r'),
      'mixed line ends': CLEAN.replace('\n', '\r\n').replace('1\n', '1\r\r\n'),
      'no last line end': CLEAN.trimEnd(),
      semicolons: formatWithDelimiter(';'),
      bars: formatWithDelimiter('|'),
      'a sep line': `sep=:\r\n${formatWithDelimiter(':')}`,
      'spaces around cells':
        'id , text , score\na, "Hello, ""you""" , 1\nb, "two\nlines", \nc, café, 3',
      'a title': `Ratings, wave 2\n\n${CLEAN}`,
      'a title that is a column name': `Score,,\n${CLEAN}`,
      'a padded title and details': `Ratings,,\nExported,2027-01-04,\n,,\n${CLEAN}`,
      'a title with commas over semicolons': `Ratings, wave 2, final\n${formatWithDelimiter(';')}`,
      'empty rows': `\n${CLEAN.replace('1\n', '1\n\n,,\n  \n')},,\n\n`,
      'an empty last column': GRID.map((row) => `${Papa.unparse([row])},`).join('\n'),
      'row numbers with no name': Papa.unparse(GRID.map((row, index) => [index || '', ...row])),
      'a row of units': CLEAN.replace('\n', '\n,,(points)\n'),
      "Qualtrics' extra header rows": CLEAN.replace(
        '\n',
        '\nWho?,What?,How good?\n"{""ImportId"":""a""}",x,y\n',
      ),
      'a repeated header': CLEAN.replace('c,', 'id,text,score\nc,'),
      'a repeated header with a byte order mark': CLEAN.replace('c,', '\uFEFF"id",text,score\nc,'),
      "R's NA": CLEAN.replace('lines",', 'lines",NA'),
      'a source right below': `${CLEAN}Source: our panel,,\nWave 2,,\n`,
      'a copyright right below': `${CLEAN}Copyright 2026 Our Panel,,\n`,
      footnotes: `${CLEAN}\nSource: our panel,,\nAll rights reserved\n`,
      xlsx: workbook([
        ['Ratings'],
        [],
        ...GRID.map((row) => row.map((text) => Number(text) || text)),
      ]),
      'xlsx with a cover sheet': workbook([['Read me'], ['Wave 2']], GRID),
    }),
  )('%s', async (_, content) => {
    expect(toGrid(await readTableText(content))).toEqual(GRID);
    expect(toGrid(await readTableText(content, { columns: ['Score'] })).flat()).toEqual([
      'score',
      '1',
      '',
      '3',
    ]);
  });

  test('rows that leave out their empty last cells', async () => {
    const text = 'id,job,score,note\na,nurse,1,late\nb,pilot,2\nc,cook,NA\nd,nurse\ne,pilot,3,\n';
    expect(toGrid(await readTableText(text)).slice(2, 5)).toEqual([
      ['b', 'pilot', '2', ''],
      ['c', 'cook', '', ''],
      ['d', 'nurse', '', ''],
    ]);
  });

  test.each([
    ['a cell left out in the middle', 'c,2,'],
    ['a word among numbers', 'c,cook,late'],
    ['a line break with no quotes', 'c,night\nnurse,2,late'],
    ['a remark', 'Page 2'],
  ])('a short row from %s is refused', async (_, rows) => {
    const text = `id,job,score,note\na,nurse,1,late\nb,pilot,2,\n${rows}\ne,pilot,3,\n`;
    await expect(readTableText(text)).rejects.toThrow(/t.csv:[45]: .*but the header has 4/);
  });

  test.each([
    ['its wording alone', 'ResponseId,job,age', 'Response ID,Your job,Your age'],
    ['questions alone', 'id,job,age', 'Who?,What is your job?,How old are you?'],
    ['the legacy layout', 'V1,Q1,Q2', 'ResponseID,Your job,Your age'],
    ["SurveyMonkey's labels", 'id,job,age', ',Response,Open-Ended Response'],
    ['its IDs alone', 'id,job,age', ',"{""ImportId"":""Q1""}","{""ImportId"":""Q2""}"'],
    ['both', 'id,job,age', ',Job,Your age\n,"{""ImportId"":""Q1""}","{""ImportId"":""Q2""}"'],
  ])('joined Qualtrics files with %s under the header', async (_, header, extra) => {
    const file = (row) => `\uFEFF${header}\n${extra}\n${row}\n`;
    const rows = ['a,cook,30', 'b,vet,40'];
    const text = `${file(Array(50).fill(rows[0]).join('\n'))}${file(rows[1])}`;
    expect(
      toGrid(await readTableText(text))
        .slice(1)
        .map(String),
    ).toEqual([...Array(50).fill(rows[0]), rows[1]]);
  });

  test.each([
    'word,y\nmean,1\nkind,5\nmean,2',
    'text,y\nSource: a,1\nSource: b,5\nSource: c,2',
    'name,age\nAnn,30\nBob,40\nMax,50',
    'Asian,White,age\nAsian,White,30\n,White,40\nAsian,,50',
    'y,job,age\n1,cook,30\n2,vet,40\n\n3,,',
    'state,age\nCA,30\nNY,40\nSD,50',
    '0,1,2\n2,0,1\n0,1,2\n1,1,1',
    'job\nNurse\nCook\nCopyright lawyer',
    'text\nGood day\nNote: I was out\nNice one',
    'mood,job,town\ncalm,cook,Ely\ntense,vet,Rye\n\ncalm,,',
    'mood,job,town\ncalm,cook,Ely\ncalm,vet,Rye\nNote: wave 2,,\ntense,,',
    'health,y\nPoor,1\nAverage,2\nGood,3',
    'text,y\nAll is well,1\nTotal mess,2\nOverall a good day,3',
    'text,label\nHow are you today?,kind\nGo away,rude\nThanks,kind',
    'text,options\n(p) I run.,0=a|1=b\n(q) I walk.,\n(r) I sit.,',
  ])('every row of %j is data', async (text) => {
    expect((await readTableText(text)).rowCount).toBe(3);
  });

  test('a sorted table may end with the level "Average"', async () => {
    const table = await readTableText(`health,y\n${'Poor,1\n'.repeat(60)}Average,2\nAverage,3`);
    expect(table.rowCount).toBe(62);
  });

  test.each([
    ['cook NA NaN nan <NA> #N/A \\N NULL Nan None', 'cook        Nan None'],
    ['EU NA US NULL', 'EU NA US '],
    ['EMEA NA APAC', 'EMEA NA APAC'],
    ['YES NA NO DK', 'YES  NO DK'],
    ['CA NA NY TX', 'CA  NY TX'],
    ['CA NA GA', 'CA  GA'],
    ['SA NA SD A', 'SA  SD A'],
    ['CA NA ZA', 'CA NA ZA'],
    ['PA NA', 'PA NA'],
    ['cook #NULL! #DIV/0! #REF! vet', 'cook    vet'],
    ['M NA F', 'M  F'],
    ['MALE NA', 'MALE '],
  ])('of %s, what a program writes for no value is empty', async (cells, read) => {
    const table = await readTableText(`id,x\n${cells.replace(/(\S+) ?/g, 'a,$1\n')}`);
    expect(
      toGrid(table)
        .slice(1)
        .map(([, x]) => x)
        .join(' '),
    ).toBe(read);
    expect(new Set(table.column('x').values).size).toBe(table.column('x').values.length);
  });

  test('a question under a question code is a second header, also above text', async () => {
    expect(toGrid(await readTableText('Q1,Q2\nWhich town?,Your pet\nEly,cat'))[1]).toEqual([
      'Ely',
      'cat',
    ]);
  });

  test.each(['\n', '\r\n', '\r'])('cells and line numbers span chunks, with %j', async (eol) => {
    const text = (index) => `é "${index}", "x"\n${'long '.repeat(index === 900 ? 20_000 : 3)}end`;
    const rows = Array.from({ length: 3000 }, (_, index) => [`r${index}`, text(index)]);
    const lines = rows.map(([id, value]) => `${id}, "${value.replaceAll('"', '""')}"`);
    const table = await readTableText(['id,text', ...lines].join('\n').replaceAll('\n', eol));
    expect(toGrid(table).slice(1)).toEqual(rows);
    expect(table.getLocation(2999).line).toBe(6000);
  });

  test('decimal commas do not pass for separators', async () => {
    expect(toGrid(await readTableText('a;b\n1,5;2,5\n3,5;4,5\n5,5;6,5'))[0]).toEqual(['a', 'b']);
  });

  test('a quotation that starts an unquoted cell stays text', async () => {
    expect(toGrid(await readTableText('a\tb\n"No" she said\t5" tall'))[1]).toEqual([
      '"No" she said',
      '5" tall',
    ]);
  });

  test('the same bytes read differently inside quotes', async () => {
    expect(toGrid(await readTableText('a,b\nx""y,"x""y"'))[1]).toEqual(['x""y', 'x"y']);
  });

  test('JSON Lines: late keys, nulls, NaN and long IDs', async () => {
    const lines =
      '{"id": 9007199254740993, "a": NaN}\r\n\n{"id": 9007199254740992, "b": "a NaN", "a": null}';
    expect(toGrid(await readTableText(lines, {}, 't.JSONL'))).toEqual([
      ['id', 'a', 'b'],
      ['9007199254740993', '', ''],
      ['9007199254740992', '', 'a NaN'],
    ]);
  });

  test('the requested columns choose the sheet', async () => {
    const book = workbook(
      [
        ['x', 'y'],
        [1, 2],
      ],
      GRID,
    );
    expect((await readTableText(book, { columns: ['score'] })).rowCount).toBe(3);
  });

  test('reads back whatever a CSV library writes', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'ab ,;\t"\né😀', 'long!#'), maxLength: 20 });
    const rows = fc.array(fc.tuple(text, text), { minLength: 1, maxLength: 70 });
    const property = fc.asyncProperty(
      rows,
      fc.constantFrom(',', ';', '\t'),
      fc.constantFrom('\n', '\r\n'),
      async (cells, delimiter, newline) => {
        const grid = [['id', 'x', 'y'], ...cells.map((row, index) => [`r${index}`, ...row])];
        const table = await readTableText(Papa.unparse(grid, { delimiter, newline }));
        expect(toGrid(table)).toEqual(grid.map((row) => row.map((cell) => cell.trim())));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test('any text gives a table or an InputError', async () => {
    const text = fc.string({ unit: fc.constantFrom(...'a1 ,;\t"\r\n{}:'), maxLength: 40 });
    const property = fc.asyncProperty(
      text,
      fc.constantFrom('t.csv', 't.jsonl'),
      async (content, name) => {
        const result = await readTableText(content, {}, name).catch((error) => error);
        expect(result instanceof InputError || result.rowCount > 0).toBe(true);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

describe('faults', () => {
  // Its last part claims to be 310 MB, which half a megabyte can unpack to.
  const noise = createHash('shake256', { outputLength: 500_000 }).digest('hex');
  const zipBomb = Buffer.from(workbook([[noise]]));
  zipBomb.writeUInt32LE(310 * 2 ** 20, zipBomb.lastIndexOf('PK\x01\x02') + 24);

  test.each([
    [`${CLEAN}d,too,many,4`, /t.csv:6: .*4 cells, but the header has 3/],
    ['id,text,score\na,hello,1\nd,few', /t.csv:3: .*2 cells, but the header has 3/],
    [`${CLEAN}d,"open,4\ne,x,5`, /t.csv:6: .*opens a double quote/],
    [`${CLEAN}d,"open,4\ne,"x",5`, /t.csv:6: .*opens a double quote/],
    ['a;b\n"open;1\nc;2', /t.csv:2: .*opens a double quote/],
    [`${CLEAN}Total,,4`, /t.csv:6: .*totals/],
    [`${CLEAN}Mean,NA,2`, /t.csv:6: .*totals/],
    [`${CLEAN}Total (n = 3),,100%`, /t.csv:6: .*totals/],
    [`${CLEAN}Mean,,2\nSD,,1`, /t.csv:6: .*"Mean" looks like totals/],
    [`${CLEAN}Average,,2\nMin,,1\nMax,,3`, /t.csv:6: .*"Average" looks like totals/],
    [`${CLEAN}Overall,,4\n\nSource: our panel`, /t.csv:6: .*"Overall" looks like totals/],
    [`${CLEAN}All respondents,,4`, /t.csv:6: .*totals/],
    [`${CLEAN}Gesamt,,4`, /t.csv:6: .*totals/],
    [`g,y\nOverall,2\n${'a,1\nb,3\n'.repeat(4)}`, /t.csv:2: .*"Overall" looks like totals/],
    ['g,y\na,1\nSubtotal,1\nb,2\nSubtotal,2\nc,3', /t.csv:3: .*totals/],
    [`g,y\n${'a,1\nb,3\n'.repeat(3)},12`, /t.csv:8: .*"12" looks like totals/],
    ['job,age\nOccupation,Age in years\ncook,30', /t.csv:2: .*two header rows/],
    [
      `a,b\n${'x,1\n'.repeat(9000)}"two\nlines",1\nx,"open\n${'x,1\n'.repeat(9000)}`,
      /t.csv:9004: .*opens a double quote/,
    ],
    [`a,b\n1,${'x'.repeat(11_000_000)}`, /limit of 10,000,000 bytes/],
    [`${CLEAN}Total,,`, /t.csv:6: .*totals/],
    [',job,age\n1,cook,30\n2,vet,40\n3,Mean,35', /t.csv:4: .*totals/],
    [`${CLEAN}Source: our panel, wave 2, 2026`, /t.csv:6: .*a note/],
    [`${CLEAN}id,score,text\nd,4,x`, /t.csv:6: .*another order/],
    [Buffer.from(CLEAN, 'latin1'), /not UTF-8/],
    [Buffer.from('a,b\n1,2', 'utf16le'), /NUL bytes/],
    ['', /empty/],
    ['a,b\n', /header but no rows/],
    [','.repeat(20_000), /limit of 16,384 columns/],
    [Buffer.from([0xd0, 0xcf, 0x11, 0xe0]), /old Excel workbook/],
    [workbook(GRID).subarray(0, 100), /workbook cannot be read/],
    [zipBomb, /unpacks to more than the limit of 300 MB/],
    [
      workbook('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
      /limit of 20,000,000 cells/,
    ],
  ])('%#: the message names the cause', async (content, message) => {
    await expect(readTableText(content)).rejects.toThrow(message);
  });

  test('a line of JSON Lines that is no object', async () => {
    await expect(readTableText('{"a":1}\n[1]', {}, 't.jsonl')).rejects.toThrow(
      /t.jsonl:2: .*not a JSON object/,
    );
  });
});

test.each(['{"a":{"0":1,"1":2},"b":{"0":3,"1":4}}', '{\n  "a": {"0": 1}\n}', '[{"a":1}]'])(
  "pandas' other JSON, %j, gets the call that writes JSON Lines",
  async (text) => {
    await expect(readTableText(text, {}, 't.json')).rejects.toThrow('orient="records", lines=True');
  },
);

describe('columns', () => {
  test('hints find the header, and the table is read again only if they move it', async () => {
    const files = createMemoryFiles(Buffer.from('Study,Jobs\njob,age\ncook,old'));
    const read = (...hints) => readTable('t.csv', files, { hints });
    expect((await read('jo')).columnNames).toEqual(['Study', 'Jobs']);
    const table = await read('job');
    expect(toGrid(table).join(' ')).toBe('job,age cook,old');
    expect(await read('job', 'ag')).toBe(table);
  });

  test.each(['sex,age\nMale,30\nFemale,40\nMale,50', 'sex\nMale\nFemale\nMale\nFemale'])(
    'a value of %j that is spelled like a hint does not become the header',
    async (text) => {
      const table = await readTableText(text, { hints: ['female'] });
      expect(toGrid(table).join('\n')).toBe(text);
    },
  );

  test('are found in any spelling, and a typo gets a suggestion', async () => {
    const table = await readTableText('User ID,rating,x,x\n1,2,3,4');
    expect(table.column('user_id').name).toBe('User ID');
    expect(() => table.column('ratng')).toThrow('Did you mean "rating"?');
    expect(() => table.column('x')).toThrow('2 columns are named "x"');
  });

  test('are described by their first values', async () => {
    const [, text, score] = await describeColumns('t.csv', createMemoryFiles(CLEAN));
    expect(text).toMatchObject({ examples: ['Hello, "you"', 'two lines', 'café'], numeric: false });
    expect(score).toEqual({
      name: 'score',
      examples: ['1', '3'],
      distinctValues: 2,
      numeric: true,
    });
  });

  test('unchanged bytes are parsed once', async () => {
    const files = createMemoryFiles(Buffer.from(CLEAN));
    expect(await readTable('t.csv', files)).toBe(await readTable('t.csv', files));
  });
});
