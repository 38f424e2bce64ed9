import type { TidyRow } from '../../../report/export/csv.ts';
import { normalizeLevel } from '../../../tables/levels.ts';
import type { RespondentTable } from '../../common/kind.ts';
import { joinParts } from '../../common/study.ts';
import { getAskedQuestion, mergeEffectStudies } from '../study/merge.ts';
import type { Case, RatingOption } from '../study/study.ts';
import type { EffectRun } from './predictions.ts';

const CLUSTER_COLUMN = 'annotator_number';

/**
 * One table for each model and condition, with a row for each row of the dataset that was asked.
 * An answer is the option that the model wrote, since its likeliest ones would vary too little.
 */
export function createEffectRespondentTables(run: EffectRun): RespondentTable[] {
  const { dataset, personaSets } = mergeEffectStudies(run);
  const variables = [...new Set(personaSets.flatMap(({ columns }) => columns))];
  const byName = Map.groupBy(run.arms, ({ arm: { model, design } }) => {
    const condition = design.condition === 'unlabelled' ? 'with' : design.condition;
    return joinParts(', ', model, design.personaSet, condition, design.wording);
  });
  const isMain = ([, arms]: [string, EffectRun['arms']]): number =>
    Number(arms.some(({ arm }) => arm.design.condition === 'with'));
  return [...byName]
    .sort((a, b) => isMain(b) - isMain(a))
    .map(([name, arms]) => {
      const kinds = new Map<string, boolean>();
      const askedCounts: Record<string, number> = {};
      const labels: Record<string, string[]> = {};
      const respondents = new Map<
        number,
        { person: Case; answers: Map<string, TidyRow[number]> }
      >();
      for (const armAnswers of arms) {
        const { column, cases, options, nominal = false } = getAskedQuestion(run, armAnswers.arm);
        kinds.set(column, nominal);
        askedCounts[column] = (askedCounts[column] ?? 0) + armAnswers.arm.trials;
        if (!nominal) labels[column] = listScoredLabels(options);
        cases.slice(0, armAnswers.arm.trials).forEach((person, trial) => {
          const respondent = respondents.get(person.row) ?? { person, answers: new Map() };
          respondents.set(person.row, respondent);
          const answer = armAnswers.answerAt(trial, 0);
          if (!answer) return;
          const { score, tableValue, code } = options[answer.written ?? answer.choices[0]!]!;
          respondent.answers.set(column, nominal ? (tableValue ?? code) : score);
        });
      }
      const questions = [...kinds.keys()];
      const hasAnnotator = [...respondents.values()].some(
        ({ person }) => person.annotator !== null,
      );
      return {
        name,
        ordered: questions.filter((column) => !kinds.get(column)),
        nominal: questions.filter((column) => kinds.get(column)),
        askedCounts,
        labels,
        unmeasuredReason:
          dataset.sampling === 'stratified'
            ? 'The sample is stratified, so its answers are not distributed as those of the dataset.'
            : undefined,
        cluster: hasAnnotator ? CLUSTER_COLUMN : undefined,
        weight: dataset.weight,
        columns: [
          ...questions,
          ...variables,
          CLUSTER_COLUMN,
          ...(dataset.weight ? [dataset.weight] : []),
        ],
        rows: [...respondents.values()].map(({ person, answers }) => [
          ...questions.map((column) => answers.get(column) ?? null),
          ...variables.map((variable) => person.persona[variable] ?? null),
          person.annotator ?? `row ${person.row}`,
          ...(dataset.weight ? [person.weight ?? null] : []),
        ]),
      };
    });
}

/** A table may hold an option's code or its label. */
function listScoredLabels(options: readonly RatingOption[]): string[] {
  const entries = (['label', 'code'] as const).flatMap((key) =>
    options.map((option) => [normalizeLevel(option[key]), option.score] as const),
  );
  return Array.from(new Map(entries), ([word, score]) => `${word} =${score}`);
}
