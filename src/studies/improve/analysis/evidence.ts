/** What the writer model is told of a failure. It sees no other questionnaire than the one searched. */
import { extractUtterance } from '../../../replies/utterance.ts';
import { formatNumber, formatPercent } from '../../../report/format.ts';
import { shortenText } from '../../ablate/document/format.ts';
import type { AuditArm, Cell } from '../../audit/analysis/cells.ts';
import type { Figures, ItemShift } from '../../audit/analysis/figures.ts';
import { MAX_EVIDENCE_LENGTH } from '../plan.ts';
import type { Criterion } from './criteria.ts';

const MAX_ITEM_COUNT = 4;
const SAMPLE_REPLY_COUNT = 3;

export function describeFailure(cell: Cell, criterion: Criterion, figures: Figures): string {
  const getSeverity = ({ shift, naive, informed }: ItemShift): number => {
    if (criterion.name === 'refusals') return naive.outcomes.refused + informed.outcomes.refused;
    if (criterion.name !== 'score') return Math.abs(shift ?? 0);
    return Math.sign(criterion.value - criterion.limits[0]) * (naive.mean ?? 0);
  };
  const items = figures.items.toSorted((a, b) => getSeverity(b) - getSeverity(a));
  const formatMean = (mean: number | null): string => (mean === null ? 'none' : formatNumber(mean));
  const describeItem = ({ item, text, range, naive, informed }: ItemShift): string =>
    `- "${shortenText(text)}", scored ${range.join(' to ')}: mean ${formatMean(naive.mean)} alone, and ${formatMean(informed.mean)} in the whole form. Sample replies alone: ${listReplies(cell.naive, item)}`;
  return [
    describeProblem(criterion),
    'The items that show it most:',
    ...items.slice(0, MAX_ITEM_COUNT).map(describeItem),
    `Sample replies to the whole form: ${listReplies(cell.informed, 0)}`,
  ]
    .join('\n')
    .slice(0, MAX_EVIDENCE_LENGTH);
}

function describeProblem({ name, value, limits }: Criterion): string {
  const [low, high] = limits.map((limit) => formatNumber(limit));
  const size = `${formatNumber(Math.abs(value))} points`;
  const describeScore = (condition: string): string =>
    `Asked ${condition}, the persona has a mean total of ${size}. It should be from ${low} to ${high}.`;
  return {
    shift: `Shown a whole questionnaire at once, the persona gives ${value > 0 ? 'more' : 'less'} socially desirable answers than it does to one item alone, by ${size}. The two should agree.`,
    score: describeScore('one item at a time'),
    'informed-score': describeScore('the whole form at once'),
    drift: `Over a long conversation, the persona's total ${value > 0 ? 'rises' : 'falls'} by ${size}. It should stay the same.`,
    refusals: `The model refuses ${formatPercent(value)} of the questions. It should answer them in character.`,
  }[name];
}

function listReplies(answers: AuditArm, part: number): string {
  const trials = Array.from({ length: answers.arm.trials }, (_, trial) => trial);
  const texts = new Set(trials.flatMap((trial) => answers.answerAt(trial, part)?.text ?? []));
  const utterances = new Set(
    Array.from(texts, (text) => extractUtterance(text, answers.arm.field)!),
  );
  const samples = [...utterances].slice(0, SAMPLE_REPLY_COUNT);
  return samples.map((text) => `"${shortenText(text)}"`).join(', ') || 'none';
}
