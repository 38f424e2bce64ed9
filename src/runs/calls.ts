import type { Request } from '../models/model.ts';
import type { ArmAnswers } from './answers.ts';
import { hashPrompt } from './journal.ts';
import { getAnswerFormat, type PlannedArm, type Prompt } from './plan.ts';
import type { CallTarget } from './resume.ts';
import { isToAsk } from './slots.ts';

/** With one reply a call, a prompt is sent this often in a row, so that a prefix cache hits. */
const MIN_BLOCK_SIZE = 4;
/** How far ahead to look for trials that share a prompt, in blocks. */
const LOOKAHEAD_BLOCKS = 32;

/** An arm of the plan, with its answers so far. */
export interface ArmState {
  planned: PlannedArm;
  answers: ArmAnswers;
}

/** One prompt, and the slots that its replies will fill. */
export interface Call {
  armState: ArmState;
  part: number;
  trials: number[];
  prompt: Prompt;
  promptId: string;
  /** As in `CallRecord`. */
  template?: string;
  /** It asks for slots whose replies are withheld as possible copies. */
  isProbe?: boolean;
}

type Rendered = Pick<Call, 'prompt' | 'promptId'>;

/** The calls for one part of a block of trials, and the share of its arm that comes before them. */
interface CallGroup {
  progress: number;
  calls: Call[];
}

/**
 * Calls for every open slot of the arms with no dependency, each for at most `width` replies, rendered only when taken. Arms
 * advance in step, so that a drift in the model touches all alike, and trials are finished block
 * by block, so that a run which stops early has whole trials.
 */
export function* orderCalls(
  armStates: readonly ArmState[],
  width: number,
): Generator<Call, undefined> {
  const cursors = armStates
    .filter(({ planned }) => !planned.dependency)
    .map((armState) => {
      const groups = generateCallGroups(armState, width);
      return { groups, next: groups.next().value };
    });
  for (;;) {
    let behind: (typeof cursors)[number] | undefined;
    for (const cursor of cursors) {
      const least = behind?.next?.progress ?? Infinity;
      if (cursor.next && cursor.next.progress < least) behind = cursor;
    }
    if (!behind) return;
    yield* behind.next!.calls;
    behind.next = behind.groups.next().value;
  }
}

/** `maxTokens` is the cost cap's limit, which replaces the arm's. */
export function createRequest(
  { armState, part, trials, prompt }: Call,
  seed: number,
  maxTokens?: number,
): Request {
  const { arm } = armState.planned;
  return {
    messages: prompt.messages,
    format: getAnswerFormat(arm, prompt.asks),
    settings: maxTokens === undefined ? arm.settings : { ...arm.settings, maxTokens },
    seeds: trials.map(
      (trial) => `${seed} ${arm.id} ${trial} ${part} ${armState.answers.attemptsAt(trial, part)}`,
    ),
    probabilities: arm.probabilities,
  };
}

export function getCallTarget(call: Call): CallTarget {
  const { armState, part, trials, prompt, promptId, template, isProbe } = call;
  const arm = armState.planned.arm.id;
  return { arm, part, trials, prompt: promptId, template, asks: prompt.asks, isProbe };
}

function* generateCallGroups(armState: ArmState, width: number): Generator<CallGroup, undefined> {
  const { planned, answers } = armState;
  const { trials, parts } = planned.arm;
  const render = createRenderer(planned);
  const blockSize = width * Math.ceil(MIN_BLOCK_SIZE / width);
  const window = planned.variesByTrial && width > 1 ? blockSize * LOOKAHEAD_BLOCKS : blockSize;
  const allParts = createRange(0, parts);
  let visited = 0;
  for (let start = 0; start < trials; start += window) {
    const end = Math.min(start + window, trials);
    const unfinished = createRange(start, end).filter((trial) =>
      allParts.some((part) => isToAsk(answers, trial, part)),
    );
    visited += (end - start - unfinished.length) * parts;
    // Trials that share their first prompt have one persona, and tend to share the other prompts.
    const blocks = chunkByKey(unfinished, blockSize, (trial) => render(trial, 0).promptId);
    for (const block of blocks) {
      for (const part of allParts) {
        const slots = block
          .filter((trial) => isToAsk(answers, trial, part))
          .map((trial) => ({ armState, part, trials: [trial], ...render(trial, part) }));
        const progress =
          (visited + block.length / 2) / (trials * parts) - Number(planned.arm.isCheck ?? 0);
        if (slots.length > 0) yield { progress, calls: mergeIdenticalCalls(slots, width) };
        visited += block.length;
      }
    }
  }
}

/** Calls for one slot each become calls for up to `width` that ask the same. */
function mergeIdenticalCalls(calls: Call[], width: number): Call[] {
  // Items with the same wording give one prompt and are still different questions.
  const keyOf = ({ promptId, prompt }: Call): string => `${promptId} ${prompt.asks.join()}`;
  return chunkByKey(calls, width, keyOf).map((alike) => ({
    ...alike[0]!,
    trials: alike.flatMap(({ trials }) => trials),
  }));
}

function createRenderer(planned: PlannedArm): (trial: number, part: number) => Rendered {
  const render = (trial: number, part: number): Rendered => {
    const prompt = planned.prompt(trial, part);
    return { prompt, promptId: hashPrompt(prompt.messages) };
  };
  const byPart: Rendered[] = [];
  return planned.variesByTrial ? render : (_trial, part) => (byPart[part] ??= render(0, part));
}

function createRange(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, index) => start + index);
}

/** The items that share a key, in lists of at most `size`. */
function chunkByKey<Item>(items: Item[], size: number, keyOf: (item: Item) => string): Item[][] {
  return [...Map.groupBy(items, keyOf).values()].flatMap((alike) =>
    createRange(0, Math.ceil(alike.length / size)).map((index) =>
      alike.slice(index * size, (index + 1) * size),
    ),
  );
}
