/** Answers in character, with the judge's readings and the user's corrections merged in. */
import { mergeReadings, type ReadBy } from '../../../replies/judgment.ts';
import { getReplyKey } from '../../../replies/reply-key.ts';
import { ArmAnswers, type Answer } from '../../../runs/answers.ts';
import { getAnswerFormat } from '../../../runs/plan.ts';
import { getSharingKey } from '../../../runs/shared-prompts.ts';
import { isToAsk } from '../../../runs/slots.ts';

/** What one judge made of each distinct reply, by `getReplyKey`. */
interface Judgments {
  choices: Map<string, (number | null)[]>;
  /** The replies that it has still to read. */
  pending: Set<string>;
}

export interface JudgedAnswer extends Answer {
  readBy: (ReadBy | null)[];
  replyKey: string;
  /** What the parser and the judge chose by themselves. The judge's last option is no answer. */
  parsed: (number | null)[];
  judged: (number | null)[] | undefined;
}

/**
 * An arm's answers as every analysis must see them. A reply judged to give no answer is a lost
 * first reply, and is not asked again. A slot whose reply awaits the judge is open.
 */
export class JudgedAnswers<Design = unknown> extends ArmAnswers<Design> {
  /** The arm of its judge. */
  readonly judge: ArmAnswers | undefined;
  private readonly merged = new Map<number, JudgedAnswer>();
  private readonly source: ArmAnswers<Design>;

  constructor(source: ArmAnswers<Design>, judge: ArmAnswers | undefined, judgments?: Judgments) {
    super(source.arm);
    this.copyFrom(source);
    this.source = source;
    this.judge = judge;
    forEachSlot(source, (trial, part) => {
      const parsed = source.answerAt(trial, part);
      if (!parsed) return;
      const replyKey = getSlotReplyKey(source, trial, part)!;
      const questions = parsed.asks.map((index) => source.arm.questions[index]!);
      const judged = judgments?.choices.get(replyKey);
      const reading = mergeReadings(parsed, questions, judged, source.corrections.get(replyKey));
      const isPending = reading.readBy.includes(null) && judgments?.pending.has(replyKey);
      const answer = { ...parsed, ...reading, replyKey, parsed: parsed.choices, judged };
      this.replaceAnswer(trial, part, isPending ? undefined : answer);
      if (!isPending) this.merged.set(this.getSlotIndex(trial, part), answer);
    });
  }

  /** The slot's merged reading, whatever its outcome. */
  getJudgedAnswer(trial: number, part: number): JudgedAnswer | undefined {
    return this.merged.get(this.getSlotIndex(trial, part));
  }

  /** With `isNeeded`, a form counts for the items that it answered, since no other reply follows. */
  override answerAt(
    trial: number,
    part: number,
    isNeeded?: (question: number) => boolean,
  ): Answer | undefined {
    const answer = this.getJudgedAnswer(trial, part);
    return isNeeded || answer?.outcome === 'valid' ? answer : undefined;
  }

  override isSettled(trial: number, part: number): boolean {
    return this.source.answerAt(trial, part)
      ? !!this.getJudgedAnswer(trial, part)
      : this.source.isSettled(trial, part);
  }

  override isOpen(trial: number, part: number): boolean {
    return this.source.answerAt(trial, part)
      ? !this.getJudgedAnswer(trial, part)
      : this.source.isOpen(trial, part);
  }
}

/**
 * `arms` in the same order, where each that replies in character is a snapshot as `JudgedAnswers`.
 * Other arms, and those that are merged already, are returned as they are. Pass all of a run's arms:
 * equal replies share one reading, which the judge arm of any of them may hold.
 */
export function mergeJudgments<Design>(arms: ArmAnswers<Design>[]): ArmAnswers<Design>[] {
  const needsMerge = (answers: ArmAnswers): boolean =>
    Boolean(answers.arm.isJudged) && !(answers instanceof JudgedAnswers);
  if (!arms.some(needsMerge)) return arms;
  const byId = new Map(arms.map((answers) => [answers.arm.id, answers]));
  const byJudge = new Map<string, Judgments>();
  const judges = new Map<string, [ArmAnswers, Judgments]>();
  for (const judge of arms) {
    const { judgedArm, isRetired } = judge.arm;
    const source = judgedArm === undefined ? undefined : byId.get(judgedArm);
    if (!source) continue;
    const key = getSharingKey(judge.arm);
    const judgments = byJudge.get(key) ?? { choices: new Map(), pending: new Set() };
    byJudge.set(key, judgments);
    if (!isRetired) judges.set(source.arm.id, [judge, judgments]);
    forEachSlot(judge, (trial, part) => {
      const choices = judge.answerAt(trial, part)?.choices;
      if (!choices && !isToAsk(judge, trial, part)) return;
      const replyKey = getSlotReplyKey(source, trial, part);
      // A later parser may accept an earlier reply than the one that the judge was shown.
      const shown = source.getInputText(trial, part);
      const isOtherReply = shown !== undefined && shown !== source.answerAt(trial, part)?.text;
      if (replyKey === undefined || isOtherReply) return;
      if (!choices) judgments.pending.add(replyKey);
      else if (!judgments.choices.has(replyKey)) judgments.choices.set(replyKey, choices);
    });
  }
  return arms.map((answers) => {
    const [judge, judgments] = judges.get(answers.arm.id) ?? [];
    return needsMerge(answers) ? new JudgedAnswers(answers, judge, judgments) : answers;
  });
}

/** Equal single answers share an object, and provisional reports merge a run many times. */
const replyKeys = new WeakMap<Answer, string>();

function getSlotReplyKey(source: ArmAnswers, trial: number, part: number): string | undefined {
  const answer = source.answerAt(trial, part);
  if (!answer) return undefined;
  if (!replyKeys.has(answer)) {
    replyKeys.set(answer, getReplyKey(answer.text!, getAnswerFormat(source.arm, answer.asks)));
  }
  return replyKeys.get(answer);
}

export function forEachSlot(
  { arm }: ArmAnswers,
  visit: (trial: number, part: number) => void,
): void {
  for (let trial = 0; trial < arm.trials; trial++) {
    for (let part = 0; part < arm.parts; part++) visit(trial, part);
  }
}
