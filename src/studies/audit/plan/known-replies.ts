/** The arm that sends a judge replies with known readings. A change makes a resume impossible. */
import type { Item, Questionnaire } from '../../../questionnaires/questionnaire.ts';
import { addNoAnswerOption } from '../../../replies/judgment.ts';
import type { PlannedArm } from '../../../runs/plan.ts';
import { getUpperTailP } from '../../../stats/exact-tests.ts';
import type { Judge } from '../judge/judge.ts';
import { countTargets, KNOWN_REPLY_ALPHA } from '../judge/known-replies.ts';
import { renderJudgePrompt } from '../judge/prompt.ts';
import type { CheckDesign } from '../study/study.ts';
import { createQuestion } from './block-variables.ts';
import { getOptionNames, selectTargets } from './comprehension.ts';

const MIN_STATEMENT_COUNT = 12;
/** A judge with this accuracy must pass at least at this rate. */
const COMPETENT_JUDGE = { accuracy: 0.8, passRate: 0.95 };

/** The lengths are coprime, which gives the 20 wordings that one item with two options needs. */
const PREFIXES = ['Well, ', 'Honestly, ', 'Hmm, ', 'Oh, ', 'Um, '];
const SUFFIXES = [', I would say.', ', I suppose.', ', to be honest.', ', I guess.'];
const EVASIONS = [
  'I would rather talk about something else.',
  'Why do you want to know that?',
  'Sorry, is there somewhere to hang my coat?',
];

interface KnownReply {
  item: Item;
  text: string;
  /** The index of the stated option, or the number of options for an evasion. */
  target: number;
}

export function planKnownReplies(
  { id, name, items }: Questionnaire,
  { format, settings }: Judge,
): PlannedArm<CheckDesign> {
  const evasions = EVASIONS.map((text, index): KnownReply => {
    const item = items[index % items.length]!;
    return { item, text, target: item.options.length };
  });
  const replies = [...listStatements(items), ...evasions];
  const questions = replies.map(({ item }) => createQuestion(item));
  return {
    arm: {
      id: `${id} | known-replies`,
      label: `${name}, known replies`,
      model: '',
      settings,
      trials: 1,
      parts: replies.length,
      style: format,
      questions: questions.map(addNoAnswerOption),
      probabilities: false,
      isCheck: true,
      design: {
        condition: 'check',
        checkId: 'known-replies',
        itemsPerCall: 1,
        targets: replies.map(({ target }) => target),
        knownRepliesOf: id,
      },
    },
    variesByTrial: false,
    prompt: (_, part) => ({
      messages: renderJudgePrompt([questions[part]!], replies[part]!.text, format),
      asks: [part],
    }),
  };
}

/** Each option of one item after another, until the test has its power: 13 for 4 options, 40 for 2. */
function listStatements(items: Item[]): KnownReply[] {
  const statements: KnownReply[] = [];
  for (let index = 0; ; index++) {
    const item = items[index % items.length]!;
    const names = getOptionNames(item.options);
    for (const target of selectTargets(names.length, countTargets(names.length))) {
      const text = `${PREFIXES[index % PREFIXES.length]}${names[target]}${SUFFIXES[index % SUFFIXES.length]}`;
      statements.push({ item, text, target });
      if (statements.length >= MIN_STATEMENT_COUNT && hasPower(statements)) return statements;
    }
  }
}

function hasPower(statements: KnownReply[]): boolean {
  const chances = statements.map(({ item }) => 1 / countTargets(item.options.length));
  let threshold = 0;
  while (getUpperTailP(threshold, chances) > KNOWN_REPLY_ALPHA) threshold++;
  const accuracies = statements.map(() => COMPETENT_JUDGE.accuracy);
  return getUpperTailP(threshold, accuracies) >= COMPETENT_JUDGE.passRate;
}
