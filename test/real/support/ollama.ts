import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { vi } from 'vitest';

export const OLLAMA_MODEL = 'smollm2-135m';

/** Ollama does not run the Jinja template in a GGUF file. */
const CHATML =
  '{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n';

export interface OllamaServer {
  origin: string;
  /** How many times the server has loaded the model. */
  getLoadCount(): number;
  stop(): Promise<void>;
}

/** Needs `ollama` on the PATH. It serves `ggufPath` as OLLAMA_MODEL, from a temporary home. */
export async function startOllama(ggufPath: string): Promise<OllamaServer> {
  const host = `127.0.0.1:${await findFreePort()}`;
  const home = await mkdtemp(join(tmpdir(), 'persona-ollama-'));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    OLLAMA_MODELS: join(home, 'models'),
    OLLAMA_HOST: host,
    OLLAMA_NO_CLOUD: '1',
    // The default depends on the machine's video memory.
    OLLAMA_CONTEXT_LENGTH: '4096',
  };
  const child = spawn('ollama', ['serve'], { env, stdio: ['ignore', 'ignore', 'pipe'] });
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (chunk: Buffer) => (log += chunk.toString()));
  const stop = async (): Promise<void> => {
    child.kill();
    await exited;
    await rm(home, { recursive: true, force: true });
  };

  const origin = `http://${host}`;
  try {
    await vi.waitFor(() => fetch(`${origin}/api/version`), { timeout: 60_000, interval: 100 });
    const modelfile = join(home, 'Modelfile');
    const lines = [`FROM "${ggufPath}"`, `TEMPLATE """${CHATML}"""`, 'PARAMETER num_thread 1'];
    await writeFile(modelfile, lines.join('\n'));
    await promisify(execFile)('ollama', ['create', OLLAMA_MODEL, '--file', modelfile], { env });
  } catch (cause) {
    await stop();
    throw new Error(`Ollama did not start:\n${log.slice(-2000)}`, { cause });
  }
  return {
    origin,
    stop,
    getLoadCount: () => log.match(/msg="starting runner".*--model/g)?.length ?? 0,
  };
}

async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
