import type { MessagePort, Worker } from 'node:worker_threads';
import type { ChannelOptions } from 'birpc';
import { InputError, type Problem } from '../../input/problem.ts';

interface Envelope {
  /** Where birpc puts what a call threw. */
  e?: unknown;
  problems?: Problem[];
}

/** birpc's channel between threads. Cloning would strip an InputError of its class and its source locations. */
export function createChannel(port: MessagePort | Worker): ChannelOptions & { timeout: number } {
  return {
    post: (message) => port.postMessage(message, []),
    on: (listener) => port.on('message', listener),
    serialize: (message: Envelope) =>
      message.e instanceof InputError ? { ...message, problems: message.e.problems } : message,
    deserialize: (message: Envelope) =>
      message.problems ? { ...message, e: new InputError(message.problems) } : message,
    timeout: -1,
  };
}
