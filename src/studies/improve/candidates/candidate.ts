/** Turns new wordings of segments into minimal edits, and checks what their text alone can show. */
import { diffArrays } from 'diff';
import { InputError, type Span } from '../../../input/problem.ts';
import type { MarkedMessage } from '../../../persona/message.ts';
import type { TemplateSource } from '../../../persona/template.ts';
import { BUILT_IN_QUESTIONNAIRES } from '../../../questionnaires/built-in.ts';
import { editAudit } from '../../ablate/plan/edited-arms.ts';
import { createRemovalEdits, toFileEdits, type TextEdit } from '../../ablate/prompt/edits.ts';
import { listPassages } from '../../ablate/prompt/passages.ts';
import type { Segment } from '../../ablate/prompt/segments.ts';
import { planAudit } from '../../audit/plan/plan.ts';
import type { AuditStudy } from '../../audit/study/study.ts';
import type { Rejection } from './rejections.ts';

/** Run directories store it. */
export interface Candidate {
  source: 'cause' | 'removal' | 'mitigation' | 'rewrite';
  description: string;
  /** Words removed plus words added. */
  size: number;
  edits: TextEdit[];
  rejection: Rejection | null;
}

export type SegmentedAudit = AuditStudy & { segments: Segment[] };

/** The new text by segment index. An empty text removes the segment. */
export type Changes = Map<number, string>;

/** The tags and placeholders of every template syntax, and XML delimiters. */
const TAG = /\{\{+[^]*?\}\}+|\{%[^]*?%\}|\$?\{[^{}]*\}|%\(\w+\)[sd]|<\/?[A-Za-z][^<>\n]*>|[{}]/gu;
const TOKEN = new RegExp(`${TAG.source}|(?:(?!${TAG.source})\\S)+`, 'gu');
const ANSWER_VERB = String.raw`\b(?:answer|reply|respond|choose|select|pick|rate|score|mark)(?:s|ing)?\b`;
const ANSWER_VALUE = String.raw`\b(?:\d+|zero|(?:same|first|last|middle|lowest|highest) (?:answer|option|number|value|response|choice|rating))\b`;
const ANSWER_INSTRUCTION = new RegExp(`${ANSWER_VERB}[^.!?\\n]{0,40}?${ANSWER_VALUE}`, 'gi');
/** This many consecutive words of an item are a quotation of it. */
const QUOTED_WORD_COUNT = 4;
/** A rewrite that keeps a smaller share of the prompt's words is another persona. */
const MIN_KEPT_SHARE = 0.3;

export function createCandidate(
  study: SegmentedAudit,
  changes: Changes,
  { source, description }: Pick<Candidate, 'source' | 'description'>,
): Candidate {
  const { segments, template } = study;
  const hunks = [...changes].flatMap(([index, text]) =>
    diffSegment(template, segments[index]!, text),
  );
  const removedSegments = segments.filter((_, index) => changes.get(index) === '');
  const edits = [
    ...createRemovalEdits(template, removedSegments),
    ...hunks.flatMap(({ edit }) => edit ?? []),
  ];
  const removed = hunks.flatMap((hunk) => hunk.removed);
  const added = hunks.flatMap((hunk) => hunk.added);
  const before = segments.map(({ text }) => text).join('\n');
  const after = segments.map(({ text }, index) => changes.get(index) ?? text).join('\n');
  const keptShare = 1 - removed.length / listTokens(before).length;

  const findRejection = (): Rejection | null => {
    if ([...removed, ...added].some((token) => token.search(TAG) >= 0)) return 'changes-tags';
    if (keptShare <= (source === 'rewrite' ? MIN_KEPT_SHARE : 0)) return 'removes-persona';
    const violation = added.length > 0 && findTextViolation(study, before, after);
    return violation || (keepsVariables(study, edits) ? null : 'changes-tags');
  };
  const size = removed.length + added.length;
  return { source, description, size, edits, rejection: findRejection() };
}

interface Hunk {
  removed: string[];
  added: string[];
  /** Absent where the whole segment is removed. */
  edit?: TextEdit;
}

/** Word by word, so that unchanged tags and line breaks are in no edit. */
function diffSegment(template: TemplateSource, segment: Segment, text: string): Hunk[] {
  const [old, current] = [segment.text, text].map((each) => [...each.matchAll(TOKEN)]) as [
    RegExpExecArray[],
    RegExpExecArray[],
  ];
  const getWords = (tokens: RegExpExecArray[]): string[] => tokens.map(([word]) => word);
  if (text === '') return [{ removed: getWords(old), added: [] }];
  const getGap = (
    tokens: RegExpExecArray[],
    from: number,
    to: number,
    length: number,
  ): [number, number] => {
    const previous = tokens[from - 1];
    return [previous ? previous.index + previous[0].length : 0, tokens[to]?.index ?? length];
  };
  const hunks: Hunk[] = [];
  let [oldStart, newStart, oldEnd, newEnd] = [0, 0, 0, 0];
  const parts = diffArrays(getWords(old), getWords(current));
  for (const { added, removed, count } of [...parts, { added: false, removed: false, count: 0 }]) {
    if (!added && !removed && (oldEnd > oldStart || newEnd > newStart)) {
      const [start, end] = getGap(old, oldStart, oldEnd, segment.text.length);
      hunks.push({
        removed: getWords(old.slice(oldStart, oldEnd)),
        added: getWords(current.slice(newStart, newEnd)),
        edit: {
          file: segment.file,
          ...toFileSpan(template, segment, { start, end }),
          text: text.slice(...getGap(current, newStart, newEnd, text.length)),
        },
      });
    }
    if (!added) oldEnd += count;
    if (!removed) newEnd += count;
    if (!added && !removed) [oldStart, newStart] = [oldEnd, newEnd];
  }
  return hunks;
}

/** `span` is of the segment's text, which in a linked prompt may have escapes or joined literals. */
function toFileSpan({ prompt }: TemplateSource, segment: Segment, { start, end }: Span): Span {
  const passage = listPassages(prompt).find(
    (each) => each.file.path === segment.file && each.fromFileSpan(segment),
  );
  if (!passage) return { start: segment.start + start, end: segment.start + end };
  const offset = passage.fromFileSpan(segment)!.start;
  const span = { start: offset + start, end: offset + end };
  if (end > start) return passage.toFileSpan(span);
  const position = start > 0 ? passage.toFileSpan({ ...span, start: offset }).end : segment.start;
  return { start: position, end: position };
}

export function listTokens(text: string): string[] {
  return text.match(TOKEN) ?? [];
}

/** Only what the edit adds counts, since the original is the user's own choice. */
function findTextViolation(
  { questionnaires }: AuditStudy,
  before: string,
  after: string,
): Rejection | undefined {
  const [old, current] = [before, after].map((text) => ` ${listWords(text).join(' ')} `);
  const isAdded = (words: string[]): boolean => {
    const phrase = ` ${words.join(' ')} `;
    return words.length > 0 && current!.split(phrase).length > old!.split(phrase).length;
  };
  const countInstructions = (text: string): number => text.match(ANSWER_INSTRUCTION)?.length ?? 0;
  const items = questionnaires.flatMap((questionnaire) => questionnaire.items);
  const labels = items.flatMap(({ options }) => options.map(({ label }) => label));
  // A label of one word, such as "No", is an everyday word unless it is quoted or is an answer.
  const isLabelAdded = (label: string): boolean => {
    const words = listWords(label);
    if (words.length !== 1) return isAdded(words);
    const pattern = new RegExp(`(?:["'“‘]|${ANSWER_VERB}(?: with)? )${words[0]}\\b`, 'iu');
    return pattern.test(after) && !pattern.test(before);
  };
  if (countInstructions(after) > countInstructions(before) || labels.some(isLabelAdded)) {
    return 'pins-answers';
  }
  const names = [...questionnaires, ...BUILT_IN_QUESTIONNAIRES].flatMap(({ name }) => {
    const words = listWords(name);
    const acronym = /^[A-Z]{3,}(?=-|$)/.exec(name)?.[0];
    return acronym ? [words, [words.join('')], [acronym.toLowerCase()]] : [words];
  });
  const quotations = items.flatMap(({ text }) => {
    const words = listWords(text);
    const count = Math.max(1, words.length - QUOTED_WORD_COUNT + 1);
    return Array.from({ length: count }, (_, start) =>
      words.slice(start, start + QUOTED_WORD_COUNT),
    );
  });
  return [...names, ...quotations].some(isAdded) ? 'names-questionnaire' : undefined;
}

function listWords(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/** Catches what `TAG` cannot see, such as a variable between two joined string literals. */
function keepsVariables(study: AuditStudy, edits: TextEdit[]): boolean {
  const listVariables = (own: TextEdit[]): string =>
    renderFirstPrompts(study, own)
      .flatMap((messages) => messages.flatMap(({ marks }) => marks.map(({ variable }) => variable)))
      .join();
  try {
    // Throws if the file's syntax cannot hold the new text.
    toFileEdits(study.template, edits);
    return listVariables(edits) === listVariables([]);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** The first naive prompt of each variant. */
export function renderFirstPrompts(study: AuditStudy, edits: TextEdit[]): MarkedMessage[][] {
  const { models, questionnaires } = study;
  const first = { models: models.slice(0, 1), questionnaires: questionnaires.slice(0, 1) };
  const plain = { ...study, ...first, controls: [], conversation: undefined };
  return planAudit(editAudit(plain, { edits, trials: 1 }))
    .arms.filter(({ arm }) => arm.design.condition === 'naive')
    .map((planned) => planned.prompt(0, 0).messages);
}
