import { ALPHA, canRejectChance, getUncorrectedShare } from './chance.ts';
import { USEFUL_SHARE, type VarianceFindings } from './findings.ts';

const LEVELS = {
  'constant-ratings': 'undefined',
  'low-share': 'little',
  /** No outcome of the shuffles could have been significant. */
  'too-few-persons': 'unclear',
  /** The worst case of who is one person is no evidence that the share is low. */
  'unknown-persons': 'unclear',
  'not-significant': 'unclear',
  'beyond-chance': 'promising',
} as const;

export type VerdictReason = keyof typeof LEVELS;

export interface VarianceDecision {
  /** `unclear`: the share is above USEFUL_SHARE, but chance could have put it there. */
  level: (typeof LEVELS)[VerdictReason];
  reason: VerdictReason;
  /** What was judged: `chance.net` if there is one, else the marginal or the adjusted R². */
  share: number | null;
}

export function decideVerdict(findings: VarianceFindings): VarianceDecision {
  const reason = findReason(findings);
  return {
    level: LEVELS[reason],
    reason,
    share: findings.chance?.net ?? getUncorrectedShare(findings),
  };
}

function findReason(findings: VarianceFindings): VerdictReason {
  const { chance, persons } = findings;
  const share = getUncorrectedShare(findings);
  if (share === null) return 'constant-ratings';
  if (share < USEFUL_SHARE) return 'low-share';
  // The shuffles are skipped only for a share that exceeds a bound on chance.
  if (!chance || (chance.net >= USEFUL_SHARE && chance.p <= ALPHA)) return 'beyond-chance';
  if (persons?.source === 'profiles') return 'unknown-persons';
  if (!canRejectChance(chance)) return 'too-few-persons';
  return chance.net < USEFUL_SHARE && persons?.source !== 'rows' ? 'low-share' : 'not-significant';
}
