import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createApiError, startServer } from '../support/server.ts';
import { serveBatches } from '../support/server-batches.ts';
import {
  clickLens,
  overrideSetting,
  FINISHED,
  getCodeLens,
  openAsText,
  startPlantedServer,
  listRunDirectories,
} from './support/runs.ts';
import { expectText, createStudy, clickNotificationButton } from './support/runs.ts';
import { test } from './support/test.ts';

const KEY = 'sk-the-right-one';

test('the picker asks for a key, checks it, and sends it to that origin alone', async ({
  code,
  onTestFinished,
}) => {
  const server = await startPlantedServer(code, { key: KEY, models: ['small', 'large'] }, 'openai');
  await openAsText(code, createStudy().replace('model: vllm/test\n', ''));
  await clickLens(code, 'Run');
  await code.pick('OpenAI');
  await code.submitInput('OpenAI API Key', 'sk-a-wrong-one');
  await expectText(code.quickInput.locator('.quick-input-message'), /Incorrect API key/);
  await code.screenshot('wrong key');
  await code.submitInput('OpenAI API Key', KEY);
  await code.pick('openai/small');
  await expectText(code.dialog, 'price is not known');
  await code.dialog.getByRole('button', { name: 'Run' }).click();
  await expectText(getCodeLens(code), FINISHED);

  const [directory] = await listRunDirectories(code);
  for (const name of await readdir(directory)) {
    expect(await readFile(join(directory, name), 'utf8')).not.toContain(KEY);
  }

  const other = await startServer();
  onTestFinished(() => other.close());
  await code.configure('personaLab.endpoints', { openai: other.url });
  // The file names the model now, so there is no picker.
  expect(await readFile(code.path('a.persona'), 'utf8')).toContain('model: openai/small\n');
  await clickLens(code, 'Run');
  await expectText(code.quickInput, `sent only to ${other.origin}`);
  await code.page.keyboard.press('Escape');
  expect(other.calls).toBe(0);

  await code.runFromPalette('Persona Lab: Remove API Key');
  await code.pick(server.origin);
});

test('a costly run is confirmed first, stops at the cap, and resumes', async ({ code }) => {
  const server = await startPlantedServer(code);
  await overrideSetting(code, 'prices', { 'vllm/test': { input: 100, output: 100 } });
  await overrideSetting(code, 'separateCalls', true);
  await overrideSetting(code, 'maxCost', 1);
  await openAsText(code);
  await clickLens(code, 'Run');
  await expectText(code.dialog, /355 answers in 355 calls, about \$/);
  expect((await code.dialog.textContent()).match(/limit/g)).toHaveLength(1);
  await code.screenshot('cost');
  await code.dialog.getByRole('button', { name: 'Cancel' }).click();
  expect(server.calls).toBe(0);
  expect(await listRunDirectories(code)).toEqual([]);

  await overrideSetting(code, 'confirmAbove', 1e6);
  await clickLens(code, 'Run');
  await code.notification('limit of $1').waitFor();
  expect(server.replies).toBeLessThan(355);
  await expectText(getCodeLens(code), /Stopped at \d+ of 355 answers: cost limit reached \(\$1\)/);
  await code.configure('personaLab.maxCost', undefined);
  await clickNotificationButton(code, 'limit of $1', 'Resume');
  await expectText(getCodeLens(code), FINISHED);
  expect(server.replies).toBe(355);
});

test('a wait is shown, and a final fault offers its next step as text, not as a link', async ({
  code,
}) => {
  const server = await startPlantedServer(code);
  server.options.fault = () =>
    createApiError(429, 'Slow down', { code: 'rate_limit_exceeded' }, { 'retry-after': '4' });
  await openAsText(code);
  await clickLens(code, 'Run');
  await code.notification(/Waiting \d+ s/).waitFor();

  const message = 'Pay [here](command:workbench.action.closeAllEditors)';
  server.options.fault = () => createApiError(429, message, { code: 'insufficient_quota' });
  await code.notification('Pay [here]').waitFor();
  expect(await code.notification('Pay').locator('.notification-list-item-message a').count()).toBe(
    0,
  );
  delete server.options.fault;
  await clickNotificationButton(code, 'Pay [here]', 'Resume');
  await expectText(getCodeLens(code), FINISHED);
});

test('a batch is submitted once, and collected later', async ({ code }) => {
  const server = await startPlantedServer(code, { key: KEY }, 'openai');
  const api = serveBatches(server);
  await overrideSetting(code, 'prices', { 'openai/test': { input: 0.01, output: 0.01 } });
  await openAsText(code, createStudy().replace('vllm', 'openai'));
  await code.runFromPalette('Persona Lab: Run as a Batch');
  await code.submitInput('OpenAI API Key', KEY);
  const results = await code.webview('results');
  await expectText(results.locator('.panel-notice'), 'waits in a batch');
  await expectText(results.locator('.verdict'), 'No answers have arrived yet');
  expect(await results.locator('table').count()).toBe(0);
  await code.screenshot('batch');

  api.finish();
  await results.getByRole('button', { name: 'Resume' }).click();
  await expectText(getCodeLens(code), FINISHED);
  expect(api.batches).toHaveLength(1);
  expect(server.replies).toBe(355);
});

test('a model chosen in place of one that failed replaces only that model in the file', async ({
  code,
}) => {
  const unknown = createApiError(404, 'The model `typo` does not exist.', {
    code: 'model_not_found',
  });
  await startPlantedServer(code, {
    fault: ({ body }) => (body.model === 'typo' ? unknown : undefined),
  });
  await openAsText(code, createStudy().replace('vllm/test', '[vllm/typo, vllm/b]'));
  await clickLens(code, 'Run');
  await clickNotificationButton(code, 'typo', 'Choose Another Model');
  await code.submitInput('Choose a Model', 'vLLM…');
  await code.quickInput.getByPlaceholder('Models on vLLM').waitFor();
  await code.pick('vllm/test');
  await expectText(getCodeLens(code), /Run.{1,3}Biased: GAD-7.*2 of 2 shifted/);
  expect(await readFile(code.path('a.persona'), 'utf8')).toBe(
    createStudy().replace('vllm/test', '[vllm/test, vllm/b]'),
  );
});
