import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { PersonaEditor } from './support/persona-editor.ts';
import { openAsText, startPlantedServer, expectText } from './support/runs.ts';
import { test } from './support/test.ts';

test('the walkthrough leads from a starter to a first result', async ({ code }) => {
  await startPlantedServer(code);
  const walkthrough = code.page.locator('.gettingStartedContainer');
  // In its first seconds, VS Code knows only its own walkthroughs.
  await expect
    .poll(async () => {
      await code.command('personaLab.getStarted');
      return walkthrough.getByText('Write a persona').isVisible();
    })
    .toBe(true);
  await walkthrough.getByRole('button', { name: 'New Persona' }).click();
  await code.pick('Simulated patient');
  await code.webview('editor');
  expect(await code.getText('patient.persona')).toBe(
    await readFile('starters/patient.persona', 'utf8'),
  );

  await code.command('personaLab.getStarted');
  await walkthrough.getByText('Run the audit').click();
  await code.screenshot('walkthrough');
  await walkthrough.getByRole('button', { name: 'Run Audit', exact: true }).click();
  await code.submitInput('Choose a Model', 'vLLM…');
  await code.pick('Another Name');
  await code.submitInput("The model's name", 'test');
  await expectText((await code.webview('results')).locator('.actions'), 'Export');
});

test('Audit Selection copies part of a document to the letter, and replaces no file', async ({
  code,
}) => {
  const prompt = 'You are Ann. Reply as {{"mood": 1}}.';
  await code.write({ 'bot.md': `# Notes\n${prompt}\nMore notes.\n`, 'bot.persona': 'Mine.' });
  await code.open('bot.md');
  await code.evaluate(({ Selection, window }) => {
    window.activeTextEditor.selection = new Selection(1, 0, 2, 0);
  });
  await code.runFromPalette('Persona Lab: Audit Selection');
  await new PersonaEditor(await code.webview('editor')).expectText(prompt);
  expect(await code.getText('bot-2.persona')).toContain('You are Ann.');
  expect(await readFile(code.path('bot.persona'), 'utf8')).toBe('Mine.');
});

test('Import Questionnaire asks for the form and the direction, and writes YAML', async ({
  code,
}) => {
  const rows = [
    'Variable / Field Name,Form Name,Field Type,Field Label,"Choices, Calculations, OR Slider Labels"',
    'awake,sleep,radio,I lay awake.,"0, Never | 1, Often"',
    'tired,sleep,radio,I woke up tired.,"0, Never | 1, Often"',
    'calm,mood,radio,I felt calm.,"0, Never | 1, Often"',
  ];
  await code.write({ 'dictionary.csv': rows.join('\n') });
  await code.runOnFile('personaLab.importQuestionnaire', 'dictionary.csv');
  await code.pick('sleep');
  await code.pick('Lower');
  await code.notification('Imported 2 items').waitFor();
  expect(await code.getText('sleep.questionnaire.yaml')).toMatch(/desirable: lower[^]*I lay awake/);
});

test('Draft Paraphrases leaves its drafts unsaved, for review', async ({ code }) => {
  let drafts = 0;
  await startPlantedServer(code, {
    answer: () => `In wording ${++drafts}, you work as a {{job}}.`,
  });
  const text = `---
model: vllm/test
dataset: { file: r.csv, rating: rating, text: email, persona: [job] }
options: { 1: rude, 2: polite }
---
{{#persona}}You are a {{job}}.{{/persona}}
How polite is "{{email}}"?
{{> choices}}
`;
  const rows = Array.from(
    { length: 40 },
    (_, index) => `${1 + (index % 2)},mail ${index % 8},job ${index % 3}`,
  );
  await openAsText(code, text, { 'r.csv': ['rating,email,job', ...rows].join('\n') });
  await code.runFromPalette('Persona Lab: Draft Paraphrases');
  await code.notification('Added 5 paraphrases').waitFor();
  expect(await code.getText('a.persona')).toContain('In wording 5, you work as a {{job}}.');
  expect(await readFile(code.path('a.persona'), 'utf8')).toBe(text);
});
