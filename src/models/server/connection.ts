import { text as readText } from 'node:stream/consumers';
import { isRecord } from '../../input/json.ts';
import { getErrorMessage } from '../../input/problem.ts';
import { VERSION } from '../../input/version.ts';
import type { Fetch, ModelAccess, ResponseHeaders } from '../access.ts';
import { readEnvVariable, resolveApiKey, type Endpoint } from '../endpoint.ts';
import { ModelError } from '../errors.ts';
import { fetchOverHttp } from './http-fetch.ts';
import { parseErrorResponse, ServerError } from './server-errors.ts';
import { AdaptiveTimeout } from './timeouts.ts';
import { getRetryAfterMs } from './rate-limits.ts';

const METADATA_TIMEOUT_MS = 15_000;
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E\w+UNREACH|CONNECT_TIMEOUT|CERT|SSL/;

const REDACTED_KEY = '[key]';
/** Shorter keys are placeholders such as "none", and redacting them would change answers. */
const MIN_KEY_LENGTH_IN_REPLY = 8;
/** A shorter key would match inside ordinary words. */
const MIN_KEY_LENGTH_IN_ERROR = 4;
/** Servers quote a wrong key with its middle starred out. */
const MASKED_KEY = /[\w-]{2,40}\*{4,200}[\w-]{2,}/g;

/** A POST if it has a body, and otherwise a GET. */
export interface ApiRequest {
  /** Relative to the endpoint's base URL if it starts with a slash. */
  url: string;
  /** Sent as JSON, unless it is bytes. */
  body?: object;
  headers?: Record<string, string>;
}

/** HTTP calls for one model. It never retries, and converts each failure to a ModelError. */
export class Connection {
  private readonly fetch: Fetch;
  private readonly headers: Record<string, string>;
  private readonly timeout = new AdaptiveTimeout();

  static async open(model: string, endpoint: Endpoint, access: ModelAccess): Promise<Connection> {
    return new Connection(model, endpoint, await resolveApiKey(endpoint, access), access);
  }
  readonly model: string;
  readonly endpoint: Endpoint;
  private readonly key: string | undefined;

  private constructor(
    model: string,
    endpoint: Endpoint,
    key: string | undefined,
    access: ModelAccess,
  ) {
    this.model = model;
    this.endpoint = endpoint;
    this.key = key;
    this.fetch = access.fetch ?? fetchOverHttp;
    this.headers = createHeaders(endpoint, key, access);
  }

  readonly redactKey = (text: string): string => redactReply(text, this.key);

  async get<Body>(url: string, signal: AbortSignal): Promise<Body> {
    return (await this.json<Body>({ url }, signal)).body;
  }

  async listModelIds(): Promise<string[]> {
    // Anthropic's list is a native route, with its own headers and 20 models a page by default.
    const { data } = await this.getMetadata<{ data?: { id: string }[] | null }>(
      this.endpoint.provider.dialect === 'anthropic'
        ? {
            url: '/models?limit=1000',
            headers: { 'x-api-key': this.key ?? '', 'anthropic-version': '2023-06-01' },
          }
        : { url: '/models' },
    );
    // Gemini lists "models/NAME", and takes NAME.
    return (data ?? []).map(({ id }) => id.replace(/^models\//, ''));
  }

  /** Its latency says nothing about a model's, so it does not shorten the timeouts of chat calls. */
  async getMetadata<Body>(request: ApiRequest, timeoutMs = METADATA_TIMEOUT_MS): Promise<Body> {
    return (await this.json<Body>(request, AbortSignal.timeout(timeoutMs), new AdaptiveTimeout()))
      .body;
  }

  async json<Body>(
    request: ApiRequest,
    signal: AbortSignal,
    timeout = this.timeout,
  ): Promise<{ body: Body; headers: ResponseHeaders }> {
    const chunks: Uint8Array[] = [];
    const headers = await this.receive(request, signal, (chunk) => chunks.push(chunk), timeout);
    const body = this.parse(Buffer.concat(chunks).toString());
    if (!isRecord(body) || body.error) throw this.createServerError(200, body, headers);
    return { body: body as Body, headers };
  }

  parse(text: string): unknown {
    try {
      return JSON.parse(text);
    } catch {
      // A truncated body may contain answers, so the error does not quote it.
      if (/^\s*\{/.test(text))
        throw this.createLostReplyError('server-fault', 'sent incomplete JSON');
      throw this.createServerError(200, text);
    }
  }

  /** Passes the body to `onChunk` as it arrives. The timeouts cover the body too. */
  async receive(
    request: ApiRequest,
    signal: AbortSignal,
    onChunk: (chunk: Uint8Array) => void,
    timeout = this.timeout,
  ): Promise<ResponseHeaders> {
    const timer = timeout.startTimer(signal);
    let isInCallback = false;
    try {
      const response = await this.send(request, timer.signal);
      timer.resetIdleTimer();
      if (response.status >= 300) {
        const text = response.body ? await readText(response.body).catch(getErrorMessage) : '';
        throw this.createServerError(response.status, parseErrorBody(text), response.headers);
      }
      for await (const chunk of response.body ?? []) {
        timer.resetIdleTimer();
        isInCallback = true;
        onChunk(chunk);
        isInCallback = false;
      }
      timer.recordLatency();
      return response.headers;
    } catch (error) {
      if (isInCallback) throw error;
      const isTimeout = (signal.reason as Error | undefined)?.name === 'TimeoutError';
      if (!isTimeout) signal.throwIfAborted();
      if (timer.signal.aborted) throw this.createLostReplyError('timed-out', 'timed out');
      throw error instanceof ServerError ? error : this.convertError(error);
    } finally {
      timer.clear();
    }
  }

  createServerError(status: number, body: unknown, headers?: ResponseHeaders): ServerError {
    const response = parseErrorResponse(status, body, (text) => redactError(text, this.key));
    response.retryAfterMs = headers && getRetryAfterMs(headers);
    return new ServerError(response, this.model, this.endpoint);
  }

  private send({ url, body, headers }: ApiRequest, signal: AbortSignal): ReturnType<Fetch> {
    return this.fetch(url.startsWith('/') ? this.endpoint.baseUrl + url : url, {
      method: body ? 'POST' : 'GET',
      headers: { ...this.headers, ...(body && { 'content-type': 'application/json' }), ...headers },
      body: body instanceof Uint8Array ? (body as Uint8Array<ArrayBuffer>) : JSON.stringify(body),
      signal,
      // Following one would carry the prompt, and an `api-key` header, to another host.
      redirect: 'manual',
    });
  }

  private convertError(error: unknown): ModelError {
    let root = error;
    while (root instanceof Error && root.cause) root = root.cause;
    const reason = redactError(
      String((root as NodeJS.ErrnoException).code ?? getErrorMessage(root)),
      this.key,
    );
    if (!NEVER_CONNECTED.test(reason)) {
      return this.createLostReplyError('server-fault', `dropped the connection (${reason})`);
    }
    const { origin, provider } = this.endpoint;
    const step = provider.hosted
      ? 'Check the network and any proxy'
      : 'Check that the server is running at that address';
    const fault = `${origin} cannot be reached (${reason})`;
    const details = { model: this.model, origin, fault };
    return new ModelError('unreachable', `${fault}. ${step}, then resume.`, details);
  }

  private createLostReplyError(cause: 'timed-out' | 'server-fault', predicate: string): ModelError {
    const { origin } = this.endpoint;
    const fault = `${origin} ${predicate}`;
    const message = `${fault}. Check the server and the network, then resume.`;
    return new ModelError(cause, message, { model: this.model, origin, fault, mayBeBilled: true });
  }
}

function createHeaders(
  { provider }: Endpoint,
  key: string | undefined,
  access: ModelAccess,
): Record<string, string> {
  const headers: Record<string, string> = {
    accept: 'application/json',
    'user-agent': `persona-lab/${VERSION}`,
    // A gateway that replays a cached reply would make every trial a copy of one.
    'cache-control': 'no-cache, no-store',
  };
  if (key && provider.keyHeader) headers[provider.keyHeader] = key;
  else if (key) headers.authorization = `Bearer ${key}`;
  if (key && key === readEnvVariable('OPENAI_API_KEY', access) && provider.id === 'openai') {
    const organization = readEnvVariable('OPENAI_ORG_ID', access);
    const project = readEnvVariable('OPENAI_PROJECT_ID', access);
    if (organization) headers['openai-organization'] = organization;
    if (project) headers['openai-project'] = project;
  }
  if (provider.dialect === 'openrouter') headers['x-openrouter-cache'] = 'false';
  return headers;
}

/** Gateways send their errors as text or HTML. */
function parseErrorBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function redactReply(text: string, key = ''): string {
  return key.length >= MIN_KEY_LENGTH_IN_REPLY ? text.replaceAll(key, REDACTED_KEY) : text;
}

function redactError(text: string, key = ''): string {
  const withoutKey =
    key.length >= MIN_KEY_LENGTH_IN_ERROR ? text.replaceAll(key, REDACTED_KEY) : text;
  return withoutKey.replace(MASKED_KEY, REDACTED_KEY);
}
