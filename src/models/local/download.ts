import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, statSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import http, { type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { getErrorMessage } from '../../input/problem.ts';
import { ModelError } from '../errors.ts';
import type { HubFiles, PublishedFile } from './catalog.ts';

export interface DownloadProgress {
  receivedBytes: number;
  totalBytes: number;
}

export interface DownloadOptions {
  /** First called before any weights are requested. Not called when the model is cached. */
  onDownload?: (progress: DownloadProgress) => void;
  signal?: AbortSignal;
}

const IDLE_TIMEOUT_MS = 300_000;
const MAX_REDIRECTS = 10;

/** The size and SHA-256 that the hub states for `name`, at the head of the main branch. */
export async function resolveHubFile(
  repository: string,
  name: string,
  signal?: AbortSignal,
): Promise<HubFiles> {
  const url = getFileUrl(repository, 'main', name);
  const response = await sendRequest(url, { method: 'HEAD', signal }).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw createNetworkError(error);
  });
  response.resume();
  const headers = response.headers as Record<string, string | undefined>;
  const sha256 = /\b[\da-f]{64}\b/.exec(headers['x-linked-etag'] ?? headers.etag ?? '')?.[0];
  const bytes = Number(headers['x-linked-size'] ?? headers['content-length']);
  if (!sha256 || !(bytes > 0)) {
    const reason = `the server states no SHA-256 or size for ${name}`;
    throw createDownloadError(reason, 'If HF_ENDPOINT is set, use another mirror.');
  }
  const revision = /^[\da-f]{40}$/.exec(headers['x-repo-commit'] ?? '')?.[0] ?? 'main';
  return { repository, revision, files: [{ name, bytes, sha256 }] };
}

/** Named by hash, so that a partial file is never continued with the bytes of another revision. */
export function getDownloadPath(directory: string, { sha256 }: PublishedFile): string {
  return join(directory, sha256);
}

/** Counts the bytes that are already in `directory`. */
export function getDownloadProgress(files: PublishedFile[], directory: string): DownloadProgress {
  const progress = { receivedBytes: 0, totalBytes: 0 };
  for (const file of files) {
    progress.receivedBytes += getFileSize(getDownloadPath(directory, file));
    progress.totalBytes += file.bytes;
  }
  return progress;
}

/** Completes the partial files in `directory`, and rejects unless each has its expected SHA-256. */
export async function downloadFiles(
  { repository, revision, files }: HubFiles,
  directory: string,
  { onDownload, signal }: DownloadOptions,
): Promise<void> {
  for (const file of files) {
    const url = getFileUrl(repository, revision, file.name);
    const path = getDownloadPath(directory, file);
    const { receivedBytes, totalBytes } = getDownloadProgress(files, directory);
    let size = getFileSize(path);
    const otherBytes = receivedBytes - size;
    const onWrite = (bytes: number): void =>
      onDownload?.({ receivedBytes: otherBytes + bytes, totalBytes });
    onWrite(size);

    // A dropped connection is retried for as long as each attempt makes the file longer.
    while (size < file.bytes) {
      let failure: unknown = new Error(`the response for ${file.name} ended early`);
      await downloadRemainder(url, path, file, onWrite, signal).catch((error: unknown) => {
        signal?.throwIfAborted();
        // File system errors have a `path` or come from `write`.
        const { path: errorPath, syscall } = error as NodeJS.ErrnoException;
        if (errorPath || syscall === 'write') throw error;
        failure = error;
      });
      if (getFileSize(path) <= size) throw createNetworkError(failure);
      size = getFileSize(path);
    }
    if ((await hashFile(path, signal)) !== file.sha256) {
      await rm(path);
      const reason = `${file.name} does not have the SHA-256 ${file.sha256}`;
      throw createDownloadError(reason, 'The file was deleted. Run again to download it again.');
    }
  }
}

export async function hashFile(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  const chunks = createReadStream(path, { signal, highWaterMark: 2 ** 20 });
  for await (const chunk of chunks) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

async function downloadRemainder(
  url: URL,
  path: string,
  file: PublishedFile,
  onWrite: (fileSize: number) => void,
  signal?: AbortSignal,
): Promise<void> {
  await writeFile(path, '', { flag: 'a' });
  const size = getFileSize(path);
  const headers = size > 0 ? { range: `bytes=${size}-` } : {};
  const response = await sendRequest(url, { headers, signal });
  // A server that ignores Range answers 200 with the whole file.
  const start = response.statusCode === 206 ? size : 0;
  async function* readChunks(): AsyncGenerator<Buffer> {
    let position = start;
    for await (const chunk of response as AsyncIterable<Buffer>) {
      const expected = chunk.subarray(0, file.bytes - position);
      yield expected;
      onWrite((position += expected.length));
      if (position === file.bytes) return;
    }
  }
  await pipeline(readChunks, createWriteStream(path, { flags: 'r+', start }));
}

/**
 * Not `fetch`, whose proxy setting is global and would also apply to model calls. Node 22 ignores
 * `proxyEnv`; there VS Code applies its own proxy settings.
 */
async function sendRequest(url: URL, options: RequestOptions): Promise<IncomingMessage> {
  const name = url.pathname.slice(1);
  for (let redirectCount = 0; redirectCount <= MAX_REDIRECTS; redirectCount++) {
    const client = url.protocol === 'https:' ? https : http;
    const agent = new client.Agent({ proxyEnv: process.env });
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const request = client.request(url, { ...options, agent, timeout: IDLE_TIMEOUT_MS }, resolve);
      request.on('timeout', () => request.destroy(new Error('the connection timed out')));
      request.on('error', reject).end();
    });
    const { statusCode = 0, headers } = response;
    // The hub states a large file's hash on its redirect to the storage server.
    if (statusCode < 300 || (options.method === 'HEAD' && headers['x-linked-etag']))
      return response;
    response.destroy();
    if (statusCode < 400 && headers.location) {
      url = new URL(headers.location, url);
      continue;
    }
    const reason = `the server answered ${statusCode} for ${name}`;
    if (![401, 403, 404].includes(statusCode)) throw new Error(reason);
    throw createDownloadError(
      reason,
      'Check the name, and HF_ENDPOINT if it is set. If the repository needs a login, download ' +
        'the file yourself and name it as local/PATH.gguf.',
    );
  }
  throw new Error(`${name} was redirected more than ${MAX_REDIRECTS} times`);
}

function getFileUrl(repository: string, revision: string, name: string): URL {
  const endpoint = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) {
    throw createDownloadError('HF_ENDPOINT is not an http or https URL', 'Correct or unset it.');
  }
  return new URL(`${endpoint}/${repository}/resolve/${revision}/${name}`);
}

function getFileSize(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

function createNetworkError(error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  return createDownloadError(
    // A failure on every address of a host is an AggregateError with an empty message.
    getErrorMessage(error) || String((error as NodeJS.ErrnoException).code),
    'Check your connection and run again: the download resumes where it stopped. Or set ' +
      'HF_ENDPOINT to a mirror, or name a file of your own as local/PATH.gguf.',
  );
}

function createDownloadError(reason: string, advice: string): ModelError {
  const message = `The model could not be downloaded from Hugging Face: ${reason}. ${advice}`;
  return new ModelError('download-failed', message);
}
