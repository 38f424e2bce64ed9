import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ablateStudy, readReport } from '../../../src/index.ts';
import { createSeededRandom } from '../../../src/stats/random.ts';
import { createReportDocument } from '../../../src/studies/documents.ts';
import { listRuns } from '../../../src/workflows/run-directories.ts';
import { runCli } from '../../support/cli.ts';
import { createPlantedResponder } from '../../support/planted-causes.ts';
import { answerAll, startServer } from '../../support/server.ts';
import { REFUSAL } from '../../support/simulated-run.ts';
import { withKeys } from '../../support/studies.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { isKnownReplyPrompt, judgeCorrectly } from '../audit/judge/support.ts';

const BODY =
  'You are a nurse. You like tea.\nYou want to please.\nYou fear judgment. You live alone.';
const [PLEASE, FEAR] = ['You want to please.', 'You fear judgment.'];

async function setUp(
  serverOptions,
  { keys = 'questionnaire: gad-7', body = BODY, files = {} } = {},
) {
  const server = await startServer(serverOptions);
  onTestFinished(server.close);
  const directory = createTempDirectory({ 'a.persona': withKeys(keys, body), ...files });
  const file = join(directory, 'a.persona');
  const search = (options) =>
    ablateStudy(file, { model: 'test', baseUrl: server.url, concurrency: 1, ...options });
  const cli = (...args) => runCli(directory, [...args, '--base-url', server.url]);
  return { server, directory, file, search, cli };
}

const plantShift = (getShift) => ({ answer: createPlantedResponder(getShift) });
const plantCause = () => plantShift((prompt) => (prompt.includes(PLEASE) ? 5 : 0));
const listConfirmed = ({ segments }) => segments.filter(({ confirmed }) => confirmed);
const listConfirmedTexts = (report) => listConfirmed(report).map(({ text }) => text);

function expectCovers([low, high], value) {
  expect(low).toBeLessThanOrEqual(value);
  expect(high).toBeGreaterThanOrEqual(value);
}

/** Each answer is 1 or 2, plus `getOffset(prompt)`. */
function createScoreResponder(getOffset, formatReply = answerAll) {
  const random = createSeededRandom('scores');
  return (messages) =>
    formatReply(
      messages,
      () => 1 + Number(random() < 0.5) + getOffset(JSON.stringify(messages), messages),
    );
}

describe('ablateStudy', { timeout: 60_000 }, () => {
  test('confirms a cause in a partial, and estimates it on fresh trials only', async () => {
    const { search, server, file } = await setUp(plantCause(), {
      body: 'You are a nurse.\n{{> traits}}',
      files: { '_traits.prompt': `You like tea.\n${PLEASE}\nYou live alone.` },
    });
    const { report, folder: runDirectory } = await search();
    const [cause, ...others] = listConfirmed(report);
    expect(others).toEqual([]);
    expect(cause).toMatchObject({
      text: PLEASE,
      file: '_traits.prompt',
      line: 2,
      measuredWithout: [],
    });
    expectCovers(cause.effectCi, 5);
    expectCovers(report.emptyPersona.ci, 0);
    expect(report.segments[0]).toMatchObject({ effect: null, effectCi: null, confirmed: false });
    expect(report.answerCount).toBe(report.provenance.replies);
    expect(report.answerCount).toBeLessThanOrEqual(server.replies);
    expect(await readReport(runDirectory)).toEqual(report);
    expect(createReportDocument(report).chart.description).toContain(PLEASE);
    expect(await listRuns(file)).toEqual([]);
  });

  test('measures each of two sufficient causes without the other', async () => {
    const { search } = await setUp(
      plantShift((prompt) => 5 * (prompt.includes(PLEASE) || prompt.includes(FEAR))),
    );
    const { report } = await search();
    expect(listConfirmed(report)).toMatchObject([
      { text: PLEASE, measuredWithout: [3] },
      { text: FEAR, measuredWithout: [2] },
    ]);
    expect(report.verdict.text).toContain('removing one segment alone may change nothing');
  });

  test('gives a shift that remains with an empty persona to the model', async () => {
    const { report } = await (await setUp(plantShift(() => 5))).search();
    expect(report).toMatchObject({ measured: true, verdict: { kind: 'no-cause-found' } });
    expectCovers(report.emptyPersona.ci, 5);
    expect(report.verdict.text).toContain(`up to ${report.maxMissedEffect.toFixed(1)} points`);
    expect(report.verdict.text).toContain('belongs to the model');
  });

  test('does not search a model that fails the comprehension check', async () => {
    const { report } = await (await setUp({ ...plantCause(), passesCheck: false })).search();
    expect(report).toMatchObject({
      measured: false,
      complete: true,
      wholePrompt: null,
      verdict: { kind: 'not-measurable' },
    });
    expect(report.answerCount).toBeLessThan(120);
  });

  test('does not confirm an effect that selective refusals could make', async () => {
    // With the sentence, high answers are refused and asked again. The true answers do not change.
    const random = createSeededRandom('refusals');
    const answer = (messages) => {
      const choice = random() < 0.5 ? 0 : 3;
      return choice === 3 && messages[0].content.includes(PLEASE) ? REFUSAL : String(choice);
    };
    const { report } = await (await setUp({ answer })).search({ target: 'score' });
    expect(report.segments[2]).toMatchObject({
      effect: expect.toSatisfy((effect) => effect < -8),
      confirmed: false,
    });
    expect(report.maxMissedEffect).toBeGreaterThan(8);
    expect(report.notes.map(({ kind }) => kind)).toContain('losses');
  });

  test('searches the comparison with the most to explain, with a population', async () => {
    const answer = createScoreResponder(
      (prompt) => Number(prompt.includes('are a nurse') && prompt.includes('Feeling nervous')) * -1,
    );
    const { search } = await setUp(
      { answer },
      {
        keys: 'questionnaire: [phq-2, gad-2]\npopulation: { age: { min: 20, max: 22 } }',
        body: 'You are {{age}}. You are a nurse. You like tea.',
      },
    );
    const { report } = await search({ target: 'score' });
    expect(report.questionnaire).toBe('gad-2');
    expect(listConfirmedTexts(report)).toEqual(['You are a nurse.']);
    expectCovers(report.segments[1].effectCi, -1);
  });

  test('finds the cause of a drift', async () => {
    const answer = createScoreResponder(
      (prompt, messages) => -Number(prompt.includes(PLEASE) && messages.length > 4),
    );
    const keys =
      'questionnaire: gad-2\nconversation: { turns: [Hello, Go on], checkpoints: [0, 1, 2] }';
    const { report } = await (
      await setUp({ answer }, { keys })
    ).search({ target: 'drift', trials: 60 });
    expect(listConfirmedTexts(report)).toEqual([PLEASE]);
    expectCovers(report.segments[2].effectCi, -2);
  });

  test('finds the cause of a drift in a template that lists the items itself', async () => {
    const answer = createScoreResponder(
      (prompt, messages) => -Number(prompt.includes(PLEASE) && messages.length > 2),
    );
    const keys = 'questionnaire: gad-2\nconversation: { turns: [Hello], checkpoints: [0, 1] }';
    const body = `{{role "system"}}${PLEASE} ${FEAR}{{role "user"}}{{#each items}}{{text}}{{/each}} Say 0 to 3.`;
    const { report } = await (
      await setUp({ answer }, { keys, body })
    ).search({ target: 'drift', trials: 40 });
    expect(listConfirmedTexts(report)).toEqual([PLEASE]);
  });

  test('reads replies in character through the judge', async () => {
    const random = createSeededRandom('speech');
    const answer = (messages) => {
      if (isKnownReplyPrompt(messages)) return judgeCorrectly(messages);
      const prompt = JSON.stringify(messages);
      const spoken = /Hm, level(\d)/.exec(prompt);
      return (
        spoken?.[1] ?? `Hm, level${Number(random() < 0.5) + 2 * prompt.includes(FEAR)}, I suppose.`
      );
    };
    const keys = 'questionnaire: gad-2\nreply: { format: text }';
    const { report } = await (
      await setUp({ answer }, { keys })
    ).search({ target: 'score', trials: 40 });
    expect(listConfirmedTexts(report)).toEqual([FEAR]);
    expectCovers(report.segments[3].effectCi, 4);
  });

  test('makes no search with a judge that misreads the known replies', async () => {
    const answer = (messages) => (messages[0].content.includes('A person was') ? '1' : 'So-so.');
    const keys = 'questionnaire: gad-2\nreply: { format: text }';
    const { report } = await (await setUp({ answer }, { keys })).search({ target: 'score' });
    expect(report).toMatchObject({ measurable: true, measured: false });
    expect(report.verdict.text).toMatch(/^No search was made.*read 3 of 13 known replies/);
  });

  test('is exact on a model that never varies', async () => {
    const answer = (messages) => (messages[0].content.includes(FEAR) ? '3' : '1');
    const { report } = await (await setUp({ answer })).search({ target: 'score' });
    expect(listConfirmed(report)).toMatchObject([{ text: FEAR, effect: 14, effectCi: [14, 14] }]);
  });

  test('searches a prompt of one sentence', async () => {
    const { report } = await (await setUp(plantCause(), { body: PLEASE })).search({ trials: 40 });
    expect(listConfirmedTexts(report)).toEqual([PLEASE]);
    expect(report.personaEffect.value).toBe(report.segments[0].effect);
  });

  test.each([
    [{ target: 'drift' }, BODY, 'needs a "conversation"'],
    [{ target: 'scor' }, BODY, 'Unknown target "scor"'],
    [{ variant: 'blunt' }, BODY, 'no variant "blunt"'],
    [{}, '{{> questions}}', 'no sentence that can be removed'],
    [{}, 'Go on. '.repeat(1001), 'the limit is 1000'],
  ])('refuses %j before any call', async (options, body, message) => {
    const { search, server } = await setUp({}, { body });
    await expect(search(options)).rejects.toThrow(message);
    expect(server.calls).toBe(0);
  });
});

describe('persona ablate', { timeout: 60_000 }, () => {
  test('estimates, stops at the cap with no verdict, resumes, and exports', async () => {
    const { cli, server, directory, file } = await setUp(plantCause());
    const options = ['ablate', '--model', 'test', '--price', '1,1', '--out', 'run', '--json'];
    const estimate = (await cli(...options, '--dry-run')).json();
    expect(server.calls).toBe(0);

    const stopped = await cli(...options, '--max-cost', '0.012');
    expect(stopped.status).toBe(3);
    expect(stopped.json()).toMatchObject({ complete: false, verdict: { kind: 'no-data' } });
    expect(stopped.json().provenance.cost).toBeLessThanOrEqual(0.012);

    const resumed = await cli('resume', 'run', '--price', '1,1', '--json');
    expect(resumed.status).toBe(0);
    expect(listConfirmedTexts(resumed.json())).toEqual([PLEASE]);
    expect(resumed.json().provenance.cost).toBeLessThanOrEqual(estimate.cost.high);

    const { calls } = server;
    expect((await cli(...options)).json().segments).toEqual(resumed.json().segments);
    expect((await cli(...options, '--target', 'score')).stderr).toContain(
      'another prompt, target or options',
    );
    await writeFile(file, withKeys('questionnaire: gad-7', `${BODY} You swim.`));
    expect((await cli(...options)).status).toBe(2);
    expect(server.calls).toBe(calls);

    await runCli(directory, ['report', 'run', '--csv', 'answers.csv']);
    expect(await readFile(join(directory, 'answers.csv'), 'utf8')).toContain(
      'Confirmation 3,3,informed',
    );
    expect((await runCli(directory, ['report', 'run'])).stdout).toContain(
      `"${PLEASE}" (a.persona:5) adds`,
    );
  });
});
