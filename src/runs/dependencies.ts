/** Dependent slots: each becomes ready, or is skipped, as soon as its own inputs decide that. */
import type { ArmState, Call } from './calls.ts';
import { hashPrompt } from './journal.ts';
import type { Prompt, Slot } from './plan.ts';
import type { RunWriter } from './run-writer.ts';
import { getSlotKey, isToAsk } from './slots.ts';

interface DependentSlot {
  armState: ArmState;
  trial: number;
  part: number;
  /** The queue of its model. */
  queue: ReadyQueue;
}

/** The prompt is rendered again for each call, so that a long queue holds no prompts. */
interface ReadySlot extends DependentSlot {
  inputs: string[];
}

/** The ready slots of one `Dependency.priority`. */
interface PriorityLevel {
  priority: number;
  slots: ReadySlot[];
  nextIndex: number;
  /** The slots that continue a trial. */
  stack: ReadySlot[];
}

/** One model's dependent slots that have their inputs. Each is asked in a call of its own. */
export class ReadyQueue {
  onAdd?: () => void;
  /** Highest priority first. */
  private readonly levels: PriorityLevel[] = [];
  private readonly isDepthFirst: () => boolean;

  /**
   * First in, first out keeps every trial moving, and ends soonest. While `isDepthFirst`, a trial
   * that has started goes first, which leaves whole trials at a stop and reuses a cached history.
   */
  constructor(isDepthFirst: () => boolean) {
    this.isDepthFirst = isDepthFirst;
  }

  add(slot: ReadySlot): void {
    const { priority = 0 } = slot.armState.planned.dependency!;
    let level = this.levels.find((each) => each.priority === priority);
    if (!level) {
      this.levels.push((level = { priority, slots: [], nextIndex: 0, stack: [] }));
      this.levels.sort((a, b) => b.priority - a.priority);
    }
    level.slots.push(slot);
    if (slot.inputs.length > 0) level.stack.push(slot);
    this.onAdd?.();
  }

  /** A slot can be returned twice, so the caller must drop those that are in flight. */
  takeCall(): Call | undefined {
    for (;;) {
      const slot = this.takeSlot();
      if (!slot || isOpen(slot)) return slot && createCall(slot);
    }
  }

  /** Makes the slots that were taken and are still open available again. */
  rewind(): void {
    for (const level of this.levels) {
      level.slots = level.slots.filter((slot) => !isSettled(slot));
      level.stack = level.stack.filter((slot) => !isSettled(slot));
      level.nextIndex = 0;
    }
  }

  *generateCalls(): Generator<Call, undefined> {
    for (const { slots } of this.levels) {
      for (const slot of slots) if (isOpen(slot)) yield createCall(slot);
    }
  }

  hasOpenSlots(): boolean {
    return this.levels.some(({ slots }) => slots.some(isOpen));
  }

  private takeSlot(): ReadySlot | undefined {
    const started = this.isDepthFirst() && this.levels.find(({ stack }) => stack.length > 0);
    if (started) return started.stack.pop();
    const level = this.levels.find(({ slots, nextIndex }) => nextIndex < slots.length);
    return level?.slots[level.nextIndex++];
  }
}

interface TrackedJob {
  armStates: ArmState[];
  ready: ReadyQueue;
  hasOpenSlots(): boolean;
  hasAskableSlots(): boolean;
}

/** Follows the journal, and moves each dependent slot to its model's queue or skips it. */
export class DependencyTracker {
  /** Each blocked slot waits for one missing input at a time. By `getSlotKey` of that input. */
  private readonly waiting = new Map<string, DependentSlot[]>();
  private readyCount = 0;
  private readonly armStates: Map<string, ArmState>;
  private readonly jobs: TrackedJob[];
  private readonly writer: RunWriter;

  /** Evaluates every dependent slot that is open. Throws a StorageError. */
  constructor(jobs: TrackedJob[], writer: RunWriter) {
    this.jobs = jobs;
    this.writer = writer;
    const all = jobs.flatMap(({ armStates, ready }) =>
      armStates.map((armState) => ({ armState, queue: ready })),
    );
    this.armStates = new Map(all.map(({ armState }) => [armState.planned.arm.id, armState]));
    let dependent = all.filter(({ armState }) => armState.planned.dependency);
    if (dependent.length === 0) return;
    writer.state.onCounted = ({ arm, part, replies }): void =>
      this.evaluate(replies.flatMap(({ trial }) => this.takeWaiting({ arm, trial, part })));
    // Trial by trial, so that arms advance in step.
    for (let trial = 0; dependent.length > 0; trial++) {
      dependent = dependent.filter(({ armState }) => trial < armState.planned.arm.trials);
      for (const { armState, queue } of dependent) {
        const length = armState.planned.arm.parts;
        this.evaluate(Array.from({ length }, (_, part) => ({ armState, queue, trial, part })));
      }
    }
  }

  /**
   * Decides the slots whose input was given up before its last attempt, and returns whether any became
   * ready. A reply in flight could still reopen that input, so call this only when there is none.
   * Throws if the inputs form a cycle.
   */
  resolveLostInputs(): boolean {
    if (this.waiting.size === 0) return false;
    const { readyCount } = this;
    const slots = [...this.waiting.values()].flat();
    this.waiting.clear();
    this.evaluate(slots, true);
    if (this.jobs.some((job) => job.hasAskableSlots())) return this.readyCount > readyCount;
    if (this.jobs.some((job) => job.hasOpenSlots())) {
      throw new Error('Dependency.listInputs has a cycle: open slots wait for each other.');
    }
    return false;
  }

  /** A skip appends the slots that waited for it, so a long chain needs no recursion. */
  private evaluate(slots: DependentSlot[], isIdle = false): void {
    for (const slot of slots) {
      if (isSettled(slot) || this.tryToQueue(slot, isIdle)) continue;
      const { id: arm, revision } = slot.armState.answers.arm;
      const { trial, part } = slot;
      this.writer.append({ type: 'skip', arm, trial, part, revision: revision! });
      for (const next of this.takeWaiting({ arm, trial, part })) slots.push(next);
    }
  }

  /** Queues the slot, as ready or as waiting. Returns false if it is to be skipped. */
  private tryToQueue(slot: DependentSlot, isIdle: boolean): boolean {
    const dependency = slot.armState.planned.dependency!;
    const inputSlots = dependency.listInputs(slot.trial, slot.part);
    const getFallback = (input: Slot): string | undefined =>
      dependency.allowsLostInputs && this.isLost(input, isIdle) ? '' : undefined;
    const texts = inputSlots.map((input) => this.getText(input) ?? getFallback(input));
    // Another slot has fixed that input as lost.
    if (!dependency.allowsLostInputs && texts.includes('')) return false;
    const missing = inputSlots.filter((_, index) => texts[index] === undefined);
    if (missing.some((input) => this.isLost(input, isIdle))) return false;
    if (missing.length > 0) {
      // The last input of a history is the last to arrive.
      const key = getSlotKey(missing.at(-1)!);
      if (!this.waiting.get(key)?.push(slot)) this.waiting.set(key, [slot]);
      return true;
    }
    const ready = { ...slot, inputs: texts as string[] };
    if (!renderPrompt(ready)) return false;
    inputSlots.forEach(({ arm, trial, part }, index) => {
      if (this.writer.state.getAnswers(arm).getInputText(trial, part) !== undefined) return;
      this.writer.append({ type: 'input', arm, trial, part, text: ready.inputs[index]! });
    });
    this.readyCount++;
    slot.queue.add(ready);
    return true;
  }

  private getText(input: Slot): string | undefined {
    const { arm, trial, part } = input;
    const { planned, answers } = this.armStates.get(arm) ?? {};
    if (!planned || !answers || trial >= planned.arm.trials || part >= planned.arm.parts) {
      throw new Error(`Dependency.listInputs gave ${JSON.stringify(input)}, which is not planned.`);
    }
    return answers.getInputText(trial, part) ?? answers.answerAt(trial, part)?.text;
  }

  private isLost({ arm, trial, part }: Slot, isIdle: boolean): boolean {
    const answers = this.writer.state.getAnswers(arm);
    return isIdle ? !isToAsk(answers, trial, part) : answers.isSettled(trial, part);
  }

  private takeWaiting(input: Slot): DependentSlot[] {
    const key = getSlotKey(input);
    const slots = this.waiting.get(key) ?? [];
    this.waiting.delete(key);
    return slots;
  }
}

function isOpen({ armState, trial, part }: DependentSlot): boolean {
  return isToAsk(armState.answers, trial, part);
}

function isSettled({ armState, trial, part }: DependentSlot): boolean {
  return armState.answers.isSettled(trial, part);
}

function renderPrompt({ armState, trial, part, inputs }: ReadySlot): Prompt | undefined {
  return armState.planned.dependency!.renderPrompt(trial, part, inputs);
}

function createCall(slot: ReadySlot): Call {
  const { armState, trial, part } = slot;
  const prompt = renderPrompt(slot)!;
  const template = hashPrompt(armState.planned.prompt(trial, part).messages);
  return {
    armState,
    part,
    trials: [trial],
    prompt,
    promptId: hashPrompt(prompt.messages),
    template,
  };
}
