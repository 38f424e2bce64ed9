import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { MAX_ATTEMPT_COUNT } from '../../src/runs/answers.ts';
import { estimatePlan } from '../../src/runs/estimate.ts';
import { readRun } from '../../src/runs/directory.ts';
import { getJournalPath } from '../../src/runs/journal.ts';
import { sumSpending } from '../../src/runs/progress.ts';
import { isComplete, countRunSlots } from '../../src/runs/slots.ts';
import { createApiError } from '../support/server.ts';
import { serveBatches } from '../support/server-batches.ts';
import { createArm, createConversation } from './plans.ts';
import {
  expectFaithfulHistories,
  readJournaledCalls,
  getLastMessage,
  setUp,
  getValidCounts,
} from './support.ts';

const price = { input: 1000, output: 1000 };
const access = { prices: { test: price, other: price } };
const REFUSAL = { text: '', refusal: 'No.' };
const createPlan = (arms) => ({ seed: 1, arms });
/** Replies `said ARM TRIAL TURN`. */
const echoSlot = (messages) => `said ${messages[0].content.split(':')[0]}`;

/** A judge of the replies for which `isNeeded` is true. */
function createJudgedPlan({ isNeeded = () => true, trials = 40, source, ...fields } = {}) {
  return createPlan([
    createArm('source', { trials, render: () => 'Speak', ...source }),
    createArm('judge', {
      model: 'other',
      style: 'number',
      trials,
      listInputs: (trial) => [{ arm: 'source', trial, part: 0 }],
      render: (_trial, _part, [text]) =>
        text === '...' || isNeeded(text) ? `Judge ${text}` : undefined,
      ...fields,
    }),
  ]);
}

function createJudgedAnswer() {
  let serial = 0;
  return ([{ content }]) => (content === 'Speak' ? `Speech ${serial++}` : '1');
}

describe('a conversation between two models', () => {
  const arms = createConversation({ partner: 'other' });

  test('sends each turn once, with the history of its own trial', async () => {
    const { server, directory, execute } = await setUp({ answer: echoSlot });
    const counts = [];
    const onProgress = ({ done, total }) => counts.push([done, total]);
    const { run, stop } = await execute(createPlan(arms), { onProgress });
    expect([stop.reason, getValidCounts(run), server.calls]).toEqual(['done', [9, 9], 18]);
    expect(server.requests.map(getLastMessage)).toContain(
      'persona 2 1: said partner 2 0|said persona 2 0|said partner 2 1',
    );
    expect([counts[0], counts.at(-1)]).toEqual([
      [0, 18],
      [18, 18],
    ]);
    await expectFaithfulHistories(directory, arms);
  });

  test('no trial waits for another', async () => {
    const lastTurn = Promise.withResolvers();
    const fault = async (request) => {
      if (getLastMessage(request).startsWith('persona 2 2')) lastTurn.resolve();
      if (getLastMessage(request).startsWith('partner 1 0')) await lastTurn.promise;
    };
    const { execute } = await setUp({ answer: echoSlot, fault });
    expect((await execute(createPlan(arms), { concurrency: 8 })).stop.reason).toBe('done');
  });

  test('a turn with no answer ends its own conversation, in the directory too', async () => {
    const answer = (messages) =>
      messages[0].content.startsWith('persona 1 0') ? REFUSAL : echoSlot(messages);
    const { server, directory, execute } = await setUp({ answer });
    expect((await execute(createPlan(arms))).stop.reason).toBe('done');
    expect(server.calls).toBe(12 + 1 + MAX_ATTEMPT_COUNT);
    const run = await readRun(directory);
    expect([isComplete(run), run.arms.map((arm) => arm.skippedCount)]).toEqual([true, [2, 2]]);
  });

  test('failed calls are retried', async () => {
    const fault = (_request, index) => index % 3 === 1 && createApiError(500, 'Failed');
    const { directory, execute } = await setUp({ answer: echoSlot, fault });
    const { run, stop } = await execute(createPlan(arms));
    expect([stop.reason, getValidCounts(run)]).toEqual(['done', [9, 9]]);
    await expectFaithfulHistories(directory, arms);
  });

  test('a model that is down stops the run, and its dependents stay open', async () => {
    const fault = ({ body }) => body.model === 'test' && createApiError(500, 'Failed');
    const { server, execute } = await setUp({ answer: echoSlot, fault });
    const { run, stop } = await execute(createPlan(arms));
    expect([stop.reason, countRunSlots(run)]).toEqual(['error', { done: 3, total: 18 }]);
    server.options.fault = undefined;
    expect(getValidCounts((await execute(createPlan(arms))).run)).toEqual([9, 9]);
  });

  test('stays under the cost cap, and resumes under a higher one', async () => {
    const { directory, execute } = await setUp({ answer: echoSlot });
    const limited = createConversation({ partner: 'other', settings: { maxTokens: 20 } });
    const { run, stop } = await execute(createPlan(limited), { access, maxCost: 0.4 });
    expect(stop.reason).toBe('budget');
    expect(sumSpending(run).cost).toBeLessThanOrEqual(0.4);
    expect(countRunSlots(run).done).toBeGreaterThan(3);
    const resumed = await execute(createPlan(limited), { access, maxCost: 100 });
    expect(getValidCounts(resumed.run)).toEqual([9, 9]);
    await expectFaithfulHistories(directory, limited);
  });

  test('takes one batch for each level', async () => {
    const { server, directory, execute } = await setUp({ answer: echoSlot });
    const api = serveBatches(server);
    for (let level = 1; level <= 6; level++) {
      const { stop } = await execute(createPlan(arms), { batch: true });
      expect([stop.reason, api.batches.length]).toEqual(['batch-pending', level]);
      api.finish();
    }
    const { run, stop } = await execute(createPlan(arms), { batch: true });
    expect([stop.reason, getValidCounts(run), server.calls]).toEqual(['done', [9, 9], 0]);
    await expectFaithfulHistories(directory, arms);
  });

  test('a changed template is refused, and more trials are not', async () => {
    const { server, execute } = await setUp({ answer: echoSlot });
    await execute(createPlan(createConversation()));
    await expect(execute(createPlan(createConversation({ opening: 'Hi. ' })))).rejects.toThrow(
      'would change',
    );
    await execute(createPlan(createConversation({ trials: 4 })));
    expect(server.calls).toBe(24);
  });
});

describe('after a parser changes an outcome, the history stays as it was sent', () => {
  const plan = createPlan(createConversation({ trials: 1, turns: 2 }));

  /** The first turn is refused once. `editReply` then stands in for a parser that reads differently. */
  async function resumeWithEditedReplies(editReply) {
    let serial = 0;
    const answer = () => (serial++ === 0 ? { text: 'First', refusal: 'No.' } : `Reply ${serial}`);
    const fault = (_request, index) => index === 3 && createApiError(401, 'Bad key');
    const { server, directory, execute } = await setUp({ answer, fault });
    await execute(plan);
    const records = readFileSync(getJournalPath(directory), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    records.flatMap(({ replies = [] }) => replies).forEach(editReply);
    writeFileSync(
      getJournalPath(directory),
      records.map((one) => `${JSON.stringify(one)}\n`).join(''),
    );
    expect((await execute(plan)).stop.reason).toBe('done');
    return server.requests.map(getLastMessage);
  }

  test('where an earlier reply becomes valid', async () => {
    const sent = await resumeWithEditedReplies((reply) => delete reply.refusal);
    expect(sent.at(-1)).toBe('persona 0 1: Reply 2|Reply 3|Reply 4');
  });

  test('where the input is no longer valid', async () => {
    const sent = await resumeWithEditedReplies((reply, index) => {
      if (index === 1) reply.refusal = 'No.';
    });
    expect(sent.at(-1)).toMatch(/^persona 0 1: Reply 2\|Reply 3\|/);
    expect(sent.filter((text) => text.startsWith('persona 0 0'))).toHaveLength(1);
  });
});

describe('a judge', () => {
  const isLate = (text) => Number(text.split(' ')[1]) >= 35;

  test('is asked only where it is needed, also after 30 skipped trials', async () => {
    const { server, directory, execute } = await setUp({ answer: createJudgedAnswer() });
    const plan = createJudgedPlan({ isNeeded: isLate });
    const { run, stop } = await execute(plan);
    expect([stop.reason, getValidCounts(run), server.replies]).toEqual(['done', [40, 5], 45]);
    const stored = await readRun(directory);
    expect(countRunSlots(stored)).toEqual({ done: 80, total: 80 });
    expect((await estimatePlan(plan, { run: stored })).answers).toBe(0);
    const journal = readFileSync(getJournalPath(directory), 'utf8');
    await execute(plan);
    expect(readFileSync(getJournalPath(directory), 'utf8')).toBe(journal);
  });

  test('of a changed study gets the slots that were skipped', async () => {
    const { server, execute } = await setUp({ answer: createJudgedAnswer() });
    await execute(createJudgedPlan({ isNeeded: isLate }));
    const { run } = await execute(createJudgedPlan(), { study: { name: 'changed' } });
    expect([getValidCounts(run), server.replies]).toEqual([[40, 40], 80]);
  });

  test('ends if its input is given up before the last attempt', async () => {
    const { directory, execute } = await setUp({ answer: () => REFUSAL });
    const { run, stop } = await execute(createJudgedPlan({ source: { style: 'number' } }));
    expect([stop.reason, run.arms[1].skippedCount]).toEqual(['done', 40]);
    expect(isComplete(await readRun(directory))).toBe(true);
  });

  test('never reads a copy, although the first prompts looked deterministic', async () => {
    // Every call has equal replies. From call 70 on, two calls differ.
    const answer = ([{ content }]) => {
      if (content !== 'Speak') return '1';
      const count = server.requests.filter((request) => getLastMessage(request) === 'Speak').length;
      return `Speech ${count < 70 ? 0 : count}`;
    };
    const context = await setUp({ isVerbatim: true, answer });
    const { server } = context;
    const plan = createJudgedPlan({ trials: 100 });
    const { run } = await context.execute(plan);
    expect(getValidCounts(run)).toEqual([100, 100]);
    const calls = await readJournaledCalls(context.directory);
    expect(calls.filter(({ arm }) => arm === 'source')).toHaveLength(100);
    const texts = (answers) =>
      Array.from({ length: 100 }, (_, trial) => answers.answerAt(trial, 0).text);
    const [source] = (await readRun(context.directory)).arms;
    expect(texts(source).map((_, trial) => source.getInputText(trial, 0))).toEqual(texts(source));
  });
});

test('a cycle is an error, not a hang', async () => {
  const { execute } = await setUp();
  const listInputs = (trial) => [{ arm: 'loop', trial, part: 0 }];
  const plan = createPlan([createArm('loop', { listInputs, render: () => 'Hello' })]);
  await expect(execute(plan)).rejects.toThrow('cycle');
});

describe('the estimate', () => {
  test('counts the history, and its ceiling holds for replies of the greatest length', async () => {
    const settings = { maxTokens: 80 };
    const plan = createPlan(createConversation({ turns: 10, settings }));
    const estimate = await estimatePlan(plan, { access });
    const { execute } = await setUp({ answer: () => 'word '.repeat(64).trim() });
    const { cost } = sumSpending((await execute(plan, { access })).run);
    expect([estimate.answers, estimate.calls]).toEqual([60, { low: 60, high: 60 }]);
    expect(estimate.likelyCost / cost).toBeGreaterThan(0.75);
    expect(estimate.likelyCost / cost).toBeLessThan(1.33);
    expect(estimate.costCeiling).toBeGreaterThan(MAX_ATTEMPT_COUNT * cost);
  });

  test('has no ceiling if an input has no token limit, and scales by likelyShare', async () => {
    const estimateJudge = async (fields) =>
      (await estimatePlan(createJudgedPlan({ settings: { maxTokens: 5 }, ...fields }), { access }))
        .models[1];
    const [all, some] = [await estimateJudge(), await estimateJudge({ likelyShare: 0.25 })];
    expect([all.costCeiling, some.calls]).toEqual([null, { low: 10, high: 40 }]);
    expect(some.likelyCost).toBeCloseTo(all.likelyCost / 4, 10);
  });
});
