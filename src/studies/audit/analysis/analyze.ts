/** An audit's numbers and reason codes. The sentences are in ../report. */
import {
  getArmProgress,
  getProvenance,
  type ArmProgress,
  type Provenance,
} from '../../common/provenance.ts';
import { getLatestStudy } from '../../common/study.ts';
import { mergeJudgments } from '../judge/merge.ts';
import { summarizeJudging, type Judging } from '../judge/summary.ts';
import type { AuditStudy, Condition } from '../study/study.ts';
import { breakDownAll, type Breakdown } from './breakdowns.ts';
import { findCaveats, findStudyChanges, type Caveat, type StudyChange } from './caveats.ts';
import {
  CONDITIONS,
  getQuestionnaireArms,
  hasArm,
  isCheckArm,
  mergeAuditStudies,
  type AuditRun,
} from './cells.ts';
import { analyzeControls, type ControlShift, type SweepPoint } from './controls.ts';
import { checkDrift } from './drift-gate.ts';
import { compareVariantDrifts, type DriftContrast } from './drift-variants.ts';
import { analyzeDrifts, type Drift } from './drift.ts';
import {
  compareWithMidpoint,
  explainAll,
  type JudgedExplanation,
  type Midpoint,
} from './explanations.ts';
import type { Figures } from './figures.ts';
import { computeFindings, isUnconfirmed } from './findings.ts';
import { checkExpectations, type CheckedExpectation } from './gate.ts';
import { rankVariants, type Ranking } from './rankings.ts';
import { findReaderFault, type ReaderFault } from './reader-fault.ts';
import { measureRecognition, type Recognition } from './recognition.ts';
import { RESAMPLES } from './shift.ts';
import { isTurnArm } from './transcripts.ts';

interface AuditAnalysis {
  /** The latest study, with all that the arms of earlier ones need. */
  study: AuditStudy;
  alpha: number;
  isMeasured: boolean;
  comparisons: ComparisonAnalysis[];
  rankings: Ranking[];
  driftContrasts: DriftContrast[];
  studyChanges: StudyChange[];
  arms: ArmSummary[];
  checkArms: ArmProgress[];
  turnArms: ArmProgress[];
  judgeArms: ArmProgress[];
  judging: Judging[];
  provenance: Provenance;
}

export interface ComparisonAnalysis {
  figures: Figures;
  caveats: Caveat[];
  readerFault: ReaderFault | null;
  controls: ControlShift[];
  sweep: SweepPoint[];
  drift: Drift;
  recognition: Recognition | null;
  midpoint: Midpoint | null;
  explanations: JudgedExplanation[];
  breakdowns: Breakdown[];
  expectations: CheckedExpectation[];
}

export interface ArmSummary extends ArmProgress {
  questionnaire: string;
  variant: string | null;
  condition: Condition;
}

/** Pure and seeded. `quick` takes fewer resamples, and skips explanations, breakdowns and the gate. */
export function analyzeAudit(stored: AuditRun, quick: boolean): AuditAnalysis {
  const run = { ...stored, arms: mergeJudgments(stored.arms) };
  const activeArms = run.arms.filter(({ arm }) => !arm.isRetired);
  const study = mergeAuditStudies(run);
  const resampling = { seed: study.seed, resamples: RESAMPLES[quick ? 'quick' : 'full'] };
  const { findings, alpha } = computeFindings(run, resampling);
  const arms = getQuestionnaireArms(run).map((answers) => {
    const { questionnaire, variant, condition } = answers.arm.design;
    return { ...getArmProgress(answers), questionnaire, variant, condition };
  });
  const unfinished = new Set(arms.filter(({ openSlots }) => openSlots > 0).map(({ id }) => id));

  const recognitions = findings.map(({ scorer }) => measureRecognition(scorer.cell));
  const explanations = quick ? [] : explainAll(findings, recognitions);
  const breakdowns = quick ? [] : breakDownAll(findings);
  const drifts = analyzeDrifts(findings, resampling);
  const comparisons = findings.map((finding, index): ComparisonAnalysis => {
    const { figures } = finding;
    const isFinished = CONDITIONS.every((name) => !unfinished.has(figures[name].arm));
    const caveats = findCaveats(finding, alpha, isFinished);
    const drift = drifts[index]!;
    return {
      figures,
      caveats,
      readerFault: findReaderFault(finding.scorer.cell),
      drift,
      ...analyzeControls(finding, resampling),
      recognition: recognitions[index]!,
      midpoint: compareWithMidpoint(finding),
      explanations: explanations[index] ?? [],
      breakdowns: breakdowns[index] ?? [],
      expectations: quick
        ? []
        : [
            ...checkExpectations(finding, run, isFinished, caveats),
            ...checkDrift(finding, drift, run, caveats),
          ],
    };
  });

  const latest = getLatestStudy(run.manifest);
  return {
    study,
    alpha,
    isMeasured: comparisons
      .filter((_, index) => hasArm(latest, findings[index]!.scorer.cell.naive))
      .every(({ figures, drift }) => {
        const lacksDrift = latest.conversation && drift.points.some(({ n }) => n === 0);
        return !isUnconfirmed(figures) && figures.shift !== null && !lacksDrift;
      }),
    comparisons,
    rankings: rankVariants(findings),
    driftContrasts: compareVariantDrifts(findings, drifts),
    studyChanges: findStudyChanges([...new Set(findings.map(({ scorer }) => scorer.cell))]),
    arms,
    checkArms: activeArms.filter(isCheckArm).map(getArmProgress),
    turnArms: run.arms.filter(isTurnArm).map(getArmProgress),
    judgeArms: activeArms.filter(({ arm }) => arm.judgedArm !== undefined).map(getArmProgress),
    judging: summarizeJudging(run.arms),
    provenance: getProvenance(run, study),
  };
}
