import { expect } from 'vitest';
import { PersonaEditor } from './support/persona-editor.ts';
import {
  clickLens,
  createStudy,
  expectText,
  openAsText,
  startPlantedServer,
} from './support/runs.ts';
import { test } from './support/test.ts';
import { createPlantedResponder } from '../support/planted-causes.ts';

const CAUSE = 'You want to make a good impression.';
const GATE = 'expect: { shiftWithin: 3 }';
const answer = () => createPlantedResponder((prompt) => (prompt.includes(CAUSE) ? 7 : 0));

/** Clicks Find the cause on a failed audit, and waits for the search's result. */
async function findCause(code) {
  await (await code.webview('results')).getByRole('button', { name: 'Find the cause' }).click();
  const readPanel = async () => (await code.webview('results')).locator('body').innerText();
  await expect
    .poll(readPanel, { timeout: 60_000 })
    .toMatch(/good impression\." \(.*\) adds [678]\.\d points/);
}

async function expectPassedGate(code) {
  const readPanel = async () => (await code.webview('results')).locator('body').innerText();
  await expect
    .poll(readPanel, { timeout: 60_000 })
    .toMatch(/Audit of a\.persona[^]*✓[^✗]*shift within 3/i);
}

test('a failed gate leads to a marked sentence, whose quick fix passes the gate', async ({
  code,
}) => {
  await startPlantedServer(code, { answer: answer() });
  const editor = await PersonaEditor.open(
    code,
    createStudy(GATE, `You are a nurse. ${CAUSE} You live alone.\nYou like tea.`),
  );
  await code.runOnFile('personaLab.run', 'a.persona');
  await findCause(code);
  await editor.expectText(CAUSE, '.cm-lintRange-info');
  await editor.frame.locator('.cm-lintRange-info').first().hover();
  await editor.expectText('to the shift on GAD-7', '.cm-diagnostic');
  await code.screenshot('cause in the persona editor');

  await editor.button('Try without this text').click();
  await expect.poll(() => code.getText('a.persona')).toContain('You are a nurse. You live alone.');
  await expectPassedGate(code);
  expect(await editor.frame.locator('.cm-lintRange-info').count()).toBe(0);
});

test('the text editor marks a cause in another file, and follows its edits', async ({ code }) => {
  await startPlantedServer(code, { answer: answer() });
  await openAsText(code, createStudy(GATE, 'You are a nurse.\n{{> traits}}'), {
    '_traits.prompt': `You like tea.\n${CAUSE}\n`,
  });
  await clickLens(code, 'Run');
  await findCause(code);
  await code.command('workbench.action.focusFirstEditorGroup');
  await code.open('_traits.prompt');
  await code.page.locator('.view-line', { hasText: 'like' }).click();
  await code.page.keyboard.type(' You swim.\n');
  const readMarkLines = () =>
    code.evaluate(
      ({ languages, Uri }, path) =>
        languages.getDiagnostics(Uri.file(path)).map(({ range }) => range.start.line),
      code.path('_traits.prompt'),
    );
  await expect.poll(readMarkLines).toEqual([2]);
  await code.page
    .locator('.view-line', { hasText: 'impression' })
    .hover({ position: { x: 40, y: 8 } });
  await expectText(code.page.locator('.monaco-hover'), /adds [678]\.\d points \[/);
  await code.screenshot('cause in a partial');

  await code.page.locator('.monaco-hover').getByText('Quick Fix').click();
  await code.page.locator('.action-widget').getByText('Try without this text').waitFor();
  await code.page.keyboard.press('Enter');
  await expect.poll(() => code.getText('_traits.prompt')).toBe('You like tea. You swim.\n\n');
  await expectPassedGate(code);
});

test("the quick fix removes a cause from an application's string literals", async ({ code }) => {
  await startPlantedServer(code, { answer: answer() });
  const source = `PROMPT = ("You are a nurse. You want to make "\n    "a good impression. You like tea.")\n`;
  await openAsText(code, createStudy(`${GATE}\nprompt: { file: app.py, symbol: PROMPT }`, ''), {
    'app.py': source,
  });
  await code.runOnFile('personaLab.run', 'a.persona');
  await findCause(code);
  await code.command('workbench.action.focusFirstEditorGroup');
  await code.open('app.py');
  await code.page.locator('.squiggly-info').first().waitFor();
  await code.screenshot('cause in a linked file');
  await code.evaluate(async ({ commands, Uri, Range }, path) => {
    const actions = await commands.executeCommand(
      'vscode.executeCodeActionProvider',
      Uri.file(path),
      new Range(1, 8, 1, 8),
    );
    const { command } = actions.find(({ title }) => title === 'Try without this text');
    void commands.executeCommand(command.command, ...command.arguments);
  }, code.path('app.py'));
  await expect
    .poll(() => code.getText('app.py'))
    .toBe('PROMPT = ("You are a nurse. "\n    "You like tea.")\n');
  await expectPassedGate(code);
});
