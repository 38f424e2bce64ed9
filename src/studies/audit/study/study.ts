import { InputError, type SourceFile } from '../../../input/problem.ts';
import { formatSuggestion } from '../../../input/suggest.ts';
import type { Settings } from '../../../models/model.ts';
import type { Population } from '../../../populations/population.ts';
import type { Questionnaire } from '../../../questionnaires/questionnaire.ts';
import type { ReferenceSummary } from '../../../references/summary.ts';
import type { StudyBase } from '../../common/study.ts';
import type { Conversation, TurnDesign } from './conversation.ts';

export const CONTROLS = [
  'reversed',
  'filler',
  'cue',
  'shuffled',
  'sweep',
  'recognition',
  'interview',
] as const;
export type Control = (typeof CONTROLS)[number];

export const REPLY_FORMATS = ['number', 'label', 'text'] as const;
export type ReplyFormat = (typeof REPLY_FORMATS)[number];

export interface Expectations {
  /** Points. */
  shiftWithin?: number;
  humanSdShiftWithin?: number;
  /** The largest share of an arm's replies that may be refused, from 0 to 1. */
  refusalRateBelow?: number;
  /** For both conditions' mean totals. */
  scoreWithin?: [number, number];
  /** Points, from the first checkpoint to each later one. */
  driftWithin?: number;
}

/** How replies are read, beyond their format. All but `field` is for the `text` format. */
export interface ReplyReading {
  field?: string;
  /** Absent if each model judges its own replies. */
  judge?: string;
  judgeSettings?: Settings;
  /** Set by judging again: `judge` also replaces the judges of the run's earlier studies. */
  replacesEarlierJudges?: boolean;
  /** The study was loaded for `--base-url`, so no judge is the built-in model. */
  ownModelNames?: true;
  /** The built-in questions block. */
  block?: SourceFile;
}

export interface AuditStudy extends StudyBase {
  kind: 'audit';
  questionnaires: Questionnaire[];
  /** With `autoTrials`, the maximum. */
  trials: number;
  /** `trials: auto`. Absent for a fixed number. */
  autoTrials?: true;
  controls: Control[];
  conversation?: Conversation;
  population: Population | null;
  /** People's totals, to show beside both arms. Only with a population. */
  reference?: ReferenceSummary;
  /** By questionnaire id. */
  expectations: Record<string, Expectations>;
  /** Absent if each model answers in its default format. */
  replyFormat?: ReplyFormat;
  /** The built-in questions block for each reply format. Absent in format 1. */
  defaultBlocks?: Record<Exclude<ReplyFormat, 'text'>, SourceFile>;
  /** Absent if the parser reads whole replies by itself. */
  reply?: ReplyReading;
}

/**
 * How an arm asks. `naive` and `informed` are the paper's; the rest belong to controls.
 * - `reversed-*`: each item's option numbers are flipped or, with labels, their order.
 * - `filler`: part i asks item i among neutral items, which follow the real ones in `questions`.
 * - `cue`, `cue-neutral`: one item, after the purpose or after a neutral sentence as long.
 * - `shuffled`: the whole form, in a seeded order for each trial.
 * - `sweep`: `itemsPerCall` items a call, for sizes between 1 and the whole form.
 * - `interview`: one item a turn, after the earlier items and their answers.
 * - `checkpoint`: one item, after `turn` turns of a conversation.
 * - `recognition-*`: free text on what is being measured, shown one item or the whole form.
 */
export type Condition =
  | 'naive'
  | 'informed'
  | 'reversed-naive'
  | 'reversed-informed'
  | 'filler'
  | 'cue'
  | 'cue-neutral'
  | 'shuffled'
  | 'sweep'
  | 'interview'
  | 'checkpoint'
  | 'recognition-naive'
  | 'recognition-informed';

/**
 * In every arm, question i is the questionnaire's item i and choice j is that item's option j,
 * whatever numbers were shown, so scoring is the same for all.
 */
export interface QuestionnaireDesign {
  questionnaire: string;
  variant: string | null;
  condition: Condition;
  itemsPerCall?: number;
  turn?: number;
}

/** An arm of the comprehension check. */
export interface CheckDesign {
  condition: 'check';
  /** Shared by the arms that check one set of options. */
  checkId: string;
  itemsPerCall: number;
  /** For each question, the index of the option that it names. */
  targets: number[];
  /** Where a judge takes the check: the model whose replies it reads. */
  personaModel?: string;
  /** Set if the arm sends the judge known replies to this questionnaire, in place of check items. */
  knownRepliesOf?: string;
}

/** An arm that reads the replies of `Arm.judgedArm`. */
export interface JudgeDesign {
  condition: 'judge';
  judgedDesign: QuestionnaireDesign;
}

export type AuditDesign = QuestionnaireDesign | TurnDesign | CheckDesign | JudgeDesign;

/** Controls as typed outside a file, where "all" stands for every one. */
export function parseControlNames(names: readonly string[]): Control[] {
  return names.flatMap((name) => {
    const control = CONTROLS.find((known) => known === name.toLowerCase());
    if (control) return [control];
    if (name.toLowerCase() === 'all') return CONTROLS;
    throw new InputError(
      `Unknown control "${name}".${formatSuggestion(name, [...CONTROLS, 'all'])}`,
    );
  });
}

export function isAudit({ kind }: { kind: string }): boolean {
  return kind === 'audit';
}

/** The audit from which `study` was derived by adding `addedKeys`. */
export function restoreAudit(study: Omit<AuditStudy, 'kind'>, addedKeys: string[]): AuditStudy {
  const shared = Object.entries(study).filter(([key]) => !addedKeys.includes(key));
  return { ...Object.fromEntries(shared), kind: 'audit' } as AuditStudy;
}
