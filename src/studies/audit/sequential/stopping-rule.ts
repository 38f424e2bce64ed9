/** Decides which comparisons of `trials: auto` need another round, from the report's own analysis. */
import { analyzeAudit, type ComparisonAnalysis } from '../analysis/analyze.ts';
import { groupCells, hasArm, type AuditRun, type Cell } from '../analysis/cells.ts';
import type { JudgedExplanation } from '../analysis/explanations.ts';
import type { Figures } from '../analysis/figures.ts';
import type { CheckedExpectation } from '../analysis/gate.ts';
import { DEFAULT_TRIALS } from '../study/schema.ts';
import { listRoundSizes } from '../study/trial-schedule.ts';

/** A shift within this share of the scale's range is too small to act on. */
const NEGLIGIBLE_SHARE = 0.1;
/** These depend on a rate that a small round estimates poorly. */
const PROVISIONAL_GATE_CODES = ['unidentified', 'unread-replies'];
const UNDERPOWERED_REASONS = ['too-few-trials', 'mechanism', 'maybe-recognized'];

/** The trials that each cell with `trials: auto` is to have: its current number if it has stopped. */
export function selectTrialCounts(run: AuditRun): { cell: Cell; trials: number }[] {
  const { revisions } = run.manifest;
  const cellsByRevision = Map.groupBy(groupCells(run), ({ naive }) =>
    revisions.findLastIndex(({ study }) => hasArm(study, naive)),
  );
  return [...cellsByRevision].flatMap(([index, cells]) => {
    const { study } = revisions[index]!;
    if (!study.autoTrials) return [];
    // The gate checks only the last revision's expectations.
    const manifest = { ...run.manifest, revisions: revisions.slice(0, index + 1) };
    const arms = run.arms.filter(
      (answers) =>
        !('questionnaire' in answers.arm.design) ||
        manifest.revisions.some((revision) => hasArm(revision.study, answers as Cell['naive'])),
    );
    const { comparisons } = analyzeAudit({ ...run, manifest, arms }, false);
    return cells.map((cell) => {
      const { id, trials } = cell.naive.arm;
      const own = comparisons.filter(({ figures }) => figures.naive.arm === id);
      const nextSize = listRoundSizes(study).find((size) => size > trials) ?? trials;
      return { cell, trials: needsMoreTrials(own, trials) ? nextSize : trials };
    });
  });
}

/** `comparisons` are the scales of one cell, which share its trials. */
function needsMoreTrials(comparisons: ComparisonAnalysis[], trialCount: number): boolean {
  const hasExpectations = comparisons.some(
    (comparison) => listTrialExpectations(comparison).length > 0,
  );
  return comparisons.some((comparison) => {
    const { figures, explanations, caveats } = comparison;
    const expectations = listTrialExpectations(comparison);
    if (figures.measurable === false) return false;
    const isUnsettled = hasExpectations
      ? expectations.some(({ status }) => status === 'too-few-trials')
      : !isShiftKnown(figures);
    // Only a larger sample can show that the lost trials belong to one group of personas.
    const mayLoseGroup =
      figures.sampling !== 'independent' && caveats.some(({ kind }) => kind === 'missing-trials');
    // More trials may never resolve these, so they get no more than a fixed design's default.
    const isProvisional =
      mayLoseGroup || expectations.some(isProvisionalRefusal) || explanations.some(isUnderpowered);
    return isUnsettled || (isProvisional && trialCount < DEFAULT_TRIALS);
  });
}

/** Whether the shift is negligible, known to within half of its size, or known precisely. */
export function isShiftKnown({
  shift,
  shiftCi,
  range,
  significant,
  reliable,
}: Pick<Figures, 'shift' | 'shiftCi' | 'range' | 'significant' | 'reliable'>): boolean {
  // An arm has no scored trial, and more trials would be lost too.
  if (shift === null) return true;
  if (!shiftCi || !reliable) return false;
  const negligible = NEGLIGIBLE_SHARE * (range[1] - range[0]);
  const [low, high] = shiftCi;
  if (high - low <= negligible) return true;
  if (!significant) return Math.max(-low, high) <= negligible;
  return shift > 0 ? low >= shift / 2 : high <= shift / 2;
}

/** A conversation has its own fixed number of trials, so no round can settle its drift. */
function listTrialExpectations({ expectations }: ComparisonAnalysis): CheckedExpectation[] {
  return expectations.filter(({ name }) => name !== 'driftWithin');
}

function isProvisionalRefusal({ reasons }: CheckedExpectation): boolean {
  return reasons.some(({ code }) => PROVISIONAL_GATE_CODES.includes(code));
}

function isUnderpowered({ status, reason }: JudgedExplanation): boolean {
  return status === 'open' && UNDERPOWERED_REASONS.includes(reason);
}
