/** Stops a run that asks for numbers or labels from a persona that answers in speech. */
import { ModelError } from '../models/errors.ts';
import type { Reading } from '../models/model.ts';
import { findSpeech } from '../replies/utterance.ts';
import { getWilsonInterval } from '../stats/wilson-interval.ts';
import type { ArmAnswers } from './answers.ts';
import type { CallRecord } from './records.ts';

/** No one prompt decides, since a single item can draw speech that the others do not. */
const MAX_REPLIES_PER_PROMPT = 5;
const MIN_REPLY_COUNT = 15;
/** After this many first replies, the format is taken to work. */
const MAX_REPLY_COUNT = 60;

export class SpeechError extends ModelError {
  /** The value of `reply` that reads such replies. */
  readonly reply: { format: 'text'; field?: string };

  constructor(model: string, speechCount: number, replyCount: number, field: string | undefined) {
    const key = `reply: { format: text${field === undefined ? '' : `, field: ${field}`} }`;
    super(
      'in-character',
      `${model} answers in character: ${speechCount} of its first ${replyCount} replies are speech that names no option. Set "${key}" in the front matter, so that a judge reads them, and start a new run. Resuming this run asks for each answer up to 11 times.`,
      { model },
    );
    this.reply = { format: 'text', ...(field !== undefined && { field }) };
  }
}

interface Tally {
  minReplyCount: number;
  countsByPrompt: Map<string, number>;
  replyCount: number;
  /** For each reply that is speech, the JSON field that holds it, if any. */
  fields: (string | undefined)[];
}

/** Watches each model that has no reply yet, so a resumed run is not stopped a second time. */
export class SpeechWatch {
  /** Set once the run is to stop. */
  error: SpeechError | undefined;
  private readonly tallies = new Map<string, Tally>();

  constructor(arms: ArmAnswers[]) {
    for (const [model, own] of Map.groupBy(arms.filter(isWatched), ({ arm }) => arm.model)) {
      if (own.some(({ spent }) => spent.calls > 0)) continue;
      const promptCount = own.reduce((sum, { arm }) => sum + arm.parts, 0);
      const minReplyCount = Math.min(MIN_REPLY_COUNT, promptCount * MAX_REPLIES_PER_PROMPT);
      this.tallies.set(model, {
        minReplyCount,
        countsByPrompt: new Map(),
        replyCount: 0,
        fields: [],
      });
    }
  }

  /** Takes a call that `answers` has just counted. */
  add(answers: ArmAnswers, call: CallRecord, readings: Reading[]): void {
    const { id, model } = answers.arm;
    const tally = this.tallies.get(model);
    if (!tally || !isWatched(answers)) return;
    const key = `${call.part} ${id}`;
    call.replies.forEach(({ trial, text }, index) => {
      const count = tally.countsByPrompt.get(key) ?? 0;
      if (count === MAX_REPLIES_PER_PROMPT || answers.attemptsAt(trial, call.part) > 1) return;
      tally.countsByPrompt.set(key, count + 1);
      tally.replyCount++;
      const speech = readings[index]!.outcome === 'unreadable' && findSpeech(text);
      if (speech) tally.fields.push(speech.field);
    });
    const { replyCount, minReplyCount, fields } = tally;
    const isMostlySpeech =
      replyCount >= minReplyCount && getWilsonInterval(fields.length, replyCount)[0] > 0.5;
    if (isMostlySpeech || replyCount >= MAX_REPLY_COUNT) this.tallies.delete(model);
    if (!isMostlySpeech) return;
    const [commonest] = [...Map.groupBy(fields, (field) => field).values()].sort(
      (a, b) => b.length - a.length,
    );
    this.error ??= new SpeechError(model, fields.length, replyCount, commonest![0]);
  }
}

function isWatched({ arm }: ArmAnswers): boolean {
  return ['number', 'label'].includes(arm.style) && !arm.isCheck && arm.judgedArm === undefined;
}
