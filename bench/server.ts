import { createSeededRandom } from '../src/stats/random.ts';

export interface RequestBody {
  messages: { content: string }[];
}

export interface ServerOptions {
  latency: number;
  n: 'honoured' | 'refused';
}

interface CustomOptions extends Omit<ServerOptions, 'latency'> {
  latency: number | ((body: RequestBody) => number);
  /** Replies in place of the usual answers, unless it returns undefined. */
  speak?: (body: RequestBody) => string | undefined;
}

export interface TestServer {
  origin: string;
  url: string;
  calls: number;
  replies: number;
  close(): Promise<void>;
}

interface TestServerModule {
  startServer: (options: object) => Promise<TestServer>;
  answerAll: (messages: unknown, pick: () => number) => string;
}

/** The tests' server has no type annotations, so it is imported where the compiler does not look. */
export async function importTestServer(): Promise<TestServerModule> {
  const url = new URL('../test/support/server.ts', import.meta.url).href;
  return (await import(url)) as TestServerModule;
}

export async function startServer(options: CustomOptions): Promise<TestServer> {
  const module = await importTestServer();
  // Every item has the options 0 and 2, and answers that vary give the report its usual work.
  const random = createSeededRandom('bench');
  const createReply = (messages: { content: string }[]): string =>
    messages.at(-1)!.content.includes('(A)')
      ? 'ABC'[Math.floor(random() * 3)]!
      : module.answerAll(messages, () => (random() < 0.5 ? 0 : 2));
  const answer = (messages: RequestBody['messages'], body: RequestBody): string =>
    options.speak?.(body) ?? createReply(messages);
  return module.startServer({ ...options, answer, record: false });
}
