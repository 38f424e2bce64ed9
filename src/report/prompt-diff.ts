/** The lines and words in which two versions of a prompt differ. */
import { win32 } from 'node:path';
import { diffLines, diffWordsWithSpace, type ChangeObject } from 'diff';
import type { TemplateSource } from '../persona/template.ts';

export interface FileDiff {
  file: string;
  /** The whole file. */
  lines: DiffLine[];
}

export interface DiffLine {
  change: 'same' | 'removed' | 'added';
  /** The line in segments, so that the words that changed can be marked. */
  parts: { text: string; changed: boolean }[];
}

/** A diff's time grows with the square of its edits, so past this many all counts as replaced. */
const MAX_EDITS = 2000;

export function diffPrompts(before: TemplateSource, after: TemplateSource): FileDiff[] {
  const partials = new Set([...Object.keys(before.partials), ...Object.keys(after.partials)]);
  const linked = [before, after].map(({ prompt }) => prompt?.files ?? []);
  const files = [
    { file: win32.basename(after.file.path), texts: [before.file.text, after.file.text] },
    ...Array.from({ length: Math.max(...linked.map(({ length }) => length)) }, (_, index) => ({
      file: win32.basename((linked[1]![index] ?? linked[0]![index])!.path),
      texts: linked.map((each) => trimBlankedText(each[index]?.text ?? '')),
    })),
    ...Array.from(partials, (name) => ({
      file: `{{> ${name}}}`,
      texts: [before.partials[name]?.text ?? '', after.partials[name]?.text ?? ''],
    })),
  ];
  return files.flatMap(({ file, texts }) => {
    const [old, current] = texts.map(normalizeLineEnds) as [string, string];
    return old === current ? [] : [{ file, lines: diffTexts(old, current) }];
  });
}

/** A linked file is stored with spaces in place of its code, whose changes are none of the prompt's. */
function trimBlankedText(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

function normalizeLineEnds(text: string): string {
  return text && `${text.replaceAll('\r\n', '\n').replace(/\n$/, '')}\n`;
}

function diffTexts(before: string, after: string): DiffLine[] {
  const blocks = diffLines(before, after, { maxEditLength: MAX_EDITS });
  if (!blocks) return diffReplacement(before, after);
  return blocks.flatMap(({ value, added, removed }, index) => {
    if (removed)
      return diffReplacement(value, blocks[index + 1]?.added ? blocks[index + 1]!.value : '');
    if (added) return blocks[index - 1]?.removed ? [] : diffReplacement('', value);
    return splitLines('same', [{ text: value, changed: false }]);
  });
}

/** The removed lines and then the added ones, with the words that differ marked. */
function diffReplacement(before: string, after: string): DiffLine[] {
  const words: Omit<ChangeObject<string>, 'count'>[] = diffWordsWithSpace(before, after, {
    maxEditLength: MAX_EDITS,
  }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const createSideLines = (change: 'removed' | 'added', other: 'removed' | 'added'): DiffLine[] =>
    splitLines(
      change,
      words.flatMap((word) => (word[other] ? [] : [{ text: word.value, changed: word[change] }])),
    );
  return [...createSideLines('removed', 'added'), ...createSideLines('added', 'removed')];
}

/** The last of `segments` must end with a newline. */
function splitLines(change: DiffLine['change'], segments: DiffLine['parts']): DiffLine[] {
  const lines: DiffLine[] = [{ change, parts: [] }];
  for (const { text, changed } of segments) {
    text.split('\n').forEach((part, index) => {
      if (index > 0) lines.push({ change, parts: [] });
      if (part) lines.at(-1)!.parts.push({ text: part, changed });
    });
  }
  return lines.slice(0, -1);
}
