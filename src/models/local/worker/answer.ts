import type { Message } from '../../../persona/message.ts';
import { createSeededRandom } from '../../../stats/random.ts';
import { ModelError } from '../../errors.ts';
import type { AnswerFormat, RawReply, Request, Settings } from '../../model.ts';
import type { WorkerCompletion } from '../protocol.ts';
import {
  appendAnswers,
  EMPTY_REPLY,
  generateAnswers,
  getMarkerLogprobs,
  LABEL_PREFILL,
  type PartialReply,
} from './constrained.ts';
import type { DecodingContext, Engine, Sampling } from './engine.ts';
import { generateText, getTextLimits } from './free-text.ts';

/**
 * A call stops at about this many reply tokens and leaves its other seeds for the next, so that
 * progress shows and a cancel loses little.
 */
const TOKENS_PER_CALL = { constrained: 4000, text: 500 };
/** A form this short takes all seeds in one call, since a split would evaluate its prefixes again. */
const MAX_UNSPLIT_QUESTIONS = 10;

export async function completeRequest(
  engine: Engine,
  { messages, format, settings, seeds, probabilities }: Request,
  signal: AbortSignal,
): Promise<WorkerCompletion> {
  signal.throwIfAborted();
  const sampling = getSampling(settings);
  const encode = engine.createEncoder(messages);
  const inputTokens = encode('').length;
  const countReplyTokens = (text: string): number => encode(text).length - inputTokens;
  // An answer that is read from JSON cannot be a bare option.
  const isText = format.style === 'text' || !!format.field || !!settings.responseFormat;
  const limits = getTextLimits({ format, settings });
  let maxLength = limits.maxTokens;
  if (!isText) {
    const longest = getLongestReply(format);
    checkMaxTokens(countReplyTokens(longest.text), settings);
    maxLength = countReplyTokens(longest.context);
  }
  checkContextLimit(engine, inputTokens, maxLength, messages);
  const cachedInputTokens = engine.countCachedTokens(encode(''));

  const tokenBudget = TOKENS_PER_CALL[isText ? 'text' : 'constrained'];
  const isUnsplit = !isText && format.questions.length <= MAX_UNSPLIT_QUESTIONS;
  const replyCount = isUnsplit ? seeds.length : Math.ceil(tokenBudget / Math.max(1, maxLength));
  const trials = seeds.slice(0, replyCount).map((seed) => createSeededRandom(seed));
  const context: DecodingContext = { engine, encode, sampling, signal };
  const replies: RawReply[] = [];
  if (isText) {
    for (const trial of trials) {
      replies.push(await generateText(context, limits, settings.responseFormat, trial));
    }
  } else replies.push(...(await generateAnswers(context, format, trials)));

  if (probabilities && format.style === 'letter') {
    const topTokens = await getMarkerLogprobs(context, format);
    for (const reply of replies) reply.topTokens = topTokens;
  }
  const outputTokens = replies.reduce((sum, { text }) => sum + countReplyTokens(text), 0);
  const sent = {
    ...settings,
    ...sampling,
    ...(isText && limits),
    ...(!isText && format.style === 'label' && { prefill: LABEL_PREFILL }),
    n: replies.length,
  };
  return {
    replies,
    usage: { inputTokens, cachedInputTokens, outputTokens },
    sent,
    constrained: !isText,
  };
}

function getSampling({ temperature = 1, topP = 1, reasoningEffort = 'none' }: Settings): Sampling {
  if (reasoningEffort !== 'none') {
    throw new ModelError(
      'bad-setting',
      'The built-in model answers at once, without reasoning. Remove reasoningEffort from config.',
    );
  }
  return { temperature, topP };
}

function getLongestReply(format: AnswerFormat): PartialReply {
  return format.questions.reduce(
    (reply, _, index) =>
      appendAnswers(format, index, reply).sort((a, b) => b.text.length - a.text.length)[0]!,
    EMPTY_REPLY,
  );
}

function checkMaxTokens(replyLength: number, { maxTokens = Infinity }: Settings): void {
  if (replyLength <= maxTokens) return;
  throw new ModelError(
    'bad-setting',
    `A whole answer takes up to ${replyLength} tokens, and maxTokens is ${maxTokens}. Raise or remove it.`,
  );
}

function checkContextLimit(
  engine: Engine,
  promptLength: number,
  replyLength: number,
  messages: Message[],
): void {
  if (promptLength + replyLength <= engine.contextLimit) return;
  const turnCount = messages.filter(({ role }) => role === 'assistant').length;
  const advice =
    turnCount > 0
      ? `It has a history of ${turnCount} turns, which is never cut. Use fewer turns`
      : 'Shorten the prompt or the questionnaire';
  throw new ModelError(
    'bad-request',
    `The prompt has ${promptLength} tokens and the reply needs ${replyLength}, but this model holds ` +
      `${engine.contextLimit} in all. ${advice}, or choose another model.`,
  );
}
