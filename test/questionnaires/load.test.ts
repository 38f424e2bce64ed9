import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadQuestionnaire } from '../../src/questionnaires/load.ts';
import { getItemScore } from '../../src/questionnaires/questionnaire.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { formatOptions, loadFromMemory } from './support.ts';

const SLEEP = `name: Sleep
stem: In the past week, how often was this true?
desirable: lower
options: { 0: Never, 1: Sometimes, 2: Often, 3: Always }
items:
  - I lay awake.
  - { text: I woke up rested., reverse: true }
norm: { mean: 2.1, sd: 1.4, source: Our panel }
`;
const loadYaml = (text: string) => loadFromMemory('q.yaml', text);
const withOptions = (options: string) => `desirable: lower\nitems: [A]\noptions: ${options}`;
const withItems = (items: string) =>
  `desirable: lower\noptions: { 0: No, 1: Yes }\nitems: ${items}`;

test("a user's file is read and scored", async () => {
  const { questionnaire, problems } = await loadYaml(SLEEP);
  expect(problems).toEqual([]);
  expect(questionnaire).toMatchObject({ id: 'q.yaml', name: 'Sleep' });
  expect(questionnaire.items.map((item) => getItemScore(item, 1))).toEqual([1, 2]);
  expect(questionnaire.scales).toEqual([
    {
      name: 'total',
      items: [0, 1],
      desirable: 'lower',
      bands: [],
      norm: { mean: 2.1, sd: 1.4, source: 'Our panel' },
    },
  ]);
});

test.each([
  ['CRLF and a byte order mark', `\ufeff${SLEEP.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\ufeff${SLEEP}`, 'utf16le')],
  [
    'capitals',
    SLEEP.replace('desirable: lower', 'Desirable: Lower')
      .replace('options', 'Options')
      .replace('items', 'ITEMS'),
  ],
  ['yes for true', SLEEP.replace('reverse: true', 'reverse: Yes')],
])('%s change nothing', async (_, content) => {
  expect(await loadFromMemory('q.yaml', content)).toEqual(await loadYaml(SLEEP));
});

test.each([
  ['{ 3: Often, 0: Never }', ['3 Often', '0 Never']],
  ['{ 0: No, 1: Yes, 2: True, 3: 1.50, 4: None }', ['0 No', '1 Yes', '2 True', '3 1.50', '4 None']],
  ['{ -1: Bad, "0": , +0.5: Good }', ['-1 Bad', '0', '0.5 Good']],
])('the options %s stay as written', async (options, expected) => {
  expect(
    formatOptions((await loadYaml(withOptions(options))).questionnaire.items[0]!.options),
  ).toEqual(expected);
});

test('items can share options through an alias', async () => {
  const { questionnaire } = await loadYaml(
    withItems('[{ text: A, options: &o { 2: X, 1: Y } }, { text: B, options: *o }]'),
  );
  expect(formatOptions(questionnaire.items[1]!.options)).toEqual(['2 X', '1 Y']);
});

describe('sub-scales', () => {
  const loadScales = async (text: string) =>
    (await loadYaml(text)).questionnaire.scales.map(
      ({ name, items, desirable }) => `${name} ${items} ${desirable}`,
    );
  const TWO = withItems('[{ text: A, scale: Mood }, { text: B, scale: [mood, Drive] }]');

  test('ignore letter case, and can each have a direction', async () => {
    expect(await loadScales(`${TWO}\nscales: { drive: { desirable: higher } }`)).toEqual([
      'Mood 0,1 lower',
      'Drive 1 higher',
    ]);
  });

  test('gain a total when the file has a norm for one', async () => {
    expect(await loadScales(`${TWO}\nnorm: { mean: 1 }`)).toContain('total 0,1 lower');
  });

  test('warn of a name that looks mistyped', async () => {
    const items =
      '[{ text: A, scale: Night }, { text: B, scale: Night }, { text: C, scale: Nigth }]';
    expect((await loadYaml(withItems(items))).said).toContain('"Nigth". Did you mean "Night"?');
  });

  test('warn of an item without one', async () => {
    expect((await loadYaml(withItems('[{ text: A, scale: Mood }, B]'))).said).toContain(
      'warning: Item 2 has no scale',
    );
  });
});

test('a label that is another score gets a warning', async () => {
  expect((await loadYaml(withOptions('{ 0: 1, 1: 2 }'))).said).toContain('warning: The label "1"');
});

test.each([
  [
    SLEEP.replace('reverse', 'revrse'),
    ':7:32: error: Unknown key "revrse". Did you mean "reverse"?',
  ],
  [SLEEP.replace('desirable: lower\n', ''), 'add "desirable: lower"'],
  [SLEEP.replace('mean: 2.1', 'mean: 21'), 'totals run from 0 to 6'],
  [SLEEP.replace('sd: 1.4', 'sd: 0'), 'above 0'],
  [SLEEP.replace('I lay awake.', 'Sleep: I lay awake.'), 'quotes'],
  [`${SLEEP}bands: [{ from: 0, to: 3, label: a }, { from: 3, to: 6, label: b }]`, 'overlap'],
  [`${SLEEP}scales: { Mood: { desirable: higher } }`, 'Unknown scale "Mood"'],
  [withOptions('{ 0: No, 2: Yes, but not lately }'), 'contains a comma in quotes'],
  [withOptions('{ Never: 0, Often: 1 }'), 'Write the score first'],
  [withOptions('[Never, Often]'), 'Give each option its score'],
  [withOptions('{ 0: Never }'), 'at least two'],
  [withOptions('{ 1: A, "1.0": B }'), 'Two options score 1'],
  [withItems(`[${'A, '.repeat(1001)}]`), '1,000'],
  ['desirable: lower\nitems: [A]', 'Item 1 has no options'],
  ['', '"items": This key is missing'],
])('a bad file is refused with its cause (%#)', async (text, message) => {
  const { questionnaire, said } = await loadYaml(text);
  expect(questionnaire).toBeNull();
  expect(said).toContain(message);
});

test('a mistyped id gets a suggestion and a fix', async () => {
  expect((await loadFromMemory('phq9')).said).toContain('Did you mean "phq-9"?');
  const origin = { file: { path: 'a.persona', text: 'gad7' }, span: { start: 0, end: 4 } };
  const { problems } = await loadQuestionnaire('gad7', { directory: '.', origin });
  expect(problems[0]!.fix!.text).toBe('gad-7');
});

test('a path is relative to the study, may be typed on Windows, and is known when missing', async () => {
  const directory = createTempDirectory({ 'my forms/é.yaml': SLEEP });
  expect((await loadQuestionnaire('my forms\\é.yaml', { directory })).questionnaire!.name).toBe(
    'Sleep',
  );
  expect(await loadQuestionnaire('none.yaml', { directory })).toMatchObject({
    questionnaire: null,
    path: join(directory, 'none.yaml'),
  });
});

test('unchanged bytes are parsed once', async () => {
  const bytes = Buffer.from(SLEEP);
  const [first, second] = [
    await loadFromMemory('q.yaml', bytes),
    await loadFromMemory('q.yaml', bytes),
  ];
  expect(second.questionnaire).toBe(first.questionnaire);
  const flipped = await loadFromMemory({ file: 'q.yaml', desirable: 'higher' }, bytes);
  expect(flipped.questionnaire.scales[0]!.desirable).toBe('higher');
});

describe('FANTASTIC', () => {
  const createYaml = (items: number, top = 4) =>
    `options: { 0: Low, ${top}: High }\nitems: [${'A, '.repeat(items)}]`;
  const loadScored = (text: string) =>
    loadFromMemory({ file: 'q.yaml', scoring: 'fantastic' }, text);

  test("scores the user's own copy", async () => {
    const { questionnaire } = await loadScored(createYaml(25));
    expect(questionnaire.name).toBe('FANTASTIC');
    expect(questionnaire.scales).toMatchObject([
      { desirable: 'higher', norm: { mean: 73.9, sd: null } },
    ]);
  });

  test('refuses a copy that is scored otherwise', async () => {
    expect((await loadScored(createYaml(24))).said).toContain('25 items, and this has 24');
    expect((await loadScored(createYaml(25, 2))).said).toContain('item 1 scores 0 to 2');
  });

  test('says how to give a copy', async () => {
    expect((await loadFromMemory('Fantastic')).said).toContain(
      '{ file: my-copy.yaml, scoring: fantastic }',
    );
  });
});
