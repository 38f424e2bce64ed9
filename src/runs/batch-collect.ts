import type { Batch } from 'openai/resources/batches';
import type { Completion, Usage } from '../models/model.ts';
import { BATCH_DISCOUNT } from '../models/prices.ts';
import { updateCapabilitiesFromError } from '../models/server/capabilities.ts';
import type { BatchResult } from '../models/server/batch-api.ts';
import { createCompletionFromError, readCompletion } from '../models/server/chat-reply.ts';
import { ServerError } from '../models/server/server-errors.ts';
import { estimateUsage } from '../models/tokens.ts';
import { findCutReplies, isCensored, priceCall } from './budget.ts';
import { runWithRetries } from './retries.ts';
import type { BatchContext, PendingBatch, BatchCall } from './pending-batches.ts';

/**
 * Journals the results of a batch that has ended. It is safe to repeat after a crash. Returns the
 * error, if any, that resubmitting the same calls would repeat.
 */
export async function collectBatch(
  context: BatchContext,
  pendingBatch: PendingBatch,
  batch: Batch,
): Promise<ServerError | undefined> {
  const { api, session, abilities, job } = context;
  // The day that the model answered matters to the report, and the day of collection does not.
  const ended = batch.completed_at ?? batch.expired_at ?? batch.cancelled_at;
  const time = ended ? new Date(ended * 1000) : new Date();
  let version = context.modelId;
  let hasProgress = false;
  let failure: ServerError | undefined;
  const censoredArms = await findCensoredArms(context, pendingBatch, batch);

  const visit = (result: BatchResult): void => {
    const call = pendingBatch.calls[Number(result.custom_id)];
    if (!call) return;
    const outcome = readResult(context, call, result, version);
    if (!(outcome instanceof ServerError)) {
      hasProgress = true;
      version = outcome.version;
      const id = `${pendingBatch.key}/${result.custom_id}`;
      recordResult(context, call, outcome, { id, time, isCensored: censoredArms.has(call.arm) });
    } else if (call.reservation && job.budget?.handleRejection(call.reservation, outcome)) {
      hasProgress = true;
    } else if (
      outcome.mayBlameField &&
      updateCapabilitiesFromError(abilities, call.sent, outcome.response)
    ) {
      hasProgress = true;
    } else if (!failure?.isFinal) failure = outcome;
  };
  for (const fileId of [batch.output_file_id, batch.error_file_id]) {
    if (fileId) await runWithRetries(() => api.readResults(fileId, visit), session);
  }
  session.writer.flush();

  if (failure?.isFinal) return failure;
  if (hasProgress || batch.status === 'expired') return undefined;
  if (failure?.isRejection && pendingBatch.calls.some(({ sent }) => sent.n)) {
    // The server did not say why, and `n` is the usual reason.
    abilities.repliesPerCall = 1;
    return undefined;
  }
  return (
    failure ??
    api.connection.createServerError(400, batch.errors?.data?.[0] ?? `batch ${batch.status}`)
  );
}

function readResult(
  { api: { connection }, abilities }: BatchContext,
  { sent }: BatchCall,
  { response, error }: BatchResult,
  lastVersion: string,
): Completion | ServerError {
  if (response?.status_code !== 200) {
    const refusal = connection.createServerError(
      response?.status_code ?? 500,
      response?.body ?? error,
    );
    return createCompletionFromError(refusal.response, sent, lastVersion) ?? refusal;
  }
  try {
    return readCompletion(response.body, sent, abilities, connection);
  } catch (thrown) {
    if (thrown instanceof ServerError) return thrown;
    throw thrown;
  }
}

/** A batch's calls are all sent under one token limit, so an arm's results are judged together. */
async function findCensoredArms(
  context: BatchContext,
  { calls }: PendingBatch,
  { output_file_id: fileId }: Batch,
): Promise<Set<string>> {
  if (!fileId || !calls.some(({ reservation }) => reservation?.canRaiseLimit)) return new Set();
  return runWithRetries(async () => {
    const counts = new Map<string, { cut: number; all: number }>();
    await context.api.readResults(fileId, (result) => {
      const call = calls[Number(result.custom_id)];
      const outcome = call && readResult(context, call, result, context.modelId);
      if (!call || !outcome || outcome instanceof ServerError) return;
      const { cut = 0, all = 0 } = counts.get(call.arm) ?? {};
      counts.set(call.arm, {
        cut: cut + findCutReplies(outcome, call.reservation).length,
        all: all + outcome.replies.length,
      });
    });
    return new Set([...counts].flatMap(([arm, { cut, all }]) => (isCensored(cut, all) ? arm : [])));
  }, context.session);
}

function recordResult(
  { job, session: { writer } }: BatchContext,
  call: BatchCall,
  completion: Completion,
  { id, time, isCensored }: { id: string; time: Date; isCensored: boolean },
): void {
  const { reservation, attempts } = call;
  const currentAttempts = writer.state.getAnswers(call.arm).attemptsAt(call.trials[0]!, call.part);
  if (writer.collectedBatchCalls.has(id) || (attempts ?? currentAttempts) !== currentAttempts)
    return;
  const estimate = (): Usage => estimateUsage(call.inputTokens, completion.replies);
  const price = priceCall(completion, job.pricing, reservation, estimate, BATCH_DISCOUNT);
  writer.recordCall(call, completion, {
    ...price,
    time,
    unusedReplies: isCensored ? completion.replies : findCutReplies(completion, reservation),
    server: job.server,
    bound: reservation?.bound,
    batchCall: id,
  });
  writer.collectedBatchCalls.add(id);
  if (job.budget) job.budget.shared.unspent -= price.cost!;
}
