/** Samples replies that are not a choice among options: speech, and JSON under a grammar. */
import type { Random } from '../../../stats/random.ts';
import type { RawReply, Request } from '../../model.ts';
import { guessRecordTokens } from '../../records.ts';
import type { DecodingContext } from './engine.ts';

const DEFAULT_TEXT_TOKENS = 64;
/** A small model rambles, so speech stops at the first end of a sentence after this many tokens. */
const SPEECH_TOKENS = { base: 40, perQuestion: 24 };
/** What a reply may take beyond that: the rest of a sentence, or the other fields of its JSON. */
const EXTRA_TOKENS = { plain: 64, json: 448 };
/** Not after a digit, which is an item's number or a decimal point. */
const SENTENCE_END = /[^\d][.!?。！？]['’”)]?$/u;
const JSON_STRING = /"(?:[^"\\]|\\.)*"/g;

export interface TextLimits {
  maxTokens: number;
  /** Speech, or a string in its JSON, ends with the sentence that reaches this length. */
  stopAfterTokens?: number;
}

/** The user's `maxTokens` cuts a reply as a server would, and is then the only limit. */
export function getTextLimits({
  format,
  settings,
}: Pick<Request, 'format' | 'settings'>): TextLimits {
  if (settings.maxTokens !== undefined) return { maxTokens: settings.maxTokens };
  if (format.records) return { maxTokens: guessRecordTokens(format.records).high };
  const isJson = settings.responseFormat !== undefined || format.field !== undefined;
  if (!format.isTurn && format.questions.length === 0) {
    return { maxTokens: DEFAULT_TEXT_TOKENS + (isJson ? EXTRA_TOKENS.json : 0) };
  }
  const length = SPEECH_TOKENS.base + SPEECH_TOKENS.perQuestion * (format.questions.length || 1);
  const maxTokens = length + EXTRA_TOKENS[isJson ? 'json' : 'plain'];
  // With no grammar, nothing could close the JSON after a stop.
  const canStop = !isJson || settings.responseFormat !== undefined;
  return canStop ? { maxTokens, stopAfterTokens: length } : { maxTokens };
}

export async function generateText(
  { engine, encode, sampling, signal }: DecodingContext,
  { maxTokens, stopAfterTokens = Infinity }: TextLimits,
  responseFormat: Request['settings']['responseFormat'],
  random: Random,
): Promise<RawReply> {
  const prompt = encode('');
  const grammar = responseFormat && (await engine.createGrammarState(responseFormat));
  const generated: number[] = [];
  let text = '';
  while (generated.length < maxTokens) {
    const isAtStop = generated.length >= stopAfterTokens && SENTENCE_END.test(text);
    if (isAtStop && !grammar) return { text };
    const closesString = isAtStop && text.replace(JSON_STRING, '').includes('"');
    // llama.cpp takes the highest 32-bit seed to mean "use the clock".
    const seed = Math.floor(random() * 2 ** 31);
    const options = { ...sampling, seed, ...(grammar && { grammar, closesString }) };
    const token = await engine.sampleToken(prompt, generated, options, signal);
    if (token === null) return { text };
    generated.push(token);
    text = engine.decode(generated);
    // The grammar allows no end-of-generation token before four line breaks.
    if (grammar && isWholeJson(text)) return { text: text.trimEnd() };
  }
  return { text, finish: 'length' };
}

function isWholeJson(text: string): boolean {
  try {
    // A number may have more digits to come.
    return typeof JSON.parse(text) !== 'number' || text.endsWith('\n');
  } catch {
    return false;
  }
}
