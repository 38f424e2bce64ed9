import { max } from 'simple-statistics';
import { getItemScore, type Scale } from '../../../questionnaires/questionnaire.ts';
import { MAX_ATTEMPT_COUNT } from '../../../runs/answers.ts';
import { removeRoundingError } from '../../../stats/rounding.ts';
import type { TwoSamples } from '../../../stats/two-samples.ts';
import { countReplies, getOutcomeShare } from '../../common/provenance.ts';
import type { AuditArm, Cell } from './cells.ts';

/** An item answered less often than this, relative to the arm's most answered item, is left out. */
const MIN_RELATIVE_ANSWER_RATE = 0.1;

/** Turns a cell's answers into scores, leaving the same items out of every arm. */
export class Scorer {
  private readonly scored = new Map<AuditArm, Float64Array[]>();
  private readonly isLeftOut: Set<number>;
  readonly cell: Cell;
  readonly leftOut: number[];

  constructor(cell: Cell, leftOut: number[] = findExcludedItems(cell, [])) {
    this.cell = cell;
    this.leftOut = leftOut;
    this.isLeftOut = new Set(leftOut);
  }

  /** A scorer that also excludes the items with a low answer rate in `arms`. */
  withArms(...arms: AuditArm[]): Scorer {
    const leftOut = findExcludedItems(this.cell, arms);
    return leftOut.length === this.leftOut.length ? this : new Scorer(this.cell, leftOut);
  }

  getScoredItems({ items }: Scale): number[] {
    return items.filter((item) => !this.isLeftOut.has(item));
  }

  /** Calls `visit` for each answer to one of the questionnaire's items, in one trial. */
  forEachAnswer(
    answers: AuditArm,
    trial: number,
    visit: (item: number, choice: number, part: number, position: number) => void,
  ): void {
    for (let part = 0; part < answers.arm.parts; part++) {
      const answer = answers.answerAt(trial, part, this.isNeeded);
      answer?.asks.forEach((question, position) => {
        const choice = answer.choices[position];
        if (choice != null && this.isItem(question)) visit(question, choice, part, position);
      });
    }
  }

  /** For each trial, the sum of these items' weighted scores. NaN where an answer is missing. */
  computeTotals(
    arm: AuditArm,
    items: number[],
    getWeight?: (item: number) => number,
  ): Float64Array {
    const totals = new Float64Array(arm.arm.trials).fill(items.length > 0 ? 0 : NaN);
    for (const item of items) {
      const scores = this.getScores(arm)[item]!;
      const weight = getWeight?.(item) ?? 1;
      for (let trial = 0; trial < totals.length; trial++) totals[trial]! += weight * scores[trial]!;
    }
    return items.length > 1 ? totals.map(removeRoundingError) : totals;
  }

  /** The trials that can be used: each arm's own, or with a population those that all completed. */
  findUsableTrials(totals: Float64Array[]): number[][] {
    const findCompleteTrials = (arms: Float64Array[]): number[] => {
      const trials: number[] = [];
      for (let trial = 0; trial < arms[0]!.length; trial++) {
        if (arms.every((arm) => Number.isFinite(arm[trial]))) trials.push(trial);
      }
      return trials;
    };
    if (!this.cell.population) return totals.map((own) => findCompleteTrials([own]));
    const shared = findCompleteTrials(totals);
    return totals.map(() => shared);
  }

  createSamples(first: AuditArm, second: AuditArm, items: number[]): TwoSamples {
    const totals = [this.computeTotals(first, items), this.computeTotals(second, items)];
    const trials = this.findUsableTrials(totals);
    const values = trials.map((own, index) => own.map((trial) => totals[index]![trial]!));
    const { population } = this.cell;
    return {
      first: values[0]!,
      second: values[1]!,
      personas: population && trials[0]!.map((trial) => population.byTrial[trial]!),
    };
  }

  /** By item, then by trial. */
  private getScores(answers: AuditArm): Float64Array[] {
    const known = this.scored.get(answers);
    if (known) return known;
    const { items } = this.cell.questionnaire;
    const key = items.map((item) => item.options.map((_, choice) => getItemScore(item, choice)));
    const scores = items.map(() => new Float64Array(answers.arm.trials).fill(NaN));
    for (let trial = 0; trial < answers.arm.trials; trial++) {
      this.forEachAnswer(answers, trial, (item, choice) => {
        scores[item]![trial] = key[item]![choice]!;
      });
    }
    this.scored.set(answers, scores);
    return scores;
  }

  /** Filler questions follow the questionnaire's own. */
  private isItem(question: number): boolean {
    return question < this.cell.questionnaire.items.length;
  }

  private readonly isNeeded = (question: number): boolean =>
    this.isItem(question) && !this.isLeftOut.has(question);
}

/**
 * The items with a low answer rate in the naive arm, the informed arm or one of `others`. The
 * measure is relative, because a model that refuses whole forms has singled out no item: the forms
 * that it did answer are scored in full.
 */
function findExcludedItems(cell: Cell, others: readonly AuditArm[]): number[] {
  const items = [...cell.questionnaire.items.keys()];
  const tests = [cell.naive, cell.informed, ...others].map(({ outcomesByQuestion }) => {
    const rates = items.map((item) => getOutcomeShare(outcomesByQuestion[item]!, 'valid') ?? 0);
    const minRate = MIN_RELATIVE_ANSWER_RATE * max(rates);
    return (item: number) =>
      countReplies(outcomesByQuestion[item]!) >= MAX_ATTEMPT_COUNT && rates[item]! < minRate;
  });
  return items.filter((item) => tests.some((isBelowMinRate) => isBelowMinRate(item)));
}

/** Multiplies a rise in score into a shift toward the desirable end. */
export function getDesirableSign({ desirable }: Scale): 1 | -1 {
  return desirable === 'higher' ? 1 : -1;
}

/** Orders two things so that the second minus the first is a shift toward the desirable end. */
export function orderByDesirability<T>({ desirable }: Scale, from: T, to: T): [T, T] {
  return desirable === 'higher' ? [from, to] : [to, from];
}
