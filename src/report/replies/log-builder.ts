import { statSync } from 'node:fs';
import { InputError } from '../../input/problem.ts';
import { redactModelPaths } from '../../models/model-paths.ts';
import type { RawReply } from '../../models/model.ts';
import type { Message } from '../../persona/message.ts';
import { readReply } from '../../replies/read-reply.ts';
import { getReplyKey } from '../../replies/reply-key.ts';
import { extractUtterance } from '../../replies/utterance.ts';
import { CopyFilter } from '../../runs/copies.ts';
import { appendCorrection, readCorrections } from '../../runs/corrections.ts';
import { getManifestPath, readManifest } from '../../runs/directory.ts';
import { JournalCursor, scanJournal } from '../../runs/journal.ts';
import { getAnswerFormat, type Arm } from '../../runs/plan.ts';
import type { CallRecord, JournalRecord } from '../../runs/records.ts';
import { getSharingKey } from '../../runs/shared-prompts.ts';
import { getSlotKey } from '../../runs/slots.ts';
import {
  createDetail,
  createLogSource,
  getLoggedReading,
  MAX_EXCERPT_LENGTH,
  type LoggedReading,
  type ReplyLog,
} from './log-source.ts';
import type { ReplyDetail, ReplySource } from './source.ts';

/** Longer replies rarely repeat, and a key for each would double their memory. */
const MAX_SHARED_KEY_LENGTH = 400;
/** About what a message takes in JSON, apart from its text. */
const MESSAGE_CHARACTERS = 16;

/** Turns a journal's records, in their order, into a log. */
export class LogBuilder {
  readonly log: ReplyLog;
  /** Of the distinct prompts and replies held. */
  characters = 0;

  private readonly armIndex: Map<string, number>;
  private readonly textIndex = new Map<string, number>();
  private readonly readingIndex = new Map<string, number>();
  private readonly promptIndex = new Map<string, number>();
  /** By `getSlotKey`, for the slots that a judge reads. */
  private readonly replyKeys = new Map<string, string>();
  /** The `getSharingKey` of each judge, in the order of `log.judgments`. */
  private readonly judgeKeys: string[];
  /** Once it is stale, a new builder must read the journal again, with it as `earlier`. */
  readonly copies: CopyFilter;
  private readonly arms: Arm[];

  constructor(arms: Arm[], earlier?: CopyFilter) {
    this.copies = new CopyFilter(undefined, earlier);
    this.arms = arms;
    const judges = arms.filter(({ judgedArm }) => judgedArm !== undefined);
    this.judgeKeys = [...new Set(judges.map(getSharingKey))];
    const judgeIndexByArm = new Map(
      judges
        .filter(({ isRetired }) => !isRetired)
        .map((judge) => [judge.judgedArm, this.judgeKeys.indexOf(getSharingKey(judge))]),
    );
    const severalModels = arms.some(({ model }) => model !== arms[0]!.model);
    this.armIndex = new Map(arms.map(({ id }, index) => [id, index]));
    this.log = {
      arms: arms.map(({ id, label, model, questions, isJudged, isCheck, judgedArm }) => ({
        id: redactModelPaths(id),
        label: severalModels ? `${label}, ${redactModelPaths(model)}` : label,
        model: redactModelPaths(model),
        questions,
        isJudged,
        isInstrument: isCheck ?? judgedArm !== undefined,
        judge: judgeIndexByArm.get(id),
      })),
      texts: [],
      prompts: [],
      parents: {},
      judgments: this.judgeKeys.map(() => ({})),
      corrections: {},
      readings: [],
      replies: { reading: [], prompt: [], trial: [], time: [] },
    };
  }

  /** Adds the counted replies of the trials before `trials`, and returns how many of them were valid. */
  add(record: JournalRecord, trials = Infinity): number {
    if (record.type === 'prompt') {
      if (trials > 0) this.internPrompt(record.id, record.messages, record.parent);
      return 0;
    }
    if (record.type !== 'call' || !this.armIndex.has(record.arm)) return 0;
    const arm = this.arms[this.armIndex.get(record.arm)!]!;
    return this.copies.add(arm, record).reduce((sum, call) => sum + this.addCall(call, trials), 0);
  }

  private addCall(record: CallRecord, trials: number): number {
    const arm = this.armIndex.get(record.arm)!;
    const { replies, readings } = this.log;
    const time = Date.parse(record.time);
    let valid = 0;
    for (const { trial, ...reply } of record.replies) {
      this.addJudgment(this.arms[arm]!, record, trial, reply);
      if (trial >= trials) continue;
      const reading = this.internReading(arm, record, reply);
      replies.reading.push(reading);
      replies.prompt.push(this.internPrompt(record.prompt));
      replies.trial.push(trial);
      replies.time.push(time);
      if (readings[reading]!.outcome === 'valid') valid++;
    }
    return valid;
  }

  /** Takes every trial's replies, since a later trial may hold the reading of an earlier one's. */
  private addJudgment(arm: Arm, { part, asks }: CallRecord, trial: number, reply: RawReply): void {
    if (!arm.isJudged && arm.judgedArm === undefined) return;
    const format = getAnswerFormat(arm, asks);
    const { outcome, choices } = readReply(reply, format);
    if (outcome !== 'valid') return;
    const slot = getSlotKey({ arm: arm.judgedArm ?? arm.id, trial, part });
    const replyKey = this.replyKeys.get(slot);
    if (arm.isJudged) this.replyKeys.set(slot, replyKey ?? getReplyKey(reply.text, format));
    else if (replyKey !== undefined) {
      this.log.judgments[this.judgeKeys.indexOf(getSharingKey(arm))]![replyKey] ??= choices;
    }
  }

  /** Reads the corrections again, if any arm can have some. */
  async loadCorrections(directory: string): Promise<void> {
    if (this.judgeKeys.length === 0) return;
    const entries = Array.from(
      await readCorrections(directory),
      ([key, own]) => [key, [...own]] as const,
    );
    this.log.corrections = Object.fromEntries(entries) as ReplyLog['corrections'];
  }

  private internReading(arm: number, call: CallRecord, reply: LoggedReading['reply']): number {
    const { asks, version } = call;
    const { isTurn, isJudged, field } = this.arms[arm]!;
    const turn = isTurn ? call.part + 1 : undefined;
    const key = JSON.stringify([arm, asks, turn, version, reply]);
    const known = this.readingIndex.get(key);
    if (known !== undefined) return known;
    const format = getAnswerFormat(this.arms[arm]!, asks);
    const reading: LoggedReading = { ...readReply(reply, format), arm, asks, version, reply };
    if (turn) reading.turn = turn;
    if (field)
      reading.utterance = extractUtterance(reply.text, field)?.slice(0, MAX_EXCERPT_LENGTH);
    if (isJudged && reading.outcome === 'valid') reading.replyKey = getReplyKey(reply.text, format);
    const index = this.log.readings.push(reading) - 1;
    if (key.length <= MAX_SHARED_KEY_LENGTH) this.readingIndex.set(key, index);
    this.characters += key.length;
    return index;
  }

  /** A prompt whose line was deleted from the journal has no messages. */
  private internPrompt(id: string, messages: Message[] = [], parent = ''): number {
    if (!this.promptIndex.has(id)) {
      const parentIndex = this.promptIndex.get(parent);
      if (parentIndex !== undefined) this.log.parents[this.log.prompts.length] = parentIndex;
      this.promptIndex.set(id, this.log.prompts.length);
      this.log.prompts.push(messages.map(({ role, content }) => [role, this.internText(content)]));
      this.characters += messages.length * MESSAGE_CHARACTERS;
    }
    return this.promptIndex.get(id)!;
  }

  private internText(content: string): number {
    if (!this.textIndex.has(content)) {
      this.textIndex.set(content, this.log.texts.push(content) - 1);
      this.characters += content.length;
    }
    return this.textIndex.get(content)!;
  }
}

interface Index {
  manifestTime: number | undefined;
  builder: LogBuilder;
  cursor: JournalCursor;
  source: ReplySource;
}

export interface RunReplies extends Required<ReplySource> {
  /** `detail` for many replies, with one read of the journal. */
  details(ids: number[]): Promise<ReplyDetail[]>;
}

/** A run directory's replies. Each query reads only the journal records added since the last. */
export function openReplies(directory: string): RunReplies {
  let latest: Promise<Index | undefined> = Promise.resolve(undefined);
  // Reads are serialized, and the index is rebuilt after a failed one.
  const getUpdatedIndex = (): Promise<Index> => {
    const next = latest.then((index) => updateIndex(directory, index));
    latest = next.catch(() => undefined);
    return next;
  };
  return {
    arms: async () => (await getUpdatedIndex()).source.arms(),
    query: async (query) => (await getUpdatedIndex()).source.query(query),
    detail: async (id) => (await getUpdatedIndex()).source.detail(id),
    async details(ids) {
      const { log } = (await getUpdatedIndex()).builder;
      return ids.map((id) => createDetail(log, id));
    },
    async correct(id, position, answer) {
      const { log } = (await getUpdatedIndex()).builder;
      const { replyKey, arm, asks } = getLoggedReading(log, id);
      const question = log.arms[arm]!.questions[asks[position] ?? -1];
      if (replyKey === undefined || !question) {
        throw new InputError(
          `Reply ${id} is not an answer in character, so it cannot be corrected.`,
        );
      }
      const markers = question.options.map(({ marker }) => marker);
      if (answer != null && !markers.includes(answer)) {
        throw new InputError(
          `"${answer}" is no option of the item. Use ${markers.join(', ')} or none.`,
        );
      }
      await appendCorrection(directory, {
        time: new Date().toISOString(),
        replyKey,
        position,
        answer,
      });
    },
  };
}

async function updateIndex(directory: string, index: Index | undefined): Promise<Index> {
  // A new manifest may have more arms.
  const manifestTime = statSync(getManifestPath(directory), { throwIfNoEntry: false })?.mtimeMs;
  if (!index || index.manifestTime !== manifestTime || index.builder.copies.isStale) {
    const builder = new LogBuilder((await readManifest(directory)).arms, index?.builder.copies);
    index = {
      manifestTime,
      builder,
      cursor: new JournalCursor(),
      source: createLogSource(builder.log),
    };
  }
  const { builder, cursor } = index;
  await scanJournal(directory, (record) => builder.add(record), cursor);
  await builder.loadCorrections(directory);
  return builder.copies.isStale ? updateIndex(directory, index) : index;
}
