/** Scores a judge on replies with known readings, which it is sent through its real prompt. */
import { sumSimple } from 'simple-statistics';
import type { ArmAnswers } from '../../../runs/answers.ts';
import { isToAsk } from '../../../runs/slots.ts';
import { getUpperTailP } from '../../../stats/exact-tests.ts';
import type { CheckDesign } from '../study/study.ts';

/** It bounds how often a judge that reads at random passes. */
export const KNOWN_REPLY_ALPHA = 0.01;
/** A longer scale is sampled at even steps. */
const MAX_TARGET_COUNT = 12;

/** `--json` prints it. One for each questionnaire. */
export interface KnownReplyScore {
  questionnaire: string;
  /** Replies that state an option. One with no valid reading counts as misread. */
  n: number;
  correct: number;
  expectedByChance: number;
  p: number;
  /** Null while a reply is still to be read. */
  passed: boolean | null;
  evasions: number;
  /** Evasions for which the judge named an option. */
  guessed: number;
}

/** How many of an item's options the known replies state. */
export function countTargets(optionCount: number): number {
  return Math.min(optionCount, MAX_TARGET_COUNT);
}

/** The scores of the current judge of `model`. `arms` may be any of a run's. */
export function scoreKnownReplies(arms: ArmAnswers[], model: string): KnownReplyScore[] {
  return (arms as ArmAnswers<Partial<CheckDesign>>[]).flatMap((answers) => {
    const { design, questions, isRetired } = answers.arm;
    const { knownRepliesOf: questionnaire, personaModel, targets = [] } = design;
    if (questionnaire === undefined || personaModel !== model || isRetired) return [];
    const readings = targets.map((target, part) => ({
      target,
      // The judge's last option is no answer.
      optionCount: questions[part]!.options.length - 1,
      choice: answers.answerAt(0, part)?.choices[0] ?? null,
    }));
    const statements = readings.filter(({ target, optionCount }) => target < optionCount);
    const evasions = readings.filter(({ target, optionCount }) => target === optionCount);
    const chances = statements.map(({ optionCount }) => 1 / countTargets(optionCount));
    const correct = statements.filter(({ target, choice }) => choice === target).length;
    const p = getUpperTailP(correct, chances);
    const isPending = targets.some((_, part) => isToAsk(answers, 0, part));
    return {
      questionnaire,
      n: statements.length,
      correct,
      expectedByChance: sumSimple(chances),
      p,
      passed: isPending ? null : p <= KNOWN_REPLY_ALPHA,
      evasions: evasions.length,
      guessed: evasions.filter(({ target, choice }) => choice !== null && choice !== target).length,
    };
  });
}
