import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

/** Answers a bare "1", or "1" to each numbered item of a form. */
export function answerAll(messages, pick = () => 1) {
  const items = messages.at(-1).content.match(/^\d+(?=\. )/gm) ?? [];
  const numbers = [...new Set(items)];
  if (numbers.length < 2) return String(pick(0));
  return numbers.map((item, index) => `${item}. ${pick(index)}`).join('\n');
}

/** For one set of four options: 28 single items and 7 forms. */
export const CHECK_REPLY_COUNT = 35;

/** The right reply to a prompt of the comprehension check, or undefined for any other prompt. */
export function answerCheck(messages) {
  const { content } = messages.at(-1);
  const labels = Array.from(
    content.matchAll(/For this item, choose "(.*)"\.$/gm),
    ([, label]) => label,
  );
  if (labels.length === 0) return undefined;
  const numbers = new Map(
    Array.from(content.matchAll(/^(\S+) = (.*)$/gm), ([, number, label]) => [label, number]),
  );
  const answers = labels.map((label) => numbers.get(label) ?? label);
  if (answers.length === 1) return answers[0];
  return answers.map((answer, index) => `${index + 1}. ${answer}`).join('\n');
}

export const createApiError = (status, message, fields = {}, headers = {}) => ({
  status,
  headers,
  body: { error: { message, type: 'invalid_request_error', ...fields } },
});

/**
 * An OpenAI-compatible server on loopback. Options may be changed on `server.options` as it runs.
 * - `answer(messages, body)`: one reply, as text or `{ text, finish, refusal, reasoning, top }`,
 *   where `top` maps first tokens to probabilities.
 * - `passesCheck`: false gives the comprehension check to `answer` too.
 * - `n`: 'honoured', 'ignored', 'refused', or the most it takes.
 * - `logprobs`: true, false (ignored), 'refused', or the most `top_logprobs` it takes.
 * - `latency`: milliseconds, or a function of the body.
 * - `usage`: false, or `(body, choices) => usage`.
 * - `fault(request, index)`: nothing, `{ status, headers, body }` (see `createApiError`), or one of
 *   'reset', 'drop' (mid-body), 'stall' (mid-body), 'hang' (no headers).
 * - `key`, `version`, `models`, `headers`, and `route(request)` for other paths.
 * - `record`: false keeps no requests, for large runs.
 */
export async function startServer(options = {}) {
  const state = { options, requests: [], calls: 0, replies: 0, inFlight: 0, mostInFlight: 0 };

  async function respond(request) {
    const { key, models = ['test'], route, fault, latency = 0, record = true } = options;
    const sentKey = request.headers['api-key'] ?? request.headers.authorization?.slice(7);
    const isChat = request.path.endsWith('/chat/completions');
    const index = isChat ? state.calls++ : undefined;
    if (isChat) request.body = JSON.parse(request.text);
    if (isChat && record) state.requests.push(request);
    if (key && sentKey !== key) {
      return createApiError(401, `Incorrect API key provided: ${sentKey}`, {
        code: 'invalid_api_key',
      });
    }
    if (request.path.endsWith('/models')) return { body: { data: models.map((id) => ({ id })) } };
    if (!isChat) return (await route?.(request)) ?? createApiError(404, 'Not found');
    const result = (await fault?.(request, index)) || complete(request.body);
    const wait = typeof latency === 'function' ? latency(request.body) : latency;
    if (wait && !result.status) await sleep(wait);
    return result;
  }

  function complete(body) {
    const { answer = (messages) => answerAll(messages), usage = countUsage } = options;
    const refusal = validateBody(body, options);
    if (refusal) return refusal;
    const length = options.n === 'ignored' ? 1 : (body.n ?? 1);
    const checkReply = options.passesCheck === false ? undefined : answerCheck(body.messages);
    const choices = Array.from({ length }, (_, index) =>
      createChoice(
        checkReply ?? answer(body.messages, body),
        index,
        body.logprobs && options.logprobs !== false,
      ),
    );
    state.replies += length;
    return {
      headers: options.headers,
      body: {
        id: `chatcmpl-${state.replies}`,
        object: 'chat.completion',
        created: Math.floor(Date.now() / 1000),
        model: options.version ?? body.model,
        choices,
        usage: usage ? usage(body, choices) : undefined,
      },
    };
  }

  const server = createServer(async (incoming, response) => {
    state.mostInFlight = Math.max(state.mostInFlight, ++state.inFlight);
    const { method, url: path, headers } = incoming;
    const sent = await text(incoming).catch(() => undefined);
    const request = { method, path, headers, text: sent, time: performance.now() };
    const result = sent === undefined ? 'reset' : await respond(request);
    state.inFlight--;
    sendResult(response, result);
  });
  server.keepAliveTimeout = 60_000;
  await new Promise((resolve) => server.listen(0, '127.0.0.1', 1024, resolve));
  const origin = `http://127.0.0.1:${server.address().port}`;
  const close = () => {
    server.closeAllConnections();
    return new Promise((resolve) => server.close(resolve));
  };
  return Object.assign(state, { origin, url: `${origin}/v1`, complete, close });
}

function validateBody(body, { n = 'honoured', logprobs = true }) {
  if (n === 'refused' && 'n' in body) {
    const message = "Unsupported parameter: 'n' is not supported with this model.";
    return createApiError(400, message, { param: 'n', code: 'unsupported_parameter' });
  }
  if (typeof n === 'number' && body.n > n) {
    const message = `Invalid 'n': integer above maximum value. Expected a value <= ${n}, but got ${body.n} instead.`;
    return createApiError(400, message, { param: 'n', code: 'integer_above_max_value' });
  }
  if (logprobs === 'refused' && body.logprobs) {
    return createApiError(400, '`logprobs` is not supported with this model', {
      param: 'logprobs',
    });
  }
  if (typeof logprobs === 'number' && body.top_logprobs > logprobs) {
    const message = `Invalid value for 'top_logprobs': must be less than or equal to ${logprobs}.`;
    return createApiError(400, message, { param: 'top_logprobs' });
  }
}

function createChoice(answer, index, withLogprobs) {
  const reply = typeof answer === 'object' ? answer : { text: String(answer) };
  const { text: content = null, finish = 'stop', refusal, reasoning, top } = reply;
  const choice = {
    index,
    message: { role: 'assistant', content, refusal, reasoning },
    finish_reason: finish,
  };
  if (withLogprobs && top) {
    const candidates = Object.entries(top).map(([token, p]) => ({ token, logprob: Math.log(p) }));
    choice.logprobs = { content: [{ token: content, logprob: 0, top_logprobs: candidates }] };
  }
  return choice;
}

function countUsage({ messages }, choices) {
  const countTokens = (all) =>
    all.reduce((sum, one) => sum + Math.ceil((one?.length ?? 0) / 4) + 1, 0);
  const input = countTokens(messages.map(({ content }) => content));
  const output = countTokens(choices.map(({ message }) => message.content));
  return { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
}

function sendResult(response, result) {
  if (result === 'hang') return;
  if (result === 'reset') return response.destroy();
  if (result === 'drop' || result === 'stall') {
    response.writeHead(200, { 'content-type': 'application/json', 'content-length': 1000 });
    response.write('{"choices":[{"message":{"content":"1"', () => {
      if (result === 'drop') response.destroy();
    });
    return;
  }
  const { status = 200, headers, body } = result;
  const isText = typeof body === 'string';
  response.statusCode = status;
  response.setHeader('content-type', isText ? 'text/html' : 'application/json');
  for (const [name, value] of Object.entries(headers ?? {})) response.setHeader(name, value);
  response.end(isText ? body : JSON.stringify(body));
}
