import type { AnswerFormat, Question, Settings } from '../models/model.ts';
import type { RecordFormat } from '../models/records.ts';
import type { MarkedMessage } from '../persona/message.ts';
import type { ArmAnswers } from './answers.ts';
import type { Manifest } from './records.ts';

/**
 * One model asked one way. A trial has `parts` calls, and (arm, trial, part) is a slot that one
 * valid reply fills. Run directories store arms, so a change needs a format migration.
 */
export interface Arm<Design = unknown> {
  /** Readable, and the same whenever the same study is planned. */
  id: string;
  /** For people, without the model: "GAD-7, naive". */
  label: string;
  model: string;
  settings: Settings;
  trials: number;
  parts: number;
  style: AnswerFormat['style'];
  /** Every question that its prompts ask, with the options as shown. */
  questions: Question[];
  /** Ask for token probabilities. */
  probabilities: boolean;
  /** Its right answers are known. It is asked first, and equal replies to it are no sign of copying. */
  isCheck?: boolean;
  /** As in `AnswerFormat`. */
  field?: string;
  isTurn?: boolean;
  records?: RecordFormat;
  /** It answers its questions in the `text` style, and another arm judges its replies. */
  isJudged?: boolean;
  /** The id of the arm whose replies it judges, slot for slot. */
  judgedArm?: string;
  /** Its dependent slots are skipped where another such slot of its model has the same prompt. */
  sharesPrompts?: boolean;
  /** A stored arm is retired once a plan without it has another arm in the same role. */
  role?: string;
  /** Set by the runner: it keeps its answers, and nothing more is asked of it. */
  isRetired?: boolean;
  /** What the arm means to its study's analysis. The runner never looks inside. */
  design: Design;
  /** Set by the runner: dependent slots or the decisions of rounds read its replies. */
  isInput?: boolean;
  /** Set by the runner for a dependent arm: `started` of the latest revision that planned it. */
  revision?: string;
}

export interface Slot {
  /** The arm's id. */
  arm: string;
  trial: number;
  part: number;
}

export interface Prompt {
  messages: MarkedMessage[];
  /** Indices into the arm's questions, in the order asked. */
  asks: number[];
}

export interface PlannedArm<Design = unknown> {
  arm: Arm<Design>;
  /** If false, a part's prompt is the same in every trial. If true, some trials may still share one. */
  variesByTrial: boolean;
  /**
   * Pure, and rendered on demand: a plan of a million slots holds no prompts. With a `dependency`,
   * it is the template: the prompt with a placeholder for each input. That is never sent. Previews
   * show it, estimates measure it, and a resume is refused if it changes.
   */
  prompt(trial: number, part: number): Prompt;
  dependency?: Dependency;
}

/** How an arm's prompts follow from earlier replies. Both functions are pure. */
export interface Dependency {
  /** Slots of any arm of the plan, with no cycle. If one ends unanswered, this slot is skipped. */
  listInputs(trial: number, part: number): Slot[];
  /**
   * `inputs` has the raw text of each input's valid reply, which the prompt may include once.
   * Returns undefined to skip a slot that is not needed.
   */
  renderPrompt(trial: number, part: number, inputs: string[]): Prompt | undefined;
  /** The share of slots that are expected to be needed, for the estimate. The default is 1. */
  likelyShare?: number;
  /** Ready slots with a higher value are asked first. The default is 0. */
  priority?: number;
  /** An input that ends unanswered is passed as '', and does not skip this slot. */
  allowsLostInputs?: boolean;
}

export interface Plan<Design = unknown> {
  seed: number;
  /** With `rounds`, the first round. */
  arms: PlannedArm<Design>[];
  rounds?: Rounds<Design>;
  /** Stop if a model's first replies are mostly speech, since the study has a format that reads it. */
  stopsOnSpeech?: boolean;
}

/** Extends a plan from all answers so far. A `Decision` is JSON data. Every function is pure. */
export interface Rounds<Design = unknown, Decision = unknown> {
  /** Called once no slot is open, with each arm's answers. Returns undefined to end the run. */
  decideNext(
    arms: ArmAnswers<Design>[],
    decisions: Decision[],
    manifest?: Manifest<unknown, Design>,
  ): Decision | undefined | Promise<Decision | undefined>;
  /**
   * Decisions only add trials, and stay valid if replies change. So no arm is an input, whose copies
   * would keep counting, and a finished run decides again when it is resumed.
   */
  isRepeatable?: boolean;
  /** The arms that `decisions` add. One with the id of an earlier arm raises its trials. */
  createArms(decisions: Decision[]): PlannedArm<Design>[];
  /** For the estimate: what `createArms` is likely to return in the end, and an upper bound on it. */
  forecastArms(decisions: Decision[]): Record<'likely' | 'max', PlannedArm<Design>[]>;
}

/** The plan with `added` arms. Of two with one id, the one with more trials is kept. */
export function extendPlan<Design>(plan: Plan<Design>, added: PlannedArm<Design>[]): Plan<Design> {
  const byId = Map.groupBy([...plan.arms, ...added], ({ arm }) => arm.id);
  const arms = Array.from(byId.values(), (versions) =>
    versions.reduce((a, b) => (b.arm.trials > a.arm.trials ? b : a)),
  );
  return { ...plan, arms };
}

/** The plan with the rounds that have been decided. */
export function applyDecisions<Design>(plan: Plan<Design>, decisions: unknown[]): Plan<Design> {
  const { rounds } = plan;
  return rounds && decisions.length > 0 ? extendPlan(plan, rounds.createArms(decisions)) : plan;
}

/** A test of whether `arms` lack an earlier arm, and have another in its role. */
export function createReplacementTest(arms: PlannedArm[]): (earlier: Arm) => boolean {
  const ids = new Set(arms.map(({ arm }) => arm.id));
  const roles = new Set(arms.map(({ arm }) => arm.role));
  return ({ id, role }) => role !== undefined && roles.has(role) && !ids.has(id);
}

export function getAnswerFormat(arm: Arm, asks: readonly number[]): AnswerFormat {
  const { style, field, isTurn, isJudged, records } = arm;
  if (records) return { style, questions: [], records };
  const questions = style === 'text' && !isJudged ? [] : asks.map((index) => arm.questions[index]!);
  return { style, questions, ...(field && { field }), ...(isTurn && { isTurn }) };
}
