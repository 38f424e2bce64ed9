/** `stop.json`: why the last execution ended before its last answer. */
import { rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ModelError, type ModelErrorCause } from '../models/errors.ts';
import type { Stop } from './progress.ts';
import { replaceFile } from './replace-file.ts';

/** Holds codes only: runs are shared, and an error's message can name a private host or path. */
export interface StopRecord {
  reason: Exclude<Stop['reason'], 'done' | 'error'> | ModelErrorCause | 'storage';
  /** US dollars, with the reason `budget`. */
  maxCost?: number;
}

const getStopPath = (directory: string): string => join(directory, 'stop.json');

/** Call with the directory locked. Without `stop`, it removes the record of an earlier execution. */
export function saveStop(directory: string, stop?: Stop, maxCost?: number): void {
  try {
    if (!stop || stop.reason === 'done') rmSync(getStopPath(directory), { force: true });
    else replaceFile(getStopPath(directory), `${JSON.stringify(toStopRecord(stop, maxCost))}\n`);
  } catch {
    // A full disk must not hide `stop` from the caller. The run then reads as interrupted.
  }
}

function toStopRecord(stop: Exclude<Stop, { reason: 'done' }>, maxCost?: number): StopRecord {
  if (stop.reason === 'budget') return { reason: 'budget', maxCost };
  if (stop.reason !== 'error') return { reason: stop.reason };
  return { reason: stop.error instanceof ModelError ? stop.error.cause : 'storage' };
}

/** Null if the run finished, its process was killed, or an earlier release wrote it. */
export function readStop(directory: string): Promise<StopRecord | null> {
  return readFile(getStopPath(directory), 'utf8')
    .then((text) => JSON.parse(text) as StopRecord | null)
    .catch(() => null);
}
