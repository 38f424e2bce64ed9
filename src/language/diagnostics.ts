import { basename } from 'node:path';
import type { SourceLocation, Problem, SourceFile } from '../input/problem.ts';
import type { Reference } from '../persona/load-template.ts';
import { FILE_START, indexLines, toTextRange, type Range } from './positions.ts';
import type { Diagnostic } from './types.ts';

/** Rendering more diagnostics slows the editor. */
const MAX_PROBLEMS = 200;

/** A problem in another file shows there, and again where `file` refers to it. */
export function createDiagnostics(
  file: SourceFile,
  problems: Problem[],
  references: Reference[],
): Diagnostic[] {
  const lines = indexLines(file.text);
  return problems
    .slice(0, MAX_PROBLEMS)
    .flatMap(({ severity, message, place, fix }): Diagnostic[] => {
      const here = { path: file.path, severity };
      if (!place || place.file === file.path) {
        const range = place?.span ? toTextRange(lines, place.span) : FILE_START;
        const edit = fix && { range: toTextRange(lines, fix.span), text: fix.text };
        return [{ ...here, range, message, fix: edit && { title: fix.title, edit } }];
      }
      const span = references.find(({ path }) => path === place.file)?.span;
      const where = [basename(place.file), place.line].filter(Boolean).join(':');
      const range = span ? toTextRange(lines, span) : FILE_START;
      const atReference = { ...here, range, message: `${where}: ${message}` };
      // Without a line, the error concerns the file as a whole, which may not even exist.
      if (place.line === undefined) return [atReference];
      const cause = { path: place.file, range: toExternalRange(place) };
      const fixesSpan =
        fix && fix.span.start === place.span?.start && fix.span.end === place.span.end;
      const fixThere = fixesSpan
        ? { title: fix.title, edit: { range: cause.range, text: fix.text } }
        : undefined;
      return [
        { ...atReference, cause },
        { ...cause, severity, message, fix: fixThere },
      ];
    });
}

/** Editors cut a range that runs past the end of its line. */
function toExternalRange({ line = 1, column = 1, span }: SourceLocation): Range {
  const start = { line: line - 1, character: column - 1 };
  return {
    start,
    end: { ...start, character: start.character + (span ? span.end - span.start : 0) },
  };
}
