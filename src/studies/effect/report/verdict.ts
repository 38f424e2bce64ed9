import { USEFUL_SHARE } from '../../variance/analysis/findings.ts';
import {
  formatQuantity,
  formatFixed,
  formatInterval,
  formatNumber,
  formatPercent,
  formatList,
  joinSentences,
} from '../../../report/format.ts';
import { formatQuotedList } from '../../../tables/table.ts';
import {
  DISTANCE_MARGIN,
  formatTaskName,
  METRIC_NAMES,
  type EffectFigures,
  type EffectVerdict,
  type Gain,
  type Metric,
} from '../analysis/report.ts';
import type { EffectDecision, GainAssessment, ResultAssessment } from '../analysis/verdict.ts';

/** As in the table of gains, so that no interval is rounded onto 0 here alone. */
const DIGITS = 3;
const OUTCOME_VERBS = { helps: 'helps', hurts: 'hurts', mixed: 'has mixed effects' };
const DISCOUNT_REASONS: Partial<Record<Metric, string>> = {
  r2: 'The change in R² does not count, since it comes from predictions that run against the ratings.',
  macroF1:
    'The change in macro F1 does not count, since the variety of the answers alone can cause it.',
};

export function createVerdict(figures: EffectFigures, decision: EffectDecision): EffectVerdict {
  const { kind, reason, individual, distribution, leadingGain, results } = decision;
  const fields = { kind, reason, individual, distribution, leadingGain };
  if (kind === 'no-data') return { ...fields, text: describeNoData(figures) };
  const text = joinSentences(
    describeFinding(decision),
    results.length === 1 ? describeResult(results[0]!) : describeResults(figures, decision),
    describeLevelOnly(results),
    describeMismatched(results),
    describeDistribution(decision),
    describeUnmeasured(figures),
    kind === 'no-effect-found' && describeLowTargets(figures),
  );
  return { ...fields, text };
}

function describeNoData({ arms }: EffectFigures): string {
  return arms.some(({ openSlots }) => openSlots > 0)
    ? 'No rating has been answered both with and without the persona yet.'
    : 'Nothing was measured: no rating has a valid answer both with and without the persona. Read the replies under "Reply outcomes" in the report, and change the prompt or the model.';
}

function describeFinding({ kind, reason, results }: EffectDecision): string {
  if (reason === 'too-few-clusters')
    return 'These ratings cannot show whether the persona helps: they have too few independent people or texts for any gain to be significant.';
  if (reason === 'distribution-differs')
    return "The persona brings individual predictions closer, but the answers are not distributed as people's are.";
  if (reason === 'not-confirmed') return 'No gain from the persona was confirmed.';
  if (kind === 'no-effect-found') return 'No gain from the persona was found.';
  if (kind === 'mixed') return 'The persona has mixed effects on the predictions.';
  const matchCount = results.filter(({ outcome }) => outcome === kind).length;
  const scope =
    matchCount === results.length
      ? ''
      : matchCount > 0
        ? ' in some comparisons'
        : ' on average over the models';
  return kind === 'helps'
    ? `The persona helps to predict people's ratings${scope}.`
    : `The persona makes the predictions of people's ratings worse${scope}.`;
}

function describeResult(assessment: ResultAssessment): string {
  const { better, worse, result } = assessment;
  const { gains, without, with: withPersona } = result;
  const [metric, name, unit] = result.nominal
    ? (['kappa', 'Kappa', ''] as const)
    : (['mae', 'The mean error', ' points'] as const);
  return joinSentences(
    `${name} is ${formatFixed(without[metric], DIGITS)}${unit} without it and ${formatFixed(withPersona[metric], DIGITS)} with it` +
      (gains[metric].ci ? `, a gain of ${formatGain(gains[metric])}.` : '.'),
    better.length > 0 && `Significantly better: ${listMetrics(better)}.`,
    worse.length > 0 && `Significantly worse: ${listMetrics(worse)}.`,
    describeUncounted([assessment]),
  );
}

function describeResults({ overall }: EffectFigures, { results, means }: EffectDecision): string {
  const tallies = Object.entries(OUTCOME_VERBS).flatMap(([outcome, verb]) => {
    const { length } = results.filter((result) => result.outcome === outcome);
    return length > 0 ? [`${verb} in ${length}`] : [];
  });
  const meanVerbs = new Set(
    means.flatMap(({ outcome }) => (outcome === 'no-effect-found' ? [] : OUTCOME_VERBS[outcome])),
  );
  const meanGain = overall.length === 1 ? overall[0]!.gains.mae : undefined;
  return joinSentences(
    tallies.length > 0 &&
      `Of ${formatQuantity(results.length, 'comparison')}, it ${formatList(tallies)}.`,
    meanVerbs.size > 0 &&
      `In the means over the models, it ${formatList(meanVerbs)}${means.length > 1 ? ' somewhere' : ''}.`,
    meanGain?.ci && `The mean MAE gain over the models is ${formatGain(meanGain)}.`,
    describeUncounted([...results, ...means]),
  );
}

/** Explains each interval in the table that excludes 0 and yet does not decide the verdict. */
function describeUncounted(assessments: readonly GainAssessment[]): string {
  const collectMetrics = (list: Exclude<keyof GainAssessment, 'outcome'>): Metric[] => [
    ...new Set(assessments.flatMap((assessment) => assessment[list])),
  ];
  const scope = assessments.length > 1 ? ' in some comparisons' : '';
  const describeSide = (side: string, metrics: Metric[]): string | false =>
    metrics.length > 0 &&
    `${side} by the 95% interval${scope}, but not significant among all the tests: ${listMetrics(metrics)}.`;
  return joinSentences(
    describeSide('Better', collectMetrics('possiblyBetter')),
    describeSide('Worse', collectMetrics('possiblyWorse')),
    ...collectMetrics('discounted').map((metric) => DISCOUNT_REASONS[metric]),
  );
}

function describeLevelOnly(results: readonly ResultAssessment[]): string | null {
  const models = new Set(
    results.flatMap(({ levelOnly, result }) => (levelOnly ? result.model : [])),
  );
  if (models.size === 0) return null;
  const subject =
    results.length > 1 ? `some predictions of ${formatList(models)}` : 'the predictions';
  return `Even so, ${subject} do not follow the ratings more than chance would: the persona moves their overall level, and may tell no person or text from another.`;
}

function describeMismatched(results: readonly ResultAssessment[]): string | null {
  const checked = results.filter(
    ({ outcome, rightPersona }) => outcome === 'helps' && rightPersona,
  );
  if (checked.length === 0) return null;
  const specificCount = checked.filter(({ rightPersona }) => rightPersona === 'helps').length;
  if (specificCount === checked.length) return "The right persona does better than someone else's.";
  if (specificCount > 0)
    return `The right persona does better than someone else's in ${specificCount} of those that it helps.`;
  return "The right persona does not clearly beat someone else's, so the gain may come from having any persona.";
}

function describeDistribution({ results, distribution }: EffectDecision): string | null {
  if (results.length > 1) {
    const matching = results.filter(({ result }) => result.topline?.match === distribution);
    const tasks = formatQuotedList([
      ...new Set(matching.map(({ result }) => formatTaskName(result))),
    ]);
    const missed = results.flatMap(({ result: { topline, question } }) =>
      (topline?.neverChosen ?? []).map((label) => `${label} (${question})`),
    );
    return joinSentences(
      distribution === 'close' &&
        "In every comparison the answers are distributed much as people's are.",
      distribution === 'unclear' &&
        `The sample cannot show that the distribution matches people's for ${tasks}.`,
      distribution === 'differs' &&
        `The distribution differs from people's in ${formatQuantity(matching.length, 'comparison')}, of ${tasks}.`,
      missed.length > 0 && `Never chosen by a model: ${formatQuotedList([...new Set(missed)])}.`,
    );
  }
  const { topline } = results[0]!.result;
  if (!topline) return null;
  const formatShares = (shares: number[]): string =>
    `${shares.map((share) => formatNumber(share * 100, 0)).join('/')}%`;
  const findings = {
    close: 'so the distributions are close',
    unclear: `which may or may not be below ${DISTANCE_MARGIN} in the population`,
    differs: 'so the distributions differ',
  };
  return joinSentences(
    `The model answered ${formatShares(topline.with.shares)} where people answered ${formatShares(topline.people)}: a distance of ${formatNumber(topline.with.distance, 2)}, ${findings[topline.match]}.`,
    topline.neverChosen.length > 0 && `It never chose ${formatQuotedList(topline.neverChosen)}.`,
  );
}

function describeUnmeasured({ models }: EffectFigures): string | null {
  const unmeasured = models.filter((result) => result.with.n === 0);
  if (unmeasured.length === 0) return null;
  const names = formatList(new Set(unmeasured.map(({ model }) => model)));
  return `Nothing was measured in ${formatQuantity(unmeasured.length, 'other comparison')}, of ${names}.`;
}

/** Only beside "no gain": the regression has no interactions, so a gain can exceed its share. */
function describeLowTargets({ targets }: EffectFigures): string | null {
  const shares = targets.map(({ table }) => table.marginalR2 ?? table.adjustedR2 ?? Infinity);
  const largest = Math.max(0, ...shares);
  if (shares.length === 0 || largest >= USEFUL_SHARE) return null;
  return `The persona variables explain ${shares.length > 1 ? 'at most ' : ''}${formatPercent(largest)} of the ratings' variance, so there is little to gain.`;
}

function formatGain({ value, ci }: Gain): string {
  return `${formatNumber(value!, DIGITS)} ${formatInterval(ci!, DIGITS)}`;
}

function listMetrics(metrics: readonly Metric[]): string {
  return formatList(
    metrics.map((metric) =>
      METRIC_NAMES[metric].replace(/^[KQM](?=[a-z])/, (initial) => initial.toLowerCase()),
    ),
  );
}
