import type { Request } from '../model.ts';
import type { Provider } from '../providers.ts';
import { RECORD_SCHEMA_NAME } from '../records.ts';
import { createResponseFormatField, type ResponseFormatField } from '../response-format.ts';
import { findIntegers, isOverTokenRate, type ApiErrorResponse } from './server-errors.ts';
import {
  getDefaultTokenLimitSupport,
  getTokenLimitFields,
  updateTokenLimitFromError,
  updateTokenLimitFromReply,
  type TokenLimitFields,
  type TokenLimitSupport,
} from './token-limit.ts';

export const MAX_REPLIES_PER_CALL = 128;
const TOP_LOGPROBS = [20, 5, 0];
/** Values of `n` to try when an error says that `n` is too large but gives no maximum. */
const COMMON_REPLY_COUNT_LIMITS = [8, 4, 2, 1];

/** A server's capabilities. They start at the maximum, and responses reduce them. */
export interface ServerCapabilities extends TokenLimitSupport {
  repliesPerCall: number;
  topLogprobs: number;
  /** OpenRouter otherwise routes to hosts that ignore a setting. */
  requiresParameters?: boolean;
  /** The schema of records is then left out. A user's own `responseFormat` never is. */
  refusesRecordSchema?: boolean;
}

/** A chat request apart from its messages. */
export type RequestFields = TokenLimitFields & {
  model: string;
  n?: number;
  temperature?: number;
  top_p?: number;
  reasoning_effort?: string;
  response_format?: ResponseFormatField;
  provider?: { require_parameters: true };
  logprobs?: true;
  top_logprobs?: number;
};

export function getDefaultCapabilities(provider: Provider): ServerCapabilities {
  return {
    repliesPerCall: MAX_REPLIES_PER_CALL,
    topLogprobs: TOP_LOGPROBS[0]!,
    ...getDefaultTokenLimitSupport(provider),
    ...(provider.dialect === 'openrouter' && { requiresParameters: true }),
  };
}

/** Includes exactly the user's settings. `n: 1` is omitted, because some models reject any `n`. */
export function createRequestFields(
  model: string,
  request: Request,
  capabilities: ServerCapabilities,
): RequestFields {
  const { temperature, topP, reasoningEffort, maxTokens, responseFormat } = request.settings;
  const fields: RequestFields = { model };
  const n = Math.min(request.seeds.length, capabilities.repliesPerCall);
  if (n > 1) fields.n = n;
  if (temperature !== undefined) fields.temperature = temperature;
  if (topP !== undefined) fields.top_p = topP;
  if (reasoningEffort !== undefined) fields.reasoning_effort = reasoningEffort;
  if (responseFormat) fields.response_format = createResponseFormatField(responseFormat);
  if (capabilities.refusesRecordSchema && hasRecordSchema(fields)) delete fields.response_format;
  if (maxTokens !== undefined) Object.assign(fields, getTokenLimitFields(maxTokens, capabilities));
  if (
    capabilities.requiresParameters &&
    (temperature ?? topP ?? reasoningEffort ?? maxTokens ?? fields.response_format) !== undefined
  ) {
    fields.provider = { require_parameters: true };
  }
  if (request.probabilities && capabilities.topLogprobs > 0) {
    fields.logprobs = true;
    fields.top_logprobs = capabilities.topLogprobs;
  }
  return fields;
}

export function hasRecordSchema({ response_format: format }: RequestFields): boolean {
  return format?.type === 'json_schema' && format.json_schema.name === RECORD_SCHEMA_NAME;
}

const NAMES_SCHEMA = /response[_ ]?format|schema|structured output|grammar|json mode/i;
const NAMES_N =
  /(?<![\w\\-])n(?![\w-])|n_cmpl|candidate|num_generations|(multiple|one|of) (completion )?choice/i;
const SAYS_TOO_MANY = /greater|above|exceed|max|at most|less than|between|<=|too (many|large)/i;

/** Reduces the capabilities if `error` names a field in `sent`. True if a retry would differ. */
export function updateCapabilitiesFromError(
  capabilities: ServerCapabilities,
  sent: RequestFields,
  error: ApiErrorResponse,
): boolean {
  const text = `${error.param ?? ''} ${error.message}`;
  if (hasRecordSchema(sent) && NAMES_SCHEMA.test(text)) {
    capabilities.refusesRecordSchema = true;
    return true;
  }
  if (sent.top_logprobs && /log_?prob/i.test(text)) {
    const fewer = /top_logprobs/.test(text) || SAYS_TOO_MANY.test(text);
    const next = fewer ? TOP_LOGPROBS.find((count) => count < sent.top_logprobs!)! : 0;
    capabilities.topLogprobs = Math.min(capabilities.topLogprobs, next);
    return true;
  }
  if (sent.n && isOverTokenRate(error)) {
    capabilities.repliesPerCall = Math.min(capabilities.repliesPerCall, sent.n >> 1);
    return true;
  }
  if (sent.n && NAMES_N.test(text)) {
    capabilities.repliesPerCall = Math.min(
      capabilities.repliesPerCall,
      parseReplyCountLimit(text, sent.n),
    );
    return true;
  }
  return updateTokenLimitFromError(capabilities, sent, error);
}

/** Reduces the capabilities if a response shows that a field was ignored. */
export function updateCapabilitiesFromReply(
  capabilities: ServerCapabilities,
  sent: RequestFields,
  choices: number,
  outputTokens: number,
): void {
  if (choices < (sent.n ?? 1)) {
    capabilities.repliesPerCall = Math.min(capabilities.repliesPerCall, choices);
  }
  updateTokenLimitFromReply(capabilities, sent, outputTokens / choices);
}

function parseReplyCountLimit(text: string, sent: number): number {
  if (!SAYS_TOO_MANY.test(text) && !/up to/i.test(text)) return 1;
  const named = findIntegers(text).filter((number) => number >= 1 && number < sent);
  return named.length > 0
    ? Math.max(...named)
    : COMMON_REPLY_COUNT_LIMITS.find((cap) => cap < sent)!;
}
