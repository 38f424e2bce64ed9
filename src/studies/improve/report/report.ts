/** What `--json` prints for a search for a fix, so its names must keep working. An undefined value is null. */
import type { Methods } from '../../../report/document.ts';
import { formatPercent, formatQuantity, joinSentences } from '../../../report/format.ts';
import type { FileDiff } from '../../../report/prompt-diff.ts';
import { applyDecisions, type Plan } from '../../../runs/plan.ts';
import { isComplete } from '../../../runs/slots.ts';
import type { TextEdit } from '../../ablate/prompt/edits.ts';
import { createAuditReport, type Comparison } from '../../audit/report/audit-report.ts';
import type { ExpectationResult } from '../../audit/report/expectations.ts';
import { mergeJudgments } from '../../audit/judge/merge.ts';
import { summarizeJudging } from '../../audit/judge/summary.ts';
import { createJudgingNotes } from '../../audit/report/judging.ts';
import type { KindAnalysis } from '../../common/kind.ts';
import {
  countAskedSlots,
  getArmProgress,
  getProvenance,
  type ArmProgress,
  type Provenance,
} from '../../common/provenance.ts';
import {
  createMethods,
  createRunNotes,
  describeModels,
  type Note,
} from '../../common/run-notes.ts';
import { createAnswerTable } from '../analysis/answer-table.ts';
import { confirmFix, type Confirmation } from '../analysis/confirm.ts';
import { hasExpectations } from '../analysis/criteria.ts';
import { SCORE_TOLERANCE } from '../analysis/persona.ts';
import { getDecisions, PromptAudits, type ImprovementRun } from '../analysis/prompts.ts';
import type { Candidate } from '../candidates/candidate.ts';
import { MAX_REMOVAL_COUNT } from '../candidates/initial.ts';
import { diffEditedFiles, formatPatch, listEditedFiles } from '../fix.ts';
import { planImprovement } from '../plan.ts';
import {
  isSameCell,
  listCandidates,
  type ImprovementDecision,
  type ImprovementStudy,
} from '../study.ts';
import { createVerdict, type ImprovementVerdict } from './verdict.ts';

/** It has no figure, since the race's estimates are biased by its selection. */
export interface CandidateResult extends Omit<Candidate, 'edits'> {
  /** In the race. */
  trials: number;
  isWinner: boolean;
}

export interface ComparisonPair {
  /** The search neither raced on this questionnaire nor showed it to the writer. */
  heldOut: boolean;
  before: Comparison;
  /** Null if no candidate was tested. */
  after: Comparison | null;
}

export interface ImprovementReport extends Pick<Confirmation, 'change' | 'scoreChange'> {
  kind: 'improve';
  /** No slot is left to ask, and no round to decide. */
  complete: boolean;
  /** False if a model failed the comprehension check or gave too few answers. The exit status is then 1. */
  measured: boolean;
  provisional: boolean;
  verdict: ImprovementVerdict;
  notes: Note<string>[];
  /** Fresh trials confirmed the winner as a fix. */
  improved: boolean;
  /** Unified. Null unless `improved`. */
  diff: string | null;
  /** The winner's lines, whether or not it was confirmed. */
  diffs: FileDiff[];
  /** The fix, with the paths and offsets of the stored study. Empty unless `improved`. */
  edits: TextEdit[];
  /** The comparison that was searched, with the original and with the winner. */
  before: Comparison | null;
  after: Comparison | null;
  comparisons: ComparisonPair[];
  /** The gate's results for the fix or, with none, for the original. */
  expectations: ExpectationResult[];
  /** Whether they all passed. Null if the file has no `expect`. */
  passed: boolean | null;
  writer: string;
  /** With those that were rejected. */
  candidateCount: number;
  candidates: CandidateResult[];
  /** The slots that were asked, the comprehension check's and the writer's included. */
  answerCount: number;
  arms: ArmProgress[];
  provenance: Provenance;
  methods: Methods | null;
}

export const improvementAnalysis: KindAnalysis<ImprovementStudy> = {
  analyzeRun: createImprovementReport,
  createAnswerTable,
};

export function createImprovementReport(
  run: ImprovementRun,
  { quick = false } = {},
): ImprovementReport {
  const audits = new PromptAudits(run);
  const { study } = audits;
  const decisions = getDecisions(run);
  const candidates = listCandidates(study, decisions);
  const last = decisions.at(-1);
  const complete = isComplete(run);
  const final = complete && last?.stage === 'confirm' ? last : undefined;
  const winner = candidates[final?.winner ?? -1];
  const pair = winner && audits.getConfirmation(winner.edits);
  const confirmation = pair ? confirmFix(pair, final!.focus) : null;
  const improved = confirmation?.outcome === 'meets' || confirmation?.outcome === 'shrinks';
  // A baseline that started no search has selected nothing, so its figures can be reported.
  const reported = pair ?? (complete && !final ? [audits.getBaseline()] : []);
  const [original, edited] = reported.map((audit) => createAuditReport(audit));
  const comparisons = (original?.comparisons ?? []).map((before, index) => ({
    heldOut: !!final && before.questionnaire !== final.focus.questionnaire,
    before,
    after: edited?.comparisons[index] ?? null,
  }));
  const searched = comparisons.find(
    ({ before }) =>
      !final || (isSameCell(before, final.focus) && before.scale === final.focus.scale),
  );
  const gated = improved ? edited : original;
  const files = listEditedFiles(study.template, winner?.edits ?? []);
  const races = decisions.filter((decision) => decision.stage === 'race');
  const arms = run.arms.filter(({ arm }) => arm.trials > 0).map(getArmProgress);
  const provenance = getProvenance(run, study);
  const isJudgeUnusable = original?.judging.some(({ knownReplies }) =>
    knownReplies.some(({ passed }) => passed === false),
  );
  const facts = {
    complete,
    measured: (gated?.measured ?? complete) && (!!confirmation || !isJudgeUnusable),
    improved,
    diff: improved ? formatPatch(files) : null,
    diffs: diffEditedFiles(study.template, files),
    edits: improved ? winner!.edits : [],
    before: searched?.before ?? null,
    after: searched?.after ?? null,
    change: confirmation?.change ?? null,
    scoreChange: confirmation?.scoreChange ?? null,
    comparisons,
    expectations: gated?.expectations ?? [],
    passed: hasExpectations(study) ? (gated?.passed ?? false) : null,
    writer: study.writer,
    candidateCount: candidates.length,
    candidates: candidates.map((candidate, index) => {
      const { source, description, size } = candidate;
      const isWinner = candidate === winner;
      const rejection = isWinner ? (confirmation!.rejection?.reason ?? null) : candidate.rejection;
      const trials = races.findLast(({ entrants }) => entrants.includes(index))?.trials ?? 0;
      return { source, description, size, rejection, trials, isWinner };
    }),
  };
  return {
    kind: 'improve',
    provisional: quick,
    verdict: createVerdict({ ...facts, confirmation, originalVerdict: original?.verdict ?? null }),
    notes: [
      ...createRunNotes(arms, provenance),
      ...createJudgingNotes(summarizeJudging(mergeJudgments(run.arms))),
      ...createSearchNotes(study, decisions),
    ],
    ...facts,
    answerCount: countAskedSlots(run),
    arms,
    provenance,
    methods: quick
      ? null
      : createMethods(run, (own) => planShownArms(own, decisions), [
          describeMethod(candidates.length, races.length),
          describeModels({ arms, provenance }),
        ]),
  };
}

/** With the writer's prompt as it was sent, and without the race's dozens of prompts. */
function planShownArms(study: ImprovementStudy, decisions: ImprovementDecision[]): Plan {
  const { seed, arms } = applyDecisions(planImprovement(study), decisions);
  return {
    seed,
    arms: arms.filter(({ arm }) => arm.trials > 0 && !arm.id.startsWith('Candidate')),
  };
}

function createSearchNotes(
  study: ImprovementStudy,
  decisions: ImprovementDecision[],
): Note<string>[] {
  const hasRemovals = study.candidates.some(({ source }) => source !== 'mitigation');
  const hasNoRewrites = decisions.some((each) => 'rewrites' in each && each.rewrites!.length === 0);
  const texts = {
    'no-removals':
      !hasRemovals &&
      `No removal was tried: with over ${MAX_REMOVAL_COUNT} segments, only the causes that an ablation has found are.`,
    'no-rewrites': hasNoRewrites && `The writer, ${study.writer}, gave no new rewrite.`,
  };
  return Object.entries(texts).flatMap(([kind, text]) =>
    text ? { kind, severity: 'info' as const, text } : [],
  );
}

function describeMethod(candidateCount: number, roundCount: number): string {
  return joinSentences(
    `Of ${formatQuantity(candidateCount, 'candidate edit')} (removals, known mitigations and a model's rewrites), those that kept the persona were raced by successive halving in ${formatQuantity(roundCount, 'round')},`,
    'on the comparison that a baseline showed to be farthest from its goal. Among equally good edits the smallest was preferred.',
    'The winner and the original were then audited on fresh trials, and only these give the reported estimates and 95% intervals.',
    `A fix had to pass a gate that the original failed, or to move the failing figure by a one-sided t-test at 1%, and to keep the naive score within its expected range or within ${formatPercent(SCORE_TOLERANCE)} of the scale.`,
  );
}
