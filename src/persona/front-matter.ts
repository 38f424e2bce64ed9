import { InputError, getSourceLocation, type SourceFile, type Span } from '../input/problem.ts';

export interface Sections {
  /** The YAML between the two `---` lines, or null if the file is all template. */
  yaml: Span | null;
  bodyStart: number;
}

/** A comment in the syntax of YAML, C, HTML or Handlebars, as licence tools prepend them. */
const COMMENT =
  /\s*(?:(?:#|\/\/).*|\/\*[^]*?\*\/|<!--[^]*?-->|\{\{~?!--[^]*?--~?\}\}|\{\{~?![^]*?\}\})/gy;
const OPENING_FENCE = /^(\s*)---+[ \t]*(?:\r\n?|\n)/;
const CLOSING_FENCE = /^---+[ \t]*(?:\r\n?|\n|$)/m;
const STUDY_KEY =
  /^(?:model|questionnaire|trials|seed|config|prompt|persona|population|variants|controls|expect|reply|dataset|name|description) *:/im;

/** The opening `---` line with its line end, if the file has front matter. */
export function findOpeningFence(text: string): Span | null {
  let offset = 0;
  for (const [comment] of text.matchAll(COMMENT)) offset += comment.length;
  const fence = OPENING_FENCE.exec(text.slice(offset));
  if (!fence) return null;
  const span = { start: offset + fence[1]!.length, end: offset + fence[0].length };
  if (offset === 0) return span;
  // A Markdown prompt may also start with a heading and a rule, and then with "Name: Ann".
  const [block = ''] = text.slice(span.end).split(CLOSING_FENCE, 1);
  return STUDY_KEY.test(block.replace(/^(?:Name|Description|Persona|Prompt):[ \t]+[^\s{]/gm, ''))
    ? span
    : null;
}

/** Comments above the front matter belong to neither section. Throws an InputError if it is not closed. */
export function splitFrontMatter(file: SourceFile): Sections {
  const opening = findOpeningFence(file.text);
  if (!opening) return { yaml: null, bodyStart: 0 };
  const closing = CLOSING_FENCE.exec(file.text.slice(opening.end));
  if (!closing) {
    throw new InputError(
      'The front matter is not closed. Add a line of "---" after it.',
      getSourceLocation(file, { start: opening.start, end: opening.start + 3 }),
    );
  }
  const end = opening.end + closing.index;
  return { yaml: { start: opening.end, end }, bodyStart: end + closing[0].length };
}
