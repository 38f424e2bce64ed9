import type { Provider } from '../providers.ts';
import { findIntegers, type ApiErrorResponse } from './server-errors.ts';

const FIELD_NAMES = ['max_tokens', 'max_completion_tokens'] as const;
type FieldName = (typeof FIELD_NAMES)[number];
export type TokenLimitFields = Partial<Record<FieldName, number>>;

/** Servers differ in whether they count end-of-turn and channel tokens against the limit. */
const OVERRUN_TOLERANCE = 8;

const NAMES_LIMIT = /max_?(completion_?|output_?|new_?)?tokens/i;
const SAYS_TOO_LARGE = /too (large|big|high)|at most|maximum|less than|exceed|range|between|<=|>/i;
const SAYS_TOO_SMALL =
  /too (small|low)|minimum|must be (at least|greater|>)|greater than or equal/i;
const SAYS_UNSUPPORTED = /unsupported|not supported|unknown|unrecogni[sz]ed|not permitted|instead/i;
const NAMES_PROMPT = /\b(inputs?|prompt|messages)\b/i;

/** How one server takes a limit on output tokens. Pending batches store it. */
export interface TokenLimitSupport {
  /** The candidates, never empty. The first is sent. */
  tokenLimitFields: FieldName[];
  /** Both are sent to an unknown server, so that the first call is limited whichever it ignores. */
  sendsBothLimitFields?: boolean;
  /** The model's own maximum, once an error has named it. */
  maxOutputTokens?: number;
  /** Replies exceeded the limit in every field that the server accepts. */
  ignoresTokenLimit?: boolean;
}

export function getDefaultTokenLimitSupport(provider: Provider): TokenLimitSupport {
  return {
    tokenLimitFields: provider.tokenLimitField ? FIELD_NAMES.toReversed() : [...FIELD_NAMES],
    sendsBothLimitFields: provider.dialect === 'unknown',
  };
}

export function getTokenLimitFields(
  maxTokens: number,
  support: TokenLimitSupport,
): TokenLimitFields {
  const limit = Math.min(maxTokens, support.maxOutputTokens ?? Infinity);
  const names = support.tokenLimitFields.slice(0, support.sendsBothLimitFields ? 2 : 1);
  return Object.fromEntries(names.map((name) => [name, limit]));
}

export function getSentTokenLimit(sent: TokenLimitFields): number | undefined {
  return sent.max_tokens ?? sent.max_completion_tokens;
}

/** OpenAI's 400 for a reply that used the whole limit on reasoning. It may be billed. */
export function isTokenLimitReached({ message }: ApiErrorResponse): boolean {
  return /max_tokens or model output limit was reached/i.test(message);
}

/** The limit is below the server's minimum, so nothing was generated. */
export function isTokenLimitTooSmall(sent: TokenLimitFields, error: ApiErrorResponse): boolean {
  const text = getErrorText(error);
  const limit = getSentTokenLimit(sent);
  if (limit === undefined || !NAMES_LIMIT.test(text) || !SAYS_TOO_SMALL.test(text)) return false;
  // A message that states both bounds is about the one that the limit violates.
  return (
    !SAYS_TOO_LARGE.test(text.replace(/>=?/g, '')) ||
    Math.min(...findIntegers(text).filter((value) => value !== limit)) > limit
  );
}

/** The prompt and the limit together exceed the context. A smaller limit may fit. */
export function isTokenLimitOverContext(
  sent: TokenLimitFields,
  { message }: ApiErrorResponse,
): boolean {
  const limit = getSentTokenLimit(sent) ?? 0;
  return (
    limit > 1 &&
    (NAMES_LIMIT.test(message) || /context/i.test(message)) &&
    NAMES_PROMPT.test(message) &&
    findIntegers(message).includes(limit)
  );
}

/** True if a retry would differ. The limit moves to another field or shrinks, but is never removed. */
export function updateTokenLimitFromError(
  support: TokenLimitSupport,
  sent: TokenLimitFields,
  error: ApiErrorResponse,
): boolean {
  const text = getErrorText(error);
  const limit = getSentTokenLimit(sent);
  if (limit === undefined || !NAMES_LIMIT.test(text)) return false;
  if (isTokenLimitOverContext(sent, error)) return false;

  const smaller = findIntegers(text).filter((value) => value > 1 && value < limit);
  if (SAYS_TOO_LARGE.test(text) && smaller.length > 0) {
    const maximum = Math.max(...smaller) - (/exclusive/i.test(text) ? 1 : 0);
    support.maxOutputTokens = Math.min(support.maxOutputTokens ?? Infinity, maximum);
    return true;
  }

  const blamed = /max_(completion_)?tokens/.exec(text)?.[0];
  if (FIELD_NAMES.every((name) => name in sent)) {
    support.sendsBothLimitFields = false;
    support.tokenLimitFields = support.tokenLimitFields.toSorted(
      (a, b) => Number(a === blamed) - Number(b === blamed),
    );
    return true;
  }
  const isSentFieldNamed = FIELD_NAMES.some((name) => name in sent && text.includes(name));
  return isSentFieldNamed && SAYS_UNSUPPORTED.test(text) && removeSentFields(support, sent);
}

export function updateTokenLimitFromReply(
  support: TokenLimitSupport,
  sent: TokenLimitFields,
  tokensPerReply: number,
): void {
  if (tokensPerReply <= (getSentTokenLimit(sent) ?? Infinity) + OVERRUN_TOLERANCE) return;
  if (!removeSentFields(support, sent)) support.ignoresTokenLimit = true;
}

/** False, with no change, if no field would remain. */
function removeSentFields(support: TokenLimitSupport, sent: TokenLimitFields): boolean {
  const remaining = support.tokenLimitFields.filter((name) => !(name in sent));
  if (remaining.length > 0) support.tokenLimitFields = remaining;
  return remaining.length > 0;
}

function getErrorText({ param = '', message }: ApiErrorResponse): string {
  return `${param} ${message}`;
}
