import type { Methods } from '../../../report/document.ts';
import { formatQuantity, formatCount, formatList, joinSentences } from '../../../report/format.ts';
import { MAX_ATTEMPT_COUNT } from '../../../runs/answers.ts';
import { createMethods, describeModels } from '../../common/run-notes.ts';
import { REPLICATIONS } from '../analysis/gains.ts';
import type { EffectRun } from '../analysis/predictions.ts';
import type { EffectFigures } from '../analysis/report.ts';
import { planEffect } from '../plan/plan.ts';
import { mergeEffectStudies } from '../study/merge.ts';
import type { EffectStudy } from '../study/study.ts';

const PERSON_UNITS = {
  annotator: 'raters',
  profiles: 'groups of ratings with equal persona values',
  rows: 'rows',
};

export function createEffectMethods(run: EffectRun, figures: EffectFigures): Methods {
  return createMethods(run, planEffect, [
    describeDesign(mergeEffectStudies(run), figures),
    joinSentences(describeModels(figures), describeReading(figures)),
    describeAnalysis(figures),
  ]);
}

function describeDesign(
  { questions, personaSets, reorderings, variants }: EffectStudy,
  { dataset, provenance, arms }: EffectFigures,
): string {
  const samples = questions.map(
    ({ column, cases, usableRows }) =>
      `${formatCount(cases.length)} of the ${formatQuantity(usableRows, 'rating')} in "${column}"`,
  );
  const how =
    dataset.sampling === 'random'
      ? 'at random'
      : "evenly over the four combinations of a text's low or high entropy and SD and, within each, over four equal bins of its mean rating";
  return joinSentences(
    `Following Hu and Collier (2024), we used Persona Lab ${formatList(provenance.toolVersions)} to sample ${formatList(samples)} of ${dataset.table}, ${how}.`,
    "Each was asked as a lettered multiple-choice question, with and without the rater's persona.",
    ...personaSets.map(
      ({ name, columns }) =>
        `The persona${name === null ? '' : ` set "${name}"`} held ${formatList(columns)}.`,
    ),
    arms.some(({ condition }) => condition === 'mismatched') &&
      "A control arm gave each rater another's persona, drawn at random.",
    arms.some(({ condition }) => condition === 'unlabelled') &&
      'Rows with no human answer were also asked, with the persona only.',
    reorderings > 0 &&
      `The persona's sentences were also given in ${formatQuantity(reorderings, 'seeded order')}.`,
    variants.length > 1 &&
      `The prompt also had ${formatQuantity(variants.length - 1, 'paraphrase')}.`,
  );
}

function describeReading({ models }: EffectFigures): string {
  const readBy = (way: string): Set<string> =>
    new Set(models.filter(({ readFrom }) => readFrom === way).map(({ model }) => model));
  const [byProbabilities, byText] = [readBy('probabilities'), readBy('text')];
  return joinSentences(
    byProbabilities.size > 0 &&
      `For ${formatList(byProbabilities)}, the prediction was the option with the highest next-token probability.`,
    byText.size > 0 &&
      `For ${formatList(byText)}, the prediction was the option named in a sampled reply.`,
    `A reply that was not valid was asked again, up to ${MAX_ATTEMPT_COUNT - 1} times, and metrics use the ratings that both arms answered.`,
  );
}

function describeAnalysis({
  alpha,
  dataset,
  models,
  provenance,
  disagreement,
}: EffectFigures): string {
  const people = formatList(new Set(models.map(({ clusters }) => PERSON_UNITS[clusters.persons])));
  const nominal = new Set(
    models.flatMap((result) => (result.nominal ? `"${result.question}"` : [])),
  );
  const resampled =
    dataset.text === null
      ? people
      : `texts, of ${people} and of their pairs, combined as in Cameron, Gelbach and Miller (2011)`;
  return joinSentences(
    dataset.weight !== null &&
      `Metrics and shares were weighted by "${dataset.weight}"${dataset.text === null ? '' : ', but the targets were not'}.`,
    nominal.size > 0 &&
      `For ${formatList(nominal)}, whose options have no order, only kappa and macro F1 were computed.`,
    "Distributions of answers were compared by total variation distance. R² is from the regression of people's ratings on the predictions.",
    `The standard error of each gain is from ${formatQuantity(REPLICATIONS.full, 'paired bootstrap replication')} of ${resampled}, with seed ${provenance.seed}.`,
    `Intervals are 95% t intervals, and tests are two-tailed at alpha = ${Number(alpha.toPrecision(3))} (Bonferroni, over models and metrics).`,
    dataset.text === null
      ? 'The target R² is from least squares on the persona variables.'
      : "Target R² values are Nakagawa and Schielzeth's, from a REML model with a random intercept for each text.",
    disagreement.length > 0 &&
      'MAE gains were compared between kinds of disagreement by the same bootstrap, with a Bonferroni correction over the pairs.',
  );
}
