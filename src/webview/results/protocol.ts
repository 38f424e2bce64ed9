import type { AnyReport } from '../../report/document.ts';
import type { RunProgress } from '../file-status.ts';

/** A run directory, with the .persona file that it belongs to. */
export interface RunRef {
  file: string;
  directory: string;
}

/** A comparison or a table's analysis, which has no directory to be read from again. */
export interface StandaloneReport {
  file: string;
  title: string;
  report: AnyReport;
}

/** What a panel shows. */
export type Subject = RunRef | StandaloneReport;

/** The page keeps it, so that the panel comes back after a reload. */
export type PanelState = Subject & Pick<PanelContent, 'isPinned'>;

export function getRunDirectory(subject: Subject): string | undefined {
  return 'directory' in subject ? subject.directory : undefined;
}

export const ACTIONS = {
  cancel: 'Stop',
  resume: 'Resume',
  run: 'Run again',
  showResults: 'Show the latest run',
  findCause: 'Find the cause',
  suggestFix: 'Suggest a fix',
  applyFix: 'Apply the fix',
  explain: 'Explain this shift',
  judge: 'Judge again…',
  runWithModel: 'Run with another model…',
  editStudy: 'Edit the file',
  compare: 'Compare…',
  export: 'Export…',
} as const;

/** Each is the command `personaLab.NAME`. */
export type Action = keyof typeof ACTIONS;

export interface PanelContent {
  subject: Subject;
  report: AnyReport | null;
  /** What the reader should know first, or why there is no report. */
  notice: string | null;
  /** The user opened an earlier run, so the panel does not move on to the latest. */
  isPinned?: boolean;
  actions: Action[];
}

/** Carries the calls of a ReplySource. */
interface RepliesMessage {
  type: 'replies';
  call: unknown;
}

export type ToResults =
  | { type: 'show'; shown: PanelContent }
  | { type: 'progress'; progress: RunProgress | null }
  | RepliesMessage;

export type FromResults =
  | { type: 'action'; action: Action }
  | { type: 'saveFile'; name: string; text: string }
  | RepliesMessage;
