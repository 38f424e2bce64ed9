/** Lists the text of a linked prompt that can be edited, and edits it: as compiled, or in its file. */
import { InputError, type SourceFile, type Span } from '../input/problem.ts';
import { MappedText, isVerbatim, slicePiece } from './mapped-text.ts';
import {
  listChildren,
  listNodes,
  type Expression,
  type LinkedPrompt,
  type Origin,
  type TextPiece,
} from './prompt.ts';
import { PROMPTY_ROLE_LINE } from './roles.ts';

/** Text whose length is its span's can be cut anywhere. Any other range can be cut only whole. */
export interface PromptRange extends Span {
  kind: 'text' | 'placeholder' | 'block';
  /** What is sent or, for a tag, its source. */
  text: string;
}

/** Running text, which may span joined literals. A role marker ends it. */
export interface PromptPassage {
  file: SourceFile;
  ranges: PromptRange[];
}

/** Offsets are those of the unedited file, and lie in one passage. */
export interface PromptEdit extends Span {
  file: string;
  text: string;
}

/** Calls whose arguments at these indexes reach the prompt as they are. */
const TEXT_ARGUMENTS: [RegExp, number[]][] = [
  [/^(?:or|and|\?\?|\.concat|\.join)$/, [0, 1]],
  [/^(?:\.[lr]?strip|\.trim\w*|\.replace\w*|textwrap\.dedent|inspect\.cleandoc|\$tuple)$/, [0]],
];
/** What may lie between two literals of one passage. */
const LITERAL_GAP = /^[ \t"'`+\\fruFRU]*(?:\r?\n[ \t"'`+\\fruFRU]*)?$/;

export function listPromptPassages({ root, files, syntax }: LinkedPrompt): PromptPassage[] {
  const passages: PromptPassage[] = [];
  const seen = new Set<string>();
  let current: PromptPassage | undefined;

  function addRange(kind: PromptRange['kind'], [index, start, end]: Origin, text?: string): void {
    const file = files[index]!;
    if (seen.has(`${index}:${start}`)) return void (current = undefined);
    seen.add(`${index}:${start}`);
    const previousEnd = current?.file === file ? current.ranges.at(-1)!.end : Infinity;
    const gap = file.text.slice(previousEnd, start);
    if (previousEnd > start || !(gap.trim() === '' || LITERAL_GAP.test(gap)))
      passages.push((current = { file, ranges: [] }));
    current!.ranges.push({ kind, start, end, text: text ?? file.text.slice(start, end) });
  }
  function addText(text: MappedText): void {
    const roleLines = syntax === 'prompty' ? [...text.value.matchAll(PROMPTY_ROLE_LINE)] : [];
    let offset = 0;
    for (const line of [...roleLines, undefined]) {
      // The line ends on both sides are part of a role marker.
      for (const piece of text.slice(offset, line && Math.max(offset, line.index - 1)).pieces)
        if (piece.origin) addRange('text', piece.origin, piece.text);
      if (line) [current, offset] = [undefined, line.index + line[0].length + 1];
    }
  }
  function visitApart(nodes: Expression[]): void {
    const outer = current;
    for (const node of nodes) {
      current = undefined;
      visit(node);
    }
    current = outer;
  }
  function visit(node: Expression): void {
    if (node.type === 'text') return addText(new MappedText(node.pieces));
    if (node.type === 'concat' || (node.type === 'call' && node.name === '+'))
      return listChildren(node).forEach(visit);
    if (node.type === 'tag' && node.kind !== 'marker') {
      addRange(node.kind, node.origin);
      // A constant that the tag names is text of the prompt too.
      const isElsewhere =
        node.value.origin[1] < node.origin[1] || node.value.origin[1] >= node.origin[2];
      return visitApart(isElsewhere ? [node.value] : []);
    }
    visitApart(listOutputs(node));
    current = undefined;
  }

  visit(root);
  const getRank = ({ file, ranges }: PromptPassage): number[] => [
    files.indexOf(file),
    ranges[0]!.start,
  ];
  return passages
    .filter(({ ranges }) => ranges.some(({ text }) => text.trim() !== ''))
    .sort((a, b) => getRank(a)[0]! - getRank(b)[0]! || getRank(a)[1]! - getRank(b)[1]!);
}

/** The children whose text is sent, as opposed to tested or used as a key. */
function listOutputs(node: Expression): Expression[] {
  if (node.type === 'if') return [node.then, node.otherwise];
  if (node.type === 'loop') return [node.list, node.body];
  if (node.type === 'member') return [node.object];
  if (node.type === 'tag') return node.value.type === 'sequence' ? [node.value] : [];
  if (node.type === 'record')
    return node.entries.flatMap(([key, value]) => (/^(?:role|type)$/.test(key) ? [] : value));
  if (node.type !== 'call') return listChildren(node);
  const indexes = TEXT_ARGUMENTS.find(([pattern]) => pattern.test(node.name))?.[1] ?? [];
  return indexes.flatMap((index) => node.args[index] ?? []);
}

/** Each edit removes what it covers and inserts its text as plain text. `files` stay unedited. */
export function applyPromptEdits(prompt: LinkedPrompt, edits: readonly PromptEdit[]): LinkedPrompt {
  const editsByFile = prompt.files.map(({ path }) =>
    edits.filter(({ file }) => file === path).sort((a, b) => a.start - b.start),
  );
  const anchors = new Map(edits.map((edit) => [edit, findAnchor(prompt, edit)]));
  const createInsertion = (edit: PromptEdit, origin: Origin): TextPiece[] => {
    const anchor = anchors.get(edit);
    if (anchor?.start !== origin[1] || edit.text === '') return [];
    const { quoting = [], indent } = anchor.style;
    // An engine parses the text again, so only its own syntax applies.
    const engine = quoting.filter((name) => name === 'handlebars' || name === 'mustache');
    return [
      {
        text: escapeText(edit.text, engine),
        origin: [origin[0], edit.start, edit.end],
        quoting,
        indent,
      },
    ];
  };

  const editPiece = (piece: TextPiece): TextPiece[] => {
    if (!piece.origin) return [piece];
    const [file, start, end] = piece.origin;
    const toOffset = (offset: number): number =>
      isVerbatim(piece) ? Math.max(0, offset - start) : offset > start ? piece.text.length : 0;
    const pieces: TextPiece[] = [];
    let offset = 0;
    for (const edit of editsByFile[file]!.filter(
      (each) => each.start <= end && each.end >= start,
    )) {
      pieces.push(
        slicePiece(piece, offset, toOffset(edit.start)),
        ...createInsertion(edit, piece.origin),
      );
      offset = Math.max(offset, toOffset(edit.end));
    }
    return [...pieces, slicePiece(piece, offset)].filter(({ text }) => text !== '');
  };
  const editValue = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(editValue);
    if (typeof value !== 'object' || value === null) return value;
    const node = value as Expression;
    if (node.type === 'text') return { ...node, pieces: node.pieces.flatMap(editPiece) };
    if (node.type === 'tag' && node.kind !== 'marker') {
      const [file, start, end] = node.origin;
      const edit = editsByFile[file]!.find((each) => each.start <= start && end <= each.end);
      if (edit)
        return { type: 'text', pieces: createInsertion(edit, node.origin), origin: node.origin };
      // An engine's tag is text as well, which an edit beside it must not enter.
      if (node.value.type === 'text' && node.value.origin[1] === start) return node;
    }
    return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, editValue(entry)]));
  };
  return { ...prompt, root: editValue(prompt.root) as Expression };
}

/** The same edits for the real file: escaped for its syntax, and leaving the quotes between literals. */
export function createSourceEdits(
  prompt: LinkedPrompt,
  edits: readonly PromptEdit[],
): PromptEdit[] {
  const passages = listPromptPassages(prompt);
  return edits.flatMap((edit) => {
    const anchor = findAnchor(prompt, edit);
    if (!anchor) return [];
    const source = prompt.files.find(({ path }) => path === edit.file)!.text;
    const { quoting = [], indent = '' } = anchor.style;
    const lineEnd = (source.includes('\r\n') ? '\r\n' : '\n') + indent;
    const text = escapeText(edit.text, quoting).replace(/\r?\n/g, lineEnd);
    const ranges = passages.flatMap(({ file, ranges: own }) =>
      file.path === edit.file ? own : [],
    );
    const parts: PromptEdit[] = [];
    for (const range of ranges.filter(({ start, end }) => start < edit.end && end > edit.start)) {
      const [start, end] = [Math.max(range.start, edit.start), Math.min(range.end, edit.end)];
      // Indentation that `dedent` removes goes with the line end before it.
      const margin =
        indent && source[end - 1] === '\n' && source.startsWith(indent, end) ? indent.length : 0;
      if (parts.at(-1)?.end === start) parts.at(-1)!.end = end + margin;
      else
        parts.push({ file: edit.file, start, end: end + margin, text: parts.length ? '' : text });
    }
    return parts.length > 0 ? parts : [{ ...edit, text }];
  });
}

/** The piece or tag that takes an edit's text, and the nearest piece, whose quoting applies. */
function findAnchor(
  { root, files }: LinkedPrompt,
  edit: PromptEdit,
): { start: number; style: Partial<TextPiece> } | undefined {
  if (edit.text === '' && edit.start === edit.end) return undefined;
  const index = files.findIndex(({ path }) => path === edit.file);
  const nodes = listNodes(root);
  const pieces = nodes
    .flatMap((node) => (node.type === 'text' ? node.pieces : []))
    .filter(({ origin }) => origin?.[0] === index);
  const tag = nodes.find(
    ({ type, origin }) =>
      type === 'tag' && origin[0] === index && origin[1] === edit.start && origin[2] <= edit.end,
  );
  const inside = pieces.find(({ origin }) => origin![1] <= edit.start && edit.start < origin![2]);
  const before = pieces.find(({ origin }) => origin![2] === edit.start);
  const piece = edit.start === edit.end ? (before ?? inside) : inside;
  const style = piece ?? before ?? pieces.find(({ origin }) => origin![1] === tag?.origin[2]) ?? {};
  const start = (tag ?? piece)?.origin![1];
  return start === undefined ? undefined : { start, style };
}

/** `quoting` names template syntaxes, or the quotes of a literal, with "r" before those of a raw one. */
export function escapeText(text: string, quoting: readonly string[]): string {
  return quoting.reduce((escaped, name) => {
    if (name === 'format') return escaped.replace(/[{}]/g, '$&$&');
    if (name === 'jinja') return escaped.replace(/\{(?=[{%#]|$)/g, "{{ '{' }}");
    if (name === 'handlebars') return escaped.replaceAll('{{', '\\{{');
    if (name === 'mustache') return escaped.replaceAll('{{', '{{=<% %>=}}{{<%={{ }}=%>');
    const quote = name.replace(/^r/, '');
    const isMultiline = quote.length === 3 || quote === '`';
    const special = new RegExp(
      `[\\\\\\r${isMultiline ? '' : '\\n'}${quote[0]}]${quote === '`' ? '|\\$(?=\\{|$)' : ''}`,
      'g',
    );
    return escaped.replace(special, (character, offset: number) => {
      // Within triple quotes, a quote needs no escape unless it could join others.
      const isAlone = offset > 0 && ![undefined, character].includes(escaped[offset + 1]);
      if (character === quote[0] && quote.length === 3 && isAlone) return character;
      const sequence = `\\${{ '\n': 'n', '\r': 'r' }[character] ?? character}`;
      if (name === quote) return sequence;
      if (character === '\\' && /[^"'\\]/.test(escaped[offset + 1] ?? '"')) return character;
      throw new InputError(
        `A raw string cannot hold ${JSON.stringify(character)} here. Edit the prompt in its file.`,
      );
    });
  }, text);
}
