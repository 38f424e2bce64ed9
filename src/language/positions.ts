import { Text } from '@codemirror/state';
import type { Span } from '../input/problem.ts';

/** Counted from 0. Unlike an offset, it is the same whichever line ends a file has. */
export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface TextEdit {
  range: Range;
  text: string;
}

export const FILE_START: Range = {
  start: { line: 0, character: 0 },
  end: { line: 0, character: 0 },
};

export function toLines(text: string): Text {
  return Text.of(text.split(/\r\n?|\n/));
}

export function toPosition(lines: Text, offset: number): Position {
  const { number, from } = lines.lineAt(offset);
  return { line: number - 1, character: offset - from };
}

/** A position past the end, as a late answer can hold, gives the nearest offset. */
export function toOffset(lines: Text, { line, character }: Position): number {
  if (line >= lines.lines) return lines.length;
  const { from, to } = lines.line(line + 1);
  return Math.min(from + character, to);
}

export function toTextRange(lines: Text, { start, end }: Span): Range {
  const within = (offset: number): Position => toPosition(lines, Math.min(offset, lines.length));
  return { start: within(start), end: within(end) };
}

export function toSpan(lines: Text, { start, end }: Range): { from: number; to: number } {
  return { from: toOffset(lines, start), to: toOffset(lines, end) };
}

/** Leaves any carriage returns in the lines, so that offsets into `text` hold. */
export function indexLines(text: string): Text {
  return Text.of(text.split('\n'));
}

/** How many characters two texts begin with in common. */
export function getCommonPrefixLength(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

/** The one replacement that turns `before` into `after`. */
export function computeEdit(before: string, after: string): TextEdit {
  const shorter = Math.min(before.length, after.length);
  let start = getCommonPrefixLength(before, after);
  let suffixLength = 0;
  while (
    suffixLength < shorter - start &&
    before.at(-1 - suffixLength) === after.at(-1 - suffixLength)
  )
    suffixLength++;
  // An editor cannot cut a CRLF or a surrogate pair in two.
  if (/[\r\ud800-\udbff]/.test(before[start - 1] ?? '')) start--;
  if (suffixLength > 0 && /[\r\ud800-\udbff]/.test(before.at(-1 - suffixLength) ?? ''))
    suffixLength--;
  const range = toTextRange(indexLines(before), { start, end: before.length - suffixLength });
  return { range, text: after.slice(start, after.length - suffixLength) };
}
