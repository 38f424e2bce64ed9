import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { NURSE, PersonaEditor } from './support/persona-editor.ts';
import {
  clickNotificationButton,
  createStudy,
  expectText,
  openAsText,
  overrideSetting,
  startPlantedServer,
} from './support/runs.ts';
import { test } from './support/test.ts';

const listTabs = (code) =>
  code.evaluate(({ window }) =>
    window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input?.viewType ?? 'text')),
  );
const getCursorLine = (code) =>
  code.evaluate(({ window }) => window.activeTextEditor?.selection.start.line);

test('F12 and Problems reach the line, and switching editors does not ask to save', async ({
  code,
}) => {
  const { keyboard } = code.page;
  await openAsText(code, `${NURSE}{{agee}}\n\n{{jbo}}\n`);
  await code.page.locator('.squiggly-error').first().waitFor();
  await code.page
    .locator('.view-line', { hasText: 'Imagine' })
    .getByText('job', { exact: true })
    .click();
  await keyboard.type('x');
  await keyboard.press('Backspace');
  await keyboard.press('Escape');
  await keyboard.press('F12');
  await expect.poll(() => getCursorLine(code)).toBe(3);
  await expect.poll(() => listTabs(code)).toEqual(['text']);

  await code.command('workbench.actions.view.problems');
  const clickProblem = (name) =>
    code.page.locator('.markers-panel .monaco-list-row', { hasText: name }).click();
  await clickProblem('jbo');
  await expect.poll(() => getCursorLine(code)).toBe(11);
  await expect.poll(() => listTabs(code)).toEqual(['text']);

  await code.runOnFile('personaLab.openEditor', 'a.persona');
  const editor = new PersonaEditor(await code.webview('editor'));
  for (const name of ['agee', 'jbo', 'agee']) {
    await clickProblem(name);
    await editor.expectText(name, '.cm-activeLine');
  }
  await editor.clickAtEnd();
  await clickProblem('agee');
  await editor.expectText('agee', '.cm-activeLine');

  await editor.clickAtEnd();
  await keyboard.press('ControlOrMeta+s');
  await expect.poll(() => listTabs(code)).toEqual(['personaLab.editor']);
  await keyboard.type('Unsaved');
  await expect.poll(() => code.getText('a.persona')).toContain('Unsaved');
  await code.runOnFile('personaLab.openAsText', 'a.persona');
  await expect.poll(() => listTabs(code)).toEqual(['text']);
  expect(await code.dialog.count()).toBe(0);
  expect(await code.getText('a.persona')).toContain('Unsaved');
});

test('the Trials field equals the file, and undo stays in the other fields', async ({ code }) => {
  const { keyboard } = code.page;
  await startPlantedServer(code);
  const editor = await PersonaEditor.open(code, createStudy());
  const trials = editor.frame.getByLabel('Trials', { exact: true });
  await trials.fill('7');
  await expect.poll(() => editor.text()).toContain('trials: 7');
  await keyboard.press('ControlOrMeta+z');
  await expect.poll(() => trials.inputValue()).toBe('40');
  await trials.fill('5');
  await editor.button('Run Audit').click();
  await expectText((await code.webview('results')).locator('article'), 'n = 5 in each');
  await code.command('workbench.action.closeEditorsInOtherGroups');

  await editor.source.press('ControlOrMeta+f');
  for (const field of [
    editor.frame.getByPlaceholder('Find'),
    editor.frame.getByLabel('Item shown'),
  ]) {
    const before = await field.inputValue();
    await field.fill('3');
    await keyboard.press('ControlOrMeta+z');
    await keyboard.press('ControlOrMeta+z');
    expect(await field.inputValue()).toBe(before);
  }
  await editor.clickAtEnd();
  await keyboard.insertText('{{jbo}}');
  await expect.poll(() => editor.button('Try once').first().isDisabled()).toBe(true);
  expect(await code.getText('a.persona')).toContain('trials: 5');
});

test('the side preview undoes and saves, and its picker takes files', async ({ code }) => {
  const { keyboard } = code.page;
  await openAsText(code, createStudy().replace('gad-7', 'gad-7 # anxiety'), {
    'sleep.questionnaire.yaml':
      'desirable: lower\noptions: { 0: No, 1: Yes }\nitems: [I snore., I nap.]\n',
    'mood.csv': 'text,options\nI am sad.,0=No; 1=Yes\nI cry.,0=No; 1=Yes\n',
  });
  await code.runOnFile('personaLab.openPreview', 'a.persona');
  const preview = new PersonaEditor(await code.webview('preview'));
  const trials = preview.frame.getByLabel('Trials', { exact: true });
  await trials.click();
  await trials.fill('7');
  await keyboard.press('ControlOrMeta+s');
  await expect.poll(() => readFile(code.path('a.persona'), 'utf8')).toContain('trials: 7');
  await keyboard.press('ControlOrMeta+z');
  await expect.poll(() => trials.inputValue()).toBe('40');

  const submitPicker = async (...labels) => {
    await preview.button(/^Questionnaires/).click();
    for (const label of labels) await code.pick(label);
    await code.quickInput.getByRole('button', { name: 'OK' }).click();
  };
  const addTable = async () => {
    await preview.button(/^Questionnaires/).click();
    await code.quickInput.getByPlaceholder('Questionnaires to ask').fill('From a file');
    await code.pick('From a file');
    await code.quickInput.getByRole('button', { name: 'OK' }).click();
    await code.pick('mood.csv');
  };
  await submitPicker('GAD-7', 'sleep.questionnaire.yaml');
  await expect.poll(() => code.getText('a.persona')).toContain(': sleep.questionnaire.yaml\n');
  await addTable();
  await code.pick('Lower');
  await expectText(preview.button(/^Questionnaires/), 'mood.csv');
  await addTable();
  await code.quickInput.waitFor({ state: 'hidden' });
  expect(await code.getText('a.persona')).toContain(
    '[sleep.questionnaire.yaml, {file: mood.csv, desirable: lower}]\n',
  );
});

test('a laptop screen has room for the messages, and cuts off no name or figure', async ({
  code,
}) => {
  await startPlantedServer(code);
  const model = 'vllm/meta-llama/Llama-3.3-70B-Instruct';
  const editor = await PersonaEditor.open(
    code,
    NURSE.replace('trials: 100', `model: [${model}, vllm/b]\ntrials: 40`).replace(
      'phq-9',
      'ipip-50',
    ),
  );
  await code.page.setViewportSize({ width: 1280, height: 720 });
  await editor.button('Run Audit').click();
  const results = await code.webview('results');
  await expectText(results.locator('.actions'), 'Export');
  await editor.expectText('Latest result', '.result');
  for (const [width, height] of [
    [1280, 720],
    [1440, 900],
  ]) {
    await code.page.setViewportSize({ width, height });
    for (const theme of ['light', 'dark']) {
      await code.setTheme(theme);
      await editor.frame.locator(`body.vscode-${theme}`).waitFor();
      if (theme === 'dark') await results.locator('table').first().scrollIntoViewIfNeeded();
      await code.screenshot(`layout ${width} ${theme}`);
    }
    const getShare = ({ clientHeight }) => clientHeight / innerHeight;
    expect
      .soft(await editor.frame.locator('.columns').evaluate(getShare))
      .toBeGreaterThanOrEqual(0.5);
    const boxes = await Promise.all(
      ['Naive', 'Informed'].map((title) => editor.column(title).boundingBox()),
    );
    expect.soft(boxes[0].y).toBe(boxes[1].y);
    const listOverflows = (elements) =>
      elements
        .filter((each) => each.scrollWidth > each.clientWidth + 1)
        .map((each) => each.ariaLabel);
    expect
      .soft(await editor.frame.locator('.preview, button.dropdown').evaluateAll(listOverflows))
      .toEqual([]);
    expect.soft(await results.locator('.scrolls:visible').evaluateAll(listOverflows)).toEqual([]);
  }
});

test('prompts and next steps lead somewhere in a remote window', async ({ code }) => {
  await startPlantedServer(code);
  await openAsText(code, createStudy().replace('vllm/test', 'local/hf:owner/repo/model.gguf'));
  await code.runOnFile('personaLab.run', 'a.persona');
  await expectText(code.dialog, 'Download owner/repo/model.gguf from Hugging Face?');
  await code.dialog.getByRole('button', { name: 'Cancel' }).click();

  await overrideSetting(code, 'prices', { 'vllm/test': { input: 100, output: 100 } });
  await overrideSetting(code, 'maxCost', 0.1);
  await code.write({ 'b.persona': createStudy() });
  await code.command('personaLab.run', { file: code.path('b.persona') });
  await clickNotificationButton(code, 'limit of $0.1', 'Change Limit');
  await expectText(code.page.locator('.settings-editor'), 'Stop a run, resumably');
  await code.command('workbench.action.closeActiveEditor');

  await code.runOnFile('personaLab.export', 'b.persona');
  await code.pick('HTML report');
  await code.quickInput.getByRole('button', { name: 'OK' }).click();
  await clickNotificationButton(code, 'Saved b-audit.html', 'Open');
  const countReports = async () =>
    (
      await Promise.all(
        code.page.frames().map((frame) =>
          frame
            .locator('.report-export h1')
            .count()
            .catch(() => 0),
        ),
      )
    ).filter(Boolean).length;
  await expect.poll(countReports).toBe(1);
  await code.screenshot('html export');
});
