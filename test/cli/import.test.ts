import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCli } from '../support/cli.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { withKeys } from '../support/studies.ts';

const TABLE = 'text,options,remark\nI lay awake.,0 = Never | 1 = Often,new';

test('an import is a questionnaire that a study can use, and never replaces a file', async () => {
  const directory = createTempDirectory({
    'q.csv': TABLE,
    'a.persona': withKeys('questionnaire: forms/q.yaml', 'Hi'),
  });
  const args = ['import', 'q.csv', '--desirable', 'Lower', '--out', 'forms/q.yaml'];
  const { status, stderr } = await runCli(directory, args);
  expect(status).toBe(0);
  expect(stderr).toContain('Left out (a column that is not used): "remark"');
  expect((await runCli(directory, ['render', 'a.persona'])).stdout).toContain('I lay awake.');
  expect((await runCli(directory, args.with(3, 'higher'))).status).toBe(2);
  expect(readFileSync(join(directory, 'forms/q.yaml'), 'utf8')).toContain('desirable: lower');
});

test('without a direction it prints the YAML and asks for one', async () => {
  const { stdout, stderr } = await runCli(createTempDirectory({ 'q.csv': TABLE }), [
    'import',
    'q.csv',
  ]);
  expect(stdout).toContain('- I lay awake.');
  expect(stdout).not.toContain('desirable');
  expect(stderr).toContain('add "desirable: lower"');
});
