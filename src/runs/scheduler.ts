import { setImmediate as nextTurn } from 'node:timers/promises';
import { ModelError } from '../models/errors.ts';
import type { Completion, Model } from '../models/model.ts';
import { ServerError } from '../models/server/server-errors.ts';
import { estimateUsage, estimatePromptTokens } from '../models/tokens.ts';
import { findCutReplies, isCensored, priceCall, type Reservation } from './budget.ts';
import { getCallTarget, createRequest } from './calls.ts';
import type { Job } from './job.ts';
import { getRetryDelayMs } from './retries.ts';
import type { Session } from './session.ts';
import { RequestQueue, type QueuedCall } from './request-queue.ts';
import { getMinReasoningTokens } from './usage-history.ts';
import { RateLimiter, type ConcurrencyLimiter } from './rate-limits.ts';

/** A broken reply, or a gateway's failure, can follow a request that the model has served. */
const MAYBE_BILLED_STATUSES = [200, 408, 502, 504, 524];
/** Under a cost cap, the cost of the whole run is projected from the call with this number. */
const CALL_TO_PROJECT_FROM = 2;
const MAX_BUSY_MS = 8;

/** Requests all open slots of one model. Schedulers for one origin share a ConcurrencyLimiter. */
export class ModelScheduler {
  private readonly queue: RequestQueue;
  private readonly rateLimiter = new RateLimiter();
  /** Failed calls that are waiting for their next try, with its time. */
  private readonly retryTimes = new Map<QueuedCall, number>();
  private inFlight = 0;
  private answered = 0;
  private answeredBeforePass = 0;
  private lastError: ModelError | undefined;
  private isHalted = false;
  private readonly job: Job;
  private readonly model: Model;
  private readonly concurrencyLimiter: ConcurrencyLimiter;
  private readonly session: Session;

  constructor(job: Job, model: Model, concurrencyLimiter: ConcurrencyLimiter, session: Session) {
    this.job = job;
    this.model = model;
    this.concurrencyLimiter = concurrencyLimiter;
    this.session = session;
    this.queue = new RequestQueue(job);
  }

  /** Resolves when no call of its own is in flight and no more can be made. It can be run again. */
  async run(): Promise<void> {
    this.concurrencyLimiter.users++;
    // A resumed run may have nothing but withheld replies.
    this.queue.addProbes();
    try {
      for (;;) {
        const wakeAt = this.startCalls();
        if (wakeAt === undefined && this.inFlight === 0) return;
        await this.session.waitForChange(wakeAt);
      }
    } finally {
      this.concurrencyLimiter.users--;
      this.job.wait = undefined;
      this.session.notifyChange();
    }
  }

  /** Starts every call that may start. Returns the time to check again, or undefined if none is left. */
  private startCalls(): number | undefined {
    const { job, session, queue } = this;
    while (!this.isHalted && !session.isStopping) {
      const nextRetry = this.requeueDueRetries();
      this.updateWait(nextRetry);
      // Before `peek`, since a reply in flight may make a slot ready that should go next.
      if (this.inFlight > 0 && !this.concurrencyLimiter.hasCapacity(this.inFlight)) return Infinity;
      // New calls are held back while too many are waiting for a retry.
      const mayBeNew =
        this.retryTimes.size < (this.answered ? Math.max(this.concurrencyLimiter.share, 2) : 2);
      const task = queue.peek(Math.min(job.width, this.model.repliesPerCall), mayBeNew);
      if (!task) {
        if (this.inFlight > 0 || this.retryTimes.size > 0) return nextRetry;
        if (this.answered === this.answeredBeforePass) {
          if (this.lastError && job.hasAskableSlots()) session.recordModelError(this.lastError);
          return undefined;
        }
        this.answeredBeforePass = this.answered;
        queue.startPass();
        queue.addProbes();
        continue;
      }
      if (this.rateLimiter.nextStart > performance.now()) return this.rateLimiter.nextStart;
      if (!this.concurrencyLimiter.hasCapacity(this.inFlight)) return Infinity;
      const reservation = job.budget?.reserve(task);
      if (reservation === 'wait') return Infinity;
      if (reservation === 'spent') {
        session.isBudgetSpent = true;
        return undefined;
      }
      queue.take();
      void this.sendCall(task, reservation);
    }
    return undefined;
  }

  private async sendCall(task: QueuedCall, reservation: Reservation | undefined): Promise<void> {
    const { session, job, concurrencyLimiter } = this;
    const { writer } = session;
    const asked = { ...task, trials: task.trials.slice(0, reservation?.replyCount) };
    const started = performance.now();
    let reservationId: number | undefined;
    let outcome: { cost: number; usedReplyCount?: number } = { cost: reservation?.cost ?? 0 };
    this.inFlight++;
    concurrencyLimiter.inFlight++;
    const number = this.rateLimiter.recordStart();
    try {
      writer.recordPrompt(task);
      reservationId = reservation && writer.recordReservation(reservation.cost);
      const request = createRequest(asked, session.seed, reservation?.bound.maxTokens);
      const completion = await this.model
        .complete(request, session.signal)
        .catch((error: unknown) => {
          if (reservationId !== undefined && !mayBeBilled(error)) {
            writer.append({ type: 'release', id: reservationId });
            outcome = { cost: 0 };
          }
          throw error;
        });
      await yieldIfBusy();
      outcome = this.recordCompletion(asked, completion, reservation, reservationId);
      this.answered++;
      this.rateLimiter.recordAnswer(number, completion.allowance, this.inFlight - 1);
      concurrencyLimiter.recordSuccess();
      this.queue.recordAnswer(task);
      if (writer.state.copies.isStale) session.isStopping = true;
    } catch (error) {
      if (!(error instanceof ModelError)) session.stop(error);
      else if (reservation && job.budget!.handleRejection(reservation, error)) {
        this.queue.requeue(task);
      } else if (error.isFinal) session.stop(error);
      else this.handleFailure(task, error, started);
    } finally {
      this.inFlight--;
      concurrencyLimiter.inFlight--;
      if (reservation) job.budget!.settle(reservation, outcome.cost, outcome.usedReplyCount);
      session.notifyChange();
    }
  }

  private recordCompletion(
    task: QueuedCall,
    completion: Completion,
    reservation: Reservation | undefined,
    reservationId: number | undefined,
  ): { cost: number; usedReplyCount: number } {
    const { job } = this;
    const { replies } = completion;
    const cut = findCutReplies(completion, reservation);
    const unusedReplies = isCensored(cut.length, replies.length) ? replies : cut;
    const price = priceCall(completion, job.pricing, reservation, () =>
      estimateUsage(estimatePromptTokens(task.prompt.messages), replies),
    );
    this.session.writer.recordCall(getCallTarget(task), completion, {
      ...price,
      unusedReplies,
      server: job.server,
      bound: reservation?.bound,
      reservation: reservationId,
    });
    const cost = price.cost ?? 0;
    if (job.budget && this.answered + 1 === CALL_TO_PROJECT_FROM) {
      const { done, total } = job.countSlots();
      // Reasoning only: later calls share their prompt among more replies, and text differs by arm.
      const outputCost = completion.usage
        ? job.pricing!({
            inputTokens: 0,
            outputTokens: Math.ceil(
              getMinReasoningTokens(replies, completion.usage) * replies.length,
            ),
          })
        : cost;
      job.isNearCap ||= ((total - done) * outputCost) / replies.length > job.budget.shared.unspent;
    }
    return { cost, usedReplyCount: replies.length - unusedReplies.length };
  }

  private handleFailure(task: QueuedCall, error: ModelError, started: number): void {
    task.failures++;
    task.answeredBefore ??= this.answered;
    this.lastError = error;
    if (error.isOverload) this.concurrencyLimiter.recordOverload(started);
    const delay = getRetryDelayMs(error, task.failures, this.answered > 0, this.session.backoffMs);
    if (delay !== undefined) {
      this.rateLimiter.recordFailure(error.details.retryAfterMs);
      // One call is enough to keep trying a prompt that fails, and leaves room for the others.
      const isRedundant =
        this.queue.deferIfFailing(task) &&
        [...this.retryTimes.keys()].some(({ promptId }) => promptId === task.promptId);
      if (isRedundant) this.queue.release(task);
      else this.retryTimes.set(task, performance.now() + delay);
      return;
    }
    // If other calls succeeded since its first failure, the next pass retries these slots.
    this.queue.release(task);
    if (task.answeredBefore < this.answered) return;
    this.isHalted = true;
    this.session.recordModelError(error);
  }

  /** Returns the time of the next retry that is not yet due. */
  private requeueDueRetries(): number {
    let next = Infinity;
    for (const [task, time] of this.retryTimes) {
      if (time > performance.now()) next = Math.min(next, time);
      else {
        this.retryTimes.delete(task);
        this.queue.requeue(task);
      }
    }
    return next;
  }

  private updateWait(nextRetry: number): void {
    const now = performance.now();
    const limitedUntil = this.rateLimiter.rateLimitedUntil;
    if (limitedUntil > now) {
      this.job.wait = { reason: 'rate-limit', until: limitedUntil };
    } else if (nextRetry < Infinity) {
      const reason = this.lastError?.cause === 'rate-limited' ? 'rate-limit' : 'retry';
      this.job.wait = {
        reason,
        until: nextRetry,
        fault: this.lastError?.details.fault ?? this.lastError?.message,
      };
    } else this.job.wait = undefined;
  }
}

/** Anything but a ModelError is a cancellation, which the server may not have noticed. */
function mayBeBilled(error: unknown): boolean {
  if (!(error instanceof ModelError) || error.details.mayBeBilled) return true;
  return (
    error instanceof ServerError &&
    !error.isFinal &&
    MAYBE_BILLED_STATUSES.includes(error.response.status)
  );
}

/** When work began in this turn of the event loop. One for the process, as the loop is. */
let began: number | undefined;

/**
 * Waits for a turn of the event loop that has time left. A fast server always has a reply ready on
 * every socket, and taking them all in one turn would freeze whatever shares the thread.
 */
export async function yieldIfBusy(): Promise<void> {
  while (began !== undefined && performance.now() - began > MAX_BUSY_MS) await nextTurn();
  if (began !== undefined) return;
  began = performance.now();
  void nextTurn().then(() => (began = undefined));
}
