/** Offsets into a file's text, in UTF-16 units as editors count them. */
export interface Span {
  start: number;
  end: number;
}

export interface SourceFile {
  path: string;
  text: string;
}

export interface SourceLocation {
  file: string;
  /** Counted from 1, as is `column`. */
  line?: number;
  column?: number;
  span?: Span;
}

/** A replacement in the problem's file that an editor can offer as a quick fix. */
export interface Fix {
  title: string;
  span: Span;
  text: string;
}

export interface Problem {
  severity: 'error' | 'warning';
  /** Names the cause and the next step. */
  message: string;
  place?: SourceLocation;
  fix?: Fix;
}

/** Per file. It bounds the time spent computing locations. */
export const MAX_PROBLEM_COUNT = 100;

/** The user gave something that cannot be used. The command line exits with status 2. */
export class InputError extends Error {
  readonly problems: Problem[];

  constructor(problems: Problem[] | string, place?: SourceLocation) {
    const list: Problem[] =
      typeof problems === 'string' ? [{ severity: 'error', message: problems, place }] : problems;
    super(list.map(formatProblem).join('\n'));
    this.problems = list;
  }
}

export function getSourceLocation({ path, text }: SourceFile, span: Span): SourceLocation {
  const lines = text.slice(0, span.start).split(/\r\n?|\n/);
  return { file: path, line: lines.length, column: lines.at(-1)!.length + 1, span };
}

export function formatProblem({ severity, message, place }: Problem): string {
  const where = place && [place.file, place.line, place.column].filter(Boolean).join(':');
  return `${where ? `${where}: ` : ''}${severity}: ${message}`;
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
