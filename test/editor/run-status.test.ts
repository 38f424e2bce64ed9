import { expect } from 'vitest';
import { PersonaEditor } from './support/persona-editor.ts';
import {
  blockCallsAfter,
  createStudy,
  expectText,
  getCodeLens,
  getTestRow,
  listRunDirectories,
  openAsText,
  openTestingView,
  startPlantedServer,
} from './support/runs.ts';
import { test } from './support/test.ts';

const getRunRows = (code) => code.page.getByRole('tree', { name: 'Runs' }).getByRole('treeitem');
const createGatedStudy = (limit, prompt) =>
  createStudy(`expect: { shiftWithin: ${limit} }`, prompt);

test('the Testing view and the panel follow runs, edits and a changed expect', async ({ code }) => {
  const server = await startPlantedServer(code);
  await openAsText(code, createGatedStudy(12));
  await openTestingView(code);
  await code.command('personaLab.run', { file: code.path('a.persona') });
  await getTestRow(code, /a\.persona.*Passed/).waitFor();
  const notice = (await code.webview('results')).locator('.panel-notice');

  const callCount = server.calls;
  await code.write({ 'a.persona': createGatedStudy(2) });
  await getTestRow(code, /a\.persona.*Failed/).waitFor();
  expect([server.calls, await notice.count()]).toEqual([callCount, 0]);

  await code.write({ 'a.persona': createGatedStudy(4, 'You are candid.') });
  await getTestRow(code, /a\.persona.*Skipped/).waitFor();
  await expectText(notice, 'The file has changed');
  await code.screenshot('status stale');

  await code.command('testing.runAll');
  await getTestRow(code, /a\.persona.*Passed/).waitFor();
  const results = await code.webview('results');
  await expectText(results.locator('.actions'), 'Export');
  await expect.poll(() => notice.count()).toBe(0);
  expect(await results.locator('.verdict').first().textContent()).not.toContain('7.0');

  await code.command('personaLab.runs.focus');
  await getRunRows(code).filter({ hasText: 'File changed since' }).click();
  await expectText(notice, 'This is not the latest run. The file has changed');
  await results.getByRole('button', { name: 'Show the latest run' }).click();
  await expect.poll(() => notice.count()).toBe(0);
  await code.command('testing.clearTestResults');
  await code.command('workbench.view.explorer');
});

test('a stopped Explain, a refresh during a second run, and a rename', async ({ code }) => {
  const server = await startPlantedServer(code, { n: 'ignored' });
  const editor = await PersonaEditor.open(code, createStudy());
  await editor.button('Run Audit').click();
  let results = await code.webview('results');
  await results.getByRole('button', { name: 'Explain this shift' }).waitFor();
  blockCallsAfter(server, server.calls + 5);
  await results.getByRole('button', { name: 'Explain this shift' }).click();
  await expectText(results.locator('.panel-progress'), /360 of/);
  await results.getByRole('button', { name: 'Stop', exact: true }).click();
  await editor.expectText('Explain stopped', '.run-status[data-state=current]');
  await expectText(results.locator('.panel-notice'), 'The result is complete');
  expect(await results.locator('.status-badge').count()).toBe(0);

  const release = blockCallsAfter(server, server.calls + 136);
  await editor.button('Run Audit').click();
  await editor.expectText('136 of 355', '.progress');
  await code.reload();
  await code.runOnFile('personaLab.runs.focus', 'a.persona');
  const stopped = /Stopped at 136 of 355 answers: interrupted/;
  await expectText(getRunRows(code), stopped);
  results = await code.webview('results');
  await expectText(results.locator('.panel-notice'), stopped);
  await expectText((await code.webview('editor')).locator('.run-status'), stopped);
  await code.screenshot('status stopped');

  await code.evaluate(
    ({ Uri, WorkspaceEdit, workspace }, from, to) => {
      const edit = new WorkspaceEdit();
      edit.renameFile(Uri.file(from), Uri.file(to));
      return workspace.applyEdit(edit);
    },
    code.path('a.persona'),
    code.path('team/b.persona'),
  );
  await code.page.getByRole('tab', { name: 'Results: b' }).waitFor();
  await expectText(getRunRows(code), /b\.persona[^]*Stopped at 136[^]*Explain stopped/);
  expect(await listRunDirectories(code)).toEqual([]);

  release();
  const replyCount = server.replies;
  await results.getByRole('button', { name: 'Resume' }).click();
  await results.getByRole('button', { name: 'Explain this shift' }).waitFor();
  expect(server.replies - replyCount).toBe(355 - 136);
  await code.command('workbench.view.explorer');
});

test('the model picker recovers from a failed listing, and its run leaves the file unchanged', async ({
  code,
}) => {
  const models = ['other', 'whisper-1', 'text-embedding-3-small', 'gpt-image-1'];
  const server = await startPlantedServer(code, { models });
  await code.configure('personaLab.endpoints', undefined);
  await openAsText(code);
  await code.runOnFile('personaLab.runWithModel', 'a.persona');
  await code.submitInput('Choose a Model', 'vLLM…');
  await expectText(code.quickInput, /Listing Failed[^]*Another Name/);
  await code.configure('personaLab.endpoints', { vllm: server.url });
  await code.pick('Try Again');
  await expectText(code.quickInput, 'vllm/other');
  expect(await code.quickInput.innerText()).not.toMatch(/whisper|embedding|image/);
  await code.pick('vllm/other');
  await expectText(getCodeLens(code), /Run with vllm\/other · Biased: GAD-7/);

  await code.write({ 'b.persona': createStudy().replace('gad-7', 'phq-9') });
  await code.command('personaLab.run', { file: code.path('b.persona') });
  await code.runOnFile('personaLab.compare', 'a.persona');
  await code.notification('no other run to compare with').waitFor();
});
