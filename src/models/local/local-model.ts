import { fork, type ChildProcess } from 'node:child_process';
import { basename, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { getPackagePath } from '../../input/package-files.ts';
import { getErrorMessage } from '../../input/problem.ts';
import { ModelError } from '../errors.ts';
import type { Model } from '../model.ts';
import { getModelHash, installHubModel, installModel } from './cache.ts';
import { findLocalModel, getHubNameError, LOCAL_MODELS } from './catalog.ts';
import type { DownloadOptions } from './download.ts';
import type { WorkerCompletion, FromWorker, Job, ToWorker } from './protocol.ts';

/** A call returns fewer replies when they are long: see `worker/answer.ts`. */
const REPLIES_PER_CALL = 100;

/** `name` is what follows `local/`: a catalog name, `hf:OWNER/REPO/FILE.gguf` or a GGUF file's path. */
export async function openLocalModel(name: string, options: DownloadOptions = {}): Promise<Model> {
  const path = await resolveModelPath(name, options);
  // The process starts up while the file is hashed.
  let worker = new ModelProcess(path);
  let version: string;
  try {
    version = `${basename(name)}@${await getShortHash(path, options.signal)}`;
    await worker.runJob({ kind: 'load' }, options.signal);
  } catch (error) {
    await worker.stop();
    // A crash while loading would only happen again.
    throw error instanceof ModelError ? new ModelError('load-failed', error.message) : error;
  }

  let isClosed = false;
  return {
    repliesPerCall: REPLIES_PER_CALL,
    async complete(request, signal) {
      if (isClosed) throw new Error('The model has been closed.');
      if (!worker.isRunning) worker = new ModelProcess(path);
      const completion = await worker.runJob({ kind: 'complete', request }, signal);
      return { ...completion!, version };
    },
    close() {
      isClosed = true;
      return worker.stop();
    },
  };
}

async function resolveModelPath(name: string, options: DownloadOptions): Promise<string> {
  const entry = findLocalModel(`local/${name.toLowerCase()}`);
  if (entry) return installModel(entry, options);
  if (name.startsWith('hf:')) {
    const message = getHubNameError(name);
    if (message) throw new ModelError('unknown-model', message);
    return installHubModel(name, options);
  }
  if (/\.gguf$/i.test(name)) return resolve(name);
  const names = LOCAL_MODELS.map((model) => `local/${model.name}`).join(', ');
  throw new ModelError(
    'unknown-model',
    `There is no built-in model "${name}". Use ${names}, local/hf:OWNER/REPO/FILE.gguf or local/PATH.gguf.`,
  );
}

async function getShortHash(path: string, signal?: AbortSignal): Promise<string> {
  try {
    return (await getModelHash(path, signal)).slice(0, 12);
  } catch (error) {
    signal?.throwIfAborted();
    const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
    const reason = missing ? 'there is no such file' : getErrorMessage(error);
    throw new ModelError('load-failed', `The model ${path} cannot be read: ${reason}.`);
  }
}

const MAX_LOG_LENGTH = 400;

/** llama.cpp in a child process, so that its crash does not terminate the editor or the run. */
class ModelProcess {
  isRunning = true;
  private readonly child: ChildProcess;
  private readonly exited: Promise<void>;
  private readonly pending = new Map<number, (message: Omit<FromWorker, 'id'>) => void>();
  private nextId = 0;
  private log = '';

  constructor(modelPath: string) {
    this.child = fork(getPackagePath('dist', 'workers', 'local-model.js'), [modelPath], {
      // In VS Code the executable is Electron, and the parent's flags may open a debugger's port.
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      execArgv: [],
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    this.child.stderr!.setEncoding('utf8').on('data', (text: string) => {
      this.log = (this.log + text).slice(-MAX_LOG_LENGTH);
    });
    this.child.on('message', (message: FromWorker) => this.pending.get(message.id)?.(message));
    this.exited = new Promise<string>((resolve) => {
      this.child.on('error', (error) => resolve(error.message));
      this.child.on('close', (code, signal) => resolve(signal ?? `exit status ${code}`));
    }).then((reason) => this.rejectPending(reason));
  }

  async runJob(job: Job, signal?: AbortSignal): Promise<WorkerCompletion | undefined> {
    signal?.throwIfAborted();
    const id = this.nextId++;
    const cancel = (): void => {
      this.send({ id, kind: 'cancel' });
      this.pending.get(id)?.({});
    };
    signal?.addEventListener('abort', cancel);
    const { completion, error } = await new Promise<Omit<FromWorker, 'id'>>((resolve) => {
      this.pending.set(id, resolve);
      this.send({ id, ...job });
    });
    this.pending.delete(id);
    signal?.removeEventListener('abort', cancel);
    if (!completion) signal?.throwIfAborted();
    if (error) throw new ModelError(error.cause, error.message);
    return completion;
  }

  async stop(): Promise<void> {
    this.child.kill('SIGKILL');
    await this.exited;
  }

  private send(message: ToWorker): void {
    // Sending fails only when the process is gone, which `rejectPending` reports with the reason.
    this.child.send(message, () => {});
  }

  private rejectPending(reason: string): void {
    this.isRunning = false;
    const log = stripVTControlCharacters(this.log).trim();
    const message =
      `The built-in model stopped unexpectedly (${reason}). If it happens again, free some ` +
      `memory or choose a smaller model.${log && ` Its last output: ${log}`}`;
    for (const settle of this.pending.values()) {
      settle({ error: { cause: 'server-fault', message } });
    }
  }
}
