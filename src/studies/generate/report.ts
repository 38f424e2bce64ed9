/** What `--json` prints for a cohort, so its names must keep working. */
import type { Methods } from '../../report/document.ts';
import { formatCount, formatPercent, formatQuantity, joinSentences } from '../../report/format.ts';
import { countSlots, isComplete } from '../../runs/slots.ts';
import type { ExpectationOutcome, KindAnalysis } from '../common/kind.ts';
import {
  getArmProgress,
  getProvenance,
  type ArmProgress,
  type Provenance,
} from '../common/provenance.ts';
import {
  createMethods,
  createRunNotes,
  createWarning,
  describeModels,
  type Note,
} from '../common/run-notes.ts';
import { toList } from '../common/schema.ts';
import { getLatestStudy, joinParts } from '../common/study.ts';
import { analyzeMatch, createTable } from '../match/analysis/analyze.ts';
import type { MatchFindings } from '../match/analysis/findings.ts';
import { listMatchMethods } from '../match/document/document.ts';
import { evaluateExpectations, getMargins } from '../match/expectations.ts';
import {
  compareVariants,
  countDuplicates,
  countInvalidRecords,
  createCohortTable,
  createRespondentTable,
  describeFields,
  listCohorts,
  type CohortData,
  type FieldFigure,
  type GenerateRun,
  type VariantDifference,
} from './analysis.ts';
import { planCohorts } from './plan.ts';
import type { CohortExpectations, GenerateStudy } from './study.ts';

export interface GenerateReport {
  kind: 'generate';
  complete: boolean;
  provisional: boolean;
  /** False if a cohort has an `unmeasuredReason`. The exit status is then 1. */
  measured: boolean;
  passed: boolean | null;
  expectations: ExpectationOutcome[];
  /** One for each model and variant. */
  cohorts: CohortResult[];
  /** Each later variant against the first, for each model. */
  contrasts: { model: string; variant: string; baseline: string; figures: VariantDifference[] }[];
  notes: Note<string>[];
  arms: ArmProgress[];
  provenance: Provenance;
  methods: Methods | null;
}

export interface CohortResult {
  model: string;
  variant: string | null;
  /** What tells it from the run's other cohorts. Empty if it has none. */
  label: string;
  requestedCount: number;
  recordCount: number;
  clusterCount: number;
  invalidCount: number;
  /** Of all records that the counted replies were asked for. */
  invalidRate: number | null;
  invalidReasons: { reason: string; count: number }[];
  duplicateCount: number;
  unmeasuredReason: string | null;
  figures: FieldFigure[];
  /** Null without a reference, or without records. */
  match: MatchFindings | null;
}

export const generateAnalysis: KindAnalysis<GenerateStudy> = {
  analyzeRun: createGenerateReport,
  createAnswerTable: createCohortTable,
  createRespondentTables: (run: GenerateRun) => listCohorts(run).map(createRespondentTable),
};

function createGenerateReport(run: GenerateRun, { quick = false } = {}): GenerateReport {
  const study = getLatestStudy(run.manifest);
  const data = listCohorts(run);
  const hasSeveralModels = new Set(run.arms.map(({ arm }) => arm.model)).size > 1;
  const cohorts = data.map((cohort) =>
    createCohortResult(cohort, study.expectations, hasSeveralModels),
  );
  const pairs = [...Map.groupBy(cohorts, ({ model }) => model).values()].flatMap((own) => {
    const [baseline, ...others] = own.filter(({ variant }) => variant !== null);
    return others.map((other) => ({ baseline: baseline!, other }));
  });
  const differences = compareVariants(
    pairs.map(({ baseline, other }) => ({ baseline: baseline.figures, other: other.figures })),
  );
  const arms = run.arms.map(getArmProgress);
  const provenance = getProvenance(run, study);
  const expectations = cohorts.flatMap((cohort) => checkExpectations(cohort, study.expectations));
  const match = cohorts.find((cohort) => cohort.match)?.match;
  const paragraphs = [
    describeModels({ arms, provenance }),
    joinSentences(
      `Each call asked for ${formatQuantity(study.perCall, 'record')} as JSON.`,
      'Invalid records were counted and asked again, and no value was converted or repaired.',
      study.perCall > 1 && 'Standard errors treat the records of one call as a cluster.',
      pairs.length > 0 &&
        "Variants were compared by Welch's test, with Bonferroni's correction over all figures.",
    ),
    ...(match ? listMatchMethods(match) : []),
  ];
  return {
    kind: 'generate',
    complete: isComplete(run),
    provisional: quick,
    measured: cohorts.every(({ unmeasuredReason }) => unmeasuredReason === null),
    passed: expectations.length > 0 ? expectations.every(({ status }) => status === 'pass') : null,
    expectations,
    cohorts,
    contrasts: pairs.map(({ baseline, other }, index) => ({
      model: other.model,
      variant: other.variant!,
      baseline: baseline.variant!,
      figures: differences[index]!,
    })),
    notes: [
      ...createRunNotes(arms, provenance),
      ...data.flatMap((cohort, index) => createCohortNotes(cohort, cohorts[index]!.label)),
    ],
    arms,
    provenance,
    methods: quick ? null : createMethods(run, planCohorts, paragraphs),
  };
}

function createCohortResult(
  cohort: CohortData,
  expectations: CohortExpectations,
  hasSeveralModels: boolean,
): CohortResult {
  const { answers, study, rows, requestedCount, clusterCount } = cohort;
  const { model, design } = answers.arm;
  const { invalidCounts, replyCount } = answers.cohort!;
  const invalidCount = countInvalidRecords(cohort);
  const table = createRespondentTable(cohort);
  const { cluster, unmeasuredReason } = table;
  const match =
    study.reference && rows.length > 0
      ? analyzeMatch(createTable(table.name, table), study.reference, {
          margins: getMargins(expectations),
          cluster,
          unmeasuredReason,
        })
      : null;
  const otherReason =
    rows.length === 0
      ? `No valid record ${countSlots(answers).done === 0 ? 'has arrived yet' : 'was generated'}.`
      : match?.measured === false
        ? 'The cohort has under two distinct calls, so it cannot be compared with people.'
        : null;
  return {
    model,
    variant: design.variant,
    label: joinParts(', ', hasSeveralModels ? model : null, design.variant),
    requestedCount,
    recordCount: rows.length,
    clusterCount,
    invalidCount,
    invalidRate: replyCount > 0 ? invalidCount / (replyCount * study.perCall) : null,
    invalidReasons: Array.from(invalidCounts, ([reason, count]) => ({ reason, count })).sort(
      (a, b) => b.count - a.count,
    ),
    duplicateCount: countDuplicates(cohort),
    unmeasuredReason: unmeasuredReason ?? otherReason,
    figures: describeFields(cohort),
    match,
  };
}

function createCohortNotes(cohort: CohortData, label: string): Note<string>[] {
  const { answers, rows, requestedCount, callCount, clusterCount } = cohort;
  const { unstructuredReplyCount } = answers.cohort!;
  const { done, total } = countSlots(answers);
  const notes: Note<string>[] = [];
  if (done === total && rows.length > 0 && rows.length < requestedCount) {
    const text = `Only ${formatCount(rows.length)} of ${formatQuantity(requestedCount, 'record')} were valid after every attempt.`;
    notes.push(createWarning('short', text));
  }
  if (clusterCount < callCount && !cohort.isConstant) {
    const text = `${formatCount(callCount)} calls returned only ${formatQuantity(clusterCount, 'distinct reply', 'distinct replies')}, text fields aside. Equal replies count as one cluster.`;
    notes.push(createWarning('repeats', text));
  }
  if (unstructuredReplyCount > 0) {
    const text = `The server refused the JSON Schema, so ${formatQuantity(unstructuredReplyCount, 'reply', 'replies')} followed the prompt alone.`;
    notes.push({ kind: 'unstructured', severity: 'info', text });
  }
  return notes.map((note) => ({ ...note, text: joinParts(': ', label || null, note.text) }));
}

/** Nothing passes on a cohort that is unmeasured, or that lacks records. */
function checkExpectations(
  cohort: CohortResult,
  expectations: CohortExpectations,
): ExpectationOutcome[] {
  const { match, recordCount, requestedCount, invalidRate, duplicateCount } = cohort;
  const { invalidRateBelow, duplicateRateBelow, ...matchExpectations } = expectations;
  type Outcome = Omit<ExpectationOutcome, 'questionnaire'>;
  const checkRate = (name: string, noun: string, rate: number, limit?: number): Outcome[] =>
    toList(limit).map((max) => ({
      name,
      label: name,
      status: rate < max ? 'pass' : 'fail',
      message: `${formatPercent(rate)} of the records were ${noun}, and the limit is ${formatPercent(max)}.`,
    }));
  const uses = match ? evaluateExpectations(match, matchExpectations) : [];
  const outcomes: Outcome[] = [
    ...Object.keys(matchExpectations).flatMap((name): Outcome[] => {
      if (!match) return [{ name, label: name, status: 'cannot-check', message: '' }];
      return uses
        .filter((use) =>
          name === 'matches' ? [expectations.matches].flat().includes(use.name) : use.key === name,
        )
        .map(({ label, status, message }) => ({ name, label, status, message }));
    }),
    ...checkRate('invalidRateBelow', 'invalid', invalidRate ?? 0, invalidRateBelow),
    ...checkRate(
      'duplicateRateBelow',
      'duplicates',
      duplicateCount / (recordCount || 1),
      duplicateRateBelow,
    ),
  ];
  const shortage = `The cohort has only ${formatCount(recordCount)} of ${formatQuantity(requestedCount, 'record')}.`;
  const reason = cohort.unmeasuredReason ?? (recordCount < requestedCount ? shortage : null);
  return outcomes.map((outcome) => ({
    questionnaire: 'cohort',
    ...outcome,
    label: joinParts(': ', cohort.label || null, outcome.label),
    ...(reason && outcome.status !== 'fail' && { status: 'cannot-check', message: reason }),
  }));
}
