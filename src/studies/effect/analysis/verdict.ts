/** Decides what the table of gains supports. `../report/verdict.ts` puts it into words. */
import { isPositivelyRelated, type Agreement } from '../../../stats/agreement.ts';
import { getSameSignP } from '../../../stats/exact-tests.ts';
import {
  isSameTask,
  TESTED_METRICS,
  type EffectFigures,
  type EffectVerdict,
  type Gains,
  type Metric,
  type ModelResult,
} from './report.ts';

type Outcome = Exclude<EffectVerdict['kind'], 'no-data'>;

const MATCHES_WORST_FIRST = ['differs', 'unclear', 'close'] as const;

/** What one row of gains shows. No metric is in two of the lists. */
export interface GainAssessment {
  outcome: Outcome;
  /** Significant after the correction for multiple tests. */
  better: Metric[];
  worse: Metric[];
  /** The 95% interval excludes 0, but the gain is not significant. */
  possiblyBetter: Metric[];
  possiblyWorse: Metric[];
  /** The interval excludes 0, but the change is no evidence about skill. */
  discounted: Metric[];
}

export interface ResultAssessment extends GainAssessment {
  result: ModelResult;
  /** No gain could have been significant with so few independent texts or people. */
  tooFewClusters: boolean;
  /** It helps, but only by moving all predictions toward the usual rating. */
  levelOnly: boolean;
  /** The right persona against someone else's, if the study has that control. */
  rightPersona: Outcome | null;
}

export interface EffectDecision extends Omit<EffectVerdict, 'text'> {
  /** The results with any rating that both arms answered. */
  results: ResultAssessment[];
  /** One for each element of `overall`. */
  means: GainAssessment[];
}

export function decideVerdict({
  models,
  overall,
  alpha,
  dataset,
}: Pick<EffectFigures, 'models' | 'overall' | 'alpha' | 'dataset'>): EffectDecision {
  const results = models
    .filter((result) => result.with.n > 0)
    .map((result) => assessResult(result, alpha));
  const means = overall.map((pool) => {
    const members = models.filter(
      (result) => isSameTask(result, pool) && pool.models.includes(result.model),
    );
    return assessGains(
      pool.gains,
      members.map((result) => [result.without, result.with]),
    );
  });
  const individual = combineOutcomes(results, means);
  const matches = results.map(({ result }) => result.topline?.match);
  const distribution = MATCHES_WORST_FIRST.find((match) => matches.includes(match)) ?? null;
  // A survey is simulated for its toplines. Ratings of many texts have none that matters.
  const isUndermined =
    dataset.text === null && individual.kind === 'helps' && distribution === 'differs';
  const { kind, reason } = isUndermined
    ? ({ kind: 'mixed', reason: 'distribution-differs' } as const)
    : individual;
  const [assessment, row] = models.length === 1 ? [results[0], models[0]] : [means[0], overall[0]];
  const leadingGain =
    overall.length <= 1 && assessment?.outcome === kind
      ? findLeadingGain(row!.gains, assessment)
      : null;
  return { kind, reason, individual: individual.kind, distribution, leadingGain, results, means };
}

function combineOutcomes(
  results: readonly ResultAssessment[],
  means: readonly GainAssessment[],
): Pick<EffectVerdict, 'kind' | 'reason'> {
  if (results.length === 0) return { kind: 'no-data', reason: 'no-data' };
  const assessments = [...results, ...means];
  const outcomes = new Set(assessments.map(({ outcome }) => outcome));
  outcomes.delete('no-effect-found');
  const kind = outcomes.size > 1 ? 'mixed' : [...outcomes][0];
  if (kind) return { kind, reason: 'significant' };
  const reason = results.every(({ tooFewClusters }) => tooFewClusters)
    ? 'too-few-clusters'
    : assessments.some((own) => own.possiblyBetter.length + own.discounted.length > 0)
      ? 'not-confirmed'
      : 'not-significant';
  return { kind: 'no-effect-found', reason };
}

/** MAE, unless the outcome depends on another metric. No one gain stands for mixed effects. */
function findLeadingGain(
  gains: Gains,
  { outcome, better, worse }: GainAssessment,
): EffectVerdict['leadingGain'] {
  const deciding = [...better, ...worse];
  const metric = deciding.includes('mae')
    ? 'mae'
    : (deciding[0] ?? (gains.mae.value === null ? 'kappa' : 'mae'));
  return outcome === 'mixed' || !gains[metric].ci ? null : { metric, ...gains[metric] };
}

function assessResult(result: ModelResult, alpha: number): ResultAssessment {
  const { gains, mismatched, clusters } = result;
  const assessment = assessGains(gains, [[result.without, result.with]]);
  return {
    ...assessment,
    result,
    tooFewClusters: getSameSignP(clusters.count ?? 1) >= alpha,
    // Kappa can rise from below chance, so its own value must be positive to show skill.
    levelOnly:
      assessment.outcome === 'helps' &&
      !isPositivelyRelated(result.with) &&
      !(assessment.better.includes('kappa') && result.with.kappa! > 0),
    rightPersona:
      mismatched &&
      assessGains(mismatched.rightPersona, [[mismatched.metrics, result.with]]).outcome,
  };
}

/** `arms` has the metrics before and after, for each model that the gains average. */
function assessGains(gains: Gains, arms: readonly [Agreement, Agreement][]): GainAssessment {
  const changed = TESTED_METRICS.filter((metric) => {
    const { ci } = gains[metric];
    return ci !== null && (ci[0] > 0 || ci[1] < 0);
  });
  // R² is also high where predictions run against the ratings, so the arm with the higher must not.
  const isR2Reversed = arms.some(
    ([before, after]) => ((gains.r2.value! > 0 ? after : before).quadraticKappa ?? 0) < 0,
  );
  const directed = changed.filter((metric) => metric !== 'r2' || !isR2Reversed);
  // Random answers beat one fixed answer on macro F1, so a change in it needs another's support.
  const isSupported = (metric: Metric): boolean =>
    metric !== 'macroF1' ||
    directed.some(
      (other) =>
        other !== metric &&
        gains[other].value! * gains[metric].value! > 0 &&
        (gains[other].significant || !gains[metric].significant),
    );
  const counted = directed.filter(isSupported);
  const selectMetrics = (sign: 1 | -1, significant: boolean): Metric[] =>
    counted.filter(
      (metric) =>
        Math.sign(gains[metric].value!) === sign && gains[metric].significant === significant,
    );
  const lists = {
    better: selectMetrics(1, true),
    worse: selectMetrics(-1, true),
    possiblyBetter: selectMetrics(1, false),
    possiblyWorse: selectMetrics(-1, false),
    discounted: changed.filter((metric) => !counted.includes(metric)),
  };
  const signs = new Set(counted.map((metric) => Math.sign(gains[metric].value!)));
  if (lists.better.length + lists.worse.length === 0)
    return { ...lists, outcome: 'no-effect-found' };
  // One direction is claimed only if no interval lies wholly in the other.
  return { ...lists, outcome: signs.size > 1 ? 'mixed' : signs.has(1) ? 'helps' : 'hurts' };
}
