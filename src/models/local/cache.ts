import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, rm, stat, statfs, writeFile } from 'node:fs/promises';
import { freemem, totalmem } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import envPaths from 'env-paths';
import { getErrorMessage } from '../../input/problem.ts';
import { ModelError } from '../errors.ts';
import {
  formatByteCount,
  getDownloadSize,
  getRequiredMemory,
  type HubFiles,
  type LocalModelEntry,
} from './catalog.ts';
import {
  downloadFiles,
  getDownloadPath,
  getDownloadProgress,
  hashFile,
  resolveHubFile,
  type DownloadOptions,
} from './download.ts';

const LOCK_POLL_INTERVAL_MS = 500;

interface Installation {
  source: HubFiles;
  /** Disk space that `build` needs besides the downloaded files. */
  extraBytes: number;
  /** Returns the path of the finished GGUF file, in `directory`. */
  build(directory: string): Promise<string> | string;
}

export function getCachePath(...segments: string[]): string {
  const root = process.env.PERSONA_CACHE_DIR || envPaths('persona-lab', { suffix: '' }).cache;
  return resolve(root, ...segments);
}

/** The model's path once it is installed. */
export function getCachedModelPath({ name, revision }: LocalModelEntry): string {
  return getCachePath('models', `${name}-${revision.slice(0, 8)}-f16.gguf`);
}

/** Returns the path of the model's GGUF file, which is downloaded and repacked on first use. */
export async function installModel(
  entry: LocalModelEntry,
  options: DownloadOptions = {},
): Promise<string> {
  const path = getCachedModelPath(entry);
  const size = getDownloadSize(entry);
  checkMemory(size);
  if (existsSync(path)) return path;
  async function build(directory: string): Promise<string> {
    const { repackModel } = await import('./repack/repack.ts');
    const paths = entry.files.map((file) => [file.name, getDownloadPath(directory, file)] as const);
    const target = join(directory, 'model.gguf');
    await repackModel(entry, Object.fromEntries(paths), target, options.signal);
    return target;
  }
  await installAtomically(path, { source: entry, extraBytes: size, build }, options);
  return path;
}

/** Like `installModel`, for a GGUF file on the hub. `id` must have passed `getHubNameError`. */
export async function installHubModel(id: string, options: DownloadOptions = {}): Promise<string> {
  const [owner, name, ...fileSegments] = id.slice('hf:'.length).split('/');
  const path = getCachePath('models', 'hf', owner!, name!, ...fileSegments);
  if (existsSync(path)) {
    checkMemory((await stat(path)).size);
    return path;
  }
  const source = await resolveHubFile(`${owner}/${name}`, fileSegments.join('/'), options.signal);
  checkMemory(getDownloadSize(source));
  const build = (directory: string): string => getDownloadPath(directory, source.files[0]!);
  await installAtomically(path, { source, extraBytes: 0, build }, options);
  return path;
}

/** `path` appears atomically. After a failure, the download directory keeps the partial files. */
async function installAtomically(
  path: string,
  installation: Installation,
  options: DownloadOptions,
): Promise<void> {
  const { source, extraBytes } = installation;
  const directory = `${path}.download`;
  let releaseLock: (() => Promise<void>) | undefined;
  try {
    await mkdir(dirname(path), { recursive: true });
    releaseLock = await acquireLock(directory, source, options);
    if (!existsSync(path)) {
      await mkdir(directory, { recursive: true });
      const { receivedBytes, totalBytes } = getDownloadProgress(source.files, directory);
      await checkDiskSpace(dirname(path), totalBytes - receivedBytes + extraBytes);
      await downloadFiles(source, directory, options);
      await rename(await installation.build(directory), path);
    }
    await rm(directory, { recursive: true, force: true });
  } catch (error) {
    options.signal?.throwIfAborted();
    if (existsSync(path)) return;
    if (error instanceof ModelError) throw error;
    throw new ModelError(
      'download-failed',
      `The model could not be saved in ${dirname(path)}: ${getErrorMessage(error)}. ` +
        'Free some space there, or set PERSONA_CACHE_DIR to another directory.',
    );
  } finally {
    await releaseLock?.().catch(() => {});
  }
}

/** While another process holds the lock, reports the progress of its download. */
async function acquireLock(
  directory: string,
  { files }: HubFiles,
  { onDownload, signal }: DownloadOptions,
): Promise<() => Promise<void>> {
  const { default: lockfile } = await import('proper-lockfile');
  for (;;) {
    try {
      // A lock lost in system sleep is harmless: two writers put equal bytes at equal offsets.
      return await lockfile.lock(directory, { realpath: false, onCompromised: () => {} });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
    }
    onDownload?.(getDownloadProgress(files, directory));
    await setTimeout(LOCK_POLL_INTERVAL_MS, undefined, { signal });
  }
}

async function checkDiskSpace(directory: string, requiredBytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(directory);
  if (bavail * bsize >= requiredBytes) return;
  const [required, free] = [requiredBytes, bavail * bsize].map(formatByteCount);
  throw new Error(`it needs ${required} of disk space, and ${free} is free`);
}

function checkMemory(weightBytes: number): void {
  // On macOS, `freemem` omits the file cache and compressible pages, so it is always small.
  const systemBytes = process.platform === 'darwin' ? totalmem() : freemem();
  const availableBytes = Math.min(systemBytes, process.constrainedMemory() || Infinity);
  const requiredBytes = getRequiredMemory(weightBytes);
  if (availableBytes >= requiredBytes) return;
  const [required, available] = [requiredBytes, availableBytes].map(formatByteCount);
  throw new ModelError(
    'load-failed',
    `This model needs ${required} of memory, and ${available} is available. Close other ` +
      'programs, or choose a smaller model or one on a server.',
  );
}

/** The SHA-256 of a model file. It is computed again only when the file's size or times change. */
export async function getModelHash(path: string, signal?: AbortSignal): Promise<string> {
  const { size, mtimeMs, ctimeMs } = await stat(path);
  const key = hash('sha256', JSON.stringify([path, size, mtimeMs, ctimeMs]));
  const entryPath = getCachePath('hashes', key);
  const cached = await readFile(entryPath, 'utf8').catch(() => '');
  if (/^[\da-f]{64}$/.test(cached)) return cached;
  const sha256 = await hashFile(path, signal);
  // A read-only cache directory only costs time.
  await mkdir(dirname(entryPath), { recursive: true })
    .then(() => writeFile(entryPath, sha256))
    .catch(() => {});
  return sha256;
}
