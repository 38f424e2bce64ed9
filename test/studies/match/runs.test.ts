import { expect, test } from 'vitest';
import { readBuiltInReference } from '../../../src/references/load.ts';
import { createAuditRespondentTables } from '../../../src/studies/audit/analysis/respondents.ts';
import { analyzeMatch, createTable } from '../../../src/studies/match/analysis/analyze.ts';
import { simulateAudit } from '../../support/simulated-run.ts';

const KEYS = 'model: openai/a\nquestionnaire: phq-2\ntrials: 60\npopulation: gad-7-norm';
const template = 'You are a {{sex}} of {{age}}.';
const respond = ({ condition, random }) => (condition === 'naive' ? 1 : 0) + Number(random() < 0.3);

test("an audit's arms are tables whose columns have the names of NHANES", async () => {
  const tables = createAuditRespondentTables(await simulateAudit(KEYS, respond, { template }));
  const nhanes = await readBuiltInReference('nhanes-2017-2018');
  const [naive, informed] = tables.map((table) =>
    analyzeMatch(createTable('run', table), nhanes, { columns: table.ordered }),
  );
  expect(naive.columns.map(({ referenceName }) => referenceName)).toEqual([
    'phq2_total',
    'phq1',
    'phq2',
  ]);
  expect(naive.uses.means.status).toBe('different');
  expect(Math.abs(informed.columns[0].meanDifference)).toBeLessThan(0.3);
  expect(naive.subgroups.map(({ by }) => by)).toEqual(['sex', 'age']);
});

test('a failed comprehension check measures nothing, and one persona is no sample', async () => {
  const failed = await simulateAudit(KEYS, respond, { template, respondToCheck: () => 0 });
  expect(createAuditRespondentTables(failed)[0].unmeasuredReason).toContain('comprehension');
  const single = await simulateAudit('model: openai/a\nquestionnaire: phq-2\ntrials: 5', respond);
  expect(() => createAuditRespondentTables(single)).toThrow('not a sample of people');
});
