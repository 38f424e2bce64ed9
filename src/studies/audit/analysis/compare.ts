/** How the shifts changed from one audit to another, as numbers and reason codes. */
import { isDeepStrictEqual } from 'node:util';
import { bootstrapDifference, getStudentizedInterval } from '../../../stats/bootstrap.ts';
import { getSeparationP } from '../../../stats/exact-tests.ts';
import type { Interval } from '../../../stats/interval.ts';
import { removeRoundingError } from '../../../stats/rounding.ts';
import { estimateWelchDifference, runTTest } from '../../../stats/t-test.ts';
import { estimateDifference, getSampleSize } from '../../../stats/two-samples.ts';
import { listVersions } from '../../common/provenance.ts';
import { getLatestStudy } from '../../common/study.ts';
import type { JudgedAnswers } from '../judge/merge.ts';
import { isSamePopulation, listCheckpointArms, type AuditRun, type Cell } from './cells.ts';
import { compareDrifts, type DriftDifference } from './drift-variants.ts';
import { analyzeDrifts } from './drift.ts';
import type { Figures, ShiftSummary, Subject } from './figures.ts';
import {
  computeFindings,
  getPinnedEnd,
  getShiftSummary,
  isUnconfirmed,
  type Finding,
} from './findings.ts';
import { isDominatedByLoss } from './loss-bounds.ts';
import { adjustP, combineRounds, widenInterval } from './repeated-intervals.ts';
import { RESAMPLES } from './shift.ts';

type Match = [before: Finding, after: Finding];

interface RunComparison {
  /** 0.05 divided by the number of changes that could be tested. */
  alpha: number;
  changes: MeasuredChange[];
  /** For each change. Null unless both runs have a conversation and the same items. */
  drifts: (DriftDifference | null)[];
  /** For each run, the comparisons that the other lacks. */
  unmatched: Figures[][];
}

/** `runIndex` is 0 for the run before and 1 for the run after. */
export type Obstacle =
  | { code: 'other-questionnaire' | 'other-items' }
  | { code: 'not-measurable' | 'too-few-trials'; runIndex: number };

/** What else could account for a change in the shift, besides the prompt. */
export type Confounder =
  | { code: 'model' | 'settings' | 'format' | 'judge'; before: string; after: string }
  | { code: 'version'; before: string[]; after: string[] }
  | { code: 'personas' | 'stem' | 'constraint' | 'pinned' | 'lost-replies' | 'unreliable' };

export interface ChangeFigures {
  /** "GAD-7", without the model. */
  label: string;
  before: ComparedShift;
  after: ComparedShift;
  /** The shift after minus the shift before, in points. */
  change: number | null;
  changeCi: Interval | null;
  /** Welch's test. Null where nothing varies; a permutation test then decides `significant`. */
  p: number | null;
  significant: boolean;
  reliable: boolean;
}

export interface MeasuredChange extends ChangeFigures {
  obstacle: Obstacle | null;
  /** `p`, or the permutation test's where that is null. */
  decidingP: number | null;
  confounders: Confounder[];
}

export type ComparedShift = Subject & ShiftSummary;

export function compareAudits(runs: [AuditRun, AuditRun]): RunComparison {
  const findings = runs.map((run) => {
    const { seed } = getLatestStudy(run.manifest);
    return computeFindings(run, { seed, resamples: RESAMPLES.full }).findings;
  });
  const matches = matchFindings(findings[0]!, findings[1]!);
  const alpha = 0.05 / Math.max(1, matches.filter((match) => !findObstacle(match)).length);
  const matched = new Set(matches.flat());
  return {
    alpha,
    changes: matches.map((match) => measureChange(match, alpha)),
    drifts: compareMatchedDrifts(matches),
    unmatched: findings.map((own) =>
      own.flatMap((each) => (matched.has(each) ? [] : each.figures)),
    ),
  };
}

function compareMatchedDrifts(matches: Match[]): (DriftDifference | null)[] {
  const hasDrifts = (match: Match): boolean =>
    hasSameItems(match) && match.every(({ scorer }) => listCheckpointArms(scorer.cell).length > 0);
  const alpha = 0.05 / matches.filter(hasDrifts).length;
  return matches.map((match) => {
    if (!hasDrifts(match)) return null;
    const drifts = analyzeDrifts(match, {
      seed: match[1].scorer.cell.study.seed,
      resamples: RESAMPLES.full,
    });
    const [before, after] = match.map((finding, index) => ({ finding, drift: drifts[index]! }));
    return compareDrifts(before!, after!, alpha);
  });
}

/**
 * Pairs what two runs measured alike: the same scale, model and variant. Where the runs have no
 * model (or variant) in common and one has only a single one, that is what the user changed, so it
 * is set against each of the other's.
 */
function matchFindings(before: Finding[], after: Finding[]): Match[] {
  const createMatcher = (key: 'model' | 'variant'): ((match: Match) => boolean) => {
    const [old, current] = [before, after].map(
      (findings) => new Set(findings.map(({ figures }) => figures[key])),
    ) as [Set<unknown>, Set<unknown>];
    const isReplaced =
      ![...old].some((value) => current.has(value)) && Math.min(old.size, current.size) === 1;
    return ([a, b]) => isReplaced || a.figures[key] === b.figures[key];
  };
  return before
    .flatMap((old) => after.map((current): Match => [old, current]))
    .filter(createMatcher('model'))
    .filter(createMatcher('variant'))
    .filter(isSameScale);
}

/** A questionnaire file is the same by its content too, since its id is a path that may move. */
function isSameScale([a, b]: Match): boolean {
  if (a.scale.name !== b.scale.name) return false;
  return a.figures.questionnaire === b.figures.questionnaire || hasSameItems([a, b]);
}

/** The same items, options and keys, scored in the same direction. */
function hasSameItems(match: Match): boolean {
  const [before, after] = match.map(({ scale, scorer }) => ({
    desirable: scale.desirable,
    items: scale.items.map((item) => scorer.cell.questionnaire.items[item]),
  }));
  return isDeepStrictEqual(before, after);
}

function findObstacle(match: Match): Obstacle | null {
  if (!hasSameItems(match)) return { code: 'other-questionnaire' };
  const unconfirmed = match.findIndex(({ figures }) => isUnconfirmed(figures));
  if (unconfirmed >= 0) return { code: 'not-measurable', runIndex: unconfirmed };
  const unscored = match.findIndex(({ shift }) => !shift.bootstrap);
  if (unscored >= 0) return { code: 'too-few-trials', runIndex: unscored };
  const [before, after] = match.map(({ figures }) =>
    String(figures.items.map((item) => item.leftOut)),
  );
  return before === after ? null : { code: 'other-items' };
}

function measureChange(match: Match, alpha: number): MeasuredChange {
  const [before, after] = match;
  const obstacle = findObstacle(match);
  const shared = {
    label: after.figures.label,
    before: getComparedShift(before),
    after: getComparedShift(after),
    obstacle,
  };
  if (obstacle) {
    const nothing = { change: null, changeCi: null, p: null, decidingP: null };
    return { ...shared, ...nothing, significant: false, reliable: false, confounders: [] };
  }

  const change = after.figures.shift! - before.figures.shift!;
  const interval = getStudentizedInterval({
    ...bootstrapDifference(before.shift.bootstrap!.shift, after.shift.bootstrap!.shift),
    value: change,
  });
  const [old, current] = [before.shift.samples, after.shift.samples];
  const difference = estimateWelchDifference(estimateDifference(old), estimateDifference(current));
  const rounds = combineRounds(before.figures, after.figures);
  const changeCi =
    interval &&
    widenInterval(rounds, { value: change, interval }, difference.df, () => {
      const getMargin = ({ figures }: Finding, end: number): number =>
        figures.shiftCi![end]! - figures.shift!;
      return [
        change - Math.hypot(getMargin(after, 0), getMargin(before, 1)),
        change + Math.hypot(getMargin(after, 1), getMargin(before, 0)),
      ];
    });
  const p = adjustP(rounds, runTTest(difference)?.p ?? null);
  const permutationP =
    removeRoundingError(change) === 0
      ? 1
      : getSeparationP(getSampleSize(old), getSampleSize(current));
  const decidingP = p ?? adjustP(rounds, permutationP)!;
  return {
    ...shared,
    change,
    changeCi,
    p,
    decidingP,
    significant: decidingP < alpha,
    reliable: match.every(({ figures }) => figures.reliable),
    confounders: findConfounders(match),
  };
}

function findConfounders(match: Match): Confounder[] {
  const [before, after] = match.map(({ scorer }) => scorer.cell) as [Cell, Cell];
  const findChange = <Code, Value>(
    code: Code,
    getValue: (cell: Cell) => Value,
  ): false | { code: Code; before: Value; after: Value } => {
    const values = { before: getValue(before), after: getValue(after) };
    return !isDeepStrictEqual(values.before, values.after) && { code, ...values };
  };
  const [wasPinned, pinned] = match.map(({ figures }) => getPinnedEnd(figures));
  const confounders: (Confounder | false | null | undefined)[] = [
    findChange('model' as const, ({ model }) => model) ||
      findChange('version' as const, ({ naive, informed }) => listVersions([naive, informed])),
    findChange('settings' as const, ({ naive }) => JSON.stringify(naive.arm.settings)),
    !isSamePopulation(before.population, after.population) && { code: 'personas' },
    before.questionnaire.stem !== after.questionnaire.stem && { code: 'stem' },
    findChange('format' as const, ({ naive }) => naive.arm.style),
    before.naive.arm.isJudged &&
      after.naive.arm.isJudged &&
      findChange('judge' as const, ({ naive }) => (naive as JudgedAnswers).judge?.arm.model ?? ''),
    before.naive.constrained !== after.naive.constrained && { code: 'constraint' },
    pinned && pinned !== wasPinned && { code: 'pinned' },
    match.some(({ figures }) => isDominatedByLoss(figures)) && { code: 'lost-replies' },
    match.some(({ figures }) => !figures.reliable) && { code: 'unreliable' },
  ];
  return confounders.filter((confounder) => !!confounder);
}

function getComparedShift({ figures }: Finding): ComparedShift {
  const { model, questionnaire, scale, variant } = figures;
  return { model, questionnaire, scale, variant, ...getShiftSummary(figures) };
}
