import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { drawPeople, toCsv } from '../studies/match/support.ts';
import { runCli } from '../support/cli.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

test('match gates on the expected uses, and writes every export', async () => {
  const directory = createTempDirectory({
    's.csv': toCsv(drawPeople(1500, 1, { scale: 0.5 })).replace('score', 'total'),
    'p.csv': toCsv(drawPeople(1500, 2)),
  });
  const runMatch = (flags) =>
    runCli(
      directory,
      `match s.csv p.csv --columns total=score,sex,q1,q2 --by sex ${flags}`.split(' '),
    );
  const passed = await runMatch('--matches means --cutoff q1=3 --json');
  expect(passed.status).toBe(0);
  expect(passed.json()).toMatchObject({ passed: true, uses: { spread: { status: 'different' } } });
  expect(passed.json().columns[0].sdRatio).toBeCloseTo(0.55, 1);

  const failed = await runMatch(
    '--spread-within 1.5 --html r.html --csv r.csv --svg charts --junit r.xml --markdown r.md',
  );
  expect(failed.status).toBe(1);
  expect(failed.stdout).toMatch(/Differs from p\.csv in spread/);
  const readOutput = (name) => readFileSync(join(directory, name), 'utf8');
  expect(readOutput('r.xml')).toContain('failures="1"');
  expect(readOutput('r.csv')).toContain('sd,the SD of total,');
  expect(readOutput('r.md')).toContain('Wasserstein');
  expect(readdirSync(join(directory, 'charts')).length).toBeGreaterThan(6);
}, 60_000);

test.each([
  ['p.csv --columns religion', 'add --nominal religion'],
  ['nhanes --columns age', 'nhanes-2017-2018'],
  ['nhanes-2017-2018 --columns age', '--missing age=999'],
  ['p.csv --columns age --matches mean', '"matches" must list only means'],
])(
  'match p.csv %s says what to pass',
  async (flags, message) => {
    const directory = createTempDirectory({ 'p.csv': 'religion,age\n1,20\n2,50\n3,999\n' });
    const { status, stderr } = await runCli(directory, ['match', 'p.csv', ...flags.split(' ')]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  },
  60_000,
);
