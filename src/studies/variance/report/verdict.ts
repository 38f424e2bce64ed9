import { formatQuantity, joinSentences } from '../../../report/format.ts';
import { USEFUL_SHARE, type VarianceFindings } from '../analysis/findings.ts';
import type { VarianceDecision, VerdictReason } from '../analysis/verdict.ts';

export interface VarianceVerdict extends VarianceDecision {
  /** One short sentence. */
  headline: string;
  /** A few sentences with the figures behind the headline. */
  detail: string;
}

export const CONSTANT_RATINGS = 'Every rating is the same, so the ratings have no variance.';

const HEADLINES: Record<VarianceDecision['level'], string> = {
  undefined: 'There is nothing for a persona to explain.',
  little: 'Expect little from persona prompting with these variables.',
  unclear: 'This table cannot tell whether persona prompting could help.',
  promising: 'These variables explain enough for persona prompting to be worth a trial.',
};
const THRESHOLD_SOURCE = `Hu and Collier (2024) found that persona prompting gains little below about ${USEFUL_SHARE * 100}%.`;

export function createVerdict(
  findings: VarianceFindings,
  decision: VarianceDecision,
): VarianceVerdict {
  const people = formatQuantity(findings.persons?.count ?? 0, 'person', 'people');
  const explanations: Record<VerdictReason, string> = {
    'constant-ratings': CONSTANT_RATINGS,
    'low-share': THRESHOLD_SOURCE,
    'too-few-persons': `With ${people}, no result could be told from chance. It takes ratings by more people.`,
    'unknown-persons': `The ratings may come from as few as ${people}, whose own differences could explain that much. Name the annotator column to decide.`,
    'not-significant': `With ${people} for these variables, chance could give that much.`,
    'beyond-chance': `${THRESHOLD_SOURCE} A model will reach only part of the share.`,
  };
  return {
    ...decision,
    headline: HEADLINES[decision.level],
    detail: joinSentences(describeFigures(findings), explanations[decision.reason]),
  };
}

function describeFigures(findings: VarianceFindings): string | null {
  const { split, chance, nominal } = findings;
  if (!split) return null;
  const adjusted = findings.adjustedR2 ?? findings.adjustedTau;
  const suffix =
    split.text !== null
      ? `, and the texts explain ${formatShare(split.text)}`
      : adjusted === null
        ? ''
        : ` (${formatShare(adjusted)} adjusted for their number)`;
  return joinSentences(
    `The persona variables explain ${formatShare(split.persona)} of the ${nominal ? 'variation' : 'variance'} in the ratings${suffix}.`,
    chance &&
      `Shuffled among the annotators, they still explain ${formatShare(chance.mean)}, which leaves ${chance.net > 0 ? formatShare(chance.net) : 'nothing'} beyond chance (p = ${chance.p.toFixed(3)}).`,
  );
}

function formatShare(share: number): string {
  return `${(Math.max(0, share) * 100).toFixed(1)}%`;
}
