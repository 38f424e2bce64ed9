import { describe, expect, test } from 'vitest';
import { planStudy } from '../../../src/studies/registry.ts';
import {
  toCsv,
  createDatasetKeys,
  loadEffectStudy,
  OPTIONS,
  createRatingsTable,
  TEMPLATE,
} from '../../support/simulated-effect.ts';
import { loadStudyText, withKeys } from '../../support/studies.ts';

const TABLE = createRatingsTable();
const getPromptText = (planned, trial = 0) =>
  planned
    .prompt(trial, 0)
    .messages.map(({ content }) => content)
    .join('\n');
const loadMessages = async (keys, template = TEMPLATE, table = TABLE, overrides = {}) =>
  (await loadStudyText(withKeys(keys, template), { 'r.csv': table }, overrides)).messages.join(
    '\n',
  );

describe('prompts', () => {
  test('the arms differ only in the persona', async () => {
    const study = await loadEffectStudy(createDatasetKeys());
    const [without, withPersona] = planStudy(study).arms;
    const { persona, content } = study.questions[0].cases[7];
    const question = `Rate "${content.email}"\n(A) one\n(B) two\n(C) three\n(D) four\n(E) five\n\nReply with the letter of your answer. Write nothing else.`;
    expect(getPromptText(without, 7)).toBe(question);
    expect(getPromptText(withPersona, 7)).toBe(
      `You are ${persona.group}. You live ${persona.place}.\n${question}`,
    );
    expect(without.arm).toMatchObject({ trials: 360, style: 'letter', probabilities: true });
  });

  test('options keep their written order and their scores, and match codes or labels', async () => {
    const table = toCsv([
      ['email', 'group', 'place', 'score'],
      ...['2.0', 'Low', '0.5', 'NA'].flatMap((score) => Array(4).fill(['e1', 1, 'x', score])),
    ]);
    const keys =
      'dataset: { file: r.csv, rating: score, persona: [group, place], codes: { group: { 1: kind } } }\noptions: { 2: high, 0.5: mid, 0: low }';
    const study = await loadEffectStudy(keys, table);
    const { options, cases } = study.questions[0];
    expect(
      cases.toSorted((a, b) => a.row - b.row).map(({ rating }) => options[rating].score),
    ).toEqual([2, 0, 0.5].flatMap((score) => Array(4).fill(score)));
    expect(getPromptText(planStudy(study).arms[1])).toMatch(
      /You are kind[^]*\(A\) high\n\(B\) mid\n\(C\) low/,
    );
  });

  test('each reordering is a new order of the same sentences', async () => {
    const study = await loadEffectStudy(
      `${createDatasetKeys()}\nreorderings: 5`,
      TABLE,
      TEMPLATE.replace('{{/', ' Be frank.{{/'),
    );
    const personas = planStudy(study)
      .arms.slice(1)
      .map((planned) => getPromptText(planned).split('\n')[0]);
    expect(new Set(personas).size).toBe(6);
    expect(new Set(personas.map((text) => [...text].sort().join(''))).size).toBe(1);
  });

  test("a mismatched persona is the same for all of one person's ratings, and unrelated to theirs", async () => {
    const { cases } = (await loadEffectStudy(`${createDatasetKeys()}\ncontrols: mismatched`))
      .questions[0];
    const countDistinct = (key) => new Set(cases.map((each) => JSON.stringify(key(each)))).size;
    expect(countDistinct(({ annotator, mismatched }) => [annotator, mismatched])).toBe(
      countDistinct(({ annotator }) => annotator),
    );
    const same = cases.filter(({ persona, mismatched }) => persona.group === mismatched.group);
    expect(Math.abs(same.length / cases.length - 0.5)).toBeLessThan(0.2);
  });
});

describe('tables as people save them', () => {
  test('a title as wide as the table changes neither the cases nor the targets', async () => {
    const title = `${TABLE.split('\n')[0].replace(/[^,]+/g, 'About $&')}\n`;
    const { questions, targets } = await loadEffectStudy(createDatasetKeys());
    expect(await loadEffectStudy(createDatasetKeys(), title + TABLE)).toMatchObject({
      questions,
      targets,
    });
  });

  test('NA is an answer if the options say so', async () => {
    const keys = createDatasetKeys().replace('5: five', 'NA: five');
    const { questions, targets } = await loadEffectStudy(keys, TABLE.replace(/5$/gm, 'NA'));
    expect(questions[0].usableRows).toBe(360);
    expect(targets).toEqual((await loadEffectStudy(createDatasetKeys())).targets);
  });

  test('texts that differ only in case get a warning', async () => {
    expect(await loadMessages(createDatasetKeys(), TEMPLATE, TABLE.replace('e1,', 'E1,'))).toMatch(
      /warning: "email" has values that differ only in case/,
    );
  });
});

describe('sampling', () => {
  test.each(['random', 'stratified'])(
    'a larger %s sample begins with the smaller',
    async (sampling) => {
      const loadCases = async (sample) =>
        (
          await loadEffectStudy(
            `${createDatasetKeys(`, sample: ${sample}, sampling: ${sampling}`)}\ncontrols: mismatched`,
          )
        ).questions[0].cases;
      const larger = await loadCases(90);
      expect(larger.slice(0, 40)).toEqual(await loadCases(40));
      expect(new Set(larger.map(({ row }) => row)).size).toBe(90);
    },
  );

  test("the paper's four kinds of text fall in their cells, and are sampled evenly", async () => {
    const texts = ['11112', '15551', '22334', '12345', '11112', '15551', '22334', '12345'];
    const rows = texts.flatMap((ratings, text) =>
      [...ratings].map((score, who) => [`e${text}`, who, 'a', 'b', score]),
    );
    const table = toCsv([['email', 'who', 'group', 'place', 'score'], ...rows]);
    const { cases } = (
      await loadEffectStudy(createDatasetKeys(', sample: 12, sampling: stratified'), table)
    ).questions[0];
    const kinds = cases.map(
      ({ text, disagreement }) => `${texts[text]} ${disagreement.entropy} ${disagreement.sd}`,
    );
    expect(kinds).toEqual(
      Array(3)
        .fill(['11112 low low', '15551 low high', '22334 high low', '12345 high high'])
        .flat(),
    );
  });

  test('an undefined target does not stop the study', async () => {
    const { targets } = await loadEffectStudy(createDatasetKeys(), TABLE.replace(/\d$/gm, '3'));
    expect(targets[0].table).toMatchObject({
      marginalR2: null,
      note: expect.stringContaining('Every rating is the same'),
    });
  });

  test("a prepared study holds no path of the table's", async () => {
    expect((await loadEffectStudy(createDatasetKeys())).dataset.path).toBe('r.csv');
  });
});

describe('errors are reported before any call', () => {
  const keys = createDatasetKeys();

  test.each([
    [
      keys.replace('[group', '[grup'),
      /a.persona:2:\d+: .*Unknown column "grup". Did you mean "group"/,
    ],
    [keys.replace('dataset', 'datset'), /Did you mean "dataset"/],
    [keys.replace(', 5: five', ''), /r.csv:\d+: .*The rating "5" is not among the options/],
    [createDatasetKeys(', sample: 600'), /too few rows: 360 .* the sample is 600/],
    [keys.replace(OPTIONS, ''), /options: \{ 1: \.\.\., 2: \.\.\./],
    [keys.replace('[group, place]', '[group, place, score]'), /"score" is a rating/],
    [keys.replace('[group, place]', '[group]'), /shows the column "place"/],
    [
      keys.replace('[group, place]', '{ few: [group], all: [group, place] }'),
      /set "few" has no "place"/,
    ],
    [
      createDatasetKeys(', codes: { group: { mild: gentle } }'),
      /r.csv:\d+: .*"harsh" has no words/,
    ],
    [`${keys}\nreorderings: 3`, /warning: .*too few sentences/],
  ])('keys %#', async (yaml, message) => {
    expect(await loadMessages(yaml)).toMatch(message);
  });

  test.each([
    [`${TEMPLATE} {{group}}`, /a.persona:7:\d+: .*belongs between \{\{#persona\}\}/],
    [`${TEMPLATE} {{score}}`, /the rating to predict/],
    [TEMPLATE.replace('{{> choices}}', ''), /does not show the options/],
    [TEMPLATE.replace('{{email}}', ''), /does not show the text/],
    [TEMPLATE.replace(/.*\n/, ''), /between \{\{#persona\}\} and/],
    [TEMPLATE.replace('{{email}}', '{{emial}}'), /Did you mean "email"/],
  ])('template %#', async (template, message) => {
    expect(await loadMessages(keys, template)).toMatch(message);
  });

  test('a tiny table, an empty cell, and --trials', async () => {
    expect(await loadMessages(keys, TEMPLATE, TABLE.split('\n').slice(0, 6).join('\n'))).toMatch(
      /too few rows: 5/,
    );
    expect(await loadMessages(keys, TEMPLATE, TABLE.replace('north', ''))).toMatch(
      /warning: .*no "place"/,
    );
    expect(await loadMessages(keys, TEMPLATE, TABLE, { trials: 5 })).toMatch(/has no trials/);
  });

  test('a leak in a branch that the first row does not reach', async () => {
    const template = `${TEMPLATE}{{#ifEquals email "e59"}}{{group}}{{/ifEquals}}`;
    await expect(loadEffectStudy(keys, TABLE, template)).rejects.toThrow(/belongs between/);
  });
});
