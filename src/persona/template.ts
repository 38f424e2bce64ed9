import type { SourceFile } from '../input/problem.ts';
import type { LinkedPrompt } from '../prompts/prompt.ts';

export type Value = string | number | boolean | null | Value[] | { [name: string]: Value };
export type Variables = Record<string, Value>;

/** All that is needed to render a file again. Run directories store it. */
export interface TemplateSource {
  file: SourceFile;
  /** Where the template begins, after any front matter. */
  bodyStart: number;
  /** Every partial that it uses, the built-in ones too, so that a stored study never changes. */
  partials: Record<string, SourceFile>;
  /** An application's prompt, whose messages come before the template's. */
  prompt?: LinkedPrompt;
}
