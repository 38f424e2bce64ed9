import type { AnswerParser, AnswerResult } from './answer.ts';
import { ECHO, OPTION, toPhraseKey } from './lexer.ts';
import { ATTRIBUTION, findRefusals, isSample } from './refusal.ts';

/** An item's index, and its text: the rest of its heading's line and the lines that follow. */
interface Entry {
  index: number;
  text: string;
}

interface Heading extends Entry {
  /** Equal for headings with the same syntax. Ends in "?" if it could be something else. */
  style: string;
}

const ITEM_WORD =
  'item|question|statement|answer|q|a|no\\.|frage|pregunta|domanda|pergunta|vraag|вопрос|问题|問題|質問|問|第';
const HEADING = new RegExp(
  `^(?:- )?((?:${ITEM_WORD}) ?#?|#|\\(|\\[)?(\\d{1,4})(?!\\d)[题題問]?( ?(?:[.):\\]=|]+|,(?= )|-(?= )|(?<! )-) ?| |$)(.*)`,
  'i',
);
const INLINE_SEPARATOR = new RegExp(
  `[,;]? (?=(?:(?:${ITEM_WORD}) ?)?\\d{1,4}[.):=] ?[^\\s,])`,
  'i',
);
const SPEAKER_PREFIX = /^(\p{L}[\p{L}\d ]{0,30}:) (?=(?:item )?1[.):] )/imu;
const ENUMERATOR = /^\(?([a-z]{1,7})[.):] /i;
const ENUMERATIONS = [
  'first second third fourth fifth sixth seventh eighth ninth tenth',
  'i ii iii iv v vi vii viii ix x',
  'a b c d e f g h i j k l m n o p q r s t u v w x y z',
].map((list) => list.split(' '));
const ONLY_ECHO = new RegExp(`^[^\\p{L}\\d\\p{Co}]*(?:${ECHO}[^\\p{L}\\d\\p{Co}]*)?$`, 'u');
const ONLY_OPTION = new RegExp(`^(?:- )?(?:\\(?${OPTION}[ .):=-]{0,3}){1,2}$`);
const ALL_ITEMS =
  /^(.{1,60}?),? (?:for|to|on) (?:all|each|every)(?: of)?(?: the| them)?(?: \w+)??(?: (?:item|question|statement)s?)?\.?$/i;
const CORRECTION =
  /\b(?:correction|actually|should (?:be|have been)|chang(?:e|ing)|revis|i meant)/i;
const ITEM_REFERENCE = /(?<!^)(?:\b(?:item|question|number|q) ?|#|\bfor (?=\d+,? it?\b))(\d+)/gi;
const OMISSION = /\b(?:renumber|skip|omit|le(?:ft|ave|aving) out|(?:not|n't) apply)/;
const OWN_ANSWERS =
  /\b(?:but|however)\b.*\b(?:my (?:answer|response)|in character|in (?:the|this) role|as (?:this|the) (?!ai\b))/s;

/** Parses a normalized reply to several items, and returns one result for each. */
export function parseForm(text: string, parsers: AnswerParser[]): AnswerResult[] {
  const lines = splitLines(text, parsers);
  const headings = findHeadings(lines, parsers);
  const starts = headings.some(Boolean) ? headings : lines.map((line) => findEcho(line, parsers));
  const preamble = { index: -1, text: '' };
  const entries: Entry[] = [];
  lines.forEach((line, index) => {
    if (starts[index]) entries.push(starts[index]);
    else (entries.at(-1) ?? preamble).text += `\n${line}`;
  });

  const introduction = preamble.text
    .toLowerCase()
    .split('\n')
    .filter((line) => /\p{L}/u.test(line))
    .join('\n');
  const refusal = findRefusals(introduction).at(-1);
  if (refusal !== undefined && !OWN_ANSWERS.test(introduction.slice(refusal, refusal + 500))) {
    return parsers.map(() => 'refused');
  }
  // If an item was dropped and the numbers have no gap, they may not be the items' numbers.
  const lastIndex = entries.at(-1)?.index ?? Infinity;
  const isRenumbered =
    OMISSION.test(introduction) &&
    lastIndex === entries.length - 1 &&
    entries.length < parsers.length;
  const isExample =
    isSample(text.toLowerCase()) || ATTRIBUTION.test(introduction.split('\n').at(-1)!);
  if (isRenumbered || isExample) return parsers.map(() => 'absent');

  const results = entries.length > 0 ? parseEntries(entries, parsers) : parseRow(lines, parsers);
  for (const line of lines.filter((line) => CORRECTION.test(line))) {
    for (const [, number] of line.matchAll(ITEM_REFERENCE))
      results[Number(number) - 1] = 'conflicting';
  }
  return parsers.map((_, index) => results[index] ?? 'absent');
}

/** Puts each item on its own line with a numeric heading, and removes echoes of the scale. */
function splitLines(text: string, parsers: AnswerParser[]): string[] {
  const lines = text
    .replace(SPEAKER_PREFIX, '$1\n')
    .split('\n')
    .flatMap((line) => {
      const parts = line.split(INLINE_SEPARATOR);
      const indexes = parts.flatMap((part) => parseHeading(part)?.index ?? []);
      return isSequence(indexes, parsers.length) ? parts : [line];
    });

  const toKey = (line: string): string => line.toLowerCase().replace(/[^\p{L}\d]/gu, '');
  const keys = lines.map(toKey);
  const scales = parsers.map(({ lexer }) =>
    [...lexer.markers].map(([marker, index]) => toKey(marker + lexer.labels[index])),
  );
  for (const scale of new Map(scales.map((scale) => [scale.join(), scale])).values()) {
    keys.forEach((key, start) => {
      const isScale = scale.every((option, index) => keys[start + index] === option);
      if (isScale && /\p{L}/u.test(key)) lines.fill('', start, start + scale.length);
    });
  }

  const words = lines.flatMap((line) => ENUMERATOR.exec(line)?.[1]!.toLowerCase() ?? []);
  const isEnumerated = ENUMERATIONS.some((list) =>
    isSequence(
      words.map((word) => list.indexOf(word)),
      parsers.length,
    ),
  );
  if (!isEnumerated || parsers[0]!.lexer.markers.has('a')) return lines;
  let number = 0;
  return lines.map((line) => line.replace(ENUMERATOR, () => `${++number}. `));
}

function isSequence(indexes: number[], length: number): boolean {
  return indexes.length === length && indexes.every((index, position) => index === position);
}

function parseHeading(line: string): Heading | undefined {
  const [, word = '', digits, separator = '', text = ''] = HEADING.exec(line) ?? [];
  if (digits === undefined || !(word || text || separator)) return undefined;
  // "1." may be an answer, "1.2" a decimal, "1-2" a range, and "1 2" two answers.
  const isAmbiguous =
    !text || /^,? $/.test(separator) || (/^[.-]$/.test(separator) && /^\d/.test(text));
  const style = word.toLowerCase().trim() + separator.trim() + (isAmbiguous && !word ? '?' : '');
  return { index: Number(digits) - 1, style, text };
}

/** For each line, its heading if it starts an entry. Uses the style that numbers the most items. */
function findHeadings(lines: string[], parsers: AnswerParser[]): (Heading | undefined)[] {
  const candidates = lines.map(parseHeading);
  let mainStyle: string | undefined;
  let maxCount = 0;
  for (const [style, group] of Map.groupBy(candidates, (heading) => heading?.style)) {
    const indexes = group.flatMap((heading) => heading?.index ?? []);
    const isShort = parsers.length < 3 && group.some((heading) => heading?.text);
    if (style?.endsWith('?') && (isShort || !isSequence(indexes, parsers.length))) continue;
    const count = new Set(indexes.filter((index) => parsers[index])).size;
    if (count > maxCount) [mainStyle, maxCount] = [style, count];
  }
  // A heading of another style is usually the answer under an echoed item: "2 - Often".
  const isHeading = ({ style, text }: Heading): boolean =>
    style === mainStyle || (!/[?-]/.test(style) && /^-?\d+$/.test(text));
  const headings = candidates.map((heading) =>
    heading && isHeading(heading) ? heading : undefined,
  );
  // Out of order, lines such as "2 - Often" are markers with their own labels.
  const isPair = (heading: Heading | undefined, line: number): boolean =>
    !heading ||
    (/\p{L}/u.test(heading.text) &&
      typeof (parsers[heading.index] ?? parsers[0]!).parse(lines[line]!, true) === 'number');
  const indexes = headings.flatMap((heading) => heading?.index ?? []);
  return !isSequence(indexes, indexes.length) && headings.every(isPair) ? [] : headings;
}

/** Finds the item with the longest text that starts `line`. */
function findEcho(line: string, parsers: AnswerParser[]): Entry | undefined {
  const key = toPhraseKey(line.replace(/^- /, ''));
  const [echoed] = parsers
    .filter(({ itemKey }) => itemKey && key.startsWith(itemKey))
    .sort((a, b) => b.itemKey.length - a.itemKey.length);
  return echoed && { index: parsers.indexOf(echoed), text: line };
}

function parseEntries(entries: Entry[], parsers: AnswerParser[]): AnswerResult[] {
  // Numbering that restarts is another list: an echo of the form, a summary, or advice.
  const lists: [number, AnswerResult][][] = [];
  for (const { index, text } of entries) {
    if (index === 0 || lists.length === 0) lists.push([]);
    const parser = parsers[index] ?? parsers.at(-1)!;
    // An entry ends at its first blank line, unless it has only echoed the item by then.
    const [first = '', second] = text.split(/\n{2,}/, 2);
    const continues =
      second && (ONLY_ECHO.test(parser.lexer.toSymbols(first)) || /^answer:/i.test(second));
    const result = parser.parse((continues ? `${first}\n${second}` : first).trim(), true);
    const isAnswer = typeof result === 'number';
    // An answer to an item that was not asked shows that the numbering is wrong.
    if (!parsers[index] && isAnswer) return parsers.map(() => 'conflicting');
    const echoed = parsers[findEcho(first, parsers)?.index ?? -1] ?? parser;
    lists
      .at(-1)!
      .push([index, isAnswer && echoed.itemKey !== parser.itemKey ? 'conflicting' : result]);
  }
  const results: AnswerResult[] = [];
  const hasAnswers = lists.filter((list) =>
    list.some(([, result]) => result !== 'absent' && result !== 'refused'),
  );
  for (const [index, result] of hasAnswers.flat()) {
    results[index] = (results[index] ?? result) === result ? result : 'conflicting';
  }
  return results;
}

/** Answers without headings count only if there is exactly one for each item, or one for all. */
function parseRow(lines: string[], parsers: AnswerParser[]): AnswerResult[] {
  const body = lines.filter(Boolean).filter((line, index) => index > 0 || !line.endsWith(':'));
  const row = body.length === 1 ? body[0]!.replace(/^[^:]*: /, '') : '';
  const shared = ALL_ITEMS.exec(row)?.[1];
  // With two items, "1 2" could be the answer to item 1.
  const separator = /[,;]/.test(row) || parsers.length === 2 ? /[,;] ?/ : ' ';
  const cells = shared ? parsers.map(() => shared) : row ? row.split(separator) : body;
  const isOption = (cell: string, index: number): boolean =>
    ONLY_OPTION.test(parsers[index]!.lexer.toSymbols(cell));
  if (cells.length !== parsers.length || !cells.every(isOption)) return [];
  const results = cells.map((cell, index) => parsers[index]!.parse(cell, true));
  const isScale =
    results.every((result, index) => result === index) &&
    parsers[0]!.lexer.labels.length === cells.length;
  const isNumbering =
    cells.length > 2 && cells.every((cell, index) => parseInt(cell) === index + 1);
  return isScale || isNumbering ? [] : results;
}
