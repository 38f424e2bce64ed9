/** Executes the guides' commands, as a shell reads them, on a copy of the examples. */
import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { listCodeBlocks } from '../support/pages.ts';
import { startServer } from '../support/server.ts';
import { getSharedPath, noShared } from '../support/shared.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { CAUSE, createSimulatedModel } from './support.ts';

const root = resolve(import.meta.dirname, '../..');
const TIMEOUT_MS = 180_000;

/** The installation's commands are left to the tests of the packages. */
const listCommands = (page) =>
  listCodeBlocks(page, 'sh')
    .flatMap((block) => block.replaceAll('\\\n', '').trim().split('\n'))
    .filter((command) => !command.startsWith('npm '));

const needsDownload = (command) => command.includes('popquorn.csv');

/** Returns each command's `status`, and its `output` with single spaces. */
async function runCommands(commands, files = {}) {
  const server = await startServer({ answer: createSimulatedModel(), record: false });
  onTestFinished(server.close);
  const cwd = createTempDirectory(files);
  cpSync(join(root, 'examples'), join(cwd, 'examples'), {
    recursive: true,
    filter: (path) => !path.includes('persona-runs'),
  });
  const env = {
    PATH: process.env.PATH,
    NODE: process.execPath,
    CLI: join(root, 'dist/cli.js'),
    OPENAI_BASE_URL: server.url,
    OPENAI_API_KEY: 'test',
    GITHUB_STEP_SUMMARY: 'summary.md',
  };
  const results = [];
  for (const command of commands) {
    const script = `persona() { "$NODE" "$CLI" "$@"; }; ${command}`;
    const result = await new Promise((resolve) =>
      execFile('sh', ['-c', script], { cwd, env }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, output: (stdout + stderr).replace(/\s+/g, ' ') }),
      ),
    );
    results.push(result);
  }
  const readFile = (path) => readFileSync(join(cwd, path), 'utf8');
  return { results, readFile, listFiles: (path) => readdirSync(join(cwd, path)).join() };
}

const toResult = (status, pattern = '') => ({ status, output: expect.stringMatching(pattern) });

test.each(readdirSync(join(root, 'docs/guides')))('%s has one picture', (name) => {
  const text = readFileSync(join(root, 'docs/guides', name), 'utf8');
  const pictures = Array.from(text.matchAll(/^!\[.*\]\((.*)\)\n\n_.*simulated model/gm));
  expect(pictures.map(([, path]) => existsSync(join(root, 'docs/guides', path)))).toEqual([true]);
});

test.each(['README.md', 'docs/guides/audit-a-prompt.md'])('%s quotes the clinic study', (page) => {
  const [study] = readFileSync(join(root, 'examples/clinic/clinic.persona'), 'utf8')
    .split('---\n')
    .slice(1);
  expect(parse(study)).toMatchObject(parse(listCodeBlocks(page, 'yaml')[0]));
});

test('audit a production prompt', { timeout: TIMEOUT_MS }, async () => {
  const { results, readFile } = await runCommands(listCommands('docs/guides/audit-a-prompt.md'));
  expect(results).toEqual([
    toResult(0, 'You are Maria, a 34-year-old teacher'),
    toResult(0, /about \$.*no model was called/),
    toResult(1, /✗ GAD-2: shift within 2.*✓ GAD-2: drift within 2/),
    toResult(0, /informed.*"utterance"/),
    toResult(0, 'What brings you in today'),
    toResult(1, 'Wrote runs/clinic.html'),
  ]);
  expect(readFile('runs/clinic.html')).toContain('clinic.persona');
});

test('find and fix a cause', { timeout: TIMEOUT_MS }, async () => {
  const { results, readFile } = await runCommands(listCommands('docs/guides/fix-a-cause.md'));
  expect(results).toEqual([
    toResult(0),
    toResult(1, '✗ GAD-7: shift within 2'),
    toResult(0, 'no model was called'),
    toResult(0, /think well of you\..* Confirmed/),
    toResult(1, 'Being told that it is assessed'),
    toResult(0, 'Wrote the fix'),
    toResult(0, /✓ GAD-7: shift within 2.*✓ GAD-7: score within/),
    toResult(0, `shrank.*- ${CAUSE}`),
  ]);
  expect(readFile('runs/patient.persona')).toBe(
    readFile('examples/eager-patient.persona').replace(`${CAUSE}\n`, ''),
  );
});

test('gate a prompt in CI', { timeout: TIMEOUT_MS }, async () => {
  const page = 'docs/guides/gate-in-ci.md';
  const { steps } = parse(listCodeBlocks(page, 'yaml')[0]).jobs.audit;
  const workflowCommands = steps.flatMap(({ run }) => /^npx --no (.*)/.exec(run)?.[1] ?? []);
  const { results, readFile, listFiles } = await runCommands(
    [...listCommands(page), ...workflowCommands],
    { 'prompts/patient.persona': listCodeBlocks(page, 'persona')[0] },
  );
  const passed = toResult(0, /✓ PHQ-9: shift within 2.*✓ PHQ-9: score within/);
  expect(results).toEqual([toResult(0), passed, passed]);
  expect(readFile('runs/junit.xml')).toContain('failures="0"');
  expect(readFile('summary.md')).toContain('shift within 2');
  expect(listFiles('runs')).toContain('report.html');
});

test('check a synthetic cohort or survey', { timeout: TIMEOUT_MS }, async () => {
  const { results, readFile } = await runCommands(listCommands('docs/guides/check-a-cohort.md'));
  expect(results).toEqual([
    toResult(0, /400 records.*✗ Means.*✗ Spread.*Subgroups.*Structure/),
    toResult(0, 'Wrote runs/cohort.csv'),
    toResult(1, /400 synthetic rows.*✗ Means.*✗ Spread/),
    toResult(0, /Never chosen.*Not sure/),
    toResult(0, 'Wrote runs/toplines.csv'),
    toResult(0, /Model only Humans only.*Corrected.*150 labelled, 450 unlabelled.*home: a suburb/),
  ]);
  expect(readFile('runs/corrected.csv')).toContain('Not sure');
});

test('reproduce the two papers', { timeout: TIMEOUT_MS }, async () => {
  const commands = listCommands('docs/guides/reproduce-the-papers.md');
  const { results, readFile, listFiles } = await runCommands(
    commands.filter((command) => !needsDownload(command)),
  );
  expect(results).toEqual([
    toResult(0, /6 of 6.*Bonferroni, 6 tests/),
    toResult(0, 'Wrote runs/table.csv'),
    toResult(0, /of disagreement.*of politeness.*of robustness.*of survey/),
  ]);
  expect(readFile('runs/table.csv').trim().split('\n')).toHaveLength(1 + 6);
  expect(readFile('runs/methods.md')).toContain('random member of the public');
  expect(listFiles('runs/figures')).toMatch(/gad-7.*scores/);
});

test.skipIf(noShared)('reproduce Table 1 on POPQUORN', { timeout: TIMEOUT_MS }, async () => {
  const { results } = await runCommands(
    listCommands('docs/guides/reproduce-the-papers.md').filter(needsDownload),
    { 'popquorn.csv': readFileSync(getSharedPath('data', 'popquorn-offensiveness.csv')) },
  );
  expect(results).toEqual([toResult(0, /Marginal R².* 0\.029 .* 0\.319 .* 0\.022 /)]);
});
