import { expect } from 'vitest';
import { PersonaEditor } from './support/persona-editor.ts';
import { test } from './support/test.ts';

test('the preview says what the trials detect, and Auto sets them', async ({ code }) => {
  const editor = await PersonaEditor.open(code);
  await editor.expectText('GAD-7: 100 trials detect a shift of 1.5 points', '.planning');
  await editor.frame.getByLabel('Auto', { exact: true }).click();
  await expect.poll(() => editor.text()).toContain('trials: auto');
  await editor.expectText('the maximum of 400 trials detects', '.planning');
  await code.screenshot('planning');

  const trials = editor.frame.getByLabel('Trials');
  await trials.fill('40');
  await trials.press('Enter');
  await editor.expectText('40 trials detect', '.planning');
  expect(await editor.frame.getByLabel('Auto', { exact: true }).isChecked()).toBe(false);
});
