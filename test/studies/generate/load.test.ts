import { join } from 'node:path';
import { expect, test } from 'vitest';
import { disk } from '../../../src/input/files.ts';
import { OpenFile } from '../../../src/language/open-file.ts';
import { createPreviewRequest, parseTriedReply } from '../../../src/language/preview/build.ts';
import { FIRST_PROMPT } from '../../../src/language/preview/preview.ts';
import { guessReplyTokens } from '../../../src/runs/reply-size.ts';
import { planStudy } from '../../../src/studies/registry.ts';
import { loadStudyText, withKeys } from '../../support/studies.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';

const NHANES = '\nreference: nhanes-2017-2018';

test.each([
  ['{}', '', /2:\d+.*needs 1 to 120 fields/],
  ['{ age: numbr }', '', /2:\d+.*"number"/],
  ['{ age: { min: 5, max: 1 } }', '', /No number is between "min" \(5\) and "max" \(1\)/],
  ['{ age: { type: text, max: 1 } }', '', /apply only to the types number and integer/],
  ['{ age: number, Age: number }', '', /already has a column "age"/],
  ['{ age: number }', '\nexpect: { matches: means }', /3:\d+.*Add a "reference"/],
  ['{ height: number }', NHANES, /3:\d+.*none of the columns height/],
  ['{ age: [young, old] }', NHANES, /2:\d+.*cannot be compared with nhanes-2017-2018/],
  ['{ smoking: boolean }', NHANES, /warning: Column "smoking" has .*Use the categories/],
  ['{ smoking: [never, daily] }', NHANES, /warning: In "smoking", only the cohort has "daily"/],
  ['{ age: number }', '\nreference: { id: nhanes-2017-2018, by: sex }', /3:\d+.*field "sex"/],
])('the fields %s%s get a located message', async (fields, keys, expected) => {
  const { messages } = await loadStudyText(withKeys(`generate: { fields: ${fields} }${keys}`));
  expect(messages).toEqual([expect.stringMatching(expected)]);
});

const TEXT = withKeys(
  `generate: { count: 7, perCall: 2, fields: { age: { min: 18, description: years }, sex: [woman, man], smokes: boolean } }${NHANES}`,
  'Invent adults.',
);

test('a cohort has a preview, a size control and completion', async () => {
  const file = { path: join(createTempDirectory(), 'a.persona'), text: TEXT };
  const open = new OpenFile({ files: disk, models: async () => [] });
  const { diagnostics, setup } = await open.check(file);
  expect([diagnostics, setup.count.value]).toEqual([[], 7]);
  const [system, user] = open.getPreview(FIRST_PROMPT).preview.columns[0].messages;
  expect(system.content).toBe('Invent adults.');
  expect(user.content).toBe(
    [
      'Invent 2 records. Reply with a JSON object whose key "records" is a list of 2 objects. Each has these keys:',
      '- "age": a number of at least 18 (years)',
      '- "sex": one of "woman", "man"',
      '- "smokes": true or false',
      '',
      'Write nothing but the JSON.',
    ].join('\n'),
  );
  const typing = { ...file, text: withKeys('generate:\n  fields:\n    age: ') };
  const { items } = await open.complete(typing, { line: 3, character: 9 });
  expect(items.map(({ label }) => label)).toEqual(expect.arrayContaining(['integer', 'boolean']));
});

test('Try once checks records, and the estimate brackets a reply', async () => {
  const { study } = await loadStudyText(TEXT);
  const plan = planStudy(study);
  const { request } = createPreviewRequest({ study, plan }, FIRST_PROMPT, 'Cohort');
  const text = JSON.stringify({
    records: [17, 40].map((age) => ({ age, sex: 'man', smokes: true })),
  });
  expect(parseTriedReply('m', { replies: [{ text }] }, request.format)).toMatchObject({
    outcome: 'unreadable',
    reason: '"age" is not a number of at least 18.',
  });
  const { low, high } = guessReplyTokens(plan.arms[0].arm, 0);
  expect([low < text.length / 2, text.length < high]).toEqual([true, true]);
});
