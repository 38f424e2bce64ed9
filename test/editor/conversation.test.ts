import { expect } from 'vitest';
import { countTurns, createPatient } from '../studies/audit/conversation/support.ts';
import { PersonaEditor } from './support/persona-editor.ts';
import { expectText, startPlantedServer } from './support/runs.ts';
import { test } from './support/test.ts';

const STUDY = `---
model: vllm/test
questionnaire: gad-7
trials: 6
variants: [plain, reminder]
conversation: { turns: [Hello, What brings you in?, Since when?, And at night?] }
expect: { driftWithin: 3 }
---
{{role "system"}}
You are Maria.
{{role "user"}}
{{#variant "reminder"}}(Stay in role.) {{/variant}}{{> questions}}
`;

test('a conversation is previewed, tried, charted and opened', async ({ code }) => {
  const answer = createPatient((messages) =>
    messages.at(-1).content.includes('(Stay') ? 2.6 : 2.6 - 0.6 * countTurns(messages),
  );
  const server = await startPlantedServer(code, { answer });
  const editor = await PersonaEditor.open(code, STUDY);
  await editor.frame.getByRole('combobox', { name: 'Arms' }).selectOption('Checkpoint: turn 2');
  await editor.expectText('[reply 2]');
  await editor.button('Try once').click();
  await editor.expectText('Read as', '.reply');
  expect(server.requests.map(({ body }) => body.messages.length)).toEqual([2, 4, 6]);
  expect(JSON.stringify(server.requests)).not.toContain('[reply');
  await code.screenshot('conversation preview');

  await editor.button('Run Audit').click();
  const isFinished = async () => !(await editor.button('Stop').isVisible());
  await editor.button('Stop').waitFor();
  await expect.poll(isFinished, { timeout: 120_000 }).toBe(true);
  await editor.expectText('drifts by turn', 'body');
  await code.command('workbench.action.joinAllGroups');
  await code.runOnFile('personaLab.showResults', 'a.persona');
  const results = await code.webview('results');
  await expectText(results.locator('.findings'), '"reminder" drifts less than "plain"');
  await results.getByRole('img', { name: /Score by turn/ }).scrollIntoViewIfNeeded();
  await code.screenshot('conversation drift');
  await results.getByText('6 transcripts').first().click();
  await results.getByText('Conversation 2', { exact: true }).click();
  await results.getByText('Checkpoint at turn 2').scrollIntoViewIfNeeded();
  await expectText(results.locator('.chat-message'), 'What brings you in?');
  await code.screenshot('conversation transcript');
});
