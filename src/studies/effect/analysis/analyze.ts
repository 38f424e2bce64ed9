import { linearRegression, sumSimple } from 'simple-statistics';
import { createAgreementMeter, isInverselyRelated } from '../../../stats/agreement.ts';
import { getArmProgress, getFileName, getProvenance } from '../../common/provenance.ts';
import { mergeEffectStudies } from '../study/merge.ts';
import type { Targets } from '../study/study.ts';
import { findCaveats, type Caveat } from './caveats.ts';
import { analyzeDisagreement } from './disagreement-gains.ts';
import { estimateGains, REPLICATIONS, type TestSettings } from './gains.ts';
import { checkExpectations, type CheckedExpectation } from './gate.ts';
import { computeModelResult } from './model-result.ts';
import { createPairings, getContrast, type EffectRun, type Pairing } from './predictions.ts';
import {
  isSameTask,
  listTestedMetrics,
  type Ceiling,
  type EffectFigures,
  type ModelResult,
  type Pool,
} from './report.ts';
import { decideVerdict, type EffectDecision } from './verdict.ts';

const FAMILY_ALPHA = 0.05;

const MIN_POINTS = 3;
/** With a smaller ceiling, the ratio to it is dominated by sampling error. */
const MIN_CEILING = 0.01;

interface EffectAnalysis {
  figures: EffectFigures;
  decision: EffectDecision;
  caveats: Caveat[];
  expectations: CheckedExpectation[];
}

/** Pure and seeded. `quick` has fewer replications, and no breakdown by disagreement. */
export function analyzeEffect(run: EffectRun, { quick = false } = {}): EffectAnalysis {
  const study = mergeEffectStudies(run);
  const { pairings, excludedCounts } = createPairings(run);
  const answered = pairings.filter((pairing) => pairing.with.shares.some(Boolean));
  const pools = [...Map.groupBy(answered, getPoolKey).values()];
  const multiModelPools = pools.filter((pool) => pool.length > 1);
  const tested = [...pairings, ...multiModelPools.map((pool) => pool[0]!)];
  const alpha = FAMILY_ALPHA / tested.flatMap(({ asked }) => listTestedMetrics(asked)).length;
  const settings: TestSettings = {
    seed: study.seed,
    replications: REPLICATIONS[quick ? 'quick' : 'full'],
    alpha,
    smallSampleIntervals: study.smallSampleIntervals ?? false,
  };

  const models = pairings.map((pairing) => computeModelResult(pairing, study, settings));
  const overall = multiModelPools.map((pool) => {
    const { asked, human } = pool[0]!;
    const contrasts = pool.map(getContrast);
    return { ...describePool(pool), gains: estimateGains(asked, human, contrasts, settings).gains };
  });
  const disagreement = (quick ? [] : pools).flatMap((pool) => {
    const result = analyzeDisagreement(pool, settings);
    return result ? [{ ...describePool(pool), ...result }] : [];
  });

  const arms = run.arms.map((answers) => ({ ...getArmProgress(answers), ...answers.arm.design }));
  const provenance = getProvenance(run, study);
  const {
    path,
    text,
    annotator,
    sampling,
    inferredAnnotator = null,
    weight = null,
  } = study.dataset;
  const figures = {
    alpha,
    dataset: { table: getFileName(path), text, annotator, inferredAnnotator, sampling, weight },
    models,
    overall,
    targets: study.targets,
    disagreement,
    ceilings: text === null ? computeCeilings(models, study.targets) : [],
    arms,
    provenance,
  };
  return {
    figures,
    decision: decideVerdict(figures),
    caveats: findCaveats(figures, excludedCounts),
    expectations: checkExpectations(run, study, figures),
  };
}

/** Models are averaged only if they were read the same way, on the same sample. */
function getPoolKey({ question, personaSet, readFrom, asked, human }: Pairing): string {
  return JSON.stringify([
    question,
    personaSet,
    readFrom,
    asked.cases.map(({ row }) => row),
    human.join(),
  ]);
}

function describePool(pool: readonly Pairing[]): Pool {
  const { question, personaSet, readFrom, asked } = pool[0]!;
  return {
    question,
    personaSet,
    readFrom,
    nominal: asked.nominal ?? false,
    models: pool.map(({ model }) => model),
  };
}

/** Where texts vary too, a model's R² is mostly theirs, so only surveys have a ceiling. */
function computeCeilings(results: readonly ModelResult[], targets: readonly Targets[]): Ceiling[] {
  return [...Map.groupBy(results, ({ model }) => model)].flatMap(([model, own]) => {
    const points = own.flatMap((result) => {
      const { question, personaSet } = result;
      const target = targets.find((each) => isSameTask(each, result))?.table.adjustedR2;
      const predicted = isInverselyRelated(result.with) ? 0 : result.with.adjustedR2;
      return target == null || predicted === null
        ? []
        : [{ question, personaSet, target, predicted }];
    });
    if (points.length === 0) return [];
    const xs = points.map(({ target }) => target);
    const ys = points.map(({ predicted }) => predicted);
    const fits = points.length >= MIN_POINTS && new Set(xs).size > 1;
    const { m: slope, b: intercept } = linearRegression(xs.map((x, index) => [x, ys[index]!]));
    return {
      model,
      points,
      line: fits ? { slope, intercept, r2: createAgreementMeter(ys, xs)().r2 } : null,
      share: sumSimple(xs) / xs.length < MIN_CEILING ? null : sumSimple(ys) / sumSimple(xs),
    };
  });
}
