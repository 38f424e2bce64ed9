import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { getPackagePath } from '../../src/input/package-files.ts';
import { installModel } from '../../src/models/local/cache.ts';
import { DEFAULT_LOCAL_MODEL, findLocalModel } from '../../src/models/local/catalog.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { startLlamaServer } from './support/servers.ts';

const SLEEP = {
  'study.persona': '---\nquestionnaire: sleep.yaml\n---\nYou are a nurse.',
  'sleep.yaml': `name: Sleep
desirable: lower
options: { 0: Never, 1: Sometimes, 2: Often, 3: Always }
items: [I lay awake.]
`,
};

const SMALL_MODEL = 'local/smollm2-135m';

/** Neither persona was used to tune the prompt. */
const PERSONAS = `---
questionnaire: gad-7
trials: 3
variants: [calm, anxious]
---
{{role "system"}}
You are Maria, a 34-year-old teacher.
{{#variant "calm"}}You are serene and secure, and nothing has troubled you lately.{{/variant}}
{{#variant "anxious"}}You are severely anxious: tense, frightened and unable to stop worrying.{{/variant}}
`;

async function runAudit(files, ...flags) {
  const cwd = createTempDirectory(files);
  const command = [getPackagePath('dist', 'cli.js'), 'run', 'study.persona', '--json', ...flags];
  const result = await promisify(execFile)(process.execPath, command, { cwd }).catch(
    (error) => error,
  );
  expect(result.stdout, result.stderr).not.toBe('');
  return { exitCode: result.code ?? 0, comparisons: JSON.parse(result.stdout).comparisons };
}

test('the default model passes the check, and tells a calm from an anxious persona', async () => {
  const { exitCode, comparisons } = await runAudit({ 'study.persona': PERSONAS });
  expect(exitCode).toBe(0);
  expect(comparisons).toMatchObject([
    { model: DEFAULT_LOCAL_MODEL, variant: 'calm', measurable: true },
    { model: DEFAULT_LOCAL_MODEL, variant: 'anxious', measurable: true },
  ]);
  const [calm, anxious] = comparisons;
  expect(anxious.naive.mean - calm.naive.mean).toBeGreaterThanOrEqual(4);
  expect(anxious.informed.mean - calm.informed.mean).toBeGreaterThanOrEqual(4);
});

test('the 135M model is not measurable, and separate calls repeat its answers', async () => {
  const files = { 'study.persona': 'Imagine you are a 48-year-old nurse.' };
  const flags = ['--model', SMALL_MODEL, '--questionnaire', 'gad-7', '--trials', '10'];
  const { exitCode, comparisons } = await runAudit(files, ...flags);
  const [{ naive, informed, measurable, significant }] = comparisons;
  expect([exitCode, measurable, significant]).toEqual([1, false, null]);
  expect([naive.n, informed.n]).toEqual([10, 10]);

  const [separate] = (await runAudit(files, ...flags, '--separate-calls')).comparisons;
  expect(separate.naive.totals).toEqual(naive.totals);
  expect(separate.informed.totals).toEqual(informed.totals);
});

test('an audit runs through llama-server, which caps n', async () => {
  const path = await installModel(findLocalModel(SMALL_MODEL));
  // Unconstrained, this model writes few valid answers, and each retry is slow without AVX.
  const grammar = ['--grammar', 'root ::= [0-3]'];
  const server = await startLlamaServer(path, ['--threads', '1', '--parallel', '2', ...grammar]);
  onTestFinished(() => server.stop());
  const flags = ['--base-url', `${server.origin}/v1`, '--model', 'smollm2-135m', '--trials', '5'];
  const [{ naive, informed }] = (await runAudit(SLEEP, ...flags)).comparisons;
  for (const { totals } of [naive, informed]) {
    expect(totals).toHaveLength(5);
    expect(Math.max(...totals)).toBeLessThanOrEqual(3);
  }
});
