/** Text that knows where each of its characters came from: a file, or a variable. */
import type { Origin, TextPiece } from './prompt.ts';

export class MappedText {
  readonly pieces: TextPiece[];
  readonly value: string;
  /** The offset in `value` of each piece. */
  private readonly starts: number[] = [];

  constructor(pieces: readonly TextPiece[]) {
    this.pieces = pieces.filter(({ text }) => text !== '');
    let value = '';
    for (const { text } of this.pieces) {
      this.starts.push(value.length);
      value += text;
    }
    this.value = value;
  }

  /**
   * Part of a file, with each match of `escapes` (a global pattern) replaced by `decode`'s result.
   */
  static decode(
    fileText: string,
    [file, start, end]: Origin,
    quoting: string[],
    escapes: RegExp,
    decode: (escape: string, origin: Origin) => string,
  ): MappedText {
    const pieces: TextPiece[] = [];
    let offset = start;
    const addVerbatim = (until: number): void =>
      void pieces.push({
        text: fileText.slice(offset, until),
        origin: [file, offset, until],
        quoting,
      });
    for (const { 0: escape, index } of fileText.slice(start, end).matchAll(escapes)) {
      addVerbatim(start + index);
      offset = start + index + escape.length;
      const origin: Origin = [file, start + index, offset];
      pieces.push({ text: decode(escape, origin), origin, quoting });
    }
    addVerbatim(end);
    return new MappedText(pieces);
  }

  static join(texts: readonly MappedText[]): MappedText {
    return new MappedText(texts.flatMap(({ pieces }) => pieces));
  }

  slice(start: number, end = this.value.length): MappedText {
    const pieces: TextPiece[] = [];
    for (let index = this.findPiece(start); this.starts[index]! < end; index++) {
      const offset = this.starts[index]!;
      pieces.push(slicePiece(this.pieces[index]!, Math.max(0, start - offset), end - offset));
    }
    return new MappedText(pieces);
  }

  /** Without the matches of a global pattern. */
  remove(pattern: RegExp): MappedText {
    const kept: MappedText[] = [];
    let offset = 0;
    for (const { 0: match, index } of this.value.matchAll(pattern)) {
      kept.push(this.slice(offset, index));
      offset = index + match.length;
    }
    return MappedText.join([...kept, this.slice(offset)]);
  }

  /** Without the characters at its ends that match `character`. */
  trim(character: RegExp, side: 'start' | 'end' | 'both' = 'both'): MappedText {
    let [start, end] = [0, this.value.length];
    while (side !== 'end' && start < end && character.test(this.value[start]!)) start++;
    while (side !== 'start' && start < end && character.test(this.value[end - 1]!)) end--;
    return this.slice(start, end);
  }

  /** With CR LF and CR as LF, as Python reads a text file. */
  normalizeLineEnds(): MappedText {
    const { pieces } = this.remove(/\r(?=\n)/g);
    return new MappedText(
      pieces.map((piece) => ({ ...piece, text: piece.text.replaceAll('\r', '\n') })),
    );
  }

  /** As the source of a template, whose own syntax inserted text must be escaped for first. */
  addQuoting(name: string): MappedText {
    return new MappedText(
      this.pieces.map((piece) => ({ ...piece, quoting: [name, ...(piece.quoting ?? [])] })),
    );
  }

  /** Where a range of the text is in its file. */
  getOrigin(start = 0, end = this.value.length): Origin {
    const origins = this.slice(start, Math.max(end, start + 1)).pieces.flatMap(({ origin }) =>
      origin ? [origin] : [],
    );
    const [first = this.pieces.at(-1)?.origin ?? [0, 0, 0]] = origins;
    return [first[0], first[1], Math.max(first[2], origins.at(-1)?.[2] ?? 0)];
  }

  private findPiece(offset: number): number {
    let [low, high] = [0, this.starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.starts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

/** Whether each character of the piece is one character of its file. */
export function isVerbatim({ text, origin }: TextPiece): boolean {
  return origin !== undefined && origin[2] - origin[1] === text.length;
}

export function slicePiece(piece: TextPiece, start: number, end = piece.text.length): TextPiece {
  const text = piece.text.slice(start, end);
  if (!isVerbatim(piece)) return { ...piece, text };
  const [file, offset] = piece.origin!;
  return { ...piece, text, origin: [file, offset + start, offset + start + text.length] };
}
