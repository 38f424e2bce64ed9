import type { ModelError } from '../models/errors.ts';
import type { DownloadProgress } from '../models/local/download.ts';
import type { StorageError } from './run-writer.ts';
import type { Run } from './run.ts';
import type { SlotCount } from './slots.ts';

export interface Wait {
  reason: 'rate-limit' | 'retry';
  /** As `Date.now` counts. */
  until: number;
  /** What went wrong, if the wait follows an error. */
  fault?: string;
}

/** The calls in a model's pending batches, and how many the server has finished. */
export interface BatchProgress {
  calls: number;
  finished: number;
}

/** `done` and `total` count the plan's slots, with those that earlier runs filled. */
export interface ModelProgress extends SlotCount {
  model: string;
  wait?: Wait;
  download?: DownloadProgress;
  batch?: BatchProgress;
}

export interface Progress<Study = unknown, Design = unknown> extends SlotCount {
  models: ModelProgress[];
  calls: number;
  /** US dollars in the whole directory so far, or null if some calls have no known price. */
  cost: number | null;
  /** As in `ArmAnswers`, for any arm. */
  isCostUpperBound?: boolean;
  /** Live: it changes as replies arrive. */
  run: Run<Study, Design>;
}

/** Every reason but `done` leaves a run that can be resumed. `message` says so, for the user. */
export type Stop =
  | { reason: 'done' }
  | { reason: 'cancelled' | 'budget' | 'batch-pending'; message: string }
  /** The plan is finished, but the directory also holds a larger study that is not. */
  | { reason: 'incomplete'; message: string }
  | { reason: 'error'; message: string; error: ModelError | StorageError };

/** `cost` is the most that the run may have been billed, as a cost cap counts it. */
export function sumSpending({ arms, unsettledCost = 0 }: Run): {
  calls: number;
  cost: number;
  unpricedCalls: number;
} {
  const sum = (key: 'calls' | 'cost' | 'unpricedCalls'): number =>
    arms.reduce((total, { spent }) => total + spent[key], 0);
  return {
    calls: sum('calls'),
    cost: sum('cost') + unsettledCost,
    unpricedCalls: sum('unpricedCalls'),
  };
}
