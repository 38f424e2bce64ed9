import { basename } from 'node:path';
import type { FileSource } from '../../input/files.ts';
import { InputError } from '../../input/problem.ts';
import { formatPercent } from '../../report/format.ts';
import { normalizeLevel } from '../../tables/levels.ts';
import { readTable } from '../../tables/read-table.ts';
import { getRawColumn, type Table } from '../../tables/table.ts';
import type { VarianceOptions } from '../variance/analysis/findings.ts';
import { readObservations } from '../variance/analysis/observations.ts';
import { fitWithoutIdentifiers } from '../variance/analyze.ts';
import { describeIdentifier } from '../variance/report/notes.ts';
import { CONSTANT_RATINGS } from '../variance/report/verdict.ts';
import { renderCheckedPrompt } from './check.ts';
import { planEffect } from './plan/plan.ts';
import { mapValuesToOptions, NO_RATING } from './study/options.ts';
import type { EffectStudy, Target, Targets } from './study/study.ts';

export async function prepareEffect(study: EffectStudy, files: FileSource): Promise<EffectStudy> {
  // A branch of the template that only some rows reach must not fail halfway through the run.
  for (const planned of planEffect({ ...study, models: [], reorderings: 0 }).arms) {
    const trials = planned.variesByTrial ? planned.arm.trials : 1;
    for (let trial = 0; trial < trials; trial++) renderCheckedPrompt(study, planned, trial);
  }
  // Run directories get shared, so they hold no path of this machine's.
  const dataset = { ...study.dataset, path: basename(study.dataset.path) };
  return { ...study, dataset, targets: await findTargets(study, files) };
}

/** What regression explains of each question with each persona set, in the table and the sample. */
async function findTargets(
  { dataset, questions, personaSets }: EffectStudy,
  files: FileSource,
): Promise<Targets[]> {
  const hints = [
    ...questions.map(({ column }) => column),
    dataset.text,
    dataset.annotator,
    dataset.weight ?? null,
    ...personaSets.flatMap(({ columns }) => columns),
  ].filter((name) => name !== null);
  const table = await readTable(dataset.path, files, { hints });
  return questions.flatMap(({ column, options, cases, nominal }) => {
    const rating = getRawColumn(table.column(column));
    const labels = new Map<string, string>();
    mapValuesToOptions(table, rating, options, dataset.missing).forEach((option, code) => {
      const value = rating.values[code]!;
      if (option !== NO_RATING)
        labels.set(normalizeLevel(value), `${value} =${options[option]!.score}`);
    });
    const sample = table.select(cases.map(({ row }) => row));
    return personaSets.map(({ name, columns }) => {
      const model: VarianceOptions = {
        rating: column,
        persona: columns,
        numeric: dataset.numeric.filter((numeric) => columns.includes(numeric)),
        text: dataset.text ?? undefined,
        weight: dataset.text === null ? dataset.weight : undefined,
        nominal,
        missing: dataset.missing,
        labels: [...labels.values()],
      };
      return {
        question: column,
        personaSet: name,
        table: computeTarget(table, model),
        sample: computeTarget(sample, model),
      };
    });
  });
}

/** Targets only give context, so one that is undefined does not stop the study. */
function computeTarget(table: Table, options: VarianceOptions): Target {
  try {
    const { fit, identifiers } = fitWithoutIdentifiers(table, readObservations(table, options));
    const { rows, marginalR2, conditionalR2, r2, adjustedR2, split, nominal } = fit.figures;
    const reasons = split ? identifiers.map(describeIdentifier) : [CONSTANT_RATINGS];
    if (split && nominal)
      reasons.push(
        `The options have no order, so there is no R². The persona variables explain ${formatPercent(split.persona)} of the variation (tau).`,
      );
    else if (split && options.text && conditionalR2 === null)
      reasons.push('Too few texts have several ratings for a conditional R².');
    return { rows, marginalR2, conditionalR2, r2, adjustedR2, note: reasons.join(' ') || null };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const note = error.problems[0]!.message;
    return {
      rows: table.rowCount,
      marginalR2: null,
      conditionalR2: null,
      r2: null,
      adjustedR2: null,
      note,
    };
  }
}
