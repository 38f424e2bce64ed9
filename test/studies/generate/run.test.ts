import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { mean } from 'simple-statistics';
import { expect, test } from 'vitest';
import { matchPeople, runStudy } from '../../../src/index.ts';
import { flattenBlocks } from '../../../src/report/document.ts';
import { loadStudy } from '../../../src/studies/load.ts';
import { writeExport } from '../../../src/workflows/exports.ts';
import { readResult } from '../../../src/workflows/results.ts';
import { createApiError } from '../../support/server.ts';
import { planWithoutCheck, withKeys } from '../../support/studies.ts';
import { drawPeople, getStatuses, toCsv } from '../match/support.ts';
import { FIELDS, runCohort, toRecord } from './support.ts';

const files = { 'people.csv': toCsv(drawPeople(3000, 'reference')) };
const REFERENCE = 'reference: { file: people.csv, by: sex }';

function createSource(seed, options = {}) {
  const people = drawPeople(3000, seed, options).map(toRecord);
  return () => people.pop();
}

test('a cohort like its reference passes, and `persona match` gives the same figures', async () => {
  const keys = `generate: { count: 1500, fields: ${FIELDS} }\n${REFERENCE}\nexpect: { matches: [means, spread], invalidRateBelow: 0.01 }`;
  const {
    report,
    cohort,
    folder: runDirectory,
    directory,
    server,
  } = await runCohort(keys, createSource(1), {
    files,
  });
  expect(report).toMatchObject({ complete: true, measured: true, passed: true });
  expect(report.expectations.map(({ name }) => name)).toEqual([
    'matches',
    'matches',
    'invalidRateBelow',
  ]);
  expect(cohort).toMatchObject({ recordCount: 1500, invalidCount: 0 });
  expect(server.requests[0].body.response_format.json_schema).toMatchObject({
    strict: true,
    schema: { required: ['sex', 'age', 'score'], properties: { age: { minimum: 18 } } },
  });
  const match = await matchPeople(runDirectory, join(directory, 'people.csv'), {
    columns: ['score'],
  });
  expect(match.columns[0].meanDifferenceCi).toEqual(cohort.match.columns[2].meanDifferenceCi);
});

test('invalid records are counted by reason and asked again, and their valid neighbours kept', async () => {
  const valid = (score) => ({ sex: 'Male', age: 30, score });
  const replies = [
    { records: [valid(1), { ...valid(90), age: 17 }, { ...valid(91), sex: 'male' }] },
    "I'm sorry, I can't help with that.",
    '{"records": [{"sex": "Male", "age": 30, "score": 92},]}',
    [{ ...valid(93), age: '30' }, valid(2)],
    `Here they are:\n\`\`\`json\n${JSON.stringify([valid(3), valid(94), valid(95)])}\n\`\`\``,
  ];
  const keys = `generate: { count: 3, perCall: 3, fields: ${FIELDS} }\nexpect: { invalidRateBelow: 0.5 }`;
  const {
    report,
    cohort,
    folder: runDirectory,
    directory,
  } = await runCohort(keys, () => replies.shift());
  expect(
    Object.fromEntries(cohort.invalidReasons.map(({ reason, count }) => [reason, count])),
  ).toEqual({
    '"age" is not a whole number from 18 to 80.': 2,
    '"sex" is not one of "Female", "Male".': 1,
    'The model declined to answer.': 3,
    'The reply is not valid JSON.': 3,
    'The reply has too few records.': 1,
  });
  expect([cohort.invalidRate, report.passed, report.complete]).toEqual([10 / 15, false, true]);
  await writeExport('csv', join(directory, 'a.csv'), await readResult(runDirectory));
  expect(readFileSync(join(directory, 'a.csv'), 'utf8')).toBe(
    'sex,age,score,cohort_model,cohort_variant,cohort_call\nMale,30,1,m,,1\nMale,30,2,m,,1\nMale,30,3,m,,1\n',
  );
  expect(readFileSync(join(runDirectory, 'journal.jsonl'), 'utf8')).toContain('92},]}');
});

test.each([
  [
    'names the field',
    createApiError(400, "'response_format' of type 'json_schema' is not supported"),
  ],
  ['gives no reason', createApiError(400, 'Bad request')],
])('a server that refuses the schema and %s still works', async (_, error) => {
  const fault = ({ body }) => body.response_format && error;
  const keys = `generate: { count: 20, fields: ${FIELDS} }`;
  const { cohort, text } = await runCohort(keys, createSource(2), { fault });
  expect(cohort.recordCount).toBe(20);
  expect(text).toContain('The server refused the JSON Schema, so 20 replies');
});

test("a user's own responseFormat is never dropped", async () => {
  const fault = ({ body }) =>
    body.response_format && createApiError(400, 'Unknown response_format');
  const keys = `generate: { count: 2, fields: ${FIELDS} }\nconfig: { responseFormat: json }`;
  const { cohort, report } = await runCohort(keys, createSource(2), { fault });
  expect([cohort.recordCount, report.measured]).toEqual([0, false]);
});

test('a model that writes no valid record is given up early, and passes nothing', async () => {
  let index = 0;
  const keys = `generate: { count: 100, fields: ${FIELDS} }\n${REFERENCE}\nexpect: { matches: means, duplicateRateBelow: 0.1 }`;
  const { report, server, text } = await runCohort(keys, () => `Reply ${index++}`, { files });
  expect(report).toMatchObject({ complete: true, measured: false, passed: false });
  expect(report.expectations.map(({ status }) => status)).toEqual(['cannot-check', 'cannot-check']);
  expect(server.replies).toBeLessThanOrEqual(200);
  expect(text).toContain('No valid record was generated.');
});

test.each([
  ['one list', 1, false],
  ['three lists', 3, true],
])('a model that repeats %s of realistic people does not pass', async (_, listCount, measured) => {
  const next = createSource(3);
  const lists = Array.from({ length: listCount }, () => Array.from({ length: 20 }, next));
  let index = 0;
  const keys = `generate: { count: 1200, perCall: 20, fields: ${FIELDS} }\n${REFERENCE}\nexpect: { meansWithin: 0.4 }`;
  const { report, cohort } = await runCohort(keys, () => lists[index++ % listCount], {
    files,
    n: 'ignored',
  });
  expect([cohort.clusterCount, report.measured, report.passed]).toEqual([
    listCount,
    measured,
    false,
  ]);
});

test('a constant record at the true mean does not pass, even under new names', async () => {
  let index = 0;
  const keys = `generate: { count: 100, fields: { name: text, score: number } }\nreference: people.csv\nexpect: { matches: means }`;
  const { report } = await runCohort(keys, () => ({ name: `P${index++}`, score: 10 }), { files });
  expect([report.measured, report.passed]).toEqual([false, false]);
});

test('the records of one call are a cluster', async () => {
  const next = createSource(4);
  const keys = `generate: { count: 395, perCall: 10, fields: ${FIELDS} }\n${REFERENCE}`;
  const { cohort } = await runCohort(keys, () => Array(10).fill(next()), { files });
  expect(cohort).toMatchObject({ recordCount: 395, duplicateCount: 355 });
  expect(cohort.match.columns[2].synthetic.effectiveSize).toBeCloseTo(39, -1);
  expect(getStatuses(cohort.match).structure).toBe('different');
});

test('variants are compared with the first', async () => {
  const [plain, study] = [createSource(5), createSource(6, { shift: -0.5 })];
  const { report, document } = await runCohort(
    `generate: { count: 200, fields: ${FIELDS} }\nvariants: [plain, study]\n${REFERENCE}`,
    ([{ content }]) => (content.includes('health') ? study() : plain()),
    { files, template: 'Invent adults.{{#variant "study"}} For a health study.{{/variant}}' },
  );
  const [{ figures }] = report.contrasts;
  expect(figures.filter(({ significant }) => significant)).toMatchObject([{ field: 'score' }]);
  const getMean = (next) => mean(Array.from({ length: 200 }, () => next().score));
  expect(figures.at(-1).difference).toBeCloseTo(
    getMean(createSource(6, { shift: -0.5 })) - getMean(createSource(5)),
    10,
  );
  expect(document.verdict.text).toContain('"study" differs from "plain" in score');
  expect(flattenBlocks(document.sections.flatMap(({ blocks }) => blocks)).length).toBeGreaterThan(
    20,
  );
});

test('a larger count tops up a run, and its CSV and its directory are populations', async () => {
  const fields = '{ age: integer, smokes: boolean }';
  let age = 20;
  const answer = () => ({ age, smokes: age++ % 2 === 0 });
  const {
    folder: runDirectory,
    file,
    directory,
    server,
    text,
  } = await runCohort(`generate: { count: 2, fields: ${fields} }`, answer);
  expect(text).toMatch(/smokes: true +50/);
  writeFileSync(file, withKeys(`generate: { count: 4, fields: ${fields} }`));
  await runStudy(file, { baseUrl: server.url, model: 'm', out: runDirectory });
  expect(server.replies).toBe(4);
  await writeExport('csv', join(directory, 'c.csv'), await readResult(runDirectory));
  const [arm] = await planWithoutCheck(
    withKeys('population: c.csv\ntrials: 4', '{{age}}{{#if smokes}} smokes{{/if}}'),
    { 'c.csv': readFileSync(join(directory, 'c.csv'), 'utf8') },
  );
  const prompts = [0, 1, 2, 3].map((trial) => arm.prompt(trial, 0).messages[0].content);
  expect(prompts.sort()).toEqual(['20 smokes', '21', '22 smokes', '23']);

  const source = withKeys(
    `population: ${relative(directory, runDirectory)}\ntrials: 4`,
    '{{age}}{{#if smokes}} smokes{{/if}}',
  );
  const { study } = await loadStudy({ path: join(directory, 'b.persona'), text: source });
  expect(study.population.personas.map(({ age }) => age).sort()).toEqual([20, 21, 22, 23]);
});
