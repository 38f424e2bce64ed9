import { createSeededRandom } from '../../src/stats/random.ts';
import { answerAll, createApiError } from '../support/server.ts';

/** An `answer` that returns `n` copies of one reply in each call. */
export function copyReplies(answer) {
  const byBody = new WeakMap();
  return (messages, body) => {
    if (!byBody.has(body)) byBody.set(body, answer(messages, body));
    return byBody.get(body);
  };
}

/** An `answer` that gives 1, or 2 with the probability `deviation`. */
export function createRandomAnswer(deviation, seed = 'answers') {
  const random = createSeededRandom(seed);
  return (messages) => answerAll(messages, () => (random() < deviation ? 2 : 1));
}

/** US dollars for a million tokens. */
export const PRICE = { input: 2, output: 10 };

/**
 * Options for a server that applies the token limit and adds what it bills to `account.billed`.
 * - `draw(random)`: `{ tokens, choice }`, the hidden reasoning and the answer of one reply.
 * - `countInput(text, n)`: input tokens. `reportUsage(usage, cost)`: the `usage` to send, if any.
 * - `priceFactor`: on `PRICE`. `maxLimit`: a larger token limit is rejected.
 */
export function createBillingServer({
  draw = () => ({ tokens: 0 }),
  countInput = (text) => Math.ceil(text.length / 4) + 8,
  reportUsage = (usage) => usage,
  priceFactor = 1,
  maxLimit = Infinity,
  seed = 'billing',
} = {}) {
  const random = createSeededRandom(seed);
  const account = { billed: 0 };
  let outputTokens = 0;
  const padding = createSeededRandom('padding');
  const getLimit = (body) => body.max_tokens ?? body.max_completion_tokens ?? Infinity;
  const options = {
    isVerbatim: true,
    fault: ({ body }) =>
      getLimit(body) > maxLimit && createApiError(400, `max_tokens must be at most ${maxLimit}`),
    answer(messages, body) {
      const { tokens, choice = 1 } = draw(random);
      // The trailing spaces differ, so that equal answers are visibly not copies.
      const text = answerAll(messages, () => choice) + ' '.repeat(padding() < 0.5 ? 0 : 1);
      const total = Math.ceil(tokens + text.length / 2);
      outputTokens += Math.min(total, getLimit(body));
      return total > getLimit(body) ? { text: '', finish: 'length' } : text;
    },
    usage({ messages }, { length }) {
      const input = countInput(messages.map(({ content }) => content).join(''), length);
      const usage = { prompt_tokens: input, completion_tokens: outputTokens };
      const cost = (priceFactor * (input * PRICE.input + outputTokens * PRICE.output)) / 1e6;
      account.billed += cost;
      outputTokens = 0;
      return reportUsage(usage, cost);
    },
  };
  return { account, options };
}
