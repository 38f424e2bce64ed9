import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { executePlan } from '../../src/runs/execute.ts';
import { readRun } from '../../src/runs/directory.ts';
import { hashPrompt, readJournal } from '../../src/runs/journal.ts';
import { RATE_LIMIT_TIMES } from '../../src/runs/rate-limits.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { answerAll, startServer } from '../support/server.ts';
import { createTestPlan } from './plans.ts';

// Tests count calls, and on a busy machine a first call can take longer than a second.
RATE_LIMIT_TIMES.firstCallTimeoutMs = 30_000;

export async function serve(options) {
  const server = await startServer(options);
  onTestFinished(() => server.close());
  return server;
}

/** Gives each reply its own reasoning, so that equal answers are visibly not copies. */
function addReasoning(answer = (messages) => answerAll(messages)) {
  let serial = 0;
  return (...request) => {
    const reply = answer(...request);
    return { reasoning: `#${serial++}`, ...(typeof reply === 'object' ? reply : { text: reply }) };
  };
}

/**
 * A server, a directory that does not exist yet, and `execute(plan, options)` between the two.
 * With `isVerbatim`, replies are exactly what `answer` returns.
 */
export async function setUp({ isVerbatim = false, answer, ...options } = {}) {
  const server = await serve({ ...options, answer: isVerbatim ? answer : addReasoning(answer) });
  const directory = join(createTempDirectory(), 'run');
  const execute = (plan = createTestPlan(), { access, ...options } = {}) =>
    executePlan({
      plan,
      study: { name: 'test' },
      directory,
      backoffMs: 1,
      access: { baseUrl: server.url, env: {}, ...access },
      ...options,
    });
  return { server, directory, execute };
}

export async function readJournaledCalls(directory) {
  const calls = [];
  for await (const record of readJournal(directory)) if (record.type === 'call') calls.push(record);
  return calls;
}

/** Every call sent the prompt that the journal's own answers give. */
export async function expectFaithfulHistories(directory, arms) {
  const run = await readRun(directory);
  const getText = ({ arm: id, trial, part }) =>
    run.arms.find(({ arm }) => arm.id === id).answerAt(trial, part).text;
  for (const { arm: id, part, prompt, replies } of await readJournaledCalls(directory)) {
    const { dependency } = arms.find(({ arm }) => arm.id === id);
    const [{ trial }] = replies;
    const inputs = dependency.listInputs(trial, part).map(getText);
    expect(prompt).toBe(hashPrompt(dependency.renderPrompt(trial, part, inputs).messages));
  }
}

export const getValidCounts = (run) => run.arms.map(({ outcomes }) => outcomes.valid);
export const getLastMessage = ({ body }) => body.messages.at(-1).content;
