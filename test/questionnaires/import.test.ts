import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { listRedcapForms } from '../../src/questionnaires/import/import.ts';
import { noShared, getSharedPath } from '../support/shared.ts';
import { formatOptions, loadFromMemory } from './support.ts';

const DAYS = ['0 Not at all', '1 Several days', '2 More than half the days', '3 Nearly every day'];
const importContent = (file: string, content: string | Uint8Array, form?: string) =>
  loadFromMemory({ file, desirable: 'lower', form }, content);
const getItemTexts = ({ questionnaire }) => questionnaire.items.map(({ text }) => text);

describe.skipIf(noShared)('real files', () => {
  const importShared = (file: string, form?: string) =>
    importContent(file, readFileSync(getSharedPath('formats', file)), form);

  test.each([
    [
      'fhir/uscore_phq9.json',
      undefined,
      9,
      '',
      /Patient health questionnaire 9.*\[Reported.PHQ\].*How difficult/s,
    ],
    [
      'fhir/stanford_gad7.json',
      undefined,
      7,
      'How often have you been bothered by the following over the past 2 weeks?',
      /^$/,
    ],
    [
      'redcap/bridge2ai_phq9_gad7.csv',
      'q_generic_patient_health_questionnaire9',
      9,
      'Over the last 2 weeks, how often have you been bothered by any of the following problems?',
      /closing question.*hard_to_work/,
    ],
    [
      'redcap/bridge2ai_phq9_gad7.csv',
      'Q Generic GAD7 Anxiety',
      7,
      'Over the last two weeks, how often have you been bothered by the following problems?',
      /closing question.*tough_to_work/,
    ],
  ])('%s %s', async (file, form, count, stem, notes) => {
    const loaded = await importShared(file, form);
    expect(loaded.questionnaire.stem).toBe(stem);
    expect(loaded.questionnaire.items.map(({ options }) => formatOptions(options))).toEqual(
      Array(count).fill(DAYS),
    );
    expect(getItemTexts(loaded).join()).not.toMatch(/PHQ|difficult/);
    expect(loaded.said).toMatch(notes);
  });

  test('a dictionary of several forms needs one named', async () => {
    expect((await importShared('redcap/bridge2ai_phq9_gad7.csv')).said).toContain(
      'q_generic_gad7_anxiety',
    );
    expect((await importShared('redcap/redcapr_longitudinal.csv', 'demografics')).said).toContain(
      'Did you mean "demographics"?',
    );
  });

  test('the forms to choose from are listed', async () => {
    expect(
      await listRedcapForms(getSharedPath('formats', 'redcap/bridge2ai_phq9_gad7.csv')),
    ).toEqual(['q_generic_patient_health_questionnaire9', 'q_generic_gad7_anxiety']);
    expect(await listRedcapForms(getSharedPath('formats', 'fhir/stanford_gad7.json'))).toEqual([]);
  });

  test('items under different instructions each keep theirs', async () => {
    const loaded = await importShared('redcap/redcapr_longitudinal.csv', 'visit_observed_behavior');
    expect(getItemTexts(loaded)).toHaveLength(12);
    expect([getItemTexts(loaded)[0], getItemTexts(loaded)[6]]).toEqual([
      'Was the patient... nervous?',
      'Were you... nervous?',
    ]);
  });
});

describe('FHIR', () => {
  const createWeight = (valueDecimal: number) => [
    { url: 'http://hl7.org/fhir/StructureDefinition/itemWeight', valueDecimal },
  ];
  const answerOption = ['No', 'Yes'].map((display, index) => ({
    valueCoding: { display, extension: createWeight(index * 2) },
  }));
  const createChoice = (text: string, rest: object = { answerOption }) => ({
    type: 'choice',
    text,
    ...rest,
  });
  const importFhir = (item: unknown[], contained: unknown[] = []) =>
    importContent('q.json', JSON.stringify({ resourceType: 'Questionnaire', item, contained }));

  test('a display item is the stem, and a title is not', async () => {
    const group = {
      type: 'group',
      text: 'Anxiety screen',
      item: [{ type: 'display', text: 'This week:' }, createChoice('1. Tense')],
    };
    const { questionnaire, said } = await importFhir([group]);
    expect(questionnaire).toMatchObject({ stem: 'This week:', items: [{ text: 'Tense' }] });
    expect(formatOptions(questionnaire.items[0]!.options)).toEqual(['0 No', '2 Yes']);
    expect(said).toContain('"Anxiety screen"');
  });

  test('scores are found in an expansion and in a contained code system', async () => {
    const concept = ['No', 'Yes'].map((code, index) => ({
      code,
      property: [{ code: 'itemWeight', valueDecimal: index * 2 }],
    }));
    const { questionnaire } = await importFhir(
      [
        createChoice('A', { answerValueSet: '#a' }),
        createChoice('B', { answerValueSet: 'urn:b|1.0' }),
      ],
      [
        {
          resourceType: 'ValueSet',
          id: 'a',
          expansion: { contains: answerOption.map((one) => one.valueCoding) },
        },
        { resourceType: 'ValueSet', url: 'urn:b', compose: { include: [{ system: 'urn:codes' }] } },
        { resourceType: 'CodeSystem', url: 'urn:codes', concept },
      ],
    );
    expect(questionnaire.items.map(({ options }) => formatOptions(options))).toEqual(
      Array(2).fill(['0 No', '2 Yes']),
    );
  });

  test.each([
    [
      { answerOption: [{ valueCoding: { code: '0' } }, { valueCoding: { code: '1' } }] },
      'no scores',
    ],
    [{ answerOption: [...answerOption, { valueString: 'Maybe' }] }, 'no scores'],
    [{ answerOption: [...answerOption, answerOption[0]] }, 'a score of its own'],
    [{ answerValueSet: 'urn:elsewhere' }, 'not contained'],
    [{ answerOption, repeats: true }, 'not a single choice'],
  ])('no score is made up (%#)', async (rest, reason) => {
    const { questionnaire, said } = await importFhir([createChoice('A', rest)]);
    expect(questionnaire).toBeNull();
    expect(said).toContain(reason);
  });

  test('"[R]" reverses an item, and "COVID-19:" is not a number', async () => {
    const { questionnaire } = await importFhir([
      createChoice('COVID-19: I worry.'),
      createChoice('I relax. [R]'),
    ]);
    expect(questionnaire.items).toMatchObject([
      { text: 'COVID-19: I worry.', reverse: false },
      { text: 'I relax.', reverse: true },
    ]);
  });

  test('capitals, nulls and quoted numbers change nothing', async () => {
    const clean = JSON.stringify({ resourceType: 'Questionnaire', item: [createChoice('A')] });
    const loose = clean.replace('"choice"', '"Choice","linkId":null').replace(':2}', ':"2"}');
    expect(await importContent('q.json', loose)).toEqual(await importContent('q.json', clean));
  });

  test('bad files are refused with their cause', async () => {
    expect((await importContent('q.json', '{"resourceType": "Bundle"}')).said).toContain(
      'FHIR Bundle',
    );
    expect(
      (await importContent('q.json', '{"resourceType": "Questionnaire",\n oops')).said,
    ).toContain(':2:2: error: This is not valid JSON');
    expect((await importFhir([{ text: 'A' }])).said).toContain('Questionnaire.item.0.type');
    const deep = Array(40)
      .fill(0)
      .reduce((item) => [{ type: 'group', item }], []);
    expect((await importFhir(deep)).said).toContain('nested more than 32');
  });

  test('the direction is never guessed', async () => {
    const content = JSON.stringify({ resourceType: 'Questionnaire', item: [createChoice('A')] });
    expect((await loadFromMemory('q.json', content)).said).toContain(
      '{ file: q.json, desirable: lower }',
    );
  });

  test('any wording survives the trip through YAML', async () => {
    const wording = fc
      .stringMatching(/^[#&*!|>'"%@{[-]?[a-z:#,'"{} ]{0,12}[a-z]$/)
      .map((text) => text.replace(/ +/g, ' ').trim());
    await fc.assert(
      fc.asyncProperty(fc.oneof(wording, fc.constantFrom('true', '12', 'null')), async (text) => {
        expect(getItemTexts(await importFhir([createChoice(text)]))).toEqual([text]);
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});

describe('REDCap', () => {
  const HEADER =
    'field_name,form_name,section_header,field_type,field_label,select_choices_or_calculations,branching_logic';
  const importRedcap = (...rows: string[]) => importContent('d.csv', [HEADER, ...rows].join('\n'));
  const createField = (name: string, choices = '0, No | 1, Yes', logic = '') =>
    `${name},f,,radio,Item ${name},"${choices}",${logic}`;

  test.each([
    ['0, No | 2, Yes, but not lately', ['0 No', '2 Yes, but not lately']],
    ["1, Low|2, 2|3, High|99, Don't know", ['1 Low', '2', '3 High']],
    ['1, Declined a lot | 2, Declined | 3, Same', ['1 Declined a lot', '2 Declined', '3 Same']],
    ['1, Declined | 2, Same | 3, Improved', ['1 Declined', '2 Same', '3 Improved']],
    ["1, No | 2, Yes | 3, Don't know / refused | 9, Declined", ['1 No', '2 Yes']],
    ["1, No | 2, Don't know | 3, Yes", ['1 No', "2 Don't know", '3 Yes']],
    [
      '0, 0 - Never | 1, <b>Often</b> (1) | 2, < 5 &amp; more',
      ['0 Never', '1 Often', '2 < 5 & more'],
    ],
  ])('the choices %s', async (choices, expected) => {
    expect(
      formatOptions(
        (await importRedcap(createField('a', choices))).questionnaire.items[0]!.options,
      ),
    ).toEqual(expected);
  });

  test('codes that are not numbers are not scores', async () => {
    const loaded = await importRedcap(createField('a'), createField('b', 'n, No | y, Yes'));
    expect(getItemTexts(loaded)).toEqual(['Item a']);
    expect(loaded.said).toContain('no scores): "b"');
  });

  test("the form's own sum decides the items, and another formula gets a note", async () => {
    const fields = [createField('sex'), createField('a'), createField('b')];
    expect(getItemTexts(await importRedcap(...fields, 't,f,,calc,Total,"sum([a],[b])",'))).toEqual([
      'Item a',
      'Item b',
    ]);
    expect((await importRedcap(...fields, 't,f,,calc,Total,[a] + (1 - [b]),')).said).toContain(
      'check these for reverse keys',
    );
  });

  test('a missing column is named', async () => {
    const content = 'field_name,form_name,field_type,choices\na,f,radio,x';
    expect((await importContent('d.csv', content)).said).toContain(
      "no column for each field's label",
    );
  });

  test('an item that can be skipped is kept', async () => {
    const loaded = await importRedcap(createField('a'), createField('b', undefined, '[a] > 0'));
    expect(getItemTexts(loaded)).toHaveLength(2);
    expect(loaded.said).toContain('Always asked');
  });
});

describe('a plain table', () => {
  const CLEAN =
    'text,options,reverse\nI lay awake.,0 = Never | 1 = Often,no\nI slept.,0 = Never | 1 = Often,yes';

  test('gives an item for each row', async () => {
    const { questionnaire, said } = await importContent('q.csv', CLEAN);
    expect(said).toBe('');
    expect(
      questionnaire.items.map(({ text, reverse, options }) => [
        text,
        reverse,
        ...formatOptions(options),
      ]),
    ).toEqual([
      ['I lay awake.', false, '0 Never', '1 Often'],
      ['I slept.', true, '0 Never', '1 Often'],
    ]);
  });

  test.each([
    'My scale\n\nQuestion;Choices;Reverse scored\r\nI lay awake.;0, Never | 1, Often;No.\r\n\r\nI slept.;;X',
    'item,text,key,options\n1,I lay awake.,1,"0: Never, 1: Often"\n2,I slept.,-1,0=Never; 1=Often',
    'Item,0,1,Reversed\nI lay awake.,Never,Often,FALSE\nI slept.,Never,Often,TRUE',
    'text,options,reverse\n1. I lay awake.,0 = Never | 1 = Often,NA\n2. I slept. (R),NA,NA',
    'Scale,Sleep,Draft\nItems,two,so far\nItem text,Answer options,Reverse\nI lay awake.,0=Never|1=Often,\nI slept.,,reverse',
    `${CLEAN}\nSource: our panel`,
  ])('reads %j the same', async (content) => {
    expect((await importContent('q.csv', content)).questionnaire).toEqual(
      (await importContent('q.csv', CLEAN)).questionnaire,
    );
  });

  test('items below an empty row are kept, and notes are not', async () => {
    const loaded = await importContent(
      'q.csv',
      `${CLEAN}\n,,\nI dreamt.,,\nI woke.\nNote: sum them.\nThanks`,
    );
    expect(getItemTexts(loaded)).toEqual(['I lay awake.', 'I slept.', 'I dreamt.', 'I woke.']);
    expect(loaded.said).toMatch(
      /Taken as items.*"I woke."[^]*Left out.*"Note: sum them.", "Thanks"/,
    );
    const unshared = await importContent('q.csv', `${CLEAN}\nA,0=a|1=b,no\n\nI dreamt.,,`);
    expect(unshared.said).toMatch(/Left out.*"I dreamt."/);
  });

  const FIVE = '1 Low|2|3|4|5 High';
  const FOUR = '0 a|1 b|2 c|3 d';
  test.each([
    ['1 = Low … 5 = High', FIVE, /^$/],
    ['1=Low, ..., 5=High', FIVE, /^$/],
    ['1 = Low to 5 = High | 9 = Refused', FIVE, /"Refused"/],
    ['1 (Low) to 5 (High)', FIVE, /^$/],
    ['1 = Low | 5 = High', FIVE, /anchors.*"1, 5"/],
    ['5 = High; 3 = Mid; 1 = Low', '5 High|4|3 Mid|2|1 Low', /anchors/],
    ['0 = No | 4 = Yes', '0 No|4 Yes', /^$/],
    ['0 = Unable | 5 = Helped | 10 = Alone', '0 Unable|5 Helped|10 Alone', /skip values/],
    ['0 = a | 1 = b; 2 = c, 3 = d', FOUR, /^$/],
    ['0=a,1=b 2=c / 3=d', FOUR, /^$/],
    ['0 - a, 1 - b\n2, c; 3, d', FOUR, /^$/],
    ['0,5 = a; b | 1 = 6:00, 7:30 | 2 = 1, 2 or 3', '0.5 a; b|1 6:00, 7:30|2 1, 2 or 3', /^$/],
    ['0 = a | 1 = A few (1, 2) times', '0 a|1 A few (1, 2) times', /^$/],
    ['1 = Low - 5 = High | -9 = Skipped', FIVE, /"Skipped"/],
    ['0 = 1 to 2 | 1 = 3 to 5', '0 1 to 2|1 3 to 5', /^$/],
    ['0=a|1=b|2=c|3=d|-99=Skipped|888=Prefer not to say', FOUR, /"Skipped", "Prefer not to say"/],
    ['1, 1 - Low | 2, 2 = High', '1 1 - Low|2 2 = High', /^$/],
    ['0 = 0 to 4: low | 1 = 5 - 9: high', '0 0 to 4: low|1 5 - 9: high', /^$/],
    ['1 = Less | 2 = 1,000 - more', '1 Less|2 1,000 - more', /^$/],
    ['0 = Under 5,1 = 5 to 9 - 2 = More', '0 Under 5|1 5 to 9|2 More', /^$/],
    ['1=No response|2=To pain|3=To speech', '1 No response|2 To pain|3 To speech', /^$/],
    ['0=Unknown|1=Well known|9=Not applicable', '0 Unknown|1 Well known', /"Not applicable"/],
    ['1=Applies a bit|2=Applies|9=Not applicable', '1 Applies a bit|2 Applies', /"Not applicable"/],
    ['0=Not applicable|1=Low|2=High', '1 Low|2 High', /"Not applicable"/],
    ['1=Nunca|4=Na maioria', '1 Nunca|2|3|4 Na maioria', /anchors/],
    ['33=a|66=b|99=c', '33 a|66 b|99 c', /skip values/],
  ])('the options %j', async (cell, options, said) => {
    const loaded = await importContent('q.csv', `text,options\nA,"${cell}"`);
    expect(formatOptions(loaded.questionnaire.items[0]!.options).join('|')).toBe(options);
    expect(loaded.said).toMatch(said);
  });

  test('two scores are weights beside an item that goes on from them', async () => {
    const loaded = await importContent(
      'q.csv',
      'text,options\nBathing,0=a|5=b\nFeeding,0=a|5=b|10=c',
    );
    expect(formatOptions(loaded.questionnaire.items[0]!.options)).toEqual(['0 a', '5 b']);
  });

  test.each(['', 'no'])('"(R)" beside "(D)" is a party, with reverse %j', async (reverse) => {
    const content = `text,options,reverse\nObama (D),0=a|1=b,\nRomney (R),,${reverse}`;
    expect((await importContent('q.csv', content)).questionnaire.items).toMatchObject([
      { text: 'Obama (D)', reverse: false },
      { text: 'Romney (R)', reverse: false },
    ]);
  });

  test('score columns may label only the ends', async () => {
    const { questionnaire } = await importContent('q.csv', 'text,1,2,3,4,5\nA,Low,,,,High');
    expect(formatOptions(questionnaire.items[0]!.options).join('|')).toBe(FIVE);
  });

  test.each([
    ['PHQ-1: a|PHQ-2: b|COVID-19: c', 'a|b|COVID-19: c'],
    ['COVID-19: a|COVID-19: b', 'COVID-19: a|COVID-19: b'],
    ['10: a|b|I take Tylenol(R)', '10: a|b|I take Tylenol(R)'],
  ])('the wording of %s', async (items, expected) => {
    const rows = items.split('|').map((text) => `${text},0=a|1=b`);
    expect(
      getItemTexts(await importContent('q.csv', ['text,options', ...rows].join('\n'))).join('|'),
    ).toBe(expected);
  });

  test('"(R)" does not reverse scores that already run the other way', async () => {
    const loaded = await importContent(
      'q.csv',
      'text,options\nA,0=a|1=b\nB (R),1=a|0=b\nC (R).,0=a|1=b',
    );
    expect(getItemTexts(loaded)).toEqual(['A', 'B', 'C.']);
    expect(loaded.questionnaire.items.map(({ reverse }) => reverse)).toEqual([false, false, true]);
    expect(loaded.said).toMatch(/not reversed again.*"B"[^]*Reversed.*"C."/);
  });

  test('can give a stem and a direction for each sub-scale', async () => {
    const content =
      'stem,text,scale,desirable,options\nToday:,A,Calm,Higher,0=No|1=Yes\n,B,Fear,lower,';
    expect((await loadFromMemory('q.csv', content)).questionnaire).toMatchObject({
      stem: 'Today:',
      scales: [
        { name: 'Calm', desirable: 'higher' },
        { name: 'Fear', desirable: 'lower' },
      ],
    });
  });

  test.each([
    ['text,options\nA,Never | Often', ':2: error: Column "options": "Never" has no score'],
    ['text,scale\nA,x', 'needs a column "options"'],
    ['text,options\nA,0=a|1=b\nB,0=c|1=d\nC,', ':4: error: This item cannot be scored'],
    ['text,options,reverse\nA,0=a|1=b,-1', '"-1" is not one of'],
    ['text,options,desirable\nA,0=a|1=b,lower\nB,,higher', 'both lower and higher'],
    ['text,options,reverse\nA (R),0=a|1=b,no', ':2: error: Column "text": The text marks'],
    ['text,options\nA,0=a … 1000=b', 'List the scores from 0 to 1000'],
    ['name,age\nA,3', 'needs a column "text"'],
  ])('refuses %j', async (content, message) => {
    expect((await importContent('q.csv', content)).said).toContain(message);
  });
});
