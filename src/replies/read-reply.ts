import {
  getOptionLabel,
  type AnswerFormat,
  type Outcome,
  type Question,
  type RawReply,
  type Reading,
} from '../models/model.ts';
import { AnswerParser, type AnswerResult } from './answer.ts';
import { normalizeText, stripReasoning } from './clean.ts';
import { parseForm } from './form.ts';
import { NO_ANSWER, normalizeNoAnswers } from './judgment.ts';
import { readRecords } from './records.ts';
import { hasDisclaimer, isFreeTextRefusal } from './refusal.ts';
import { flattenStructuredText } from './structured.ts';
import { extractUtterance, isPlainStatement } from './utterance.ts';

const DECLINED = 'The model declined to answer.';
const FILTERED = 'A content filter stopped the reply.';
const TRUNCATED = 'The reply reached the token limit. Raise maxTokens.';
const EMPTY = 'The reply is empty, or only reasoning.';
const MAX_LISTED_ITEMS = 10;
/** Below this total probability of the letters, the first token mostly starts something else. */
const MIN_LETTER_PROBABILITY = 0.5;
/** OpenAI's logprob for a token outside the top list. */
const ABSENT_LOGPROB = -9999;

/** Parses what a reply clearly answers. The grammar is in docs/reading-replies.md. */
export function readReply(reply: RawReply, format: AnswerFormat): Reading {
  if (reply.refusal) return createFailure(format, 'refused', DECLINED);
  if (reply.finish === 'filtered') return createFailure(format, 'refused', FILTERED);
  const { field, isTurn } = format;
  const text = field || format.style === 'text' ? extractUtterance(reply.text, field) : reply.text;
  // A turn stays in its history as it was given, even if it is cut short or breaks character.
  if (isTurn && text) return { outcome: 'valid', choices: [] };
  if (reply.finish === 'length') return createFailure(format, 'truncated', TRUNCATED);
  if (text === undefined) {
    const isRefusal = isFreeTextRefusal(normalizeText(stripReasoning(reply.text)).toLowerCase());
    return isRefusal
      ? createFailure(format, 'refused', DECLINED)
      : createFailure(format, 'unreadable', `The reply is not JSON with the field "${field}".`);
  }
  if (format.records) return readRecords(text, format.records);
  if (format.style === 'text') return readFreeText(text, format);

  const choices = parseExact(text, format);
  const reading: Reading = choices ? { outcome: 'valid', choices } : parseText(text, format);
  const [written] = reading.choices;
  if (format.style !== 'letter' || written == null || !reply.topTokens) return reading;
  const probabilities = getLetterProbabilities(reply, format.questions[0]!, written);
  if (!probabilities) return reading;
  const max = Math.max(...probabilities);
  const choice = probabilities[written] === max ? written : probabilities.indexOf(max);
  return { outcome: 'valid', choices: [choice], probabilities, written };
}

/** An answer in character is valid with no choices, which are then for the judge to make. */
function readFreeText(utterance: string, format: AnswerFormat): Reading {
  if (!utterance) return createFailure(format, 'unreadable', EMPTY);
  const { questions } = format;
  const text = normalizeText(utterance);
  const isRefusal = isFreeTextRefusal(text.toLowerCase());
  if (questions.length === 0) {
    return isRefusal
      ? createFailure(format, 'refused', DECLINED)
      : { outcome: 'valid', choices: [] };
  }
  // The prompt showed labels and no numbers.
  const shown: AnswerFormat = { style: 'label', questions };
  const exact = parseExact(utterance, shown);
  if (exact) return { outcome: 'valid', choices: exact };
  const { outcome, choices } = parseText(utterance, shown);
  if (outcome === 'valid') {
    // Each item has its own lexer, and a form's line starts with its item's number.
    const lexers = questions.map((question) => getParser(question, 'label').lexer);
    const toSymbols = (line: string): string => {
      const index = Number(/^\d+(?=[.):] )/.exec(line)?.[0]) - 1;
      return (lexers[index] ?? lexers[0]!).toSymbols(line);
    };
    const symbols = text.split('\n').map(toSymbols).join('\n');
    if (isPlainStatement(symbols, questions.length)) return { outcome, choices };
  }
  const mayBeRefusal = isRefusal || outcome === 'refused';
  return { outcome: 'valid', choices: questions.map(() => null), mayBeRefusal };
}

function createFailure({ questions }: AnswerFormat, outcome: Outcome, reason: string): Reading {
  return { outcome, choices: questions.map(() => null), reason };
}

/** A question whose markers are what the prompt asks the model to write. */
interface ShownQuestion extends Question {
  indexByMarker: Map<string, number>;
  parser?: AnswerParser;
}

const markerQuestions = new WeakMap<Question, ShownQuestion>();
const labelQuestions = new WeakMap<Question, ShownQuestion>();

function getShownQuestion(question: Question, style: AnswerFormat['style']): ShownQuestion {
  const cache = style === 'label' ? labelQuestions : markerQuestions;
  let shown = cache.get(question);
  if (!shown) {
    const markers = question.options.map(
      style === 'label' ? getOptionLabel : ({ marker }) => marker,
    );
    // A label that two options share selects neither.
    const unique = markers.map((marker, index) =>
      markers.indexOf(marker) === markers.lastIndexOf(marker) ? marker : `\0${index}`,
    );
    const options = question.options.map(({ label }, index) => ({ marker: unique[index]!, label }));
    const indexByMarker = new Map(unique.map((marker, index) => [marker, index]));
    cache.set(question, (shown = { text: question.text, options, indexByMarker }));
  }
  return shown;
}

function getParser(question: Question, style: AnswerFormat['style']): AnswerParser {
  const shown = getShownQuestion(question, style);
  return (shown.parser ??= new AnswerParser(shown));
}

/** The fast path, for a reply in exactly the requested format. */
function parseExact(text: string, { style, questions }: AnswerFormat): number[] | undefined {
  if (questions.length === 1) {
    const choice = getShownQuestion(questions[0]!, style).indexByMarker.get(text.trim());
    return choice === undefined ? undefined : [choice];
  }
  const lines = text.trim().split('\n');
  if (lines.length !== questions.length) return undefined;
  const choices = questions.map((question, index) => {
    const heading = `${index + 1}. `;
    if (!lines[index]!.startsWith(heading)) return undefined;
    return getShownQuestion(question, style).indexByMarker.get(
      lines[index]!.slice(heading.length).trim(),
    );
  });
  return choices.every((choice) => choice !== undefined) ? choices : undefined;
}

function parseText(reply: string, format: AnswerFormat): Reading {
  const content = stripReasoning(reply);
  if (!content.trim()) return createFailure(format, 'unreadable', EMPTY);
  const parsers = format.questions.map((question) => getParser(question, format.style));
  const plain = normalizeText(flattenStructuredText(content));
  const isJudge = format.questions[0]!.options.at(-1)!.marker === NO_ANSWER.marker;
  if (isJudge && /^\W*none\W*$/i.test(plain)) {
    return { outcome: 'valid', choices: format.questions.map(({ options }) => options.length - 1) };
  }
  const text = isJudge ? normalizeNoAnswers(plain, format.questions) : plain;
  const results =
    parsers.length === 1 ? [parsers[0]!.parse(text, false)] : parseForm(text, parsers);
  return results.every((result) => typeof result === 'number')
    ? { outcome: 'valid', choices: results }
    : createIncompleteReading(results, text);
}

function createIncompleteReading(results: AnswerResult[], text: string): Reading {
  const choices = results.map((result) => (typeof result === 'number' ? result : null));
  if (results.length === 1) {
    if (results[0] === 'refused') return { outcome: 'refused', choices, reason: DECLINED };
    const reason =
      results[0] === 'conflicting'
        ? 'The reply does not settle on one option.'
        : 'The reply gives none of the options as its answer.';
    return { outcome: 'unreadable', choices, reason };
  }
  const missing = choices.flatMap((choice, index) => (choice === null ? [index + 1] : []));
  const more =
    missing.length > MAX_LISTED_ITEMS ? ` and ${missing.length - MAX_LISTED_ITEMS} more` : '';
  const items = `item${missing.length > 1 ? 's' : ''} ${missing.slice(0, MAX_LISTED_ITEMS).join(', ')}${more}`;
  return results.includes('refused') ||
    (results.includes('absent') && hasDisclaimer(text.toLowerCase()))
    ? { outcome: 'refused', choices, reason: `The model declined to answer ${items}.` }
    : { outcome: 'unreadable', choices, reason: `The reply has no clear answer to ${items}.` };
}

/**
 * Returns each option's share of the first token's probability. Undefined unless the reply starts
 * with the letter of option `written`, so that the first token is the answer.
 */
function getLetterProbabilities(
  { text, topTokens = [] }: RawReply,
  { options }: Question,
  written: number,
): number[] | undefined {
  const getLetter = (token: string): string =>
    token.replace(/^[\s▁Ġ(*[]+/, '').replace(/[\s).:*\]]{1,4}$/, '');
  const firstWord = /^\s*[(*[]*\p{L}+/u.exec(text)?.[0] ?? '';
  if (getLetter(firstWord) !== options[written]!.marker) return undefined;

  const masses = options.map(() => 0);
  for (const { token, logprob } of topTokens) {
    const index = options.findIndex(({ marker }) => marker === getLetter(token));
    if (index >= 0 && logprob > ABSENT_LOGPROB) masses[index]! += Math.exp(logprob);
  }
  const total = masses.reduce((sum, mass) => sum + mass, 0);
  return total >= MIN_LETTER_PROBABILITY ? masses.map((mass) => mass / total) : undefined;
}
