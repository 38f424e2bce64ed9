export const TIMEOUTS = {
  /** No latency is known before the first response, and the server may be loading its model. */
  firstReplyMs: 600_000,
  replyMs: 120_000,
  latencyMultiplier: 8,
  /** Between chunks of a body. Generation has usually ended when the headers arrive. */
  silenceMs: 15_000,
  maxTimeoutMs: 3_600_000,
};

export interface RequestTimer {
  /** Aborts with the caller's signal, or on a timeout. */
  signal: AbortSignal;
  resetIdleTimer(): void;
  recordLatency(): void;
  clear(): void;
}

/**
 * Timeouts for one server. An aborted call may still be billed, so they scale with the highest
 * latency so far, and double after each expiry.
 */
export class AdaptiveTimeout {
  private maxLatencyMs: number | undefined;
  private factor = 1;

  startTimer(caller: AbortSignal): RequestTimer {
    caller.throwIfAborted();
    const controller = new AbortController();
    const started = performance.now();
    const { factor } = this;
    const abort = (): void => controller.abort();
    const handleTimeout = (): void => {
      this.factor = Math.max(this.factor, 2 * factor);
      abort();
    };
    const scheduleTimeout = (ms: number): NodeJS.Timeout =>
      setTimeout(handleTimeout, Math.min(ms * factor, TIMEOUTS.maxTimeoutMs));
    let handle = scheduleTimeout(
      this.maxLatencyMs === undefined
        ? TIMEOUTS.firstReplyMs
        : Math.max(TIMEOUTS.replyMs, TIMEOUTS.latencyMultiplier * this.maxLatencyMs),
    );
    caller.addEventListener('abort', abort);
    return {
      signal: controller.signal,
      resetIdleTimer: () => {
        clearTimeout(handle);
        handle = scheduleTimeout(TIMEOUTS.silenceMs);
      },
      recordLatency: () => {
        this.maxLatencyMs = Math.max(this.maxLatencyMs ?? 0, performance.now() - started);
      },
      clear: () => {
        clearTimeout(handle);
        caller.removeEventListener('abort', abort);
      },
    };
  }
}
