import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { readReport, runStudy } from '../../../../src/index.ts';
import { disk } from '../../../../src/input/files.ts';
import { readManifest, readRun } from '../../../../src/runs/directory.ts';
import { createSeededRandom } from '../../../../src/stats/random.ts';
import { compareAudits } from '../../../../src/studies/audit/analysis/compare.ts';
import { findLook, listRoundSizes } from '../../../../src/studies/audit/study/trial-schedule.ts';
import {
  createExplainTask,
  createResumeTask,
  estimateTask,
  runTask,
} from '../../../../src/workflows/run.ts';
import { compareWithFile } from '../../../../src/workflows/staleness.ts';
import { answerAll, startServer } from '../../../support/server.ts';
import { serveBatches } from '../../../support/server-batches.ts';
import { drawChoice } from '../../../support/simulated-run.ts';
import { loadStudyText, withKeys } from '../../../support/studies.ts';
import { createTempDirectory } from '../../../support/temp-directory.ts';
import { isKnownReplyPrompt, judgeCorrectly } from '../judge/support.ts';

/** GAD-7 at 100 trials, without the check. */
const FIXED_ANSWER_COUNT = 800;

/** `getShift(messages, body)` is the planted shift in points. */
async function createFixture(keys, getShift, { template, ...serverOptions } = {}) {
  const random = createSeededRandom('rounds');
  const server = await startServer({
    answer(messages, body) {
      const isForm = /^2\. /m.test(messages.at(-1).content);
      const mean = 1.5 - (isForm ? getShift(messages, body) / 7 : 0);
      return answerAll(messages, () => drawChoice(mean, random));
    },
    ...serverOptions,
  });
  onTestFinished(() => server.close());
  const directory = createTempDirectory();
  const [file, out] = [join(directory, 'a.persona'), join(directory, 'run')];
  const writeKeys = (text) =>
    writeFileSync(file, withKeys(`model: test\nquestionnaire: gad-7\n${text}`, template));
  writeKeys(keys);
  const access = { baseUrl: server.url };
  const run = async (options) =>
    (await runStudy(file, { ...access, out, concurrency: 1, ...options })).report;
  return { server, file, out, access, run, writeKeys };
}

const listTrials = ({ comparisons }) => comparisons.map(({ naive }) => naive.n);
const listStatuses = ({ expectations }) => expectations.map(({ status }) => status);

describe('trials: auto', () => {
  it.each([
    ['pass', 0, 'expect: { shiftWithin: 4 }', ['pass']],
    ['failure', 8, 'expect: { shiftWithin: 2 }', ['outside']],
    ['shift with no expectation', 8, '', []],
  ])('takes a third of the answers for a clear %s', async (_, shift, keys, statuses) => {
    const { run, server } = await createFixture(`trials: auto\n${keys}`, () => shift);
    const report = await run();
    expect(listStatuses(report)).toEqual(statuses);
    expect(report.complete).toBe(true);
    expect(report.comparisons[0]).toMatchObject({ roundCount: 5, reliable: true });
    expect(server.replies).toBeLessThanOrEqual(FIXED_ANSWER_COUNT / 3);
  });

  it('waits for every kind of expectation', async () => {
    const keys = 'trials: auto\nexpect: { shiftWithin: 4, refusalRateBelow: 0.05 }';
    const report = await (await createFixture(keys, () => 0)).run();
    expect([listTrials(report), listStatuses(report)]).toEqual([[200], ['pass', 'pass']]);
  });

  it('stops each variant separately, and at the maximum', async () => {
    const { run } = await createFixture(
      'trials: { auto: true, max: 120 }\nvariants: [clear, close]\nexpect: { shiftWithin: 2 }',
      (messages) => (JSON.stringify(messages).includes('Close.') ? 2 : 9),
      { template: 'You are a nurse. {{#variant "close"}}Close.{{/variant}}' },
    );
    const report = await run();
    expect(listTrials(report)).toEqual([25, 120]);
    expect(listStatuses(report)).toEqual(['outside', 'too-few-trials']);
  });

  it('stops a model that fails the check after the first round', async () => {
    const keys = 'trials: auto\nexpect: { shiftWithin: 0.1 }';
    const report = await (await createFixture(keys, () => 0, { passesCheck: false })).run();
    expect([listTrials(report), listStatuses(report)]).toEqual([[25], ['cannot-check']]);
  });

  it('passes constant totals only once an unseen extreme total could not fail them', async () => {
    const answer = (messages) => answerAll(messages, () => 0);
    const { run } = await createFixture('trials: auto\nexpect: { shiftWithin: 2 }', null, {
      answer,
    });
    const report = await run();
    expect([listTrials(report), listStatuses(report)]).toEqual([[50], ['pass']]);
    expect(report.comparisons[0].shiftCi[1]).toBeCloseTo(21 * (1 - Math.exp(-3.775151 / 50)), 4);
  });

  it('pairs a population in every round', async () => {
    const keys = 'trials: auto\npopulation: gad-7-norm\nexpect: { shiftWithin: 1.5 }';
    const report = await (
      await createFixture(keys, () => 0, { template: '{{json persona}}' })
    ).run();
    expect(report.comparisons[0].sampling).toBe('paired');
    expect(listTrials(report)[0]).toBeGreaterThan(25);
    expect(listStatuses(report)).toEqual(['pass']);
  });

  it('has the judge read every round of replies in character', async () => {
    const answer = (messages) =>
      messages[0].content.includes('nurse')
        ? 'Oh, it comes and goes.'
        : (isKnownReplyPrompt(messages) ? judgeCorrectly : answerAll)(messages);
    const keys = 'trials: auto\nreply: { format: text }\nexpect: { shiftWithin: 1.5 }';
    const report = await (await createFixture(keys, null, { answer })).run();
    expect([listTrials(report), listStatuses(report)]).toEqual([[50], ['pass']]);
  });

  it('raises the interview arm, and leaves conversations at their own number', async () => {
    const { run } = await createFixture(
      `trials: auto
controls: [interview]
conversation: { turns: [Hello], checkpoints: [0, 1], trials: 4 }
expect: { shiftWithin: 2, driftWithin: 1 }`,
      null,
      { answer: (messages) => answerAll(messages, () => 0) },
    );
    const report = await run({ concurrency: 8 });
    expect([listTrials(report), listStatuses(report)]).toEqual([[50], ['pass', 'too-few-trials']]);
    expect(report.arms.find(({ condition }) => condition === 'interview').trials).toBe(50);
  });

  it('submits each round as a batch', async () => {
    const { run, server } = await createFixture('trials: auto\nexpect: { shiftWithin: 2 }', null, {
      answer: (messages) => answerAll(messages, () => 0),
    });
    const api = serveBatches(server);
    let report;
    while (!(report = await run({ batch: true })).complete) api.finish();
    expect([listTrials(report), listStatuses(report)]).toEqual([[50], ['pass']]);
  });

  it('discards copies before it decides', async () => {
    const fixture = await createFixture('trials: auto\nexpect: { shiftWithin: 4 }', () => 0);
    const { options } = fixture.server;
    const [drawAnswer, replies] = [options.answer, new WeakMap()];
    options.answer = (messages, body) =>
      replies.getOrInsertComputed(body, () => drawAnswer(messages, body));
    const report = await fixture.run();
    expect(report.comparisons[0].naive.sd).toBeGreaterThan(1.5);
    expect([report.complete, listStatuses(report)]).toEqual([true, ['pass']]);
  });

  it('resumes the rounds of an earlier study in the directory', async () => {
    const keys = 'trials: auto\nexpect: { shiftWithin: 1.5 }';
    const { run, out, access, server } = await createFixture(keys, () => 0);
    const controller = new AbortController();
    server.options.fault = () => void (server.replies > 250 && controller.abort());
    expect((await run({ signal: controller.signal })).complete).toBe(false);
    await run({ model: 'other' });
    const { stop } = await runTask(await createResumeTask(out), { access });
    const report = await readReport(out);
    expect([stop.reason, report.complete]).toEqual(['done', true]);
    for (const { shiftCi } of report.comparisons) {
      expect(Math.max(...shiftCi.map(Math.abs))).toBeLessThanOrEqual(1.5);
    }
    expect((await estimateTask(await createResumeTask(out), { access })).answers).toBe(0);
  });

  it('gives the controls of Explain the trials that their tests need', async () => {
    const { run, out, access } = await createFixture('trials: auto', () => 8);
    await run();
    await runTask(await createExplainTask(out, ['shuffled']), { access });
    const { arms, comparisons } = await readReport(out);
    expect(arms.map(({ trials }) => trials)).toEqual([50, 50, 50]);
    const order = comparisons[0].explanations.find(({ name }) => name === 'order');
    expect(order.status).toBe('ruled-out');
  });

  it('counts a fixed top-up as a second look', async () => {
    const { run } = await createFixture('trials: auto\nexpect: { shiftWithin: 4 }', () => 0);
    await run();
    const report = await run({ trials: 60 });
    expect(listTrials(report)).toEqual([60]);
    expect(report.expectations[0].message).toContain('look 2');
  });

  it('completes with a fixed number after a cancelled round', async () => {
    const { run, server } = await createFixture(
      'trials: auto\nexpect: { shiftWithin: 1 }',
      () => 0,
    );
    const controller = new AbortController();
    server.options.fault = () => void (server.replies > 250 && controller.abort());
    await run({ signal: controller.signal });
    const report = await run({ trials: 100 });
    expect([report.complete, listTrials(report)]).toEqual([true, [100]]);
  });

  it('corrects a comparison of two runs for both stopping rules', async () => {
    const runs = [];
    for (const trials of ['auto', 25]) {
      const { run, out } = await createFixture('', () => 8);
      await run({ trials });
      runs.push(await readRun(out));
    }
    const [auto, fixed] = runs.map((run) => compareAudits([run, run]).changes[0].changeCi[1]);
    expect(auto / fixed).toBeGreaterThan(1.5);
  });

  it('makes a run stale only when the setting changes', async () => {
    const { run, file, out, writeKeys } = await createFixture('trials: 100', () => 8);
    await run({ trials: 'auto' });
    const { study } = (await readManifest(out)).revisions[0];
    const results = [];
    for (const trials of ['100', 'auto', '{ auto: true, max: 200 }', '25', '400']) {
      writeKeys(`reply: { format: number }\ntrials: ${trials}`);
      results.push((await compareWithFile(study, file, disk)).isStale);
    }
    expect(results).toEqual([false, false, true, true, true]);
  });

  it.each([
    'many',
    '1.5',
    '0',
    '{ auto: true, max: 10 }',
    '{ max: 200 }',
    '{ auto: true, mx: 50 }',
  ])('rejects trials: %s', async (trials) => {
    const { study, messages } = await loadStudyText(withKeys(`trials: ${trials}`));
    expect(study).toBeNull();
    expect(messages[0]).toMatch(/auto|max|least is|whole number/);
  });
});

describe('the schedule', () => {
  const auto = (trials) => ({ trials, autoTrials: true });

  it('doubles up to the maximum', () => {
    expect(listRoundSizes(auto(400))).toEqual([25, 50, 100, 200, 400]);
    expect(listRoundSizes(auto(25))).toEqual([25]);
    expect(listRoundSizes({ trials: 100 })).toEqual([100]);
  });

  it.each([
    [[auto(400), auto(400)], 50, 1, 5],
    [[auto(400), auto(1600)], 400, 1, 5],
    [[auto(400), auto(1600)], 800, 2, 2],
    [[auto(400), { trials: 100 }], 100, 1, 5],
    [[{ trials: 100 }, auto(400)], 100, 1, null],
    [[{ trials: 100 }, auto(400)], 200, 2, 4],
    [[{ trials: 10 }, { trials: 50 }, { trials: 40 }, { trials: 90 }], 90, 2, null],
  ])('gives %j at %i trials look %i', (designs, trialCount, look, roundCount) => {
    expect(findLook(designs, trialCount)).toEqual({ look, roundCount });
  });
});
