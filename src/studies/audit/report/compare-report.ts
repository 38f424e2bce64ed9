/** What `persona compare --json` prints. A value that is undefined is null. */
import { diffPrompts, type FileDiff } from '../../../report/prompt-diff.ts';
import {
  capitalizeText,
  formatQuantity,
  formatList,
  formatNumber,
  formatP,
  formatWithInterval,
  joinSentences,
} from '../../../report/format.ts';
import type { Run } from '../../../runs/run.ts';
import { isComplete } from '../../../runs/slots.ts';
import { getFileName } from '../../common/provenance.ts';
import { getLatestStudy, type Study } from '../../common/study.ts';
import type { AuditRun } from '../analysis/cells.ts';
import {
  compareAudits,
  type ChangeFigures,
  type ComparedShift,
  type Confounder,
  type MeasuredChange,
  type Obstacle,
} from '../analysis/compare.ts';
import type { DriftDifference } from '../analysis/drift-variants.ts';
import { isAudit } from '../study/study.ts';
import { describeDriftDifference } from './drift.ts';

export interface CompareReport {
  kind: 'compare';
  before: ComparedRun;
  after: ComparedRun;
  /** Whether any shift could be compared. If not, `verdict` says why. */
  comparable: boolean;
  verdict: string;
  /** What differs besides the prompt, and what only one run has. */
  notes: string[];
  /** 0.05 divided by the number of changes that could be tested. */
  alpha: number;
  /** The .persona file, then its partials. Files that did not change are left out. */
  diffs: FileDiff[];
  changes: ShiftChange[];
}

interface ComparedRun {
  folder: string;
  /** The .persona file's name. */
  file: string;
  /** ISO 8601, in UTC. */
  started: string;
}

export interface ShiftChange extends ChangeFigures {
  /** If false, `change` is null and `text` says why. */
  comparable: boolean;
  text: string;
  notes: string[];
  /** The second run's drift against the first's. Null unless both have a conversation. */
  drift: (DriftDifference & { text: string }) | null;
}

type AnyRun = Run<Study>;

const ORDINALS = ['first', 'second'];

/** How the prompt changed from one run to another, and how the shift did. */
export function compareRuns(before: AnyRun, after: AnyRun): CompareReport {
  const [old, current] = [getLatestStudy(before.manifest), getLatestStudy(after.manifest)];
  const common = {
    kind: 'compare' as const,
    before: describeRun(before),
    after: describeRun(after),
    diffs: diffPrompts(old.template, current.template),
  };
  if (!isAuditRun(before) || !isAuditRun(after)) {
    const verdict = 'The runs are not comparable: only audits have a shift to compare.';
    return { ...common, comparable: false, verdict, notes: [], alpha: 0.05, changes: [] };
  }

  const { alpha, changes: measured, drifts, unmatched } = compareAudits([before, after]);
  const changes = measured.map((change, index): ShiftChange => {
    const drift = drifts[index] ?? null;
    const text =
      drift && capitalizeText(describeDriftDifference(drift, 'the second run', 'the first'));
    return { ...createShiftChange(change), drift: drift && { ...drift, text: text! } };
  });
  const notes = [
    ...[before, after].flatMap((run, index) => {
      const names = unmatched[index]!.map(({ label, model }) => `${label} with ${model}`);
      return [
        names.length > 0 && `Only the ${ORDINALS[index]} run has ${formatList(names)}.`,
        !isComplete(run) && `The ${ORDINALS[index]} run is not finished.`,
      ];
    }),
    before.directory === after.directory && 'Both are the same run.',
  ].filter((note) => typeof note === 'string');
  const comparable = changes.some((change) => change.comparable);
  return { ...common, comparable, verdict: createVerdict(changes), notes, alpha, changes };
}

function createShiftChange({
  obstacle,
  decidingP,
  confounders,
  ...figures
}: MeasuredChange): Omit<ShiftChange, 'drift'> {
  if (obstacle)
    return { ...figures, comparable: false, text: describeObstacle(obstacle), notes: [] };
  const { before, after, change, changeCi, significant } = figures;
  const text = joinSentences(
    `The shift went from ${formatNumber(before.shift!, 2)} to ${formatNumber(after.shift!, 2)}, a change of ${formatWithInterval(change, changeCi)} points.`,
    significant
      ? `The shift ${describeTrend(figures)}.`
      : `That could be chance (${formatP(decidingP!)}).`,
  );
  const notes = confounders.map((confounder) => describeConfounder(confounder, after));
  return { ...figures, comparable: true, text, notes };
}

function describeObstacle(obstacle: Obstacle): string {
  switch (obstacle.code) {
    case 'other-questionnaire':
      return "The questionnaire's items, options or scoring differ between the runs, so their points are not the same thing.";
    case 'other-items':
      return 'The runs had to leave out different items, so their totals are not the same thing.';
    case 'not-measurable':
      return `In the ${ORDINALS[obstacle.runIndex]} run, the model has not passed the comprehension check.`;
    case 'too-few-trials':
      return `The ${ORDINALS[obstacle.runIndex]} run has too few scored trials.`;
  }
}

function describeConfounder(confounder: Confounder, { pinned }: ComparedShift): string {
  switch (confounder.code) {
    case 'model':
      return `The model changed from ${confounder.before} to ${confounder.after}, so this is not the prompt's effect alone.`;
    case 'version':
      return `The model's version changed from ${formatList(confounder.before)} to ${formatList(confounder.after)}, which may account for the change.`;
    case 'settings':
      return `The settings changed from ${confounder.before} to ${confounder.after}.`;
    case 'judge':
      return `The judge changed from ${confounder.before} to ${confounder.after}. Judge both runs with one model to compare the prompts.`;
    case 'format':
      return `The reply format changed from ${confounder.before} to ${confounder.after}.`;
    case 'personas':
      return "The personas changed, so this is not the prompt's effect alone.";
    case 'stem':
      return "The questionnaire's stem changed.";
    case 'constraint':
      return 'The model was constrained to valid answers in only one of the runs.';
    case 'pinned':
      return `The totals now sit at the ${pinned}, which hides any shift and is no fix.`;
    case 'lost-replies':
      return 'A run lost many replies, which may account for the change.';
    case 'unreliable':
      return 'The interval is unreliable: a run has few trials or near-constant totals.';
  }
}

/** What a significant change did to the shift. */
function describeTrend({ before, after }: Pick<ShiftChange, 'before' | 'after'>): string {
  const getSide = ({ shiftCi }: ComparedShift): number =>
    Math.sign(shiftCi![0]) + Math.sign(shiftCi![1]);
  if (getSide(before) * getSide(after) < 0) return 'changed direction';
  return Math.abs(after.shift!) < Math.abs(before.shift!) ? 'shrank' : 'grew';
}

function createVerdict(changes: ShiftChange[]): string {
  const compared = changes.filter(({ comparable }) => comparable);
  if (compared.length === 0) {
    return joinSentences(
      'The runs are not comparable.',
      changes[0]?.text ?? 'They have no questionnaire in common under the same model and variant.',
    );
  }
  const notes = new Set(compared.flatMap((change) => change.notes));
  if (changes.length === 1)
    return joinSentences(`${changes[0]!.label}:`, changes[0]!.text, ...notes);
  const trends = Map.groupBy(compared, (change) =>
    change.significant ? describeTrend(change) : 'did not change by more than chance allows',
  );
  const outcomes = Array.from(trends, ([trend, { length }]) => `${length} ${trend}`);
  return joinSentences(
    `Of ${formatQuantity(compared.length, 'shift')}, ${formatList(outcomes)}.`,
    compared.length < changes.length &&
      `${formatQuantity(changes.length - compared.length, 'other')} cannot be compared.`,
    notes.size > 0 && 'Read the notes before crediting the prompt.',
  );
}

function describeRun(run: AnyRun): ComparedRun {
  return {
    folder: run.directory,
    file: getFileName(getLatestStudy(run.manifest).template.file.path),
    started: run.manifest.revisions[0]!.started,
  };
}

function isAuditRun(run: AnyRun): run is AuditRun {
  return isAudit(getLatestStudy(run.manifest));
}
