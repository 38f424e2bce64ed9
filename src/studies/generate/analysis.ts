/** The numbers of a generated cohort: its records, their description, and variants' differences. */
import { sumSimple } from 'simple-statistics';
import type { Field, FieldValue, RecordValues } from '../../models/records.ts';
import type { TidyTable } from '../../report/export/csv.ts';
import type { ArmAnswers } from '../../runs/answers.ts';
import type { Run } from '../../runs/run.ts';
import { encodeClusters } from '../../stats/clusters.ts';
import type { Interval } from '../../stats/interval.ts';
import {
  estimateDesignMean,
  estimateDesignSd,
  type DesignEstimate,
} from '../../stats/survey-design.ts';
import type { RespondentTable } from '../common/kind.ts';
import { joinParts } from '../common/study.ts';
import { compareEstimates, compareShares } from '../match/analysis/checks.ts';
import { MIN_EFFECTIVE_SIZE } from '../match/analysis/findings.ts';
import { SOURCE_COLUMNS, type GenerateDesign, type GenerateStudy } from './study.ts';

export type GenerateRun = Run<GenerateStudy, GenerateDesign>;

/** One arm's valid records, in the order of their slots. */
export interface CohortData {
  answers: ArmAnswers<GenerateDesign>;
  /** As it was when the arm was last planned. */
  study: GenerateStudy;
  requestedCount: number;
  /** `call` counts from 1. `cluster` equals it, unless calls are copies of each other. */
  rows: { values: RecordValues; call: number; cluster: number }[];
  callCount: number;
  /** Less than `callCount` if the model returns the same few replies. */
  clusterCount: number;
  /** Two or more calls all returned the same records. */
  isConstant: boolean;
}

export interface FieldFigure {
  field: string;
  /** Null for a mean. Otherwise the figure is this value's share. */
  category: FieldValue | null;
  estimate: DesignEstimate | null;
  sd: number | null;
  range: Interval | null;
}

export interface VariantDifference {
  field: string;
  category: FieldValue | null;
  baseline: number;
  value: number;
  /** `value` minus `baseline`. */
  difference: number;
  differenceCi: Interval | null;
  p: number | null;
  /** After Bonferroni's correction for all of the run's differences. */
  significant: boolean;
}

/** Stands for the number of values of a field that has no finite list of them. */
const OPEN_FIELD_CARDINALITY = 20;

export function listCohorts({ arms, manifest }: GenerateRun): CohortData[] {
  return arms.map((answers) => {
    const { model, design, trials } = answers.arm;
    const { study } = manifest.revisions.findLast(
      ({ study: { models, variants } }) =>
        models.includes(model) &&
        (design.variant === null
          ? variants.length === 0
          : variants.some(({ name }) => name === design.variant)),
    )!;
    const { fields, perCall } = study;
    // An earlier revision may have asked for more.
    const isCurrent = Math.ceil(study.count / perCall) === trials;
    const requestedCount = isCurrent ? study.count : trials * perCall;
    const calls = [...answers.cohort!.recordsBySlot]
      .sort(([a], [b]) => a - b)
      .map(([slot, records]) => ({
        call: slot + 1,
        records: records.slice(0, requestedCount - slot * perCall),
        allRecords: records,
      }));
    const listKeys = (isKept: (field: Field) => boolean): string[] =>
      calls.map(({ allRecords }) =>
        allRecords
          .map((values) => JSON.stringify(values.filter((_, index) => isKept(fields[index]!))))
          .sort()
          .join(),
      );
    // A new name does not make the same figures a new person.
    const copies = encodeClusters(listKeys((field) => !isText(field) || fields.every(isText)));
    const hasCopies = copies.count < getMinDistinctCount(study, calls.length);
    return {
      answers,
      study,
      requestedCount,
      rows: calls.flatMap(({ call, records }, index) =>
        records.map((values) => ({
          values,
          call,
          cluster: hasCopies ? copies.codes[index]! + 1 : call,
        })),
      ),
      callCount: calls.length,
      clusterCount: hasCopies ? copies.count : calls.length,
      isConstant: calls.length > 1 && new Set(listKeys(() => true)).size === 1,
    };
  });
}

/**
 * With fewer distinct replies, equal ones are copies and not coincidences. The cube root is far
 * below what a real sample of skewed, correlated fields has.
 */
function getMinDistinctCount({ fields, perCall }: GenerateStudy, callCount: number): number {
  const getCardinality = ({ type, values, min = -Infinity, max = Infinity }: Field): number => {
    if (type === 'boolean') return 2;
    if (type === 'text') return 1;
    return values?.length ?? Math.min(OPEN_FIELD_CARDINALITY, max - min + 1);
  };
  const recordCount = fields.reduce((product, field) => product * getCardinality(field), 1);
  const possibleCount = recordCount ** perCall;
  return Math.max(2, Math.min(MIN_EFFECTIVE_SIZE, callCount / 2, Math.cbrt(possibleCount)));
}

export function isText({ type }: Field): boolean {
  return type === 'text';
}

function isQuantity({ type, values }: Field): boolean {
  return type === 'number' || type === 'integer' || typeof values?.[0] === 'number';
}

export function countInvalidRecords({ answers }: CohortData): number {
  return sumSimple([...answers.cohort!.invalidCounts.values()]);
}

/** Records that equal an earlier one in every field. */
export function countDuplicates({ rows }: CohortData): number {
  return rows.length - new Set(rows.map(({ values }) => JSON.stringify(values))).size;
}

/** Without text fields, which cannot be compared. */
export function createRespondentTable(cohort: CohortData): RespondentTable {
  const { answers, study, rows, callCount, clusterCount, isConstant } = cohort;
  const fields = study.fields.filter((field) => !isText(field));
  const listNames = (own: Field[]): string[] => own.map(({ name }) => name);
  return {
    name: joinParts(', ', answers.arm.model, answers.arm.design.variant),
    columns: [...listNames(fields), SOURCE_COLUMNS.call],
    rows: rows.map(({ values, cluster }) => [
      ...values.filter((_, index) => !isText(study.fields[index]!)),
      cluster,
    ]),
    ordered: listNames(fields.filter(({ type }) => type === 'number' || type === 'integer')),
    nominal: [],
    cluster: study.perCall > 1 || clusterCount < callCount ? SOURCE_COLUMNS.call : undefined,
    unmeasuredReason: isConstant
      ? 'Every call returned the same records, so the cohort is not a sample. If temperature is 0, raise it.'
      : undefined,
  };
}

/** A mean for each quantity, and a share for each value of another field that is not text. */
export function describeFields({ study, rows }: CohortData): FieldFigure[] {
  const design = {
    weights: new Float64Array(rows.length).fill(1),
    clusters: encodeClusters(rows.map(({ cluster }) => cluster)),
  };
  return study.fields.flatMap((field, index): FieldFigure[] => {
    if (isText(field)) return [];
    return (isQuantity(field) ? [null] : (field.values ?? [true])).map((category) => {
      const numbers = Float64Array.from(rows, ({ values }) =>
        Number(category === null ? values[index] : values[index] === category),
      );
      const sorted = category === null && rows.length > 0 ? numbers.toSorted() : null;
      return {
        field: field.name,
        category,
        estimate: estimateDesignMean(design, numbers),
        sd: (sorted && estimateDesignSd(design, numbers)?.value) ?? null,
        range: sorted && [sorted[0]!, sorted.at(-1)!],
      };
    });
  });
}

/** Holds the chance of any false difference among `pairs` to 5%. */
export function compareVariants(
  pairs: { baseline: FieldFigure[]; other: FieldFigure[] }[],
): VariantDifference[][] {
  const testCount = sumSimple(pairs.map(({ other }) => other.length));
  return pairs.map(({ baseline, other }) =>
    other.flatMap(({ field, category, estimate }) => {
      const first = baseline.find(
        (figure) => figure.field === field && figure.category === category,
      );
      if (!estimate || !first?.estimate) return [];
      const compare = category === null ? compareEstimates : compareShares;
      const { value, ci, p } = compare({ figure: 'mean', label: '' }, estimate, first.estimate, 0);
      return {
        field,
        category,
        baseline: first.estimate.value,
        value: estimate.value,
        difference: value!,
        differenceCi: ci,
        p,
        significant: ci !== null && ci[0] * ci[1] > 0 && p! * testCount < 0.05,
      };
    }),
  );
}

/** One valid record a row, so that the file serves as a `population`. */
export function createCohortTable(run: GenerateRun): TidyTable {
  const cohorts = listCohorts(run);
  const names = [...new Set(cohorts.flatMap(({ study }) => study.fields.map(({ name }) => name)))];
  return {
    columns: [...names, ...Object.values(SOURCE_COLUMNS)],
    rows: cohorts.flatMap(({ answers: { arm }, study, rows }) => {
      const indices = names.map((name) => study.fields.findIndex((field) => field.name === name));
      return rows.map(({ values, call }) => [
        ...indices.map((index) => values[index] ?? null),
        arm.model,
        arm.design.variant,
        call,
      ]);
    }),
  };
}
