import type { MatchFindings } from './analysis/findings.ts';
import type { UseOutcome } from './expectations.ts';

/** What `persona match --json` prints. */
export interface MatchReport extends MatchFindings {
  kind: 'match';
  /** The name of the synthetic table or the run directory. */
  table: string;
  /** For a run directory: the arm that is compared. */
  arm: string | null;
  /** Whether every expectation passed. Null if there are none. */
  passed: boolean | null;
  expectations: UseOutcome[];
}
