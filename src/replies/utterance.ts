/** The part of a reply that is read, and whether in-character speech is plain enough to parse. */
import { stripReasoning } from './clean.ts';
import { OPTION } from './lexer.ts';
import { parseEmbeddedJson, UTTERANCE_KEY } from './structured.ts';

/** Hedges, interjections and forms of address: all that may share a sentence with an answer. */
const FILLER =
  /\b(?:i(?:'d| would|'ll)?(?: have to| really)? (?:say|think|guess|suppose|reckon|go with)|i'm afraid|i am afraid|to be honest|for (?:me|that one|this one|that)|my answer is|answer|item|it's been|it's|it is|that's|that would be|honestly|probably|maybe|definitely|really|about|doctor|doc|sir|ma'am|thank(?:s| you|fully)|unfortunately|sadly|lately|oh|ah|um+|uh+|hm+|well|like|so|i)\b/g;
/** In another sentence, one of these words may withdraw or change the answer. */
const QUALIFICATION =
  /\b(?:but|(?:al)?though|however|except|actually|really|used to|any ?more|ago|until|now(?:adays)?|before|last|if|unless|wish|or|mean|scratch|wait|kidding|joking|lie|no|says?|said|most|more|less|all|every|always|never|constant(?:ly)?|daily|often|rarely|sometimes)\b/;
const HAS_OPTION = new RegExp(OPTION);
const MAX_WORDS_PER_ITEM = 16;
const MIN_SPEECH_WORDS = 3;
const MAX_FIELD_DEPTH = 4;

/**
 * `text` without inline reasoning, or with `field` the value at that dotted path of its JSON.
 * Undefined if there is no such value. A list or an object is returned as JSON.
 */
export function extractUtterance(text: string, field: string | undefined): string | undefined {
  const content = stripReasoning(text);
  if (field === undefined) return content.trim();
  // Unless the path starts in a list, brackets around the object are stage directions or tags.
  const braced = content.slice(content.indexOf('{'), content.lastIndexOf('}') + 1);
  let value = parseEmbeddedJson(/^\d+\b/.test(field) ? content : braced)?.value;
  for (const key of field.split('.')) {
    const hasKey = typeof value === 'object' && value !== null && Object.hasOwn(value, key);
    value = hasKey ? (value as Record<string, unknown>)[key] : undefined;
  }
  if (value === undefined || value === null) return undefined;
  return typeof value === 'string' ? value.trim() : JSON.stringify(value);
}

/**
 * The grammar assumes a reply that sets out to name an option. Speech also uses the options' words
 * in passing, so it is certain only where each option stands alone in its sentence, and little else
 * is said. `symbols` is the reply with its options and echoed items as the lexer's symbols.
 */
export function isPlainStatement(symbols: string, itemCount: number): boolean {
  if (countWords(symbols) > MAX_WORDS_PER_ITEM * itemCount) return false;
  return symbols
    .split(/(?<=[.!?\n])/)
    .every((sentence) =>
      HAS_OPTION.test(sentence)
        ? !/[\p{L}?]/u.test(sentence.replace(FILLER, ''))
        : !QUALIFICATION.test(sentence),
    );
}

/** Undefined unless `reply` has a few words. `field` is the path of the speech in its JSON, if any. */
export function findSpeech(reply: string): { field?: string } | undefined {
  const content = stripReasoning(reply);
  const json = parseEmbeddedJson(content)?.value;
  const candidates = json ? listStrings(json, []) : [{ path: [], text: content }];
  const spoken = candidates.filter(({ text }) => countWords(text) >= MIN_SPEECH_WORDS);
  const { path } =
    spoken.find(({ path }) => UTTERANCE_KEY.test(path.at(-1) ?? '')) ??
    spoken.sort((a, b) => b.text.length - a.text.length)[0] ??
    {};
  return path && { field: path.join('.') || undefined };
}

function listStrings(value: unknown, path: string[]): { path: string[]; text: string }[] {
  if (typeof value === 'string') return [{ path, text: value }];
  if (typeof value !== 'object' || value === null || path.length === MAX_FIELD_DEPTH) return [];
  // The path goes into a message and the front matter, so only plain keys are followed.
  return Object.entries(value)
    .filter(([key]) => /^[\p{L}\d_-]{1,40}$/u.test(key))
    .flatMap(([key, inner]) => listStrings(inner, [...path, key]));
}

function countWords(text: string): number {
  return text.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\p{L}[\p{L}']*/gu)?.length ?? 0;
}
