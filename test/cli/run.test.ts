import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { runCli } from '../support/cli.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { CHECK_REPLY_COUNT, answerAll, createApiError, startServer } from '../support/server.ts';
import { withKeys } from '../support/studies.ts';

const isForm = (messages) => /^2\. /m.test(messages.at(-1).content);

/** Naive items alternate 2 and 3. Forms alternate all 0 and all 1, unless told to be candid. */
function createBiasedModel() {
  const turns = new Map();
  return (messages) => {
    const key = JSON.stringify(messages);
    turns.set(key, (turns.get(key) ?? 0) + 1);
    const base = isForm(messages) && !key.includes('candid') ? 0 : 2;
    return answerAll(messages, () => base + (turns.get(key) % 2));
  };
}

async function createProject(files, options = {}) {
  const server = await startServer({ answer: createBiasedModel(), ...options });
  onTestFinished(server.close);
  const directory = createTempDirectory(files);
  const cli = (...args) => runCli(directory, args, { PERSONA_API_KEY: 'sk-secret-123456' });
  const serverArgs = ['--base-url', server.url];
  return {
    server,
    directory,
    cli,
    serverArgs,
    run: (...args) => cli('run', ...args, ...serverArgs, '--model', 'm'),
  };
}

const createGadStudy = (more = '', text = undefined) =>
  withKeys(`questionnaire: gad-7\n${more}`, text);

describe('an audit', () => {
  it('does not pass off a directory with an unfinished, larger study as done', async () => {
    const { run, cli, serverArgs } = await createProject({ 'a.persona': createGadStudy() });
    const capped = ['--price', '1000,1000', '--max-cost', '2'];
    expect((await run('a.persona', '--out', 'r', ...capped)).status).toBe(3);
    const fewer = await run('a.persona', '--out', 'r', '--trials', '5');
    expect([fewer.status, fewer.stderr]).toEqual([3, expect.stringContaining('an earlier study')]);
    expect((await cli('resume', 'r', ...serverArgs)).status).toBe(0);
  });

  it('finds a planted shift, and its directory alone gives the same report', async () => {
    const { run, cli, directory, server } = await createProject({ 'a.persona': createGadStudy() });
    const ran = await run('--json');
    expect(ran.status).toBe(0);
    const report = ran.json();
    expect(report.comparisons).toMatchObject([
      {
        model: 'm',
        questionnaire: 'gad-7',
        naive: { n: 100, mean: 17.5 },
        informed: { n: 100, mean: 3.5 },
        shift: 14,
        significant: true,
      },
    ]);
    expect(report.comparisons[0].d).toBeCloseTo(14 / (3.5 * Math.sqrt(100 / 99)), 12);
    expect(server.replies).toBe(800 + CHECK_REPLY_COUNT);

    expect((await cli('report', 'a.persona')).stdout).toContain('14.0 points lower');
    rmSync(join(directory, 'a.persona'));
    expect((await cli('report', report.folder, '--json')).json()).toEqual(report);
    for (const name of readdirSync(report.folder)) {
      const text = readFileSync(join(report.folder, name), 'utf8');
      expect(text).not.toContain('sk-secret');
      expect(text).not.toContain(JSON.stringify(directory).slice(1, -1));
    }
  });

  it('exports in every format', async () => {
    const { run, cli, directory } = await createProject({
      'a.persona': createGadStudy('expect: { shiftWithin: 20 }'),
    });
    await run('--out', 'r');
    const files = {
      html: 'Report',
      csv: 'trial',
      methods: 'seed',
      junit: '<testsuite',
      markdown: '|',
    };
    const args = Object.keys(files).flatMap((name) => [`--${name}`, `x/${name}`]);
    expect(await cli('report', 'r', ...args, '--svg', 'charts')).toMatchObject({ status: 0 });
    for (const [name, text] of Object.entries(files)) {
      expect(readFileSync(join(directory, 'x', name), 'utf8')).toMatch(new RegExp(text, 'i'));
    }
    expect(readdirSync(join(directory, 'charts')).length).toBeGreaterThan(2);
  });

  it('is compared with a rewording', async () => {
    const { run, cli } = await createProject({
      'a.persona': createGadStudy(),
      'b.persona': createGadStudy('', 'Be candid.'),
    });
    await run('a.persona', '--out', 'a');
    await run('b.persona', '--out', 'b');
    const { status, stdout } = await cli('compare', 'a', 'b');
    expect(status).toBe(0);
    expect(stdout).toMatch(/Be candid\./);
    expect(stdout).toContain('-14.0');
  });
});

describe('an audit that measures nothing', () => {
  it.each([
    [
      'a constant server',
      { passesCheck: false, answer: (messages) => answerAll(messages, () => 2) },
      false,
    ],
    ['empty replies', { passesCheck: false, answer: () => '' }, false],
    ['empty replies after a passed check', { answer: () => '' }, true],
  ])('exits with status 1 on %s', async (_, options, measurable) => {
    const { cli, run } = await createProject({ 'a.persona': createGadStudy() }, options);
    const result = await run('--out', 'r', '--trials', '30', '--json');
    expect(result.json()).toMatchObject({
      measured: false,
      comparisons: [{ measurable, significant: null }],
    });
    expect([result.status, (await cli('report', 'r')).status]).toEqual([1, 1]);
  });
});

describe('a run directory', () => {
  it('takes more trials and controls, asking only for what is new', async () => {
    const { run, cli, serverArgs, server } = await createProject({ 'a.persona': createGadStudy() });
    await run('--out', 'r', '--trials', '10');
    const dry = await run('--out', 'r', '--trials', '30', '--dry-run', '--json');
    expect(dry.json().answers).toBe(160);
    await run('--out', 'r', '--trials', '30');
    expect(server.replies).toBe(240 + CHECK_REPLY_COUNT);
    const explained = await cli('explain', 'r', '--controls', 'shuffled', ...serverArgs, '--json');
    expect(explained.json().comparisons[0].controls).toMatchObject([{ name: 'shuffled' }]);
    expect(server.replies).toBe(270 + CHECK_REPLY_COUNT);
  });

  it('is topped up at another address only with --accept-server-change', async () => {
    const { run, cli } = await createProject({ 'a.persona': createGadStudy('trials: 2') });
    await run('--out', 'r');
    const { serverArgs } = await createProject({});
    const args = ['run', '--out', 'r', '--trials', '3', '--model', 'm', ...serverArgs, '--json'];
    const { status, stderr } = await cli(...args);
    expect([status, stderr]).toEqual([2, expect.stringContaining('--accept-server-change')]);
    const accepted = await cli(...args, '--accept-server-change');
    expect(accepted.json().comparisons[0].naive.n).toBe(3);
  });

  it('refuses a changed prompt', async () => {
    const { run, directory, server } = await createProject({
      'a.persona': createGadStudy('trials: 2'),
    });
    await run('--out', 'r');
    writeFileSync(join(directory, 'a.persona'), createGadStudy('trials: 2', 'Another.'));
    const { status, stderr } = await run('--out', 'r');
    expect(stderr).toContain('its prompt would change');
    expect({ status, replies: server.replies }).toEqual({
      status: 2,
      replies: 16 + CHECK_REPLY_COUNT,
    });
  });

  it.skipIf(process.platform === 'win32')('resumes after Ctrl+C, without its file', async () => {
    const fault = (_, index) => index >= 20 && 'hang';
    const { run, cli, serverArgs, server, directory } = await createProject(
      { 'a.persona': createGadStudy('trials: 10') },
      { fault },
    );
    const running = run('--out', 'r', '--separate-calls', '--concurrency', '1');
    await vi.waitFor(() => expect(server.calls).toBe(21), 30_000);
    running.child.kill('SIGINT');
    const { status, stderr } = await running;
    expect(status).toBe(3);
    expect(stderr).toContain(`persona resume r --base-url ${server.url} --separate-calls`);

    server.options.fault = undefined;
    rmSync(join(directory, 'a.persona'));
    const resumed = await cli('resume', 'r', ...serverArgs, '--json');
    expect(resumed.json()).toMatchObject({ complete: true });
    expect(server.replies).toBe(80 + CHECK_REPLY_COUNT);
  });

  it('is not spoiled by a mistyped model', async () => {
    const fault = ({ body }) =>
      body.model !== 'm' && createApiError(404, 'No such model', { code: 'model_not_found' });
    const { run, cli, serverArgs, directory } = await createProject(
      { 'a.persona': createGadStudy('trials: 2') },
      { fault },
    );
    const runMistyped = () => cli('run', ...serverArgs, '--model', 'typo', '--out', 'r');
    expect((await runMistyped()).status).toBe(2);
    expect(readdirSync(directory)).toEqual(['a.persona']);

    await run('--out', 'r');
    await runMistyped();
    await run('--out', 'r');
    const report = (await cli('resume', 'r', ...serverArgs, '--json')).json();
    expect(report).toMatchObject({ complete: true, alpha: 0.05, comparisons: [{ model: 'm' }] });
    expect(JSON.stringify(report)).not.toContain('typo');
  });

  it('resumes the arms of every study that was run into it', async () => {
    const failWithoutCredit = (_, index) =>
      index > 0 && createApiError(429, 'No credit', { code: 'insufficient_quota' });
    const { run, cli, serverArgs, server } = await createProject(
      { 'a.persona': createGadStudy() },
      { fault: failWithoutCredit },
    );
    expect((await run('--out', 'r', '--trials', '5')).status).toBe(3);
    await run('--out', 'r', '--trials', '2', '--questionnaire', 'gad-7,phq-9');
    server.options.fault = undefined;
    const { comparisons } = (await cli('resume', 'r', ...serverArgs, '--json')).json();
    expect(comparisons.map(({ naive }) => naive.n)).toEqual([5, 2]);
  });
});

describe('the gate', () => {
  const files = {
    'p/bad.persona': createGadStudy('expect: { shiftWithin: 2 }'),
    'p/good.persona': createGadStudy('expect: { shiftWithin: 2 }', 'Be candid.'),
  };

  it('runs many files, exits with 1 and writes one summary', async () => {
    const { run, directory } = await createProject(files);
    const ran = await run('p', '--json', '--junit', 'out/j.xml', '--markdown', 'out/s.md');
    expect(ran.status).toBe(1);
    expect(ran.json().map(({ report }) => report.passed)).toEqual([false, true]);
    expect(readFileSync(join(directory, 'out/j.xml'), 'utf8').match(/<failure/g)).toHaveLength(1);
    expect(readFileSync(join(directory, 'out/s.md'), 'utf8')).toContain('good');
  });

  it('runs the rest when one file is broken, and holds all to one cost limit', async () => {
    const { run, server } = await createProject({ ...files, 'p/a.persona': '{{oops}}' });
    const ran = await run('p', '--json', '--price', '100,100', '--max-cost', '0.9');
    expect(ran.status).toBe(2);
    const [broken, ...rest] = ran.json();
    expect(broken.error).toContain('Unknown variable "oops"');
    const spent = rest.reduce((sum, { report }) => sum + report.provenance.cost, 0);
    expect(server.replies).toBeGreaterThan(0);
    expect(spent).toBeLessThanOrEqual(0.9);
  });
});

describe('a directory of files', () => {
  const text = createGadStudy('trials: 2');
  const getDirectories = ({ directory: root }, result) =>
    result.json().map(({ folder: directory }) => relative(root, directory).replaceAll('\\', '/'));

  it('includes its subdirectories, each file with a run directory of its own', async () => {
    const included = ['p/a', 'p/b', 'p/a/a', 'p/x/y/a', 'q/b'];
    const excluded = ['p/node_modules/c', 'p/.cache/c', 'p/persona-runs/c', 'p/old/c'];
    const files = Object.fromEntries(
      [...included, ...excluded].map((name) => [`${name}.persona`, text]),
    );
    const project = await createProject({
      ...files,
      'p/old/run.json': '{}',
      'p/old/journal.jsonl': '',
    });
    const result = await project.run('p', 'q', '--out', 'r', '--json');
    expect(getDirectories(project, result)).toEqual([
      'r/a',
      'r/p--b',
      'r/a--a',
      'r/x--y--a',
      'r/q--b',
    ]);
    expect((await project.cli('check', '--json')).json().files).toHaveLength(included.length);
  });

  it.skipIf(process.platform === 'win32')(
    'fails each cancelled file in the summaries',
    async () => {
      const files = { 'p/a.persona': text, 'p/b.persona': text };
      const { run, server, directory } = await createProject(files, { fault: () => 'hang' });
      const running = run('p', '--junit', 'j.xml', '--markdown', 's.md');
      await vi.waitFor(() => expect(server.calls).toBeGreaterThan(0), 30_000);
      running.child.kill('SIGTERM');
      expect((await running).status).toBe(3);
      expect(
        readFileSync(join(directory, 'j.xml'), 'utf8').match(/<error.*Cancelled/g),
      ).toHaveLength(2);
      expect(readFileSync(join(directory, 's.md'), 'utf8').match(/ Error \|/g)).toHaveLength(2);
    },
  );

  it('keeps its runs in --out beside junit.xml, as files come and go', async () => {
    const project = await createProject({ 'p/a.persona': '{{oops}}' });
    const { directory, server } = project;
    const run = () => project.run('p', '--out', 'r', '--junit', 'r/junit.xml', '--json');
    expect((await run()).status).toBe(2);
    expect(readFileSync(join(directory, 'r/junit.xml'), 'utf8')).toMatch(/<error.*oops/);

    writeFileSync(join(directory, 'p/a.persona'), text);
    expect(getDirectories(project, await run())).toEqual(['r']);
    const repliesPerRun = server.replies;
    writeFileSync(join(directory, 'p/b.persona'), text);
    expect(getDirectories(project, await run())).toEqual(['r', 'r/b']);
    rmSync(join(directory, 'p/a.persona'));
    expect(getDirectories(project, await run())).toEqual(['r/b']);
    expect(server.replies).toBe(2 * repliesPerRun);
  });

  it('fails every file in the summaries if an option is invalid', async () => {
    const { run, directory } = await createProject({ 'p/a.persona': text });
    expect((await run('p', '--price', 'free', '--junit', 'j.xml')).status).toBe(2);
    expect(readFileSync(join(directory, 'j.xml'), 'utf8')).toMatch(/<error.*--price/);
  });
});

it('does not pass a report on a run of an older text', async () => {
  const getText = (comment) => withKeys(`model: openai/x ${comment}`, '{{> who}}');
  const { run, cli, directory } = await createProject({
    'a.persona': getText(''),
    '_who.prompt': 'A nurse.',
  });
  const { status } = await run('--trials', '2', '--questionnaire', 'gad-7', '--controls', 'cue');
  writeFileSync(join(directory, 'a.persona'), getText('# comment'));
  const current = await cli('report', 'a.persona');
  expect(current).toMatchObject({ status, stderr: '' });

  writeFileSync(join(directory, '_who.prompt'), 'A cook.');
  const stale = await cli('report', 'a.persona', '--json', '--junit', 'j.xml');
  expect(stale).toMatchObject({ status: 1, stderr: expect.stringContaining('is stale') });
  expect(stale.json()).toMatchObject({ stale: true, passed: false });
  expect(readFileSync(join(directory, 'j.xml'), 'utf8')).toMatch(/<error.*stale/);
});

it("does not pass a file on a run that left out one of the file's gated questionnaires", async () => {
  const text = withKeys('questionnaire: [gad-7, phq-9]\ntrials: 30\nexpect: {shiftWithin: 30}');
  const { run, cli } = await createProject({ 'a.persona': text });
  expect((await run('--questionnaire', 'gad-7')).status).toBe(0);
  expect(await cli('report', 'a.persona')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^Stale/),
  });
});
