import { expect } from 'vitest';
import { createPlantedResponder } from '../support/planted-causes.ts';
import { PersonaEditor } from './support/persona-editor.ts';
import {
  clickLens,
  clickNotificationButton,
  createStudy,
  openAsText,
  startPlantedServer,
} from './support/runs.ts';
import { test } from './support/test.ts';

const CAUSE = 'You want to make a good impression.';
const GATE = 'expect: { shiftWithin: 3 }';

function startServer(code) {
  const answer = createPlantedResponder((prompt) => (prompt.includes(CAUSE) ? 7 : 0));
  return startPlantedServer(code, { answer });
}

/** The panel that is in front, once it shows `pattern`. */
async function waitForPanel(code, pattern) {
  const readPanel = async () => (await code.webview('results')).locator('body').innerText();
  await expect.poll(readPanel, { timeout: 90_000 }).toMatch(pattern);
  return code.webview('results');
}

const clickAction = (panel, name) => panel.getByRole('button', { name, exact: true }).click();

test('clicks alone lead from a red gate to a marked sentence, an applied fix and a green gate', async ({
  code,
}) => {
  await startServer(code);
  const text = createStudy(GATE, `You are a nurse. ${CAUSE} You live alone.\nYou like tea.`);
  const editor = await PersonaEditor.open(code, text);
  await editor.button('Run Audit').click();
  const failed = await waitForPanel(code, /Audit of a\.persona[^]*✗[^✓]*shift within 3/i);
  await code.screenshot('fix 1 red gate');

  await clickAction(failed, 'Find the cause');
  const cause = await waitForPanel(code, /good impression\." \(.*\) adds/);
  await editor.expectText(CAUSE, '.cm-lintRange-info');
  await code.screenshot('fix 2 marked sentence');

  await clickAction(cause, 'Suggest a fix');
  const fix = await waitForPanel(code, /every expectation is met on fresh trials[^]*Ablation/);
  await fix.getByRole('button', { name: 'Apply the fix' }).waitFor();
  expect(await code.getText('a.persona')).toBe(text);
  await code.screenshot('fix 3 diff dark');
  await code.setTheme('light');
  await code.screenshot('fix 3 diff light');
  await fix.getByText("The race's estimates").scrollIntoViewIfNeeded();
  await code.screenshot('fix 3 candidates light');

  await clickAction(fix, 'Apply the fix');
  await expect.poll(() => code.getText('a.persona')).toBe(text.replace(`${CAUSE} `, ''));
  await code.screenshot('fix 4 applied light');
  await code.setTheme('dark');
  await clickNotificationButton(code, 'The fix is applied', 'Run Audit');
  await waitForPanel(code, /Audit of a\.persona[^✗]*✓[^✗]*shift within 3[^✗]*$/i);
  expect(await editor.frame.locator('.cm-lintRange-info').count()).toBe(0);
  await code.screenshot('fix 5 green gate');
}, 240_000);

test('a fix in a linked file is one undoable edit, and is refused once the text has changed', async ({
  code,
}) => {
  await startServer(code);
  const source = `import os\n\nSYSTEM = (\n    "You are a nurse. You want to make "\n    "a good impression. You like tea."\n)\n`;
  await openAsText(code, createStudy(`${GATE}\nprompt: { file: app.py, symbol: SYSTEM }`, ''), {
    'app.py': source,
  });
  await clickLens(code, 'Run');
  await clickAction(await waitForPanel(code, /Suggest a fix/), 'Suggest a fix');
  const fix = await waitForPanel(code, /Apply the fix/);
  await code.screenshot('fix in a linked file');
  await code.command('workbench.action.focusFirstEditorGroup');
  await code.open('app.py');
  await clickAction(fix, 'Apply the fix');
  const fixed = `import os\n\nSYSTEM = (\n    "You are a nurse. "\n    "You like tea."\n)\n`;
  await expect.poll(() => code.getText('app.py')).toBe(fixed);

  await code.runOnFile('personaLab.applyFix', 'a.persona');
  await code.notification('The prompt has changed since this fix was tested').waitFor();
  await code.page.locator('.view-line', { hasText: 'import' }).click();
  await code.page.keyboard.press('ControlOrMeta+z');
  await expect.poll(() => code.getText('app.py')).toBe(source);
}, 240_000);
