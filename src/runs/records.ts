import type { RawReply, Usage } from '../models/model.ts';
import type { Message } from '../persona/message.ts';
import type { Arm, Slot } from './plan.ts';

/** Each format only adds optional fields and record types, so an earlier one is read as a subset. */
export const RUN_FORMAT = 3;

/** `run.json`. It is replaced whole, before any call that it describes. */
export interface Manifest<Study = unknown, Design = unknown> {
  format: typeof RUN_FORMAT;
  /** Each different study that was run into the directory, oldest first. */
  revisions: Revision<Study>[];
  /** Every arm of every revision, with the most trials that any asked for. */
  arms: Arm<Design>[];
  /** For a plan with rounds. A decision is stored together with the arms that it adds. */
  rounds?: { decisions: unknown[]; isFinished: boolean };
}

export interface Revision<Study = unknown> {
  /** ISO 8601, in UTC. */
  started: string;
  toolVersion: string;
  study: Study;
}

/** A line of `journal.jsonl`, which only ever grows. */
export type JournalRecord =
  PromptRecord | CallRecord | ReservationRecord | ReleaseRecord | InputRecord | SkipRecord;

/** Comes before the first call that sent it. */
export interface PromptRecord {
  type: 'prompt';
  /** A hash of the messages. */
  id: string;
  /** The id of an earlier record, whose messages precede `messages`. Histories share them. */
  parent?: string;
  messages: Message[];
}

export interface CallRecord {
  type: 'call';
  /** ISO 8601, in UTC. */
  time: string;
  arm: string;
  part: number;
  prompt: string;
  /** For a dependent slot: the id of its prompt with placeholders for the inputs. */
  template?: string;
  asks: number[];
  replies: (RawReply & { trial: number })[];
  /** Billed but not counted, because the cost cap's token limit cut them or too many beside them. */
  unusedReplies?: (RawReply & { trial: number })[];
  /** A hash of the base URL, or `BUILT_IN_SERVER`. Absent in calls that format 1 stored. */
  server?: string;
  /** The call asked again for slots whose replies were withheld as possible copies. */
  isProbe?: boolean;
  version: string;
  sent: Record<string, unknown>;
  usage?: Usage;
  /** In US dollars, where the price is known. */
  cost?: number;
  /** What the price list gives, where `cost` is the amount that the server reported. */
  listedCost?: number;
  constrained?: boolean;
  /** Under a cost cap. */
  bound?: CallBound;
  /** The id of the reservation that `cost` replaces. */
  reservation?: number;
  /** `KEY/INDEX` of a call in a batch, so that collecting it twice journals it once. */
  batchCall?: string;
}

/** Fixes the reply that dependent slots read from a slot, however a later parser reads its replies. */
export interface InputRecord extends Slot {
  type: 'input';
  text: string;
}

/** A dependent slot is not needed, or one of its inputs ended without an answer. */
export interface SkipRecord extends Slot {
  type: 'skip';
  /** It counts only while this equals `Arm.revision`, since a changed study may need the slot. */
  revision: string;
}

/** The sizes from which a call's reservation was computed. */
export interface CallBound {
  promptBytes: number;
  maxTokens: number;
}

/** Precedes a live call under a cost cap. It counts as spent until a later record names its id. */
export interface ReservationRecord {
  type: 'reservation';
  id: number;
  /** US dollars. */
  cost: number;
}

/** The reserved call failed in a way that is not billed. */
export interface ReleaseRecord {
  type: 'release';
  id: number;
}
