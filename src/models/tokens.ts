import { estimateTokenCount } from 'tokenx';
import type { Message } from '../persona/message.ts';
import type { RawReply, Usage } from './model.ts';

/** Chat templates wrap each message, and open the reply, with a few tokens of their own. */
const TOKENS_AROUND_MESSAGE = 4;

/** An estimate: each model has its own tokenizer. */
export function estimatePromptTokens(messages: readonly Message[]): number {
  return messages.reduce(
    (sum, { content }) => sum + estimateTokenCount(content) + TOKENS_AROUND_MESSAGE,
    TOKENS_AROUND_MESSAGE,
  );
}

/** In UTF-8, with room for each message's role and delimiters. No prompt has more tokens than this. */
export function getPromptBytes(messages: readonly Message[]): number {
  return messages.reduce(
    (sum, { content }) => sum + Buffer.byteLength(content) + 2 * TOKENS_AROUND_MESSAGE,
    0,
  );
}

/** For a call whose server reports no usage. It cannot count hidden reasoning. */
export function estimateUsage(inputTokens: number, replies: readonly RawReply[]): Usage {
  const outputTokens = replies.reduce((sum, reply) => sum + estimateReplyTokens(reply), 0);
  return { inputTokens, outputTokens };
}

/** An estimate, with one for the token that ends the reply. */
function estimateReplyTokens({ text, reasoning, refusal }: RawReply): number {
  return estimateTokenCount(text) + estimateTokenCount(reasoning) + estimateTokenCount(refusal) + 1;
}
