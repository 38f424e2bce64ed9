import type { DownloadProgress } from '../models/local/download.ts';
import type { Pricing } from '../models/prices.ts';
import type { ModelBudget } from './budget.ts';
import type { ArmState, Call } from './calls.ts';
import { BUILT_IN_SERVER, type CopyDetector, type CopyFilter } from './copies.ts';
import { ReadyQueue } from './dependencies.ts';
import type { BatchProgress, Wait } from './progress.ts';
import type { CallRecord } from './records.ts';
import { countSlots, isToAsk, sumSlots, type SlotCount } from './slots.ts';

/** Where the cost cap may end a run early, narrow calls leave it with whole trials. */
const MAX_WIDTH_NEAR_CAP = 10;

export interface ModelInfo {
  /** Undefined if the price is not known. */
  pricing: Pricing | undefined;
  /** As in `CallRecord.server`. */
  server: string;
}

/** One model's part of a plan. */
export class Job {
  /** Absent for a free model, and without a cost cap. */
  budget?: ModelBudget;
  /** The cost cap is expected to end the run early. */
  isNearCap = false;
  /** `until` is on the clock of `performance.now`. */
  wait?: Wait;
  download?: DownloadProgress;
  batch?: BatchProgress;
  readonly ready = new ReadyQueue(() => this.isNearCap || this.server === BUILT_IN_SERVER);
  readonly model: string;
  readonly armStates: ArmState[];
  readonly pricing: Pricing | undefined;
  readonly server: string;
  private readonly copies: CopyFilter;
  private readonly separateCalls: boolean;

  constructor(armStates: ArmState[], info: ModelInfo, copies: CopyFilter, separateCalls: boolean) {
    this.model = armStates[0]!.planned.arm.model;
    this.armStates = armStates;
    this.pricing = info.pricing;
    this.server = info.server;
    this.copies = copies;
    this.separateCalls = separateCalls;
  }

  /** The maximum number of replies to request in one call. */
  get width(): number {
    if (this.separateCalls || this.detector?.status === 'copying') return 1;
    return this.isNearCap ? MAX_WIDTH_NEAR_CAP : Infinity;
  }

  /** Undefined until this server has answered. */
  get detector(): CopyDetector | undefined {
    const detector = this.copies.getDetector(this.model);
    return detector?.server === this.server ? detector : undefined;
  }

  countSlots(armStates = this.armStates): SlotCount {
    return sumSlots(
      armStates.map(({ planned, answers }) => countSlots(answers, planned.arm.trials)),
    );
  }

  hasOpenSlots(armStates = this.armStates): boolean {
    const { done, total } = this.countSlots(armStates);
    return done < total;
  }

  /** Whether some open slot is not waiting for an input. */
  hasAskableSlots(): boolean {
    const independent = this.armStates.filter(({ planned }) => !planned.dependency);
    return this.ready.hasOpenSlots() || this.hasOpenSlots(independent);
  }

  /** Whether the call may ask for this trial now. A slot with a withheld reply is left to probes. */
  canAsk({ armState, promptId, part, isProbe = false }: Call, trial: number): boolean {
    const { answers } = armState;
    const isWithheld = this.detector?.isWithheld(answers.arm.id, promptId, trial, part) ?? false;
    return isWithheld === isProbe && isToAsk(answers, trial, part);
  }

  /** Calls that show whether the withheld replies are copies. */
  listProbes(maxCount: number): Call[] {
    if (!this.detector?.pendingPromptCount) return [];
    const byId = new Map(this.armStates.map((armState) => [armState.planned.arm.id, armState]));
    const canAsk = ({ arm, part }: CallRecord, trial: number): boolean => {
      const armState = byId.get(arm);
      if (!armState || trial >= armState.planned.arm.trials) return false;
      return isToAsk(armState.answers, trial, part);
    };
    return this.detector.listProbes(maxCount, canAsk, this.width).map(({ call, trials }) => {
      const armState = byId.get(call.arm)!;
      const prompt = armState.planned.prompt(trials[0]!, call.part);
      return { armState, part: call.part, trials, prompt, promptId: call.prompt, isProbe: true };
    });
  }
}
