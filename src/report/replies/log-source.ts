import { InputError } from '../../input/problem.ts';
import type { Outcome, Question, RawReply, Reading, ShownOption } from '../../models/model.ts';
import type { Role } from '../../persona/message.ts';
import { mergeReadings, type MergedReading } from '../../replies/judgment.ts';
import { toPrintableLine } from '../printable.ts';
import type { ReplyArm, ReplyDetail, ReplyFilter, ReplyRow, ReplySource } from './source.ts';

/** A run's replies, with all that repeats stored once. Plain JSON, since the HTML export holds one. */
export interface ReplyLog {
  arms: LoggedArm[];
  /** The contents of the prompts' messages. */
  texts: string[];
  prompts: [role: Role, text: number][][];
  /** By a prompt's index, that of the prompt whose messages come before its own. */
  parents: Record<number, number>;
  readings: LoggedReading[];
  /** A judge's choices, by `LoggedArm.judge` and then by `replyKey`. */
  judgments: Record<string, (number | null)[]>[];
  /** By `replyKey`: positions with their markers. It is replaced whole, never changed. */
  corrections: Record<string, [number, string | null][]>;
  /** Columns, with an entry for each reply. `time` is in milliseconds since 1970. */
  replies: Record<'reading' | 'prompt' | 'trial' | 'time', number[]>;
}

interface LoggedArm extends Omit<ReplyArm, 'items'> {
  questions: Question[];
  /** The index of its judge's readings. */
  judge?: number;
}

export interface LoggedReading extends Reading {
  /** For a reply in character that a judge may read. */
  replyKey?: string;
  /** The start of the field that was read, where the arm has one. */
  utterance?: string;
  /** For a conversation's turn, its number from 1. */
  turn?: number;
  arm: number;
  asks: number[];
  version: string;
  reply: RawReply;
}

export const MAX_EXCERPT_LENGTH = 200;

/** Answers queries from a log, in Node and in the HTML export alike. The log may grow. */
export function createLogSource(log: ReplyLog): ReplySource {
  // Cached, since scrolling requests many pages with the same `filter`.
  let last = { key: '', ids: [] as number[] };
  return {
    arms: () =>
      Promise.resolve(
        log.arms.map(({ id, label, model, isJudged, isInstrument, questions }) => ({
          id,
          label,
          model,
          isJudged,
          isInstrument,
          items: questions.map(({ text }) => text),
        })),
      ),
    query({ filter, offset, limit, listId }) {
      const total = log.replies.reading.length;
      const key = JSON.stringify([filter, total, listId]);
      if (key !== last.key) last = { key, ids: findMatchingIds(log, filter) };
      const rows = last.ids.slice(offset, offset + limit).map((id) => createRow(log, id, filter));
      return Promise.resolve({ matches: last.ids.length, total, rows });
    },
    detail: (id) => Promise.resolve(createDetail(log, id)),
  };
}

type ShownReading = LoggedReading & MergedReading & { judged?: (number | null)[] };

/** With the judge's readings and the corrections merged in. */
function getShownReading(log: ReplyLog, reading: LoggedReading): ShownReading {
  const { replyKey, choices, arm } = reading;
  if (replyKey === undefined) {
    return { ...reading, readBy: choices.map((choice) => (choice === null ? null : 'parser')) };
  }
  const judged = log.judgments[log.arms[arm]!.judge ?? -1]?.[replyKey];
  const corrected = new Map(log.corrections[replyKey]);
  const merged = mergeReadings(reading, getQuestions(log, reading), judged, corrected);
  return { ...reading, ...merged, judged };
}

/** Throws an InputError if there is no reply `id`. */
export function getLoggedReading(log: ReplyLog, id: number): LoggedReading {
  const reading = log.readings[log.replies.reading[id] ?? -1];
  if (!reading) throw new InputError(`The run has no reply ${id}.`);
  return reading;
}

function matchesReader(
  { readBy, choices, judged }: ShownReading,
  position: number,
  filter: NonNullable<ReplyFilter['readBy']>,
): boolean {
  const reader = readBy[position];
  if (filter === 'no-answer') return reader === 'judge' && choices[position] === null;
  if (filter !== 'disagreement') return reader === filter;
  return reader === 'parser' && judged !== undefined && judged[position] !== choices[position];
}

function findMatchingIds(log: ReplyLog, filter: ReplyFilter): number[] {
  const { arms, item, itemNumber, outcome, readBy, search = '' } = filter;
  const searchText = search.trim().toLowerCase();
  const passes = log.readings.map((reading) => {
    if (arms && !arms.includes(log.arms[reading.arm]!.id)) return false;
    const position = findItemPosition(log, reading, filter);
    if ((item ?? itemNumber) !== undefined && position < 0) return false;
    if (outcome || readBy) {
      const shown = getShownReading(log, reading);
      if (outcome && getItemOutcome(shown, position) !== outcome) return false;
      const positions = position < 0 ? [...shown.choices.keys()] : [position];
      if (readBy && !positions.some((each) => matchesReader(shown, each, readBy))) return false;
    }
    const { text, reasoning, refusal } = reading.reply;
    return (
      !searchText ||
      [text, reasoning, refusal].some((part) => part?.toLowerCase().includes(searchText))
    );
  });
  const ids: number[] = [];
  log.replies.reading.forEach((reading, id) => passes[reading] && ids.push(id));
  return ids;
}

function getQuestions(log: ReplyLog, { arm, asks }: LoggedReading): Question[] {
  return asks.map((index) => log.arms[arm]!.questions[index]!);
}

/** The index of `item` among the call's questions, or -1. */
function findItemPosition(
  log: ReplyLog,
  { arm, asks }: LoggedReading,
  { item, itemNumber }: ReplyFilter,
): number {
  if (item === undefined) return itemNumber === undefined ? -1 : asks.indexOf(itemNumber - 1);
  return asks.findIndex((index) => log.arms[arm]!.questions[index]!.text === item);
}

/** As in the report's counts, a form is valid for each question that it answered. */
function getItemOutcome({ choices, outcome }: LoggedReading, position: number): Outcome {
  return choices[position] == null ? outcome : 'valid';
}

function getChosenOptions(log: ReplyLog, reading: LoggedReading): (ShownOption | undefined)[] {
  return getQuestions(log, reading).map(
    ({ options }, index) => options[reading.choices[index] ?? -1],
  );
}

function createRow(log: ReplyLog, id: number, filter: ReplyFilter): ReplyRow {
  const reading = getShownReading(log, getLoggedReading(log, id));
  const { asks, reply, turn } = reading;
  const position = findItemPosition(log, reading, filter);
  const readers = position < 0 ? reading.readBy : [reading.readBy[position]];
  const options =
    position < 0 ? getChosenOptions(log, reading) : [getChosenOptions(log, reading)[position]];
  return {
    id,
    arm: log.arms[reading.arm]!.label,
    trial: log.replies.trial[id]! + 1,
    asked: turn
      ? `Turn ${turn}`
      : asks.length === 1
        ? `Item ${asks[0]! + 1}`
        : `${asks.length} items`,
    outcome: getItemOutcome(reading, position),
    excerpt: toPrintableLine(
      (reading.utterance ?? (reply.text || reply.refusal || ''))
        .slice(0, MAX_EXCERPT_LENGTH)
        .trim()
        .replace(/\s*\n/g, ' ↵ '),
    ),
    answer: options.some(Boolean) ? options.map((option) => option?.marker ?? '–').join(' ') : '',
    readBy: (['user', 'judge'] as const).find((reader) => readers.includes(reader)),
  };
}

function listMessages(log: ReplyLog, prompt: number): ReplyDetail['messages'] {
  const chain: ReplyLog['prompts'] = [];
  for (let index: number | undefined = prompt; index !== undefined; index = log.parents[index]) {
    chain.push(log.prompts[index]!);
  }
  return chain
    .reverse()
    .flatMap((own) => own.map(([role, text]) => ({ role, content: log.texts[text]! })));
}

export function createDetail(log: ReplyLog, id: number): ReplyDetail {
  const reading = getShownReading(log, getLoggedReading(log, id));
  const { version, reply, outcome, reason, probabilities } = reading;
  const questions = getQuestions(log, reading);
  const formatOption = ({ marker, label }: ShownOption): string => `${marker}: ${label}`;
  return {
    arm: log.arms[reading.arm]!.label,
    model: log.arms[reading.arm]!.model,
    trial: log.replies.trial[id]! + 1,
    time: new Date(log.replies.time[id]!).toISOString(),
    version,
    messages: listMessages(log, log.replies.prompt[id]!),
    reply,
    outcome,
    reason,
    answers: reading.choices.length
      ? getChosenOptions(log, reading).map((option, index) => {
          const { text, options } = questions[index]!;
          const judged = reading.judged && (options[reading.judged[index]!] ?? null);
          return {
            question: text,
            item: reading.asks[index]! + 1,
            options,
            marker: option?.marker ?? null,
            answer: option ? formatOption(option) : null,
            readBy: reading.readBy[index]!,
            judgeAnswer: judged === null ? 'no answer' : judged && formatOption(judged),
          };
        })
      : [],
    isJudged: reading.replyKey !== undefined,
    probabilities: probabilities?.map((probability, index) => ({
      option: formatOption(questions[0]!.options[index]!),
      probability,
    })),
  };
}
