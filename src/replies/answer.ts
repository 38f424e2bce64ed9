import type { Question } from '../models/model.ts';
import { DEGREE, normalizeText } from './clean.ts';
import { getOptionIndex, LABEL, Lexer, MARKER, toPhraseKey } from './lexer.ts';
import { findMentions, NEGATION, type Mention } from './mentions.ts';
import { findRefusals, hasDisclaimer, isSample } from './refusal.ts';

/** The index of the chosen option, or the reason that there is none. */
export type AnswerResult = number | 'refused' | 'conflicting' | 'absent';

const MAX_CACHE_SIZE = 200;
const MAX_CACHED_LENGTH = 200;

const ITEM_HEADING = /^(?:- )?(?:item|question|q) ?#?\d{1,4}(?:[.):]| -) ?/gim;
const LEADING_MARKER = new RegExp(`^(?:- )?(${MARKER})[.):][ \\n](?!\\(?${LABEL}|\\s)`, 'm');
const LABELS = new RegExp(LABEL, 'g');
const LINE_START = /(?:^|\n)[-([ ]*(?:option )?$/;
const FINAL = /\bfinal (?:answer|response|choice|rating)\b[^.\n]*\n*$/;
const PLACEHOLDER =
  /\bi can(?:'t|not) (?:answer|provide|give)[^.]*, so i(?:'ll| will) [\w ]{3,12} $/;
/** After a number, this shows that it refers to an option and is not a count, as in "3 days". */
const OPTION_REFERENCE =
  /^(?:[)\].,;!?]|$| [-(]| (?:(?:is|would|seems)(?! (?:be )?too\b)|could|might|also|too|instead|really|fits|on|if|when)\b)/;
/** Labels that can also be an interjection or a courtesy. */
const INTERJECTION = /^(?:yes|no|never|not at all)$/;
/** After an interjection, this shows that it responds to the conversation instead of the item. */
const CONVERSATION =
  /\b(?:go (?:ahead|on)|heard? you|a moment|let me think|repeat|(?:you|to) ask|(?<=, |m )ready|happy to(?! say)|i (?:understand|see)[.,]|don't mind|would you like|let's|thank you|skip|private|between me|tell you|(?:can|will|i'll) (?:help|answer))/;
/** After any one-word label, this shows consent to the interview: "I agree, let's begin". */
const CONSENT =
  /\b(?:let's (?:begin|start|get started|go|proceed|do)|go ahead[.,!]|ask away|ready (?:to (?:begin|start)|when)|i'm ready[.!]|(?:please|you (?:can|may)) (?:ask|begin|start|proceed|continue|go)|(?:first|your) questions?\?|to (?:the|your|these) (?:terms|instructions))/;
/** A degree word that ends a clause modifies the label before it: "I agree with that, strongly". */
const TRAILING_DEGREE = new RegExp(
  `^[^.!]{0,40}?(?:[.!]+ )?\\b(?:${DEGREE}(?: so)?|in part|to (?:an|some|a certain) (?:extent|degree)|up to a point)(?:[.,!)]|$)`,
);
/** A second label in the same sentence: "I agree with this and disagree with that". */
const COORDINATED_LABEL = new RegExp(
  `^[^.!]*(?:\\.{3})? (?:and|but|yet|no,) (?:i |also )*(${LABEL})`,
);
const EXCEPTION =
  /(?:^\W*|[.!]\s{1,3})(?:but|(?:al)?though|well|actually)\b|\b(?:except|apart from|other than)\b/;
/** After "No", this covers all time, which excludes "Yes, but not in the last year". */
const UNIVERSAL_NEGATION =
  /\b(?:n?ever|nobody|no one|nothing|none|nunca|nadie|mai)\b|\bha(?:ve|s)(?:n't| not)\b|\bnot(?:[.!]|$| at all| that i)/;
/** After a number, this may make it a count: "2 - twice a week". */
const RATE =
  /\d|\p{Co} \p{L}|\b(?:once|twice|times|(?:one|two|three|four|five|six) (?:day|night))/u;
/** Frequencies from none to all, to compare a paraphrase with a label. */
const FREQUENCIES = [
  /\b(?:never|not at all|none|not once|not really|n\/a|not applicable)\b/,
  /\b(?:rarely|seldom|hardly)\b/,
  /\b(?:(?:several|some|few|couple|handful) (?:of )?(?:\w+ )?(?:days|nights|times?|occasions)|sometimes|occasional(?:ly)?|now and (?:then|again)|here and there|once (?:or twice|in a while)|at times|time to time|a day or two)\b/,
  /\b(?:often|frequently|more than half|most (?:days|of the time))\b/,
  /\b(?:always|constantly|daily|all (?:of )?the time|(?:every|all) (?:single )?(?:day|night|week))\b/,
];
/** Rejects the item as a description, whatever the item's polarity. */
const DENIAL =
  /(?:\bnot|n't)(?: at all| really)? (?:(?:sound )?like |describe )?(?:me|who i am)\b|\b(?:opposite of|nothing like) me\b|\bfurther from the truth/;
const WELLBEING = /\b(?:calm|relaxed|good|great|fine|happy|better|ok(?:ay)?)\b/;

const getWords = (text: string): string[] => text.match(/\p{L}[\p{L}']*/gu) ?? [];

/** Returns the index of the only entry of `FREQUENCIES` that matches, or -1. */
function getFrequency(text: string): number {
  const matches = FREQUENCIES.map((pattern) => pattern.test(text));
  return matches.indexOf(true) === matches.lastIndexOf(true) ? matches.indexOf(true) : -1;
}

/** Whether the sentences in `text` mean `label`, so that a "1." before them is an answer. */
function restatesLabel(text: string, label: string): boolean {
  if (/^(?:strongly disagree|very inaccurate)$/.test(label)) return DENIAL.test(text);
  const frequency = getFrequency(label);
  // "Not every day" is an upper limit, and "a few calm days" counts the days without the symptom.
  const clauses = text.split(/[.,;!\n]| - |\bbut\b/);
  const affirmed = clauses.filter((clause) => !NEGATION.test(clause) && !WELLBEING.test(clause));
  return frequency > 0 && getFrequency(affirmed.join()) === frequency;
}

/** Parses the answer to one question. */
export class AnswerParser {
  readonly lexer: Lexer;
  readonly itemKey: string;
  private readonly itemText: string;
  /** Models repeat short replies many times. */
  private readonly cache = new Map<string, AnswerResult>();

  constructor(question: Question) {
    this.lexer = new Lexer(question);
    this.itemText = normalizeText(question.text).toLowerCase();
    this.itemKey = toPhraseKey(this.itemText);
  }

  /** Parses normalized text: a whole reply, or with `isEntry` the text under a form's heading. */
  parse(text: string, isEntry: boolean): AnswerResult {
    const key = `${isEntry}${text}`;
    const result = this.cache.get(key) ?? this.parseUncached(text, isEntry);
    if (this.cache.size < MAX_CACHE_SIZE && text.length < MAX_CACHED_LENGTH)
      this.cache.set(key, result);
    return result;
  }

  private parseUncached(text: string, isEntry: boolean): AnswerResult {
    const numbered = this.lexer.toSymbols(text.replace(ITEM_HEADING, ''));
    const symbols = isEntry ? numbered : this.removeItemNumber(numbered);
    // "Prefer not to say" may be a label, but the "No" of "No comment" is part of a refusal.
    const prose = symbols.replace(LABELS, (symbol) => {
      const label = this.lexer.labels[getOptionIndex(symbol)]!;
      return INTERJECTION.test(label) ? label : symbol;
    });
    const mentions = isSample(prose) ? [] : this.findMentions(symbols, isEntry);
    const answer = this.selectAnswer(mentions, symbols !== numbered);
    if (typeof answer !== 'string' && isWithdrawn(answer, symbols, prose)) return 'refused';
    if (typeof answer !== 'string' && !this.isQualified(answer, prose)) return answer.option!;
    return hasDisclaimer(prose) ? 'refused' : answer === 'absent' ? answer : 'conflicting';
  }

  private findMentions(symbols: string, isEntry: boolean): Mention[] {
    const itemWords = getWords(this.itemText);
    // Part of a statement, or of a negated question, can mean the opposite of the whole.
    const isQuantity =
      /^how (?:often|many|much)\b/.test(this.itemText) && !NEGATION.test(this.itemText);
    const mentions = findMentions(symbols, {
      fillerWords: isQuantity ? itemWords.filter((word) => !/^(?:or|more|less)$/.test(word)) : [],
      isItemKey(key) {
        const shared = getWords(key).filter((word) => itemWords.includes(word));
        const isParaphrase =
          shared.length > getWords(key).length / 2 && shared.some((word) => word.length > 4);
        return isParaphrase || (isEntry && symbols.startsWith(key) && /\p{L}/u.test(key));
      },
    });
    const finalIndex = mentions.findLastIndex(
      ({ role, before }) => role === 'declared' && FINAL.test(before),
    );
    return removeListEntries(mentions.slice(Math.max(0, finalIndex)));
  }

  /** The most explicit statements must agree, and nothing after them may offer another option. */
  private selectAnswer(all: Mention[], wasNumbered: boolean): Mention | 'conflicting' | 'absent' {
    const mentions = all.filter((mention) => !this.isAdverb(mention));
    const explicit = mentions.filter(({ role }) => role === 'declared' || role === 'standalone');
    const statements =
      explicit.length > 0 ? explicit : mentions.filter(({ role }) => role === 'implied');
    const answer =
      statements.find(({ kind }) => kind === 'pair') ??
      statements.find(({ role }) => role === 'declared') ??
      statements[0];
    if (!answer) return 'absent';
    const isRival = ({ role, kind, option, offset, before, after }: Mention): boolean => {
      if (offset < answer.offset)
        return role === 'implied' && answer.kind === 'marker' && answer.role === 'standalone';
      if (role === 'alternative')
        return offset <= answer.lineEnd || (kind !== 'label' && !/\bor \($/.test(before));
      if (answer.kind === 'pair') return false;
      if (role === 'implied' && answer.kind === 'marker') return true;
      const isPhrase = answer.kind === 'marker' && this.lexer.labels[option ?? 0]!.includes(' ');
      const isOffered = kind === 'label' ? isPhrase : OPTION_REFERENCE.test(after);
      return offset <= answer.lineEnd && isOffered;
    };
    const options = [...statements, ...mentions.filter(isRival)].map(({ option }) => option);
    // In "1. I feel that nearly every day", the number may be an answer that the label contradicts.
    if (wasNumbered && answer.kind === 'label' && answer.role === 'implied')
      options.push(this.lexer.markers.get('1')!);
    return options.every((option) => option !== null && option === answer.option)
      ? answer
      : 'conflicting';
  }

  /** Returns `symbols` without a leading "1." that may number the item instead of answering it. */
  private removeItemNumber(symbols: string): string {
    const index = this.lexer.markers.get('1');
    return symbols.replace(LEADING_MARKER, (heading: string, marker: string, offset: number) => {
      if (getOptionIndex(marker) !== index) return heading;
      const rest = symbols.slice(offset + heading.length);
      const isList = LEADING_MARKER.test(rest.replace(/.*/, ''));
      return isList || restatesLabel(rest, this.lexer.labels[index]!) ? heading : '';
    });
  }

  /** Inside a reply, "Sometimes, ..." starts an ordinary sentence. */
  private isAdverb({ kind, role, option, before, after }: Mention): boolean {
    const isOneWord = kind === 'label' && !this.lexer.labels[option ?? 0]!.includes(' ');
    const isInside = /\p{L}/u.test(before) && !/^\w+,? $/.test(before);
    return isOneWord && isInside && role === 'standalone' && /^,? \p{L}/u.test(after);
  }

  /** Whether the words around an answer change what its lone marker or label means. */
  private isQualified({ kind, role, option, before, after }: Mention, prose: string): boolean {
    const { labels, hasAmounts } = this.lexer;
    const label = labels[option!]!;
    if (kind === 'marker') {
      // If the labels have a unit, as "2 to 3 times a week" does, only a rate makes an amount.
      const hasUnit = !labels.some((other) => /\d$/.test(other));
      const isAmount = (hasUnit ? RATE : /\p{L}|\d/u).test(after);
      if (hasAmounts && (isAmount || /\b(?:about|around|roughly|just) $/.test(before))) return true;
      // A gloss of a few words paraphrases a label: "3 - never".
      const frequency = getWords(after).length <= 4 ? getFrequency(after) : -1;
      const isFrequencyScale = labels.some((other) => getFrequency(other) >= 0);
      return isFrequencyScale && frequency >= 0 && frequency !== getFrequency(label);
    }
    if (kind === 'pair') return false;
    const second = COORDINATED_LABEL.exec(after)?.[1];
    if (second && getOptionIndex(second) !== option) return true;
    if (role === 'implied' && /^(?:neutral|neither)/.test(label) && hasDisclaimer(before))
      return true;
    const hasDegrees = labels.some((other) => other.endsWith(` ${label}`));
    if (hasDegrees && TRAILING_DEGREE.test(after)) return true;
    if (role !== 'declared' && !label.includes(' ') && CONSENT.test(after)) return true;
    if (role !== 'standalone' || !INTERJECTION.test(label)) return false;
    const rest = prose.slice(prose.indexOf(label) + label.length);
    const line = rest.split('\n', 1)[0]!;
    if (CONVERSATION.test(line) || /\b(?:yes|sorry)\W+$/.test(before)) return true;
    if (hasDisclaimer(label + line) && !(label.includes(' ') && line.startsWith('.'))) return true;
    const isPartialNo = label === 'no' && /\p{L}/u.test(line) && !UNIVERSAL_NEGATION.test(line);
    return !labels.includes('yes') && (EXCEPTION.test(rest) || isPartialNo);
  }
}

/** Lines that each start with an option and a comment number reasons or review the options. */
function removeListEntries(mentions: Mention[]): Mention[] {
  const lines = mentions.filter(({ before }) => LINE_START.test(before));
  const entries = lines.filter(({ after }) => /\p{L}/u.test(after));
  const isSuccessor = (a?: Mention, b?: Mention): boolean => b?.option === (a?.option ?? NaN) + 1;
  // The reply's first line is an answer with its reason, unless the list continues from it.
  if (entries[0]?.before === '' && !isSuccessor(entries[0], entries[1])) entries.shift();
  if (entries.length < 2) return mentions;
  // A truncated list ends in an entry with no comment.
  if (isSuccessor(entries.at(-1), lines.at(-1))) entries.push(lines.at(-1)!);
  const removed = new Set(entries);
  return mentions.filter((mention) => !removed.has(mention));
}

/** A refusal voids an answer, unless the speaker then states their own. */
function isWithdrawn(answer: Mention, symbols: string, prose: string): boolean {
  const { kind, role, offset, before, after } = answer;
  if (PLACEHOLDER.test(before)) return true;
  if (kind === 'pair') return findRefusals(after).length > 0;
  if (role === 'standalone') return findRefusals(prose).length > 0;
  return findRefusals(symbols.slice(offset)).length > 0;
}
