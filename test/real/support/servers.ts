import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout } from 'node:timers/promises';

export interface Server {
  origin: string;
  stop(): Promise<void>;
}

/** Needs `llama-server` on the PATH. */
export async function startLlamaServer(model: string, flags: string[] = []): Promise<Server> {
  const port = await findFreePort();
  const addressFlags = ['--host', '127.0.0.1', '--port', String(port), '--offline'];
  return startServer(
    'llama-server',
    ['--model', model, ...addressFlags, ...flags],
    port,
    '/health',
  );
}

export async function postJson<T>(url: string, body: unknown): Promise<T> {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as T;
}

async function startServer(
  command: string,
  args: string[],
  port: number,
  readyPath: string,
): Promise<Server> {
  const child = spawn(command, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (text: Buffer) => (log = (log + text.toString()).slice(-2000)));

  const origin = `http://127.0.0.1:${port}`;
  while (!(await fetch(origin + readyPath).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode) throw new Error(`${command} ended:\n${log}`);
    await setTimeout(100);
  }
  const stop = async (): Promise<void> => {
    child.kill();
    await exited;
  };
  return { origin, stop };
}

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
