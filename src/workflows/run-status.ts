/** The one state of a run, from which every view and the command line take their wording. */
import { formatCount } from '../input/format-count.ts';
import type { SlotCount } from '../runs/slots.ts';
import type { StopRecord } from '../runs/stop-record.ts';

/** What the run directory says, for any kind of study. */
export interface RunFacts {
  slots: SlotCount;
  /** `controls`: the study is finished, and only the controls that Explain added are not. */
  unfinished: 'study' | 'controls' | null;
  /** A live process has locked the directory. */
  isLocked: boolean;
  hasPendingBatches: boolean;
  stop: StopRecord | null;
}

/** How the run relates to its .persona file now. */
export interface FileFacts {
  /** The file, or something that it refers to, would now ask other questions. */
  isStale: boolean;
  /** The run's models, if they were chosen in place of those that the file names. */
  substituteModels: string[];
}

export interface RunStatus {
  /** `partial` while more answers are on their way. Only `current` is a result for the file. */
  state: 'current' | 'stale' | 'partial' | 'stopped';
  /** A few words to put before the headline. Null if the result needs no qualification. */
  label: string | null;
  /** The same in full sentences. */
  notice: string | null;
  isStale: boolean;
  isResumable: boolean;
}

type Description = [label: string, notice: string];

const STOP_CAUSES: Partial<Record<StopRecord['reason'], string>> = {
  cancelled: 'cancelled',
  budget: 'cost limit reached',
  incomplete: 'an earlier study in it is unfinished',
  storage: 'run directory not writable',
  'missing-key': 'no API key',
  'bad-key': 'API key rejected',
  'unknown-provider': 'unknown provider',
  'missing-endpoint': 'no endpoint set',
  'bad-endpoint': 'invalid endpoint',
  'unknown-model': 'unknown model',
  'no-credit': 'no credit left',
  'bad-setting': 'setting rejected',
  'bad-request': 'request rejected',
  'download-failed': 'model download failed',
  'load-failed': 'model failed to load',
  'in-character': 'replies are in character',
  'rate-limited': 'rate limit reached',
  overloaded: 'server overloaded',
  unreachable: 'server unreachable',
  'timed-out': 'server timed out',
  'server-fault': 'server error',
};

/** `isActive`: the calling process is executing the run, and may not have locked it yet. */
export function getRunStatus(run: RunFacts, file: FileFacts, isActive = false): RunStatus {
  const { isStale, substituteModels } = file;
  const isRunning = isActive || run.isLocked;
  const models = substituteModels.join(', ');
  const descriptions = [
    describeCompletion(run, isActive),
    isStale && ['file changed since', 'The file has changed since this run.'],
    models && [`run with ${models}`, `This run used ${models} in place of the file's model.`],
  ].filter((description): description is Description => Array.isArray(description));
  const label = descriptions.map(([text]) => text).join(', ');

  let state: RunStatus['state'] = isStale ? 'stale' : 'current';
  if (run.unfinished === 'study') state = run.hasPendingBatches ? 'partial' : 'stopped';
  return {
    state: isRunning ? 'partial' : state,
    label: label ? label[0]!.toUpperCase() + label.slice(1) : null,
    notice: descriptions.map(([, text]) => text).join(' ') || null,
    isStale,
    isResumable: run.unfinished !== null && !isRunning,
  };
}

function describeCompletion(run: RunFacts, isActive: boolean): Description | null {
  if (isActive) return ['running', 'This run is under way, so its figures will change.'];
  if (run.isLocked) {
    return ['running elsewhere', 'This run is under way in a terminal or another window.'];
  }
  if (!run.unfinished) return null;
  if (run.hasPendingBatches) {
    return [
      'waiting in a batch',
      'This run waits in a batch. Resume collects the answers that are ready.',
    ];
  }
  const [done, total] = [run.slots.done, run.slots.total].map(formatCount);
  const cause = (run.stop && STOP_CAUSES[run.stop.reason]) ?? 'interrupted';
  const limit = run.stop?.maxCost === undefined ? '' : ` ($${run.stop.maxCost})`;
  if (run.unfinished === 'controls') {
    return [
      'Explain stopped',
      `The result is complete. Explain was stopped: ${cause}${limit}. Resume finishes its controls.`,
    ];
  }
  const summary = `Stopped at ${done} of ${total} answers: ${cause}${limit}`;
  return [summary, `${summary}. The figures are not final. Resume asks for the rest.`];
}

/** For a view that has one line. The label is first, since a narrow view cuts off the end. */
export function formatStatusLine({ label }: RunStatus, headline: string): string {
  return label ? `${label} · ${headline}` : headline;
}
