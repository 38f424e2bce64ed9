import type { Role } from '../prompts/roles.ts';

export { ROLES, parseRole, type Role } from '../prompts/roles.ts';

export interface Message {
  role: Role;
  content: string;
}

/** A message with the spans of its interpolated values, which the preview marks. */
export interface MarkedMessage extends Message {
  marks: { start: number; end: number; variable: string }[];
}

/** The template's own text, or the value of `variable`. */
interface TextPiece {
  text: string;
  variable?: string;
}

/** What a rendering puts out, in order. Only a role piece starts a message. */
export type Piece = TextPiece | { role: Role };

/** Messages are trimmed, and empty ones are left out. */
export function toMessages(pieces: readonly Piece[], firstRole: Role): MarkedMessage[] {
  return toUntrimmedMessages(pieces, firstRole)
    .map(trimMessage)
    .filter(({ content }) => content !== '');
}

export function toUntrimmedMessages(pieces: readonly Piece[], firstRole: Role): MarkedMessage[] {
  const messages: MarkedMessage[] = [{ role: firstRole, content: '', marks: [] }];
  for (const piece of pieces) {
    if ('role' in piece) {
      messages.push({ role: piece.role, content: '', marks: [] });
      continue;
    }
    const message = messages.at(-1)!;
    const start = message.content.length;
    message.content += piece.text;
    if (piece.variable === undefined) continue;
    message.marks.push({ start, end: message.content.length, variable: piece.variable });
  }
  return messages;
}

function trimMessage({ role, content, marks }: MarkedMessage): MarkedMessage {
  const trimmedLength = content.length - content.trimStart().length;
  const trimmed = content.trim();
  const shiftOffset = (offset: number): number =>
    Math.min(Math.max(offset - trimmedLength, 0), trimmed.length);
  const moved = marks.map((mark) => ({
    ...mark,
    start: shiftOffset(mark.start),
    end: shiftOffset(mark.end),
  }));
  return { role, content: trimmed, marks: moved.filter(({ start, end }) => start < end) };
}

export type Reorder = <Sentence>(sentences: Sentence[]) => Sentence[];

let segmenter: Intl.Segmenter | undefined;
/** Replaces a value during sentence segmentation, so that a full stop in data ends none. */
const VALUE_PLACEHOLDER = 'X';

/** Reorders the sentences of each message, and leaves the space between them where it is. */
export function reorderSentences(pieces: readonly Piece[], reorder: Reorder): Piece[] {
  const roleIndex = pieces.findIndex((piece) => 'role' in piece);
  if (roleIndex >= 0) {
    const [before, after] = [pieces.slice(0, roleIndex), pieces.slice(roleIndex + 1)];
    return [
      ...reorderSentences(before, reorder),
      pieces[roleIndex]!,
      ...reorderSentences(after, reorder),
    ];
  }
  // One piece for each UTF-16 unit of `maskedText`, so that its offsets index them.
  const units = (pieces as TextPiece[]).flatMap((piece) =>
    piece.variable === undefined ? piece.text.split('').map((text) => ({ text })) : [piece],
  );
  const maskedText = units
    .map((unit) => ('variable' in unit ? VALUE_PLACEHOLDER : unit.text))
    .join('');
  segmenter ??= new Intl.Segmenter('en', { granularity: 'sentence' });
  const spans = Array.from(segmenter.segment(maskedText), ({ index, segment }) => ({
    start: index + segment.length - segment.trimStart().length,
    end: index + segment.trimEnd().length,
  })).filter(({ start, end }) => start < end);

  const sentences = reorder(spans.map(({ start, end }) => units.slice(start, end)));
  const reordered = spans.flatMap(({ start }, index) => [
    ...units.slice(spans[index - 1]?.end ?? 0, start),
    ...sentences[index]!,
  ]);
  return [...reordered, ...units.slice(spans.at(-1)?.end ?? 0)];
}
