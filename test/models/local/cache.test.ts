import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { getModelHash, installHubModel, installModel } from '../../../src/models/local/cache.ts';
import { getDownloadSize, getHubNameError } from '../../../src/models/local/catalog.ts';
import { openLocalModel } from '../../../src/models/local/local-model.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';
import { createPublishedModel } from './support.ts';

vi.mock('node:fs', { spy: true });
vi.mock('node:fs/promises', { spy: true });

const { entry, files } = createPublishedModel();
const weights = files['model.safetensors'];

afterEach(() => vi.unstubAllEnvs());

async function startMirror(handleRequest) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    handleRequest(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  const cache = createTempDirectory();
  const origin = `http://127.0.0.1:${server.address().port}`;
  vi.stubEnv('HF_ENDPOINT', `${origin}/`);
  vi.stubEnv('PERSONA_CACHE_DIR', cache);
  const directory = join(cache, 'models');
  return { requests, origin, stop, directory, listFiles: () => readdirSync(directory) };
}

const startHub = (sendWeights = (response) => response.end(weights)) =>
  startMirror(({ url, headers }, response) => {
    const start = Number(/\d+/.exec(headers.range)?.[0] ?? 0);
    if (url.endsWith('.safetensors')) sendWeights(response, start);
    else response.end(files[basename(url)]);
  });

/** Sends `count` bytes from `start`, then drops the connection. */
function sendPart(response, start, count) {
  response.writeHead(start > 0 ? 206 : 200);
  response.write(weights.subarray(start, start + count));
  setTimeout(() => response.destroy(), 100);
}

const getRanges = ({ requests }) =>
  requests.filter(({ url }) => url.endsWith('.safetensors')).map(({ headers }) => headers.range);

test('downloads the pinned revision once, and reports the size before any request', async () => {
  const hub = await startHub();
  const progress = [];
  const onDownload = (step) => progress.push({ ...step, requestCount: hub.requests.length });
  const path = await installModel(entry, { onDownload });
  const totalBytes = getDownloadSize(entry);
  expect(hub.requests.at(-1).url).toBe('/maker/tiny/resolve/abcdef0123456789/model.safetensors');
  expect(progress[0]).toEqual({ receivedBytes: 0, totalBytes, requestCount: 0 });
  expect(progress.at(-1)).toMatchObject({ receivedBytes: totalBytes, totalBytes });
  expect(readFileSync(path, 'latin1')).toMatch(/^GGUF/);

  hub.stop();
  expect(await installModel(entry)).toBe(path);
  expect(hub.listFiles()).toEqual([basename(path)]);
});

test('two concurrent installations share one download', async () => {
  const hub = await startHub();
  const [first, second] = await Promise.all([installModel(entry), installModel(entry)]);
  expect(second).toBe(first);
  expect(hub.listFiles()).toEqual([basename(first)]);
  expect(hub.requests).toHaveLength(entry.files.length);
});

describe('a broken download', () => {
  test('continues with Range requests while it makes progress', async () => {
    const hub = await startHub((response, start) => sendPart(response, start, 400));
    await installModel(entry);
    expect(getRanges(hub)).toEqual([undefined, 'bytes=400-', 'bytes=800-']);
  });

  test.each([
    ['honours', (response, start) => response.writeHead(206).end(weights.subarray(start))],
    ['ignores', (response) => response.end(weights)],
  ])('is completed by the next run, on a server that %s Range', async (_, sendRemainder) => {
    let send = (response, start) =>
      start === 0 ? sendPart(response, 0, 100) : response.writeHead(503).end();
    const hub = await startHub((response, start) => send(response, start));
    await expect(installModel(entry)).rejects.toThrow(/answered 503.*resumes/);

    send = sendRemainder;
    hub.requests.length = 0;
    const progress = [];
    const path = await installModel(entry, { onDownload: (step) => progress.push(step) });
    expect(hub.requests.map(({ headers }) => headers.range)).toEqual(['bytes=100-']);
    expect(progress[0].receivedBytes).toBe(getDownloadSize(entry) - weights.length + 100);
    expect(hub.listFiles()).toEqual([basename(path)]);
  });

  test('is completed after a cancel, which is not a failure', async () => {
    const controller = new AbortController();
    const hub = await startHub((response, start) => {
      if (start > 0) return response.writeHead(206).end(weights.subarray(start));
      response.write(weights.subarray(0, 50));
      setTimeout(() => controller.abort(), 200);
    });
    await expect(installModel(entry, { signal: controller.signal })).rejects.toMatchObject({
      name: 'AbortError',
    });
    await installModel(entry);
    expect(getRanges(hub)).toEqual([undefined, 'bytes=50-']);
  });
});

test.each([
  ['other bytes', (response) => response.end(Buffer.alloc(weights.length)), /SHA-256/],
  ['an endless body', (response) => response.write(Buffer.alloc(1e5)), /SHA-256/],
  ['a 403', (response) => response.writeHead(403).end(), /answered 403.*login/],
  ['an empty body', (response) => response.end(), /ended early/],
  [
    'a redirect loop',
    (response) => response.writeHead(302, { location: '?.safetensors' }).end(),
    /redirected/,
  ],
])('installs nothing after %s, and starts that file again', async (_, sendWeights, message) => {
  let send = sendWeights;
  const hub = await startHub((response) => send(response));
  await expect(installModel(entry)).rejects.toMatchObject({
    cause: 'download-failed',
    message: expect.stringMatching(message),
  });
  expect(hub.listFiles()).toEqual(['tiny-abcdef01-f16.gguf.download']);

  send = (response) => response.end(weights);
  await installModel(entry);
  expect(getRanges(hub).at(-1)).toBeUndefined();
});

test('says what to do when offline', async () => {
  (await startHub()).stop();
  await expect(installModel(entry)).rejects.toThrow(/ECONNREFUSED.*HF_ENDPOINT/);
});

test('downloads through the proxy that the environment names', async () => {
  const mirror = await startHub();
  const proxy = await startHub();
  vi.stubEnv('HF_ENDPOINT', mirror.origin);
  for (const name of ['http_proxy', 'HTTP_PROXY']) vi.stubEnv(name, proxy.origin);
  for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, undefined);
  await installModel(entry);
  expect([mirror.requests.length, proxy.requests.length]).toEqual([0, entry.files.length]);
});

test('names the directory that cannot be written', async () => {
  await startHub();
  vi.stubEnv('PERSONA_CACHE_DIR', join(createTempDirectory({ file: '' }), 'file'));
  await expect(installModel(entry)).rejects.toThrow(/could not be saved in .*PERSONA_CACHE_DIR/);
});

describe('refuses before any request', () => {
  const createEntry = (bytes) => ({ ...entry, files: [{ ...entry.files[0], bytes }] });

  test('if memory is short', async () => {
    const hub = await startHub();
    const spy = vi.spyOn(process, 'constrainedMemory').mockReturnValue(2e8);
    onTestFinished(() => spy.mockRestore());
    await expect(installModel(createEntry(3.4e9))).rejects.toMatchObject({
      cause: 'load-failed',
      message: expect.stringContaining('needs 4.4 GB of memory, and 200 MB is available'),
    });
    expect(hub.requests).toEqual([]);
  });

  test('if the disk cannot hold both the download and the repacked file', async () => {
    const hub = await startHub();
    statfs.mockResolvedValueOnce({ bavail: 15_000, bsize: 1000 });
    await expect(installModel(createEntry(1e7))).rejects.toThrow(
      /needs 20 MB of disk space, and 15 MB is free.*PERSONA_CACHE_DIR/,
    );
    expect(hub.requests).toEqual([]);
  });
});

test('a model file is hashed once, and again when it changes', async () => {
  vi.stubEnv('PERSONA_CACHE_DIR', createTempDirectory());
  const path = join(createTempDirectory({ 'model.gguf': 'one' }), 'model.gguf');
  createReadStream.mockClear();
  expect(await getModelHash(path)).toBe(hash('sha256', 'one'));
  expect(await getModelHash(path)).toBe(hash('sha256', 'one'));
  expect(createReadStream).toHaveBeenCalledTimes(1);
  writeFileSync(path, 'three');
  expect(await getModelHash(path)).toBe(hash('sha256', 'three'));
});

describe('a GGUF file on the hub', () => {
  const ID = 'hf:maker/tiny-GGUF/q8/tiny.Q8_0.gguf';
  const CONTENT = 'GGUF weights';
  const COMMIT = 'c'.repeat(40);
  const startGgufHub = (etag = hash('sha256', CONTENT)) =>
    startMirror(({ url }, response) => {
      if (url === '/storage') return response.end(CONTENT);
      const metadata = { 'x-linked-etag': `"${etag}"`, 'x-linked-size': CONTENT.length };
      response.writeHead(302, { ...metadata, 'x-repo-commit': COMMIT, location: '/storage' }).end();
    });

  test('is downloaded once, at the commit that was resolved', async () => {
    const hub = await startGgufHub();
    const path = await installHubModel(ID);
    expect(path).toBe(join(hub.directory, 'hf/maker/tiny-GGUF/q8/tiny.Q8_0.gguf'));
    expect(readFileSync(path, 'utf8')).toBe(CONTENT);
    expect(await installHubModel(ID)).toBe(path);
    expect(hub.requests.map(({ method, url }) => `${method} ${url}`)).toEqual([
      'HEAD /maker/tiny-GGUF/resolve/main/q8/tiny.Q8_0.gguf',
      `GET /maker/tiny-GGUF/resolve/${COMMIT}/q8/tiny.Q8_0.gguf`,
      'GET /storage',
    ]);
  });

  test.each([
    ['another SHA-256', hash('sha256', 'other'), /does not have the SHA-256/],
    ['no SHA-256', '../name', /states no SHA-256/],
  ])('is refused if the hub states %s', async (_, etag, message) => {
    const hub = await startGgufHub(etag);
    await expect(installHubModel(ID)).rejects.toThrow(message);
    expect(existsSync(join(hub.directory, 'hf/maker/tiny-GGUF/q8/tiny.Q8_0.gguf'))).toBe(false);
  });

  test.each([
    'hf:maker/tiny',
    'hf:maker/tiny.gguf',
    'hf:maker/tiny/model.safetensors',
    'hf:../../tiny.gguf',
    'hf:maker/tiny/../../../tiny.gguf',
    'hf:maker/tiny/..\\tiny.gguf',
    'hf:maker/tiny/%2e%2e/tiny.gguf',
    'hf:/maker/tiny/tiny.gguf',
    'hf:maker/tiny/blob/main/tiny.gguf',
    'hf:maker/tiny/tiny-00001-of-00002.gguf',
  ])('cannot be named %s', async (id) => {
    const hub = await startGgufHub();
    const message = getHubNameError(id);
    await expect(openLocalModel(id)).rejects.toMatchObject({ cause: 'unknown-model', message });
    expect(hub.requests).toEqual([]);
  });
});
