import { getTInterval, type TEstimate } from '../../../stats/t-test.ts';

/** The chance of confirming any segment that has no effect. */
const FAMILY_ALPHA = 0.05;
/** No test is more lenient, so the 95% interval of a confirmed effect never includes 0. */
const MAX_ONE_SIDED_ALPHA = 0.025;

/**
 * Holm's procedure, one-sided: each estimate is signed so that the predicted direction is positive.
 * A null estimate is a hypothesis that could not be tested.
 */
export function confirmEffects(estimates: readonly (TEstimate | null)[]): boolean[] {
  let confirmed = estimates.map(() => false);
  for (let remaining = estimates.length; remaining > 0;) {
    const alpha = Math.min(MAX_ONE_SIDED_ALPHA, FAMILY_ALPHA / remaining);
    confirmed = estimates.map((estimate) => !!estimate && getTInterval(estimate, 2 * alpha)[0] > 0);
    const unconfirmed = confirmed.filter((isConfirmed) => !isConfirmed).length;
    if (unconfirmed === remaining) break;
    remaining = unconfirmed;
  }
  return confirmed;
}
