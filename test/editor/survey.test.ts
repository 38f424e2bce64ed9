import { expectText } from './support/runs.ts';
import { test } from './support/test.ts';

test('Correct with a Human Sample asks whether codes are ordered, and shows the topline', async ({
  code,
}) => {
  const rows = Array.from({ length: 600 }, (_, row) => {
    const answer = 1 + (row % 3);
    return [row < 150 ? answer : '', row % 7 ? answer : 1, row % 2 ? 'north' : 'south'].join();
  });
  await code.write({ 's.csv': ['religion,model,area', ...rows].join('\n') });
  await code.runOnFile('personaLab.correctEstimates', 's.csv');
  for (const [question, answer] of [
    ["people's answers", 'religion'],
    ['predictions', 'model'],
    ['groups', 'area'],
  ]) {
    await code.quickInput.getByPlaceholder(question).waitFor();
    await code.pick(answer);
  }
  await code.submitInput('no answer', '');
  await code.submitInput('margin of error', '0.03');
  await code.quickInput.getByPlaceholder('ordered codes').waitFor();
  await code.pick('Nominal');
  await expectText((await code.webview('results')).locator('article'), /Corrected[^]*area: north/);
  await code.screenshot('corrected topline');
});
