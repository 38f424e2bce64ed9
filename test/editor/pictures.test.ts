/**
 * Takes the manual's pictures into test-results/. To replace those in media/:
 * UPDATE_PICTURES=1 npm run test:editor:quick -- test/editor/pictures.test.ts
 */
import { cp, readdir, readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test as testWithoutEditor } from 'vitest';
import { CAUSE, createSimulatedModel } from '../guides/support.ts';
import { runCli } from '../support/cli.ts';
import { listCodeBlocks } from '../support/pages.ts';
import { startServer } from '../support/server.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { PersonaEditor } from './support/persona-editor.ts';
import {
  clickLens,
  expectText,
  getCodeLens,
  getTestRow,
  startPlantedServer,
} from './support/runs.ts';
import { test } from './support/test.ts';

const OUTPUT_DIRECTORY = process.env.UPDATE_PICTURES ? 'media' : 'test-results';
const MODEL = 'vllm/simulated';

/** Crops the title bar and the status bar, which name the test's workspace. */
async function savePicture(code, name) {
  await code.command('notifications.clearAll');
  const { width } = code.page.viewportSize();
  const { y, height } = await code.page.locator('.part.editor').boundingBox();
  const path = join(OUTPUT_DIRECTORY, name);
  await code.page.screenshot({ path, clip: { x: 0, y, width, height } });
}

async function prepareWindow(code, height, width = 1280) {
  await code.setTheme('light');
  await code.page.setViewportSize({ width, height });
  await code.command('workbench.action.closeSidebar');
  onTestFinished(() => code.command('workbench.view.explorer'));
  for (const [key, value] of [
    ['editor.minimap.enabled', false],
    ['editor.wordWrap', 'on'],
  ]) {
    await code.configure(key, value);
    onTestFinished(() => code.configure(key, undefined));
  }
  await startPlantedServer(code, { answer: createSimulatedModel(), models: ['simulated'] });
}

async function waitForResults(code, pattern) {
  const readPanel = async () => (await code.webview('results')).locator('body').innerText();
  await expect.poll(readPanel, { timeout: 90_000 }).toMatch(pattern);
  return code.webview('results');
}

test('the recorded run of the built-in model', async ({ code }) => {
  await prepareWindow(code, 900, 1400);
  await cp('examples/public.persona', code.path('public.persona'));
  await cp('examples/recorded', code.path('persona-runs/public/2027-01-08T11-44-00-000Z-0000'), {
    recursive: true,
  });
  await code.command('personaLab.refreshRuns');
  await code.open('public.persona');
  await new PersonaEditor(await code.webview('editor')).expectText('member of the public');
  await code.runOnFile('personaLab.showResults', 'public.persona');
  await waitForResults(code, /local\/smollm2-1\.7b[^]*Shift/);
  await savePicture(code, 'screenshot.png');
});

test('the audit of the clinic example', async ({ code }) => {
  await prepareWindow(code, 640);
  await cp('examples/clinic', code.workspace, { recursive: true });
  const study = await readFile('examples/clinic/clinic.persona', 'utf8');
  await code.write({
    'clinic.persona': study.replace(/local\/.*/, MODEL).replace(/trials: \d+/, 'trials: 40'),
  });
  await code.command('personaLab.refreshRuns');
  await code.open('patient.py');
  await clickLens(code, 'Run');
  await waitForResults(code, /fails its gate[^]*Find the cause/);
  await expectText(getCodeLens(code), 'Gate failed');
  await savePicture(code, 'guides/audit-a-prompt.png');
});

test('a confirmed cause', async ({ code }) => {
  await prepareWindow(code, 600);
  const study = await readFile('examples/eager-patient.persona', 'utf8');
  await code.write({ 'patient.persona': study.replace(/#.*/, `model: ${MODEL}`) });
  await code.open('patient.persona', 'default');
  await clickLens(code, 'Run');
  const audit = await waitForResults(code, /fails its gate[^]*Find the cause/);
  await audit.getByRole('button', { name: 'Find the cause' }).first().click();
  await waitForResults(code, new RegExp(`${CAUSE}[^]*Confirmed[^]*Empty persona`));
  await code.page.locator('.squiggly-info').first().waitFor();
  await expectText(getCodeLens(code), 'Gate failed');
  await savePicture(code, 'guides/fix-a-cause.png');
});

test('a passed gate in the Testing view', async ({ code }) => {
  await prepareWindow(code, 600);
  const [study] = listCodeBlocks('docs/guides/gate-in-ci.md', 'persona');
  await code.write({ 'prompts/patient.persona': study.replace(/openai\/.*/, MODEL) });
  await code.open('prompts/patient.persona', 'default');
  await clickLens(code, 'Run');
  await waitForResults(code, /passes its gate/);
  await code.command('workbench.view.testing.focus');
  onTestFinished(() => code.command('testing.clearTestResults'));
  await getTestRow(code, /patient\.persona/)
    .locator('.monaco-tl-twistie')
    .click();
  await getTestRow(code, /shift.*Passed/i).waitFor();
  await expectText(getCodeLens(code), 'Gate passed');
  await savePicture(code, 'guides/gate-in-ci.png');
});

testWithoutEditor.each([
  ['check-a-cohort', 'cohort', ['--trials', '400', '--model', 'simulated'], /phq9-total-distrib/],
  [
    'reproduce-the-papers',
    'public',
    ['--trials', '100', '--model', 'simulated-a,simulated-b'],
    /gad-7.*scores/,
  ],
])('the chart of %s', async (guide, example, options, chartPattern) => {
  const server = await startServer({ answer: createSimulatedModel() });
  onTestFinished(server.close);
  const cwd = createTempDirectory();
  const file = resolve(`examples/${example}.persona`);
  await runCli(cwd, ['run', file, '--base-url', server.url, '--out', 'run', ...options]);
  await runCli(cwd, ['report', 'run', '--svg', 'charts']);
  const names = await readdir(join(cwd, 'charts'));
  expect(names).toContainEqual(expect.stringMatching(chartPattern));
  await cp(
    join(
      cwd,
      'charts',
      names.find((name) => chartPattern.test(name)),
    ),
    join(OUTPUT_DIRECTORY, 'guides', `${guide}.svg`),
  );
});
