/** US dollars for a million tokens. */
export interface TokenPrice {
  input: number;
  output: number;
  cachedInput?: number;
}

/**
 * How to reach models. All of it must come from the user's own command line, environment or
 * machine settings, never from a workspace file, since it decides where keys go.
 */
export interface ModelAccess {
  /** One server for every model, whose names are then that server's own. */
  baseUrl?: string;
  /** Addresses by provider id, in place of the presets'. */
  endpoints?: Record<string, string>;
  /** The key stored for an origin, such as `https://api.openai.com`. It outranks the environment. */
  keyFor?(origin: string): PromiseLike<string | undefined> | string | undefined;
  /** By model name as the study gives it, in place of the price table's. */
  prices?: Record<string, TokenPrice>;
  /** Defaults to the process's. */
  env?: Record<string, string | undefined>;
  /** Defaults to one on `node:http`, which in VS Code follows the proxy settings. */
  fetch?: Fetch;
}

/** The part of `fetch` that model calls use. */
export type Fetch = (
  url: string,
  init: {
    method: string;
    headers: Record<string, string>;
    body?: string | Uint8Array<ArrayBuffer>;
    signal: AbortSignal;
    redirect: 'manual';
  },
) => Promise<{ status: number; headers: ResponseHeaders; body: AsyncIterable<Uint8Array> | null }>;

export type ResponseHeaders = Pick<Headers, 'get'>;
