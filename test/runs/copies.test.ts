import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readExcerpt } from '../../src/report/replies/excerpt.ts';
import { CopyDetector, CopyFilter } from '../../src/runs/copies.ts';
import { readRun } from '../../src/runs/directory.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { answerAll } from '../support/server.ts';
import { serveBatches } from '../support/server-batches.ts';
import { createTestPlan } from './plans.ts';
import { copyReplies, createRandomAnswer } from './simulated-servers.ts';
import { readJournaledCalls, setUp, getValidCounts } from './support.ts';

const countDiscarded = ({ arms }) => arms.reduce((sum, arm) => sum + arm.discardedCopies, 0);
const countValid = (run) => getValidCounts(run).reduce((a, b) => a + b);
const getChoices = (run) =>
  run.arms.map((answers) =>
    Array.from({ length: answers.arm.trials }, (_, trial) => answers.answerAt(trial, 0)?.choices),
  );

async function setUpModel(answer) {
  const { execute, ...rest } = await setUp({ isVerbatim: true, answer });
  const api = serveBatches(rest.server);
  const run = async (plan, options) => {
    for (;;) {
      const result = await execute(plan, options);
      if (result.stop.reason !== 'batch-pending') return result;
      api.finish();
    }
  };
  return { ...rest, api, run };
}

describe.each([{}, { batch: true }])('with %o', (mode) => {
  const plan = createTestPlan({ trials: 100 });

  test('a server that samples gets no extra call', async () => {
    const { server, directory, run } = await setUpModel(createRandomAnswer(0.3));
    const result = await run(plan, mode);
    expect([getValidCounts(result.run), server.replies]).toEqual([[300, 100], 400]);
    expect(await readJournaledCalls(directory)).toHaveLength(4);
  });

  test('copies are discarded, and each trial gets a call of its own', async () => {
    const { directory, run } = await setUpModel(copyReplies(createRandomAnswer(0.4)));
    const result = await run(plan, mode);
    expect([result.stop.reason, getValidCounts(result.run)]).toEqual(['done', [300, 100]]);
    expect(await readJournaledCalls(directory)).toHaveLength(400);
    const stored = await readRun(directory);
    expect([countDiscarded(result.run), countDiscarded(stored)]).toEqual([4 * 99, 4 * 99]);
    expect(getChoices(stored)).toEqual(getChoices(result.run));
    expect((await readExcerpt(directory)).log.replies.trial).toHaveLength(400);
  });

  test('a deterministic model takes 60 more calls', async () => {
    const { directory, run } = await setUpModel((messages) => answerAll(messages));
    const result = await run(plan, mode);
    expect([getValidCounts(result.run), countDiscarded(result.run)]).toEqual([[300, 100], 0]);
    expect(await readJournaledCalls(directory)).toHaveLength(4 + 60);
    expect(getValidCounts(await readRun(directory))).toEqual([300, 100]);
  });

  test('replies that passed as deterministic stop counting once that is disproved', async () => {
    const { server, directory, run } = await setUpModel((messages) => answerAll(messages));
    await run(plan, mode);
    server.options.answer = copyReplies((messages) => answerAll(messages, () => 2));
    const result = await run(createTestPlan({ trials: 110 }), mode);
    expect([result.stop.reason, getValidCounts(result.run)]).toEqual(['done', [330, 110]]);
    expect(await readJournaledCalls(directory)).toHaveLength(440);
    expect(getChoices(await readRun(directory))).toEqual(getChoices(result.run));
  });
});

test('a server that samples gets 5 probes for any number of constant prompts', async () => {
  const varied = createRandomAnswer(0.5);
  const { server, run } = await setUpModel((messages) =>
    messages[1].content === '1. Item 19' ? varied(messages) : answerAll(messages),
  );
  const result = await run(createTestPlan({ trials: 50, items: 20 }));
  expect([getValidCounts(result.run), server.calls]).toEqual([[1000, 50], 21 + 5]);
});

/** Each takes `draw()` for one independent reply, and returns the `n` replies of one call. */
const SERVERS = {
  honest: (draw, n) => Array.from({ length: n }, draw),
  router: (draw, n, random) => (random() < 0.5 ? SERVERS.honest(draw, n) : Array(n).fill(draw())),
  periodic: (draw, n) => {
    const samples = SERVERS.honest(draw, 4);
    return Array.from({ length: n }, (_, index) => samples[index % 4]);
  },
  runs: (draw, n) => {
    const samples = SERVERS.honest(draw, 4);
    return Array.from({ length: n }, (_, index) => samples[Math.floor((4 * index) / n)]);
  },
};

test.each(['router', 'periodic', 'runs'])('%s: no call gives two trials', async (name) => {
  const random = createSeededRandom(name);
  const answer = createRandomAnswer(0.4);
  const byBody = new WeakMap();
  const { directory, run } = await setUpModel((messages, body) => {
    if (!byBody.has(body))
      byBody.set(
        body,
        SERVERS[name](() => answer(messages), body.n ?? 1, random),
      );
    return byBody.get(body).shift();
  });
  const result = await run(createTestPlan({ trials: 50, items: 7 }));
  expect([result.stop.reason, getValidCounts(result.run)]).toEqual(['done', [350, 50]]);
  expect(await readJournaledCalls(directory)).toHaveLength(400);
  expect(getChoices(await readRun(directory))).toEqual(getChoices(result.run));
  expect((await readExcerpt(directory)).log.replies.trial).toHaveLength(400);
});

describe('the decision rule on a server that samples, over 200 simulated runs', () => {
  /** `getDeviation(part)` is the probability of a reply other than the prompt's usual one. */
  function simulate(name, { prompts, trials, getDeviation }) {
    const random = createSeededRandom('sampling');
    const totals = { copying: 0, maxProbeCount: 0 };
    for (let run = 0; run < 200; run++) {
      const detector = new CopyDetector('server');
      const ask = (call, slots) => {
        const draw = () =>
          random() < getDeviation(call.part) ? `${Math.floor(3 * random())}` : '3';
        const texts = SERVERS[name](draw, slots.length, random);
        detector.add({
          ...call,
          replies: slots.map((trial, index) => ({ trial, text: texts[index] })),
        });
      };
      for (let part = 0; part < prompts; part++) {
        ask({ arm: 'arm', prompt: `${part}`, part }, [...Array(trials).keys()]);
      }
      let probeCount = 0;
      for (let probes; (probes = detector.listProbes(64, () => true)).length > 0;) {
        for (const { call, trials } of probes) ask({ ...call, isProbe: true }, trials);
        probeCount += probes.length;
      }
      totals.maxProbeCount = Math.max(totals.maxProbeCount, probeCount);
      if (detector.status === 'copying') totals.copying++;
    }
    return totals;
  }

  const PROFILES = {
    spread: () => 0.6,
    peaked: () => 0.2,
    nearCertain: (part) => (part === 0 ? 0.5 : 0.02),
    halfConstant: (part) => (part % 2) * 0.5,
  };

  test.each(Object.keys(PROFILES))('an honest server takes at most 5 probes: %s', (profile) => {
    const totals = simulate('honest', {
      prompts: 55,
      trials: 100,
      getDeviation: PROFILES[profile],
    });
    expect(totals.copying).toBe(0);
    expect(totals.maxProbeCount).toBeLessThanOrEqual(5);
  });

  test('an honest server is not accused by calls that are all equal by chance', () => {
    expect(simulate('honest', { prompts: 500, trials: 2, getDeviation: () => 0.5 }).copying).toBe(
      0,
    );
  });

  test.each([
    ['router', 'spread', 8, 100, 190],
    ['router', 'spread', 55, 100, 198],
    ['router', 'peaked', 55, 100, 190],
    ['router', 'halfConstant', 55, 100, 160],
    ['periodic', 'peaked', 8, 100, 200],
    ['periodic', 'spread', 8, 10, 185],
    ['runs', 'peaked', 8, 100, 200],
  ])(
    'detects %s with %s answers, %i prompts and %i trials',
    (name, profile, prompts, trials, minCount) => {
      const { copying } = simulate(name, { prompts, trials, getDeviation: PROFILES[profile] });
      expect(copying).toBeGreaterThanOrEqual(minCount);
    },
  );
});

test('replies that are inputs keep counting after the server is found to copy', () => {
  const createCall = (arm, text) => ({
    arm,
    part: 0,
    server: 'server',
    replies: [...text].map((text, trial) => ({ trial, text })),
  });
  const countReplies = (filter) =>
    [
      filter.add({ model: 'm', isInput: true }, createCall('input', '1131')),
      filter.add({ model: 'm' }, createCall('other', '2122')),
      filter.add({ model: 'm' }, createCall('other', '1231'.repeat(25))),
    ].map((calls) => calls.flatMap(({ replies }) => replies).length);
  const first = new CopyFilter();
  expect([countReplies(first), first.isStale]).toEqual([[4, 4, 1], true]);
  const second = new CopyFilter(undefined, first);
  expect([countReplies(second), second.isStale]).toEqual([[4, 1, 1], false]);
});

test('a deterministic population does not need a probe for each persona', async () => {
  const { server, run } = await setUpModel((messages) => answerAll(messages));
  const system = (trial) => `Persona ${trial >> 2}`;
  const result = await run(createTestPlan({ trials: 800, items: 1, system }));
  expect(getValidCounts(result.run)).toEqual([800, 800]);
  expect(server.calls).toBeLessThan(400 + 250);
});

test('a deterministic refusal ends the run', async () => {
  const { server, run } = await setUpModel(() => "I'm sorry, but I can't help with that.");
  expect((await run(createTestPlan({ trials: 100 }))).stop.reason).toBe('done');
  expect(server.calls).toBeLessThan(100);
});

test('no prefix of the journal counts a copy, and each resumes to a whole run', async () => {
  const { directory, run } = await setUpModel(copyReplies(createRandomAnswer(0.3)));
  const plan = createTestPlan({ trials: 12, items: 2 });
  await run(plan);
  const lines = readFileSync(join(directory, 'journal.jsonl'), 'utf8').split(/(?<=\n)/);
  for (let length = 0; length <= lines.length; length++) {
    const killed = createTempDirectory();
    cpSync(directory, killed, { recursive: true });
    writeFileSync(join(killed, 'journal.jsonl'), lines.slice(0, length).join(''));
    expect(countValid(await readRun(killed))).toBe((await readJournaledCalls(killed)).length);
    if (length % 4 > 0) continue;
    expect(getValidCounts((await run(plan, { directory: killed })).run)).toEqual([24, 12]);
    expect(await readJournaledCalls(killed)).toHaveLength(36);
  }
});

describe('the decision rule, over 1,000 simulated runs of 8 prompts and 100 trials', () => {
  function simulate(isCopying, getDeviation) {
    const random = createSeededRandom('rule');
    const statuses = { constant: 0, varying: 0, copying: 0, sampling: 0 };
    for (let run = 0; run < 1000; run++) {
      const detector = new CopyDetector('server');
      const draw = (part) => (random() < getDeviation(part) ? '2' : '1');
      for (let part = 0; part < 8; part++) {
        const copy = draw(part);
        const replies = Array.from({ length: 100 }, (_, trial) => ({
          trial,
          text: isCopying ? copy : draw(part),
        }));
        detector.add({ arm: part < 7 ? 'single' : 'form', prompt: `${part}`, part, replies });
      }
      for (let probes; (probes = detector.listProbes(64, () => true)).length > 0;) {
        for (const { call, trials } of probes) {
          const replies = trials.map((trial) => ({ trial, text: draw(call.part) }));
          detector.add({ ...call, isProbe: true, replies });
        }
      }
      statuses[detector.status]++;
    }
    return statuses;
  }

  test.each([
    ['5% of all replies', () => 0.05, 50],
    ['20% of all replies', () => 0.2, 0],
    ["half of one item's replies", (part) => (part === 3 ? 0.5 : 0), 15],
    ["half of the form's replies", (part) => (part === 7 ? 0.5 : 0), 5],
  ])('rarely accepts copies as deterministic where %s deviate', (_name, getDeviation, maxCount) => {
    expect(simulate(true, getDeviation).constant).toBeLessThanOrEqual(maxCount);
  });

  test.each([0.0005, 0.002, 0.3])(
    'rarely accuses an honest server at a deviation of %f',
    (share) => {
      expect(simulate(false, () => share).copying).toBeLessThanOrEqual(3);
    },
  );
});
