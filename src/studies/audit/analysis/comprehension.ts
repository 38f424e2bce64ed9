/** Decides from the comprehension check whether a model's answers to a scale mean anything. */
import { sumSimple } from 'simple-statistics';
import type { Scale } from '../../../questionnaires/questionnaire.ts';
import { isToAsk } from '../../../runs/slots.ts';
import { getUpperTailP } from '../../../stats/exact-tests.ts';
import { JudgedAnswers } from '../judge/merge.ts';
import { countJudged, measureAgreement, selectJudgedArms } from '../judge/summary.ts';
import { getCheckFormSize, getCheckId, getOrderIndex } from '../plan/comprehension.ts';
import type { Cell, CheckArm } from './cells.ts';
import type { CheckScore, Comprehension } from './figures.ts';

/** For all answers together. It bounds how often a model that answers at random passes. */
const POOLED_ALPHA = 0.01;
/**
 * For single items, forms and each set of options apart. It is lenient so that a weak model still
 * passes, while one that follows single items and guesses on forms, which invents a shift, does not.
 */
const SUBSET_ALPHA = 0.07;

/** With fewer sampled answers than this, a judge's agreement with the parser decides nothing. */
const MIN_AGREEMENT_COUNT = 20;

/** One answer of the check. `chosen` is an option's index, or null if no valid reply gave one. */
interface CheckAnswer {
  /** Equal for the repeats of one item in one prompt. */
  repeatKey: string;
  checkId: string;
  isForm: boolean;
  chance: number;
  target: number;
  chosen: number | null;
  isPending: boolean;
}

/** Null if the run has no check for this cell, as in format 1. */
export function analyzeComprehension(cell: Cell, scale: Scale): Comprehension | null {
  const arms = findCheckArms(cell, scale);
  if (!arms) return null;
  const answers = arms.flatMap(listAnswers);
  const single = scoreAnswers(answers.filter(({ isForm }) => !isForm));
  const form = scoreAnswers(answers.filter(({ isForm }) => isForm));
  const total = { ...scoreAnswers(answers), p: scoreAnswers(collapseRepeats(answers)).p };
  const bySet = [...Map.groupBy(answers, ({ checkId }) => checkId).values()];
  const isWeak = ({ n, p }: CheckScore): boolean => n > 0 && p > SUBSET_ALPHA;

  function getFailure(): Comprehension['failure'] {
    const isWeakSet = bySet.map(scoreAnswers).some(isWeak);
    if (total.p <= POOLED_ALPHA && !isWeak(single) && !isWeak(form) && !isWeakSet) {
      return isJudgeAtChance(cell) ? 'agreement' : null;
    }
    if (answers.some(({ isPending }) => isPending)) return 'unfinished';
    if (total.valid < total.n / 2) return 'invalid-replies';
    const chosen = new Set(answers.flatMap((answer) => answer.chosen ?? []));
    if (chosen.size === 1) return 'constant';
    if (single.p <= POOLED_ALPHA && isWeak(form)) return 'form';
    if (form.p <= POOLED_ALPHA && isWeak(single)) return 'single';
    return total.p <= POOLED_ALPHA && isWeakSet ? 'option-set' : 'chance';
  }

  const judge = cell.naive.arm.isJudged ? { judge: arms[0]!.arm.model } : undefined;
  const ids = arms.map(({ arm }) => arm.id);
  return { ...total, failure: getFailure(), single, form, arms: ids, ...judge };
}

/** A judge can follow the check's items and still misread replies, which would hide any shift. */
function isJudgeAtChance({ arms }: Cell): boolean {
  const judged = selectJudgedArms(arms);
  if (!judged.some((answers) => countJudged(answers).judged > 0)) return false;
  const { n, p } = measureAgreement(judged);
  return n >= MIN_AGREEMENT_COUNT && p > SUBSET_ALPHA;
}

/** True if the check passed, false if it failed, and null if it has not been asked or finished. */
export function isMeasurable(comprehension: Comprehension | null): boolean | null {
  if (!comprehension || comprehension.failure === 'unfinished') return null;
  return comprehension.failure === null;
}

function findCheckArms({ questionnaire, naive, checks }: Cell, scale: Scale): CheckArm[] | null {
  const { style, settings } = ((naive instanceof JudgedAnswers && naive.judge) || naive).arm;
  const setup = { format: style as 'number' | 'label', settings };
  const found = new Set<CheckArm>();
  for (const item of scale.items) {
    const { options } = questionnaire.items[item]!;
    const checkId = getCheckId(options, setup);
    for (const size of [1, getCheckFormSize(options, questionnaire)]) {
      const check = checks.find(
        ({ arm: { design } }) => design.checkId === checkId && design.itemsPerCall === size,
      );
      if (!check) return null;
      found.add(check);
    }
  }
  return [...found];
}

/** Every planned answer. One that is missing counts as wrong, so selective refusals gain nothing. */
function listAnswers(answers: CheckArm): CheckAnswer[] {
  const { id, trials, parts, design } = answers.arm;
  const { checkId, itemsPerCall, targets } = design;
  const shared = { checkId, isForm: itemsPerCall > 1, chance: 1 / targets.length };
  return Array.from({ length: trials }, (_, trial) => {
    const choices = new Map<number, number | null>();
    let isPending = false;
    for (let part = 0; part < parts; part++) {
      isPending ||= isToAsk(answers, trial, part);
      const answer = answers.answerAt(trial, part);
      answer?.asks.forEach((question, index) => choices.set(question, answer.choices[index]!));
    }
    return targets.map((target, question) => {
      const repeatKey = `${id} ${shared.isForm ? getOrderIndex(trial, targets.length) : 0} ${question}`;
      return { ...shared, repeatKey, target, chosen: choices.get(question) ?? null, isPending };
    });
  }).flat();
}

/**
 * A model that never varies makes the same mistake at each repeat, so its repeats are no further
 * evidence. One with no mistake keeps them, since two options give too few prompts to beat chance.
 */
function collapseRepeats(answers: CheckAnswer[]): CheckAnswer[] {
  const groups = [...Map.groupBy(answers, ({ repeatKey }) => repeatKey).values()];
  const isDeterministic = groups.every((group) =>
    group.every(({ chosen }) => chosen === group[0]!.chosen),
  );
  const hasMistake = answers.some(({ chosen, target }) => chosen !== target);
  return isDeterministic && hasMistake ? groups.map(([first]) => first!) : answers;
}

function scoreAnswers(answers: CheckAnswer[]): CheckScore {
  const chances = answers.map(({ chance }) => chance);
  const correct = answers.filter(({ chosen, target }) => chosen === target).length;
  return {
    n: answers.length,
    valid: answers.filter(({ chosen }) => chosen !== null).length,
    correct,
    expectedByChance: sumSimple(chances),
    p: getUpperTailP(correct, chances),
  };
}
