import { isMap, isSeq, stringify, type Node, type Pair, type YAMLSeq } from 'yaml';
import { InputError, type SourceFile, type Span } from '../../input/problem.ts';
import { normalizeName } from '../../input/suggest.ts';
import { YamlSource } from '../../input/yaml.ts';
import { splitFrontMatter } from '../../persona/front-matter.ts';

type Scalar = string | number;
/** A name, or a file with its options. */
export type ListEntry = string | { file: string; [option: string]: string | undefined };
export type FrontMatterValue = Scalar | ListEntry[] | Record<string, Scalar>;

/** A file's front matter, with offsets that count from the start of its YAML. */
interface Parsed {
  yaml: string;
  root: Node | null;
}

/**
 * The file's text with one value of its front matter set. Only that value's characters change, so
 * comments, order, quotes and line ends stay. In a list, so do the entries that `value` also has;
 * an entry that goes takes its own comments with it.
 * Throws an InputError if the front matter is not valid YAML.
 */
export function setFrontMatter(file: SourceFile, keys: string[], value: FrontMatterValue): string {
  const eol = file.text.includes('\r\n') ? '\r\n' : '\n';
  const span = splitFrontMatter(file).yaml;
  if (!span)
    return setFrontMatter({ ...file, text: `---${eol}---${eol}${file.text}` }, keys, value);
  const source = new YamlSource(file, span);
  const parsed = { yaml: file.text.slice(span.start, span.end), root: source.document.contents };
  const step = getNextEdit(parsed, keys, value);
  if (step === 'impossible') {
    throw new InputError(
      `Set "${keys.join('.')}" in the front matter by hand.`,
      source.getLocation([]),
    );
  }
  if (!step) return file.text;
  const text =
    file.text.slice(0, span.start + step.start) +
    step.text.replaceAll('\n', eol) +
    file.text.slice(span.start + step.end);
  return step.more ? setFrontMatter({ ...file, text }, keys, value) : text;
}

/** A list entry is known by its text or, if it has details, by its file or id. */
export function getEntryName(entry: unknown): string {
  const { file, id } = Object(entry) as { file?: Scalar; id?: Scalar };
  return String(file ?? id ?? entry);
}

/** With `more`, the list is looked at again afterwards. */
type YamlEdit = Span & { text: string; more?: boolean };

function getNextEdit(
  { yaml, root }: Parsed,
  [key, ...inner]: string[],
  value: FrontMatterValue,
): YamlEdit | 'impossible' | undefined {
  const nested = inner.reduceRight((text, name) => `{ ${name}: ${text} }`, formatValue(value));
  const entry = `${key}: ${nested}`;
  if (root === null) return createInsertion(yaml.length, `${entry}\n`);
  if (!isMap(root)) return 'impossible';
  const pairs = root.items as Pair<Node, Node | null>[];
  const pair = pairs.find((pair) => normalizeName(String(pair.key)) === normalizeName(key!));
  if (!pair) {
    if (root.flow) return createInsertion(root.range![0] + 1, pairs.length ? ` ${entry},` : entry);
    const end = findLineEnd(yaml, root.range![1] - 1);
    return createInsertion(end, `${' '.repeat(getColumn(yaml, root.range![0]))}${entry}\n`);
  }
  const node = pair.value;
  if (!node) return 'impossible';
  if (inner.length) return getNextEdit({ yaml, root: node }, inner, value);
  const [start, end] = node.range!;
  const names = Array.isArray(value) ? value.map(getEntryName) : [];
  const isKept = (entry: unknown): boolean => names.includes(getEntryName(entry));
  const isReplaced = Array.isArray(value) && start < end && ![node.toJSON()].flat().some(isKept);
  const isBlockList = isSeq(node) && !node.flow;
  const removal = isReplaced && !isBlockList && getCommentRemoval(yaml, end);
  if (removal) return removal;
  if (Array.isArray(value) && isSeq(node) && node.items.length)
    return getListEdit(yaml, node, value);
  if (Array.isArray(value) && isMap(node) && isKept(node.toJSON())) {
    if (value.length === 1) return undefined;
    // One questionnaire with details becomes the first of a list.
    const own = yaml.slice(start, end);
    const text = node.flow
      ? `[${own}]`
      : `- ${own.replace(/\r?\n(?=.)/g, '\n  ').replace('\r', '')}`;
    return { start, end, text, more: true };
  }
  if (start === end)
    return createInsertion(yaml.indexOf(':', pair.key.range![1]) + 1, ` ${formatValue(value)}`);
  return { start, end: start + yaml.slice(start, end).trimEnd().length, text: formatValue(value) };
}

function getListEdit(yaml: string, list: YAMLSeq, expected: ListEntry[]): YamlEdit | undefined {
  const items = list.items as Node[];
  const names = items.map((item) => getEntryName(item.toJSON()));
  const missing = expected.find((entry) => !names.includes(getEntryName(entry)));
  const extraIndex = names.findIndex((name) => !expected.map(getEntryName).includes(name));
  const getItemRange = (index: number): [number, number] => {
    const [start, end] = items.at(index)!.range!;
    return [start, start + yaml.slice(start, end).trimEnd().length];
  };
  if (extraIndex < 0) {
    if (missing === undefined) return undefined;
    const [, end] = getItemRange(-1);
    if (list.flow) return { ...createInsertion(end, `, ${formatEntry(missing)}`), more: true };
    const indent = ' '.repeat(getColumn(yaml, list.range![0]));
    return {
      ...createInsertion(findLineEnd(yaml, end), `${indent}- ${formatEntry(missing)}\n`),
      more: true,
    };
  }
  const [start, end] = getItemRange(extraIndex);
  const lineStart = start - getColumn(yaml, start);
  if (/^\s*(- +)?$/.test(yaml.slice(lineStart, start))) {
    // The entry starts its line, so the comments above it and after it are its own, unless
    // they are entries that were commented out.
    const above = /(?<=\n)([ \t]*#(?! *- ).*\r?\n)+$/.exec(yaml.slice(0, lineStart));
    if (above) return { start: above.index, end: lineStart, text: '', more: true };
    const removal = getCommentRemoval(yaml, end + Number(yaml[end] === ','));
    if (removal) return removal;
  }
  if (missing !== undefined) return { start, end, text: formatEntry(missing), more: true };
  if (!list.flow) {
    return {
      start: lineStart,
      end: findLineEnd(yaml, end),
      text: '',
      more: true,
    };
  }
  const commaAfter = /^\s*,[ \t]*/.exec(yaml.slice(end))?.[0] ?? '';
  const commaBefore = commaAfter ? '' : (/,\s*$/.exec(yaml.slice(0, start))?.[0] ?? '');
  return { start: start - commaBefore.length, end: end + commaAfter.length, text: '', more: true };
}

/** Removes the comment that starts at `offset`, if one does. */
function getCommentRemoval(yaml: string, offset: number): YamlEdit | undefined {
  const comment = /^[ \t]+#.*/.exec(yaml.slice(offset))?.[0];
  return comment
    ? { start: offset, end: offset + comment.length, text: '', more: true }
    : undefined;
}

function formatValue(value: FrontMatterValue): string {
  if (!Array.isArray(value)) return formatEntry(value);
  return value.length === 1 ? formatEntry(value[0]!) : `[${value.map(formatEntry).join(', ')}]`;
}

/** Quoted only where it would not be safe inside a [list]. */
function formatEntry(value: Scalar | ListEntry | Record<string, Scalar>): string {
  const options = { collectionStyle: 'flow', flowCollectionPadding: false, lineWidth: 0 } as const;
  return stringify([value], options).trim().slice(1, -1);
}

function createInsertion(offset: number, text: string): YamlEdit {
  return { start: offset, end: offset, text };
}

function getColumn(yaml: string, offset: number): number {
  return offset - (yaml.slice(0, offset).lastIndexOf('\n') + 1);
}

/** The offset after the line break. The YAML of front matter always ends in one. */
function findLineEnd(yaml: string, offset: number): number {
  return yaml.indexOf('\n', offset) + 1;
}
