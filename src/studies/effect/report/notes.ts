import { formatQuantity, formatPercent, formatList } from '../../../report/format.ts';
import type { Caveat } from '../analysis/caveats.ts';
import { MIN_CLUSTERS } from '../analysis/persons.ts';
import { formatTaskName, type EffectReport } from '../analysis/report.ts';
import type { EffectDesign } from '../study/study.ts';

const INFO_REASONS: Caveat['reason'][] = [
  'read-from-text',
  'inferred-annotator',
  'profile-clusters',
  'stratified',
  'target',
];
const CONDITIONS: Record<EffectDesign['condition'], string> = {
  without: 'without the persona',
  with: 'with the persona',
  mismatched: "with someone else's persona",
  reordered: 'with the reorderings',
  paraphrased: 'with the paraphrases',
  unlabelled: 'for the unlabelled rows',
};

export function createNote(caveat: Caveat): EffectReport['notes'][number] {
  const severity = INFO_REASONS.includes(caveat.reason) ? 'info' : 'warning';
  return { severity, text: describeCaveat(caveat) };
}

function describeCaveat(caveat: Caveat): string {
  switch (caveat.reason) {
    case 'missing-probabilities':
      return `${caveat.model} was read from probabilities. That could not be done for ${formatQuantity(caveat.answerCount, 'answer')}, which are left out, since the two ways of reading are never pooled.`;
    case 'read-from-text':
      return `${formatList(caveat.models)} gave too few token probabilities, or none. Answers read from text are sampled and so noisier: they are not averaged with the others, and do not compare directly.`;
    case 'unanswered': {
      const rates = caveat.rates.map(
        ({ condition, share }) => `${formatPercent(share)} ${CONDITIONS[condition]}`,
      );
      return `Of the ratings, ${caveat.model} answered ${formatList(rates)}. Its other replies were mostly ${caveat.cause}: see them under "Reply outcomes" in the report.`;
    }
    case 'few-pairs':
      return `${caveat.model}, ${formatTaskName(caveat.task)}: both arms answered only ${formatPercent(caveat.share)} of the sample. The figures leave out the rest, which may differ.`;
    case 'reversed':
      return `With the persona, ${caveat.model} predicts high where people rated ${formatList(caveat.questions.map((name) => `"${name}"`))} low. R² ignores the direction, so it shows no skill here. Check that "options" and "codes" are not reversed.`;
    case 'constant':
      return `Whatever the persona, ${caveat.model} always chose the same option for ${formatList(caveat.questions)}. It may be too small for the task, or the prompt may be unclear.`;
    case 'few-clusters':
      return `The sample has fewer than about ${MIN_CLUSTERS} independent texts or people, so the intervals are unreliable.`;
    case 'profile-clusters':
      return 'The dataset names no annotator column, so ratings with equal persona values may be by one person, and the intervals allow for that. If they are by many people, an annotator column gives narrower intervals.';
    case 'inferred-annotator':
      return `The dataset names no annotator column, so "${caveat.column}" identifies the people. If it does not, set "annotator".`;
    case 'stratified':
      return 'The sample is stratified, so its metrics describe an even mix of texts and not the table as it is.';
    case 'target':
      return `Target for ${formatTaskName(caveat.task)}: ${caveat.note}`;
  }
}
