/** Corrects one question's mean and shares, overall and by group. Numbers only. */
import { encodeClusters, groupRows } from '../../stats/clusters.ts';
import type { Interval } from '../../stats/interval.ts';
import {
  computePredictedMean,
  estimatePoweredMean,
  measureSelectionGap,
  type PoweredMean,
  type PredictedRows,
} from '../../stats/prediction-powered.ts';
import type { Column } from '../../tables/table.ts';

/** In standard errors. Chance exceeds it in under 1% of questions with up to 20 options. */
const MAX_SELECTION_GAP = 3.5;

/** The usual margin of error of a poll. */
const DEFAULT_SHARE_MARGIN = 0.03;

export interface Subject {
  question: string;
  /** Null for a table. */
  model: string | null;
  personaSet: string | null;
}

/** One question's rows, from a table or a run. Every list has one element for each row. */
export interface SurveyAnswers extends Subject {
  nominal: boolean;
  /** Scores. NaN where there is none. */
  human: Float64Array;
  predicted: Float64Array;
  weights: Float64Array;
  /** Empty if the answers are a quantity. */
  options: { label: string; score: number }[];
  /** The probability that the model gives to an option. The default is 1 for `predicted`. */
  getProbability?: (row: number, option: number) => number;
  groupings: Column[];
  /** Rows with an equal value in one of these, at most two, are not independent. */
  clusters: Column[];
}

/** With too few labelled rows, only `predictedOnly` and the point of `humanOnly` are defined. */
export interface Correction {
  estimate: number | null;
  ci: Interval | null;
  lambda: number | null;
  intervalMethod: PoweredMean['method'] | null;
  humanOnly: { estimate: number | null; ci: Interval | null };
  predictedOnly: { estimate: number | null };
  /** How many humans alone would give an interval this narrow. */
  effectiveSampleSize: number | null;
  /** Labelled rows for an interval of ± `margin`: in all, beyond today's, and with no model. */
  humansNeeded: { margin: number; total: number; additional: number; humanOnly: number } | null;
}

/** Its own fields are of the mean, and are null for a nominal question. */
export interface GroupCorrection extends Correction {
  labelled: number;
  unlabelled: number;
  shares: (Correction & { answer: string })[];
}

export interface QuestionCorrection extends Subject, GroupCorrection {
  /** What `estimate` is. The mean of 0 and 1 is a share. */
  measure: 'mean' | 'share' | null;
  /** False if the predictions for labelled and unlabelled rows differ beyond chance. */
  randomlyLabelled: boolean;
  /** Rows with both a human answer and a prediction. With none, nothing can be corrected. */
  paired: number;
  /** The columns that make rows dependent, each with its number of values among labelled rows. */
  clusters: { column: string; labelled: number }[];
  groups: (GroupCorrection & { variable: string; level: string })[];
}

const UNDEFINED_CORRECTION: Correction = {
  estimate: null,
  ci: null,
  lambda: null,
  intervalMethod: null,
  humanOnly: { estimate: null, ci: null },
  predictedOnly: { estimate: null },
  effectiveSampleSize: null,
  humansNeeded: null,
};

/** `margin` is the precision to plan for. A mean's default is half of its present one. */
export function correctAnswers(answers: SurveyAnswers, margin?: number): QuestionCorrection {
  const { question, model, personaSet, nominal, options, groupings } = answers;
  const hasBinaryAnswers = isBinary(answers);
  // Predictions on another scale, such as percentages, still correct a share, but are none.
  const predictedMean = computePredictedMean(answers) ?? 0;
  const isShareScale = hasBinaryAnswers && predictedMean >= 0 && predictedMean <= 1;
  const measure = nominal ? null : isShareScale ? 'share' : 'mean';
  const correctGroup = (rows: Uint32Array): GroupCorrection => {
    const labelled = rows.filter((row) => !Number.isNaN(answers.human[row])).length;
    const correctColumn = (option?: number): Correction => {
      const isShare = option !== undefined || hasBinaryAnswers;
      return correctMean(selectRows(answers, rows, option), isShare, margin);
    };
    return {
      labelled,
      unlabelled: rows.length - labelled,
      ...(nominal ? UNDEFINED_CORRECTION : correctColumn()),
      shares: options.map(({ label }, option) => ({ answer: label, ...correctColumn(option) })),
    };
  };

  const allRows = new Uint32Array(answers.human.length).map((_, row) => row);
  const labelledRows = allRows.filter((row) => !Number.isNaN(answers.human[row]));
  const tested = nominal ? [...options.keys()] : [undefined];
  return {
    question,
    model,
    personaSet,
    measure,
    ...correctGroup(allRows),
    randomlyLabelled: tested.every(
      (option) =>
        Math.abs(measureSelectionGap(selectRows(answers, allRows, option))) <= MAX_SELECTION_GAP,
    ),
    paired: labelledRows.filter((row) => !Number.isNaN(answers.predicted[row])).length,
    clusters: answers.clusters.map(({ name, codes }) => ({
      column: name,
      labelled: new Set(labelledRows.map((row) => codes[row]!)).size,
    })),
    groups: groupings.flatMap(({ name, values, codes }) => {
      const { count, starts, rows } = groupRows(codes, values.length);
      return Array.from({ length: count }, (_, group) => {
        const members = rows.subarray(starts[group], starts[group + 1]);
        return { variable: name, level: values[codes[members[0]!]!]!, ...correctGroup(members) };
      }).sort((a, b) => a.level.localeCompare(b.level, 'en', { numeric: true }));
    }),
  };
}

function isBinary({ human, predicted, options }: SurveyAnswers): boolean {
  if (
    options.length > 2 ||
    human.some((value) => value !== 0 && value !== 1 && !Number.isNaN(value))
  )
    return false;
  // Humans who all answered 0 may have had a longer scale.
  return (
    (human.includes(0) && human.includes(1)) || !predicted.some((value) => value < 0 || value > 1)
  );
}

/** The scores of `rows`, or with `option` whether each row chose it. */
function selectRows(answers: SurveyAnswers, rows: Uint32Array, option?: number): PredictedRows {
  const { human, predicted, weights, options, getProbability } = answers;
  const createColumn = (getValue: (row: number) => number): Float64Array =>
    new Float64Array(rows.length).map((_, index) => getValue(rows[index]!));
  const convertScore = (score: number): number =>
    option === undefined || Number.isNaN(score) ? score : Number(score === options[option]!.score);
  return {
    human: createColumn((row) => convertScore(human[row]!)),
    predicted: createColumn((row) =>
      option !== undefined && getProbability
        ? getProbability(row, option)
        : convertScore(predicted[row]!),
    ),
    weights: createColumn((row) => weights[row]!),
    clusters: answers.clusters.map(({ codes }) => encodeClusters(rows.map((row) => codes[row]!))),
  };
}

function correctMean(rows: PredictedRows, isShare: boolean, margin?: number): Correction {
  const predictedOnly = { estimate: computePredictedMean(rows) };
  const result = estimatePoweredMean(rows, isShare);
  if (!result) {
    const estimate = computePredictedMean({ ...rows, predicted: rows.human });
    return { ...UNDEFINED_CORRECTION, humanOnly: { estimate, ci: null }, predictedOnly };
  }
  const { corrected, humanOnly } = result;
  const [ownMargin, humanMargin] = [getMargin(corrected.ci), getMargin(humanOnly.ci)];
  const labelled = rows.human.reduce((count, value) => count + Number(!Number.isNaN(value)), 0);
  const effectiveSampleSize = labelled * (humanMargin / ownMargin) ** 2;
  const target = margin ?? (isShare ? DEFAULT_SHARE_MARGIN : ownMargin / 2);
  const humanOnlyTotal = labelled * (humanMargin / target) ** 2;
  const total = Math.ceil(
    solveLabelledCount(labelled, rows.human.length, effectiveSampleSize, humanOnlyTotal) - 1e-6,
  );
  return {
    estimate: corrected.estimate,
    ci: corrected.ci,
    lambda: corrected.lambda,
    intervalMethod: corrected.method,
    humanOnly: { estimate: humanOnly.estimate, ci: humanOnly.ci },
    predictedOnly,
    effectiveSampleSize,
    humansNeeded: {
      margin: target,
      total,
      additional: Math.max(0, total - labelled),
      humanOnly: Math.ceil(humanOnlyTotal - 1e-6),
    },
  };
}

export function getMargin([low, high]: Interval): number {
  return (high - low) / 2;
}

/**
 * How many of `rowCount` rows must be labelled to be worth `targetSize` humans. With m of them
 * labelled, 1 / worth = (1 - ρ²) / m + ρ² / rowCount, and today's worth gives ρ².
 */
function solveLabelledCount(
  labelled: number,
  rowCount: number,
  effectiveSize: number,
  targetSize: number,
): number {
  // Once every row is labelled, the predictions add nothing.
  if (targetSize >= rowCount || labelled === rowCount) return targetSize;
  const explained = Math.min(1, (1 - labelled / effectiveSize) / (1 - labelled / rowCount));
  return (1 - explained) / (1 / targetSize - explained / rowCount);
}
