import type { Setup } from '../../language/front-matter/setup.ts';
import type { Position } from '../../language/positions.ts';
import type { Preview, Selection, TriedReply } from '../../language/preview/preview.ts';
import type { Diagnostic, Hover, Location, Suggestions } from '../../language/types.ts';
import type { NextStep } from '../../report/next-step.ts';
import type { FileStatus } from '../file-status.ts';
import type { Update } from './change-exchange.ts';

export type Direction = 'undo' | 'redo';

export interface Answers {
  complete: Suggestions | null;
  hover: Hover | null;
}

/** A segment that Find the Cause confirmed. */
export interface MarkedCause extends Pick<Diagnostic, 'range' | 'message'> {
  fixTitle: string;
}

export type ToSource =
  | { type: 'open'; text: string; readOnly: boolean }
  | { type: 'edit'; update: Update; reason?: Direction }
  | { type: 'diagnostics'; text: string; diagnostics: Diagnostic[]; causes: MarkedCause[] }
  | { type: 'answer'; id: number; answer: Answers[keyof Answers] }
  | { type: 'reveal'; position: Position; preserveFocus?: boolean };

export type FromSource =
  | { type: 'edit'; update: Update; continues: boolean }
  | { type: 'step'; direction: Direction }
  /** The user has placed the cursor. */
  | { type: 'focus' }
  | { type: 'ask'; id: number; question: keyof Answers; position: Position }
  | { type: 'tryWithout'; index: number }
  | { type: 'define'; position: Position };

/** The parts of it that have changed are posted to the page. */
export interface PreviewState extends FileStatus {
  /** Null while the front matter is not valid YAML. */
  setup: Setup | null;
  problems: Diagnostic[];
  /** From the last text that had no errors. */
  preview: Preview | null;
  /** Calls, tokens and cost of a whole run. */
  estimate: string | null;
  /** What the trials can detect, in one sentence or more for each scale. */
  planning: string[];
  trusted: boolean;
}

export type ToPreview =
  | { type: 'file'; uri: string }
  | { type: 'state'; state: Partial<PreviewState> }
  | { type: 'tried'; column: string; reply: TriedReply | null };

export type SetupChange =
  /** An index past the last model adds one. */
  | { type: 'pickModel' | 'removeModel'; index: number }
  | { type: 'pickQuestionnaires' }
  | { type: 'setCount'; count: number | string };

export type FromPreview =
  | { type: 'select'; selection: Selection }
  | { type: 'try' | 'stopTrying'; column: string }
  | SetupChange
  | { type: 'step'; direction: Direction }
  | { type: 'save' }
  | { type: 'show'; location: Location }
  | {
      type: 'command';
      command: 'cancel' | 'showResults' | 'trust' | Exclude<NextStep['action'], 'showReplies'>;
    };

export type ToPage = ToPreview | { type: 'source'; message: ToSource };
export type FromPage = FromPreview | { type: 'source'; message: FromSource };

/** Kept by VS Code across a reload of the window. */
export interface PageState {
  uri?: string;
  selection?: Selection;
}
