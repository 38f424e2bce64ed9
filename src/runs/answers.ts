import { OUTCOMES, type Outcome, type Reading } from '../models/model.ts';
import { readReply } from '../replies/read-reply.ts';
import { extractUtterance } from '../replies/utterance.ts';
import { Cohort } from './cohort.ts';
import type { Corrections } from './corrections.ts';
import { getAnswerFormat, type Arm } from './plan.ts';
import type { CallRecord, InputRecord, SkipRecord } from './records.ts';

/** A slot is asked once, and again up to 10 times. */
export const MAX_ATTEMPT_COUNT = 11;
/** An item with no answer in this many replies is not asked again. */
export const GIVE_UP_AFTER = 30;

/** In `CallRecord.sent`: of a server, of Ollama and of the built-in model. */
const RESPONSE_FORMAT_KEYS = ['response_format', 'format', 'responseFormat'];

export type OutcomeCounts = Record<Outcome, number>;

function createOutcomeCounts(): OutcomeCounts {
  return { valid: 0, refused: 0, unreadable: 0, truncated: 0 };
}

/** A reply as it was read, with the questions that its choices belong to. */
export interface Answer extends Reading {
  asks: readonly number[];
  /** Kept only for `text` arms, whose analysis reads the words, and for arms that are inputs. */
  text?: string;
}

/**
 * What an arm's journaled calls add up to. The runner asks it which slots are open and the analysis
 * asks it for answers, so the two cannot disagree.
 */
export class ArmAnswers<Design = unknown> {
  /** Replies, by how they were read. */
  readonly outcomes = createOutcomeCounts();
  /** The same for each question. A form counts as valid for each question that it answered. */
  readonly outcomesByQuestion: OutcomeCounts[];
  /** The same for each of a trial's calls, counting only the first reply to each slot. */
  readonly firstOutcomesByPart: OutcomeCounts[];
  readonly versions = new Set<string>();
  /** UTC dates, as 2027-01-31. */
  readonly days = new Set<string>();
  readonly spent = { calls: 0, inputTokens: 0, outputTokens: 0, cost: 0, unpricedCalls: 0 };
  /** The tokens of the unpriced calls alone, to be priced once the user gives a price. */
  readonly unpricedUsage = { inputTokens: 0, outputTokens: 0 };
  /** Under a cost cap, a call had no `usage`, so `spent.cost` includes its whole reservation. */
  isCostUpperBound = false;
  constrained = false;
  /** Replies that were not counted because the server returned them as copies of another. */
  discardedCopies = 0;
  /** Replies that are unreadable because they lack the arm's `field`. */
  missingFieldCount = 0;
  /** The whole run's, for an arm with `isJudged`. Only `mergeJudgments` applies them. */
  corrections: Corrections = new Map();

  /** For an arm with `records`. */
  readonly cohort: Cohort | undefined;

  private readonly validProbabilities = { sum: 0, count: 0 };
  /** By slot: 1 plus the index in `OUTCOMES`, or 0 before the first reply. */
  private readonly firstOutcomes: Uint8Array;
  private readonly attempts: Uint8Array;
  private readonly valid: (Answer | undefined)[];
  /** For slots with no valid reply: what was asked, and the forms that answered some of it. */
  private readonly incomplete = new Map<number, { asks: readonly number[]; forms: Answer[] }>();
  /** Single answers repeat endlessly, so equal ones share an object. */
  private readonly singles = new Map<string, Answer>();
  private readonly skipped = new Set<number>();
  private readonly inputTexts = new Map<number, string>();
  private readonly latestAsksByPart: (readonly number[])[] = [];
  readonly arm: Arm<Design>;

  constructor(arm: Arm<Design>) {
    this.arm = arm;
    this.cohort = arm.records && new Cohort(arm.records.perCall);
    this.outcomesByQuestion = arm.questions.map(createOutcomeCounts);
    this.firstOutcomesByPart = Array.from({ length: arm.parts }, createOutcomeCounts);
    this.attempts = new Uint8Array(arm.trials * arm.parts);
    this.firstOutcomes = new Uint8Array(this.attempts.length);
    this.valid = new Array<Answer | undefined>(this.attempts.length);
  }

  /** Counts the call and all of its replies. */
  add(call: CallRecord): Reading[] {
    this.addProvenance(call);
    return this.addReplies(call);
  }

  /** Parses and counts the call's replies, and returns the readings in the same order. */
  addReplies(call: CallRecord): Reading[] {
    const asks = this.sharedAsks(call);
    const format = getAnswerFormat(this.arm, asks);
    if (this.cohort && !RESPONSE_FORMAT_KEYS.some((key) => call.sent[key]))
      this.cohort.unstructuredReplyCount += call.replies.length;
    return call.replies.map((reply) => {
      const reading = readReply(reply, format);
      const answer: Answer = { asks, ...reading };
      if (format.style === 'text' || this.arm.isInput) answer.text = reply.text;
      this.count(answer);
      const mayLackField = format.field && reading.outcome === 'unreadable';
      if (mayLackField && extractUtterance(reply.text, format.field) === undefined)
        this.missingFieldCount++;
      if (reply.validProbability !== undefined) {
        this.validProbabilities.sum += reply.validProbability;
        this.validProbabilities.count++;
      }
      const slot = this.getSlotIndex(reply.trial, call.part);
      if (this.firstOutcomes[slot] === 0) {
        this.firstOutcomes[slot] = 1 + OUTCOMES.indexOf(answer.outcome);
        this.firstOutcomesByPart[call.part]![answer.outcome]++;
      }
      this.fill(slot, answer);
      return reading;
    });
  }

  addSkip({ trial, part, revision }: SkipRecord): void {
    if (revision === this.arm.revision) this.skipped.add(this.getSlotIndex(trial, part));
  }

  addInput({ trial, part, text }: InputRecord): void {
    this.inputTexts.set(this.getSlotIndex(trial, part), text);
  }

  /** Dependent slots that ended without being needed, or without an input. */
  get skippedCount(): number {
    return this.skipped.size;
  }

  isSkipped(trial: number, part: number): boolean {
    return this.skipped.size > 0 && this.skipped.has(this.getSlotIndex(trial, part));
  }

  /** The reply that dependent slots were rendered from. Undefined until the first one is. */
  getInputText(trial: number, part: number): string | undefined {
    return this.inputTexts.get(this.getSlotIndex(trial, part));
  }

  /** The mean `RawReply.validProbability` of the counted replies, or null if none has one. */
  get validProbability(): number | null {
    const { sum, count } = this.validProbabilities;
    return count > 0 ? sum / count : null;
  }

  /** The outcome of the slot's first counted reply, or undefined if it has none. */
  getFirstOutcome(trial: number, part: number): Outcome | undefined {
    const code = this.firstOutcomes[this.getSlotIndex(trial, part)];
    return code ? OUTCOMES[code - 1] : undefined;
  }

  attemptsAt(trial: number, part: number): number {
    return this.attempts[this.getSlotIndex(trial, part)]!;
  }

  /** Whether the slot is closed for good. One whose item was given up can open again. */
  isSettled(trial: number, part: number): boolean {
    if (this.arm.isRetired) return true;
    const slot = this.getSlotIndex(trial, part);
    return (
      !!this.valid[slot] || this.attempts[slot]! >= MAX_ATTEMPT_COUNT || this.isSkipped(trial, part)
    );
  }

  /** Whether the slot is still to be asked. */
  isOpen(trial: number, part: number): boolean {
    if (this.isSettled(trial, part)) return false;
    const { cohort } = this;
    if (cohort) return cohort.recordsBySlot.size > 0 || cohort.replyCount < GIVE_UP_AFTER;
    const slot = this.getSlotIndex(trial, part);
    const asks = this.incomplete.get(slot)?.asks;
    if (!asks?.length) return true;
    const isExpected = (question: number): boolean => !this.isGivenUp(question);
    return asks.some(isExpected) && !this.answerAt(trial, part, isExpected);
  }

  isGivenUp(question: number): boolean {
    const { valid, refused, unreadable, truncated } = this.outcomesByQuestion[question]!;
    return valid === 0 && refused + unreadable + truncated >= GIVE_UP_AFTER;
  }

  /**
   * The slot's valid reply. Failing that, if `isNeeded` is given, its first form that answered
   * every needed question, so that one refused item does not cost the rest.
   */
  answerAt(
    trial: number,
    part: number,
    isNeeded?: (question: number) => boolean,
  ): Answer | undefined {
    const slot = this.getSlotIndex(trial, part);
    if (this.valid[slot] || !isNeeded) return this.valid[slot];
    return this.incomplete
      .get(slot)
      ?.forms.find(({ asks, choices }) =>
        asks.every((question, index) => choices[index] !== null || !isNeeded(question)),
      );
  }

  /** A number for each of the arm's slots. */
  getSlotIndex(trial: number, part: number): number {
    return trial * this.arm.parts + part;
  }

  /** Takes the state of `source`, with its own copy of all that `replaceAnswer` changes. */
  protected copyFrom(source: ArmAnswers<Design>): void {
    const { outcomes, outcomesByQuestion, firstOutcomesByPart, firstOutcomes, attempts } = source;
    const own = { outcomes, outcomesByQuestion, firstOutcomesByPart, firstOutcomes, attempts };
    Object.assign(this, source, structuredClone(own));
  }

  /** Counts the slot's valid reply as `answer`, or with undefined as not received yet. */
  protected replaceAnswer(trial: number, part: number, answer: Answer | undefined): void {
    const slot = this.getSlotIndex(trial, part);
    this.count(this.valid[slot]!, -1);
    if (answer) this.count(answer);
    else this.attempts[slot]!--;
    if (this.getFirstOutcome(trial, part) !== 'valid') return;
    this.firstOutcomesByPart[part]!.valid--;
    this.firstOutcomes[slot] = answer ? 1 + OUTCOMES.indexOf(answer.outcome) : 0;
    if (answer) this.firstOutcomesByPart[part]![answer.outcome]++;
  }

  private count({ outcome, asks, choices }: Answer, change = 1): void {
    this.outcomes[outcome] += change;
    asks.forEach((question, index) => {
      this.outcomesByQuestion[question]![choices[index] == null ? outcome : 'valid'] += change;
    });
  }

  private fill(slot: number, answer: Answer): void {
    this.attempts[slot]!++;
    if (this.valid[slot]) return;
    if (this.cohort ? this.cohort.add(slot, answer) : answer.outcome === 'valid') {
      this.valid[slot] = this.shared(answer);
      this.incomplete.delete(slot);
      return;
    }
    const forms = this.incomplete.get(slot)?.forms ?? [];
    if (answer.choices.some((choice) => choice !== null)) forms.push(answer);
    this.incomplete.set(slot, { asks: answer.asks, forms });
  }

  private shared(answer: Answer): Answer {
    if (answer.choices.length !== 1 || answer.probabilities) return answer;
    const key = `${answer.asks[0]} ${answer.choices[0]} ${answer.text ?? ''}`;
    if (!this.singles.has(key)) this.singles.set(key, answer);
    return this.singles.get(key)!;
  }

  /** A list for each call would be a third of what a large run keeps. */
  private sharedAsks({ part, asks }: CallRecord): readonly number[] {
    const latest = this.latestAsksByPart[part];
    const isSame =
      latest?.length === asks.length && latest.every((one, index) => one === asks[index]);
    return (this.latestAsksByPart[part] = isSame ? latest : asks);
  }

  /** Counts the call and its cost, without its replies. */
  addProvenance({ version, time, usage, cost, constrained, bound }: CallRecord): void {
    this.isCostUpperBound ||= bound !== undefined && !usage;
    this.versions.add(version);
    this.days.add(time.slice(0, 10));
    this.constrained ||= constrained ?? false;
    this.spent.calls++;
    const { inputTokens = 0, outputTokens = 0 } = usage ?? {};
    this.spent.inputTokens += inputTokens;
    this.spent.outputTokens += outputTokens;
    this.spent.cost += cost ?? 0;
    if (cost !== undefined) return;
    this.spent.unpricedCalls++;
    this.unpricedUsage.inputTokens += inputTokens;
    this.unpricedUsage.outputTokens += outputTokens;
  }
}
