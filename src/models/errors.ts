/** Errors that a retry cannot fix: they need an action by the user. */
const FINAL_CAUSES = [
  'missing-key',
  'bad-key',
  'unknown-provider',
  'missing-endpoint',
  'bad-endpoint',
  'unknown-model',
  'no-credit',
  'bad-setting',
  'bad-request',
  'download-failed',
  'load-failed',
  'in-character',
] as const;

/** Errors that a retry may fix. `server-fault` covers all unrecognised ones. */
type TransientCause = 'rate-limited' | 'overloaded' | 'unreachable' | 'timed-out' | 'server-fault';

export type ModelErrorCause = (typeof FINAL_CAUSES)[number] | TransientCause;

export interface ModelErrorDetails {
  /** As the study names it: `openai/gpt-6-luna`. */
  model?: string;
  /** Where the call went, which is also what its key is stored under. */
  origin?: string;
  /** The delay that the server requested. */
  retryAfterMs?: number;
  /** The server may have done the work, and charged for it, before the reply was lost. */
  mayBeBilled?: boolean;
  /** What went wrong, with no next step, to show while the call is still being retried. */
  fault?: string;
}

/** A model gave no reply. The message says why and what to do next, and never holds a key. */
export class ModelError extends Error {
  override readonly name = 'ModelError';
  override readonly cause: ModelErrorCause;
  readonly details: ModelErrorDetails;

  constructor(cause: ModelErrorCause, message: string, details: ModelErrorDetails = {}) {
    super(message);
    this.cause = cause;
    this.details = details;
  }

  get isFinal(): boolean {
    return (FINAL_CAUSES as readonly string[]).includes(this.cause);
  }

  /** Fewer calls at once may help. */
  get isOverload(): boolean {
    return ['rate-limited', 'overloaded', 'timed-out'].includes(this.cause);
  }
}
