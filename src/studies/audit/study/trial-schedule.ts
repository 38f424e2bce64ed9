/** The trial counts at which an audit is analyzed: one if `trials` is a number, several if it is `auto`. */
import { MIN_TRIAL_COUNT } from '../../../stats/two-samples.ts';
import { FIRST_ROUND_TRIALS } from './schema.ts';
import type { AuditStudy } from './study.ts';

type TrialDesign = Pick<AuditStudy, 'trials' | 'autoTrials'>;

export interface Look {
  /** From 1. Each top-up is a new look, and all rounds of one `trials: auto` are one look. */
  look: number;
  /** The rounds that share the look's alpha. Null for a fixed number of trials. */
  roundCount?: number | null;
}

/** Ascending. With `trials: auto`: 25, 50, 100 and so on, then the maximum. */
export function listRoundSizes({ trials, autoTrials }: TrialDesign): number[] {
  const sizes: number[] = [];
  for (let size = FIRST_ROUND_TRIALS; autoTrials && size < trials; size *= 2) sizes.push(size);
  return [...sizes, trials];
}

/**
 * The look that analyzes an arm of `trialCount` trials. Each of `designs` in turn reserves alpha for
 * the sizes that no earlier one has, so the bound holds whatever decided to stop or to continue.
 */
export function findLook(designs: TrialDesign[], trialCount: number): Look {
  const reserved = new Set<number>();
  let look = 0;
  // Below the minimum a fixed number cannot pass, so such a look spends nothing.
  let fixedCount = MIN_TRIAL_COUNT - 1;
  for (const design of designs) {
    const sizes = listRoundSizes(design).filter(
      (size) => !reserved.has(size) && (design.autoTrials || size > fixedCount),
    );
    if (sizes.length === 0) continue;
    look++;
    if (sizes.includes(trialCount))
      return { look, roundCount: design.autoTrials ? sizes.length : null };
    for (const size of sizes) reserved.add(size);
    if (!design.autoTrials) fixedCount = design.trials;
  }
  return { look: Math.max(1, look), roundCount: null };
}
