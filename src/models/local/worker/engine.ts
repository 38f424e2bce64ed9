import type { Message } from '../../../persona/message.ts';
import type { Settings } from '../../model.ts';

/** The tokens of a prompt followed by the start of its reply. */
export type Encode = (reply: string) => number[];

export interface Sampling {
  temperature: number;
  topP: number;
}

export interface TokenOptions extends Sampling {
  seed: number;
  /** From `createGrammarState`. */
  grammar?: object;
  /** Selects a closing quote, if the grammar allows one. */
  closesString?: boolean;
}

/** The language model operations that decoding needs. Concurrent calls are batched. */
export interface Engine {
  /** The maximum token count of a prompt plus its reply. */
  readonly contextLimit: number;
  createEncoder(messages: Message[]): Encode;
  decode(tokens: number[]): string;
  /** Each candidate's probability of being the next token, out of the whole vocabulary. */
  getProbabilities(tokens: number[], candidates: number[], signal: AbortSignal): Promise<number[]>;
  /** Samples the next token from the whole vocabulary. Null is an end-of-generation token. */
  sampleToken(
    prompt: number[],
    generated: number[],
    options: TokenOptions,
    signal: AbortSignal,
  ): Promise<number | null>;
  /** For one reply. Each token that is sampled with it advances it. */
  createGrammarState(responseFormat: NonNullable<Settings['responseFormat']>): Promise<object>;
  /** How many of a prompt's first tokens need no evaluation. */
  countCachedTokens(tokens: number[]): number;
}

/** State shared by all replies of one call. */
export interface DecodingContext {
  engine: Engine;
  encode: Encode;
  sampling: Sampling;
  signal: AbortSignal;
}
