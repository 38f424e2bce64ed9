import { mkdirSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, getErrorMessage } from '../input/problem.ts';
import type { ServerCapabilities, RequestFields } from '../models/server/capabilities.ts';
import type { Reservation } from './budget.ts';
import { replaceFile } from './replace-file.ts';
import type { CallTarget } from './resume.ts';
import type { BatchApi } from '../models/server/batch-api.ts';
import type { Job } from './job.ts';
import type { Session } from './session.ts';

export interface BatchCall extends CallTarget {
  sent: RequestFields;
  /** Format 1 only: its first slot's attempts. Once they have changed, the call is in the journal. */
  attempts?: number;
  /** Under a cost cap. */
  reservation?: Reservation;
  /** Our estimate, for a result that comes without usage. */
  inputTokens: number;
}

/** `batches/KEY.json`: written before a batch is submitted, and removed once it is collected. */
export interface PendingBatch {
  /** Also in the batch's metadata, where the provider's dashboard shows it. */
  key: string;
  model: string;
  origin: string;
  /** ISO 8601, in UTC. */
  created: string;
  /** Higher than that of each batch pending before it, whatever the clock said. Absent in format 1. */
  sequence?: number;
  /** US dollars held against the cost limit until the batch is collected. */
  reserved: number;
  /** The server's inferred capabilities, kept for the process that collects the batch. */
  abilities: ServerCapabilities;
  /** The most calls that the account may have waiting, once a batch was refused for its size. */
  queueLimit?: number;
  /** As in `ModelBudget`. */
  maxTokenLimit?: number;
  /** The batch is found by this if a crash lost its id. */
  fileId: string;
  batchId?: string;
  /** A call's index is its `custom_id`. */
  calls: BatchCall[];
}

/** A batch is searched for among all of the account's, since the clock at `created` may have been wrong. */
export const ANY_TIME = new Date(0);

const getBatchDirectory = (directory: string): string => join(directory, 'batches');
export const getPendingBatchPath = (directory: string, key: string): string =>
  join(getBatchDirectory(directory), `${key}.json`);

/** Whether the run has batches that are submitted and not yet collected. */
export async function hasPendingBatches(directory: string): Promise<boolean> {
  return (await listPendingBatchFiles(directory)).length > 0;
}

export async function readPendingBatches(directory: string): Promise<PendingBatch[]> {
  const pendingBatches: PendingBatch[] = [];
  for (const name of await listPendingBatchFiles(directory)) {
    const file = join(getBatchDirectory(directory), name);
    try {
      pendingBatches.push(JSON.parse(await readFile(file, 'utf8')) as PendingBatch);
    } catch (error) {
      throw new InputError(`This record of a batch cannot be read. ${getErrorMessage(error)}`, {
        file,
      });
    }
  }
  return pendingBatches;
}

export function savePendingBatch(directory: string, pendingBatch: PendingBatch): void {
  mkdirSync(getBatchDirectory(directory), { recursive: true });
  replaceFile(getPendingBatchPath(directory, pendingBatch.key), JSON.stringify(pendingBatch));
}

async function listPendingBatchFiles(directory: string): Promise<string[]> {
  const names = await readdir(getBatchDirectory(directory)).catch(() => []);
  return names.filter((name) => /^[\w-]+\.json$/.test(name)).sort();
}

/** What collecting and submitting one model's batches both work with. */
export interface BatchContext {
  job: Job;
  session: Session;
  api: BatchApi;
  /** The model's name on its server. */
  modelId: string;
  /** Updated from errors in batch results; applied to the next batch's requests. */
  abilities: ServerCapabilities;
  queueLimit?: number;
}
