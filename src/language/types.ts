import type { FileSource } from '../input/files.ts';
import type { Range, TextEdit } from './positions.ts';

/** What the language service needs from an editor. */
export interface LanguageServiceHost {
  files: FileSource;
  models(): Promise<string[]>;
}

export interface Location {
  path: string;
  range: Range;
}

export interface Diagnostic extends Location {
  severity: 'error' | 'warning';
  message: string;
  fix?: { title: string; edit: TextEdit };
  /** On a reference to another file: the error's location in that file. */
  cause?: Location;
}

export interface Suggestion {
  label: string;
  kind: 'key' | 'value' | 'file' | 'directory' | 'variable' | 'partial' | 'helper';
  /** What to write, where it is not the label. */
  insert?: string;
  /** A few words beside the label. */
  detail?: string;
  description?: string;
  /** Something must follow, so the editor should suggest again. */
  continues?: boolean;
}

/** A name that is valid at a position. Completion lists them; hover and definition look one up. */
export interface Entry extends Suggestion {
  /** Where it is defined. */
  location?: Location;
}

export interface Suggestions {
  range: Range;
  items: Suggestion[];
}

/** All plain text, since it quotes the user's files. */
export interface Hover {
  range: Range;
  title: string;
  description?: string;
  excerpt?: string;
}
