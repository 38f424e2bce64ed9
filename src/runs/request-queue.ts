import { orderCalls, type Call, type ArmState } from './calls.ts';
import type { Job } from './job.ts';

/** After this many failures of one call, its prompt's other slots wait until it succeeds. */
const FAILURES_BEFORE_DEFERRAL = 3;
/** With this many prompts unverified, probes go before new calls, whose copies might be wasted. */
const PENDING_PROMPTS_BEFORE_PROBES = 64;
const MAX_QUEUED_PROBES = 256;

export interface QueuedCall extends Call {
  failures: number;
  /** How many calls the model had answered when this one first failed. */
  answeredBefore?: number;
}

/**
 * What one model has still to be asked: passes over its open slots, with calls that are to be
 * asked again put first. No slot is handed out twice at a time.
 */
export class RequestQueue {
  private checkPass: Iterator<Call, undefined> | undefined;
  private pass: Iterator<Call, undefined> | undefined;
  private width = 0;
  private stack: QueuedCall[] = [];
  private readonly taken: Map<ArmState, Set<number>>;
  private readonly deferredPrompts = new Set<string>();
  private probes: Call[] = [];
  private takenProbeCount = 0;
  private readonly job: Job;

  constructor(job: Job) {
    this.job = job;
    this.taken = new Map(job.armStates.map((armState) => [armState, new Set()]));
  }

  /** Queues the probes that withheld replies still need. */
  addProbes(): void {
    // On a server that samples, the probes in flight are listed again, and `peek` drops them.
    if (this.takenProbeCount > 0 && this.job.detector?.status !== 'sampling') return;
    this.probes = this.job.listProbes(MAX_QUEUED_PROBES).reverse();
  }

  startPass(): void {
    this.pass = undefined;
    this.deferredPrompts.clear();
    this.job.ready.rewind();
  }

  /** The next call for at most `width` replies. It stays the next until it is taken. */
  peek(width: number, mayBeNew: boolean): QueuedCall | undefined {
    if (width !== this.width) [this.width, this.pass] = [width, undefined];
    if (!this.pass) {
      const { checks = [], others = [] } = Object.groupBy(this.job.armStates, ({ planned }) =>
        planned.arm.isCheck ? 'checks' : 'others',
      );
      [this.checkPass, this.pass] = [orderCalls(checks, width), orderCalls(others, width)];
    }
    for (;;) {
      const task = this.stack.at(-1);
      if (task) {
        const taken = this.taken.get(task.armState)!;
        task.trials = task.trials
          .filter((trial) => this.job.canAsk(task, trial))
          .filter((trial) => !taken.has(getCallSlotIndex(task, trial)))
          .slice(0, width);
        if (task.trials.length > 0) return task;
        this.stack.pop();
        continue;
      }
      if (!mayBeNew) return undefined;
      const call =
        this.probes.pop() ??
        this.checkPass!.next().value ??
        this.job.ready.takeCall() ??
        this.pass.next().value;
      if (!call) return undefined;
      if (!this.deferredPrompts.has(call.promptId)) this.stack.push({ ...call, failures: 0 });
    }
  }

  /** Takes the call that `peek` gave. */
  take(): void {
    const task = this.stack.pop()!;
    if (task.isProbe) this.takenProbeCount++;
    else if (task.trials.length > 1) {
      // Near the cost cap, nothing might be left for probes at the end.
      const threshold = this.job.isNearCap ? 1 : PENDING_PROMPTS_BEFORE_PROBES;
      if ((this.job.detector?.pendingPromptCount ?? 0) >= threshold) this.addProbes();
    }
    for (const trial of task.trials)
      this.taken.get(task.armState)!.add(getCallSlotIndex(task, trial));
  }

  release(task: QueuedCall): void {
    if (task.isProbe) this.takenProbeCount--;
    for (const trial of task.trials)
      this.taken.get(task.armState)!.delete(getCallSlotIndex(task, trial));
  }

  /** If its prompt was deferred, the pass restarts to include the slots that were skipped. */
  recordAnswer(task: QueuedCall): void {
    if (this.deferredPrompts.delete(task.promptId)) this.pass = undefined;
    this.release(task);
    // Dependent slots may be waiting for withheld replies, and early probes overlap the other calls.
    const isUrgent = task.armState.answers.arm.isInput && this.probes.length === 0;
    if (isUrgent || this.job.detector?.status === 'sampling') this.addProbes();
    this.stack.push({ ...task, failures: 0, answeredBefore: undefined, isProbe: undefined });
  }

  /** Its slots that are still open come next, while the server has the prompt in its cache. */
  requeue(task: QueuedCall): void {
    this.release(task);
    this.stack.push(task);
  }

  /** True if the prompt has failed so often that its other slots are skipped for now. */
  deferIfFailing({ promptId, failures }: QueuedCall): boolean {
    if (failures >= FAILURES_BEFORE_DEFERRAL) this.deferredPrompts.add(promptId);
    return this.deferredPrompts.has(promptId);
  }
}

function getCallSlotIndex({ armState, part }: Call, trial: number): number {
  return armState.answers.getSlotIndex(trial, part);
}
