import { setTimeout as sleep } from 'node:timers/promises';
import { ModelError } from '../models/errors.ts';

const MAX_RETRIES = 8;
/** A server that has never taken a connection is not running, and the user should hear so soon. */
const RETRIES_IF_NEVER_REACHED = 3;
const MAX_BACKOFF_FACTOR = 32;
/** A longer wait is a daily quota. The run stops, to be resumed. */
const MAX_RETRY_AFTER_MS = 15 * 60_000;

export const FIRST_BACKOFF_MS = 250;

/** How long to wait after a call's `failures`-th transient error, or undefined to abandon the call. */
export function getRetryDelayMs(
  { cause, details }: ModelError,
  failures: number,
  hasAnswered: boolean,
  firstBackoffMs: number,
): number | undefined {
  const { retryAfterMs = 0 } = details;
  const most = cause === 'unreachable' && !hasAnswered ? RETRIES_IF_NEVER_REACHED : MAX_RETRIES;
  if (failures > most || retryAfterMs > MAX_RETRY_AFTER_MS) return undefined;
  // Most rate limits are by the minute, so the tries after one must span more than that.
  const steps =
    cause === 'rate-limited' && details.retryAfterMs === undefined
      ? 2 ** failures
      : Math.min(2 ** (failures - 1), MAX_BACKOFF_FACTOR);
  const backoff = firstBackoffMs * steps;
  // Spread out, so that calls which failed together do not return together.
  return Math.max(retryAfterMs, backoff * (1 - Math.random() / 4));
}

/**
 * For a step that blocks all others. A retry library does not fit: the scheduler needs the same
 * delays without a loop, to regroup a failed call's slots and to share `Retry-After` between calls.
 */
export async function runWithRetries<Result>(
  step: (failures: number) => Promise<Result>,
  { backoffMs, signal }: { backoffMs: number; signal: AbortSignal },
): Promise<Result> {
  for (let failures = 0; ;) {
    try {
      return await step(failures);
    } catch (error) {
      if (!(error instanceof ModelError) || error.isFinal) throw error;
      const delay = getRetryDelayMs(error, ++failures, false, backoffMs);
      if (delay === undefined) throw error;
      await sleep(delay, undefined, { signal });
    }
  }
}
