/** A server with uneven latency, which adds up the critical path of the calls that it gets. */
import { randomLogNormal } from 'd3-random';
import { createSeededRandom } from '../../src/stats/random.ts';
import { startServer, type RequestBody, type TestServer } from '../server.ts';

const LATENCY_LOG_SD = 0.6;
const FILLER = 'It has been much the same all week, and I am not sure what else to tell you. ';

export interface ConversationServer extends TestServer {
  /** Seconds: the longest chain of dependent calls, or the total latency over `concurrency` if more. */
  getCriticalPath(concurrency: number): number;
  /** Seconds from the first request to the last reply, which leaves out start-up and the report. */
  getCallSpan(): number;
}

/** Every spoken reply has a serial number, by which a later call names the one that it follows. */
export async function startConversationServer(medianMs: number): Promise<ConversationServer> {
  const random = createSeededRandom('conversation');
  const drawFactor = randomLogNormal.source(random)(0, LATENCY_LOG_SD);
  const serials = new WeakMap<RequestBody, number>();
  /** By serial number: when the reply would arrive if no call ever waited for capacity. */
  const earliestMs: number[] = [];
  let [longestMs, totalMs] = [0, 0];
  let [firstRequestTime, lastReplyTime] = [Infinity, 0];

  const server = await startServer({
    n: 'honoured',
    speak(body) {
      if (body.messages.at(-1)!.content.includes('Reply with')) return undefined;
      serials.set(body, earliestMs.push(0) - 1);
      return `#${serials.get(body)} ${FILLER.repeat(3)}`;
    },
    latency(body) {
      const latencyMs = medianMs * drawFactor();
      const input = body.messages.findLast(({ content }) => content.startsWith('#'));
      const endMs = (input ? earliestMs[parseInt(input.content.slice(1))]! : 0) + latencyMs;
      if (serials.has(body)) earliestMs[serials.get(body)!] = endMs;
      longestMs = Math.max(longestMs, endMs);
      totalMs += latencyMs;
      firstRequestTime = Math.min(firstRequestTime, performance.now());
      lastReplyTime = Math.max(lastReplyTime, performance.now() + latencyMs);
      return latencyMs;
    },
  });
  const getCriticalPath = (concurrency: number): number =>
    Math.max(longestMs, totalMs / concurrency) / 1000;
  const getCallSpan = (): number => (lastReplyTime - firstRequestTime) / 1000;
  return Object.assign(server, { getCriticalPath, getCallSpan });
}
