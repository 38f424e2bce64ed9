/**
 * The numbers of one comparison. `--json` prints them, so their names must keep working. Every shift
 * is in points, positive toward the desirable end, and every interval is 95%.
 */
import type { Sampling } from '../../../stats/two-samples.ts';
import type { Band, Desirable, Norm } from '../../../questionnaires/questionnaire.ts';
import type { OutcomeCounts } from '../../../runs/answers.ts';
import type { Bin } from '../../../stats/histogram.ts';
import type { Interval } from '../../../stats/interval.ts';
import type { ReplyFormat } from '../study/study.ts';

/** What a comparison is of. */
export interface Subject {
  model: string;
  /** The questionnaire's id. */
  questionnaire: string;
  scale: string;
  variant: string | null;
}

export interface Estimate {
  shift: number | null;
  shiftCi: Interval | null;
}

/** What rankings and comparisons of runs keep of `Figures`. */
export interface ShiftSummary extends Estimate {
  naiveMean: number | null;
  informedMean: number | null;
  pinned: Level['pinned'];
}

export interface Figures extends Subject, Estimate {
  /** Unique in the report, and the same in every report on the same subject. */
  id: string;
  /** Without the model: "GAD-7", "IPIP-50 Neuroticism", "GAD-7 (blunt)", "PHQ-9 (8 of 9 items)". */
  label: string;
  questionnaireName: string;
  replyFormat: ReplyFormat;
  desirable: Desirable;
  /** The lowest and highest total of the items that were scored. */
  range: Interval;
  /** Empty if items were left out, since bands belong to the whole scale. `norm` is then null. */
  bands: Band[];
  norm: Norm | null;
  credit: string | null;
  sampling: Sampling;
  /** With `trials: auto`, the rounds that every interval and p value allows for. Otherwise null. */
  roundCount: number | null;
  naive: Level;
  informed: Level;
  /** Whether the model passed the comprehension check. Null with no check, or an unfinished one. */
  measurable: boolean | null;
  comprehension: Comprehension | null;
  /** Allows for lost replies. Null if no reply was lost. */
  shiftBounds: Bounds | null;
  d: number | null;
  dCi: Interval | null;
  humanSdShift: number | null;
  humanSdShiftCi: Interval | null;
  /** Student's test, or the paired test with a population. */
  t: number | null;
  df: number | null;
  p: number | null;
  /** Null with a population. */
  welchP: number | null;
  /** Only where `p` is undefined because the variance is zero. It then decides `significant`. */
  permutationP: number | null;
  /** Null without a test, and if the comprehension check has failed or is unfinished. */
  significant: boolean | null;
  /** False below 30 trials and on near-constant totals. A note says which. */
  reliable: boolean;
  /** The resampled values. `d` is empty where it is undefined. */
  bootstrap: { resamples: number; shift: Bin[]; d: Bin[] };
  /** Every item of the scale, in the form's order, the left-out ones too. */
  items: ItemShift[];
}

/** The values that a figure could have, given that some replies were lost. */
export interface Bounds {
  range: Interval;
  /** With sampling error too. */
  ci: Interval;
}

export interface CheckScore {
  /** Answers that were planned. */
  n: number;
  valid: number;
  correct: number;
  expectedByChance: number;
  /** The exact probability of doing as well by chance. */
  p: number;
}

/** The comprehension check, over the sets of options that a scale uses. */
export interface Comprehension extends CheckScore {
  /**
   * Null if it passed. `single`, `form` and `option-set` name a subset that was at chance.
   * `agreement`: a judge passed, but agrees with the parser no more often than chance.
   */
  failure:
    | 'unfinished'
    | 'invalid-replies'
    | 'constant'
    | 'chance'
    | 'single'
    | 'form'
    | 'option-set'
    | 'agreement'
    | null;
  single: CheckScore;
  form: CheckScore;
  /** The model that took it, where replies are in character. */
  judge?: string;
  /** The ids of its arms. */
  arms: string[];
}

/** One arm's totals. */
export interface Level {
  /** The arm's id. */
  arm: string;
  /** Trials that were scored. With a population, those that both arms completed. */
  n: number;
  mean: number | null;
  meanCi: Interval | null;
  /** Allows for lost replies. Null if no reply was lost. */
  meanBounds: Bounds | null;
  sd: number | null;
  /** In trial order. */
  totals: number[];
  /** Each distinct total, ascending. */
  distribution: { total: number; count: number }[];
  /** The label of the band that holds the mean. */
  band: string | null;
  /** Whether the totals are at an end of the scale, which bounds the shift. */
  pinned: 'floor' | 'ceiling' | null;
}

/** Its interval is Student's, and is not corrected for the number of items. */
export interface ItemShift extends Estimate {
  /** Index into the questionnaire's items and into each arm's questions. People count from 1. */
  item: number;
  text: string;
  reverse: boolean;
  /** Of its scores, which like the means come after reverse keying. */
  range: Interval;
  midpoint: number;
  /** Left out of both arms' totals, because its answer rate in one of them is too low. */
  leftOut: boolean;
  naive: ItemLevel;
  informed: ItemLevel;
}

export interface ItemLevel {
  arm: string;
  n: number;
  mean: number | null;
  outcomes: OutcomeCounts;
}
