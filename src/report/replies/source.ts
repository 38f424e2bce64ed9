import type { Outcome, RawReply, ShownOption } from '../../models/model.ts';
import type { Message } from '../../persona/message.ts';
import type { ReadBy } from '../../replies/judgment.ts';

/** A run's raw replies, a page at a time. Everything in and out is plain JSON. */
export interface ReplySource {
  arms(): Promise<ReplyArm[]>;
  query(query: ReplyQuery): Promise<ReplyPage>;
  detail(id: number): Promise<ReplyDetail>;
  /**
   * Sets one answer of a reply in character to an option's marker or to null, or with undefined
   * withdraws its correction. Absent where nothing can be stored.
   */
  correct?(id: number, position: number, answer?: string | null): Promise<void>;
}

export interface ReplyArm {
  id: string;
  /** With the model, where the run has several. */
  label: string;
  /** The text of each question that it asks. */
  items: string[];
  model: string;
  /** It replies in character. */
  isJudged?: boolean;
  /** It belongs to a judge or to the comprehension check. */
  isInstrument?: boolean;
}

/** For each value of `ReplyFilter.readBy`, its name in the panel. */
export const READER_FILTERS = {
  parser: 'Read by the parser',
  judge: 'Judged',
  'no-answer': 'Judged as no answer',
  disagreement: 'Judge and parser disagree',
  user: 'Corrected',
} as const;

export interface ReplyFilter {
  arms?: string[];
  /** A question's text. A form's outcome and answer are then those for that question. */
  item?: string;
  /** The same by its number among an arm's questions, from 1. */
  itemNumber?: number;
  outcome?: Outcome;
  readBy?: keyof typeof READER_FILTERS;
  /** Looked for, in any letter case, in the reply, its reasoning and any refusal. */
  search?: string;
}

export interface ReplyQuery {
  filter: ReplyFilter;
  offset: number;
  limit: number;
  /** Queries with one `listId` and filter see the same replies, whatever is corrected meanwhile. */
  listId?: number;
}

export interface ReplyPage {
  /** How many replies pass the filter. */
  matches: number;
  /** How many replies there are to look through. */
  total: number;
  /** In the order they arrived. */
  rows: ReplyRow[];
}

export interface ReplyRow {
  /** Stays the same as the run grows. */
  id: number;
  arm: string;
  /** Counted from 1. */
  trial: number;
  /** "Item 3", "7 items" or "Turn 2". */
  asked: string;
  outcome: Outcome;
  /** The start of the reply, on one line. */
  excerpt: string;
  /** The markers of the options chosen. */
  answer: string;
  /** Absent if the parser alone read it. */
  readBy?: 'judge' | 'user';
}

export interface ReplyAnswer {
  question: string;
  /** The question's number in its arm, from 1. */
  item: number;
  options: ShownOption[];
  /** The chosen option's marker, and the same with its label. Null if none was chosen. */
  marker: string | null;
  answer: string | null;
  readBy: ReadBy | null;
  /** The judge's reading, whether or not it counts. */
  judgeAnswer?: string;
}

export interface ReplyDetail {
  arm: string;
  model: string;
  trial: number;
  time: string;
  version: string;
  messages: Message[];
  reply: RawReply;
  outcome: Outcome;
  /** Why it is not valid. */
  reason?: string;
  /** For each question, in the order asked: the option chosen, if any. */
  answers: ReplyAnswer[];
  /** It is a reply in character, whose readings can be corrected. */
  isJudged: boolean;
  /** Where it was read from token probabilities. */
  probabilities?: { option: string; probability: number }[];
}
