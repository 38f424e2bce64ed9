import type { TidyRow, TidyTable } from '../../../report/export/csv.ts';
import { getAskedQuestion, mergeEffectStudies } from '../study/merge.ts';
import { computeExpectedScore } from './distribution.ts';
import { getReadMethod, readAnswer, type EffectRun } from './predictions.ts';

const COLUMNS = [
  'model',
  'question',
  'persona_set',
  'condition',
  'wording',
  'trial',
  'row',
  'text_number',
  'annotator_number',
  'entropy',
  'sd',
  'human',
  'predicted',
  'label',
  'expected',
  'read_from',
  'attempts',
];

/**
 * Tidy data: one row for each answer. Trials and the table's rows count from 1. The `persona_`
 * columns describe the person who gave the rating, in every arm.
 */
export function createEffectAnswerTable(run: EffectRun): TidyTable {
  const study = mergeEffectStudies(run);
  const variables = [...new Set(study.personaSets.flatMap(({ columns }) => columns))];
  const isWeighted = study.dataset.weight !== undefined;
  const byModel = Map.groupBy(run.arms, ({ arm }) => arm.model);
  const readMethods = new Map(
    Array.from(byModel, ([model, arms]) => [model, getReadMethod(arms).readFrom]),
  );
  function* generateRows(): Generator<TidyRow> {
    for (const answers of run.arms) {
      const { model, trials, design } = answers.arm;
      const { cases, options, nominal } = getAskedQuestion(run, answers.arm);
      for (let trial = 0; trial < trials; trial++) {
        const answer = answers.answerAt(trial, 0);
        if (!answer) continue;
        const {
          row,
          text,
          annotator,
          disagreement,
          rating,
          persona,
          weight = null,
        } = cases[trial]!;
        const { choice, probabilities } = readAnswer(answer, readMethods.get(model)!);
        const chosen = options[choice]!;
        yield [
          ...[model, design.question, design.personaSet, design.condition, design.wording],
          ...[trial + 1, row + 1, text, annotator],
          ...[disagreement?.entropy ?? null, disagreement?.sd ?? null],
          ...[options[rating]?.score ?? null, chosen.score, chosen.label],
          probabilities && !nominal ? computeExpectedScore(probabilities, options) : null,
          probabilities ? 'probabilities' : 'text',
          answers.attemptsAt(trial, 0),
          ...(isWeighted ? [weight] : []),
          ...variables.map((name) => persona[name] ?? null),
        ];
      }
    }
  }
  const columns = [
    ...COLUMNS,
    ...(isWeighted ? ['weight'] : []),
    ...variables.map((name) => `persona_${name}`),
  ];
  return { columns, rows: { [Symbol.iterator]: generateRows } };
}
