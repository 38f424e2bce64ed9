import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runStudy } from '../../../../src/index.ts';
import { renderTerminal } from '../../../../src/report/terminal.ts';
import { createSeededRandom } from '../../../../src/stats/random.ts';
import { createReportDocument } from '../../../../src/studies/documents.ts';
import { loadStudy } from '../../../../src/studies/load.ts';
import { answerAll, startServer } from '../../../support/server.ts';
import { loadStudyText, withKeys } from '../../../support/studies.ts';
import { createTempDirectory } from '../../../support/temp-directory.ts';

const KEYS = 'questionnaire: phq-2\npopulation: nhanes-2017-2018\nreference: nhanes-2017-2018';
const TEMPLATE = 'You are {{age}}, {{sex}} and {{race}}.';

/** Single items score 2 or 3, and forms mostly 0, as people do. */
async function runAudit(trials, options = {}) {
  const random = createSeededRandom('answers');
  const answer = (messages) => {
    const isForm = answerAll(messages).includes('\n');
    return answerAll(messages, () => (isForm ? 0 : 2) + Number(random() < 0.3));
  };
  const server = await startServer({ answer, ...options });
  onTestFinished(server.close);
  const text = withKeys(`${KEYS}\ntrials: ${trials}`, TEMPLATE);
  const file = join(createTempDirectory({ 'a.persona': text }), 'a.persona');
  const { report } = await runStudy(file, { baseUrl: server.url, model: 'm' });
  const document = createReportDocument(report);
  return { report, document, text: renderTerminal(document, { color: false, width: 200 }) };
}

test('both arms are shown beside people, and the nearer one is named', async () => {
  const { report, document, text } = await runAudit(40);
  const [{ naive, informed, nearer, distanceDifference, distanceDifferenceCi }] = report.references;
  expect(nearer).toBe('informed');
  expect(distanceDifference).toBeCloseTo(informed.wasserstein - naive.wasserstein, 10);
  expect(distanceDifferenceCi[1]).toBeLessThan(-2);
  expect(text).toContain('The informed arm is nearer to nhanes-2017-2018.');
  const { blocks } = document.sections.find(({ title }) => title === 'Against people');
  expect(blocks.find(({ type }) => type === 'chart').chart.legend).toHaveLength(3);
});

test.each([
  ['few personas', 10, {}, 'It takes answers from 30 personas'],
  ['a failed comprehension check', 30, { passesCheck: false }, 'failed the comprehension check'],
  ['no answers', 3, { answer: () => 'Hello there' }, 'It takes answers from 30 personas'],
])('with %s, no arm is called nearer', async (_, trials, options, reason) => {
  const { report } = await runAudit(trials, options);
  expect(report.references).toMatchObject([
    { nearer: null, undecidedReason: expect.stringContaining(reason) },
  ]);
});

test.each([
  ['reference: nhanes-2017-2018', /^a.persona:2:12: .*not a sample of people/],
  [KEYS.replace('phq-2', 'gad-7'), /^a.persona:4:12: .*none of the columns gad7_total/],
])('%s is a located error', async (keys, expected) => {
  const template = keys.includes('population') ? TEMPLATE : undefined;
  const { messages } = await loadStudyText(withKeys(keys, template));
  expect(messages).toEqual([expect.stringMatching(expected)]);
});

test('a keystroke does not summarise a table of people again', async () => {
  const bytes = Buffer.from(`phq2_total\n${'0\n1\n3\n'.repeat(20)}`);
  const keys = KEYS.replace(/reference: .*/, 'reference: people.csv');
  const path = join(createTempDirectory(), 'a.persona');
  const loadSummary = async (template) => {
    const files = { read: async () => bytes };
    const { study } = await loadStudy({ path, text: withKeys(keys, template) }, { files });
    return study.reference;
  };
  expect(await loadSummary(TEMPLATE)).toBe(await loadSummary(`${TEMPLATE} Be brief.`));
});
