import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getPackagePath } from '../../src/input/package-files.ts';
import { runCli } from '../support/cli.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

test('the cohort example runs on the built-in model, and is matched against NHANES', async () => {
  const cwd = createTempDirectory();
  copyFileSync(getPackagePath('examples', 'cohort.persona'), join(cwd, 'cohort.persona'));
  const runCommand = (command) => runCli(cwd, command.split(' '), process.env);
  const run = await runCommand('run cohort.persona --out run --json');
  expect(run.status, run.stderr).toBe(0);
  const [{ recordCount, invalidCount, match }] = run.json().cohorts;
  // The grammar enforces every one of the example's fields.
  expect([recordCount, invalidCount]).toEqual([40, 0]);
  const score = match.columns.find(({ name }) => name === 'phq9_total');
  expect(score.reference.mean).toBeCloseTo(3.16, 2);
  expect(score.synthetic.sd).toBeGreaterThan(0);
  await runCommand('report run --csv cohort.csv');
  expect(readFileSync(join(cwd, 'cohort.csv'), 'utf8').trim().split('\n')).toHaveLength(41);

  for (const source of ['run', 'cohort.csv']) {
    const matched = await runCommand(
      `match ${source} nhanes-2017-2018 --columns phq9_total --json`,
    );
    expect(matched.json().columns[0].meanDifferenceCi).toEqual(score.meanDifferenceCi);
  }
});
