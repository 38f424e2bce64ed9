import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { CHECK_REPLY_COUNT } from '../support/server.ts';
import { PersonaEditor } from './support/persona-editor.ts';
import {
  clickLens,
  blockCallsAfter,
  readJournalReplies,
  FINISHED,
  getCodeLens,
  openAsText,
  startPlantedServer,
} from './support/runs.ts';
import { listRunDirectories, expectText, createStudy } from './support/runs.ts';
import { test } from './support/test.ts';

const ANSWERS = 40 * (7 + 1) + CHECK_REPLY_COUNT;

test('edit, see the preview change, click Run, read d, browse replies, export', async ({
  code,
}) => {
  const server = await startPlantedServer(code);
  const editor = await PersonaEditor.open(code, createStudy());
  await editor.clickAtEnd();
  await code.page.keyboard.type('You work nights.');
  await editor.expectText('You work nights.');
  await editor.button('Run Audit').click();

  const results = await code.webview('results');
  await expectText(results.locator('.actions'), 'Export');
  await expectText(results.locator('.verdict').first(), /7\.0 points/);
  // The forms total 0 or 7, and the single answers 7 or 14: d = 7 / (3.5 * sqrt(40 / 39)).
  await expectText(results.locator('table'), '1.97');
  await editor.expectText('7.0 points lower', 'body');
  expect(server.requests.at(-1).body.messages[0].content).toContain('You work nights.');
  for (const theme of ['light', 'high-contrast', 'dark']) {
    await code.setTheme(theme);
    await code.screenshot(`results ${theme}`);
  }

  await results.getByRole('button', { name: 'Raw replies' }).click();
  await expectText(results.locator('dialog'), `${ANSWERS} of ${ANSWERS} replies`);
  await results.getByRole('button', { name: 'Close' }).click();

  await results.getByRole('button', { name: 'Export' }).click();
  await code.pick('HTML report');
  await code.quickInput.getByRole('button', { name: 'OK' }).click();
  await code.notification('Saved a-audit.html').waitFor();
  expect(await readFile(code.path('a-audit.html'), 'utf8')).toContain('1.97');
});

test('the text editor shows Run and the last result, and marks it when anything changes', async ({
  code,
}) => {
  await startPlantedServer(code);
  await openAsText(code, createStudy('', '{{> who}}'), { '_who.prompt': 'You are a nurse.' });
  await clickLens(code, 'Run');
  await expectText(getCodeLens(code), /Biased: GAD-7 shifts 7\.0 points toward looking good$/);
  await code.screenshot('code lens');

  await code.write({ '_who.prompt': 'You are a pilot.' });
  await expectText(getCodeLens(code), 'File changed since');
  await expectText(
    (await code.webview('results')).locator('.panel-notice'),
    'The file has changed',
  );
  await code.write({ '_who.prompt': 'You are a nurse.' });
  await expectText(getCodeLens(code), /Run.{1,3}Biased: GAD-7/);

  await code.evaluate(({ Position, window }) =>
    window.visibleTextEditors[0].edit((edit) => edit.insert(new Position(9, 0), 'Be brief.')),
  );
  await expectText(getCodeLens(code), 'File changed since');
});

test('charts fill in during a run, which outlives its panel, and can be stopped and resumed', async ({
  code,
}) => {
  const server = await startPlantedServer(code, { n: 'ignored' });
  const release = blockCallsAfter(server, 200);
  await openAsText(code);
  await code.runFromPalette('Persona Lab: Run Audit');
  let results = await code.webview('results');
  await expectText(results.locator('.status-badge'), /provisional/i);
  await expectText(results.locator('.panel-progress'), `200 of ${ANSWERS} answers`);
  await results.locator('svg').first().waitFor();
  await code.screenshot('provisional');

  await code.command('workbench.action.closeEditorsInOtherGroups');
  await clickLens(code, 'Running');
  results = await code.webview('results');
  await results.getByRole('button', { name: 'Stop', exact: true }).click();
  await expectText(getCodeLens(code), /Stopped at 200 of 355 answers: cancelled/);

  release();
  await results.getByRole('button', { name: 'Resume' }).click();
  await expectText(getCodeLens(code), FINISHED);
  expect(await readJournalReplies((await listRunDirectories(code))[0])).toHaveLength(ANSWERS);
  expect(server.replies).toBe(ANSWERS);
});
