import type { Span } from '../input/problem.ts';

export interface TemplateCursor {
  /** What belongs here. `start` is the first word of a plain tag: a variable or a helper. */
  on: 'start' | 'block' | 'closing' | 'partial' | 'argument' | 'quoted';
  word: string;
  span: Span;
  /** The tag's first word, where the cursor is past it. */
  helper?: string;
}

const NAME = String.raw`(?:\[[^\]{}\n]*\]?|[^\s{}()"'~=[])*`;
const SIGNS: Record<string, TemplateCursor['on']> = {
  '#': 'block',
  '/': 'closing',
  '>': 'partial',
};

/** Works on a tag that is half typed. Null in plain text and in comments. */
export function findTemplateCursor(text: string, offset: number): TemplateCursor | null {
  const open = offset < 2 ? -1 : text.lastIndexOf('{{', offset - 2);
  const typed = text.slice(open + 2, offset);
  if (open < 0 || text[open - 1] === '\\' || /^~?!|\}\}|\n/.test(typed)) return null;
  const [head, sign = ''] = /^~?\s*([#/>]?)\s*/.exec(typed)!;
  const rest = typed.slice(head.length);
  const helper = /^([\w-]+)\s/.exec(rest)?.[1];
  const quoted = /^(?:[^"']|"[^"]*"|'[^']*')*["']([^"']*)$/.exec(rest)?.[1];
  const wordBefore =
    quoted ?? [...rest.matchAll(new RegExp(NAME, 'g'))].find(createEndPredicate(rest.length))![0];
  const start = offset - wordBefore.length;
  const wholeWord = new RegExp(quoted === undefined ? NAME : `[^"'{}\\r\\n]*`, 'y');
  wholeWord.lastIndex = start;
  const word = wholeWord.exec(text)![0];
  if (quoted === undefined && /["')]/.test(text[start - 1]!)) return null;
  const first = wordBefore === rest;
  const on = quoted !== undefined ? 'quoted' : first ? (SIGNS[sign] ?? 'start') : 'argument';
  return { on, word, span: { start, end: start + word.length }, helper };
}

/** The blocks that are open at `offset`, outermost first. */
export function listOpenBlocks(text: string, offset: number): string[] {
  const open: string[] = [];
  for (const [, sign, name] of text.slice(0, offset).matchAll(/\{\{~?\s*([#/])\*?\s*([\w-]+)/g)) {
    if (sign === '#') open.push(name!);
    else open.pop();
  }
  return open;
}

function createEndPredicate(offset: number): (match: RegExpExecArray) => boolean {
  return ({ index, 0: word }) => index + word.length === offset;
}
