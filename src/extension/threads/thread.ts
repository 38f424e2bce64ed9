import { Worker } from 'node:worker_threads';
import { createBirpc, type BirpcReturn } from 'birpc';
import { getPackagePath } from '../../input/package-files.ts';
import { createChannel } from './channel.ts';

/** `NAME.worker.ts` on a thread of its own, whose functions the host calls, and the reverse. */
export class WorkerThread<Remote extends object, Local extends object> {
  private running?: { worker: Worker; calls: BirpcReturn<Remote, Local> };
  private readonly name: string;
  private readonly local: Local;

  constructor(name: string, local: Local) {
    this.name = name;
    this.local = local;
  }

  /** Starts the thread at first use, and again if it has died, such as from memory exhaustion. */
  get calls(): BirpcReturn<Remote, Local> {
    if (!this.running) {
      const worker = new Worker(getPackagePath('dist', 'workers', `${this.name}.js`));
      this.running = {
        worker,
        calls: createBirpc<Remote, Local>(this.local, createChannel(worker)),
      };
      worker.on('error', (error: Error) => this.running?.worker === worker && this.dispose(error));
    }
    return this.running.calls;
  }

  get isStarted(): boolean {
    return this.running !== undefined;
  }

  /** Calls in progress reject with `reason`. */
  dispose(reason?: Error): void {
    this.running?.calls.$close(reason);
    void this.running?.worker.terminate();
    this.running = undefined;
  }
}
