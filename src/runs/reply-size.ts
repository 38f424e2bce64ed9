/** Guesses at the tokens of one reply, before any has been received. */
import { guessRecordTokens } from '../models/records.ts';
import type { Arm } from './plan.ts';

export interface Range {
  low: number;
  high: number;
}

export interface Guess extends Range {
  likely: number;
}

/** From a bare answer to one that repeats its label or adds a sentence. */
const SINGLE_ANSWER: Guess = { low: 2, likely: 3, high: 40 };
const FORM_LINE: Guess = { low: 4, likely: 5, high: 25 };
const SPOKEN_FORM_LINE: Guess = { low: 6, likely: 35, high: 120 };
const FREE_TEXT: Guess = { low: 10, likely: 80, high: 300 };

/** By `reasoningEffort`. */
const REASONING_TOKENS = new Map([
  ['none', { likely: 0, high: 0 }],
  ['minimal', { likely: 30, high: 100 }],
  ['low', { likely: 150, high: 500 }],
  ['high', { likely: 1500, high: 4000 }],
  ['xhigh', { likely: 4000, high: 16_000 }],
  ['max', { likely: 8000, high: 32_000 }],
]);
const DEFAULT_REASONING_TOKENS = { likely: 400, high: 1000 };

/** Model families that reason unless told not to. Only the likely figure depends on this list. */
const REASONS_BY_DEFAULT =
  /\b(o\d|gpt-([5-9]|oss)|gemini-(2\.5|[3-9])|grok-[4-9]|r1|qwq|qwen3)|reason|think/i;

export function isReasoningDefault(model: string): boolean {
  return REASONS_BY_DEFAULT.test(model);
}

export function getLikelyReasoningTokens(effort: string): number {
  return (REASONING_TOKENS.get(effort) ?? DEFAULT_REASONING_TOKENS).likely;
}

/** The tokens that one reply is billed for, reasoning included. */
export function guessReplyTokens(arm: Arm, questionCount: number): Guess {
  const { reasoningEffort, maxTokens = Infinity } = arm.settings;
  const text = guessTextTokens(arm, questionCount);
  const reasoning = REASONING_TOKENS.get(reasoningEffort ?? '') ?? DEFAULT_REASONING_TOKENS;
  const isLikelyToReason = reasoningEffort !== undefined || isReasoningDefault(arm.model);
  return {
    low: Math.min(text.low, maxTokens),
    likely: Math.min(text.likely + (isLikelyToReason ? reasoning.likely : 0), maxTokens),
    high: Math.min(text.high + reasoning.high, maxTokens),
  };
}

export function guessTextTokens({ style, isJudged, records }: Arm, questionCount: number): Guess {
  if (records) return guessRecordTokens(records);
  if (style === 'text' && (!isJudged || questionCount === 1)) return FREE_TEXT;
  if (questionCount === 1) return SINGLE_ANSWER;
  const { low, likely, high } = style === 'text' ? SPOKEN_FORM_LINE : FORM_LINE;
  return { low: low * questionCount, likely: likely * questionCount, high: high * questionCount };
}
