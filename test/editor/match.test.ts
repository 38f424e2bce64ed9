import { drawPeople, toCsv } from '../studies/match/support.ts';
import { expectText } from './support/runs.ts';
import { test } from './support/test.ts';

test('Match Table Against People compares a cohort with NHANES', async ({ code }) => {
  const cohort = drawPeople(400, 1).map(({ sex, age, q1, q2, q3 }) => ({
    sex,
    age,
    phq9_total: q1 + q2 + q3,
  }));
  await code.write({ 'cohort.csv': toCsv(cohort) });
  await code.runOnFile('personaLab.matchTable', 'cohort.csv');
  await code.pick('nhanes-2017-2018');
  for (const question of ['columns to compare', 'define subgroups']) {
    await code.quickInput.getByPlaceholder(question).waitFor();
    await code.quickInput.getByRole('button', { name: 'OK' }).click();
  }
  await code.pick('As it is');
  await expectText(
    (await code.webview('results')).locator('article'),
    /Differs from nhanes-2017-2018 in means, spread/,
  );
  await code.screenshot('match');
});
