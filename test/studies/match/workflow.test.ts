import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { matchPeople } from '../../../src/workflows/match.ts';
import { runCli } from '../../support/cli.ts';
import { startServer } from '../../support/server.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { drawPeople, toCsv } from './support.ts';

function matchTables(synthetic, people, options) {
  const directory = createTempDirectory({ 's.csv': toCsv(synthetic), 'p.csv': toCsv(people) });
  return matchPeople(join(directory, 's.csv'), join(directory, 'p.csv'), options);
}

describe('tables', () => {
  const [synthetic, people] = [drawPeople(1500, 1), drawPeople(1500, 2)];

  test('codes against labels are refused until `labels` pairs them', async () => {
    const coded = synthetic.map((row) => ({ ...row, sex: row.sex === 'Male' ? 1 : 2 }));
    for (const options of [{ columns: ['sex'] }, { columns: ['score'], by: ['sex'] }])
      await expect(matchTables(coded, people, options)).rejects.toThrow('cannot be compared');
    const options = { columns: ['sex', 'score'], by: ['sex'], nominal: ['sex'] };
    const paired = await matchTables(coded, people, { ...options, labels: ['male=1', 'female=2'] });
    const plain = await matchTables(synthetic, people, options);
    expect([paired.columns, paired.subgroups]).toEqual([plain.columns, plain.subgroups]);
  });

  test('a missing column names the table that lacks it', async () => {
    const error = await matchTables(synthetic, people, { columns: ['score=total'] }).catch(
      (e) => e,
    );
    expect(error.problems[0].place.file).toMatch(/p\.csv$/);
  });

  test('a column that is constant in both has the same spread', async () => {
    const rows = synthetic.map(({ score }) => ({ score, wave: 5 }));
    const { uses } = await matchTables(rows, rows, { columns: ['score', 'wave'] });
    expect(uses.spread.status).toBe('equivalent');
  });

  test('a column with far more empty cells than the reference has cannot pass', async () => {
    const clearScores = (rows) =>
      rows.map((row, index) => (index % 3 ? row : { ...row, score: '' }));
    const options = { columns: ['score'], matches: ['means'] };
    const sparse = await matchTables(clearScores(synthetic), people, options);
    expect(sparse.uses.means).toMatchObject({ status: 'inconclusive', sparseColumns: ['score'] });
    expect(sparse.expectations[0].message).toContain('too many have none in score');
    const alike = await matchTables(clearScores(synthetic), clearScores(people), options);
    expect([sparse.passed, alike.passed]).toEqual([false, true]);
  });
});

describe('against NHANES', () => {
  function matchTotals(getTotal, options) {
    const rows = Array.from({ length: 40 }, (_, row) => ({
      phq9_total: getTotal(row),
      phq9: row % 2,
      w: 1,
    }));
    const path = join(createTempDirectory({ 's.csv': toCsv(rows) }), 's.csv');
    return matchPeople(path, 'nhanes-2017-2018', { columns: ['phq9_total'], ...options });
  }

  test('40 rows with two fifths of the SD differ in spread', async () => {
    const { uses } = await matchTotals((row) => row % 6);
    expect(uses.spread.furthest[0]).toMatchObject({ figure: 'sd', status: 'different' });
  });

  test('phq9 beside phq9_total is the ninth item', async () => {
    const { columns } = await matchTotals((row) => row % 6, { columns: ['phq9_total', 'phq9'] });
    expect(columns.map(({ referenceName }) => referenceName)).toEqual(['phq9_total', 'phq9']);
  });

  test('a correlation that rests on one row with a rare symptom decides nothing', async () => {
    const rows = Array.from({ length: 60 }, (_, row) => ({
      phq9_total: row % 9,
      phq9: Number(row === 3),
    }));
    const path = join(createTempDirectory({ 's.csv': toCsv(rows) }), 's.csv');
    const { structure } = await matchPeople(path, 'nhanes-2017-2018', {
      columns: ['phq9_total', 'phq9'],
    });
    expect(structure.correlations[0].status).toBe('inconclusive');
  });

  test('an interval outside the margin that decides nothing says why', async () => {
    const { expectations } = await matchTotals((row) => [0, 0, 0, 1, 1, 2, 3, 4, 6, 8][row % 10], {
      matches: ['spread'],
    });
    expect(expectations[0].message).toContain('so few real rows could be as far off');
  });

  test.each([
    [{ weight: 'w' }, '--synthetic-weight'],
    [{ nominal: ['phq9_total'] }, '--nominal cannot apply'],
  ])('%j is refused, not ignored', (options, message) =>
    expect(matchTotals((row) => row % 6, options)).rejects.toThrow(message),
  );
});

test("a survey's run gives people's words its own scores, and fails on lost answers", async () => {
  const words = ['Very happy', 'Pretty happy', 'Not too happy'];
  const rows = Array.from({ length: 600 }, (_, row) => {
    const option = [0, 0, 0, 1, 1, 2][row % 6];
    return { kind: `k${option}`, group: `g${row % 11}`, happy: words[option] };
  });
  const server = await startServer({
    logprobs: false,
    answer(messages, { model }) {
      const prompt = messages.map(({ content }) => content).join();
      if (model === 'lossy' && prompt.includes('g0')) return 'I would rather not say.';
      return 'ABC'[/k(\d)/.exec(prompt)?.[1] ?? 0];
    },
  });
  onTestFinished(server.close);
  const directory = createTempDirectory({
    'p.csv': toCsv(rows),
    's.persona': `---
dataset: { file: p.csv, questions: { happy: Are you happy? }, persona: [kind, group] }
options: [${words}]
---
{{#persona}}You are {{kind}} in {{group}}.{{/persona}} {{question}}
{{> choices}}`,
  });
  const matchRun = async (model, options = {}) => {
    await runCli(
      directory,
      `run s.persona --model ${model} --base-url ${server.url} --out ${model}`.split(' '),
    );
    return matchPeople(join(directory, model), join(directory, 'p.csv'), {
      columns: ['happy'],
      ...options,
    });
  };
  for (const options of [{}, { labels: words.toReversed() }]) {
    const { columns, uses } = await matchRun('exact', options);
    expect(columns[0].reference.mean).toBeCloseTo(5 / 3, 9);
    expect(columns[0].meanDifference).toBeCloseTo(0, 9);
    expect(uses.means.status).toBe('equivalent');
  }
  expect((await matchRun('lossy')).uses.means.sparseColumns).toEqual(['happy']);
}, 120_000);
