import type { ModelErrorCause } from '../errors.ts';
import type { Completion, Request } from '../model.ts';

export type WorkerCompletion = Pick<Completion, 'replies' | 'usage' | 'sent' | 'constrained'>;

/** `load` gets an empty result once the model is ready. */
export type Job = { kind: 'load' } | { kind: 'complete'; request: Request };

export type ToWorker = { id: number } & (Job | { kind: 'cancel' });

export interface FromWorker {
  id: number;
  completion?: WorkerCompletion;
  error?: { cause: ModelErrorCause; message: string };
}
