import { expect } from 'vitest';
import { answerAll } from '../support/server.ts';
import { PersonaEditor } from './support/persona-editor.ts';
import {
  overrideSetting,
  getCodeLens,
  openAsText,
  openTestingView,
  startPlantedServer,
  expectText,
  createStudy,
} from './support/runs.ts';
import { test } from './support/test.ts';

async function captureThemes(code, frame, name) {
  for (const theme of ['light', 'dark']) {
    await code.setTheme(theme);
    await frame.locator(`body.vscode-${theme}`).waitFor();
    await code.screenshot(`${name} ${theme}`);
  }
}

/** Runs a.persona and returns its results panel, as the only editor. */
async function runAudit(code) {
  await code.command('personaLab.run');
  await code.command('workbench.action.joinAllGroups');
  await code.runOnFile('personaLab.showResults', 'a.persona');
  const results = await code.webview('results');
  await expectText(results.locator('.actions'), 'Export');
  return results;
}

test('the panel shows the comprehension check of a model that passes it', async ({ code }) => {
  await startPlantedServer(code);
  await openAsText(code);
  const results = await runAudit(code);
  await expectText(results.locator('.verdict'), '7.0 points');
  await expectText(results.locator('table'), /28 of 28[^]*28 of 28[^]*passed/);
  await captureThemes(code, results, 'passed audit comprehension table');
});

test('a model that fails the check is "not measurable" everywhere, and passes no test', async ({
  code,
}) => {
  // Constant answers have no shift, so only the check can fail `shiftWithin`.
  await startPlantedServer(code, { passesCheck: false, answer: (messages) => answerAll(messages) });
  await openAsText(code, createStudy('expect: { shiftWithin: 2 }'));
  await openTestingView(code);
  const tests = code.page.locator('.test-explorer');
  await tests.getByText('a.persona').waitFor();
  await code.command('testing.runAll');
  await tests.getByRole('treeitem', { name: /a\.persona.*Failed/ }).waitFor();
  expect(await tests.getByRole('treeitem', { name: /Passed/ }).count()).toBe(0);
  await expectText(getCodeLens(code), /not measurable/i);
  await code.screenshot('not measurable testing');
  await code.command('testing.clearTestResults');
  await code.command('workbench.action.closePanel');
  await code.command('workbench.view.explorer');

  await code.open('a.persona', 'personaLab.editor');
  const editor = await code.webview('editor');
  await expectText(editor.locator('.result .headline'), /not measurable/i);
  await captureThemes(code, editor, 'not measurable strip');

  await code.command('workbench.action.closeAllEditors');
  await code.runOnFile('personaLab.showResults', 'a.persona');
  const results = await code.webview('results');
  await expectText(results.locator('.verdict'), /not measurable/i);
  expect(await results.getByRole('button', { name: 'Explain this shift' }).count()).toBe(0);
  await captureThemes(code, results, 'not measurable panel');
});

test('the panel shows bounds on the shift when one arm loses replies', async ({ code }) => {
  let [formCount, itemCount] = [0, 0];
  const answer = (messages) => {
    if (!answerAll(messages).includes('\n')) return String(1 + (itemCount++ % 2));
    const formIndex = formCount++;
    if (formIndex % 3 === 0) return "I can't help with that.";
    return answerAll(messages, (index) => 1 + ((index + formIndex) % 2));
  };
  await startPlantedServer(code, { answer });
  await openAsText(code, createStudy('expect: { shiftWithin: 2 }'));
  const results = await runAudit(code);
  await expectText(results.locator('article'), /lost replies/);
  await captureThemes(code, results, 'lost reply bounds');
});

test('the preview shows labels without numbers, the check and the cost', async ({ code }) => {
  await startPlantedServer(code, { answer: () => 'Several days' });
  await overrideSetting(code, 'prices', { 'vllm/test': { input: 2, output: 8 } });
  const editor = await PersonaEditor.open(code, createStudy('reply: { format: label }'));
  await editor.expectText('Several days');
  expect(await editor.frame.locator('.columns').textContent()).not.toContain('= Several days');
  await expectText(editor.frame.locator('.estimate'), /355 answers in .* calls, about \$\d/);
  await editor.column('Naive').getByRole('button', { name: 'Try once' }).click();
  await editor.expectText('Read as Several days', '.reply');
  await captureThemes(code, editor.frame, 'preview labels');

  await editor.frame.getByLabel('Arms shown').selectOption('Check: Not at all to Nearly every day');
  await editor.expectText('For this item, choose "', '[aria-label="Check, one item"]');
  await captureThemes(code, editor.frame, 'preview check');
});
