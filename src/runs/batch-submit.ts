import { randomUUID } from 'node:crypto';
import { ModelError } from '../models/errors.ts';
import { createRequestFields } from '../models/server/capabilities.ts';
import { BATCH_LIMITS, formatBatchLine } from '../models/server/batch-api.ts';
import { estimatePromptTokens } from '../models/tokens.ts';
import { getCallTarget, orderCalls, createRequest, type Call } from './calls.ts';
import { getSlotKey } from './slots.ts';
import { runWithRetries } from './retries.ts';
import {
  ANY_TIME,
  type BatchContext,
  savePendingBatch,
  type PendingBatch,
  type BatchCall,
} from './pending-batches.ts';

/** The calls of one batch, as they are gathered. */
class BatchDraft {
  readonly calls: BatchCall[] = [];
  readonly lines: Buffer<ArrayBuffer>[] = [];
  bytes = 0;
  reserved = 0;
}

/** Submits every open slot that is in no pending batch, and adds the new batches to `pending`. */
export async function submitBatches(context: BatchContext, pending: PendingBatch[]): Promise<void> {
  const { job, session, abilities, modelId } = context;
  let room = pending.reduce(
    (left, { calls }) => left - calls.length,
    context.queueLimit ?? Infinity,
  );
  let draft = new BatchDraft();
  for (const whole of generateUnsubmittedCalls(context, pending)) {
    if (room-- <= 0) break;
    const reservation = job.budget?.reserveInBatch(
      whole,
      pending.length + draft.calls.length === 0,
    );
    if (job.budget && !reservation) {
      session.isBudgetSpent = true;
      break;
    }
    const call = { ...whole, trials: whole.trials.slice(0, reservation?.replyCount) };
    const { messages } = call.prompt;
    const request = createRequest(call, session.seed, reservation?.bound.maxTokens);
    const sent = createRequestFields(modelId, request, abilities);
    let line = formatBatchLine(draft.calls.length, sent, messages);
    if (
      draft.calls.length === BATCH_LIMITS.calls ||
      draft.bytes + line.length > BATCH_LIMITS.bytes
    ) {
      pending.push(await sendBatch(context, draft, pending));
      draft = new BatchDraft();
      line = formatBatchLine(0, sent, messages);
    }
    session.writer.recordPrompt(call);
    const inputTokens = estimatePromptTokens(messages);
    draft.calls.push({ ...getCallTarget(call), sent, reservation, inputTokens });
    draft.lines.push(line);
    draft.bytes += line.length;
    draft.reserved += reservation?.cost ?? 0;
  }
  if (draft.calls.length > 0) pending.push(await sendBatch(context, draft, pending));
}

function* generateUnsubmittedCalls(
  { job, abilities }: BatchContext,
  pending: PendingBatch[],
): Generator<Call> {
  // Pending calls may settle whether replies are copies, or be probes themselves.
  if (pending.length === 0) yield* job.listProbes(Infinity);
  const awaited = new Set(
    pending
      .flatMap(({ calls }) => calls)
      .flatMap(({ arm, part, trials }) => trials.map((trial) => getSlotKey({ arm, trial, part }))),
  );
  const width = Math.min(job.width, abilities.repliesPerCall);
  for (const calls of [job.ready.generateCalls(), orderCalls(job.armStates, width)]) {
    for (const call of calls) {
      const { arm, part } = getCallTarget(call);
      const trials = call.trials.filter(
        (trial) => job.canAsk(call, trial) && !awaited.has(getSlotKey({ arm, trial, part })),
      );
      if (trials.length > 0) yield { ...call, trials };
    }
  }
}

/** The PendingBatch is saved before the one step that costs money, so a crash cannot lead to a second. */
async function sendBatch(
  context: BatchContext,
  { calls, lines, reserved }: BatchDraft,
  earlier: PendingBatch[],
): Promise<PendingBatch> {
  const { job, session, api, abilities, queueLimit } = context;
  const { directory } = session.writer;
  const key = randomUUID();
  const file = new Blob(lines);
  const fileId = await runWithRetries(() => api.upload(key, file), session).catch(
    throwMissingApiError,
  );
  const pendingBatch: PendingBatch = {
    key,
    model: job.model,
    origin: api.connection.endpoint.origin,
    created: new Date().toISOString(),
    sequence: Math.max(0, ...earlier.map(({ sequence = 0 }) => sequence)) + 1,
    reserved,
    abilities,
    queueLimit,
    maxTokenLimit: job.budget?.maxTokenLimit,
    fileId,
    calls,
  };
  session.writer.write(() => savePendingBatch(directory, pendingBatch));
  const batch = await runWithRetries(async (failures) => {
    // A try that seemed to fail may have gone through.
    const made = failures > 0 ? await api.find(fileId, ANY_TIME) : undefined;
    return made ?? api.create(fileId, key);
  }, session);
  pendingBatch.batchId = batch.id;
  session.writer.write(() => savePendingBatch(directory, pendingBatch));
  return pendingBatch;
}

function throwMissingApiError(error: unknown): never {
  if (!(error instanceof ModelError) || error.cause !== 'bad-endpoint') throw error;
  const message = `${error.details.origin} has no Batch API at that address. Run live instead.`;
  throw new ModelError('bad-endpoint', message, error.details);
}
