import { describe, expect, test } from 'vitest';
import { loadStudyText, withKeys } from '../../support/studies.ts';

const withForm = (yaml) =>
  loadStudyText(withKeys('questionnaire: q.yaml'), { 'q.yaml': `desirable: lower\n${yaml}` });
const OPTIONS = 'options: { 0: Never, 1: Often }';

describe('YAML that would silently lose text', () => {
  test.each([
    ['options: { 0: None, 1: Up to 1,500 }\nitems: [A]', 'q.yaml:2:31', 'split a number'],
    ['options: {0: None,1: 0,5 litres}\nitems: [A]', 'q.yaml:2:23', 'split a number'],
    [`${OPTIONS}\nitems:\n  - Is work your #1 priority?`, 'q.yaml:4:18', 'would drop all'],
    [`${OPTIONS}\nitems:\n  - text: I feel #blessed`, 'q.yaml:4:18', 'would drop all'],
    [
      `${OPTIONS}\nitems:\n- { text: A, scale: Warm }\n- { text: B, scale: Tense }\n- text: C\n  scale: Warm, Tense`,
      'q.yaml:7:10',
      'scale: [Warm, Tense]',
    ],
  ])('is refused in a questionnaire: %j', async (yaml, location, message) => {
    const { study, messages } = await withForm(yaml);
    expect(study).toBeNull();
    expect(messages[0]).toContain(location);
    expect(messages[0]).toContain(message);
  });

  test.each([
    'persona: { income: 45,000 }',
    'population: { income: [45,000, 60,500] }',
    'population: { income: [45,000,60,000] }',
    'population: { income: [1,250,500, 2,500,750] }',
    'population: { income: [0,5, 1,5] }',
    'population: { income: [0,05,0,10] }',
  ])('is refused in front matter: %s', async (yaml) => {
    const { study, messages } = await loadStudyText(withKeys(yaml, '{{income}}'));
    expect([study, messages[0]]).toEqual([null, expect.stringContaining('split a number')]);
  });

  test.each([
    'population: { income: [100,200,300] }',
    'population: { income: [10001,02139,02140] }',
    'population: { income: [001,002,003] }',
    'population: { income: [10,20,30,\n  40,50] }',
    'persona: {a: 1,income: 2}',
    'persona: { income: "45,000" } #yearly',
    'persona:\n  income: 45,000 a year # before tax\nmodel: openai/m #cheap',
  ])('is told from what is meant as written: %j', async (yaml) => {
    expect((await loadStudyText(withKeys(yaml, '{{income}}'))).messages).toEqual([]);
  });
});

describe('a template that would not do as meant', () => {
  test.each([
    ['persona: { tone: calm }\nvariants: { a: {}, b: { tnoe: rude } }', '{{tone}}', 'uses "tnoe"'],
    [
      'population: { job: [nurse, cook] }',
      '{{#ifEquals job "nures"}}You work nights.{{/ifEquals}}',
      'Did you mean "nurse"?',
    ],
  ])('gets a warning: %j with %j', async (yaml, template, message) => {
    const { problems } = await loadStudyText(withKeys(yaml, template));
    expect(problems).toMatchObject([
      { severity: 'warning', message: expect.stringContaining(message) },
    ]);
  });

  test('is told from one that does', async () => {
    const template =
      '{{#ifEquals job "nurse"}}Nights.{{/ifEquals}} Reply as {{"{mood}"}}, not \\{{job}}.';
    expect((await loadStudyText(withKeys('persona: { job: cook }', template))).messages).toEqual(
      [],
    );
  });
});

test('a range typed with a dash is shown the form it needs', async () => {
  const { messages } = await loadStudyText(withKeys('population: { age: 18-65 }', '{{age}}'));
  expect(messages[0]).toContain('as { min: 18, max: 65 }');
});

test.each([
  ['0: Never, 1: Often, 9: Prefer not to say', ['error']],
  ['1: Never, 2: Often, 3: N/A', ['warning']],
  ["0: Disagree, 1: Don't know, 2: Agree", []],
  ['-2: Does not apply, 0: Partly applies, 2: Applies', []],
  ['1: Not applicable, 5: Very applicable', []],
  ['0: Does not apply, 1: Applies somewhat, 2: Applies fully', []],
])('an option that is no answer is not summed unnoticed: %s', async (options, severities) => {
  const { problems } = await withForm(`options: { ${options} }\nitems: [A, B]`);
  expect(problems.map(({ severity }) => severity)).toEqual(severities);
});

test('a code for no answer is refused, also after an item that only gets a warning', async () => {
  const { study, messages } = await withForm(
    'items:\n- { text: A, options: { 1: Never, 2: Often, 3: N/A } }\n- { text: B, options: { 0: Never, 1: Often, 9: Refused } }',
  );
  expect([study, messages[0]]).toEqual([null, expect.stringContaining('would add 9')]);
});
