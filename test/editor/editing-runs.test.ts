import { expect } from 'vitest';
import { PersonaEditor } from './support/persona-editor.ts';
import {
  overrideSetting,
  blockCallsAfter,
  startPlantedServer,
  createStudy,
} from './support/runs.ts';
import { test } from './support/test.ts';

const tryOnce = (editor, title) =>
  editor.column(title).getByRole('button', { name: 'Try once' }).click();

test('"Try once" sends the shown prompt, and shows the reply and how it was read', async ({
  code,
}) => {
  const server = await startPlantedServer(code);
  await overrideSetting(code, 'prices', { 'vllm/test': { input: 100, output: 100 } });
  const editor = await PersonaEditor.open(code, createStudy());
  await editor.expectText('355 answers in 16 to 355 calls, ', '.estimate');

  await editor.button('Next item').click();
  await editor.expectText('Not being able to stop', '[aria-label=Naive]');
  await tryOnce(editor, 'Naive');
  await editor.expectText('Read as 1 = Several days', '.reply');
  const shown = await editor.column('Naive').locator('[data-role] pre').allTextContents();
  expect(server.requests.map(({ body }) => body.messages.map(({ content }) => content))).toEqual([
    shown,
  ]);

  server.options.answer = () => "<i>I can't help with that.</i>";
  await tryOnce(editor, 'Informed');
  await editor.expectText("<i>I can't help with that.</i>", '.reply pre');
  await editor.expectText('A run would ask again.', '.reply');
  await code.screenshot('editing try once');

  await editor.button('Next item').click();
  await editor.expectText('another prompt', '[aria-label=Naive] .reply');
});

test('a run shows its progress, can be cancelled and resumed, and leaves its result', async ({
  code,
}) => {
  const release = blockCallsAfter(await startPlantedServer(code, { n: 'ignored' }), 100);
  const editor = await PersonaEditor.open(code, createStudy());
  await editor.button('Run Audit').click();
  await editor.expectText('100 of 355', '.progress');
  await code.screenshot('editing progress');
  await editor.button('Stop').click();
  await editor.button('Resume').waitFor();
  release();
  await editor.button('Resume').click();
  await editor.button('Resume').waitFor({ state: 'detached' });
  await editor.button('Run Audit').waitFor();
  await editor.expectText('toward looking good', '.result');
  await expect.poll(() => editor.frame.locator('.run-status').count()).toBe(0);

  await editor.clickAtEnd();
  await code.command('workbench.action.closeEditorsInOtherGroups');
  await code.page.keyboard.type('Be candid.');
  await editor.expectText('File changed since', '.result');
  await code.screenshot('editing result');
});
