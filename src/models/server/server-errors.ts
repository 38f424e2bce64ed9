import { isRecord } from '../../input/json.ts';
import type { Endpoint } from '../endpoint.ts';
import { ModelError, type ModelErrorCause } from '../errors.ts';

const MAX_QUOTE_LENGTH = 300;

/** A server's error response, normalized, with the key redacted. */
export interface ApiErrorResponse {
  status: number;
  message: string;
  /** Its `code`, `type` and `status`, in lower case. */
  codes: string[];
  /** The request field that the error names. */
  param?: string;
  retryAfterMs?: number;
}

/** A ModelError with the server's response, from which its capabilities are inferred. */
export class ServerError extends ModelError {
  readonly response: ApiErrorResponse;

  constructor(complaint: ApiErrorResponse, model: string, endpoint: Endpoint) {
    const cause = classifyError(complaint);
    const quote = complaint.message ? `: "${complaint.message}"` : '.';
    const summary = `${endpoint.origin} answered ${complaint.status}${quote}`;
    super(cause, `${describeCause(cause, complaint, model, endpoint)} ${summary}`, {
      model,
      origin: endpoint.origin,
      retryAfterMs: complaint.retryAfterMs,
      fault: summary,
    });
    this.response = complaint;
  }

  get isRejection(): boolean {
    return isRejectionStatus(this.response.status);
  }

  /** False if the cause cannot be a field of the request. */
  get mayBlameField(): boolean {
    // OpenAI answers 403 to `logprobs` on some models.
    if (this.response.status === 403 || isOverTokenRate(this.response)) return true;
    return this.cause === 'server-fault' || this.cause === 'bad-setting';
  }
}

/** One call exceeds the per-minute token quota, so a later retry would fail too. */
export function isOverTokenRate({ message }: ApiErrorResponse): boolean {
  return /request too large/i.test(message);
}

/** The model's chat template raised an error. llama.cpp reports that as a 500. */
export function isRoleError({ message }: ApiErrorResponse): boolean {
  return ROLE_ERROR.test(message);
}

/** OpenRouter has no host that takes every field of the request. It names none of them. */
export function isRoutingError({ message }: ApiErrorResponse): boolean {
  return /no endpoints found that can handle the requested parameters/i.test(message);
}

/** Leaves out digits that are part of a name or a decimal. */
export function findIntegers(text: string): number[] {
  const plain = text.replace(/(?<=\d),(?=\d{3}\b)/g, '');
  return (plain.match(/(?<![\w.-])\d+(?![\w-]|\.\d)/g) ?? []).map(Number);
}

function isRejectionStatus(status: number): boolean {
  return status === 400 || status === 422;
}

/** `body` is parsed JSON or text. `redactKey` runs before the message is truncated. */
export function parseErrorResponse(
  status: number,
  body: unknown,
  redactKey: (text: string) => string,
): ApiErrorResponse {
  // Gemini wraps its error in an array.
  const outer: unknown = Array.isArray(body) ? body[0] : body;
  const inner = isRecord(outer) ? (outer.error ?? outer) : outer;
  const error = isRecord(inner) ? inner : { message: inner };
  const rawMessage = error.message ?? error.detail ?? (isRecord(inner) ? inner : '');
  const text = redactKey(typeof rawMessage === 'string' ? rawMessage : JSON.stringify(rawMessage));
  // An error inside a 200 may carry the status that it should have had.
  const innerStatus = Number(error.code);
  return {
    status: status < 300 && innerStatus >= 400 && innerStatus < 600 ? innerStatus : status,
    message: /^\s*</.test(text) ? 'a web page' : formatQuote(text),
    codes: [error.code, error.type, error.status].flatMap((code) =>
      typeof code === 'string' ? [code.toLowerCase()] : [],
    ),
    param: typeof error.param === 'string' ? error.param : undefined,
  };
}

function formatQuote(text: string): string {
  const line = text.replace(/[\p{Cc}\s]+/gu, ' ').trim();
  return line.length > MAX_QUOTE_LENGTH ? `${line.slice(0, MAX_QUOTE_LENGTH)}...` : line;
}

const NO_CREDIT_CODES = [
  'insufficient_quota',
  'credit_balance_exhausted',
  'organization_spend_limit_exceeded',
  'project_spend_limit_exceeded',
  'organization_usage_limit_exceeded',
  'billing_hard_limit_reached',
];
const UNKNOWN_MODEL_CODES = ['model_not_found', 'deploymentnotfound', 'model_decommissioned'];
const UNKNOWN_MODEL =
  /(invalid|unknown|not a valid) model|model\b.*\b(not found|does not exist)|no such model/i;
const TOO_LONG = /context[ _](length|size|window)|prompt is too long/i;
const SETTING =
  /temperature|top_p|reasoning[_. ]effort|max_(completion_)?tokens|thinking|think value|response_?format|json[_ ](schema|mode|object)/i;
const ROLE_ERROR =
  /roles must alternate|only user\b.{0,40}roles are supported|(system|developer)\W+(role|message|prompt|instruction)s?\b.{0,20}(not (supported|enabled|allowed)|must be)|not support.{0,20}\bsystem\b/i;

function classifyError(complaint: ApiErrorResponse): ModelErrorCause {
  const { status, message, codes, param = '' } = complaint;
  const hasCode = (known: string[]): boolean => codes.some((code) => known.includes(code));
  const isRejection = isRejectionStatus(status);
  if (status === 402 || hasCode(NO_CREDIT_CODES)) return 'no-credit';
  if (isRejection && /credit balance/i.test(message)) return 'no-credit';
  // Anthropic's spending limits: a 400 for the customer's own, a 429 for the tier's.
  if (isRejection && /usage limits/i.test(message)) return 'no-credit';
  if (/reached your .{0,30}API usage limits/i.test(message)) return 'no-credit';
  if (isRoleError(complaint)) return 'bad-request';
  if (isRoutingError(complaint)) return 'bad-setting';
  if (status === 429 || hasCode(['rate_limit_exceeded', 'slow_down'])) return 'rate-limited';
  if (hasCode(UNKNOWN_MODEL_CODES)) return 'unknown-model';
  if (status === 401 || status === 403 || hasCode(['invalid_api_key'])) return 'bad-key';
  if (isRejection && /api key/i.test(message)) return 'bad-key';
  if (status === 404 && /model/i.test(message)) return 'unknown-model';
  if (status === 404 || status === 405 || (status >= 300 && status < 400)) return 'bad-endpoint';
  if (status === 200 && /^unexpected endpoint/i.test(message)) return 'bad-endpoint';
  // Groq's error for a limit above the maximum also mentions the context window.
  if (isRejection && /^\W*max_\w*tokens\W* must be/.test(message)) return 'bad-setting';
  if (status === 413 || (isRejection && TOO_LONG.test(`${message} ${codes.join()}`))) {
    return 'bad-request';
  }
  if (isRejection && SETTING.test(`${param} ${message}`)) return 'bad-setting';
  if (isRejection && UNKNOWN_MODEL.test(message)) return 'unknown-model';
  return status === 503 || status === 529 ? 'overloaded' : 'server-fault';
}

function describeCause(
  cause: ModelErrorCause,
  complaint: ApiErrorResponse,
  model: string,
  { provider, baseUrl }: Endpoint,
): string {
  switch (cause) {
    case 'bad-key':
      return `The key was missing or not accepted. Check ${provider.keyVariable}, or the key entered in the editor.`;
    case 'no-credit':
      return 'The account is out of credit or at its spending limit. Add credit, then resume.';
    case 'unknown-model':
      return `The model "${model}" was not found. Check its name, and that it is installed or open to your account.`;
    case 'bad-endpoint':
      return `There is no such API at ${baseUrl}, and redirects are not followed. Check the address: most end in /v1.`;
    case 'bad-setting':
      return `${model} does not take a setting under "config". Change or remove it.`;
    case 'bad-request':
      if (isRoleError(complaint)) {
        return `The chat template of ${model} rejects the prompt's roles. Alternate {{role "user"}} and {{role "assistant"}}, starting with "user".`;
      }
      return `The prompt is too long for ${model}. Shorten it, or give the model a larger context.`;
    case 'rate-limited':
      return `${model} is over its rate limit. Resume later, or with a lower concurrency.`;
    default:
      return `${model} gave no reply. Check the server, then resume.`;
  }
}
