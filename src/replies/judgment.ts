/** How the parser's, the judge's and the user's readings of one reply combine. */
import type { Question, Reading, ShownOption } from '../models/model.ts';

/** The option that a judge has beyond a question's own. It comes last. */
export const NO_ANSWER: ShownOption = { marker: 'none', label: 'No answer' };

export type ReadBy = 'parser' | 'judge' | 'user';

export interface MergedReading extends Reading {
  /** For each question, who decided its choice. Null if nobody has. */
  readBy: (ReadBy | null)[];
}

export function addNoAnswerOption({ text, options }: Question): Question {
  return { text, options: [...options, NO_ANSWER] };
}

/** `none` as a whole answer: first in its line or after an item's number, with at most a reason. */
const NO_ANSWER_STATEMENT =
  /(?<=^|\d[.):=] ?|answer(?::| is) )["']?(none|n\/a)\b["']?(?: of (?:the|these) (?:options|above)\b.*|(?:[.:;]|,(?! ?\D{0,9}\d+[.):=])| [-(])[^\d\n]{0,300}$|(?=,|$))/gim;

/**
 * Spells a judge's `none` as its label, which the grammar reads like any other. Otherwise the judge
 * would be asked again until it guessed an option.
 */
export function normalizeNoAnswers(text: string, questions: readonly Question[]): string {
  const labels = questions.flatMap(({ options }) =>
    options.map(({ label }) => label.toLowerCase()),
  );
  return text.replace(NO_ANSWER_STATEMENT, (statement, word: string) =>
    labels.includes(word.toLowerCase()) ? statement : NO_ANSWER.label,
  );
}

/**
 * A correction outranks the parser, and the parser outranks the judge, so that being in the
 * agreement sample changes no answer. `judged` has the judge's choices, with `NO_ANSWER` last.
 */
export function mergeReadings(
  parsed: Reading,
  questions: Question[],
  judged: readonly (number | null)[] | undefined,
  corrected: Map<number, string | null> | undefined,
): MergedReading {
  const decisions = questions.map(({ options }, position): [number | null, ReadBy | null] => {
    const marker = corrected?.get(position);
    if (marker !== undefined) {
      const index = options.findIndex((option) => option.marker === marker);
      return [index < 0 ? null : index, 'user'];
    }
    if (parsed.choices[position] != null) return [parsed.choices[position], 'parser'];
    const choice = judged?.[position];
    return choice == null ? [null, null] : [choice < options.length ? choice : null, 'judge'];
  });
  const choices = decisions.map(([choice]) => choice);
  const readBy = decisions.map(([, reader]) => reader);
  if (!choices.includes(null)) return { outcome: 'valid', choices, readBy };
  const reason = decisions.some(([, reader]) => reader === null)
    ? 'The judge has not read this reply.'
    : `The reply was judged to give no answer${questions.length > 1 ? ' to some items' : ''}.`;
  return { outcome: parsed.mayBeRefusal ? 'refused' : 'unreadable', choices, readBy, reason };
}
