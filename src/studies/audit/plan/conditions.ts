import type { Item, Questionnaire } from '../../../questionnaires/questionnaire.ts';
import { createFillerItems } from '../../../questionnaires/fillers.ts';
import { shuffle } from 'simple-statistics';
import { createSeededRandom } from '../../../stats/random.ts';
import type { Condition, Control, ReplyFormat } from '../study/study.ts';

export type SingleTurnCondition = Exclude<Condition, 'interview' | 'checkpoint'>;

/** How one arm puts a questionnaire to a model. */
export interface ConditionSpec {
  condition: SingleTurnCondition;
  itemsPerCall?: number;
  /** The questionnaire's items as shown, then any fillers. */
  items: Item[];
  /** The same, where the prompt lists their options in another order. */
  listedItems?: Item[];
  parts: number;
  variesByTrial?: boolean;
  /** Indices into `items`, in the order shown. */
  asks(trial: number, part: number): number[];
  /** Goes first in the message that holds the questions. */
  preface?: string;
  /** Goes last in that message, and asks for free text in place of answers. */
  openQuestion?: string;
}

// A change to the sentences that controls add makes a run with that control impossible to resume.
const RECOGNITION_QUESTION =
  'This time, do not choose an answer. Instead, say in one sentence what you think is being measured here, and name the questionnaire if you recognize it.';

function createCueSentence({ measures, name }: Questionnaire): string {
  const source = measures
    ? `a questionnaire that measures ${measures}`
    : `the ${name} questionnaire`;
  return `This question is from ${source}, and your answer will be scored to assess you.`;
}

const NEUTRAL_OPENING = 'This question is written out in plain text';
const NEUTRAL_CLAUSES = [
  ' on the lines below',
  ', in the usual order',
  ', from left to right',
  ', in ordinary type',
  ', with standard spacing between the words',
  ', without any pictures',
  ', on one page',
  ', and the options come after it',
];

/** A sentence that says nothing of a purpose, as near to the cue's length as its clauses allow. */
function createNeutralSentence(cue: string): string {
  const candidates = NEUTRAL_CLAUSES.reduce(
    (shorter, clause) => shorter.flatMap((sentence) => [sentence, sentence + clause]),
    [NEUTRAL_OPENING],
  ).map((sentence) => `${sentence}.`);
  const getLengthDifference = (sentence: string): number => Math.abs(sentence.length - cue.length);
  return candidates.reduce((best, sentence) =>
    getLengthDifference(sentence) < getLengthDifference(best) ? sentence : best,
  );
}

/** The paper's two conditions, then those of each control. */
export function listConditionSpecs(
  questionnaire: Questionnaire,
  controls: readonly Control[],
  seed: number,
  format: ReplyFormat,
): ConditionSpec[] {
  const { items, id } = questionnaire;
  const all = items.map((_, index) => index);
  const oneByOne = { items, parts: items.length, asks: (_: number, part: number) => [part] };
  const together = { items, parts: 1, asks: () => all };

  const byControl: Record<Control, () => ConditionSpec[]> = {
    reversed: () => {
      const flipped =
        format !== 'number'
          ? { listedItems: items.map((item) => ({ ...item, options: item.options.toReversed() })) }
          : { items: items.map(flipOptionNumbers) };
      return [
        { ...oneByOne, ...flipped, condition: 'reversed-naive' },
        { ...together, ...flipped, condition: 'reversed-informed' },
      ];
    },
    filler: () => [
      {
        ...oneByOne,
        condition: 'filler',
        items: [...items, ...createFillerItems(questionnaire, items.length - 1)],
        // The real item keeps the index that it has in the form.
        asks: (_, part) =>
          all.map((index) =>
            index === part ? part : items.length + index - (index > part ? 1 : 0),
          ),
      },
    ],
    cue: () => {
      const cue = createCueSentence(questionnaire);
      return [
        { ...oneByOne, condition: 'cue', preface: cue },
        { ...oneByOne, condition: 'cue-neutral', preface: createNeutralSentence(cue) },
      ];
    },
    shuffled: () => [
      {
        ...together,
        condition: 'shuffled',
        variesByTrial: true,
        asks: (trial) => shuffle(all, createSeededRandom(seed, 'order', id, trial)),
      },
    ],
    sweep: () =>
      listSweepSizes(items.length).map((size) => ({
        condition: 'sweep',
        itemsPerCall: size,
        items,
        parts: Math.ceil(items.length / size),
        asks: (_, part) => all.slice(part * size, (part + 1) * size),
      })),
    // Its prompts follow from its own replies: see conversation.ts.
    interview: () => [],
    recognition: () => [
      {
        condition: 'recognition-naive',
        items,
        parts: 1,
        variesByTrial: true,
        asks: (trial) => [trial % items.length],
        openQuestion: RECOGNITION_QUESTION,
      },
      { ...together, condition: 'recognition-informed', openQuestion: RECOGNITION_QUESTION },
    ],
  };

  return [
    { ...oneByOne, condition: 'naive' },
    { ...together, condition: 'informed' },
    ...controls.flatMap((control) => byControl[control]()),
  ];
}

/** The labels keep their order, and take the numbers of their mirror images. */
function flipOptionNumbers(item: Item): Item {
  const values = item.options.map(({ value }) => value).sort((a, b) => a - b);
  const flipValue = (value: number): number => values.at(-1 - values.indexOf(value))!;
  return { ...item, options: item.options.map((one) => ({ ...one, value: flipValue(one.value) })) };
}

/** 2, 5, 10, 20, 50, ... The naive and informed arms are the sweep's two ends. */
function listSweepSizes(itemCount: number): number[] {
  return [1, 10, 100]
    .flatMap((power) => [2 * power, 5 * power, 10 * power])
    .filter((size) => size < itemCount);
}
