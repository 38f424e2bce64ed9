import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { TIMEOUTS } from '../../src/models/server/timeouts.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import { answerAll, createApiError } from '../support/server.ts';
import { createTestPlan } from './plans.ts';
import { readJournaledCalls, getLastMessage, setUp, getValidCounts } from './support.ts';

describe('passing faults are retried, and never read as answers', () => {
  const choice = (fields) => ({ body: { choices: [{ message: { content: '3' }, ...fields }] } });
  test.each([
    ['429', createApiError(429, 'Wait 3', { code: 'rate_limit_exceeded' })],
    ['slow_down', createApiError(429, '3', { code: 'slow_down' })],
    ['500', createApiError(500, '3')],
    ['502 with a page', { status: 502, body: '<html>3</html>' }],
    ['503 in an array', { status: 503, body: [{ error: { code: 503, message: '3' } }] }],
    ['a status that is not known', createApiError(418, '3')],
    ['a reset', 'reset'],
    ['a dropped body', 'drop'],
    ['a stalled body', 'stall'],
    ['no headers', 'hang'],
    ['an error in a 200', { body: { error: { code: 502, message: '3' } } }],
    ['an error in a choice', choice({ error: { message: '3' } })],
    ['a choice that ended in error', choice({ finish_reason: 'error' })],
    ['a page in a 200', { body: '<html>3</html>' }],
    ['a bare number in a 200', { body: '3' }],
    ['cut JSON', { body: '{"choices":[{"message":{"content":"3"' }],
    ['no choices', { body: { choices: [] } }],
    ['an empty 200', { body: '' }],
  ])('%s', async (_name, fault) => {
    if (fault === 'stall' || fault === 'hang') {
      const real = { ...TIMEOUTS };
      onTestFinished(() => void Object.assign(TIMEOUTS, real));
      Object.assign(TIMEOUTS, fault === 'stall' ? { silenceMs: 300 } : { replyMs: 500 });
    }
    const { directory, execute } = await setUp({
      fault: (_, at) => (at === 1 || at === 2) && fault,
    });
    const { run, stop } = await execute();
    expect([stop.reason, getValidCounts(run)]).toEqual(['done', [30, 10]]);
    const replies = (await readJournaledCalls(directory)).flatMap((call) => call.replies);
    expect(new Set(replies.map(({ text }) => text))).toEqual(new Set(['1', '1. 1\n2. 1\n3. 1']));
  });
});

test.each([
  ['bad-key', createApiError(401, 'Incorrect API key'), /PERSONA_API_KEY/],
  [
    'bad-key',
    { status: 400, body: [{ error: { message: 'Please pass a valid API key' } }] },
    /key/,
  ],
  [
    'unknown-model',
    createApiError(404, 'Nope', { code: 'model_not_found' }),
    /"test" was not found/,
  ],
  ['unknown-model', createApiError(404, "model 'test' not found"), /installed/],
  ['no-credit', createApiError(429, 'Quota', { type: 'insufficient_quota' }), /Add credit/],
  [
    'no-credit',
    createApiError(429, 'Quota', { code: 'project_spend_limit_exceeded' }),
    /Add credit/,
  ],
  ['no-credit', { body: { error: { code: 402, message: 'Insufficient credits' } } }, /credit/],
  ['bad-setting', createApiError(400, "'temperature' does not support 0"), /temperature/],
  ['bad-request', createApiError(400, 'Too long', { code: 'context_length_exceeded' }), /Shorten/],
  ['bad-endpoint', { status: 404, body: '404 page not found' }, /end in \/v1/],
  ['bad-endpoint', { body: { error: 'Unexpected endpoint or method.' } }, /end in \/v1/],
])('%s stops the run at its first call', async (cause, fault, step) => {
  const { server, execute } = await setUp({ fault: () => fault });
  const { stop } = await execute(createTestPlan({ settings: { temperature: 0 } }));
  expect([stop.reason, stop.error.cause, server.calls]).toEqual(['error', cause, 1]);
  expect(stop.message).toMatch(step);
  server.options.fault = undefined;
  expect((await execute()).stop.reason).toBe('done');
});

test('a final fault keeps the answers that were in flight', async () => {
  const fault = (_, at) => at === 8 && createApiError(402, 'No credit');
  const { server, directory, execute } = await setUp({ fault, latency: 50 });
  await execute(createTestPlan(), { separateCalls: true, concurrency: 8 });
  expect(server.replies).toBeGreaterThanOrEqual(8);
  expect(await readJournaledCalls(directory)).toHaveLength(server.replies);
});

test('a call is retried 8 times, and the run stops resumably when nothing gets through', async () => {
  const { server, execute } = await setUp({
    fault: (_, at) => at > 0 && createApiError(500, 'Down'),
  });
  const plan = createTestPlan({ trials: 1, items: 1 });
  const { run, stop } = await execute(plan);
  expect([stop.error.cause, server.calls, getValidCounts(run)]).toEqual([
    'server-fault',
    10,
    [1, 0],
  ]);
  server.options.fault = undefined;
  expect([(await execute(plan)).stop.reason, server.replies]).toEqual(['done', 2]);
});

test('a server that fails from the start is not flooded', async () => {
  const { server, execute } = await setUp({ fault: () => createApiError(500, 'Down') });
  const { stop } = await execute(createTestPlan({ trials: 500 }), {
    separateCalls: true,
    concurrency: 64,
  });
  expect(stop.message).toMatch(/500: "Down"/);
  expect(server.calls).toBeLessThan(40);
});

test('a server that is not running is named', async () => {
  const { server, execute } = await setUp();
  const fetch = () => Promise.reject(new TypeError('fetch failed', { cause: refused }));
  const refused = Object.assign(new Error('connect'), { code: 'ECONNREFUSED' });
  const { stop } = await execute(createTestPlan(), { access: { fetch } });
  expect(stop.error.cause).toBe('unreachable');
  expect(stop.message).toContain(`${server.origin} cannot be reached`);
});

test.each([1, 8])(
  'a prompt that always fails does not cost the rest (%i at once)',
  async (concurrency) => {
    const fault = (request) =>
      getLastMessage(request) === '1. Item 0' && createApiError(500, 'Oops');
    const { execute } = await setUp({ fault });
    const { run, stop } = await execute(createTestPlan(), {
      separateCalls: true,
      concurrency,
      backoffMs: 5,
    });
    expect([stop.reason, getValidCounts(run)]).toEqual(['error', [20, 10]]);
  },
);

test('with a third of all calls failing, each slot is answered exactly once', async () => {
  const random = createSeededRandom('faults');
  const faults = [
    'reset',
    'drop',
    createApiError(500, ''),
    createApiError(429, ''),
    { body: '<html>' },
  ];
  const { execute } = await setUp({ fault: () => faults[Math.floor(random() * 15)] });
  const { run, stop } = await execute(createTestPlan({ trials: 50 }), { separateCalls: true });
  expect([stop.reason, getValidCounts(run)]).toEqual(['done', [150, 50]]);
});

test.each([
  createApiError(400, 'The prompt was filtered', { code: 'content_filter' }),
  createApiError(403, 'This model requires moderation. Your input was flagged for "self-harm".'),
])("a filtered prompt is the model's refusal ($status)", async (filtered) => {
  const fault = (request) => getLastMessage(request) === '1. Item 1' && filtered;
  const { run, stop } = await (await setUp({ fault })).execute();
  expect([stop.reason, getValidCounts(run)]).toEqual(['done', [20, 10]]);
  expect(run.arms[0].isGivenUp(1)).toBe(true);
});

test('a change of model version is recorded', async () => {
  const { server, execute } = await setUp({ version: 'first' });
  server.options.fault = (_, at) => void (at === 20 && (server.options.version = 'second'));
  const { run } = await execute(createTestPlan(), { separateCalls: true, concurrency: 1 });
  expect([...run.arms[0].versions]).toEqual(['first', 'second']);
});

test('a key that the server echoes is neither stored nor shown', async () => {
  const key = 'sk-secret-0123456789';
  const { directory, execute } = await setUp({
    answer: (messages) => ({ text: answerAll(messages), reasoning: `I saw ${key}` }),
    fault: (_, at) => at > 0 && createApiError(401, `${'x'.repeat(290)} ${key}`),
  });
  const onProgress = vi.fn();
  const { stop } = await execute(createTestPlan(), {
    access: { env: { PERSONA_API_KEY: key } },
    onProgress,
  });
  const stored = readdirSync(directory).map((name) => readFileSync(join(directory, name), 'utf8'));
  expect(stored.join()).toContain('I saw [key]');
  expect(JSON.stringify([stored, stop, stop.error.stack, onProgress.mock.calls])).not.toContain(
    'sk-sec',
  );
});
