import { renameSync, writeFileSync } from 'node:fs';

/**
 * A reader, or a crash, finds the old content or the new and never a part. The directory's lock makes
 * one temporary name enough. Libraries for this take over the process's signals, which cancel a run.
 */
export function replaceFile(path: string, content: string): void {
  writeFileSync(`${path}.tmp`, content, { flush: true });
  renameSync(`${path}.tmp`, path);
}
