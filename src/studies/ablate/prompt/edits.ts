/** Text edits of a study's template. They need no file access, so they apply to a stored study too. */
import type { SourceFile, Span } from '../../../input/problem.ts';
import type { TemplateSource } from '../../../persona/template.ts';
import { applyPromptEdits, createSourceEdits } from '../../../prompts/edits.ts';
import { listPassages } from './passages.ts';

/** Replaces a span of the template's file whose `path` is `file`. */
export interface TextEdit extends Span {
  file: string;
  text: string;
}

/** `edits` must not overlap, and those of the .persona file must lie in its body. */
export function applyEdits(template: TemplateSource, edits: readonly TextEdit[]): TemplateSource {
  // An unedited file keeps its identity, by which compiled templates are cached.
  const editFile = (file: SourceFile): SourceFile => {
    const own = edits.filter((edit) => edit.file === file.path);
    return own.length > 0 ? { ...file, text: applyTextEdits(file.text, own) } : file;
  };
  const partials = Object.entries(template.partials).map(
    ([name, file]) => [name, editFile(file)] as const,
  );
  const { prompt } = template;
  return {
    ...template,
    file: editFile(template.file),
    partials: Object.fromEntries(partials),
    ...(prompt && { prompt: applyPromptEdits(prompt, edits) }),
  };
}

/** `edits` as they are to be made in the real files: those of a linked prompt keep its code valid. */
export function toFileEdits({ prompt }: TemplateSource, edits: readonly TextEdit[]): TextEdit[] {
  if (!prompt) return [...edits];
  const { linked = [], own = [] } = Object.groupBy(edits, ({ file }) =>
    prompt.files.some(({ path }) => path === file) ? 'linked' : 'own',
  );
  return [...own, ...createSourceEdits(prompt, linked)];
}

export function applyTextEdits(text: string, edits: readonly Omit<TextEdit, 'file'>[]): string {
  const sorted = edits.toSorted((a, b) => a.start - b.start);
  const parts = sorted.map(
    (edit, index) => text.slice(sorted[index - 1]?.end ?? 0, edit.start) + edit.text,
  );
  return parts.join('') + text.slice(sorted.at(-1)?.end ?? 0);
}

export function listTemplateFiles({ file, partials, prompt }: TemplateSource): SourceFile[] {
  return [file, ...Object.values(partials), ...(prompt?.files ?? [])];
}

/** Edits that delete `segments`, with the spaces and empty lines that they would leave. */
export function createRemovalEdits(
  template: TemplateSource,
  segments: readonly Omit<TextEdit, 'text'>[],
): TextEdit[] {
  return [...Map.groupBy(segments, ({ file }) => file)].flatMap(([file, spans]) => {
    const passages = listPassages(template.prompt).filter((passage) => passage.file.path === file);
    const { text } = listTemplateFiles(template).find(({ path }) => path === file)!;
    // A linked prompt's spaces and line ends are those of the text that is sent, not of its code.
    const removals =
      passages.length === 0
        ? getRemovalSpans(text, spans)
        : passages.flatMap((passage) => {
            const own = spans.flatMap((span) => passage.fromFileSpan(span) ?? []);
            return getRemovalSpans(passage.text, own).map((span) => passage.toFileSpan(span));
          });
    return removals.map((span) => ({ file, ...span, text: '' }));
  });
}

function getRemovalSpans(text: string, spans: readonly Span[]): Span[] {
  const sorted = spans.toSorted((a, b) => a.start - b.start);
  const widened = mergeSpans(text, sorted, /^[ \t]*$/).map((span) => addLineSpace(text, span));
  const paragraphs = mergeSpans(text, widened, /^$/).map(({ start, end }) => {
    const followsEmptyLine = /\n\r?\n$/.test(text.slice(Math.max(0, start - 3), start));
    const emptyLine = followsEmptyLine ? /^\r?\n/.exec(text.slice(end, end + 2)) : null;
    return { start, end: end + (emptyLine?.[0].length ?? 0) };
  });
  return mergeSpans(text, paragraphs, /^$/);
}

/** Joins neighbours whose gap matches `gapPattern`. */
function mergeSpans(text: string, spans: readonly Span[], gapPattern: RegExp): Span[] {
  const merged: Span[] = [];
  for (const { start, end } of spans) {
    const last = merged.at(-1);
    if (last && gapPattern.test(text.slice(last.end, start))) last.end = end;
    else merged.push({ start, end });
  }
  return merged;
}

/** Adds the spaces on one side of `span` or, if nothing else is on its lines, the whole lines. */
function addLineSpace(text: string, span: Span): Span {
  let { start, end } = span;
  while (/[ \t]/.test(text[start - 1] ?? '')) start--;
  while (/[ \t]/.test(text[end] ?? '')) end++;
  const lineEnd = /^(\r\n?|\n|$)/.exec(text.slice(end, end + 2));
  if (!lineEnd) return { start: span.start, end };
  const startsLine = /[\r\n]/.test(text[start - 1] ?? '\n');
  return { start, end: end + (startsLine ? lineEnd[0].length : 0) };
}
