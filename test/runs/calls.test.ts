import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ArmAnswers } from '../../src/runs/answers.ts';
import { orderCalls } from '../../src/runs/calls.ts';
import { readRun } from '../../src/runs/directory.ts';
import { isComplete } from '../../src/runs/slots.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import { answerAll, createApiError } from '../support/server.ts';
import { createTestPlan } from './plans.ts';
import { readJournaledCalls, getLastMessage, setUp, getValidCounts } from './support.ts';

const createArmStates = (plan) =>
  plan.arms.map((planned) => ({ planned, answers: new ArmAnswers(planned.arm) }));

describe('learning n', () => {
  test.each([
    ['honoured', 4, 4],
    [8, 1 + 4 * 5, 4 * 5],
    ['refused', 1 + 160, 160],
    ['ignored', 160, 160],
  ])('where it is %s, no reply is wasted', async (n, calls, answered) => {
    const { server, directory, execute } = await setUp({ n });
    const { run, stop } = await execute(createTestPlan({ trials: 40 }));
    expect(stop).toEqual({ reason: 'done' });
    expect(getValidCounts(run)).toEqual([120, 40]);
    expect([server.calls, server.replies]).toEqual([calls, 160]);
    expect(await readJournaledCalls(directory)).toHaveLength(answered);
    expect(getValidCounts(await readRun(directory))).toEqual([120, 40]);
  });

  test.each([
    ['n_cmpl cannot be greater than the number of slots, please increase -np', 500, 4],
    ["Field 'n': Value must be between 1 <= value <= 4, but got 40", 400, 4],
    ["'n' : number must be at most 1", 400, 1],
    ['Multiple candidates is not enabled for this model', 400, 1],
    ['Only one completion choice is allowed', 400, 1],
    ['Request too large for test on tokens per min: Limit 300, Requested 900', 429, 10],
    ['Bad request', 400, 1],
    ['Internal error', 500, 1],
  ])('from "%s"', async (message, status, cap) => {
    const fault = ({ body }) => body.n > cap && createApiError(status, message);
    const { server, execute } = await setUp({ fault });
    const { stop } = await execute(createTestPlan({ trials: 40 }));
    expect(stop.reason).toBe('done');
    expect(server.replies).toBe(160);
    expect(server.requests.at(-1).body.n ?? 1).toBe(cap);
    expect(server.calls - 160 / cap).toBeLessThanOrEqual(5);
  });

  test('a passing fault on the first call does not turn it off', async () => {
    const { server, execute } = await setUp({
      fault: (_, at) => at < 2 && createApiError(500, 'Oops'),
    });
    await execute(createTestPlan({ trials: 40 }));
    expect(server.calls).toBe(6);
  });

  test('separate calls never send it, nor any setting that the user did not', async () => {
    const { server, execute } = await setUp();
    await execute(createTestPlan(), { separateCalls: true });
    expect(server.requests.map(({ body }) => Object.keys(body).join())).toEqual(
      Array(40).fill('model,messages'),
    );
    expect(Object.keys(server.requests[0].body.messages[0])).toEqual(['role', 'content']);
  });

  test('grouped and separate calls give the planted distribution', async () => {
    const planted = [0.5, 0.3, 0.15, 0.05];
    for (const separateCalls of [false, true]) {
      const random = createSeededRandom('distribution', String(separateCalls));
      const draw = () => {
        let left = random();
        return planted.findIndex((share) => (left -= share) < 0);
      };
      const { execute } = await setUp({ answer: (messages) => answerAll(messages, draw) });
      const { run } = await execute(createTestPlan({ trials: 300, items: 1 }), { separateCalls });
      const counts = [0, 0, 0, 0];
      for (const answers of run.arms) {
        for (let trial = 0; trial < 300; trial++) counts[answers.answerAt(trial, 0).choices[0]]++;
      }
      const chiSquared = counts
        .map((count, at) => (count - 600 * planted[at]) ** 2 / (600 * planted[at]))
        .reduce((a, b) => a + b);
      // R: qchisq(0.99, 3)
      expect(chiSquared).toBeLessThan(11.34487);
    }
  });
});

describe('order', () => {
  test('each slot is in exactly one call, which has its own prompt', async () => {
    const sizes = fc.record({
      trials: fc.integer({ min: 1, max: 150 }),
      items: fc.integer({ min: 1, max: 4 }),
      width: fc.constantFrom(1, 2, 3, 8, 128),
      personas: fc.integer({ min: 0, max: 9 }),
    });
    const property = fc.property(sizes, ({ trials, items, width, personas }) => {
      const system = personas ? (trial) => `Persona ${(trial * trial) % personas}` : 'One';
      const slots = [];
      for (const call of orderCalls(
        createArmStates(createTestPlan({ trials, items, system })),
        width,
      )) {
        const { planned } = call.armState;
        expect(call.trials.length).toBeLessThanOrEqual(width);
        const prompts = call.trials.map((trial) =>
          JSON.stringify(planned.prompt(trial, call.part)),
        );
        expect(new Set([...prompts, JSON.stringify(call.prompt)]).size).toBe(1);
        slots.push(...call.trials.map((trial) => `${planned.arm.id} ${trial} ${call.part}`));
      }
      expect([slots.length, new Set(slots).size]).toEqual(Array(2).fill(trials * (items + 1)));
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('trials with one persona share a call', async () => {
    const { server, execute } = await setUp();
    await execute(createTestPlan({ trials: 100, system: (trial) => `Persona ${trial % 5}` }));
    expect([server.calls, server.replies]).toEqual([5 * 4, 400]);
  });

  test.each(['ignored', 'refused'])('with n %s, arms keep step and prompts repeat', async (n) => {
    const { server, execute } = await setUp({ n });
    await execute(createTestPlan({ trials: 40 }), { concurrency: 1 });
    const prompts = server.requests.slice(-160).map(getLastMessage);
    for (let start = 0; start < 160; start += 32) {
      const forms = prompts.slice(start, start + 32).filter((text) => text.includes('\n'));
      expect(Math.abs(forms.length - 8)).toBeLessThanOrEqual(4);
    }
    expect(prompts.filter((text, at) => text === prompts[at - 1]).length).toBeGreaterThan(110);
  });
});

test('after an outage, the prompts that it hit take their turns again', async () => {
  const fault = (_, index) => index > 2 && index < 40 && 'reset';
  // With latency, the other prompts cannot finish while a failed call waits for its retry.
  const { server, execute } = await setUp({ fault, latency: 40 });
  await execute(createTestPlan({ trials: 40 }), {
    separateCalls: true,
    concurrency: 4,
    backoffMs: 2,
  });
  for (const stretch of [server.requests.slice(-80, -40), server.requests.slice(-40)]) {
    expect(new Set(stretch.map(getLastMessage)).size).toBe(4);
  }
});

describe('asking again', () => {
  const REFUSAL = "I'm sorry, but I can't help with that.";

  test('refused, filtered and truncated replies are kept, and their slots asked again', async () => {
    const spoiled = [
      REFUSAL,
      { text: null, refusal: 'No.' },
      { text: '', finish: 'content_filter' },
      { text: '', finish: 'length', reasoning: 'Perhaps 2' },
    ];
    const { server, execute } = await setUp({
      answer: (messages) => spoiled.shift() ?? answerAll(messages),
    });
    const { run } = await execute();
    expect(run.arms[0].outcomes).toEqual({ valid: 30, refused: 3, unreadable: 0, truncated: 1 });
    expect([server.calls, server.replies]).toEqual([5, 44]);
  });

  test('a slot is asked 11 times at most', async () => {
    const { server, execute } = await setUp({ answer: () => REFUSAL });
    const { stop } = await execute(createTestPlan({ trials: 1, items: 1 }));
    expect([stop.reason, server.replies]).toEqual(['done', 22]);
  });

  test.each([false, true])(
    'an item that is always refused is given up (%s)',
    async (separateCalls) => {
      const isBarred = (text) => text === '1. Item 1';
      const { server, directory, execute } = await setUp({
        answer: (messages) => (isBarred(messages[1].content) ? REFUSAL : answerAll(messages)),
      });
      const { run, stop } = await execute(createTestPlan({ trials: 200 }), { separateCalls });
      expect(stop.reason).toBe('done');
      expect(getValidCounts(run)).toEqual([400, 200]);
      expect(run.arms[0].isGivenUp(1)).toBe(true);
      expect(server.replies - 600).toBeLessThanOrEqual(separateCalls ? 70 : 200);
      expect(isComplete(await readRun(directory))).toBe(true);
    },
  );

  test('one persona that always refuses does not end the others', async () => {
    const { execute } = await setUp({
      answer: (messages) => (messages[0].content === 'Persona 0' ? REFUSAL : answerAll(messages)),
    });
    const plan = createTestPlan({ trials: 100, system: (trial) => `Persona ${trial % 2}` });
    expect(getValidCounts((await execute(plan, { concurrency: 1 })).run)).toEqual([150, 50]);
  });
});
