import { GIVE_UP_AFTER, type ArmAnswers } from './answers.ts';
import type { Slot } from './plan.ts';
import type { Run } from './run.ts';

export interface SlotCount {
  /** Answered, or not to be asked again. */
  done: number;
  total: number;
}

export function getSlotKey({ arm, trial, part }: Slot): string {
  return `${trial} ${part} ${arm}`;
}

/** Whether a run would ask this slot now. */
export function isToAsk(answers: ArmAnswers, trial: number, part: number): boolean {
  return answers.isOpen(trial, part) && !isAbandoned(answers, part);
}

/** Over the arm's first `trials` trials. */
export function countSlots(answers: ArmAnswers, trials = answers.arm.trials): SlotCount {
  const { parts } = answers.arm;
  let open = 0;
  for (let part = 0; part < parts; part++) {
    if (isAbandoned(answers, part)) continue;
    for (let trial = 0; trial < trials; trial++) if (answers.isOpen(trial, part)) open++;
  }
  return { done: trials * parts - open, total: trials * parts };
}

export function sumSlots(counts: SlotCount[]): SlotCount {
  return counts.reduce((a, b) => ({ done: a.done + b.done, total: a.total + b.total }), {
    done: 0,
    total: 0,
  });
}

export function countRunSlots(run: Run): SlotCount {
  return sumSlots(run.arms.map((answers) => countSlots(answers)));
}

/** Nothing is left to ask, and no round to decide. */
export function isComplete(run: Run): boolean {
  const { done, total } = countRunSlots(run);
  return done === total && run.manifest.rounds?.isFinished !== false;
}

/**
 * A part is not asked in later trials if the first ones all ended with no answer. It goes by trial
 * number, not by arrival, so that one persona or text that is refused cannot decide for the rest.
 */
function isAbandoned(answers: ArmAnswers, part: number): boolean {
  if (answers.arm.trials <= GIVE_UP_AFTER) return false;
  for (let trial = 0; trial < GIVE_UP_AFTER; trial++) {
    if (answers.isOpen(trial, part) || answers.answerAt(trial, part, isNeverNeeded)) return false;
    if (answers.isSkipped(trial, part)) return false;
  }
  return true;
}

const isNeverNeeded = (): boolean => false;
