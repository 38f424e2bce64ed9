import { max, mean, min, sampleStandardDeviation } from 'simple-statistics';
import type { Agreement } from '../../../stats/agreement.ts';
import type { EffectDesign, EffectStudy } from '../study/study.ts';
import { computeExpectedScore, computePersonaGroups, computeTopline } from './distribution.ts';
import { createSampleMeter, estimateGains, type TestSettings } from './gains.ts';
import { getContrast, selectCommonCases, type Pairing, type Predictions } from './predictions.ts';
import { METRICS, type ModelResult, type Robustness } from './report.ts';

export function computeModelResult(
  pairing: Pairing,
  study: EffectStudy,
  settings: TestSettings,
): ModelResult {
  const { model, question, personaSet, readFrom, asked, human } = pairing;
  const { columns } = study.personaSets.find(({ name }) => name === personaSet)!;
  return {
    model,
    question,
    personaSet,
    readFrom,
    nominal: asked.nominal ?? false,
    without: measureAgreement(pairing, pairing.without),
    with: measureAgreement(pairing, pairing.with),
    ...estimateGains(asked, human, [getContrast(pairing)], settings),
    expected:
      readFrom === 'probabilities' && !asked.nominal
        ? {
            without: measureExpectedScore(pairing, pairing.without),
            with: measureExpectedScore(pairing, pairing.with),
          }
        : null,
    mismatched: computeMismatchedResult(pairing, settings),
    topline: computeTopline(pairing, settings),
    groups: computePersonaGroups(pairing, columns),
    reorderings: computeRobustness(pairing, 'reordered', 'as written'),
    paraphrases: computeRobustness(pairing, 'paraphrased', study.variants[0]?.name ?? 'as written'),
  };
}

function measureAgreement({ human, asked }: Pairing, { scores }: Predictions): Agreement {
  return createSampleMeter(asked, human, scores)();
}

function measureExpectedScore(
  { human, asked }: Pairing,
  { shares }: Predictions,
): Pick<Agreement, 'r2' | 'mae'> {
  const expected = shares.map((own) => (own ? computeExpectedScore(own, asked.options) : NaN));
  const { r2, mae } = createSampleMeter(asked, human, expected)();
  return { r2, mae };
}

function computeMismatchedResult(
  pairing: Pairing,
  settings: TestSettings,
): ModelResult['mismatched'] {
  const arm = pairing.others.find(({ design }) => design.condition === 'mismatched');
  if (!arm) return null;
  const [none, wrong, right] = selectCommonCases([pairing.without, arm, pairing.with]) as [
    Predictions,
    Predictions,
    Predictions,
  ];
  const compareArms = (before: Predictions, after: Predictions): ModelResult['gains'] =>
    estimateGains(
      pairing.asked,
      pairing.human,
      [{ before: before.scores, after: after.scores }],
      settings,
    ).gains;
  return {
    metrics: measureAgreement(pairing, wrong),
    anyPersona: compareArms(none, wrong),
    rightPersona: compareArms(wrong, right),
  };
}

function computeRobustness(
  pairing: Pairing,
  condition: EffectDesign['condition'],
  original: string,
): Robustness | null {
  const others = pairing.others.filter(({ design }) => design.condition === condition);
  if (others.length === 0) return null;
  const wordings = selectCommonCases([pairing.with, ...others]).map((arm) => ({
    name: arm.design.wording ?? original,
    metrics: measureAgreement(pairing, arm),
  }));
  const spread = METRICS.map((metric) => {
    const values = wordings.flatMap(({ metrics }) => metrics[metric] ?? []);
    if (values.length < 2) return [metric, null];
    return [
      metric,
      {
        mean: mean(values),
        sd: sampleStandardDeviation(values),
        min: min(values),
        max: max(values),
      },
    ];
  });
  return { wordings, spread: Object.fromEntries(spread) as Robustness['spread'] };
}
