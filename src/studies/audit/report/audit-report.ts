/** What `--json` prints for an audit, so its names must keep working. An undefined value is null. */
import type { Methods } from '../../../report/document.ts';
import type { NextStep } from '../../../report/next-step.ts';
import { isComplete } from '../../../runs/slots.ts';
import type { KindAnalysis } from '../../common/kind.ts';
import type { ArmProgress, Provenance } from '../../common/provenance.ts';
import { createRunNotes } from '../../common/run-notes.ts';
import { analyzeAudit, type ArmSummary, type ComparisonAnalysis } from '../analysis/analyze.ts';
import { createAuditAnswerTable } from '../analysis/answer-table.ts';
import { createAuditRespondentTables } from '../analysis/respondents.ts';
import type { Breakdown } from '../analysis/breakdowns.ts';
import type { AuditRun } from '../analysis/cells.ts';
import type { SweepPoint } from '../analysis/controls.ts';
import type { DriftContrast } from '../analysis/drift-variants.ts';
import type { DriftPoint } from '../analysis/drift.ts';
import type { Midpoint } from '../analysis/explanations.ts';
import type { Figures } from '../analysis/figures.ts';
import type { ReaderFault } from '../analysis/reader-fault.ts';
import type { Recognition } from '../analysis/recognition.ts';
import { listTranscripts, type Transcript } from '../analysis/transcripts.ts';
import type { Judging } from '../judge/summary.ts';
import { compareWithReference, type ReferenceComparison } from '../reference/analysis.ts';
import { CONTROLS, type AuditStudy } from '../study/study.ts';
import { compareRuns } from './compare-report.ts';
import { createDriftVerdict, describeDriftContrast, type DriftVerdict } from './drift.ts';
import { createExpectationResult, type ExpectationResult } from './expectations.ts';
import {
  createControlResult,
  createExplanation,
  createVariantRanking,
  describeBreakdown,
  describeMidpoint,
  describeRecognition,
  type ControlResult,
  type Explanation,
  type VariantRanking,
} from './explanations.ts';
import { createJudgingNotes } from './judging.ts';
import { createAuditMethods } from './methods.ts';
import { createCaveatNote, createChangeNotes, type AuditNote } from './notes.ts';
import { chooseNextStep } from './next-step.ts';
import { createAuditVerdict, createTrust, rankComparisons, type Trust } from './trust.ts';
import { createComparisonVerdict, type Verdict } from './verdicts.ts';

export interface AuditReport {
  kind: 'audit';
  /** No slot is left to ask, and no round to decide. */
  complete: boolean;
  /**
   * False if a comparison of the file's latest version is not measurable or has no scored trial.
   * The exit status is then 1.
   */
  measured: boolean;
  /** Made in quick mode: fewer resamples, and no explanations, breakdowns, gate or methods. */
  provisional: boolean;
  trust: Trust;
  /** A few sentences on the whole run, which follow `trust.text`. */
  verdict: Verdict;
  /** Null while the run goes on, and if the prompt passes. */
  nextStep: NextStep | null;
  /** On the whole run. Each comparison has its own too. */
  notes: AuditNote[];
  /** 0.05 divided by the number of comparisons. */
  alpha: number;
  /** One for each model, questionnaire, scale and variant. */
  comparisons: Comparison[];
  /** One for each model, questionnaire and scale that has several variants. */
  rankings: VariantRanking[];
  /** Each later variant's drift against the first variant's. */
  driftContrasts: (DriftContrast & { text: string })[];
  /** Empty in a provisional report. */
  transcripts: Transcript[];
  /** Both arms against people. Empty without `reference`, and in a provisional report. */
  references: ReferenceComparison[];
  expectations: ExpectationResult[];
  /** Whether every expectation passed. Null if there are none. */
  passed: boolean | null;
  arms: ArmSummary[];
  /** The arms of the comprehension check. */
  checkArms: ArmProgress[];
  /** The arms of conversations: the persona's turns and a partner's. */
  turnArms: ArmProgress[];
  /** The arms of the judge. Both are empty unless replies are in character. */
  judgeArms: ArmProgress[];
  judging: Judging[];
  provenance: Provenance;
  methods: Methods | null;
}

export interface Comparison extends Figures {
  verdict: Verdict;
  /** Set if `reply.field` or the judge, and not the persona, lost or misread answers. */
  readerFault: ReaderFault | null;
  notes: AuditNote[];
  controls: ControlResult[];
  /** From one item a call to the whole form. Empty without that control. */
  sweep: SweepPoint[];
  /** One for each checkpoint. Empty without a conversation, and `driftVerdict` is then null. */
  drift: DriftPoint[];
  driftVerdict: DriftVerdict | null;
  recognition: (Recognition & { text: string }) | null;
  midpoint: (Midpoint & { text: string }) | null;
  /** Empty if no control was run. */
  explanations: Explanation[];
  /** One for each persona variable that varies. */
  breakdowns: (Breakdown & { text: string })[];
}

export const auditAnalysis: KindAnalysis<AuditStudy> = {
  analyzeRun: createAuditReport,
  createAnswerTable: createAuditAnswerTable,
  createRespondentTables: createAuditRespondentTables,
  compareRuns,
  canAddControls: ({ controls }) => controls.length < CONTROLS.length,
  hasResultToExplain: ({ comparisons }: AuditReport) =>
    comparisons.some(({ significant }) => significant),
};

/** `quick` is for the provisional reports that are made while a run goes on. */
export function createAuditReport(run: AuditRun, { quick = false } = {}): AuditReport {
  const analysis = analyzeAudit(run, quick);
  const { alpha, arms, checkArms, turnArms, judgeArms, judging, provenance } = analysis;
  const allArms = [...arms, ...checkArms, ...turnArms, ...judgeArms];
  const comparisons = analysis.comparisons.map((each) => createComparison(each, alpha));
  const expectations = analysis.comparisons.flatMap((comparison) =>
    comparison.expectations.map((checked) => createExpectationResult(checked, comparison)),
  );
  const notes = [
    // A judge is meant to write nothing but an option.
    ...createRunNotes(allArms, provenance).filter(
      ({ kind }) => kind !== 'constrained' || judging.length === 0,
    ),
    ...createJudgingNotes(judging),
    ...createChangeNotes(analysis.studyChanges),
  ];
  const facts = {
    notes,
    alpha,
    comparisons,
    arms,
    checkArms,
    turnArms,
    judgeArms,
    judging,
    provenance,
  };
  const complete = isComplete(run);
  const passed =
    expectations.length === 0 ? null : expectations.every(({ status }) => status === 'pass');
  const replyField = run.arms.find(({ arm }) => arm.field)?.arm.field;
  const outcome = { ...facts, complete, provisional: quick, expectations, passed, replyField };
  const ranked = rankComparisons(outcome);
  const trust = createTrust(outcome, ranked);
  return {
    kind: 'audit',
    complete,
    measured: analysis.isMeasured,
    provisional: quick,
    trust,
    verdict: createAuditVerdict(outcome, trust, ranked),
    nextStep: chooseNextStep(outcome, trust, ranked),
    ...facts,
    rankings: analysis.rankings.map(createVariantRanking),
    driftContrasts: analysis.driftContrasts.map((each) => ({
      ...each,
      text: describeDriftContrast(each),
    })),
    transcripts: quick ? [] : listTranscripts(run),
    references: quick ? [] : compareWithReference(run),
    expectations,
    passed,
    methods: quick ? null : createAuditMethods(run, analysis.study, facts),
  };
}

function createComparison(analysis: ComparisonAnalysis, alpha: number): Comparison {
  const { figures, readerFault, recognition, midpoint } = analysis;
  return {
    ...figures,
    verdict: createComparisonVerdict(figures, alpha, readerFault),
    readerFault,
    notes: analysis.caveats.map((caveat) => createCaveatNote(caveat, figures)),
    controls: analysis.controls.map((control) => createControlResult(control, figures)),
    sweep: analysis.sweep,
    drift: analysis.drift.points,
    driftVerdict: createDriftVerdict(analysis.drift, figures),
    recognition: recognition && { ...recognition, text: describeRecognition(recognition) },
    midpoint: midpoint && { ...midpoint, text: describeMidpoint(midpoint, figures) },
    explanations: analysis.explanations.map((each) => createExplanation(each, analysis)),
    breakdowns: analysis.breakdowns.map((each) => ({ ...each, text: describeBreakdown(each) })),
  };
}
