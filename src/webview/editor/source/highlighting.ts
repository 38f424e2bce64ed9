import { yamlLanguage } from '@codemirror/lang-yaml';
import {
  defineLanguageFacet,
  Language,
  StreamLanguage,
  syntaxHighlighting,
  type StringStream,
} from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import {
  NodeType,
  parseMixed,
  Parser,
  Tree,
  type Input,
  type PartialParse,
  type TreeFragment,
} from '@lezer/common';
import { classHighlighter, styleTags, tagHighlighter, tags } from '@lezer/highlight';
import { splitSections } from '../../../language/sections.ts';

interface State {
  inside: 'text' | 'tag' | 'comment' | 'longComment';
}

/** Follows syntaxes/persona.tmLanguage.json, which CodeMirror cannot read. */
const TAG_TOKENS: [RegExp, string][] = [
  [/^(?:[#/^][*>]?\s*[\w-]*|else\b(?:\s+(?:if|unless)\b)?|role(?=\s+["']))/, 'keyword'],
  [/^>\s*[\w./-]*/, 'labelName'],
  [/^(?:"[^"]*"|'[^']*')/, 'string'],
  [/^-?\d+(?:\.\d+)?\b/, 'number'],
  [/^(?:true|false|null)\b/, 'bool'],
  [/^(?:\[[^\]]*\]|[@\p{L}_][\p{L}\d_-]*)/u, 'variableName'],
];

function readTextToken(stream: StringStream, state: State): string | null {
  if (stream.match(/^\{\{~?!--/)) state.inside = 'longComment';
  else if (stream.match(/^\{\{~?!/)) state.inside = 'comment';
  else if (stream.match(/^\{\{[{~]?/)) state.inside = 'tag';
  else if (!stream.match(/^(?:\\\{\{|[^{\\]+)/)) stream.next();
  if (state.inside === 'text') return null;
  return state.inside === 'tag' ? 'meta' : 'comment';
}

function readTagToken(stream: StringStream, state: State): string | null {
  if (stream.match(/^~?\}\}\}?/)) {
    state.inside = 'text';
    return 'meta';
  }
  const token = TAG_TOKENS.find(([pattern]) => stream.match(pattern));
  if (!token) stream.next();
  return token?.[1] ?? null;
}

const template = StreamLanguage.define<State>({
  startState: () => ({ inside: 'text' }),
  token(stream, state) {
    if (state.inside === 'text') return readTextToken(stream, state);
    if (state.inside === 'tag') return readTagToken(stream, state);
    if (stream.match(state.inside === 'comment' ? /^.*?\}\}/ : /^.*?--~?\}\}/))
      state.inside = 'text';
    else stream.skipToEnd();
    return 'comment';
  },
  languageData: {
    commentTokens: { block: { open: '{{!--', close: '--}}' } },
    closeBrackets: { brackets: ['{', '[', '"'] },
  },
});

const [FILE, DELIMITER, FRONT_MATTER, BODY] = ['File', 'Delimiter', 'FrontMatter', 'Body'].map(
  (name, id) =>
    NodeType.define({ id, name, top: id === 0, props: [styleTags({ Delimiter: tags.comment })] }),
) as [NodeType, NodeType, NodeType, NodeType];

const parseSections = parseMixed(({ type }) => {
  if (type === FRONT_MATTER) return { parser: yamlLanguage.parser };
  return type === BODY ? { parser: template.parser } : null;
});

/** Splits a file as the loader does. CodeMirror's `yamlFrontmatter` allows no comment above "---". */
class SectionParser extends Parser {
  createParse(
    input: Input,
    fragments: readonly TreeFragment[],
    ranges: readonly { from: number; to: number }[],
  ): PartialParse {
    const { length } = input;
    const { yaml, bodyStart } = splitSections(input.read(0, length));
    const starts = [0, yaml?.start ?? 0, yaml?.end ?? 0, bodyStart].map((start) =>
      Math.min(start, length),
    );
    const sections = [DELIMITER, FRONT_MATTER, DELIMITER, BODY].map(
      (type, index) => new Tree(type, [], [], (starts[index + 1] ?? length) - starts[index]!),
    );
    const tree = new Tree(FILE, sections, starts, length);
    const parse = { advance: () => tree, parsedPos: length, stopAt() {}, stoppedAt: null };
    return parseSections(parse, input, fragments, ranges);
  }
}

export const highlighting: Extension = [
  new Language(defineLanguageFacet(), new SectionParser()).extension,
  syntaxHighlighting(classHighlighter),
  // YAML's unquoted text.
  syntaxHighlighting(tagHighlighter([{ tag: tags.content, class: 'tok-string' }])),
];
