import { readFile, stat } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { LIMITS, formatMegabytes } from './limits.ts';
import { InputError, getErrorMessage, type SourceFile } from './problem.ts';

/** Where a study's files come from: the disk, or an editor with unsaved changes. */
export interface FileSource {
  /**
   * Rejects with an InputError. A source may return the same array while the file is unchanged,
   * which lets readers keep what they parsed in a WeakMap.
   */
  read(path: string, maxBytes: number): Promise<Uint8Array>;
  /** For a file that is opened elsewhere. Rejects with an InputError if `read` would refuse it. */
  checkAccess?(path: string): Promise<void>;
}

export const disk: FileSource = {
  async read(path, maxBytes) {
    const info = await stat(path).catch((error: unknown) => throwReadError(path, error));
    if (!info.isFile()) throw new InputError('This is not a file.', { file: path });
    checkSize(path, info.size, maxBytes);
    return readFile(path).catch((error: unknown) => throwReadError(path, error));
  },
};

export function checkSize(path: string, bytes: number, maxBytes: number): void {
  if (bytes <= maxBytes) return;
  const message = `The file is ${formatMegabytes(bytes)}, and the limit is ${formatMegabytes(maxBytes)}.`;
  throw new InputError(message, { file: path });
}

export function decodeText(bytes: Uint8Array, path: string): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    const message = 'The file is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").';
    throw new InputError(message, { file: path });
  }
}

export async function readSourceFile(path: string, files: FileSource = disk): Promise<SourceFile> {
  return { path, text: decodeText(await files.read(path, LIMITS.textFileBytes), path) };
}

/** A path as a file gives it, which may have been typed on Windows. */
export function resolveReference(directory: string, path: string): string {
  return resolve(directory, path.replaceAll('\\', '/'));
}

/** Compares the paths as written: resolve links first. */
export function isInside(directory: string, path: string): boolean {
  const relativePath = relative(directory, path);
  return relativePath.split(sep)[0] !== '..' && !isAbsolute(relativePath);
}

function throwReadError(path: string, error: unknown): never {
  const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
  throw new InputError(missing ? 'There is no such file.' : getErrorMessage(error), { file: path });
}
