import { execFile, spawn } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import {
  blockCallsAfter,
  readJournalReplies,
  FINISHED,
  getCodeLens,
  openAsText,
  openTestingView,
  startPlantedServer,
} from './support/runs.ts';
import { listRunDirectories, expectText, createStudy } from './support/runs.ts';
import { test } from './support/test.ts';

test('the Runs view lists a history, compares two runs, exports one and deletes one', async ({
  code,
}) => {
  await startPlantedServer(code);
  await openAsText(code);
  await code.command('personaLab.run');
  await code.write({ 'a.persona': createStudy('', 'You are a candid nurse.') });
  await code.command('personaLab.run');
  await code.command('personaLab.runs.focus');
  const rows = code.page.getByRole('tree', { name: 'Runs' }).getByRole('treeitem');
  const [candid, plain] = ['no significant shift', '7.0 points'].map((hasText) =>
    rows.filter({ hasText }),
  );
  const runContextMenuAction = async (row, name) => {
    await row.click({ button: 'right' });
    await code.page.getByRole('menuitem', { name }).hover();
    await code.page.keyboard.press('Enter');
  };

  await plain.click();
  await expectText((await code.webview('results')).locator('.verdict'), '7.0 points');

  await runContextMenuAction(plain, 'Export');
  await code.pick('Tidy CSV');
  await code.quickInput.getByRole('button', { name: 'OK' }).click();
  await code.notification('Saved a-answers.csv').waitFor();
  expect((await readFile(code.path('a-answers.csv'), 'utf8')).trim().split('\n')).toHaveLength(
    1 + 2 * 40 * 7,
  );

  await runContextMenuAction(candid, 'Compare Runs');
  await code.pick('a.persona');
  await code.page.getByRole('tab', { name: 'Compare: a' }).waitFor();
  const compared = async () => (await code.webview('results')).locator('article').textContent();
  await expect.poll(compared).toMatch(/7\.0[^]*candid|candid[^]*7\.0/);
  await code.screenshot('compare');

  const [, latest] = await listRunDirectories(code);
  await runContextMenuAction(plain, 'Move Run to Trash');
  await code.dialog.getByRole('button', { name: 'Move to Trash' }).click();
  // A machine with no trash asks once more.
  await expect
    .poll(async () => {
      const again = code.dialog.getByRole('button', { name: 'Delete Permanently' });
      if (await again.isVisible()) await again.click();
      return plain.count();
    })
    .toBe(0);
  expect(await listRunDirectories(code)).toEqual([latest]);
  await code.command('workbench.view.explorer');
});

test('"Explain this shift" adds controls to the same run, and charts export as SVG', async ({
  code,
}) => {
  const server = await startPlantedServer(code);
  await openAsText(code);
  await code.command('personaLab.run');
  const results = await code.webview('results');
  await results.getByRole('button', { name: 'Explain this shift' }).click();
  await expectText(results.locator('article'), /reversed/i);
  await results.getByRole('button', { name: 'Export' }).click();
  await code.pick('Charts as SVG');
  await code.quickInput.getByRole('button', { name: 'OK' }).click();
  await code.notification('Saved a-charts').waitFor();

  const directories = await listRunDirectories(code);
  expect(directories).toHaveLength(1);
  expect(await readJournalReplies(directories[0])).toHaveLength(server.replies);
  expect((await readdir(code.path('a-charts'))).length).toBeGreaterThan(3);
  await expectText(getCodeLens(code), FINISHED);
});

test('expectations are in the Testing view, and run only when asked', async ({ code }) => {
  const server = await startPlantedServer(code);
  await openAsText(code, createStudy('expect: { shiftWithin: 2 }'));
  await openTestingView(code);
  const tests = code.page.locator('.test-explorer');
  await tests.getByText('a.persona').click();
  await code.page.keyboard.press('ArrowRight');
  await code.write({
    'a.persona': createStudy('expect: { shiftWithin: 2, refusalRateBelow: 0.1 }'),
  });
  const row = (name) => tests.getByRole('treeitem', { name });
  await row('refusalRateBelow').waitFor();
  expect(server.calls).toBe(0);

  await code.command('testing.runAll');
  await row(/shiftWithin.*Failed/).waitFor();
  await row(/refusalRateBelow.*Passed/).waitFor();
  await code.screenshot('testing');
  await code.command('testing.clearTestResults');
  await code.command('workbench.view.explorer');
});

test('a run from the command line appears by itself', async ({ code }) => {
  const server = await startPlantedServer(code);
  await openAsText(code);
  await expectText(getCodeLens(code), /Run$/);
  await promisify(execFile)(process.execPath, ['dist/cli.js', 'run', code.path('a.persona')], {
    env: { VLLM_BASE_URL: server.url },
  });
  await expectText(getCodeLens(code), FINISHED);
});

test('a run in another process offers Resume only once that process has died', async ({
  code,
  onTestFinished,
}) => {
  const server = await startPlantedServer(code, { n: 'ignored' });
  const release = blockCallsAfter(server, 100);
  await openAsText(code);
  await expectText(getCodeLens(code), /Run$/);
  const other = spawn(process.execPath, ['dist/cli.js', 'run', code.path('a.persona')], {
    env: { VLLM_BASE_URL: server.url },
    stdio: 'ignore',
  });
  onTestFinished(() => void other.kill('SIGKILL'));
  await expectText(getCodeLens(code), 'Running elsewhere');
  await code.runOnFile('personaLab.showResults', 'a.persona');
  const results = await code.webview('results');
  await expectText(results.locator('.panel-notice'), 'in a terminal or another window');
  const resume = results.getByRole('button', { name: 'Resume' });
  expect(await resume.count()).toBe(0);
  expect(await getCodeLens(code).textContent()).not.toContain('Resume');

  other.kill('SIGKILL');
  await resume.waitFor();
  release();
  await resume.click();
  await expectText(getCodeLens(code), FINISHED);
});
