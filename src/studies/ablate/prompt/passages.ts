/** The running text of a linked prompt as it is sent, with a mapping to its file's offsets. */
import type { SourceFile, Span } from '../../../input/problem.ts';
import {
  listPromptPassages,
  type PromptPassage,
  type PromptRange,
} from '../../../prompts/edits.ts';
import type { LinkedPrompt } from '../../../prompts/prompt.ts';

/** A block whose last text ends a sentence or a line. */
const ENDS_SENTENCE = /[\p{Sentence_Terminal}\n]\s*(?:\{[^{}]*\}|\{\{[^{}]*\}\}|["'`}]+)$/u;

export class Passage {
  readonly file: SourceFile;
  /** Tags are as in the source. */
  readonly text: string;
  /** `text` with each tag as one word of the same length. */
  readonly maskedText: string;
  /** For each UTF-16 unit of `text`, the span of the file that it comes from. */
  private readonly origins: Span[];

  constructor({ file, ranges }: PromptPassage) {
    this.file = file;
    this.text = ranges.map(({ text }) => text).join('');
    this.maskedText = ranges.map(maskRange).join('');
    this.origins = ranges.flatMap(({ kind, start, end, text }) => {
      const isVerbatim = kind === 'text' && end - start === text.length;
      return Array.from({ length: text.length }, (_, index) =>
        isVerbatim ? { start: start + index, end: start + index + 1 } : { start, end },
      );
    });
  }

  toFileSpan({ start, end }: Span): Span {
    return { start: this.origins[start]!.start, end: this.origins[end - 1]!.end };
  }

  /** Undefined unless the file's `span` starts and ends in this passage. */
  fromFileSpan(span: Span): Span | undefined {
    const start = this.origins.findIndex((origin) => origin.start === span.start);
    const end = this.origins.findLastIndex((origin) => origin.end === span.end) + 1;
    return start >= 0 && end > 0 ? { start, end } : undefined;
  }
}

const passageCache = new WeakMap<LinkedPrompt, Passage[]>();

export function listPassages(prompt: LinkedPrompt | undefined): Passage[] {
  if (!prompt) return [];
  if (!passageCache.has(prompt)) {
    passageCache.set(
      prompt,
      listPromptPassages(prompt).map((passage) => new Passage(passage)),
    );
  }
  return passageCache.get(prompt)!;
}

function maskRange({ kind, text }: PromptRange): string {
  if (kind === 'text') return text;
  return 'X'.repeat(text.length - 1) + (kind === 'block' && ENDS_SENTENCE.test(text) ? '!' : 'X');
}
