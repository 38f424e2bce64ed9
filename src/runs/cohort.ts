import type { Reading } from '../models/model.ts';
import type { RecordValues } from '../models/records.ts';

/**
 * The valid records of an arm. A reply with an invalid record still gives its valid ones, and its
 * slot is asked again until it has `perCall`.
 */
export class Cohort {
  readonly recordsBySlot = new Map<number, RecordValues[]>();
  /** Requested records that were invalid or absent, by reason. */
  readonly invalidCounts = new Map<string, number>();
  replyCount = 0;
  /** Replies to calls that had no response format, because the server refused it. */
  unstructuredReplyCount = 0;
  private readonly perCall: number;

  constructor(perCall: number) {
    this.perCall = perCall;
  }

  /** Returns whether the slot is full. */
  add(slot: number, { records, recordErrors = [], reason }: Reading): boolean {
    this.replyCount++;
    for (const error of records ? recordErrors : Array<string>(this.perCall).fill(reason!))
      this.invalidCounts.set(error, (this.invalidCounts.get(error) ?? 0) + 1);
    const kept = [...(this.recordsBySlot.get(slot) ?? []), ...(records ?? [])];
    if (kept.length > 0) this.recordsBySlot.set(slot, kept.slice(0, this.perCall));
    return kept.length >= this.perCall;
  }
}
