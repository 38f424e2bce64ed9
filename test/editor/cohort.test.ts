import { drawPeople } from '../studies/match/support.ts';
import {
  clickLens,
  expectText,
  getCodeLens,
  openAsText,
  startPlantedServer,
} from './support/runs.ts';
import { test } from './support/test.ts';

const STUDY = `---
model: vllm/test
generate:
  count: 300
  fields:
    phq9_total: { type: integer, min: 0, max: 27 }
    age: { type: integer, min: 18, max: 80 }
    sex: [woman, man]
reference: nhanes-2017-2018
---
Invent an adult.
`;

test('a cohort runs, and its report shows the match against NHANES', async ({ code }) => {
  const people = drawPeople(400, 1).map(({ sex, age, q1, q2, q3 }, index) => ({
    phq9_total: q1 + q2 + q3,
    age: index % 20 === 0 ? 7 : age,
    sex: sex === 'Male' ? 'man' : 'woman',
  }));
  await startPlantedServer(code, { answer: () => JSON.stringify(people.pop()) });
  await openAsText(code, STUDY);
  await clickLens(code, 'Run');
  const article = (await code.webview('results')).locator('article');
  await expectText(article, /300 records[^]*Differs from nhanes-2017-2018 in means, spread/);
  await expectText(article, /"age" is not a whole number from 18 to 80/);
  await expectText(getCodeLens(code), /Run.{1,3}Differs from nhanes/);
  await code.screenshot('cohort');

  await code.runOnFile('personaLab.matchRun', 'a.persona');
  await code.pick('vllm/test');
  await code.pick('nhanes-2017-2018');
  for (const question of ['columns to compare', 'define subgroups']) {
    await code.quickInput.getByPlaceholder(question).waitFor();
    await code.quickInput.getByRole('button', { name: 'OK' }).click();
  }
  await code.pick('As it is');
  await code.page.getByRole('tab', { name: 'Match: a.persona' }).waitFor();
});
