import { expect } from 'vitest';
import { createSeededRandom } from '../../src/stats/random.ts';
import {
  countItems,
  formatLines,
  isJudgePrompt,
  judgeCorrectly,
  SPEECH,
} from '../studies/audit/judge/support.ts';
import { PersonaEditor } from './support/persona-editor.ts';
import {
  clickLens,
  clickNotificationButton,
  createStudy,
  expectText,
  openAsText,
  startPlantedServer,
} from './support/runs.ts';
import { test } from './support/test.ts';

function startSpeakingServer(code) {
  const random = createSeededRandom('speech');
  const answer = (messages) => {
    if (isJudgePrompt(messages)) return judgeCorrectly(messages);
    const count = countItems(messages);
    const line = random() < 0.1 ? 'Several days, doctor.' : SPEECH[count > 1 ? 1 : 2];
    return JSON.stringify({ mood: 'tired', utterance: formatLines([line], count) });
  };
  return startPlantedServer(code, { answer, models: ['test', 'other'] });
}

test('speech stops a run, one click adds the judge, and its readings can be corrected', async ({
  code,
}) => {
  const server = await startSpeakingServer(code);
  await openAsText(code);
  await clickLens(code, 'Run');
  await code.notification('answers in character').waitFor();
  await code.screenshot('judge offer');
  await clickNotificationButton(code, 'answers in character', 'Use a Judge and Run');
  await expect.poll(() => code.getText('a.persona')).toMatch(/format: text[^]*field: utterance/);

  await code.command('workbench.action.joinAllGroups');
  await code.runOnFile('personaLab.showResults', 'a.persona');
  const results = await code.webview('results');
  await expectText(results.locator('.actions'), 'Judge again');
  const table = results.getByRole('region', { name: 'Answers by reader' });
  await table.scrollIntoViewIfNeeded();
  await code.screenshot('judge section');

  await table.getByRole('row').nth(1).getByRole('button').nth(1).click();
  const correction = results.locator('.correction');
  await expectText(correction, 'Read by: Judge');
  await correction.getByRole('button', { name: 'Nearly every day' }).click();
  await expectText(correction, /Read by: You.*The judge read 2/);
  for (const theme of ['dark', 'light']) {
    await code.setTheme(theme);
    await results.locator(`body.vscode-${theme}`).waitFor();
    await code.screenshot(`judge correction ${theme}`);
  }
  await results.getByRole('button', { name: 'Close' }).click();
  await expectText(results.locator('body'), 'the user reviewed 1 reading and changed 1');

  const countPersonaCalls = () => server.requests.filter(({ text }) => /nurse/.test(text)).length;
  const callCount = countPersonaCalls();
  await results.getByRole('button', { name: 'Judge again' }).click();
  await code.submitInput('Choose a Model', 'vLLM…');
  await code.pick('vllm/other');
  await expectText(results.locator('body'), 'were judged again, by vllm/other');
  expect(countPersonaCalls()).toBe(callCount);
});

test('the preview shows the judge, and Try once asks it', async ({ code }) => {
  await startPlantedServer(code, {
    answer: (messages) => (isJudgePrompt(messages) ? judgeCorrectly(messages) : SPEECH[2]),
  });
  const editor = await PersonaEditor.open(code, createStudy('reply: { format: text }'));
  await editor.expectText('Would you say "Not at all"');
  await editor.column('Naive').getByRole('button', { name: 'Try once' }).click();
  await editor.expectText('Read as More than half the days by the judge', '.reply');
  await code.screenshot('judge try once');
  await editor.frame.getByLabel('Arms shown').selectOption('Judge of: Naive and informed');
  await editor.expectText("(the persona's reply)", '[aria-label="Judge of Naive"]');
  await code.screenshot('judge preview');
});
