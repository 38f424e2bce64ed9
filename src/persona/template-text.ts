import { InputError, getSourceLocation, type SourceFile, type Span } from '../input/problem.ts';

interface Position {
  line: number;
  column: number;
}

/** A template as Handlebars reads it, with a mapping from its positions to file offsets. */
export class TemplateText {
  /** Line ends are "\n", so that a file gives the same prompt however it was saved. */
  readonly text: string;
  private readonly lineStarts: number[];
  readonly file: SourceFile;
  readonly start: number;

  constructor(file: SourceFile, start: number) {
    this.file = file;
    this.start = start;
    const body = file.text.slice(start);
    const lineEnds = Array.from(body.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length);
    this.lineStarts = [0, ...lineEnds].map((offset) => start + offset);
    this.text = body.replace(/\r\n?/g, '\n');
  }

  getSpan({ start, end }: { start: Position; end: Position }): Span {
    return { start: this.getOffset(start), end: this.getOffset(end) };
  }

  getOffset({ line, column }: Position): number {
    return (this.lineStarts[line - 1] ?? this.file.text.length) + column;
  }

  createError(message: string, span: Span): InputError {
    return new InputError(message, getSourceLocation(this.file, span));
  }
}
