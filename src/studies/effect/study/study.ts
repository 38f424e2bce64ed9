import type { StudyBase } from '../../common/study.ts';

export const EFFECT_CONTROLS = ['mismatched'] as const;
export const SAMPLINGS = ['random', 'stratified'] as const;

/** Asks a sample of people's ratings again, of a model, with and without the person's persona. */
export interface EffectStudy extends StudyBase {
  kind: 'effect';
  dataset: Dataset;
  /** One for each rating column. */
  questions: RatingQuestion[];
  personaSets: PersonaSet[];
  /** The column that each of the template's variables stands for. */
  columnOf: Record<string, string>;
  controls: (typeof EFFECT_CONTROLS)[number][];
  reorderings: number;
  /** Empty until the study is prepared for a run, since they take too long for a preview. */
  targets: Targets[];
  /** By the question's column. */
  expectations?: Record<string, EffectExpectations>;
  /** Absent from runs of formats 1 and 2, whose gains keep the intervals that they were reported with. */
  smallSampleIntervals?: true;
}

export interface EffectExpectations {
  maeGainAbove?: number;
  kappaGainAbove?: number;
  distanceBelow?: number;
  allOptionsChosen?: boolean;
}

/** Columns have the table's own spelling. */
export interface Dataset {
  /** Only the file's name, once the study is prepared. */
  path: string;
  text: string | null;
  annotator: string | null;
  /** Without `annotator`: a column that names people, from which the cases have their numbers. */
  inferredAnnotator?: string;
  /** The column of survey weights. */
  weight?: string;
  numeric: string[];
  /** As `-9` or `age=99`. */
  missing: string[];
  sampling: (typeof SAMPLINGS)[number];
}

export interface PersonaSet {
  /** Null where the study has one set. */
  name: string | null;
  columns: string[];
}

export interface RatingQuestion {
  column: string;
  /** Fills {{question}}. */
  wording: string | null;
  /** In the order shown. */
  options: RatingOption[];
  /** The options have no order, so their scores only tell them apart. */
  nominal?: true;
  /** The rows of the table that have this rating. */
  usableRows: number;
  /** One for each trial. A larger sample begins with the smaller one. */
  cases: Case[];
  /** Rows with no answer, which only the model answers. Their `rating` is NO_RATING. */
  unlabelled?: Case[];
  /** Over the table's texts that have two ratings or more. */
  medians: { entropy: number; sd: number } | null;
}

export interface RatingOption {
  /** What the table holds for it. The label is understood too. */
  code: string;
  label: string;
  score: number;
  /** For a nominal question: the table's own spelling, if any row has the option. */
  tableValue?: string;
}

export type Cells = Record<string, string | number>;

/** One person's rating of one text. */
export interface Case {
  /** Counted from 0 among the table's rows. */
  row: number;
  /** An index into the options. */
  rating: number;
  weight?: number;
  /** Equal numbers mean the same text, or the same person. */
  text: number | null;
  annotator: number | null;
  /** How all the table's ratings of its text disagree. Null if there is only one. */
  disagreement: Disagreement | null;
  persona: Cells;
  /** Someone else's persona, if the study has that control. */
  mismatched?: Cells;
  /** The other columns that the template uses. */
  content: Cells;
}

/** Undefined if the dataset has no weights. */
export function getCaseWeights(cases: readonly Case[]): Float64Array | undefined {
  if (cases[0]?.weight === undefined) return undefined;
  return Float64Array.from(cases, ({ weight }) => weight!);
}

/** Why `persona correct` cannot treat `cases` as a random sample of independent rows. Null if it can. */
export function findDependence({ sampling }: Dataset, cases: readonly Case[]): string | null {
  if (sampling === 'stratified') return 'the sample is stratified';
  const repeated = (['annotator', 'text'] as const).find((role) => {
    const numbers = cases.flatMap((own) => own[role] ?? []);
    return new Set(numbers).size < numbers.length;
  });
  return repeated ? `some rows have the same ${repeated}` : null;
}

export interface Disagreement {
  entropy: 'low' | 'high';
  sd: 'low' | 'high';
}

/** What regression on the persona variables explains of one question. */
export interface Targets {
  question: string;
  personaSet: string | null;
  table: Target;
  /** From the sampled rows alone, as in the paper. It runs high. */
  sample: Target;
}

export interface Target {
  rows: number;
  marginalR2: number | null;
  conditionalR2: number | null;
  r2: number | null;
  adjustedR2: number | null;
  /** Why values are undefined, or variables were left out. */
  note: string | null;
}

export interface EffectDesign {
  question: string;
  /** Null too for the arm without a persona, which all sets share. */
  personaSet: string | null;
  condition: 'without' | 'with' | 'mismatched' | 'reordered' | 'paraphrased' | 'unlabelled';
  /** "order 2", or a variant's name. */
  wording: string | null;
}
