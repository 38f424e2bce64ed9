import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { isRunDirectory, readManifest, readRun } from '../../src/runs/directory.ts';
import { isBeingRun } from '../../src/runs/lock.ts';
import { isComplete } from '../../src/runs/slots.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createConversation, createRoundsPlan, createTestPlan } from './plans.ts';
import { expectFaithfulHistories, readJournaledCalls, setUp, getValidCounts } from './support.ts';

/** Each kill starts a process, so `npm test` makes a few and CI a hundred. */
const KILLS = Number(process.env.KILLS ?? 15);
const CONCURRENCY = 4;
const TRIALS = 300;

/** Bundled, so that each of a hundred processes starts quickly. */
async function bundle() {
  const home = createTempDirectory({
    'package.json': '{"name":"persona-lab","exports":{"./*":"./*"}}',
  });
  await build({
    entryPoints: [fileURLToPath(new URL('killed-process.ts', import.meta.url))],
    outdir: home,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    minify: true,
    platform: 'node',
    format: 'esm',
    external: ['node-llama-cpp'],
  });
  return join(home, 'killed-process.mjs');
}

function start(program, directory, server, ...rest) {
  const child = fork(program, [directory, server.url, `${TRIALS}`, `${CONCURRENCY}`, ...rest], {
    execArgv: [],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

/** Calls `afterKill` after each kill. Returns the number of journaled calls. */
async function killRepeatedly({ server, directory }, args = [], afterKill = async () => {}) {
  const program = await bundle();
  const random = createSeededRandom('kills');
  const serials = async () =>
    (await readJournaledCalls(directory)).map(({ replies }) => replies[0].reasoning);

  let kept = [];
  for (let kill = 0; kill < KILLS; kill++) {
    const child = start(program, directory, server, ...args);
    const exited = once(child, 'exit');
    if (kill % 3 === 0) {
      // While it locks the directory, reads it and replaces run.json.
      await Promise.race([once(child, 'message'), exited]);
      await sleep(random() * 30);
    } else {
      const calls = server.calls + 1 + Math.floor(random() * 12);
      const reached = new Promise((resolve) => {
        server.options.fault = () => void (server.calls >= calls && resolve());
      });
      await Promise.race([reached, exited]);
      if (random() < 0.5) await sleep(1);
    }
    child.kill('SIGKILL');
    expect((await exited)[1]).toBe('SIGKILL');
    const now = await serials();
    expect(now.slice(0, kept.length)).toEqual(kept);
    expect(server.calls - now.length).toBeLessThanOrEqual((kill + 1) * CONCURRENCY);
    kept = now;
    await afterKill();
  }
  expect(kept.length).toBeGreaterThan(KILLS);
  return kept.length;
}

test(`over ${KILLS} kills no answer is lost or counted twice`, { timeout: 300_000 }, async () => {
  const { server, directory, execute } = await setUp();
  const keptCount = await killRepeatedly({ server, directory });
  const before = server.replies;
  await execute(createTestPlan({ trials: TRIALS }));
  expect(server.replies - before).toBeLessThanOrEqual(4 * TRIALS - keptCount + CONCURRENCY);
  expect(getValidCounts(await readRun(directory))).toEqual([3 * TRIALS, TRIALS]);
  const slots = (await readJournaledCalls(directory)).flatMap(({ arm, part, replies }) =>
    replies.map(({ trial }) => `${arm} ${part} ${trial}`),
  );
  expect([slots.length, new Set(slots).size]).toEqual([4 * TRIALS, 4 * TRIALS]);
});

test(
  `over ${KILLS} kills conversations in rounds keep their histories and decisions`,
  { timeout: 300_000 },
  async () => {
    let serial = 0;
    const { server, directory, execute } = await setUp({ answer: () => `Reply ${serial++}` });
    let decisions = [];
    const checkDecisions = async () => {
      if (!isRunDirectory(directory)) return;
      const stored = (await readManifest(directory)).rounds.decisions;
      expect(stored.slice(0, decisions.length)).toEqual(decisions);
      decisions = stored;
    };
    await killRepeatedly({ server, directory }, ['rounds'], async () => {
      await checkDecisions();
      if (isRunDirectory(directory)) expect(isComplete(await readRun(directory))).toBe(false);
    });
    expect(decisions.length).toBeGreaterThan(1);

    const trials = decisions.at(-1).trials + 5;
    const plan = createRoundsPlan(
      (count) => createConversation({ trials: count, partner: 'other' }),
      trials,
    );
    expect((await execute(plan, { study: {} })).stop.reason).toBe('done');
    await checkDecisions();
    const run = await readRun(directory);
    expect(getValidCounts(run)).toEqual([3 * trials, 3 * trials]);
    expect(await readJournaledCalls(directory)).toHaveLength(6 * trials);
    await expectFaithfulHistories(directory, plan.rounds.createArms(decisions));
    // An uninterrupted run with these replies decides the same.
    decisions.forEach((decision, index) => {
      expect(plan.rounds.decideNext(run.arms, decisions.slice(0, index))).toEqual(decision);
    });
  },
);

test('a second process is refused while the first lives, and not once it is killed', async () => {
  const { server, directory, execute } = await setUp({ fault: () => 'hang' });
  const child = start(await bundle(), directory, server);
  await expect.poll(() => server.calls, { timeout: 30_000 }).toBeGreaterThan(0);
  expect(isBeingRun(directory)).toBe(true);
  await expect(execute()).rejects.toThrow(`Another process (${child.pid})`);
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(isBeingRun(directory)).toBe(false);
  server.options.fault = undefined;
  expect((await execute()).stop.reason).toBe('done');
});
