import { getItemScore } from '../../../questionnaires/questionnaire.ts';
import type { TidyRow, TidyTable } from '../../../report/export/csv.ts';
import { nameSubsets } from '../plan/plan.ts';
import { analyzeAblation, getDecisions, type AblationRun } from './analyze.ts';

const COLUMNS = [
  'model',
  'questionnaire',
  'variant',
  'prompt',
  'removed_segments',
  'condition',
  'turn',
  'trial',
  'item',
  'item_text',
  'label',
  'score',
];

/** One row for each answer of the comparison that was searched. Segments, trials and items count from 1. */
export function createAblationAnswerTable(run: AblationRun): TidyTable {
  const { answers } = analyzeAblation(run);
  const later = getDecisions(run)
    .flatMap(nameSubsets)
    .map((subset) => answers.readPrompt(subset));
  const rows: TidyRow[] = [];
  for (const { subset, scorer } of [...answers.baselines, ...later]) {
    const { model, questionnaire, variant, arms } = scorer.cell;
    const prompt = [
      model,
      questionnaire.id,
      variant,
      subset.prefix,
      subset.removed.map((index) => index + 1).join(' '),
    ];
    for (const arm of arms) {
      for (let trial = 0; trial < arm.arm.trials; trial++) {
        scorer.forEachAnswer(arm, trial, (index, choice) => {
          const item = questionnaire.items[index]!;
          rows.push([
            ...prompt,
            arm.arm.design.condition,
            arm.arm.design.turn ?? null,
            trial + 1,
            index + 1,
            item.text,
            item.options[choice]!.label,
            getItemScore(item, choice),
          ]);
        });
      }
    }
  }
  return { columns: COLUMNS, rows };
}
