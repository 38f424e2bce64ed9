import { expect } from 'vitest';
import { test } from './support/test.ts';

test('opening a .persona file activates the extension', async ({ code }) => {
  await code.write({ 'plain.persona': 'You are a nurse.' });
  await code.open('plain.persona', 'default');
  const state = () =>
    code.evaluate(({ extensions, window }) => ({
      language: window.activeTextEditor?.document.languageId,
      active: extensions.getExtension('persona-lab.persona-lab').isActive,
    }));
  await expect.poll(state).toEqual({ language: 'persona', active: true });
  await code.screenshot('installed');
});
