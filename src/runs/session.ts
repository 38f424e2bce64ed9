import { setMaxListeners } from 'node:events';
import { ModelError } from '../models/errors.ts';
import { StorageError, type RunWriter } from './run-writer.ts';

/** After a final error, calls in flight get this long to complete, since they will be billed. */
const GRACE_MS = 5000;

/** What the jobs of one execution share: the directory, and whether and why to stop. */
export class Session {
  /** The error that stopped the run, or else the first that stopped one model. */
  error: ModelError | StorageError | undefined;
  /** A bug in this program, to be thrown once the directory is closed. */
  defect: { thrown: unknown } | undefined;
  isBudgetSpent = false;
  isStopping = false;
  private readonly controller = new AbortController();
  private readonly waiters = new Set<() => void>();
  private grace: NodeJS.Timeout | undefined;
  readonly writer: RunWriter;
  readonly seed: number;
  readonly backoffMs: number;

  constructor(writer: RunWriter, seed: number, backoffMs: number) {
    this.writer = writer;
    this.seed = seed;
    this.backoffMs = backoffMs;
    setMaxListeners(0, this.signal);
  }

  /** Aborts the calls in flight. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  readonly cancel = (): void => {
    this.isStopping = true;
    clearTimeout(this.grace);
    this.controller.abort();
    this.notifyChange();
  };

  /** Ends the whole run. */
  stop(error: unknown): void {
    if (this.signal.aborted && !(error instanceof StorageError)) return;
    if (error instanceof ModelError) {
      if (!this.isStopping) this.error = error;
      this.isStopping = true;
      this.grace ??= setTimeout(this.cancel, GRACE_MS);
      this.notifyChange();
      return;
    }
    if (error instanceof StorageError) this.error = error;
    else this.defect = { thrown: error };
    this.cancel();
  }

  /** Every call to one model fails. The other models continue. */
  recordModelError(error: ModelError): void {
    this.error ??= error;
  }

  /** Resolves at the next `notifyChange`, or at `time` on the clock of `performance.now`. */
  waitForChange(time = Infinity): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.waiters.delete(wake);
        resolve();
      };
      const timer =
        time < Infinity ? setTimeout(wake, Math.max(1, time - performance.now())) : undefined;
      this.waiters.add(wake);
    });
  }

  notifyChange(): void {
    for (const wake of this.waiters) wake();
  }
}
