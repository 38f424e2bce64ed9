import http from 'node:http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openModel } from '../../../src/models/open-model.ts';
import { createTestPlan } from '../../runs/plans.ts';
import { serve, setUp, getValidCounts } from '../../runs/support.ts';
import { createApiError } from '../../support/server.ts';
import { serveBatches } from '../../support/server-batches.ts';
import { ask } from './ask.ts';

test('carries keys and any text, and recovers from broken replies', async () => {
  const faults = [
    undefined,
    'reset',
    'drop',
    createApiError(429, 'Wait', {}, { 'retry-after-ms': 5 }),
  ];
  const { server, execute } = await setUp({ key: 'key', fault: (_, at) => faults[at] });
  const { run } = await execute(createTestPlan({ system: 'Zoë 🙂' }), {
    access: { keyFor: () => 'key' },
  });
  expect([getValidCounts(run), server.calls]).toEqual([[30, 10], 7]);
  const [{ body, headers }] = server.requests;
  expect([body.messages[0].content, headers['transfer-encoding']]).toEqual(['Zoë 🙂', undefined]);
});

test.each([
  [createApiError(401, 'Who are you?'), /401: "Who are you\?"/],
  [{ status: 307, headers: { location: '/v1/chat/completions' }, body: '' }, /not followed/],
])('reports %o', async (fault, message) => {
  const { server, execute } = await setUp({ fault: () => fault });
  expect((await execute(createTestPlan())).stop.message).toMatch(message);
  expect(server.calls).toBe(1);
});

test.each(['hang', 'stall'])('is cancelled during a %s', async (fault) => {
  const { execute } = await setUp({ fault: () => fault });
  const { stop } = await execute(createTestPlan(), { signal: AbortSignal.timeout(300) });
  expect(stop.reason).toBe('cancelled');
});

test('uploads and collects a batch', async () => {
  const { server, execute } = await setUp();
  const api = serveBatches(server);
  await execute(createTestPlan(), { batch: true });
  api.finish();
  expect(getValidCounts((await execute(createTestPlan())).run)).toEqual([30, 10]);
});

test('calls the `http.request` that VS Code patches, and not `fetch` with its 300 s limit', async () => {
  const [request, fetch] = [vi.spyOn(http, 'request'), vi.spyOn(globalThis, 'fetch')];
  onTestFinished(() => void vi.restoreAllMocks());
  const server = await serve();
  await ask(await openModel('vllm/x', { endpoints: { vllm: server.url } }));
  expect([request.mock.calls.length, fetch.mock.calls.length]).toEqual([1, 0]);
});

test("follows Node's proxy settings", async () => {
  const [server, proxy] = [await serve(), await serve()];
  onTestFinished(http.setGlobalProxyFromEnv({ HTTP_PROXY: proxy.origin }));
  await ask(await openModel('vllm/x', { endpoints: { vllm: server.url } }));
  expect([server.calls, proxy.requests[0].path]).toEqual([0, `${server.url}/chat/completions`]);
});
