import PQueue from 'p-queue';
import { getErrorMessage } from '../../input/problem.ts';
import { ModelError } from '../errors.ts';
import type { FromWorker, Job, ToWorker } from './protocol.ts';
import { completeRequest } from './worker/answer.ts';
import type { Engine } from './worker/engine.ts';
import { loadEngine } from './worker/llama-engine.ts';

// `exit` would wait for llama.cpp's threads, and nothing here needs saving.
const killSelf = (): void => void process.kill(process.pid, 'SIGKILL');
process.on('disconnect', killSelf);
if (!process.connected) killSelf();
// Ctrl+C reaches the whole process group, and the parent decides what to cancel.
process.on('SIGINT', () => {});

const queue = new PQueue({ concurrency: 1 });
const jobs = new Map<number, AbortController>();
let engine: Engine | undefined;

process.on('message', (message: ToWorker) => {
  const { id } = message;
  if (message.kind === 'cancel') return jobs.get(id)?.abort();
  const controller = new AbortController();
  jobs.set(id, controller);
  void queue.add(async () => {
    process.send!({ id, ...(await runJob(message, controller.signal)) } satisfies FromWorker);
    jobs.delete(id);
  });
});

async function runJob(job: Job, signal: AbortSignal): Promise<Omit<FromWorker, 'id'>> {
  try {
    engine ??= await loadEngine(process.argv[2]!);
    return job.kind === 'load'
      ? {}
      : { completion: await completeRequest(engine, job.request, signal) };
  } catch (error) {
    if (error instanceof ModelError)
      return { error: { cause: error.cause, message: error.message } };
    const message = `The built-in model failed: ${getErrorMessage(error)}`;
    return { error: { cause: 'server-fault', message } };
  }
}
