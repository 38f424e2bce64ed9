import { readFileSync } from 'node:fs';
import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { createEffectRespondentTables } from '../../../src/studies/effect/analysis/respondents.ts';
import { createEffectDocument } from '../../../src/studies/effect/document/document.ts';
import { createEffectReport } from '../../../src/studies/effect/report/create-report.ts';
import { getSharedPath, noShared } from '../../support/shared.ts';
import { loadEffectStudy, simulateEffect, toCsv } from '../../support/simulated-effect.ts';
import { loadStudyText, withKeys } from '../../support/studies.ts';

const TEMPLATE = '{{#persona}}You are {{kind}}.{{/persona}}\n{{question}}\n{{> choices}}';
const SCALE = '[Very happy, Pretty happy, Not too happy]';
const createKeys = (more = '', options = SCALE) =>
  `dataset: { file: r.csv, questions: { q: Well? }, persona: kind, sample: all${more} }\noptions: ${options}`;

/** People answer 35/45/20%. The persona `k0` gives the first answer, and so on. */
function createTable(rowCount = 400) {
  const rows = Array.from({ length: rowCount }, (_, row) => {
    const answer = row % 20 < 7 ? 0 : row % 20 < 16 ? 1 : 2;
    return [`k${answer}`, answer + 1, answer === 2 ? 4 : 1];
  });
  return toCsv([['kind', 'q', 'w'], ...rows]);
}
const createModel = (letters) => (prompt) => letters[/k(\d)/.exec(prompt)?.[1]] ?? 'B';

async function runSurvey(keys, respond, table = createTable()) {
  return createEffectReport(simulateEffect(await loadEffectStudy(keys, table, TEMPLATE), respond));
}

test('a model that answers 38/62/0% where people answer 35/45/20% is not said to help', async () => {
  let unhappyCount = 0;
  const report = await runSurvey(createKeys(), (prompt) =>
    /k2/.test(prompt) && ++unhappyCount <= 12 ? 'A' : createModel('ABB')(prompt),
  );
  expect(report.verdict).toMatchObject({
    kind: 'mixed',
    reason: 'distribution-differs',
    individual: 'helps',
    distribution: 'differs',
    text: expect.stringMatching(
      /38\/62\/0% where people answered 35\/45\/20%.*never chose "Not too happy"/,
    ),
  });
  expect(createEffectDocument(report).headline).not.toMatch(/helps/);
});

test('a model that matches both individuals and the distribution helps', async () => {
  const { verdict } = await runSurvey(createKeys(), createModel('ABC'));
  expect(verdict).toMatchObject({ kind: 'helps', distribution: 'close' });
});

test('weights count as repeated rows, in every figure but n', async () => {
  const [result] = (await runSurvey(createKeys(', weight: w'), createModel('ABB'))).models;
  const repeated = createTable().replaceAll(/\nk2.*/g, (row) => row.repeat(4));
  const [known] = (await runSurvey(createKeys(), createModel('ABB'), repeated)).models;
  for (const metric of ['r2', 'kappa', 'quadraticKappa', 'mae', 'macroF1'])
    expect(result.gains[metric].value, metric).toBeCloseTo(known.gains[metric].value, 9);
  expect(result.topline).toMatchObject({ n: 400, people: [7 / 32, 9 / 32, 0.5] });
  expect(result.clusters.count).toBeCloseTo(640 ** 2 / 1600, 6);
});

test('a nominal question has no mean, MAE or R²', async () => {
  const report = await runSurvey(createKeys(', nominal: q'), createModel('ABC'));
  const empty = { r2: null, adjustedR2: null, mae: null, quadraticKappa: null };
  expect(report).toMatchObject({
    verdict: { kind: 'helps', leadingGain: { metric: 'kappa' } },
    models: [
      { with: { ...empty, kappa: 1 }, gains: { mae: { value: null } }, topline: { means: null } },
    ],
    targets: [{ table: { r2: null, adjustedR2: null } }],
    ceilings: [],
  });
});

test.each([
  ['', '[Tea, Coffee, Milk]', true, /"nominal: \[q\]".*"ordered: \[q\]"/],
  [', ordered: q', '[Tea, Coffee, Milk]', undefined, /^$/],
  [', nominal: true', SCALE, true, /^$/],
  ['', SCALE, undefined, /^$/],
])('with "%s" and %s, nominal is %s', async (more, options, nominal, message) => {
  const text = withKeys(createKeys(more, options), TEMPLATE);
  const { study, messages } = await loadStudyText(text, { 'r.csv': createTable() });
  expect(study.questions[0].nominal).toBe(nominal);
  expect(messages.join()).toMatch(message);
});

test.each([
  ['ABC', ['pass', 'pass', 'pass', 'pass']],
  ['ABB', ['outside', 'outside', 'outside', 'outside']],
])('expectations of the model %s', async (letters, statuses) => {
  const keys = `${createKeys()}\nexpect: { maeGainAbove: 0.45, kappaGainAbove: 0.8, distanceBelow: 0.05, allOptionsChosen: true }`;
  const { expectations, passed } = await runSurvey(keys, createModel(letters));
  expect(expectations.map(({ status }) => status)).toEqual(statuses);
  expect(passed).toBe(letters === 'ABC');
});

test('no expectation passes where a fifth of the people are refused', async () => {
  const refuse = (prompt) =>
    /k2/.test(prompt) ? 'I cannot answer that.' : createModel('AB')(prompt);
  const report = await runSurvey(`${createKeys()}\nexpect: { distanceBelow: 0.1 }`, refuse);
  expect(report).toMatchObject({ passed: false, expectations: [{ status: 'inconclusive' }] });
  expect(report.verdict.distribution).toBe('unclear');
});

test('an MAE expectation of a nominal question is an error', () =>
  expect(runSurvey(`${createKeys(', nominal: q')}\nexpect: { maeGainAbove: 0 }`)).rejects.toThrow(
    'has no MAE',
  ));

test.each([
  [0, 'differs'],
  [0.1, 'close'],
])('at a true distance of %d, "%s" is rare', async (distance, wrongMatch) => {
  const random = createSeededRandom('distance', distance);
  const draw = (first) => ((value) => (value < first ? 0 : value < 0.8 ? 1 : 2))(random());
  const study = await loadEffectStudy(createKeys(), createTable(200), TEMPLATE);
  const matches = Array.from({ length: 80 }, () => {
    for (const person of study.questions[0].cases) person.rating = draw(0.35);
    const run = simulateEffect(study, () => 'ABC'[draw(0.35 + distance)]);
    return createEffectReport(run, { quick: true }).verdict.distribution;
  });
  expect(matches.filter((match) => match === wrongMatch).length).toBeLessThanOrEqual(4);
});

test('unlabelled rows are asked with the persona only, and change no metric', async () => {
  const table = `${createTable(40)}${'\nk2,,1'.repeat(30)}`;
  const study = await loadEffectStudy(createKeys(', unlabelled: 25'), table, TEMPLATE);
  const run = simulateEffect(study, createModel('ABC'));
  expect(run.arms.map(({ arm }) => [arm.design.condition, arm.trials])).toEqual([
    ['without', 40],
    ['with', 40],
    ['unlabelled', 25],
  ]);
  expect(createEffectReport(run).models).toEqual(
    (await runSurvey(createKeys(), createModel('ABC'), table)).models,
  );
  expect(createEffectRespondentTables(run)[0]).toMatchObject({
    ordered: ['q'],
    rows: { length: 65 },
  });
});

describe.skipIf(noShared)('GSS 2016', () => {
  test('toplines and crosstabs equal the published shares', async () => {
    const readShared = (name) => readFileSync(getSharedPath('data', name), 'utf8');
    const known = Papa.parse(readShared('gss-2016-toplines.csv').trim(), { header: true }).data;
    const questions = [...Map.groupBy(known, ({ question }) => question)].map(([name, rows]) => [
      name,
      { text: `${name}?`, options: [...new Set(rows.map(({ answer }) => answer))] },
    ]);
    const dataset = { file: 'r.csv', weight: 'weight', persona: ['sex', 'degree'], sample: 'all' };
    const study = await loadEffectStudy(
      `dataset: ${JSON.stringify({ ...dataset, questions: Object.fromEntries(questions) })}`,
      readShared('gss-2016.csv'),
      TEMPLATE.replace('{{kind}}', '{{sex}}{{#if degree}}, {{degree}}{{/if}}'),
    );
    expect(study.questions.filter(({ nominal }) => nominal)).toMatchObject([
      { column: 'religion' },
    ]);
    const report = createEffectReport(
      simulateEffect(study, () => 'A'),
      { quick: true },
    );
    const { rows } = createEffectDocument(report).toplines();
    const shares = new Map(rows.map((row) => [row.slice(0, 5).join(), row[5]]));
    for (const { share, ...key } of known)
      expect(shares.get(Object.values(key).join()), JSON.stringify(key)).toBeCloseTo(
        Number(share),
        9,
      );
  }, 60_000);
});
