import type { RateLimitQuota } from '../models/model.ts';

export const RATE_LIMIT_TIMES = {
  /** Refusals of our fields come at once, so a first call that takes longer has been accepted. */
  firstCallTimeoutMs: 1000,
  /** Limits refill steadily, and their headers give the time until they are full. */
  maxQuotaWaitMs: 60_000,
};

/** When one model's next call may start, going by what its server has said. */
export class RateLimiter {
  private firstCallUntil: number | undefined;
  private pausedUntil = 0;
  private starts = 0;
  private allowance = { calls: Infinity, renews: 0 };

  /** On the clock of `performance.now`. */
  get rateLimitedUntil(): number {
    return Math.max(this.pausedUntil, this.allowance.calls < 1 ? this.allowance.renews : 0);
  }

  /** Concurrency is 1 until the first response, so a 401 or a rejected `n` fails one request only. */
  get nextStart(): number {
    return Math.max(this.firstCallUntil ?? 0, this.rateLimitedUntil);
  }

  /** Returns the call's sequence number. */
  recordStart(): number {
    const now = performance.now();
    this.firstCallUntil ??= now + RATE_LIMIT_TIMES.firstCallTimeoutMs;
    if (now >= this.allowance.renews && this.allowance.calls < 1) {
      // One request is sent to read the renewed quota.
      this.allowance.renews = now + RATE_LIMIT_TIMES.firstCallTimeoutMs;
    }
    this.allowance.calls--;
    return ++this.starts;
  }

  recordAnswer(call: number, allowance: RateLimitQuota | undefined, stillInFlight: number): void {
    this.firstCallUntil = 0;
    // The quota headers do not count calls that started later, even those that have completed.
    const uncounted = Math.max(stillInFlight, this.starts - call);
    this.allowance = {
      calls: (allowance?.calls ?? Infinity) - uncounted,
      renews:
        performance.now() + Math.min(allowance?.renewsInMs ?? 0, RATE_LIMIT_TIMES.maxQuotaWaitMs),
    };
  }

  /** A retry of the first call is not held up by it. */
  recordFailure(pauseMs = 0): void {
    if (this.firstCallUntil !== 0) this.firstCallUntil = undefined;
    this.pausedUntil = Math.max(this.pausedUntil, performance.now() + pauseMs);
  }
}

const DECREASE_FACTOR = 0.6;

/** One origin's concurrency limit, with additive increase and multiplicative decrease. */
export class ConcurrencyLimiter {
  inFlight = 0;
  /** The models that still have work for this endpoint. */
  users = 0;
  private limit: number;
  private lastDecrease = -Infinity;
  readonly ceiling: number;

  constructor(ceiling: number) {
    this.ceiling = ceiling;
    this.limit = ceiling;
  }

  /** Each model gets an equal share, so that a slow one cannot take every connection. */
  get share(): number {
    return Math.ceil(Math.floor(this.limit) / this.users);
  }

  hasCapacity(ownInFlight: number): boolean {
    return this.inFlight < Math.floor(this.limit) && ownInFlight < this.share;
  }

  recordSuccess(): void {
    this.limit = Math.min(this.ceiling, this.limit + 1 / this.limit);
  }

  /** Calls that started before the last decrease say nothing about the new limit. */
  recordOverload(callStarted: number): void {
    if (callStarted < this.lastDecrease) return;
    this.lastDecrease = performance.now();
    this.limit = Math.max(1, this.limit * DECREASE_FACTOR);
  }
}
