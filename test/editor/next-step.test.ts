import { expectText, createStudy, openAsText, startPlantedServer } from './support/runs.ts';
import { test } from './support/test.ts';

test('the next step adds an expectation, which the stored answers then pass', async ({ code }) => {
  await startPlantedServer(code);
  await openAsText(code, createStudy('', 'You are candid.'));
  await code.command('personaLab.run');
  const results = await code.webview('results');
  await expectText(results.locator('.verdict'), 'Trust is not established');
  await results.locator('.statistics .term').first().focus();
  await code.screenshot('next step and gloss');
  await results.getByRole('button', { name: 'Add an expectation' }).click();
  await expectText(code.page.locator('.view-lines'), /shiftWithin:\s2/);
  await expectText(results.locator('.verdict'), /its gate/);
});
