import type { Random } from '../../../stats/random.ts';
import { getOptionLabel, type AnswerFormat, type RawReply } from '../../model.ts';
import type { DecodingContext, Encode, Sampling } from './engine.ts';

/**
 * The text forced before each answer of the `label` style. Without the repeated item, a small model
 * answers a form by listing the options in order, which reads as a shift.
 */
export const LABEL_PREFILL = '{item}\nMy answer is "';

/** A reply up to and including one of its answers. */
export interface PartialReply {
  /** As it is stored: answers and item numbers only. */
  text: string;
  /** As the model reads it, with any prefill. */
  context: string;
}

interface Continuation extends PartialReply {
  tokens: number[];
}

interface Split {
  /** The probabilities are conditional on a valid token, and sum to 1. */
  branches: { continuations: Continuation[]; probability: number }[];
  /** The unconstrained probability of all valid tokens. */
  validProbability: number;
}

export const EMPTY_REPLY: PartialReply = { text: '', context: '' };

/** Appends each distinct answer of question `index` to `reply`. */
export function appendAnswers(
  { style, questions }: AnswerFormat,
  index: number,
  reply: PartialReply,
): PartialReply[] {
  const { text: item, options } = questions[index]!;
  const isLabel = style === 'label';
  const lineStart = questions.length === 1 ? '' : `${index === 0 ? '' : '\n'}${index + 1}. `;
  // The previous label's quote closes here, so that "Agree" stays a prefix of "Agree strongly".
  const prefill = isLabel
    ? (index === 0 ? '' : '"') + lineStart + LABEL_PREFILL.replace('{item}', () => item.trim())
    : lineStart;
  const answers = new Set(
    options.map((option) => (isLabel ? getOptionLabel(option) : option.marker)),
  );
  return [...answers].map((answer) => ({
    text: reply.text + lineStart + answer,
    context: reply.context + prefill + answer,
  }));
}

/**
 * Samples one reply for each random stream in `trials`. Trials traverse the trie of valid replies
 * together and split where they sample different tokens, so each distinct prefix is evaluated once,
 * as an extension of a cached one, in a batch with other branches.
 */
export async function generateAnswers(
  context: DecodingContext,
  format: AnswerFormat,
  trials: Random[],
): Promise<RawReply[]> {
  const replies = new Map<Random, RawReply>();
  const questionCount = format.questions.length;

  /** `validProbabilities` has one element for each question up to the one that `candidates` answer. */
  async function sampleAnswer(
    candidates: Continuation[],
    validProbabilities: number[],
    group: Random[],
  ): Promise<void> {
    if (candidates.length === 1) return sampleNextAnswer(candidates[0]!, validProbabilities, group);
    const { branches, validProbability } = await splitContinuations(context, candidates);
    const updated = validProbabilities.with(-1, validProbabilities.at(-1)! * validProbability);
    const probabilities = applySampling(
      branches.map(({ probability }) => probability),
      context.sampling,
    );
    const groups = Map.groupBy(group, (trial) => sampleIndex(probabilities, trial));
    await Promise.all(
      branches.map(async ({ continuations }, index) => {
        if (groups.has(index)) await sampleAnswer(continuations, updated, groups.get(index)!);
      }),
    );
  }

  async function sampleNextAnswer(
    reply: PartialReply,
    validProbabilities: number[],
    group: Random[],
  ): Promise<void> {
    const index = validProbabilities.length;
    if (index < questionCount) {
      const candidates = getContinuations(context.encode, format, index, reply);
      return sampleAnswer(candidates, [...validProbabilities, 1], group);
    }
    const mean = validProbabilities.reduce((sum, value) => sum + value) / questionCount;
    // Four digits keep the journal small.
    const validProbability = Number(mean.toPrecision(4));
    for (const trial of group) replies.set(trial, { text: reply.text, validProbability });
  }

  await sampleNextAnswer(EMPTY_REPLY, [], trials);
  return trials.map((trial) => replies.get(trial)!);
}

/** Options are shown as "(A)", so a model may open the bracket before it writes the letter. */
function getContinuations(
  encode: Encode,
  format: AnswerFormat,
  index: number,
  reply: PartialReply,
): Continuation[] {
  const openings = format.style === 'letter' ? ['', '('] : [''];
  return appendAnswers(format, index, reply).flatMap((next) =>
    openings.map((opening) => ({ ...next, tokens: encode(opening + next.context) })),
  );
}

/** The log probability of each marker of the first question, before temperature and top-p. */
export async function getMarkerLogprobs(
  context: DecodingContext,
  format: AnswerFormat,
): Promise<RawReply['topTokens']> {
  const totals = new Map<string, number>();
  async function visitBranches(candidates: Continuation[], pathProbability: number): Promise<void> {
    // Omitted, since JSON cannot represent log(0).
    if (pathProbability === 0) return;
    if (candidates.length === 1) {
      const { text } = candidates[0]!;
      totals.set(text, (totals.get(text) ?? 0) + pathProbability);
      return;
    }
    const { branches } = await splitContinuations(context, candidates);
    for (const { continuations, probability } of branches) {
      await visitBranches(continuations, pathProbability * probability);
    }
  }
  await visitBranches(getContinuations(context.encode, format, 0, EMPTY_REPLY), 1);
  return [...totals]
    .map(([token, probability]) => ({ token, logprob: Math.log(probability) }))
    .sort((a, b) => b.logprob - a.logprob);
}

/** Splits `candidates` at the first token on which they differ. The tokens before it are forced. */
async function splitContinuations(
  { engine, signal }: DecodingContext,
  candidates: Continuation[],
): Promise<Split> {
  signal.throwIfAborted();
  const first = candidates[0]!.tokens;
  const isShared = (index: number): boolean =>
    candidates.every(({ tokens }) => tokens[index] === first[index]);
  let offset = 0;
  while (offset < first.length && isShared(offset)) offset++;
  const nextTokens = [...new Set(candidates.flatMap(({ tokens }) => tokens[offset] ?? []))];
  if (nextTokens.length === 0) {
    const [a, b] = candidates.map(({ text }) => JSON.stringify(text));
    throw new Error(`its tokenizer cannot tell ${a} from ${b}.`);
  }

  const probabilities = await engine.getProbabilities(first.slice(0, offset), nextTokens, signal);
  const total = probabilities.reduce((sum, probability) => sum + probability);
  const complete = candidates.filter(({ tokens }) => tokens.length === offset);
  const validProbability = complete.length > 0 ? 1 : total;
  const branches = nextTokens.map((token, index) => ({
    continuations: candidates.filter(({ tokens }) => tokens[offset] === token),
    probability: probabilities[index]! / validProbability,
  }));
  // With options "1" and "10", any token other than "0" ends the answer as "1".
  if (complete.length > 0) {
    branches.push({ continuations: complete, probability: Math.max(0, 1 - total) });
  }
  return { branches, validProbability };
}

/** Applies top-p and then temperature, in llama.cpp's order. The result sums to 1. */
export function applySampling(probabilities: number[], { temperature, topP }: Sampling): number[] {
  const descending = [...probabilities.entries()].sort(([, a], [, b]) => b - a);
  const highest = descending[0]![1];
  const weights = probabilities.map(() => 0);
  let cumulative = 0;
  for (const [index, probability] of descending) {
    // Relative to the highest, so that a low temperature cannot round every weight to zero.
    weights[index] = probability === highest ? 1 : (probability / highest) ** (1 / temperature);
    cumulative += probability;
    if (temperature === 0 || (topP < 1 && cumulative >= topP)) break;
  }
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

export function sampleIndex(probabilities: number[], random: Random): number {
  let rest = random();
  const index = probabilities.findIndex((probability) => (rest -= probability) < 0);
  // Rounding can leave the sum slightly below 1.
  return index >= 0 ? index : probabilities.findLastIndex((probability) => probability > 0);
}
