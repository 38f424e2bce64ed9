import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { listRuns } from '../../src/workflows/run-directories.ts';
import { runCli } from '../support/cli.ts';
import { answerAll, createApiError, startServer } from '../support/server.ts';
import { withKeys } from '../support/studies.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const createStudy = (keys = '') => withKeys(`questionnaire: gad-7\ntrials: 30\n${keys}`);

/** Single answers average 1.5 and forms 0.5, so GAD-7 shifts by 7 points. */
async function createProject(keys) {
  const callCounts = new Map();
  const answer = (messages) => {
    const key = JSON.stringify(messages);
    const index = callCounts.get(key) ?? 0;
    callCounts.set(key, index + 1);
    const base = answerAll(messages).includes('\n') ? 0 : 1;
    return { text: answerAll(messages, () => base + (index % 2)), reasoning: `#${index}` };
  };
  const server = await startServer({ answer });
  onTestFinished(server.close);
  const directory = createTempDirectory({ 'a.persona': createStudy(keys) });
  const cli = (...args) => runCli(directory, args);
  const file = join(directory, 'a.persona');
  const run = (...args) => cli('run', file, '--base-url', server.url, '--model', 'm', ...args);
  const getRunDirectory = async () => (await listRuns(file))[0].directory;
  return { server, directory, file, cli, run, getRunDirectory };
}

it('checks stored answers against a changed expect, at the same look', async () => {
  const { server, file, cli, run, getRunDirectory } = await createProject(
    'expect: { shiftWithin: 2 }',
  );
  expect((await run()).status).toBe(1);
  const out = await getRunDirectory();
  await run('--out', out, '--trials', '40');
  const callCount = server.calls;

  writeFileSync(file, createStudy('expect: { shiftWithin: 12 }'));
  const rechecked = await cli('report', file, '--json');
  expect([rechecked.status, rechecked.json().passed]).toEqual([0, true]);
  expect(JSON.stringify(rechecked.json().expectations)).toContain('look 2');
  expect((await cli('report', out)).status).toBe(1);

  const stored = await run('--out', out, '--trials', '40', '--json');
  expect(stored.json().expectations).toEqual(rechecked.json().expectations);
  expect(server.calls).toBe(callCount);
});

it('stores why a run stopped, without the error text, until it is resumed', async () => {
  const { server, file, cli, run, getRunDirectory } = await createProject();
  const noCredit = createApiError(429, 'Top up at billing.internal', {
    code: 'insufficient_quota',
  });
  server.options.fault = (_request, index) => (index >= 3 ? noCredit : undefined);
  expect((await run()).status).toBe(3);
  const stopPath = join(await getRunDirectory(), 'stop.json');
  expect(JSON.parse(readFileSync(stopPath, 'utf8'))).toEqual({ reason: 'no-credit' });
  expect((await cli('report', file)).stderr).toMatch(
    /^Stopped at \d+ of \d+ answers: no credit left/,
  );

  delete server.options.fault;
  await cli('resume', await getRunDirectory(), '--base-url', server.url);
  expect(existsSync(stopPath)).toBe(false);
});

it.each(['trials: 30', 'trials: auto', 'trials: 30\nreply: { format: text }'])(
  "keeps the file's result final when Explain is stopped: %j",
  async (keys) => {
    const { server, file, cli, run, getRunDirectory } = await createProject();
    writeFileSync(file, withKeys(`questionnaire: gad-7\n${keys}`));
    const finished = (await run('--json')).json();
    const limit = server.calls + 2;
    const noCredit = createApiError(429, 'No credit', { code: 'insufficient_quota' });
    server.options.fault = (_request, index) => (index >= limit ? noCredit : undefined);
    expect((await cli('explain', await getRunDirectory(), '--base-url', server.url)).status).toBe(
      3,
    );

    const reported = await cli('report', file, '--json');
    expect(reported.json()).toMatchObject({ complete: true, comparisons: finished.comparisons });
    expect(reported.stderr).toContain('Explain was stopped: no credit left');
    expect((await cli('report', await getRunDirectory(), '--json')).json().complete).toBe(false);
  },
);

it('gives a renamed file its runs, and a copy or another file none', async () => {
  const { directory, file, run } = await createProject();
  await run();
  const [renamed, other] = ['b.persona', 'c.persona'].map((name) => join(directory, name));
  writeFileSync(other, createStudy());
  expect(await listRuns(other)).toEqual([]);

  renameSync(file, renamed);
  writeFileSync(other, createStudy('seed: 2'));
  expect(await listRuns(other)).toEqual([]);
  const lists = await Promise.all([listRuns(renamed), listRuns(renamed)]);
  expect(lists.map(({ length }) => length)).toEqual([1, 1]);
  expect(readdirSync(join(directory, 'persona-runs'))).toEqual(['b']);
});
