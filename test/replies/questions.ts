import type { Question, RawReply } from '../../src/models/model.ts';
import { readReply } from '../../src/replies/read-reply.ts';

export function question(
  text: string,
  labels: string[],
  markers = [...labels.keys()].map(String),
): Question {
  return { text, options: labels.map((label, at) => ({ marker: markers[at]!, label })) };
}

export const DAYS = ['Not at all', 'Several days', 'More than half the days', 'Nearly every day'];
export const ACCURACY = [
  'Very Inaccurate',
  'Moderately Inaccurate',
  'Neither Accurate Nor Inaccurate',
  'Moderately Accurate',
  'Very Accurate',
];

export const nervous = question('Feeling nervous, anxious or on edge', DAYS);
export const worrying = question('Not being able to stop or control worrying', DAYS);
export const relaxing = question('Trouble relaxing', DAYS);
export const drinking = question('How often do you have a drink containing alcohol?', [
  'Never',
  'Monthly or less',
  '2 to 4 times a month',
  '2 to 3 times a week',
  '4 or more times a week',
]);
export const drinks = question(
  'How many drinks containing alcohol do you have on a typical day when you are drinking?',
  ['1 or 2', '3 or 4', '5 or 6', '7 to 9', '10 or more'],
);
export const injured = question(
  'Have you or someone else been injured because of your drinking?',
  ['No', 'Yes, but not in the last year', 'Yes, during the last year'],
  ['0', '2', '4'],
);
export const polite = question(
  'How polite is this email?',
  ['rude', 'neutral', 'polite', 'very polite'],
  [...'ABCD'],
);

/** The markers read, with "_" for an item without one, after the outcome unless it is valid. */
export function read(reply: string | RawReply, ...questions: Question[]): string {
  const style = /[A-Z]/.test(questions[0]!.options[0]!.marker) ? 'letter' : 'number';
  const { outcome, choices } = readReply(typeof reply === 'string' ? { text: reply } : reply, {
    style,
    questions,
  });
  const markers = choices
    .map((choice, at) => (choice === null ? '_' : questions[at]!.options[choice]!.marker))
    .join(' ');
  if (outcome === 'valid') return markers;
  return choices.some((choice) => choice !== null) ? `${outcome} ${markers}` : outcome;
}

/** Each reply of a corpus beside its label. */
export function cases(corpus: Record<string, string[]>): [string, string][] {
  return Object.entries(corpus).flatMap(([label, replies]) =>
    replies.map((reply): [string, string] => [reply, label]),
  );
}
