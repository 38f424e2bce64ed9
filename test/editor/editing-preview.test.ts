import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { getPackagePath } from '../../src/input/package-files.ts';
import { NURSE, PersonaEditor } from './support/persona-editor.ts';
import { test } from './support/test.ts';

const NAIVE = '[aria-label=Naive]';

test('the preview follows edits, steps through items, and outlasts an error', async ({ code }) => {
  const editor = await PersonaEditor.open(code);
  await editor.expectText('Imagine you are a 48-year-old nurse.', '[data-role=system]');
  await editor.expectText('nurse', 'mark[title=job]');
  await editor.expectText('7. Feeling afraid', '[aria-label=Informed]');
  await editor.expectText('calls', '.estimate');

  await editor.button('Previous item').click();
  await editor.expectText('Feeling afraid', NAIVE);
  await editor.frame.getByLabel('Questionnaire shown').selectOption('PHQ-9');
  await editor.expectText('Trouble concentrating', NAIVE);

  await editor.clickAtEnd();
  await code.page.keyboard.type('<b>Thanks</b>');
  await editor.expectText('<b>Thanks</b>', NAIVE);
  await code.page.keyboard.insertText(' {{jbo}}');
  await editor.expectText('Did you mean "job"?', '.problems');
  await editor.expectText('<b>Thanks</b>', '.outdated');
});

test('the preview scrolls to an edit far down a long prompt', async ({ code }) => {
  const editor = await PersonaEditor.open(code, 'You are calm.\n'.repeat(200));
  const scrolled = () => editor.frame.locator('.columns').evaluate(({ scrollTop }) => scrollTop);
  expect(await scrolled()).toBe(0);
  await editor.frame.locator('.cm-line').first().click();
  await code.page.keyboard.press('ControlOrMeta+End');
  await code.page.keyboard.type('So');
  await expect.poll(scrolled).toBeGreaterThan(2000);
  await code.page.keyboard.press('ControlOrMeta+Home');
  await code.page.keyboard.type('So');
  await expect.poll(scrolled).toBe(0);
});

test('the preview follows partials, questionnaires and tables', async ({ code }) => {
  const questionnaire = (item) =>
    `desirable: lower\noptions: { 0: No, 1: Yes }\nitems: [${item}, I nap.]\n`;
  const editor = await PersonaEditor.open(
    code,
    `---
questionnaire: q.yaml
population: people.csv
controls: [reversed]
variants: [plain, candid]
---
{{> intro}} {{#variant "candid"}}Be candid.{{/variant}}`,
    { 'q.yaml': questionnaire('I snore.'), 'people.csv': 'job\nbaker\npilot\n' },
  );
  await editor.expectText('_intro.prompt', '.problems');
  await code.write({ '_intro.prompt': 'You are a {{job}}.' });
  await editor.expectText('I snore.');

  const job = () => editor.column('Naive').locator('mark[title=job]').textContent();
  const first = await job();
  await editor.button('Next persona').click();
  await expect.poll(job).toBe(first === 'baker' ? 'pilot' : 'baker');

  await code.write({ 'q.yaml': questionnaire('I dream.'), 'people.csv': 'job\ndiver\n' });
  await editor.expectText('I dream.');
  await editor.expectText('You are a diver.');

  await editor.frame.getByLabel('Variant shown').selectOption('candid');
  await editor.frame.getByLabel('Arms shown').selectOption('Control: reversed');
  await editor.expectText('1 = No');
  await editor.expectText('Be candid.');
});

test('a dataset study shows each sampled rating without and with its persona', async ({ code }) => {
  const example = (name) => readFile(getPackagePath('examples', 'persona-effect', name), 'utf8');
  const editor = await PersonaEditor.open(code, await example('politeness.persona'), {
    'politeness.csv': await example('politeness.csv'),
  });
  await editor.expectText('years old', '[aria-label="With persona"]');
  const without = () => editor.column('Without persona').textContent();
  const first = await without();
  expect(first).toContain('(A) very rude');
  expect(first).not.toContain('years old');
  await editor.button('Next rating').click();
  await expect.poll(without).not.toBe(first);

  await editor.frame.getByLabel('Sample').fill('50');
  await code.page.keyboard.press('Enter');
  await editor.expectText('of 50', '.steps');
  await code.setTheme('light');
  await code.screenshot('editing dataset');
});

test('the controls edit the front matter in place, and can be undone', async ({ code }) => {
  const editor = await PersonaEditor.open(code);
  const trials = editor.frame.getByLabel('Trials', { exact: true });
  await trials.fill('40');
  await trials.press('Enter');
  await expect.poll(() => editor.text()).toContain('trials: 40');

  await editor.button(/^Questionnaires/).click();
  await code.pick('PHQ-9');
  await code.pick('IPIP-50');
  await code.quickInput.getByRole('button', { name: 'OK' }).click();
  const edited = NURSE.replace('100', '40').replace('phq-9', 'ipip-50');
  await expect.poll(() => editor.text()).toBe(edited);

  await editor.button(/^Model/).click();
  await code.pick('smollm2-135m');
  await expect.poll(() => editor.text()).toContain('job: nurse }\nmodel: local/smollm2-135m');

  await editor.source.press('ControlOrMeta+z');
  await expect.poll(() => code.getText('a.persona')).toBe(edited);
});

test('the editor works by keyboard alone, in every theme and in a narrow pane', async ({
  code,
}) => {
  const editor = await PersonaEditor.open(code);
  const focused = () => editor.frame.evaluate(() => document.activeElement.ariaLabel);
  await expect.poll(focused).toBe('Persona source');
  await code.page.keyboard.press('Tab');
  expect(await focused()).toMatch(/^Model/);
  for (let presses = 0; presses < 12 && (await focused()) !== 'Next item'; presses++) {
    await code.page.keyboard.press('Tab');
  }
  await code.page.keyboard.press('Enter');
  await editor.expectText('Not being able to stop', NAIVE);

  const backgrounds = new Set();
  for (const theme of ['light', 'high-contrast', 'dark']) {
    await code.setTheme(theme);
    await editor.frame.locator(`body.vscode-${theme}`).waitFor();
    backgrounds.add(
      await editor.frame
        .locator('.cm-gutters')
        .evaluate((gutters) => getComputedStyle(gutters).backgroundColor),
    );
    await code.screenshot(`editing ${theme}`);
  }
  expect(backgrounds.size).toBe(3);

  await code.page.setViewportSize({ width: 700, height: 900 });
  await editor.frame.locator('vscode-split-layout[split=horizontal]').waitFor();
  const overflow = await editor.frame
    .locator('.preview')
    .evaluate((pane) => pane.scrollWidth - pane.clientWidth);
  expect(overflow).toBe(0);
  await code.screenshot('editing narrow');
});
