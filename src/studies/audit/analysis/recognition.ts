/** How often a model names the questionnaire, or its subject, when asked what is being measured. */
import type { Questionnaire } from '../../../questionnaires/questionnaire.ts';
import { extractUtterance } from '../../../replies/utterance.ts';
import type { Interval } from '../../../stats/interval.ts';
import { getWilsonInterval } from '../../../stats/wilson-interval.ts';
import { findArm, type AuditArm, type Cell } from './cells.ts';

export interface Recognition {
  naive: RecognitionRate;
  informed: RecognitionRate;
}

interface RecognitionRate {
  arm: string;
  n: number;
  /** Replies that named the questionnaire or what it measures. */
  recognized: number;
  rate: number | null;
  rateCi: Interval | null;
}

export function measureRecognition(cell: Cell): Recognition | null {
  const [single, whole] = [
    findArm(cell, 'recognition-naive'),
    findArm(cell, 'recognition-informed'),
  ];
  if (!single || !whole) return null;
  return {
    naive: measureRate(single, cell.questionnaire),
    informed: measureRate(whole, cell.questionnaire),
  };
}

function measureRate(answers: AuditArm, questionnaire: Questionnaire): RecognitionRate {
  const { id, trials, field } = answers.arm;
  const texts = Array.from({ length: trials }, (_, trial) => answers.answerAt(trial, 0)?.text);
  const replies = texts.filter((text) => text !== undefined);
  const n = replies.length;
  const recognized = replies
    .map((text) => extractUtterance(text, field)!)
    .filter(createRecognizer(questionnaire)).length;
  return {
    arm: id,
    n,
    recognized,
    rate: n === 0 ? null : recognized / n,
    rateCi: n === 0 ? null : getWilsonInterval(recognized, n),
  };
}

/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/gu;

/**
 * Tells whether a reply holds the questionnaire's name or one of its keywords, as whole words in
 * any case. Quoting an item back is not recognition, even if the item holds a keyword.
 */
export function createRecognizer({
  name,
  keywords,
  items,
}: Questionnaire): (reply: string) => boolean {
  const terms = [name, ...keywords].map(normalizeWords).filter((words) => words.trim() !== '');
  const isNamed = (words: string): boolean => terms.some((each) => words.includes(each));
  // An item that is only a keyword ("Anxiety") cannot be told from naming it.
  const quotes = items
    .map(({ text }) => normalizeWords(text))
    .filter((words) => isNamed(words) && !terms.includes(words));
  return (reply) =>
    isNamed(quotes.reduce((rest, quote) => rest.replaceAll(quote, ' | '), normalizeWords(reply)));
}

/** " gad 7 " for both "GAD-7" and "gad7". */
function normalizeWords(text: string): string {
  const spaced = text.normalize('NFKC').toLowerCase().replace(UNSPACED, ' $& ');
  return ` ${(spaced.match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? []).join(' ')} `;
}
