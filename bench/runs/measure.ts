import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startServer, type ServerOptions } from '../server.ts';
import { timeProcess, type ProcessTiming } from '../timed.ts';
import { OURS, type Order, type Tool } from './tools.ts';

/** What `timeout` exits with when time is up, and when it then had to kill. */
const OUT_OF_TIME = [124, 137];

export interface Measure extends ProcessTiming {
  calls: number;
  /** False if it was stopped at the time limit. */
  finished: boolean;
}

/** Runs a whole process against a new server, and throws unless it got every answer or timed out. */
export async function measure(
  tool: Tool,
  order: Omit<Order, 'directory' | 'url'>,
  serverOptions: ServerOptions,
  limitSeconds: number,
): Promise<Measure> {
  const server = await startServer(serverOptions);
  const directory = mkdtempSync(join(tmpdir(), 'persona-bench-'));
  try {
    const command = tool.command({ ...order, directory, url: server.url });
    // With no settings of the user's, and with whatever a tool would send home going nowhere.
    const proxies = {
      HTTP_PROXY: server.origin,
      HTTPS_PROXY: server.origin,
      NO_PROXY: '127.0.0.1',
    };
    const result = await timeProcess(['timeout', '-k', '5', `${limitSeconds}`, ...command], {
      cwd: directory,
      env: { PATH: process.env.PATH, HOME: directory, ...proxies, ...tool.env },
    });
    const { calls, replies } = server;
    const { prompts, checkReplyCount } = order.work;
    const expectedReplies = prompts * order.trials + (tool === OURS ? checkReplyCount : 0);
    // Probes for copies may add replies.
    const finished = result.status === 0 && replies >= expectedReplies;
    const isOutOfTime = OUT_OF_TIME.includes(result.status!) && result.seconds >= limitSeconds;
    if (finished || isOutOfTime) return { ...result, calls, finished };
    const outcome = `exited with ${result.status} after ${replies} answers`;
    throw new Error(`${tool.name} ${outcome}.\n${result.errors.slice(-2000)}`);
  } finally {
    await server.close();
    rmSync(directory, { recursive: true, force: true });
  }
}
