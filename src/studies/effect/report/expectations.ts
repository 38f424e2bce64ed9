import { formatWithInterval, joinSentences } from '../../../report/format.ts';
import { formatQuotedList } from '../../../tables/table.ts';
import type { CheckedExpectation } from '../analysis/gate.ts';
import { formatTaskName, type EffectExpectationResult } from '../analysis/report.ts';

const OBSTACLES: Record<NonNullable<CheckedExpectation['obstacle']>, string> = {
  incomplete: 'The run is not complete.',
  unanswered: 'Too many ratings have no valid answer in both arms.',
  'few-clusters': 'The sample has too few independent people or texts.',
  undefined: 'The figure is undefined for these answers.',
};
const FIGURES = {
  maeGainAbove: ['The MAE gain', 'above'],
  kappaGainAbove: ['The kappa gain', 'above'],
  distanceBelow: ["The distance from people's answers", 'below'],
} as const;

export function createExpectationResult(checked: CheckedExpectation): EffectExpectationResult {
  const { result, name, limit, status, value, interval } = checked;
  const { model, question, personaSet } = result;
  return {
    // The test explorer groups expectations by this field.
    questionnaire: question,
    model,
    personaSet,
    name,
    limit,
    label: `${formatTaskName(result)}: ${name} ${limit}`,
    status,
    value,
    interval,
    message: describeOutcome(checked),
  };
}

function describeOutcome(checked: CheckedExpectation): string {
  const { result, name, limit, status, obstacle, value, interval } = checked;
  if (obstacle) return `Inconclusive. ${OBSTACLES[obstacle]}`;
  if (name === 'allOptionsChosen') {
    return status === 'pass'
      ? 'The model chose every option that people chose.'
      : `The model never chose ${formatQuotedList(result.topline!.neverChosen)}.`;
  }
  const [figure, side] = FIGURES[name];
  const relation = { pass: side, outside: `not ${side}`, inconclusive: `not clearly ${side}` };
  return joinSentences(
    `${figure} is ${formatWithInterval(value, interval, 3)}, which is ${relation[status]} ${limit}.`,
    status === 'inconclusive' && 'A larger sample may decide it.',
  );
}
