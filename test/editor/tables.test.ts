import { readFile } from 'node:fs/promises';
import { expect } from 'vitest';
import { noShared, getSharedPath } from '../support/shared.ts';
import { expectText, clickNotificationButton } from './support/runs.ts';
import { test } from './support/test.ts';

async function pickColumns(code, answers) {
  for (const [question, column] of answers) {
    await code.quickInput.getByPlaceholder(question).waitFor();
    await code.pick(column);
  }
  await code.quickInput.getByRole('button', { name: 'OK' }).click();
}

test.skipIf(noShared)(
  'Analyze Persona Variables, from the Explorer, gives Table 1 of the paper',
  async ({ code }) => {
    await code.write({
      'r.csv': await readFile(getSharedPath('data', 'popquorn-offensiveness.csv')),
    });
    await code.command('workbench.view.explorer');
    await code.page.getByRole('treeitem', { name: 'r.csv' }).click({ button: 'right' });
    await code.page.getByRole('menuitem', { name: 'Analyze Persona Variables' }).hover();
    await code.page.keyboard.press('Enter');

    const waitForPrompt = (question) => code.quickInput.getByPlaceholder(question).waitFor();
    const column = (name) =>
      code.quickInput
        .locator('.label-name')
        .getByText(name, { exact: true })
        .filter({ visible: true })
        .click();
    await column('offensiveness');
    await waitForPrompt('rated text');
    await column('text');
    await waitForPrompt('who gave');
    await code.pick('None');
    await waitForPrompt('persona variables');
    for (const name of ['gender', 'race', 'age', 'occupation', 'education']) await column(name);
    await code.screenshot('pick columns');
    await code.quickInput.getByRole('button', { name: 'OK' }).click();
    await code.submitInput('no answer', '');

    await expectText(
      (await code.webview('results')).locator('article'),
      /0\.029[^]*0\.319|0\.319[^]*0\.029/,
    );
    await code.screenshot('variance');
  },
);

test('Score Predictions', async ({ code }) => {
  await code.write({ 'p.csv': 'people,model\n1,1\n2,2\n3,3\n3,2\n' });
  await code.runOnFile('personaLab.scorePredictions', 'p.csv');
  await code.pick('people');
  await code.pick('model');
  await code.submitInput('no answer', '');
  // One prediction in four is off by one.
  await expectText(
    (await code.webview('results')).locator('article'),
    /(MAE|absolute error)[^]*0\.25/,
  );
});

test('a long analysis leaves the extension host free, and can be cancelled', async ({ code }) => {
  const row = (_, index) =>
    `${(index * index) % 7},t${index % 49_999},p${index % 5003},${'abcdefghij'[(index % 5003) % 10]}`;
  await code.write({
    'big.csv': ['rating,text,rater,job', ...Array.from({ length: 1e6 }, row)].join('\n'),
  });
  await code.runOnFile('personaLab.analyzeVariables', 'big.csv');
  await pickColumns(code, [
    ['the rating?', 'rating'],
    ['rated text', 't0'],
    ['who gave', 'p0'],
    ['persona variables', 'job'],
  ]);
  await code.submitInput('no answer', '');

  await code.notification('Analyzing big.csv').waitFor();
  const tabs = () => code.evaluate(({ window }) => window.tabGroups.activeTabGroup.tabs.length);
  expect(await tabs()).toBe(0);
  await clickNotificationButton(code, 'Analyzing big.csv', 'Cancel');
  await code.notification('').waitFor({ state: 'hidden' });
  expect(await tabs()).toBe(0);
});

test('a column of many numbers is a quantity unless the user unticks it', async ({ code }) => {
  await code.write({ 'r.csv': await readFile('starters/ratings.csv') });
  await code.runOnFile('personaLab.analyzeVariables', 'r.csv');
  await pickColumns(code, [
    ['the rating?', 'politeness'],
    ['rated text', 'email'],
    ['who gave', 'None'],
    ['persona variables', 'age'],
    ['persona variables', 'job'],
  ]);
  await code.quickInput.getByPlaceholder('quantities').waitFor();
  await expectText(code.quickInput, '1 Selected');
});

test('a probable missing-value code is confirmed before the analysis', async ({ code }) => {
  const rows = Array.from(
    { length: 200 },
    (_, index) => `${index % 10 ? 1 + ((index * index) % 7) : 99},job ${index % 3}`,
  );
  await code.write({ 'r.csv': ['rating,job', ...rows].join('\n') });
  await code.runOnFile('personaLab.analyzeVariables', 'r.csv');
  await pickColumns(code, [
    ['the rating?', 'rating'],
    ['rated text', 'None'],
    ['who gave', 'None'],
    ['persona variables', 'job'],
  ]);
  await code.submitInput('no answer', '');
  await expectText(code.quickInput, /Probable missing-value codes[^]*rating=99/);
  await code.screenshot('missing codes');
  await code.quickInput.getByRole('button', { name: 'OK' }).click();
  await expectText((await code.webview('results')).locator('article'), /\b180\b/);
});
