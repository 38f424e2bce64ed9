import QuickLRU from 'quick-lru';
import type { RawReply, Usage } from '../models/model.ts';
import type { CallRecord } from './records.ts';

/** Allows for the chat template, and for a system prompt of the server's own. */
export const TEMPLATE_TOKENS = 128;
/** No tokenizer averages more bytes than this to a token of prose. */
export const MAX_BYTES_PER_TOKEN = 16;
/** `usage` gives a call's total. Its longest reasoning is taken as up to this many times the mean. */
const MAX_TO_MEAN_RATIO = 4;
const MAX_CACHED_PROMPT_SIZES = 10_000;

/** What one model's journaled calls show about the size and the billing of its next ones. */
export class UsageHistory {
  replyCount = 0;
  /** A lower bound on the tokens of the longest reply so far, reasoning included. */
  maxReplyTokens = 0;
  /** An estimate of the longest reasoning so far. */
  maxReasoningTokens = 0;
  /** The largest token limit of the cost cap's that has cut a reply. */
  maxCutLimit = 0;
  /** The largest token limit that the server has accepted under a cost cap. */
  maxAcceptedLimit = 0;
  /** The largest mean reply that exceeded its token limit, which the server therefore ignores. */
  maxOverrunTokens = 0;
  /** The largest ratio of an amount billed to the listed price. */
  priceRatio = 1;
  /** Whether a call with `n` replies is billed for one prompt, not for `n`. */
  billsPromptOnce: boolean | undefined;
  /** Input tokens beyond `promptBytes` and `TEMPLATE_TOKENS`, as when a gateway adds its own prompt. */
  private extraInputTokens = 0;
  private readonly maxTextTokensByArm = new Map<string, number>();
  private readonly inputTokensByPrompt = new QuickLRU<string, number>({
    maxSize: MAX_CACHED_PROMPT_SIZES,
  });

  getMaxTextTokens(arm: string): number {
    return this.maxTextTokensByArm.get(arm) ?? 0;
  }

  /** An upper bound on the tokens of one copy of a prompt. A token covers at least one byte. */
  getMaxInputTokens(promptId: string, promptBytes: number): number {
    const known = this.inputTokensByPrompt.get(promptId);
    // A router may send the same prompt to hosts with different templates.
    if (known !== undefined) return Math.ceil(1.1 * known);
    return promptBytes + TEMPLATE_TOKENS + this.extraInputTokens;
  }

  add({ arm, prompt, replies, unusedReplies, usage, cost, listedCost, bound }: CallRecord): void {
    const all = unusedReplies ? [...replies, ...unusedReplies] : replies;
    if (all.length === 0) return;
    const sizes = all.map(estimateTextTokens);
    const meanTokens = (usage?.outputTokens ?? 0) / all.length;
    const reasoningTokens = getMinReasoningTokens(all, usage);
    const meanTextTokens = meanTokens - reasoningTokens;
    this.replyCount += all.length;
    this.maxTextTokensByArm.set(
      arm,
      Math.max(this.getMaxTextTokens(arm), meanTextTokens, ...sizes),
    );
    this.maxReplyTokens = Math.max(this.maxReplyTokens, usage ? meanTokens : Math.max(...sizes));
    this.maxReasoningTokens = Math.max(
      this.maxReasoningTokens,
      reasoningTokens * Math.min(all.length, MAX_TO_MEAN_RATIO),
    );
    if (listedCost) this.priceRatio = Math.max(this.priceRatio, cost! / listedCost);
    if (!bound) return;
    this.maxAcceptedLimit = Math.max(this.maxAcceptedLimit, bound.maxTokens);
    if (unusedReplies) this.maxCutLimit = Math.max(this.maxCutLimit, bound.maxTokens);
    if (meanTokens > bound.maxTokens) {
      this.maxOverrunTokens = Math.max(this.maxOverrunTokens, meanTokens);
    }
    // A filtered prompt is not billed, and shows nothing.
    if (usage?.inputTokens) this.addInput(prompt, bound.promptBytes, usage, all.length);
  }

  private addInput(promptId: string, bytes: number, { inputTokens }: Usage, n: number): void {
    if (n > 1) {
      const known = this.inputTokensByPrompt.get(promptId);
      if (known !== undefined) this.billsPromptOnce = inputTokens < 1.5 * known;
      else if (inputTokens / n < bytes / MAX_BYTES_PER_TOKEN) this.billsPromptOnce = true;
      else if (inputTokens > this.getMaxInputTokens(promptId, bytes)) this.billsPromptOnce = false;
      if (!this.billsPromptOnce) return;
    }
    const known = this.inputTokensByPrompt.get(promptId) ?? 0;
    this.inputTokensByPrompt.set(promptId, Math.max(known, inputTokens));
    if (inputTokens > bytes + TEMPLATE_TOKENS) {
      this.extraInputTokens = Math.max(this.extraInputTokens, inputTokens);
    }
  }
}

/** The mean output tokens of a reply that its text cannot account for, at a token for each byte. */
export function getMinReasoningTokens(replies: RawReply[], usage: Usage | undefined): number {
  const bytes = replies.reduce((sum, { text }) => sum + Buffer.byteLength(text) + 1, 0);
  return Math.max(0, (usage?.outputTokens ?? 0) - bytes) / replies.length;
}

/** A tokenizer would be too slow for each of a million replies. */
function estimateTextTokens({ text, refusal = '' }: RawReply): number {
  return Math.ceil(Buffer.byteLength(text + refusal) / 3) + 1;
}
