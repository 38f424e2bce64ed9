import * as vscode from 'vscode';
import type { RunProgress } from '../../webview/file-status.ts';
import type { RunRef } from '../../webview/results/protocol.ts';
import { NextStepError } from '../errors.ts';

const PROGRESS_INTERVAL_MS = 200;

export interface ActiveRun extends RunRef {
  progress: RunProgress;
}

interface Entry extends ActiveRun {
  controller: AbortController;
  ended?: Promise<unknown>;
}

/** The runs in progress in this window, at most one for each file. */
export class ActiveRuns {
  private readonly started = new vscode.EventEmitter<RunRef>();
  private readonly progressed = new vscode.EventEmitter<ActiveRun>();
  private readonly ended = new vscode.EventEmitter<RunRef>();
  readonly onDidStart = this.started.event;
  /** A few times a second at most. */
  readonly onDidProgress = this.progressed.event;
  readonly onDidEnd = this.ended.event;

  private readonly entries = new Map<string, Entry>();

  get all(): ActiveRun[] {
    return [...this.entries.values()];
  }

  getRun(file: string): ActiveRun | undefined {
    return this.entries.get(file);
  }

  isWritingTo(directory: string): boolean {
    return this.all.some((run) => run.directory === directory);
  }

  checkIdle(file: string): void {
    if (!this.getRun(file)) return;
    const message = 'This file is being run. Wait for that run, or stop it.';
    throw new NextStepError(message, 'Stop Run', 'personaLab.cancel', { file });
  }

  async track<Result>(
    run: RunRef,
    task: (signal: AbortSignal, report: (progress: RunProgress) => void) => Promise<Result>,
  ): Promise<Result> {
    this.checkIdle(run.file);
    const progress = { fraction: 0, message: 'Starting' };
    const entry: Entry = { ...run, progress, controller: new AbortController() };
    this.entries.set(run.file, entry);
    this.publish(this.started, run);

    let announced = entry.progress;
    const timer = setInterval(() => {
      if (announced !== entry.progress) this.progressed.fire(entry);
      announced = entry.progress;
    }, PROGRESS_INTERVAL_MS);
    try {
      const result = task(entry.controller.signal, (progress) => (entry.progress = progress));
      entry.ended = result;
      return await result;
    } finally {
      clearInterval(timer);
      this.entries.delete(run.file);
      this.publish(this.ended, run);
    }
  }

  /** Resolves when the run has written its last answer and unlocked its directory. */
  async stop(file: string): Promise<void> {
    const entry = this.entries.get(file);
    entry?.controller.abort();
    await Promise.allSettled([entry?.ended]);
  }

  private publish(emitter: vscode.EventEmitter<RunRef>, run: RunRef): void {
    // `resourcePath` in a menu's condition is spelled one way locally and the other on a remote host.
    const paths = this.all.flatMap(({ file }) => [file, vscode.Uri.file(file).path]);
    void vscode.commands.executeCommand('setContext', 'personaLab.running', paths);
    emitter.fire(run);
  }
}
