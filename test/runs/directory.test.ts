import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { InputError } from '../../src/input/problem.ts';
import { renderJunit } from '../../src/report/export/junit.ts';
import { renderMarkdown } from '../../src/report/export/markdown.ts';
import { readManifest, readRun } from '../../src/runs/directory.ts';
import { JournalCursor, scanJournal } from '../../src/runs/journal.ts';
import { isBeingRun } from '../../src/runs/lock.ts';
import { ServerChangeError } from '../../src/runs/resume.ts';
import { isComplete, countRunSlots } from '../../src/runs/slots.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { answerAll, createApiError } from '../support/server.ts';
import { createTestPlan } from './plans.ts';
import { readJournaledCalls, setUp, getValidCounts } from './support.ts';

vi.mock('node:fs', async (original) => {
  const real = await original();
  return { ...real, appendFileSync: vi.fn(real.appendFileSync) };
});

const readContents = (directory) =>
  fs.readdirSync(directory).map((name) => [name, fs.readFileSync(join(directory, name), 'utf8')]);

function edit(path, change) {
  fs.writeFileSync(path, change(fs.readFileSync(path, 'utf8')));
}

describe('resuming', () => {
  test('a finished run asks nothing, needs no key, and changes nothing', async () => {
    const { server, directory, execute } = await setUp();
    const access = { baseUrl: undefined, endpoints: { openai: server.url } };
    const plan = createTestPlan({ models: ['openai/x'] });
    await execute(plan, { access: { ...access, keyFor: () => 'key' } });
    const before = readContents(directory);
    expect(before.map(([name]) => name)).toEqual(['.gitignore', 'journal.jsonl', 'run.json']);
    expect(before[0][1]).toBe('*\n');
    expect((await execute(plan, { access })).stop.reason).toBe('done');
    expect([readContents(directory), server.calls]).toEqual([before, 4]);
  });

  test('asks only for new trials and arms, and fewer trials lose nothing', async () => {
    const { server, directory, execute } = await setUp();
    const system = (trial) => `Persona ${trial}`;
    await execute(createTestPlan({ system }));
    await execute(createTestPlan({ system, trials: 15 }), { study: 'longer' });
    expect(server.replies).toBe(60);
    await execute(createTestPlan({ system, trials: 5, models: ['test', 'other'] }), {
      study: 'wider',
    });
    expect(server.replies).toBe(80);
    const run = await readRun(directory);
    expect([getValidCounts(run), isComplete(run)]).toEqual([[45, 15, 15, 5], true]);
    expect(run.manifest.revisions.map(({ study }) => study)).toEqual([
      { name: 'test' },
      'longer',
      'wider',
    ]);
  });

  test.each([
    [{ system: 'Be someone else.' }, /its prompt would change/],
    [{ system: (trial) => (trial === 7 ? 'Other' : 'Be a person.') }, /prompt for trial 8/],
    [{ settings: { temperature: 1 } }, /settings would change from {} to {"temperature":1}/],
    [{ items: 4 }, /questions or options would change/],
  ])('a change to an arm is refused with nothing written: %o', async (change, message) => {
    const { server, directory, execute } = await setUp();
    await execute();
    const before = readContents(directory);
    const error = await execute(createTestPlan({ trials: 20, ...change })).catch(
      (thrown) => thrown,
    );
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
    expect([readContents(directory), server.calls]).toEqual([before, 4]);
  });

  test('another server is refused, unless it is accepted as the same one', async () => {
    const { server, directory, execute } = await setUp();
    await execute();
    const before = readContents(directory);
    expect(JSON.stringify(before)).not.toContain('127.0.0.1');
    const moved = (await setUp()).server;
    const access = { baseUrl: moved.url };
    for (const trials of [10, 20]) {
      await expect(execute(createTestPlan({ trials }), { access })).rejects.toThrow(
        ServerChangeError,
      );
    }
    expect([readContents(directory), moved.calls]).toEqual([before, 0]);
    await execute(createTestPlan(), { access: { baseUrl: `${server.url}/` } });
    await execute(createTestPlan({ trials: 20 }), { access, acceptServerChange: true });
    const { run } = await execute(createTestPlan({ trials: 30 }), { access });
    expect([getValidCounts(run), moved.replies]).toEqual([[90, 30], 80]);
  });

  test('a finished plan beside an unfinished larger one has its own stop reason', async () => {
    const { execute } = await setUp();
    await execute();
    await execute(createTestPlan({ trials: 20 }), { signal: AbortSignal.abort() });
    expect((await execute()).stop.reason).toBe('incomplete');
  });

  test('a model that was mistyped leaves no open arms behind', async () => {
    const fault = ({ body }) => body.model === 'tset' && createApiError(404, 'No such model');
    const { directory, execute } = await setUp({ fault });
    await execute(createTestPlan({ models: ['tset'] }), { study: 'mistyped' });
    await execute();
    const run = await readRun(directory);
    expect([getValidCounts(run), run.manifest.revisions.length]).toEqual([[30, 10], 1]);
  });

  test('cancelling ends calls in flight at once, and keeps the rest', async () => {
    const cancel = new AbortController();
    const { server, directory, execute } = await setUp({
      fault: (_, at) => at === 10 && (cancel.abort(), 'hang'),
    });
    const options = { separateCalls: true, concurrency: 1 };
    const { stop } = await execute(createTestPlan(), { ...options, signal: cancel.signal });
    expect([stop.reason, countRunSlots(await readRun(directory))]).toEqual([
      'cancelled',
      { done: 10, total: 40 },
    ]);
    const onProgress = vi.fn();
    await execute(createTestPlan(), { ...options, onProgress });
    expect(server.replies).toBe(40);
    expect(onProgress.mock.calls[0][0]).toMatchObject({ done: 10, total: 40, calls: 10 });
    expect(onProgress.mock.lastCall[0]).toMatchObject({
      done: 40,
      cost: null,
      models: [{ done: 40 }],
    });
  });
});

describe('the journal', () => {
  test.each([
    [1, 0],
    [2, 10],
    [150, 10],
  ])('with its last %i bytes torn off, %i answers are asked again', async (bytes, again) => {
    let serial = 0;
    const answer = (messages) => ({ text: answerAll(messages), reasoning: `é\u2028🙂${serial++}` });
    const { server, directory, execute } = await setUp({ answer });
    await execute();
    const journal = join(directory, 'journal.jsonl');
    fs.truncateSync(journal, fs.statSync(journal).size - bytes);
    expect(countRunSlots(await readRun(directory)).done).toBe(40 - again);
    await execute(createTestPlan({ trials: 11 }));
    expect([getValidCounts(await readRun(directory)), server.replies]).toEqual([
      [33, 11],
      44 + again,
    ]);
  });

  test('reads the same with Windows line ends, and names a damaged line', async () => {
    const { directory, execute } = await setUp();
    await execute();
    edit(join(directory, 'journal.jsonl'), (text) => text.replaceAll('\n', '\r\n'));
    expect(getValidCounts(await readRun(directory))).toEqual([30, 10]);
    edit(join(directory, 'journal.jsonl'), (text) => text.replace('{"type":"call"', '\0\0'));
    await expect(readRun(directory)).rejects.toThrow(
      /journal\.jsonl:2: error: This line is damaged/,
    );
  });

  test('a cursor gives only what was added', async () => {
    const { directory, execute } = await setUp();
    const cursor = new JournalCursor();
    const seen = [];
    for (const trials of [10, 20]) {
      await execute(createTestPlan({ trials }));
      await scanJournal(directory, ({ type }) => seen.push(type), cursor);
    }
    expect(seen.sort()).toEqual([...Array(8).fill('call'), ...Array(4).fill('prompt')]);
  });

  test('a full disk stops the run, and what was written before it counts', async () => {
    const append = vi.mocked(fs.appendFileSync);
    const real = append.getMockImplementation();
    onTestFinished(() => void append.mockImplementation(real));
    let room = 3000;
    append.mockImplementation((file, text) => {
      real(file, text.slice(0, Math.max(room, 0)));
      if ((room -= text.length) < 0) throw Object.assign(new Error('full'), { code: 'ENOSPC' });
    });
    const { server, directory, execute } = await setUp();
    const { run, stop } = await execute(createTestPlan(), { separateCalls: true, concurrency: 4 });
    expect(stop.message).toMatch(/is full\. Free some space, then resume/);
    expect(getValidCounts(await readRun(directory))).toEqual(getValidCounts(run));
    room = Infinity;
    await execute(createTestPlan(), { separateCalls: true });
    expect(await readJournaledCalls(directory)).toHaveLength(40);
    expect(server.calls).toBeLessThanOrEqual(44);
  });
});

describe('directories that cannot be used', () => {
  test('one that holds other files is left alone', async () => {
    const directory = createTempDirectory({ 'thesis.docx': 'words' });
    const { execute } = await setUp();
    await expect(execute(createTestPlan(), { directory })).rejects.toThrow(
      /not a run.*"thesis.docx"/,
    );
    await expect(
      execute(createTestPlan(), { directory: join(directory, 'thesis.docx') }),
    ).rejects.toThrow(InputError);
    expect(readContents(directory)).toEqual([['thesis.docx', 'words']]);
  });

  test.each([
    ['{"format":4}', /format 4.*Update Persona Lab/],
    ['{"scripts":{}}', /not written by Persona Lab/],
    ['null', /not written by Persona Lab/],
    ['{"format":', /truncated.*Restore it/],
    ['', /truncated.*Restore it/],
    ['{"format":2,"arms":[null],"revisions":[{}]}', /damaged/],
  ])('run.json holding %s', async (text, message) => {
    const directory = createTempDirectory({ 'run.json': text });
    await expect(readManifest(directory)).rejects.toThrow(message);
    await expect((await setUp()).execute(createTestPlan(), { directory })).rejects.toThrow(message);
    expect(readContents(directory)).toEqual([['run.json', text]]);
  });

  test('summaries of a command that could not start do not block the next', async () => {
    const results = [{ file: 'a.persona', document: null, error: 'There is no key.' }];
    const directory = createTempDirectory({
      'junit.xml': renderJunit(results),
      'summary.md': renderMarkdown(results),
      'redirected.json': '',
    });
    const { execute } = await setUp();
    expect((await execute(createTestPlan(), { directory })).stop.reason).toBe('done');
    const foreign = createTempDirectory({
      'junit.xml': '<?xml version="1.0"?>\n<testsuites name="App">',
    });
    await expect(execute(createTestPlan(), { directory: foreign })).rejects.toThrow(/not a run/);
  });

  test('a lock from before the clock was set back goes stale in the usual time', async () => {
    const directory = createTempDirectory({ 'elsewhere-1-a.lock': '' });
    const tomorrow = new Date(Date.now() + 86_400_000);
    fs.utimesSync(join(directory, 'elsewhere-1-a.lock'), tomorrow, tomorrow);
    const { execute } = await setUp();
    await expect(execute(createTestPlan(), { directory })).rejects.toThrow(/Another process/);
    vi.setSystemTime(Date.now() + 31_000);
    onTestFinished(() => void vi.useRealTimers());
    expect(isBeingRun(directory)).toBe(false);
  });

  test('a missing key leaves no directory behind', async () => {
    const { directory, execute } = await setUp();
    const started = execute(createTestPlan({ models: ['openai/x'] }), {
      access: { baseUrl: undefined },
    });
    await expect(started).rejects.toMatchObject({ cause: 'missing-key' });
    expect(fs.existsSync(directory)).toBe(false);
  });

  test('runs that start together never ask a slot twice', async () => {
    const { server, directory, execute } = await setUp({ latency: 300 });
    const results = await Promise.allSettled([execute(), execute(), execute()]);
    const refusals = results.filter(({ reason }) => reason).map(({ reason }) => reason.message);
    expect(refusals).toEqual(Array(2).fill(expect.stringMatching(/Another process/)));
    expect([server.replies, isBeingRun(directory)]).toEqual([40, false]);
  });

  test('a lock from another machine holds until it goes stale', async () => {
    const directory = createTempDirectory({ 'elsewhere-1-a.lock': '' });
    expect(isBeingRun(directory)).toBe(true);
    const old = new Date(Date.now() - 60_000);
    fs.utimesSync(join(directory, 'elsewhere-1-a.lock'), old, old);
    expect((await (await setUp()).execute(createTestPlan(), { directory })).stop.reason).toBe(
      'done',
    );
  });
});
