import { isRecord } from '../../input/json.ts';
import type { Completion, RawReply, Usage } from '../model.ts';
import {
  updateCapabilitiesFromReply,
  type ServerCapabilities,
  type RequestFields,
} from './capabilities.ts';
import type { Connection } from './connection.ts';
import type { ApiErrorResponse } from './server-errors.ts';
import { isTokenLimitReached, isTokenLimitTooSmall } from './token-limit.ts';

/** OpenAI's mark for a token that is not among the likeliest. */
const UNLISTED_LOGPROB = -9999;
const FINISHES = new Map<string, RawReply['finish']>([
  ['length', 'length'],
  ['max_tokens', 'length'],
  ['model_length', 'length'],
  ['content_filter', 'filtered'],
  ['refusal', 'filtered'],
]);
const NO_USAGE: Usage = { inputTokens: 0, outputTokens: 0 };

type Json = Record<string, unknown>;

/** Parses the body of a 200 and updates `capabilities`. Throws a ModelError if it has no reply. */
export function readCompletion(
  body: unknown,
  sent: RequestFields,
  capabilities: ServerCapabilities,
  connection: Connection,
): Completion {
  const { choices: listed, model, usage: reported } = asRecord(body);
  const choices = asRecords(listed);
  const replies = choices.filter(isReply).map((choice) => readChoice(choice, connection.redactKey));
  if (replies.length === 0) {
    const failed = choices.find(({ error }) => error);
    throw connection.createServerError(
      200,
      failed ?? (choices.length > 0 ? 'a broken reply' : body),
    );
  }
  // A filtered choice that has a message may have been generated, and billed, before the filter.
  const isPromptFiltered =
    replies.every((reply) => reply.finish === 'filtered' && !reply.text) &&
    (asRecord(reported).prompt_tokens === 0 || !choices.some(({ message }) => message));
  const usage = readUsage(asRecord(reported), replies) ?? (isPromptFiltered ? NO_USAGE : undefined);
  updateCapabilitiesFromReply(
    capabilities,
    sent,
    choices.length,
    usage?.outputTokens ?? countWords(replies),
  );
  return {
    replies: replies.slice(0, sent.n ?? 1),
    version: connection.redactKey(asString(model)) || sent.model,
    usage,
    sent,
  };
}

/** The completion that an error stands for: a filtered prompt, or a reply cut by the token limit. */
export function createCompletionFromError(
  complaint: ApiErrorResponse,
  sent: RequestFields,
  version: string,
): Completion | undefined {
  const { status, codes, message } = complaint;
  const wasGenerated = isTokenLimitReached(complaint);
  if (wasGenerated || isTokenLimitTooSmall(sent, complaint)) {
    const replies = Array.from({ length: sent.n ?? 1 }, (): RawReply => ({
      text: '',
      finish: 'length',
    }));
    return { replies, version, usage: wasGenerated ? undefined : NO_USAGE, sent };
  }
  const isFlagged = [400, 403].includes(status) && /(prompt|input) was flagged/i.test(message);
  if (!isFlagged && !codes.includes('content_filter')) return undefined;
  return { replies: [{ text: '', finish: 'filtered' }], version, usage: NO_USAGE, sent };
}

/** A lower bound on the token count. */
function countWords(replies: RawReply[]): number {
  const texts = replies.flatMap((reply) => [reply.text, reply.reasoning ?? '']);
  return texts.join(' ').match(/\S+/g)?.length ?? 0;
}

function isReply(choice: Json): boolean {
  const { message, error, finish_reason: finish } = choice;
  if (error || finish === 'error' || finish === 'abort') return false;
  return isRecord(message) || readFinish(choice) !== undefined;
}

function readChoice(choice: Json, redactKey: (text: string) => string): RawReply {
  const message = asRecord(choice.message);
  const parts = asRecords(message.content).filter(({ type }) => type === 'text');
  const content = asString(message.content) + parts.map((part) => asString(part.text)).join('');
  const reply: RawReply = { text: redactKey(content) };
  const finish = readFinish(choice);
  if (finish) reply.finish = finish;
  if (asString(message.refusal)) reply.refusal = redactKey(asString(message.refusal));
  const reasoning = asString(message.reasoning) || asString(message.reasoning_content);
  if (reasoning) reply.reasoning = redactKey(reasoning);
  const topTokens = readTopTokens(asRecords(asRecord(choice.logprobs).content), content);
  if (topTokens.length > 0) reply.topTokens = topTokens;
  return reply;
}

/** The candidates for the first alphanumeric token: "(" and "**" may precede an answer. */
function readTopTokens(tokens: Json[], content: string): NonNullable<RawReply['topTokens']> {
  const first = tokens.findIndex(({ token }) => /[\p{L}\p{N}]/u.test(asString(token)));
  const opening = tokens.slice(0, first + 1).map(({ token }) => asString(token));
  // Some servers list the tokens of hidden reasoning too, and those say nothing of the answer.
  if (first < 0 || !content.trimStart().startsWith(opening.join('').trim())) return [];
  return asRecords(tokens[first]!.top_logprobs).flatMap(({ token, logprob }) =>
    typeof logprob === 'number' && logprob > UNLISTED_LOGPROB
      ? [{ token: asString(token), logprob }]
      : [],
  );
}

/** Undefined if `usage` is missing, malformed or a placeholder, so that no call looks free. */
function readUsage(usage: Json, replies: RawReply[]): Usage | undefined {
  const inputTokens = asCount(usage.prompt_tokens);
  const counts = [usage.completion_tokens, usage.total_tokens].filter((value) => value != null);
  const isWellFormed = counts.length > 0 && counts.every((value) => value === asCount(value));
  if (inputTokens === 0 || !isWellFormed) return undefined;

  const completion = asCount(usage.completion_tokens);
  const reasoning = asCount(asRecord(usage.completion_tokens_details).reasoning_tokens);
  const outputTokens = Math.max(
    // A count above `completion_tokens` cannot be a part of it.
    reasoning > completion ? completion + reasoning : completion,
    // Gemini counts reasoning in `total_tokens` only.
    asCount(usage.total_tokens) - inputTokens,
  );
  if (outputTokens === 0 && replies.some((reply) => reply.text || reply.reasoning)) {
    return undefined;
  }

  const details = asRecord(usage.prompt_tokens_details);
  const cached = Math.min(asCount(details.cached_tokens), inputTokens);
  const written = Math.min(asCount(details.cache_write_tokens), inputTokens - cached);
  const billedCost = readBilledCost(usage);
  return {
    inputTokens,
    outputTokens,
    ...(cached > 0 && { cachedInputTokens: cached }),
    ...(written > 0 && { cacheWriteTokens: written }),
    ...(billedCost !== undefined && { billedCost }),
  };
}

/** With the user's own upstream key (`is_byok`), OpenRouter's `cost` is only its fee. */
function readBilledCost({ cost, is_byok: isByok, cost_details }: Json): number | undefined {
  if (cost !== asCount(cost)) return undefined;
  const upstreamCost = asCount(asRecord(cost_details).upstream_inference_cost);
  if (isByok === true) return upstreamCost > 0 ? cost + upstreamCost : undefined;
  // Without OpenRouter's `is_byok: false`, 0 may be a gateway's placeholder.
  return cost > 0 || isByok === false ? cost : undefined;
}

/** Gemini appends the category: `content_filter: PROHIBITED_CONTENT`. */
function readFinish(choice: Json): RawReply['finish'] {
  return FINISHES.get(asString(choice.finish_reason).split(':')[0]!.toLowerCase());
}

const asRecord = (value: unknown): Json => (isRecord(value) ? value : {});
const asRecords = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isRecord) : []);
const asString = (value: unknown): string => (typeof value === 'string' ? value : '');
const asCount = (value: unknown): number => (typeof value === 'number' && value > 0 ? value : 0);
