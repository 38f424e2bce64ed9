import { InputError } from '../input/problem.ts';
import type { Reading } from '../models/model.ts';
import { ArmAnswers } from './answers.ts';
import { CopyFilter } from './copies.ts';
import { readCorrections } from './corrections.ts';
import { getJournalPath, scanJournal, type JournalCursor } from './journal.ts';
import type { CallRecord, JournalRecord, Manifest } from './records.ts';
import type { Run } from './run.ts';
import { PromptOwners } from './shared-prompts.ts';
import { UsageHistory } from './usage-history.ts';

/** The fold of a journal's records. Readers and the runner share it, so they cannot disagree. */
export class RunState<Study = unknown, Design = unknown> {
  readonly run: Run<Study, Design>;
  readonly copies: CopyFilter;
  readonly promptOwners = new PromptOwners();
  lastReservationId = 0;
  /** Called with replies once they count, which for withheld ones is after their own record. */
  onCounted?: (call: CallRecord) => void;
  /** Called just before, with a reading for each reply. */
  onRead?: (call: CallRecord, readings: Reading[]) => void;
  /** US dollars by id: calls in flight, and calls that ended without a reply and may be billed. */
  private readonly reservations = new Map<number, number>();
  private readonly usageByModel = new Map<string, UsageHistory>();
  private readonly answersByArm = new Map<string, ArmAnswers<Design>>();

  constructor(directory: string, manifest: Manifest<Study, Design>, earlier?: CopyFilter) {
    this.run = { directory, manifest, arms: [] };
    this.setManifest(manifest);
    this.copies = new CopyFilter((arm, count) => {
      this.getAnswers(arm).discardedCopies += count;
    }, earlier);
  }

  get reservedCost(): number {
    return [...this.reservations.values()].reduce((sum, cost) => sum + cost, 0);
  }

  /** An arm keeps its answers if it is the same object as before. */
  setManifest(manifest: Manifest<Study, Design>): void {
    this.run.manifest = manifest;
    this.run.arms = manifest.arms.map((arm) => {
      if (this.answersByArm.get(arm.id)?.arm !== arm) {
        this.answersByArm.set(arm.id, new ArmAnswers(arm));
      }
      return this.getAnswers(arm.id);
    });
  }

  getAnswers(armId: string): ArmAnswers<Design> {
    return this.answersByArm.get(armId)!;
  }

  getUsageHistory(model: string): UsageHistory {
    if (!this.usageByModel.has(model)) this.usageByModel.set(model, new UsageHistory());
    return this.usageByModel.get(model)!;
  }

  /** Throws an InputError if the manifest does not describe the record's slots. */
  apply(record: JournalRecord): void {
    if (record.type === 'call') this.applyCall(record);
    else if (record.type === 'input') this.answersByArm.get(record.arm)?.addInput(record);
    // A model that never answered can be dropped, with its arms, after some slots were skipped.
    else if (record.type === 'skip') this.answersByArm.get(record.arm)?.addSkip(record);
    else if (record.type === 'release') this.reservations.delete(record.id);
    else if (record.type === 'reservation') {
      this.reservations.set(record.id, record.cost);
      this.lastReservationId = Math.max(this.lastReservationId, record.id);
    }
  }

  private applyCall(call: CallRecord): void {
    const answers = this.answersByArm.get(call.arm);
    if (!answers || call.replies.some(({ trial }) => trial >= answers.arm.trials)) {
      const message = `It has replies for "${call.arm}" that run.json does not describe. Are the two files from the same run?`;
      throw new InputError(message, { file: getJournalPath(this.run.directory) });
    }
    if (call.reservation !== undefined) this.reservations.delete(call.reservation);
    this.getUsageHistory(answers.arm.model).add(call);
    answers.addProvenance(call);
    if (answers.arm.sharesPrompts && call.replies[0]) {
      this.promptOwners.claim(answers.arm, call.prompt, call.replies[0].trial, call.part);
    }
    for (const counted of this.copies.add(answers.arm, call)) {
      const readings = this.getAnswers(counted.arm).addReplies(counted);
      this.onRead?.(counted, readings);
      this.onCounted?.(counted);
    }
  }
}

/** Folds the journal under a manifest. `inspect` sees each record first, and may see it twice. */
export async function replayJournal<Study, Design>(
  directory: string,
  manifest: Manifest<Study, Design>,
  inspect?: (record: JournalRecord) => void,
): Promise<{ state: RunState<Study, Design>; end: JournalCursor }> {
  for (let earlier: CopyFilter | undefined; ;) {
    const state = new RunState(directory, manifest, earlier);
    const judged = state.run.arms.filter(({ arm }) => arm.isJudged);
    if (judged.length > 0) {
      const corrections = await readCorrections(directory);
      for (const answers of judged) answers.corrections = corrections;
    }
    const end = await scanJournal(directory, (record) => {
      inspect?.(record);
      state.apply(record);
    });
    if (!state.copies.isStale) return { state, end };
    earlier = state.copies;
  }
}
