import { rmSync } from 'node:fs';
import type { Batch } from 'openai/resources/batches';
import type { ModelAccess } from '../models/access.ts';
import { getServerModelId } from '../models/endpoint.ts';
import { ModelError } from '../models/errors.ts';
import { openConnection } from '../models/open-model.ts';
import { getDefaultCapabilities } from '../models/server/capabilities.ts';
import { BatchApi, hasEnded } from '../models/server/batch-api.ts';
import type { Job } from './job.ts';
import { runWithRetries } from './retries.ts';
import type { Session } from './session.ts';
import { collectBatch } from './batch-collect.ts';
import { submitBatches } from './batch-submit.ts';
import {
  ANY_TIME,
  type BatchContext,
  getPendingBatchPath,
  type PendingBatch,
} from './pending-batches.ts';

/**
 * Collects one model's batches that have ended, and returns a function that submits the slots that
 * can be asked. `job.batch` says what is pending. Both throw a ModelError or a StorageError.
 */
export async function collectBatches(
  job: Job,
  pendingBatches: PendingBatch[],
  session: Session,
  access: ModelAccess,
): Promise<() => Promise<void>> {
  const connection = await openConnection(job.model, access);
  const newest = pendingBatches.toSorted((a, b) => (a.sequence ?? 0) - (b.sequence ?? 0)).at(-1);
  if (job.budget && newest?.maxTokenLimit) job.budget.maxTokenLimit = newest.maxTokenLimit;
  const context: BatchContext = {
    job,
    session,
    api: new BatchApi(connection, session.signal),
    modelId: getServerModelId(job.model, access),
    abilities: newest?.abilities ?? getDefaultCapabilities(connection.endpoint.provider),
    queueLimit: newest?.queueLimit,
  };
  const pending: PendingBatch[] = [];
  const tooLarge: PendingBatch[] = [];
  let finished = 0;
  let failure: ModelError | undefined;
  for (const pendingBatch of pendingBatches) {
    const batch = await findBatch(context, pendingBatch);
    if (batch && !hasEnded(batch)) {
      pending.push(pendingBatch);
      finished += (batch.request_counts?.completed ?? 0) + (batch.request_counts?.failed ?? 0);
      continue;
    }
    if (isOverQueueLimit(batch) && pendingBatch.calls.length > 1) tooLarge.push(pendingBatch);
    else if (batch)
      failure =
        (await collectBatch(context, pendingBatch, batch).catch(
          createMissingBatchHandler(context, pendingBatch),
        )) ?? failure;
    session.writer.write(() =>
      rmSync(getPendingBatchPath(session.writer.directory, pendingBatch.key)),
    );
    if (job.budget) job.budget.shared.unspent += pendingBatch.reserved;
  }
  if (tooLarge[0]) context.queueLimit = countCalls(pending) || tooLarge[0].calls.length >> 1;
  if (session.writer.state.copies.isStale) session.isStopping = true;
  const updateProgress = (): void => {
    if (pending.length > 0) job.batch = { calls: countCalls(pending), finished };
  };
  updateProgress();
  return async () => {
    // Not thrown on collection: a live run will meet the error itself if it persists.
    if (failure) throw failure;
    await submitBatches(context, pending);
    updateProgress();
  };
}

/** Undefined if a crash came between saving the PendingBatch and creating its batch. */
async function findBatch(
  context: BatchContext,
  pendingBatch: PendingBatch,
): Promise<Batch | undefined> {
  const { api, session } = context;
  const { batchId, fileId, origin } = pendingBatch;
  if (origin !== api.connection.endpoint.origin) {
    const message = `This run has a batch waiting at ${origin}. Resume with that address to collect it.`;
    throw new ModelError('bad-endpoint', message, { model: pendingBatch.model, origin });
  }
  return runWithRetries(
    () => (batchId ? api.retrieve(batchId) : api.find(fileId, ANY_TIME)),
    session,
  ).catch(createMissingBatchHandler(context, pendingBatch));
}

/** Only the user can tell a batch that is gone from one under another account, which is paid for. */
function createMissingBatchHandler(
  { session }: BatchContext,
  { key, model, origin }: PendingBatch,
): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof ModelError) || error.cause !== 'bad-endpoint') throw error;
    const path = getPendingBatchPath(session.writer.directory, key);
    const message = `${origin} no longer shows a batch of this run, or its results. Resume with the key that submitted it, or delete ${path} to ask again.`;
    throw new ModelError('bad-key', message, { model, origin });
  };
}

/** Accounts have a limit on the tokens that may wait in batches. */
function isOverQueueLimit(batch: Batch | undefined): boolean {
  return batch?.errors?.data?.some(({ code }) => code === 'token_limit_exceeded') ?? false;
}

function countCalls(pendingBatches: PendingBatch[]): number {
  return pendingBatches.reduce((sum, { calls }) => sum + calls.length, 0);
}
