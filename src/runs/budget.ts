/** The cost cap. Every call has a token limit, and the most that it can cost is reserved first. */
import type { ModelError } from '../models/errors.ts';
import type { Completion, RawReply, Usage } from '../models/model.ts';
import { BATCH_DISCOUNT, type Pricing } from '../models/prices.ts';
import { getSchemaBytes } from '../models/response-format.ts';
import { getSentTokenLimit } from '../models/server/token-limit.ts';
import { getPromptBytes } from '../models/tokens.ts';
import type { Call } from './calls.ts';
import type { CallBound } from './records.ts';
import { getLikelyReasoningTokens, guessTextTokens } from './reply-size.ts';
import type { UsageHistory } from './usage-history.ts';

/** A token limit is this many times the longest reply so far, or the last limit that cut one. */
const LIMIT_FACTOR = { preferred: 4, tight: 2 };
/** Lower bounds on a token limit. OpenAI rejects very small ones. */
const MIN_TOKEN_LIMIT = { absolute: 16, measured: 64, unmeasured: 256, batch: 4096 };
const REPLIES_TO_MEASURE = 100;
/** A reply that this limit cuts counts as truncated. */
const MAX_TOKEN_LIMIT = 131_072;
/** Replies in flight for each one received, so that few are sent under a limit that is too low. */
const SLOW_START_FACTOR = 4;
/** Live calls reserve at most this share of what is left, since a cancelled call is charged in full. */
const MAX_SHARE_IN_FLIGHT = { concurrent: 0.25, single: 0.5 };
/** Above this share of cut replies, the rest would be a sample of short replies only. */
const MAX_CUT_SHARE = 0.02;

export interface Reservation {
  bound: CallBound;
  replyCount: number;
  /** US dollars. */
  cost: number;
  /** `maxTokens` is below the arm's own limit and the model's, so a larger one can be tried. */
  canRaiseLimit: boolean;
  /** The arm sets `maxTokens`. */
  hasArmLimit: boolean;
}

/** What is left of the cap, shared by all models. In US dollars. */
export class Budget {
  /** Less pending batches, but not less live calls in flight. */
  unspent: number;
  readonly inFlight = new Set<Reservation>();

  constructor(unspent: number) {
    this.unspent = unspent;
  }

  get inFlightCost(): number {
    return [...this.inFlight].reduce((sum, { cost }) => sum + cost, 0);
  }
}

/** Sizes one model's calls so that they fit the budget. */
export class ModelBudget {
  /** The largest token limit that the server is not known to reject. */
  maxTokenLimit = MAX_TOKEN_LIMIT;
  readonly shared: Budget;
  private repliesInFlight = 0;
  private repliesSinceCut = 0;
  private readonly pricing: Pricing;
  private readonly history: UsageHistory;

  constructor(shared: Budget, pricing: Pricing, history: UsageHistory) {
    this.shared = shared;
    this.pricing = pricing;
    this.history = history;
  }

  /** For as many of a live call's replies as fit. `wait` means that a call in flight may make room. */
  reserve(call: Call): Reservation | 'wait' | 'spent' {
    const { shared } = this;
    const window = Math.max(1, SLOW_START_FACTOR * this.repliesSinceCut);
    const replyCount = Math.min(call.trials.length, window);
    if (this.repliesInFlight + replyCount > window) return 'wait';
    const target = shared.unspent * MAX_SHARE_IN_FLIGHT.concurrent - shared.inFlightCost;
    const reservation = this.fit(call, replyCount, false, target, shared.inFlight.size === 0);
    if (!reservation) return shared.inFlight.size > 0 ? 'wait' : 'spent';
    shared.inFlight.add(reservation);
    this.repliesInFlight += reservation.replyCount;
    return reservation;
  }

  /** Ends a reservation of `reserve`. `usedReplyCount` is undefined if the call failed. */
  settle(reservation: Reservation, cost: number, usedReplyCount?: number): void {
    this.shared.inFlight.delete(reservation);
    this.shared.unspent -= cost;
    this.repliesInFlight -= reservation.replyCount;
    if (usedReplyCount === 0) this.repliesSinceCut = 0;
    else this.repliesSinceCut += usedReplyCount ?? 0;
  }

  /** Charged at once. Only the first call of a batch is made smaller to fit. */
  reserveInBatch(call: Call, isFirst: boolean): Reservation | undefined {
    const reservation = this.fit(call, call.trials.length, true, this.shared.unspent, isFirst);
    this.shared.unspent -= reservation?.cost ?? 0;
    return reservation;
  }

  /** Lowers `maxTokenLimit` if the error may be about a raised limit. True if a retry would differ. */
  handleRejection(reservation: Reservation, { cause, message }: ModelError): boolean {
    const { maxTokens } = reservation.bound;
    const accepted = this.history.maxAcceptedLimit;
    const isRejection = ['bad-setting', 'bad-request', 'server-fault'].includes(cause);
    if (!isRejection || !/token|context/i.test(message)) return false;
    if (reservation.hasArmLimit || accepted === 0 || maxTokens <= accepted) return false;
    this.maxTokenLimit = Math.min(this.maxTokenLimit, Math.max(accepted, maxTokens >> 1));
    return true;
  }

  /** A reservation within `target` or, if it `mayShrink` to its smallest, within all that is left. */
  private fit(
    call: Call,
    replyCount: number,
    isBatch: boolean,
    target: number,
    mayShrink: boolean,
  ): Reservation | undefined {
    const { history } = this;
    const armLimit = call.armState.planned.arm.settings.maxTokens;
    const ceiling = armLimit ?? this.maxTokenLimit;
    const promptBytes =
      getPromptBytes(call.prompt.messages) + getSchemaBytes(call.armState.planned.arm.settings);
    const inputTokens = history.getMaxInputTokens(call.promptId, promptBytes);
    const limits = this.getTokenLimits(call, isBatch);
    let maxTokens = Math.min(ceiling, limits.preferred);
    const getCost = (): number => {
      const usage = {
        inputTokens: inputTokens * (history.billsPromptOnce ? 1 : replyCount),
        outputTokens: Math.ceil(replyCount * Math.max(maxTokens, 2 * history.maxOverrunTokens)),
      };
      return this.pricing(usage, true) * history.priceRatio * (isBatch ? BATCH_DISCOUNT : 1);
    };
    // The limit is lowered before the call is split, since each further call pays for the prompt.
    if (getCost() > target) maxTokens = Math.min(maxTokens, limits.tight);
    if (mayShrink) {
      const longest = Math.max(history.maxReplyTokens, history.maxCutLimit);
      const minTokens = Math.max(MIN_TOKEN_LIMIT.absolute, Math.ceil(1.25 * longest));
      const maxCost = this.shared.unspent * (isBatch ? 1 : MAX_SHARE_IN_FLIGHT.single);
      while (getCost() > maxCost && replyCount > 1) replyCount = Math.floor(0.9 * replyCount);
      // A limit below the tight one cuts many replies, so it is the last resort.
      while (getCost() > this.shared.unspent && maxTokens > minTokens) {
        maxTokens = Math.max(minTokens, maxTokens >> 1);
      }
    }
    const cost = getCost();
    if (cost > (mayShrink ? this.shared.unspent : target)) return undefined;
    return {
      replyCount,
      cost,
      bound: { promptBytes, maxTokens },
      canRaiseLimit: maxTokens < ceiling,
      hasArmLimit: armLimit !== undefined,
    };
  }

  private getTokenLimits(
    { armState, prompt }: Call,
    isBatch: boolean,
  ): { preferred: number; tight: number } {
    const { arm } = armState.planned;
    const { history } = this;
    const text = Math.max(
      history.getMaxTextTokens(arm.id),
      guessTextTokens(arm, prompt.asks.length).likely,
    );
    const isUnmeasured = history.replyCount === 0;
    const reasoning = isUnmeasured
      ? getLikelyReasoningTokens(arm.settings.reasoningEffort ?? 'none')
      : history.maxReasoningTokens;
    const isMeasured = history.replyCount >= REPLIES_TO_MEASURE;
    // A batch holds its reservations for up to a day, so a loose limit leaves most of the cap idle.
    if (isBatch && isMeasured) {
      const longest = Math.max(text, history.maxReplyTokens, history.maxCutLimit);
      const limit = Math.ceil(Math.max(MIN_TOKEN_LIMIT.absolute, 2 * longest, text + reasoning));
      return { preferred: limit, tight: limit };
    }
    // A batch has no slow start, and a limit that is too low costs another day.
    const mayReason = isUnmeasured || reasoning > MIN_TOKEN_LIMIT.absolute;
    const longest = Math.max(text + reasoning, history.maxCutLimit);
    const preferred = Math.max(
      Math.ceil(LIMIT_FACTOR.preferred * longest),
      MIN_TOKEN_LIMIT[isMeasured ? 'measured' : 'unmeasured'],
      isBatch && mayReason ? MIN_TOKEN_LIMIT.batch : 0,
    );
    const tight = Math.max(MIN_TOKEN_LIMIT.absolute, Math.ceil(LIMIT_FACTOR.tight * longest));
    return { preferred, tight: isUnmeasured || isBatch ? preferred : tight };
  }
}

/** The replies that the cap's token limit cut, as opposed to the arm's or the server's own limit. */
export function findCutReplies(
  { replies, usage, sent }: Completion,
  reservation: Reservation | undefined,
): RawReply[] {
  if (!reservation?.canRaiseLimit) return [];
  const { maxTokens } = reservation.bound;
  // The model lowers a limit that does not fit its context.
  if ((getSentTokenLimit(sent) ?? maxTokens) < maxTokens) return [];
  const cut = replies.filter(({ finish }) => finish === 'length');
  // Half, since some servers count the limit in other tokens than they bill.
  // No input is billed where the server rejected the limit as too small.
  const isLimitReached = !usage?.inputTokens || usage.outputTokens >= maxTokens / 2;
  return isLimitReached ? cut : [];
}

/** Whether replies that were sent together must all be asked again, since too many were cut. */
export function isCensored(cutCount: number, replyCount: number): boolean {
  return cutCount > MAX_CUT_SHARE * replyCount;
}

/** A call's `cost` and `listedCost`, as the journal stores them. `estimate` stands in for its usage. */
export function priceCall(
  { usage }: Completion,
  pricing: Pricing | undefined,
  reservation: Reservation | undefined,
  estimate: () => Usage,
  discount = 1,
): { cost?: number; listedCost?: number } {
  const listed = pricing && pricing(usage ?? estimate()) * discount;
  if (usage?.billedCost !== undefined) return { cost: usage.billedCost, listedCost: listed };
  // Without `usage`, hidden reasoning may have taken the whole token limit.
  return { cost: !usage && reservation ? Math.max(reservation.cost, listed!) : listed };
}
