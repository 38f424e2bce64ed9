import { describe, expect, test } from 'vitest';
import { encodeIds } from '../../src/tables/ids.ts';
import { encodeLevels } from '../../src/tables/levels.ts';
import { createUnmatchedCodeNotes, getMissingCodes } from '../../src/tables/missing.ts';
import { parseColumnNumbers } from '../../src/tables/numbers.ts';
import { parseRatings } from '../../src/tables/ratings.ts';
import { readTableText } from '../support/tables.ts';

const withColumn = (values, separator = ',') =>
  readTableText(
    [`id${separator}x`, ...values.map((value, index) => `r${index}${separator}"${value}"`)].join(
      '\n',
    ),
  );

describe('numbers', () => {
  const read = async (values, separator, missing) => {
    const table = await withColumn(values, separator);
    const column = table.column('x');
    return [...parseColumnNumbers(table, column, getMissingCodes(table, column, missing))];
  };

  test.each([
    [['1.5', '−2', '1e3', '.5'], ',', [1.5, -2, 1000, 0.5]],
    [['1.234', '２．５'], ',', [1.234, 2.5]],
    [['1,234.5', '1,234'], ',', [1234.5, 1234]],
    [['1,5', '1.234', '1 234,5', '1,234'], ';', [1.5, 1234, 1234.5, 1.234]],
    [['0,125', '0,250'], ';', [0.125, 0.25]],
    [['1.5', '2,5'], ';', [1.5, 2.5]],
    [
      ['', 'NA', 'n/a', '#N/A', 'NULL', '#NULL!', '.', '2'],
      ',',
      [NaN, NaN, NaN, NaN, NaN, NaN, NaN, 2],
    ],
  ])('%j', async (values, separator, numbers) => {
    expect(await read(values, separator)).toEqual(numbers);
  });

  test('a declared code is missing however it is written', async () => {
    expect(await read(['-9', '-9.0', '-9.000', '9'], ',', ['-9'])).toEqual([NaN, NaN, NaN, 9]);
  });

  test.each([
    [['2,50', '99,90'], ['99.9'], [2.5, NaN]],
    [['2,50', '99,90'], ['99,9'], [2.5, NaN]],
    [['2,500', '0,125', '-9,000'], ['x=-9'], [2.5, 0.125, NaN]],
    [['2,5', '99.000', '99'], ['99'], [2.5, 99000, NaN]],
  ])('with decimal commas, %j and the codes %j', async (values, codes, numbers) => {
    expect(await read(values, ';', codes)).toEqual(numbers);
  });

  test.each([
    [['99.000', '45.000'], ['99'], /could be 99 or 99000/],
    [['2,5', '99,9'], ['99', '90'], /t.csv:3: .*Write 99.90 for one code/],
    [['2,50', '99,90'], ['99', '90'], /t.csv:3: .*Write 99.90 for one code/],
  ])('%j with the codes %j is ambiguous', async (values, codes, message) => {
    await expect(read(values, ';', codes)).rejects.toThrow(message);
  });

  test('codes that match no cell are named', async () => {
    const table = await withColumn(['2,50', '99,90', '-9'], ';');
    expect(createUnmatchedCodeNotes(table, ['99.9', 'x=-9'])).toEqual([]);
    expect(createUnmatchedCodeNotes(table, ['99', 'id=-9'])).toEqual([
      'No cell matches the missing-value codes "99", "id=-9".',
    ]);
  });

  test('two choices are no decimal number beside decimal points', async () => {
    const table = await readTableText('weight,x\n0.5,2\n1.5,"2,4"');
    expect(() => parseColumnNumbers(table, table.column('x'))).toThrow(
      /t.csv:3: .*list of choices/,
    );
  });

  test.each([
    [['2', '1,234'], ',', /t.csv:3: .*Column "x": "1,234" could be 1.234 or 1234/],
    [['1.234', '2'], ';', /t.csv:2: .*could be 1.234 or 1234/],
    [['1.5', '2,5', '1,234'], ';', /t.csv:4: .*both decimal points and decimal commas/],
    [['1', '0x10'], ',', /t.csv:3: .*"0x10" is not a number/],
    [['1e999'], ',', /not a number/],
  ])('%j is refused', async (values, separator, message) => {
    await expect(read(values, separator)).rejects.toThrow(message);
  });
});

test('levels ignore case, spaces and how accents and whole numbers are stored', async () => {
  const table = await withColumn([
    'Café  owner',
    ' cafe\u0301\u00a0OWNER',
    '3.0',
    '3',
    '',
    '-9',
    'None',
  ]);
  const { values, codes } = encodeLevels(table.column('x'), ['-9']);
  expect(values).toEqual(['Café  owner', '3.0', '', 'None']);
  expect([...codes]).toEqual([0, 0, 1, 1, 2, 2, 3]);
});

test('a missing-value code finds its labelled level', async () => {
  const table = await withColumn(['9 - Refused', '9-year school', '9.000', '19 - Other']);
  const column = table.column('x');
  expect(encodeLevels(column, getMissingCodes(table, column, ['9'])).values).toEqual([
    '',
    '9-year school',
    '19 - Other',
  ]);
});

test.each([
  ['x7Qb X7qb k2Pa', 3, /"x7Qb" and "X7qb".*kept apart/],
  ['Bob Ann Bob ann McDonald', 3, /"Ann" and "ann".*counted as one/],
  ['raterA RaterA raterB', 2, /counted as one/],
  ['3 3.0 4', 2, /^null$/],
])('the IDs %s', async (ids, count, note) => {
  const read = encodeIds((await withColumn(ids.split(' '))).column('x'));
  expect(read.levels.values).toHaveLength(count);
  expect(String(read.note)).toMatch(note);
});

test('long texts are one if they differ only in case and spacing', async () => {
  const [start, end] = ['It was a long day', 'and then we all went home to sleep'];
  const texts = [
    `${start} ${end}`,
    `${start} ${end}`.replaceAll(' ', '     ').toUpperCase(),
    `No day ${end}`,
  ];
  expect([...encodeIds((await withColumn(texts)).column('x')).levels.codes]).toEqual([0, 0, 1]);
});

test('levels with one hash stay apart', async () => {
  const table = await withColumn(['a@', 'b!', 'B!', 'A@']);
  expect([...encodeLevels(table.column('x')).codes]).toEqual([0, 1, 1, 0]);
});

describe('ratings', () => {
  const read = async (values, options = {}) => {
    const table = await withColumn(values);
    return [...parseRatings(table, [table.column('x')], options)[0]];
  };

  test.each([
    [['Yes', 'no', 'NA', 'YES'], {}, [1, 0, NaN, 1]],
    [['1 - Not at all', '5 - Very'], {}, [1, 5]],
    [['Severe', 'None', 'mild'], { labels: ['none', 'Mild', 'severe'] }, [3, 1, 2]],
    [
      ['no', 'maybe', 'skip'],
      { labels: ['no=0', 'maybe=0.5'], missing: ['x=skip'] },
      [0, 0.5, NaN],
    ],
    [['1 - Low', '9 - Refused', '5 - High'], { missing: ['9'] }, [1, NaN, 5]],
    [['1', '-9. Refused', '[8] Unsure'], { missing: ['-9', 'unsure'] }, [1, NaN, NaN]],
    [['NA', 'a', ''], { labels: ['NA', 'a'] }, [1, 2, NaN]],
    [['1', '99'], { missing: ['id=99'] }, [1, 99]],
  ])('%j', async (values, options, scores) => {
    expect(await read(values, options)).toEqual(scores);
  });

  test('"None" among words is a rating, so three words need an order', async () => {
    await expect(read(['Mild', 'None', 'Severe'])).rejects.toThrow(
      'The column has: mild, none, severe.',
    );
  });

  test('a last row that may be a rating or a footnote is an error', async () => {
    const table = await readTableText('x,job,town\nlow,cook,Ely\nmid,vet,Rye\n\nhigh,,');
    const readColumn = (name) => parseRatings(table, [table.column(name)], {})[0];
    expect(() => readColumn('x')).toThrow(/t.csv:5: .*"high" may be a footnote/);
    expect(readColumn('job')).toHaveLength(2);
  });

  test('a word outside the labels is an error at its line', async () => {
    await expect(read(['rude', 'polit'], { labels: ['rude', 'polite'] })).rejects.toThrow(
      /t.csv:3: .*Did you mean "polite"/,
    );
  });
});
