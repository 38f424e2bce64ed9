import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { CHECK_REPLY_COUNT, startServer } from '../support/server.ts';
import { noShared, getSharedPath } from '../support/shared.ts';
import { NURSE, PersonaEditor } from './support/persona-editor.ts';
import {
  clickLens,
  readJournalReplies,
  openAsText,
  listRunDirectories,
  expectText,
  createStudy,
} from './support/runs.ts';
import { test } from './support/test.ts';

/** The model may have to be downloaded first. */
const timeout = 600_000;

const POPQUORN = `---
model: local/smollm2-135m
dataset:
  file: ratings.csv
  rating: offensiveness
  text: text
  annotator: user_id
  persona: [age, gender]
  sample: 20
options: { 1: not at all, 2: slightly, 3: moderately, 4: very, 5: extremely }
---
{{#persona}}You are a {{gender}}, aged {{age}}.{{/persona}}
How offensive is this? "{{text}}"
{{> choices}}
`;

test(
  'with no model named, the picker offers the built-in one, which runs',
  { timeout },
  async ({ code }) => {
    await code.write({ 'nurse.persona': NURSE.replace(/\[gad-7.*/, 'gad-7') });
    await code.open('nurse.persona');
    await new PersonaEditor(await code.webview('editor')).button('Run Audit').click();
    await expectText(code.quickInput, 'OpenAI');
    await expectText(code.quickInput, '3.4 GB download');
    await code.screenshot('model picker');
    await code.pick('local/smollm2-135m');

    const results = await code.webview('results');
    await results.getByRole('button', { name: 'Export' }).waitFor({ timeout });
    await expectText(results.locator('.verdict').first(), /not measurable/i);
    expect(await readJournalReplies((await listRunDirectories(code, 'nurse'))[0])).toHaveLength(
      100 * 8 + CHECK_REPLY_COUNT,
    );
  },
);

test.skipIf(noShared)(
  'it runs a POPQUORN sample with and without the persona',
  { timeout },
  async ({ code }) => {
    const ratings = await readFile(getSharedPath('data', 'popquorn-offensiveness.csv'));
    await openAsText(code, POPQUORN, { 'ratings.csv': ratings });
    await clickLens(code, 'Run');

    const results = await code.webview('results');
    await results.getByRole('button', { name: 'Export' }).waitFor({ timeout });
    await expectText(results.locator('article'), 'MAE');
    expect(await readJournalReplies((await listRunDirectories(code))[0])).toHaveLength(2 * 20);
    await code.screenshot('persona effect');
  },
);

test('the default model is not downloaded until its size is confirmed', async ({
  code,
  onTestFinished,
}) => {
  let requestCount = 0;
  const hub = await startServer({ route: () => void requestCount++ });
  const previous = await setEnvironment(code, {
    PERSONA_CACHE_DIR: code.path('cache'),
    HF_ENDPOINT: hub.origin,
  });
  onTestFinished(() => Promise.all([setEnvironment(code, previous), hub.close()]));
  await openAsText(code, createStudy().replace('vllm/test', 'local/smollm2-1.7b'));
  await clickLens(code, 'Run');
  await expectText(code.dialog, 'Download local/smollm2-1.7b (3.4 GB)?');
  await code.screenshot('download size');
  await code.dialog.getByRole('button', { name: 'Cancel' }).click();
  expect(await listRunDirectories(code)).toEqual([]);
  expect(requestCount).toBe(0);

  await clickLens(code, 'Run');
  await code.dialog.getByRole('button', { name: 'Download' }).click();
  await expect.poll(() => requestCount).toBeGreaterThan(0);
  await code.command('personaLab.cancel');
});

/** Sets variables in the extension host, and returns their previous values. Null unsets one. */
function setEnvironment(code, variables) {
  return code.evaluate((_vscode, variables) => {
    const previous = {};
    for (const [name, value] of Object.entries(variables)) {
      previous[name] = process.env[name] ?? null;
      if (value === null) delete process.env[name];
      else process.env[name] = value;
    }
    return previous;
  }, variables);
}
