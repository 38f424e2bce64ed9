import { isRecord } from '../../input/json.ts';
import { ModelError } from '../errors.ts';
import type { Request } from '../model.ts';
import { isOllamaCloudModel } from '../providers.ts';
import type { RequestFields } from './capabilities.ts';
import type { Connection } from './connection.ts';
import { ServerError } from './server-errors.ts';
import { getSentTokenLimit } from './token-limit.ts';

/** Ollama's smallest default for `num_ctx`. */
export const DEFAULT_CONTEXT_LENGTH = 4096;
/** Bounds the growth of `num_ctx` for a model that reports no context length. */
const MAX_CONTEXT_LENGTH = 2 ** 18;
/** Context reserved for a reply when `maxTokens` is unset. */
const REPLY_TOKENS = { plain: 1024, thinking: 8192 };
/** Allowances for what the chat template adds. */
const TEMPLATE_TOKENS = { perPrompt: 256, perMessage: 16 };
const TYPICAL_BYTES_PER_TOKEN = 3;
/** The first 0.x minor versions in which every release has the request field. */
const MINOR_VERSION_WITH = { think: 9, truncate: 13 };
/** A penalty falls on a form's earlier answers, which pushes its later answers away from them. */
const NO_PENALTIES = { repeat_penalty: 1, presence_penalty: 0, frequency_penalty: 0 };

type Messages = Request['messages'];
type Json = Record<string, unknown>;

interface OllamaModelInfo {
  /** The URL that `/api` is under. */
  rootUrl: string;
  version: string;
  contextLength: number;
  canThink: boolean;
}

/** No token is shorter than a byte, so the default gives an upper bound. */
export function estimatePromptTokens(messages: Messages, bytesPerToken = 1): number {
  const bytes = messages.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
  const { perPrompt, perMessage } = TEMPLATE_TOKENS;
  return Math.ceil(bytes / bytesPerToken) + perPrompt + perMessage * messages.length;
}

/** Undefined unless the endpoint's origin serves Ollama's native API. It makes no chat call. */
export async function detectOllama(
  connection: Connection,
  model: string,
  timeoutMs?: number,
): Promise<OllamaChat | undefined> {
  const { baseUrl, origin } = connection.endpoint;
  if (baseUrl !== origin && !baseUrl.endsWith('/v1')) return undefined;
  const rootUrl = baseUrl.replace(/\/v1$/, '');
  const { version } = await connection
    .getMetadata<Json>({ url: `${rootUrl}/api/version` }, timeoutMs)
    .catch((error: unknown): Json => {
      if (error instanceof ModelError && error.cause !== 'unreachable') return {};
      throw error;
    });
  if (typeof version !== 'string' || !/^\d+\.\d+\.\d+/.test(version)) return undefined;

  const { model_info: info, capabilities } = await connection
    .getMetadata<Json>({ url: `${rootUrl}/api/show`, body: { model } })
    .catch((error: unknown): Json => {
      if (error instanceof ServerError && error.cause === 'bad-endpoint') return {};
      throw error;
    });
  const reported = isRecord(info) && info[`${String(info['general.architecture'])}.context_length`];
  return new OllamaChat(connection, {
    rootUrl,
    version,
    contextLength: typeof reported === 'number' && reported > 0 ? reported : MAX_CONTEXT_LENGTH,
    canThink: Array.isArray(capabilities) && capabilities.includes('thinking'),
  });
}

/** Ollama's native `/api/chat`. Its OpenAI route truncates a prompt over `num_ctx` with no error. */
export class OllamaChat {
  private readonly connection: Connection;
  private readonly info: OllamaModelInfo;
  /** It only grows, in powers of two, because each change reloads the model. */
  private contextLength = 0;

  constructor(connection: Connection, info: OllamaModelInfo) {
    this.connection = connection;
    this.info = info;
  }

  /** Resolves to the response in OpenAI's shape, and the native fields that were sent. */
  async send(
    fields: RequestFields,
    messages: Messages,
    signal: AbortSignal,
  ): Promise<{ body: Json; sent: Json }> {
    const isThinkingOff = fields.reasoning_effort === 'none';
    if (fields.reasoning_effort !== undefined && !this.supports('think')) {
      throw this.createError('bad-setting', 'ignores "reasoningEffort". Update Ollama.');
    }
    const maxTokens = getSentTokenLimit(fields);
    const defaultTokens = REPLY_TOKENS[this.info.canThink && !isThinkingOff ? 'thinking' : 'plain'];
    const estimateReplyTokens = maxTokens ?? defaultTokens;
    this.growContext(this.getPromptTokens(messages) + Math.min(estimateReplyTokens, defaultTokens));

    for (;;) {
      const { contextLength } = this;
      const isCloud = isOllamaCloudModel(fields.model);
      const canGrow = !isCloud && contextLength < this.info.contextLength;
      const sent = createNativeFields(fields, isCloud ? undefined : contextLength);
      const response = await this.post({ ...sent, messages }, signal).catch((error: unknown) => {
        if (canGrow && isContextError(error)) return undefined;
        throw error;
      });
      if (response) {
        const outputTokens = Number(response.eval_count ?? 0);
        const usedTokens = Number(response.prompt_eval_count) + outputTokens;
        const isContextFull = !isCloud && usedTokens >= contextLength;
        if (!isContextFull || !canGrow || outputTokens >= estimateReplyTokens) {
          if (isThinkingOff && isRecord(response.message) && response.message.thinking) {
            throw this.createError('bad-setting', 'ignores "reasoningEffort: none". Use "low".');
          }
          return { body: convertResponse(response, isContextFull), sent };
        }
      }
      this.growContext(2 * contextLength);
    }
  }

  /** An estimate suffices where a prompt that does not fit is an error. Elsewhere it must be a bound. */
  private getPromptTokens(messages: Messages): number {
    if (this.supports('truncate')) return estimatePromptTokens(messages, TYPICAL_BYTES_PER_TOKEN);
    const maxTokens = estimatePromptTokens(messages);
    if (maxTokens < this.info.contextLength) return maxTokens;
    throw this.createError(
      'bad-request',
      `may truncate this prompt to its ${this.info.contextLength}-token context with no error. Update Ollama, or shorten the prompt.`,
    );
  }

  private growContext(tokenCount: number): void {
    const rounded = Math.max(DEFAULT_CONTEXT_LENGTH, 2 ** Math.ceil(Math.log2(tokenCount)));
    this.contextLength = Math.max(this.contextLength, Math.min(rounded, this.info.contextLength));
  }

  private supports(field: keyof typeof MINOR_VERSION_WITH): boolean {
    const [major, minor] = this.info.version.split('.').map(Number);
    return major! > 0 || minor! >= MINOR_VERSION_WITH[field];
  }

  private async post(body: Json, signal: AbortSignal): Promise<Json> {
    const url = `${this.info.rootUrl}/api/chat`;
    const response = await this.connection.json<Json>({ url, body }, signal);
    if (response.body.done === false)
      throw this.connection.createServerError(200, 'an unfinished reply');
    return response.body;
  }

  private createError(cause: 'bad-setting' | 'bad-request', predicate: string): ModelError {
    const { model, endpoint } = this.connection;
    const version = /^[\d.]+/.exec(this.info.version)![0];
    const message = `${model} on Ollama ${version} ${predicate}`;
    return new ModelError(cause, message, { model, origin: endpoint.origin });
  }
}

function isContextError(error: unknown): boolean {
  return error instanceof ServerError && /context (length|size)/i.test(error.response.message);
}

function createNativeFields(fields: RequestFields, contextLength: number | undefined): Json {
  const { model, temperature, top_p, reasoning_effort: effort, logprobs, top_logprobs } = fields;
  const format = fields.response_format;
  const options = {
    temperature,
    top_p,
    num_predict: getSentTokenLimit(fields),
    num_ctx: contextLength,
  };
  return {
    model,
    stream: false,
    truncate: false,
    shift: false,
    think: effort === 'none' ? false : effort,
    format: format && (format.type === 'json_object' ? 'json' : format.json_schema.schema),
    logprobs,
    top_logprobs,
    options: { ...options, ...NO_PENALTIES },
  };
}

/** A version without `shift` drops the prompt's start when the context is full, and reports `stop`. */
function convertResponse(response: Json, isContextFull: boolean): Json {
  const { model, message, logprobs, done_reason: reason } = response;
  const choice = isRecord(message) && {
    message: { content: message.content, reasoning: message.thinking },
    finish_reason: isContextFull ? 'length' : reason,
    logprobs: { content: logprobs },
  };
  const usage = {
    prompt_tokens: response.prompt_eval_count,
    completion_tokens: response.eval_count,
  };
  return { model, choices: [choice || {}], usage };
}
