import type { BirpcReturn } from 'birpc';
import * as vscode from 'vscode';
import { runWithProgress } from '../notify.ts';
import { createFileServer, type SharedFileReader } from '../threads/shared-files.ts';
import { WorkerThread } from '../threads/thread.ts';
import type { WorkspaceFiles } from '../workspace-files.ts';
import type { Jobs } from './analysis.worker.ts';

export interface HostFunctions {
  read: SharedFileReader;
}

/** Reads studies and runs, and does the statistics, which would otherwise freeze every extension. */
export class AnalysisWorkerClient extends WorkerThread<Jobs, HostFunctions> {
  private readonly files: WorkspaceFiles;

  constructor(files: WorkspaceFiles) {
    super('analysis', { read: createFileServer((file) => files.sourceFor(vscode.Uri.file(file))) });
    this.files = files;
  }

  /** Runs `job` in a new worker under a notification, whose Cancel button terminates the worker. */
  runInNewWorker<Result>(
    title: string,
    job: (calls: BirpcReturn<Jobs, HostFunctions>) => Promise<Result>,
  ): Promise<Result> {
    const worker = new AnalysisWorkerClient(this.files);
    return runWithProgress(title, (signal) => {
      signal.addEventListener('abort', () => worker.dispose());
      return job(worker.calls).finally(() => {
        worker.dispose();
        signal.throwIfAborted();
      });
    });
  }
}
