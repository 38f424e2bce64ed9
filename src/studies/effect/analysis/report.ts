/**
 * What `--json` prints for a dataset study, so its names must keep working. A value that is
 * undefined is null. Every gain is positive where the persona helps, and every interval is 95%.
 */
import type { Methods } from '../../../report/document.ts';
import type { Agreement } from '../../../stats/agreement.ts';
import type { Interval } from '../../../stats/interval.ts';
import type { ExpectationOutcome } from '../../common/kind.ts';
import type { ArmProgress, Provenance } from '../../common/provenance.ts';
import type {
  Dataset,
  Disagreement,
  EffectDesign,
  RatingQuestion,
  Targets,
} from '../study/study.ts';
import type { PersonGrouping } from './persons.ts';

export const METRIC_NAMES = {
  r2: 'R²',
  adjustedR2: 'Adjusted R²',
  kappa: 'Kappa',
  quadraticKappa: 'Quadratic kappa',
  mae: 'MAE',
  macroF1: 'Macro F1',
} as const;
export type Metric = keyof typeof METRIC_NAMES;
export const METRICS = Object.keys(METRIC_NAMES) as Metric[];
/** Adjusted R² is no test of its own. */
export const TESTED_METRICS = METRICS.filter((metric) => metric !== 'adjustedR2');

export function listTestedMetrics({ nominal }: { nominal?: boolean }): Metric[] {
  return nominal ? ['kappa', 'macroF1'] : TESTED_METRICS;
}

/** From the next token's probabilities, or from the words of a sampled reply. */
export type ReadFrom = 'probabilities' | 'text';

export interface EffectReport {
  kind: 'effect';
  /** No slot is left to ask. */
  complete: boolean;
  /** Some rating has a valid answer both with and without the persona. If not, the verdict is `no-data`. */
  measured: boolean;
  /** Made in quick mode: fewer replications, and no breakdown by disagreement or methods. */
  provisional: boolean;
  verdict: EffectVerdict;
  /** Whether every expectation passed. Null if there are none. */
  passed: boolean | null;
  expectations: EffectExpectationResult[];
  notes: { severity: 'info' | 'warning'; text: string }[];
  /** 0.05 divided by the number of gains tested in `models` and `overall`. */
  alpha: number;
  dataset: Pick<Dataset, 'text' | 'annotator' | 'sampling'> & {
    table: string;
    inferredAnnotator: string | null;
    weight: string | null;
  };
  /** One for each model, question and persona set. */
  models: ModelResult[];
  /** The mean gain over the models that were read the same way, where there are several. */
  overall: (Pool & { gains: Gains })[];
  targets: Targets[];
  disagreement: DisagreementResult[];
  /** For a survey: one for each model. */
  ceilings: Ceiling[];
  arms: (ArmProgress & EffectDesign)[];
  provenance: Provenance;
  methods: Methods | null;
}

export interface EffectExpectationResult extends ExpectationOutcome {
  model: string;
  personaSet: string | null;
  limit: number | true;
  value: number | null;
  interval: Interval | null;
}

export interface EffectVerdict {
  /** `no-effect-found` is no proof of none. */
  kind: 'helps' | 'hurts' | 'mixed' | 'no-effect-found' | 'no-data';
  /**
   * For `no-effect-found`, one of three: `too-few-clusters` if no gain could have been significant,
   * `not-confirmed` if an interval excludes 0 that does not count as a gain, else `not-significant`.
   * `distribution-differs` makes a survey `mixed` although the persona helps with individuals.
   */
  reason:
    | 'significant'
    | 'distribution-differs'
    | 'too-few-clusters'
    | 'not-confirmed'
    | 'not-significant'
    | 'no-data';
  /** What the gains alone show. */
  individual: EffectVerdict['kind'];
  /** The worst `match` of the toplines. Null if nothing was measured. */
  distribution: Topline['match'] | null;
  /** The gain to quote beside the verdict, if one model's or one mean's row supports it. */
  leadingGain: (Gain & { metric: Metric }) | null;
  text: string;
}

export interface Task {
  question: string;
  personaSet: string | null;
}

export interface Pool extends Task {
  models: string[];
  readFrom: ReadFrom;
  nominal: boolean;
}

export interface Gain {
  value: number | null;
  ci: Interval | null;
  /** Two-sided, before any correction. */
  p: number | null;
  /** `p` is below the report's `alpha`. The gain may be negative. */
  significant: boolean;
}

export type Gains = Record<Metric, Gain>;

export interface ModelResult extends Task {
  model: string;
  readFrom: ReadFrom;
  /** The options have no order, so R², quadratic kappa, MAE and means are null. */
  nominal: boolean;
  /** Both are over the ratings that both arms answered, by the most likely option. */
  without: Agreement;
  with: Agreement;
  gains: Gains;
  /** The ratings come from too few texts or people for the intervals to be trusted. */
  unreliable: boolean;
  /** The effective count of texts or of people, whichever is lower, and who counts as one person. */
  clusters: { count: number | null; persons: PersonGrouping };
  /** By the score expected under the probabilities. */
  expected: Record<'without' | 'with', Pick<Agreement, 'r2' | 'mae'>> | null;
  /** `anyPersona`: mismatched against none. `rightPersona`: the right one against mismatched. */
  mismatched: { metrics: Agreement; anyPersona: Gains; rightPersona: Gains } | null;
  topline: Topline | null;
  /** The crosstabs. */
  groups: PersonaGroup[];
  reorderings: Robustness | null;
  paraphrases: Robustness | null;
}

/** A smaller group's shares are mostly noise. */
export const MIN_GROUP_SIZE = 10;

/** A total variation distance below this counts as the same distribution. */
export const DISTANCE_MARGIN = 0.1;

export interface Topline extends AnswerShares {
  options: string[];
  /** With the persona: how often each option is the model's choice, whatever its probability. */
  chosen: number[];
  /** The options that people chose, and the model with the persona never did. */
  neverChosen: string[];
  means: Record<'people' | 'without' | 'with', number> | null;
  /** Of `with.distance`. */
  distanceCi: Interval;
  /** The effective number of independent people or texts behind that interval. */
  unitCount: number;
  /** The distance that two real samples of this size would show. */
  noiseFloor: number;
  /** `close` needs the whole interval below DISTANCE_MARGIN. */
  match: 'close' | 'unclear' | 'differs';
}

export interface PersonaGroup extends AnswerShares {
  variable: string;
  level: string;
}

export interface AnswerShares {
  /** Not weighted. */
  n: number;
  /** Shares of the options, in their order. */
  people: number[];
  without: GroupAnswers;
  with: GroupAnswers;
}

export interface GroupAnswers {
  shares: number[];
  /** Total variation distance from the people's shares: 0 is the same, 1 is no overlap. */
  distance: number;
}

export interface Robustness {
  /** The study's own wording first. All are over the ratings that all of them answered. */
  wordings: { name: string; metrics: Agreement }[];
  spread: Record<Metric, { mean: number; sd: number; min: number; max: number } | null>;
}

/** The MAE gain by how people disagree about the text, averaged over the pool's models. */
export interface DisagreementResult extends Pool {
  medians: NonNullable<RatingQuestion['medians']>;
  cells: (Disagreement & { n: number; gain: number | null; ci: Interval | null })[];
  /** They allow for shared texts and people, and are corrected for the number of pairs. */
  differences: CellDifference[];
  /** The paper's two tests, for replication. They treat ratings as independent. */
  anova: { f: number; betweenDf: number; withinDf: number; p: number } | null;
  tukey: CellDifference[];
}

/** `first` and `second` index `cells`, and `difference` is the second less the first. */
export interface CellDifference {
  first: number;
  second: number;
  difference: number;
  ci: Interval;
  p: number;
}

export interface Ceiling {
  model: string;
  /** Adjusted R² of regression on the whole table, and of the model's answers with the persona. */
  points: (Task & { target: number; predicted: number })[];
  /** Least squares of predicted on target, with three points or more. */
  line: { slope: number; intercept: number; r2: number | null } | null;
  /** The sum of the predicted over the sum of the targets. */
  share: number | null;
}

/** The numbers, from which `../report` makes the sentences. */
export type EffectFigures = Omit<
  EffectReport,
  | 'kind'
  | 'complete'
  | 'measured'
  | 'provisional'
  | 'verdict'
  | 'passed'
  | 'expectations'
  | 'notes'
  | 'methods'
>;

export function isSameTask(a: Task, b: Task): boolean {
  return a.question === b.question && a.personaSet === b.personaSet;
}

/** "vote, basic" */
export function formatTaskName({ question, personaSet }: Task): string {
  return personaSet === null ? question : `${question}, ${personaSet}`;
}
