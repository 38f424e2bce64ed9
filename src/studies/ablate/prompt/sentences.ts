/** Splits prose into sentences, list items and data blocks. It knows no template language. */
import type { Span } from '../../../input/problem.ts';

/** Fenced code, and JSON that starts a line. Each stays whole. */
const DATA_BLOCK = /^[ \t]*```[^]*?```|^([ \t]*)[{[][ \t]*\r?\n[^]*?\n\1[}\]]|\{\s*"[^\r\n]*\}/gm;
/** Prompts use XML tags as delimiters, so no segment includes one. */
const XML_TAG = /<\/?[A-Za-z][\w:-]*(?:\s[^<>\n]*)?>/g;
const LIST_MARKER = /^[ \t]*(?:[-*+•]|\d+[.)]|#+)[ \t]/;
const FIELD_LABEL = /^[ \t]*[^\s:]+(?: [^\s:]+)?:(?:\s|$)/;
const ABBREVIATION = /\b(?:Dr|Mr|Mrs|Ms|Prof|St|vs|e\.g|i\.e|approx)\./g;
const SENTENCE_END = /[\p{Sentence_Terminal}:]["'”’)]*\s*$/u;
/** A line at least this long that ends in mid-sentence was wrapped by its author. */
const MIN_WRAPPED_LENGTH = 60;

let segmenter: Intl.Segmenter | undefined;

/** Spans of `text`, trimmed and in order. Each has a letter or a digit. */
export function* splitSentences(text: string): Generator<Span> {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'sentence' });
  // Each mask has the length of what it replaces, so offsets stay valid.
  const masked = text
    .replace(DATA_BLOCK, (block) => block.replace(/\S[^]*/, ({ length }) => 'X'.repeat(length)))
    .replace(XML_TAG, ({ length }) => '\n'.repeat(length))
    .replace(ABBREVIATION, ({ length }) => 'X'.repeat(length));
  for (const { start, end } of listLogicalLines(masked)) {
    const line = masked.slice(start, end).replace(/[\r\n]/g, ' ');
    const parts = LIST_MARKER.test(line) ? [{ index: 0, segment: line }] : segmenter.segment(line);
    for (const { index, segment } of parts) {
      if (!/[\p{L}\p{N}]/u.test(segment)) continue;
      yield {
        start: start + index + segment.length - segment.trimStart().length,
        end: start + index + segment.trimEnd().length,
      };
    }
  }
}

/** Whether text that follows `text` starts a sentence. */
export function endsSentence(text: string): boolean {
  const lastLine = text.slice(text.lastIndexOf('\n') + 1);
  return lastLine.trim() === '' || SENTENCE_END.test(lastLine);
}

/** The lines of `text`, each with the lines that it was wrapped onto. */
function listLogicalLines(text: string): Span[] {
  const lines: Span[] = [];
  let previous = '';
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    const last = lines.at(-1);
    const isAdjacent = last && /^(\r\n?|\n)$/.test(text.slice(last.end, index));
    if (isAdjacent && continuesLine(previous, line)) last.end = index + line.length;
    else lines.push({ start: index, end: index + line.length });
    previous = line;
  }
  return lines;
}

function continuesLine(previous: string, line: string): boolean {
  if (LIST_MARKER.test(line) || FIELD_LABEL.test(line) || /^\s*(#|$)/.test(previous)) return false;
  if (LIST_MARKER.test(previous) && /^\s+\S/.test(line)) return true;
  if (SENTENCE_END.test(previous)) return false;
  return /^\s*\p{Ll}/u.test(line) || previous.length >= MIN_WRAPPED_LENGTH;
}
