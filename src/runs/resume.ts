import QuickLRU from 'quick-lru';
import { isSameJson } from '../input/json.ts';
import { VERSION } from '../input/version.ts';
import { InputError } from '../input/problem.ts';
import { isRunDirectory, readManifest } from './directory.ts';
import { hashPrompt, type JournalCursor } from './journal.ts';
import { createReplacementTest, type Arm, type Plan, type PlannedArm } from './plan.ts';
import { RUN_FORMAT, type CallRecord, type Manifest } from './records.ts';
import { replayJournal, type RunState } from './run-state.ts';
import type { PendingBatch } from './pending-batches.ts';

/** A prompt that was sent for some slots of an arm. */
export interface CallTarget extends Pick<
  CallRecord,
  'arm' | 'part' | 'prompt' | 'template' | 'asks' | 'isProbe'
> {
  trials: number[];
}

export interface Resumed<Study, Design> {
  /** With the manifest as it is to be written. */
  state: RunState<Study, Design>;
  end: JournalCursor;
  /** The ids of recent prompts that the journal holds. A forgotten one is only written again. */
  journaledPrompts: Map<string, true>;
  /** The `batchCall` of each journaled call of a batch that is still pending. */
  collectedBatchCalls: Set<string>;
}

export interface ResumeOptions<Study, Design> {
  directory: string;
  /** With the arms that `decisions` add. */
  plan: Plan<Design>;
  decisions: unknown[];
  study: Study;
  /** By model, as in `CallRecord.server`. */
  servers: Map<string, string>;
  acceptServerChange?: boolean;
}

/** The run's answers came from another server than the one that is configured now. */
export class ServerChangeError extends InputError {
  constructor(model: string, directory: string) {
    const message = `This run has answers for "${model}" from a server at another address, and two servers must not be pooled. Use the original address or a new directory, or confirm that it is the same server at a new address.`;
    super(message, { file: directory });
  }
}

/** With a persona for each trial, all of a large run's ids would take most of its memory. */
const MAX_CACHED_PROMPT_IDS = 25_000;

const IMMUTABLE_FIELDS: [keyof Arm, string][] = [
  ['model', 'model'],
  ['settings', 'settings'],
  ['questions', 'questions or options'],
  ['parts', 'number of calls in a trial'],
  ['style', 'way of answering'],
  ['field', 'reply field'],
  ['records', 'fields or perCall'],
  ['probabilities', 'way of answering'],
  ['design', 'design'],
];

/**
 * The directory's run, extended by the plan. It writes nothing. Rejects with an InputError if the plan
 * would change an arm that has been asked anything, in the journal or in `pendingBatches`.
 */
export async function resumeRun<Study, Design>(
  options: ResumeOptions<Study, Design>,
  pendingBatches: PendingBatch[],
): Promise<Resumed<Study, Design>> {
  const { directory, plan, servers, acceptServerChange } = options;
  const awaited = pendingBatches.flatMap(({ calls }) => calls);
  const stored = isRunDirectory(directory)
    ? await readManifest<Study, Design>(directory)
    : undefined;
  const checks = new Map(
    plan.arms.flatMap((planned) => {
      const before = stored?.arms.find(({ id }) => id === planned.arm.id);
      return before ? [[before.id, createArmCheck(before, planned, directory)]] : [];
    }),
  );
  for (const asked of awaited) checks.get(asked.arm)?.(asked, asked.trials);
  const journaledPrompts = new QuickLRU<string, true>({ maxSize: MAX_CACHED_PROMPT_IDS });
  const collectedBatchCalls = new Set<string>();
  const manifest = extendManifest(stored, options);
  const { state, end } = await replayJournal(directory, manifest, (record) => {
    if (record.type === 'prompt') journaledPrompts.set(record.id, true);
    if (record.type !== 'call') return;
    const { arm, replies, batchCall } = record;
    checks.get(arm)?.(
      record,
      replies.map(({ trial }) => trial),
    );
    if (pendingBatches.some(({ key }) => batchCall?.startsWith(key))) {
      collectedBatchCalls.add(batchCall!);
    }
  });
  for (const [model, server] of servers) {
    const isChanged = (state.copies.getDetector(model)?.server ?? server) !== server;
    if (isChanged && !acceptServerChange) throw new ServerChangeError(model, directory);
  }
  dropUnansweredModels(state, options, awaited);
  return { state, end, journaledPrompts, collectedBatchCalls };
}

/** A model that never answered and is no longer planned, such as a mistyped one, would stay open forever. */
function dropUnansweredModels<Study, Design>(
  state: RunState<Study, Design>,
  options: ResumeOptions<Study, Design>,
  awaited: CallTarget[],
): void {
  const { manifest, arms } = state.run;
  const batched = new Set(awaited.map(({ arm }) => arm));
  const asked = arms.filter(({ arm, spent }) => spent.calls > 0 || batched.has(arm.id));
  const kept = new Set([...asked, ...options.plan.arms].map(({ arm }) => arm.model));
  state.setManifest(
    asked.length === 0
      ? extendManifest(undefined, options)
      : { ...manifest, arms: manifest.arms.filter(({ model }) => kept.has(model)) },
  );
}

function extendManifest<Study, Design>(
  stored: Manifest<Study, Design> | undefined,
  { plan, study, decisions }: ResumeOptions<Study, Design>,
): Manifest<Study, Design> {
  const revisions = [...(stored?.revisions ?? [])];
  const isRevised = !isSameJson(revisions.at(-1)?.study, study);
  if (isRevised) revisions.push({ started: new Date().toISOString(), toolVersion: VERSION, study });
  const inputArms = findInputArms(plan);
  const isReplaced = createReplacementTest(plan.arms);
  const arms = new Map(
    stored?.arms.map((arm) => [arm.id, isReplaced(arm) ? { ...arm, isRetired: true } : arm]),
  );
  for (const { arm, dependency } of plan.arms) {
    const before = arms.get(arm.id);
    const earlierTrials = before && !findChangedField(before, arm) ? before.trials : 0;
    arms.set(arm.id, {
      ...arm,
      trials: Math.max(arm.trials, earlierTrials),
      ...(dependency && { revision: revisions.at(-1)!.started }),
    });
  }
  for (const { id, isInput } of stored?.arms ?? []) if (isInput) inputArms.add(id);
  const isReadByRounds = plan.rounds && !plan.rounds.isRepeatable;
  for (const [id, arm] of arms) {
    if (isReadByRounds || inputArms.has(id)) arms.set(id, { ...arm, isInput: true });
  }
  // A changed study may decide on more rounds.
  const isExtended = isRevised || decisions.length !== stored?.rounds?.decisions.length;
  const isFinished = !isExtended && stored.rounds!.isFinished;
  // A study without rounds leaves none to decide.
  const rounds = plan.rounds
    ? { decisions, isFinished }
    : stored?.rounds && { ...stored.rounds, isFinished: true };
  return { format: RUN_FORMAT, revisions, arms: [...arms.values()], ...(rounds && { rounds }) };
}

function findInputArms({ arms }: Plan): Set<string> {
  const ids = new Set<string>();
  for (const { arm, dependency } of arms) {
    for (let index = 0; dependency && index < arm.trials * arm.parts; index++) {
      const inputs = dependency.listInputs(Math.floor(index / arm.parts), index % arm.parts);
      for (const input of inputs) ids.add(input.arm);
    }
  }
  return ids;
}

function findChangedField(before: Arm, after: Arm): [keyof Arm, string] | undefined {
  return IMMUTABLE_FIELDS.find(([key]) => !isSameJson(before[key], after[key]));
}

/** An arm that was never asked may change freely, as when its first call showed a bad setting. */
function createArmCheck(
  before: Arm,
  planned: PlannedArm,
  directory: string,
): (asked: Omit<CallTarget, 'trials'>, trials: number[]) => void {
  const { arm, variesByTrial } = planned;
  const refuse = (change: string): never => {
    const message = `This run has answers for "${before.label}" on ${before.model}, and ${change}. Run into a new directory, or undo the change.`;
    throw new InputError(message, { file: directory });
  };
  const changed = findChangedField(before, arm);
  const idsByPart: string[] = [];
  const idOf = (trial: number, part: number): string =>
    variesByTrial
      ? hashPrompt(planned.prompt(trial, part).messages)
      : (idsByPart[part] ??= hashPrompt(planned.prompt(0, part).messages));

  return ({ part, prompt, template = prompt }, trials) => {
    if (changed?.[0] === 'settings') {
      const [from, to] = [before, arm].map(({ settings }) => JSON.stringify(settings));
      refuse(`its settings would change from ${from} to ${to}`);
    }
    if (changed) refuse(`its ${changed[1]} would change`);
    for (const trial of trials) {
      // Trials that the plan no longer has cannot be rendered. Their answers stay as they are.
      if (variesByTrial && trial >= arm.trials) continue;
      if (idOf(trial, part) === template) continue;
      refuse(`its prompt${variesByTrial ? ` for trial ${trial + 1}` : ''} would change`);
    }
  };
}
