import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runCli } from '../support/cli.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { withKeys } from '../support/studies.ts';

describe('init', () => {
  it('writes a file that checks, and never overwrites one', async () => {
    const directory = createTempDirectory({ 'mine.persona': 'Mine' });
    expect((await runCli(directory, ['init', 'a/b', '--starter', 'Patient'])).status).toBe(0);
    expect((await runCli(directory, ['check', 'a'])).stdout).toContain('b.persona: ready to run');
    expect(await runCli(directory, ['init', 'mine'])).toMatchObject({ status: 2 });
    expect(readFileSync(join(directory, 'mine.persona'), 'utf8')).toBe('Mine');
  });
});

describe('check', () => {
  it('gives each error its location, as text and as JSON', async () => {
    const directory = createTempDirectory({
      'a.persona': withKeys('model: opneai/x', 'Hi {{age}}'),
    });
    const { status, stderr } = await runCli(directory, ['check', 'a.persona']);
    expect(status).toBe(2);
    expect(stderr).toMatch(/^a\.persona:2:8: error: Unknown provider "opneai"\. Did you mean/);
    const { valid, problems } = (await runCli(directory, ['check', '--json'])).json();
    expect(valid).toBe(false);
    expect(problems[1]).toMatchObject({ severity: 'error', line: 4, column: 6 });
  });
});

describe('render', () => {
  it('shows the chosen item beside the whole form', async () => {
    const directory = createTempDirectory({ 'a.persona': 'Be \x1b[2Jkind.' });
    const args = ['render', '--questionnaire', 'gad-7', '--item', '4'];
    const { prompts } = (await runCli(directory, [...args, '--json'])).json();
    expect(prompts.map(({ arm, call }) => [arm, call])).toEqual([
      ['GAD-7, naive', 4],
      ['GAD-7, informed', 1],
    ]);
    expect(prompts[0].messages[1].content).toContain('Trouble relaxing');
    expect((await runCli(directory, args)).stdout).toContain('system:\n  Be ␛[2Jkind.');
  });
});

describe('bad input', () => {
  it.each([
    [['rnu'], 'Did you mean run?'],
    [['run', 'a.persona', '--trials', '1e3'], 'Give a whole number'],
    [['run', 'a.persona', '--max-cost', 'lots'], 'Give an amount'],
    [['run', 'a.persona', '--controls', 'que'], 'Did you mean "cue"?'],
    [['run', 'a.persona', '--model', 'openai/x'], 'OPENAI_API_KEY'],
    [['run', 'a.persona', '--base-url', 'http://127.0.0.1:9'], "the server's own name"],
    [['run'], 'Name a file: a.persona, b.persona'],
    [['run', 'c.persona'], 'c.persona: error: There is no such file.'],
    [['render', 'a.persona', '--item', '40'], 'no item 40'],
    [['report', '.'], 'not a run directory'],
    [['report', 'a.persona'], 'no runs yet'],
  ])('%j exits with 2 and the cause', async (args, cause) => {
    const { status, stdout, stderr } = await runCli(
      createTempDirectory({ 'a.persona': 'A', 'b.persona': 'B' }),
      args,
    );
    expect(stderr).toContain(cause);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  });
});

it('takes a value that looks like a missing-value code as real with --valid', async () => {
  const rows = [1, 2, 3, 2, 1, 3, 2, 999].map((value, index) => `${value},${index % 3}`);
  const directory = createTempDirectory({ 't.csv': `human,predicted\n${rows.join('\n')}` });
  const args = ['score', 't.csv', '--human', 'human', '--predicted', 'predicted', '--json'];
  expect((await runCli(directory, args)).stderr).toContain('--valid human=999');
  expect((await runCli(directory, [...args, '--valid', 'human=999'])).json().n).toBe(8);
});
