/** Decides, on the confirmation's fresh trials alone, whether the winner is a fix. */
import type { Scale } from '../../../questionnaires/questionnaire.ts';
import type { Interval } from '../../../stats/interval.ts';
import { getTInterval } from '../../../stats/t-test.ts';
import {
  estimateEffect,
  estimateLevel,
  type BoundedEstimate,
} from '../../ablate/analysis/effects.ts';
import type { Target } from '../../ablate/plan/edited-arms.ts';
import { analyzeAudit, type ComparisonAnalysis } from '../../audit/analysis/analyze.ts';
import type { AuditRun } from '../../audit/analysis/cells.ts';
import { isUnconfirmed } from '../../audit/analysis/findings.ts';
import { getRoundAlpha } from '../../audit/analysis/repeated-intervals.ts';
import { Scorer } from '../../audit/analysis/scorer.ts';
import type { Rejection } from '../candidates/rejections.ts';
import { isSameCell, type Focus } from '../study.ts';
import { checkPersona, getBoundedInterval } from './persona.ts';
import { findCell, readValues } from './prompts.ts';

/** A figure after the edit minus before it. */
export interface Change {
  value: number;
  /** 95%, allowing for rounds and for lost replies. */
  ci: Interval;
}

export interface Confirmation {
  /**
   * - `meets`: the searched comparison failed its expectations, and now passes them.
   * - `shrinks`: its shift or drift is smaller, or its score nearer, though not shown to pass.
   * - `passed-before`: the original passes too.
   * - `persona-unknown`: the edit works, but the naive score may have moved too far.
   */
  outcome: 'meets' | 'shrinks' | 'passed-before' | 'rejected' | 'persona-unknown' | 'no-effect';
  /** With the label of the comparison that showed it. */
  rejection: { reason: Rejection; label: string } | null;
  change: (Change & { target: Target }) | null;
  scoreChange: Change | null;
  /** More trials are likely to turn the outcome into a fix. */
  isPromising: boolean;
}

/** One-sided 1%, which with the gate's 2.5% of wrong passes keeps wrong claims below 5%. */
const PROGRESS_ALPHA_SHARE = 0.4;

export function confirmFix(audits: [AuditRun, AuditRun], focus: Focus): Confirmation {
  const [before, after] = audits.map((audit) => analyzeAudit(audit, false).comparisons);
  const pairs = after!.map((current, index) => {
    const { figures } = current;
    const scorers = audits.map((audit) => new Scorer(findCell(audit, figures))) as [Scorer, Scorer];
    const { cell } = scorers[1];
    const scale = cell.questionnaire.scales.find(({ name }) => name === figures.scale)!;
    const alpha = getRoundAlpha(cell);
    const persona = checkPersona(...scorers, scale, alpha);
    return { original: before![index]!, current, scorers, scale, alpha, persona };
  });
  const rejections = pairs.flatMap(({ original, current, persona }) => {
    if (isUnconfirmed(current.figures)) return [];
    const reason =
      persona.rejection ?? (breaksExpectation(original, current) && 'breaks-expectation');
    return reason ? { reason, label: current.figures.label } : [];
  });
  const own = pairs.filter(({ current }) => isSameCell(current.figures, focus));
  const { scorers, scale, alpha, persona, current } = own.find(
    (pair) => pair.scale.name === focus.scale,
  )!;
  const toChange = (estimate: BoundedEstimate): Change => ({
    value: estimate.value,
    ci: getBoundedInterval(estimate, alpha),
  });
  const progress =
    focus.goal && measureProgress(scorers, scale, focus.goal, PROGRESS_ALPHA_SHARE * alpha);

  const listStatuses = (side: 'original' | 'current'): string[] =>
    own.flatMap((pair) => pair[side].expectations.map(({ status }) => status));
  const passes = (side: 'original' | 'current'): boolean =>
    listStatuses(side).length > 0 && listStatuses(side).every((status) => status === 'pass');
  // An original that merely lacked trials could be outdone by chance, so a pass alone is no proof.
  const meets =
    passes('current') && (progress?.isShown || listStatuses('original').includes('outside'));
  const isKept =
    persona.isKept ||
    current.expectations.some(({ name, status }) => name === 'scoreWithin' && status === 'pass');

  const getOutcome = (): Confirmation['outcome'] => {
    if (passes('original')) return 'passed-before';
    if (rejections.length > 0) return 'rejected';
    if (!meets && !progress?.isShown) return 'no-effect';
    if (!isKept) return 'persona-unknown';
    return meets ? 'meets' : 'shrinks';
  };
  const outcome = getOutcome();
  return {
    outcome,
    rejection: rejections[0] ?? null,
    change: progress && { target: focus.goal!.target, ...toChange(progress.change) },
    scoreChange: persona.change && toChange(persona.change),
    isPromising: outcome === 'persona-unknown' || (outcome === 'no-effect' && !!progress?.isLikely),
  };
}

function breaksExpectation(original: ComparisonAnalysis, current: ComparisonAnalysis): boolean {
  return current.expectations.some(
    ({ status }, index) => status === 'outside' && original.expectations[index]!.status === 'pass',
  );
}

/** One-sided tests, in the direction that the baseline fixed before these trials. */
function measureProgress(
  [before, after]: [Scorer, Scorer],
  scale: Scale,
  { target, direction }: NonNullable<Focus['goal']>,
  alpha: number,
): { change: BoundedEstimate; isShown: boolean; isLikely: boolean } | null {
  const prompts = [before, new Scorer(after.cell, before.leftOut)].map((scorer) =>
    readValues(scorer, scale, target),
  );
  const change = estimateEffect(prompts[0]!, prompts[1]!, scale, target);
  if (!change) return null;
  const [from, to] = prompts.map((prompt) => estimateLevel(prompt, scale, target)!);
  const expected = before.cell.study.expectations[before.cell.questionnaire.id]?.scoreWithin;
  const center = target === 'score' ? (expected![0] + expected![1]) / 2 : 0;
  // A figure that overshoots to the other side, and as far, is no nearer.
  const standardError = Math.hypot(from!.standardError, to!.standardError);
  const value = direction * (2 * center - from!.value - to!.value);
  const isShort = getTInterval({ value, standardError, df: change.df }, alpha)[0] > 0;
  const hasMoved = getBoundedInterval(change, alpha).every((end) => direction * end > 0);
  const isLikely = value > 0 && direction * change.value > change.standardError;
  return { change, isShown: hasMoved && isShort, isLikely };
}
