import { ModelError } from '../errors.ts';
import type { Completion, Model, Request, Settings } from '../model.ts';
import {
  createRequestFields,
  getDefaultCapabilities,
  hasRecordSchema,
  updateCapabilitiesFromError,
  type ServerCapabilities,
  type RequestFields,
} from './capabilities.ts';
import { createCompletionFromError, readCompletion } from './chat-reply.ts';
import type { Connection } from './connection.ts';
import { isRoleError, isRoutingError, ServerError } from './server-errors.ts';
import {
  DEFAULT_CONTEXT_LENGTH,
  detectOllama,
  estimatePromptTokens,
  type OllamaChat,
} from './ollama.ts';
import { getRateLimitQuota } from './rate-limits.ts';
import { getSentTokenLimit, isTokenLimitOverContext } from './token-limit.ts';

/** A 400 triggers a simpler request at once. Other errors are often transient, so they must repeat. */
const ERRORS_BEFORE_FALLBACK = 4;
/** The longest delay for a server that never answers the request that detects Ollama. */
const DETECTION_TIMEOUT_MS = 1500;

type Messages = Request['messages'];

/** A model on an HTTP server. The server's capabilities are inferred from responses to real requests. */
export class ServerModel implements Model {
  private readonly connection: Connection;
  private readonly id: string;
  private readonly capabilities: ServerCapabilities;
  /** What successful requests have held: the largest `n` and `top_logprobs`, and both limit fields. */
  private readonly confirmed = { n: 1, top_logprobs: 0, bothLimitFields: false };
  private hasAcceptedRecordSchema = false;
  private consecutiveErrorCount = 0;
  private version: string;
  /** Set once, so that all trials of a run get their system messages in the same role. */
  private systemRole: 'system' | 'user' | undefined;
  private ollama: Promise<OllamaChat | undefined> | undefined;
  private hasOllamaFingerprint = false;

  constructor(connection: Connection, id: string) {
    this.connection = connection;
    this.id = id;
    this.capabilities = getDefaultCapabilities(connection.endpoint.provider);
    this.version = id;
  }

  get repliesPerCall(): number {
    return this.capabilities.repliesPerCall;
  }

  async complete(request: Request, signal: AbortSignal): Promise<Completion> {
    this.assertSettingsApply(request.settings);
    for (;;) {
      const fields = createRequestFields(this.id, request, this.capabilities);
      const { systemRole } = this;
      try {
        return await this.send(request, fields, signal);
      } catch (error) {
        if (!(error instanceof ServerError)) throw error;
        const { response: complaint } = error;
        const completion = createCompletionFromError(complaint, fields, this.version);
        if (completion) return completion;
        if (isRoleError(complaint) && !systemRole && hasSystemMessage(request.messages)) {
          this.systemRole ??= 'user';
        } else if (error.isRejection && isTokenLimitOverContext(fields, complaint)) {
          // Not remembered: it depends on this prompt's length.
          const maxTokens = getSentTokenLimit(fields)! >> 1;
          request = { ...request, settings: { ...request.settings, maxTokens } };
        } else if (
          !error.mayBlameField ||
          !updateCapabilitiesFromError(this.capabilities, fields, complaint)
        ) {
          return this.sendWithFewerFields(request, fields, error, signal);
        }
      }
    }
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  /** A report states the settings, so one that the server would not apply is an error. */
  private assertSettingsApply({ temperature = 0, reasoningEffort, maxTokens }: Settings): void {
    const isAnthropic = this.connection.endpoint.provider.dialect === 'anthropic';
    if (isAnthropic && temperature > 1) {
      throw this.createError(
        'bad-setting',
        `caps "temperature" at 1. Change ${temperature} to 1 or less under "config".`,
      );
    }
    if (isAnthropic && reasoningEffort !== undefined) {
      throw this.createError('bad-setting', 'ignores "reasoningEffort". Remove it from "config".');
    }
    if (this.capabilities.ignoresTokenLimit && maxTokens !== undefined) {
      throw this.createError(
        'bad-setting',
        'wrote more tokens than its limit allowed, so neither "maxTokens" nor a cost limit can be enforced. Run without them, or use another server.',
      );
    }
  }

  /** A server may fail on an optional field without naming it. Only a success without it shows that. */
  private async sendWithFewerFields(
    request: Request,
    sent: RequestFields,
    error: ServerError,
    signal: AbortSignal,
  ): Promise<Completion> {
    if (!isUnattributed(error)) throw error;
    const mayBeTransient = !error.isRejection && !error.isFinal;
    if (mayBeTransient && ++this.consecutiveErrorCount < ERRORS_BEFORE_FALLBACK) throw error;
    const { n, top_logprobs, bothLimitFields } = this.confirmed;
    const fallbacks: Partial<ServerCapabilities>[] = [];
    if ((sent.n ?? 1) > n) fallbacks.push({ repliesPerCall: n });
    if ((sent.top_logprobs ?? 0) > top_logprobs) fallbacks.push({ topLogprobs: 0 });
    if (hasBothLimitFields(sent) && !bothLimitFields)
      fallbacks.push({ sendsBothLimitFields: false });
    if (hasRecordSchema(sent) && !this.hasAcceptedRecordSchema)
      fallbacks.push({ refusesRecordSchema: true });
    if (fallbacks.length > 1) fallbacks.push(fallbacks.reduce((all, one) => ({ ...all, ...one })));
    for (const fallback of fallbacks) {
      const fields = createRequestFields(this.id, request, { ...this.capabilities, ...fallback });
      try {
        const completion = await this.send(request, fields, signal);
        Object.assign(this.capabilities, fallback);
        return completion;
      } catch (nextError) {
        if (!(nextError instanceof ServerError) || !isUnattributed(nextError)) throw nextError;
      }
    }
    throw error;
  }

  private async send(
    request: Request,
    fields: RequestFields,
    signal: AbortSignal,
  ): Promise<Completion> {
    const hasSystem = hasSystemMessage(request.messages);
    const isConverted = hasSystem && this.systemRole === 'user';
    const messages = isConverted ? convertSystemMessages(request.messages) : request.messages;
    const completion = await this.post(fields, messages, signal);
    if (hasSystem) this.systemRole ??= 'system';
    if (isConverted) completion.sent = { ...completion.sent, systemRole: 'user' };
    this.confirmed.n = Math.max(this.confirmed.n, completion.replies.length);
    this.confirmed.top_logprobs = Math.max(this.confirmed.top_logprobs, fields.top_logprobs ?? 0);
    this.confirmed.bothLimitFields ||= hasBothLimitFields(fields);
    this.hasAcceptedRecordSchema ||= hasRecordSchema(fields);
    this.consecutiveErrorCount = 0;
    this.version = completion.version;
    return completion;
  }

  private async post(
    fields: RequestFields,
    messages: Messages,
    signal: AbortSignal,
  ): Promise<Completion> {
    const { connection, capabilities } = this;
    const ollama = await (this.ollama ??= this.findOllama());
    if (ollama) {
      const { body, sent } = await ollama.send(fields, removeMarks(messages), signal);
      return { ...readCompletion(body, fields, capabilities, connection), sent };
    }
    const { body, headers } = await connection.json<Record<string, unknown>>(
      { url: '/chat/completions', body: createChatBody(fields, messages) },
      signal,
    );
    if (body.system_fingerprint === 'fp_ollama') {
      // Detection timed out or was skipped, or a proxy forwards only /v1.
      if (!this.hasOllamaFingerprint) this.ollama = undefined;
      this.hasOllamaFingerprint = true;
      if (await (this.ollama ??= this.findOllama())) return this.post(fields, messages, signal);
      if (estimatePromptTokens(messages) > DEFAULT_CONTEXT_LENGTH) {
        throw this.createError(
          'bad-endpoint',
          "is served by Ollama's /v1 route, which may truncate a prompt of this length with no error. Use an address that also serves Ollama's /api routes.",
        );
      }
    }
    const completion = readCompletion(body, fields, capabilities, connection);
    const { inputTokens = 0, outputTokens = 0 } = completion.usage ?? {};
    completion.allowance = getRateLimitQuota(headers, inputTokens + outputTokens);
    return completion;
  }

  private async findOllama(): Promise<OllamaChat | undefined> {
    const { dialect } = this.connection.endpoint.provider;
    const isExpected = dialect === 'ollama' || this.hasOllamaFingerprint;
    if (!isExpected && dialect !== 'unknown') return undefined;
    try {
      const timeoutMs = isExpected ? undefined : DETECTION_TIMEOUT_MS;
      return await detectOllama(this.connection, this.id, timeoutMs);
    } catch (error) {
      // The next call detects again.
      this.ollama = undefined;
      throw error;
    }
  }

  private createError(cause: 'bad-setting' | 'bad-endpoint', predicate: string): ModelError {
    const { model, endpoint } = this.connection;
    return new ModelError(cause, `${model} ${predicate}`, { model, origin: endpoint.origin });
  }
}

export function createChatBody(fields: RequestFields, messages: Messages): object {
  return { ...fields, messages: removeMarks(messages) };
}

/** Messages may carry the preview's marks, and servers reject unknown fields. */
function removeMarks(messages: Messages): Messages {
  return messages.map(({ role, content }) => ({ role, content }));
}

function isUnattributed(error: ServerError): boolean {
  return error.cause === 'server-fault' || isRoutingError(error.response);
}

function hasBothLimitFields(fields: RequestFields): boolean {
  return 'max_tokens' in fields && 'max_completion_tokens' in fields;
}

function hasSystemMessage(messages: Messages): boolean {
  return messages.some(({ role }) => role === 'system');
}

/** Makes each system message a user message, and joins adjacent user messages. */
function convertSystemMessages(messages: Messages): Messages {
  const converted: Messages = [];
  for (const { role, content } of messages) {
    const previous = converted.at(-1);
    if (role !== 'assistant' && previous?.role === 'user') previous.content += `\n\n${content}`;
    else converted.push({ role: role === 'system' ? 'user' : role, content });
  }
  return converted;
}
