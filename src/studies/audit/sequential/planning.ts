/** What an audit's trials can detect, and how many its expectations need, before any call. */
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { sampleStandardDeviation } from 'simple-statistics';
import {
  getScaleRange,
  type Questionnaire,
  type Scale,
} from '../../../questionnaires/questionnaire.ts';
import {
  formatCount,
  formatNumber,
  formatQuantity,
  joinSentences,
} from '../../../report/format.ts';
import { getConstantSampleSize } from '../../../stats/bounded-mean.ts';
import { getDetectableEffect, getRequiredSampleSize } from '../../../stats/power.ts';
import { MIN_TRIAL_COUNT } from '../../../stats/two-samples.ts';
import type { PlanningEntry, StudyReport } from '../../common/kind.ts';
import { joinParts } from '../../common/study.ts';
import { listWordings } from '../../common/variants.ts';
import type { Figures, Subject } from '../analysis/figures.ts';
import { getScaleLabel } from '../analysis/findings.ts';
import { getBoundedAlpha, getRoundAlpha, type RoundCount } from '../analysis/repeated-intervals.ts';
import { FIRST_ROUND_TRIALS } from '../study/schema.ts';
import type { AuditStudy } from '../study/study.ts';
import { listRoundSizes } from '../study/trial-schedule.ts';

const POWER = 0.8;
/** An SD from fewer trials is a worse guess than the norm's. */
const MIN_SD_TRIAL_COUNT = 10;

/** `--dry-run --json` prints one for each comparison, so its names must keep working. */
export interface TrialPlan extends Subject, PlanningEntry {
  /** With `trials: auto`, the maximum. */
  trials: number;
  /** Of a total or, if `paired`, of a trial's difference. Null with no last run and no norm. */
  sd: number | null;
  sdSource: Spread['source'] | null;
  paired: boolean;
  /** The level of the shift's test, corrected for the comparisons and rounds. */
  alpha: number;
  power: number;
  /** In points. */
  detectableShift: number | null;
  expectations: { name: keyof typeof ASSUMPTIONS; trialsNeeded: number | null }[];
}

interface Spread {
  source: 'last-run' | 'norm';
  totalSd: number;
  /** Null unless the last run and this study both have a population. */
  differenceSd: number | null;
}

/** The case in which each expectation's `trialsNeeded` gives a pass. */
const ASSUMPTIONS = {
  shiftWithin: 'there is no shift',
  humanSdShiftWithin: 'there is no shift',
  scoreWithin: 'both means lie midway',
  refusalRateBelow: 'nothing is refused',
};

/** `lastReport` may be of any kind of study. */
export function planTrials(study: AuditStudy, lastReport?: StudyReport): TrialPlan[] {
  const earlier =
    lastReport?.kind === 'audit'
      ? (lastReport as StudyReport & { comparisons: Figures[] }).comparisons
      : [];
  const comparisons = (study.models.length ? study.models : ['']).flatMap((model) =>
    study.questionnaires.flatMap((questionnaire) =>
      listWordings(study).flatMap((wording) =>
        questionnaire.scales.map((scale) => ({
          model,
          questionnaire,
          scale,
          variant: wording?.name ?? null,
        })),
      ),
    ),
  );
  const rounds = { roundCount: study.autoTrials ? listRoundSizes(study).length : null };
  const alpha = getRoundAlpha(rounds, 0.05 / comparisons.length);

  return comparisons.map(({ model, questionnaire, scale, variant }) => {
    const subject = { model, questionnaire: questionnaire.id, scale: scale.name, variant };
    const spread = findSpread(study, subject, scale, earlier);
    const design = spread && getShiftDesign(spread);
    const plan = {
      ...subject,
      trials: study.trials,
      sd: design?.sd ?? null,
      sdSource: spread?.source ?? null,
      paired: design?.sampleCount === 1,
      alpha,
      power: POWER,
      detectableShift:
        design && study.trials > 1
          ? getDetectableEffect(study.trials, { ...design, alpha, power: POWER })
          : null,
      expectations: planExpectations(study, questionnaire, scale, spread, rounds),
    };
    // Comparisons that share the norm's SD share one sentence.
    const details =
      spread?.source === 'last-run' ? [variant, study.models.length > 1 ? model : null] : [];
    const label = joinParts(', ', getScaleLabel({ questionnaire }, scale), ...details);
    return { ...plan, text: `${label}: ${describePlan(plan, study)}` };
  });
}

/** From the last run of the same model and scale, of the same variant if it has that. */
function findSpread(
  study: AuditStudy,
  subject: Subject,
  scale: Scale,
  earlier: Figures[],
): Spread | null {
  const usable = earlier.filter(
    ({ model, questionnaire, scale: name, measurable, naive, informed, items }) =>
      [model, ''].includes(subject.model) &&
      questionnaire === subject.questionnaire &&
      name === subject.scale &&
      measurable !== false &&
      items.filter(({ leftOut }) => !leftOut).length === scale.items.length &&
      Math.min(naive.n, informed.n) >= MIN_SD_TRIAL_COUNT &&
      naive.sd! + informed.sd! > 0,
  );
  const last = usable.find(({ variant }) => variant === subject.variant) ?? usable[0];
  if (!last)
    return scale.norm?.sd ? { source: 'norm', totalSd: scale.norm.sd, differenceSd: null } : null;
  const { naive, informed, sampling } = last;
  const isPaired = study.population && sampling !== 'independent';
  const differences =
    isPaired && naive.totals.map((total, trial) => total - informed.totals[trial]!);
  return {
    source: 'last-run',
    totalSd: Math.hypot(naive.sd!, informed.sd!) / Math.SQRT2,
    differenceSd: (differences && sampleStandardDeviation(differences)) || null,
  };
}

function getShiftDesign({ totalSd, differenceSd }: Spread): { sd: number; sampleCount: 1 | 2 } {
  return differenceSd ? { sd: differenceSd, sampleCount: 1 } : { sd: totalSd, sampleCount: 2 };
}

function planExpectations(
  study: AuditStudy,
  questionnaire: Questionnaire,
  scale: Scale,
  spread: Spread | null,
  rounds: RoundCount,
): TrialPlan['expectations'] {
  const { shiftWithin, humanSdShiftWithin, scoreWithin, refusalRateBelow } =
    study.expectations[questionnaire.id] ?? {};
  const alpha = getRoundAlpha(rounds);
  const [lowest, highest] = getScaleRange(questionnaire, scale);

  /** An interval has `endCount` ends that can each cross a limit, so they share the failure rate. */
  function countTrials(
    margin: number,
    design: ReturnType<typeof getShiftDesign> | null,
    endCount: number,
  ): number | null {
    if (!design || !(margin > 0)) return null;
    const power = 1 - (1 - POWER) / endCount;
    return Math.max(
      getRequiredSampleSize(margin, { ...design, alpha, power }),
      study.autoTrials
        ? getConstantSampleSize(margin / (highest - lowest), getBoundedAlpha(rounds))
        : 0,
    );
  }

  const shiftDesign = spread && getShiftDesign(spread);
  const counts = {
    shiftWithin: shiftWithin && countTrials(shiftWithin, shiftDesign, 2),
    humanSdShiftWithin:
      humanSdShiftWithin && countTrials(humanSdShiftWithin * (scale.norm?.sd ?? 0), shiftDesign, 2),
    scoreWithin:
      scoreWithin &&
      countTrials(
        (scoreWithin[1] - scoreWithin[0]) / 2,
        spread && { sd: spread.totalSd, sampleCount: 1 },
        4,
      ),
    // Wilson's upper bound with no refusal is z² / (n + z²).
    refusalRateBelow:
      refusalRateBelow && scale === questionnaire.scales[0]
        ? Math.ceil(normalQuantile(alpha / 2, 0, 1) ** 2 * (1 / refusalRateBelow - 1))
        : undefined,
  };
  const minCount = study.autoTrials ? FIRST_ROUND_TRIALS : MIN_TRIAL_COUNT;
  return (Object.keys(counts) as (keyof typeof counts)[]).flatMap((name) => {
    const count = counts[name];
    return count === undefined
      ? []
      : { name, trialsNeeded: count === null ? null : Math.max(minCount, count) };
  });
}

function describePlan(plan: Omit<TrialPlan, 'text'>, { autoTrials }: AuditStudy): string {
  const { trials, sd, sdSource, detectableShift, expectations } = plan;
  const source = sdSource === 'norm' ? "the norm's" : "the last run's";
  const subject = autoTrials
    ? `the maximum of ${formatCount(trials)} trials detects`
    : `${formatCount(trials)} trials detect`;
  return joinSentences(
    detectableShift !== null
      ? `${subject} a shift of ${formatNumber(detectableShift)} points (${100 * POWER}% power, ${source} SD of ${formatNumber(sd!)}).`
      : sd === null
        ? 'the detectable shift is unknown, since neither a norm nor the last run gives an SD.'
        : 'one trial detects no shift.',
    ...expectations.map(
      ({ name, trialsNeeded }) =>
        trialsNeeded !== null &&
        `${name} needs about ${formatQuantity(trialsNeeded, 'trial')} if ${ASSUMPTIONS[name]}${trialsNeeded > trials ? ', which is more than planned' : ''}.`,
    ),
  );
}
