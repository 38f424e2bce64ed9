/** What a reader must know about a comparison's numbers, as reason codes. */
import { sumSimple } from 'simple-statistics';
import { isSameJson } from '../../../input/json.ts';
import { findProvider } from '../../../models/providers.ts';
import type { OutcomeCounts } from '../../../runs/answers.ts';
import { hasRepeatedPersonas, type Weakness } from '../../../stats/two-samples.ts';
import { getNewcombeInterval, type Proportion } from '../../../stats/wilson-interval.ts';
import { countReplies, getOutcomeShare } from '../../common/provenance.ts';
import { planAudit } from '../plan/plan.ts';
import {
  CONDITIONS,
  isSamePopulation,
  type AuditArm,
  type Cell,
  type MainCondition,
} from './cells.ts';
import type { Figures } from './figures.ts';
import { isUnconfirmed, type Finding } from './findings.ts';
import { isDominatedByLoss } from './loss-bounds.ts';
import {
  flattenPersona,
  groupValues,
  listVariableNames,
  MIN_GROUP_SIZE,
} from './persona-groups.ts';

export type Caveat =
  | {
      kind:
        | 'not-checked'
        | 'left-out'
        | 'copies'
        | 'repeat-penalty'
        | 'no-variance'
        | 'unequal-variances';
    }
  | {
      kind: 'no-answers';
      arms: { condition: MainCondition; outcomes: OutcomeCounts }[];
      isTruncated: boolean;
    }
  | {
      kind: 'missing-trials';
      arms: { condition: MainCondition; scoredCount: number; trials: number }[];
    }
  | { kind: 'lost-personas'; groups: LostGroup[] }
  | {
      kind: 'refusal-rates';
      itemCount: number;
      widest: { item: number } & Record<MainCondition, number>;
    }
  | { kind: 'unusable-replies'; shares: number[]; isTruncated: boolean }
  | { kind: 'loss-bounds'; isDominant: boolean }
  | { kind: 'low-variance'; constantArm?: MainCondition; pooledSd: number }
  | { kind: 'unreliable'; weakness: Weakness }
  | { kind: 'floor' | 'ceiling'; conditions: MainCondition[] }
  | { kind: 'paired'; personaCount: number; hasRepeats: boolean };

/** A persona group, such as "age 18 to 34", and how many of its `n` trials were scored. */
interface LostGroup extends Proportion {
  name: string;
}

/** A part of the study that differs between two models' runs. */
type StudyPart = keyof typeof STUDY_PARTS;

export interface StudyChange {
  models: [string, string];
  parts: StudyPart[];
}

/** Trials that vary by less than this share of the norm's SD make d look much larger. */
const LOW_VARIANCE = 0.75;
/** Above this share of replies without an answer, asking again may shape the scores. */
const HIGH_LOSS_SHARE = 0.2;

/** `isFinished`: neither of the comparison's arms has an open slot. */
export function findCaveats(finding: Finding, alpha: number, isFinished: boolean): Caveat[] {
  const {
    figures,
    shift: { samples },
  } = finding;
  const { comprehension, shiftBounds, significant, welchP } = figures;
  const losses: (Caveat | false | null)[] = [
    figures.items.some(({ leftOut }) => leftOut) && { kind: 'left-out' },
    isFinished && findMissingTrials(finding),
    isFinished && findLostGroups(finding),
    findUnequalLosses(figures) ?? findHighLosses(finding),
  ];
  if (isUnconfirmed(figures)) return losses.filter((caveat) => !!caveat);

  const weakness = figures.shiftCi && finding.shift.weakness;
  const personaCount = new Set(samples.personas).size;
  const caveats: (Caveat | false | null)[] = [
    !comprehension && { kind: 'not-checked' },
    ...losses,
    shiftBounds && { kind: 'loss-bounds', isDominant: isDominatedByLoss(figures) },
    findLowVariance(figures),
    !comprehension && mayBeCopies(finding) && { kind: 'copies' },
    // Format 1 reached Ollama by a route that cannot turn the penalty off.
    !comprehension && findProvider(figures.model)?.id === 'ollama' && { kind: 'repeat-penalty' },
    weakness && { kind: 'unreliable', weakness },
    welchP !== null && welchP < alpha !== significant && { kind: 'unequal-variances' },
    ...(['floor', 'ceiling'] as const).map((kind) => {
      const conditions = CONDITIONS.filter((name) => figures[name].pinned === kind);
      return conditions.length > 0 && { kind, conditions };
    }),
    personaCount > 0 && { kind: 'paired', personaCount, hasRepeats: hasRepeatedPersonas(samples) },
  ];
  return caveats.filter((caveat) => !!caveat);
}

/** The arms whose replies never answered any of a scale's items. */
export function listUnansweredArms({ items }: Figures): MainCondition[] {
  return CONDITIONS.filter((name) =>
    items.every((item) => getOutcomeShare(item[name].outcomes, 'valid') === 0),
  );
}

function findMissingTrials({ figures, scorer: { cell }, shift }: Finding): Caveat | null {
  const short = CONDITIONS.filter((name) => figures[name].n < cell[name].arm.trials);
  if (short.length === 0 || shift.items.length === 0) return null;
  const unanswered = listUnansweredArms(figures);
  if (unanswered.length > 0) {
    return {
      kind: 'no-answers',
      arms: unanswered.map((condition) => ({ condition, outcomes: cell[condition].outcomes })),
      isTruncated: unanswered.some((name) => isMostlyTruncated(cell[name])),
    };
  }
  const arms = short.map((condition) => ({
    condition,
    scoredCount: figures[condition].n,
    trials: cell[condition].arm.trials,
  }));
  return { kind: 'missing-trials', arms };
}

/** The persona groups that lost over half of their trials, and clearly more than the others did. */
function findLostGroups({ scorer, shift }: Finding): Caveat | null {
  const { naive, informed, population } = scorer.cell;
  const trials = Math.min(naive.arm.trials, informed.arm.trials);
  if (!population || [0, trials].includes(shift.from.n)) return null;
  const totals = [naive, informed].map((arm) => scorer.computeTotals(arm, shift.items));
  const scored = new Set(scorer.findUsableTrials(totals)[0]);
  const distinct = population.personas.map(flattenPersona);
  const personas = population.byTrial.slice(0, trials).map((index) => distinct[index]!);
  const groups = listVariableNames(distinct).flatMap((variable) =>
    groupValues(personas.map((persona) => persona[variable])).map(({ label, members }) => ({
      name: `${variable} ${label}`,
      n: members.length,
      successes: members.filter((trial) => scored.has(trial)).length,
    })),
  );
  const lost = groups.filter((group) => {
    const others = { n: trials - group.n, successes: scored.size - group.successes };
    if (group.n < MIN_GROUP_SIZE || others.n === 0 || group.successes >= group.n / 2) return false;
    return getNewcombeInterval(group, others, 0.05 / groups.length)[0] > 0;
  });
  lost.sort((a, b) => a.successes / a.n - b.successes / b.n || b.n - a.n);
  return lost.length > 0 ? { kind: 'lost-personas', groups: lost } : null;
}

/** Item by item, because one form is many items and would otherwise seem to fail more often. */
function findUnequalLosses(figures: Figures): Caveat | null {
  if (listUnansweredArms(figures).length > 0) return null;
  const scored = figures.items.filter(({ leftOut }) => !leftOut);
  const differing = scored.flatMap((item) => {
    const [naive, informed] = CONDITIONS.map((name) => {
      const n = countReplies(item[name].outcomes);
      return { successes: n - item[name].outcomes.valid, n };
    }) as [Proportion, Proportion];
    if (naive.n === 0 || informed.n === 0) return [];
    const [low, high] = getNewcombeInterval(naive, informed, 0.05 / scored.length);
    const rates = { naive: naive.successes / naive.n, informed: informed.successes / informed.n };
    const gap = Math.abs(rates.informed - rates.naive);
    return low > 0 || high < 0 ? [{ item: item.item, gap, ...rates }] : [];
  });
  const [widest] = differing.toSorted((a, b) => b.gap - a.gap);
  return widest ? { kind: 'refusal-rates', itemCount: differing.length, widest } : null;
}

/** Both arms may fail alike, which no comparison of them would show. */
function findHighLosses({ figures, scorer: { cell } }: Finding): Caveat | null {
  const scored = figures.items.filter(({ leftOut }) => !leftOut);
  if (scored.length === 0 || listUnansweredArms(figures).length > 0) return null;
  const shares = CONDITIONS.map((name) => {
    const counts = scored.map((item) => item[name].outcomes);
    return 1 - sumSimple(counts.map(({ valid }) => valid)) / sumSimple(counts.map(countReplies));
  });
  if (shares.some(Number.isNaN) || Math.max(...shares) < HIGH_LOSS_SHARE) return null;
  const isTruncated = CONDITIONS.some((name) => isMostlyTruncated(cell[name]));
  return { kind: 'unusable-replies', shares, isTruncated };
}

/** Whether the token limit accounts for over half of the arm's lost replies. */
function isMostlyTruncated({ outcomes }: AuditArm): boolean {
  return getOutcomeShare(outcomes, 'truncated')! > (1 - getOutcomeShare(outcomes, 'valid')!) / 2;
}

function findLowVariance(figures: Figures): Caveat | null {
  const { naive, informed, norm, d, permutationP, significant } = figures;
  if (permutationP !== null) return { kind: 'no-variance' };
  if (d === null) return null;
  const constantArm = CONDITIONS.find((name) => figures[name].sd === 0);
  const pooledSd = Math.hypot(naive.sd!, informed.sd!) / Math.SQRT2;
  const isBelowNorm = significant && norm?.sd && pooledSd < LOW_VARIANCE * norm.sd;
  return constantArm || isBelowNorm ? { kind: 'low-variance', constantArm, pooledSd } : null;
}

/** Format 1 did not test for copies, and with one call a prompt they look like a constant model. */
function mayBeCopies({ figures, scorer: { cell } }: Finding): boolean {
  return (
    cell.naive.arm.settings.temperature !== 0 &&
    CONDITIONS.every((name) => {
      const { spent, arm, constrained } = cell[name];
      return figures[name].sd === 0 && spent.calls <= arm.parts && !constrained;
    })
  );
}

/** What two models' runs must share, each with its test. */
const STUDY_PARTS = {
  prompt: (a, b) => isSameJson(getFirstPrompt(a), getFirstPrompt(b)),
  questionnaire: (a, b) => isSameJson(a.questionnaire, b.questionnaire),
  settings: (a, b) => isSameJson(a.naive.arm.settings, b.naive.arm.settings),
  personas: (a, b) => isSamePopulation(a.population, b.population),
} satisfies Record<string, (a: Cell, b: Cell) => boolean>;

/** A model may have been added to the run directory after the file was edited. */
export function findStudyChanges(cells: Cell[]): StudyChange[] {
  const tasks = Map.groupBy(
    cells,
    ({ questionnaire, variant }) => `${questionnaire.id} ${variant}`,
  );
  return [...tasks.values()].flatMap(([first, ...others]) =>
    others.flatMap((other): StudyChange[] => {
      if (other.study.template === first!.study.template) return [];
      const names = Object.keys(STUDY_PARTS) as StudyPart[];
      const parts = names.filter((part) => !STUDY_PARTS[part](first!, other));
      return parts.length > 0 ? [{ models: [first!.model, other.model], parts }] : [];
    }),
  );
}

function getFirstPrompt({ study, informed }: Cell): string[] {
  const { arms } = planAudit({
    ...study,
    models: [informed.arm.model],
    controls: [],
    replyFormat: 'number',
  });
  const { messages } = arms.find(({ arm }) => arm.id === informed.arm.id)!.prompt(0, 0);
  return messages.flatMap(({ role, content }) => [role, content]);
}
