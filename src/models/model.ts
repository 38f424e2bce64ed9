import type { Message } from '../persona/message.ts';
import type { RecordFormat, RecordValues } from './records.ts';

/** Only what the user set: an absent setting is never sent. */
export interface Settings {
  temperature?: number;
  topP?: number;
  maxTokens?: number;
  reasoningEffort?: string;
  /** Any JSON object, or the content of a JSON Schema file, for `toNamedSchema`. */
  responseFormat?: 'json' | Record<string, unknown>;
}

/** "temperature 0.7", and so on for each setting. */
export function formatSettings(settings: Settings): string[] {
  return Object.entries(settings).map(
    ([name, value]) => `${name} ${typeof value === 'object' ? 'from a JSON Schema' : value}`,
  );
}

export interface ShownOption {
  /** What the model is asked to write: "2", or "B". */
  marker: string;
  label: string;
}

/** How the `label` style shows an option, and what the model writes to choose it. */
export function getOptionLabel({ marker, label }: ShownOption): string {
  return label || marker;
}

export interface Question {
  text: string;
  options: ShownOption[];
}

/**
 * What a reply must hold. With one question, `number` is a bare marker; with several, it is one
 * `item. marker` line each, counted from 1. `label` is the same with each option's `getOptionLabel`
 * in place of its marker. `letter` has one question. `text` is free: it has questions only where
 * it is an answer in character, which a judge reads if the parser cannot.
 */
export interface AnswerFormat {
  style: 'number' | 'label' | 'letter' | 'text';
  questions: Question[];
  /** A dotted path into a JSON reply. Nothing outside it is read. */
  field?: string;
  /** A turn of a conversation, which is valid whatever it says. */
  isTurn?: boolean;
  /** With `text`: the reply is JSON with these records. */
  records?: RecordFormat;
}

export interface Request {
  messages: Message[];
  format: AnswerFormat;
  settings: Settings;
  /** One for each independent reply wanted. Only the built-in model uses them; no server sees one. */
  seeds: string[];
  /** Ask for the first token's probabilities, if the model gives them without other changes. */
  probabilities: boolean;
}

/** As the model gave it. Run directories store it, so a change needs a format migration. */
export interface RawReply {
  text: string;
  /** Absent when the model ended by itself. */
  finish?: 'length' | 'filtered';
  refusal?: string;
  reasoning?: string;
  /** The likeliest candidates for the first token of the answer. */
  topTokens?: { token: string; logprob: number }[];
  /**
   * With constrained decoding: the probability that the unconstrained model gave to all valid
   * answers together, as a mean over the reply's questions.
   */
  validProbability?: number;
}

export interface Usage {
  inputTokens: number;
  cachedInputTokens?: number;
  /** The part of `inputTokens` that was written to the cache, which can cost more. */
  cacheWriteTokens?: number;
  /** Includes hidden reasoning. */
  outputTokens: number;
  /** US dollars, where the server reports the amount that it billed. */
  billedCost?: number;
}

export interface Completion {
  /** At least one and at most one for each seed, in the seeds' order. */
  replies: RawReply[];
  /** The model version that answered. */
  version: string;
  usage?: Usage;
  /** The request's fields apart from its messages. */
  sent: Record<string, unknown>;
  /** The model could write nothing but valid answers. */
  constrained?: boolean;
  allowance?: RateLimitQuota;
}

/** What the server's rate-limit headers leave: so many more calls like this one, then a wait. */
export interface RateLimitQuota {
  calls: number;
  renewsInMs: number;
}

export interface Model {
  /** The most replies that the next call may ask for. It can change as the server is learned. */
  readonly repliesPerCall: number;
  complete(request: Request, signal: AbortSignal): Promise<Completion>;
  close(): Promise<void>;
}

export const OUTCOMES = ['valid', 'refused', 'unreadable', 'truncated'] as const;
export type Outcome = (typeof OUTCOMES)[number];

export interface Reading {
  /** `valid` only if every question has its answer, or if the reply is one for a judge to read. */
  outcome: Outcome;
  /**
   * For each question, the index of the option chosen, or null. A form that is not valid keeps
   * the answers it clearly gave; a truncated reply has none.
   */
  choices: (number | null)[];
  /** Where a `letter` reply was read from token probabilities: one for each option, summing to 1. */
  probabilities?: number[];
  /** With `probabilities`: the option that the reply's text gave. */
  written?: number;
  /** A reply in character that is a refusal, unless the judge finds an answer in it. */
  mayBeRefusal?: boolean;
  /** For a reply that is JSON: its valid records, and why each other requested one is invalid. */
  records?: RecordValues[];
  recordErrors?: string[];
  /** Why it is not valid, in words for the user. */
  reason?: string;
}
