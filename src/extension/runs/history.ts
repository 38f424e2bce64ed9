import { readdir, stat } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import QuickLRU from 'quick-lru';
import * as vscode from 'vscode';
import { isInside } from '../../input/files.ts';
import type { RunResult } from '../../webview/file-status.ts';
import type { RunRef } from '../../webview/results/protocol.ts';
import { listRuns, RUNS_DIRECTORY, getRunsDirectory } from '../../workflows/run-directories.ts';
import type { AnalysisWorkerClient } from '../analysis/analysis-client.ts';
import type { ActiveRuns } from './active-runs.ts';

const MAX_CACHED_RESULTS = 8;
/** A growing run is read again after this long, or after three times what the last reading took. */
const MIN_RELOAD_DELAY_MS = 750;

interface Cached<Value> {
  /** The JSON of the expectations that it was analyzed with. */
  key: string | undefined;
  value: Promise<Value>;
}

type Summary = Omit<RunResult, 'report'>;

/** The runs on disk, kept up to date whether this window or the command line writes them. */
export class RunHistory implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<RunRef>();
  readonly onDidChange = this.changed.event;

  private readonly files = new Set<string>();
  private readonly results = new QuickLRU<string, Cached<RunResult>>({
    maxSize: MAX_CACHED_RESULTS,
  });
  /** Has every key of `results`, and outlives the eviction of a report. */
  private readonly summaries = new Map<string, Cached<Summary>>();
  private readonly fingerprints = new Map<string, string>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly listeners: vscode.Disposable[];
  private readonly analysis: AnalysisWorkerClient;

  constructor(analysis: AnalysisWorkerClient, active: ActiveRuns) {
    this.analysis = analysis;
    const watcher = vscode.workspace.createFileSystemWatcher(`**/${RUNS_DIRECTORY}{,/**}`);
    const events = [watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete];
    this.listeners = [
      watcher,
      ...events.map((event) => event(({ fsPath }) => this.handleFileChange(fsPath))),
      active.onDidProgress(({ file, directory }) => this.scheduleReload({ file, directory })),
      active.onDidEnd((run) => this.invalidate(run)),
    ];
  }

  /** Newest first. */
  async listRuns(file: string): Promise<(RunRef & { started: string })[]> {
    this.files.add(file);
    return (await listRuns(file)).map(({ directory, started }) => ({
      file,
      directory,
      started,
    }));
  }

  /** `expectations` replace the stored ones. Views call `FileStatuses.readRun` instead. */
  getResult(directory: string, expectations?: object): Promise<RunResult> {
    const key = JSON.stringify(expectations);
    const cached = this.results.get(directory);
    if (cached && cached.key === key) return cached.value;
    const value = this.analysis.calls.readResult(directory, expectations);
    const summary = value.then((result): Summary & { report?: undefined } => ({
      ...result,
      report: undefined,
    }));
    this.results.set(directory, { key, value });
    this.summaries.set(directory, { key, value: summary });
    // A process that is killed changes no file, so no watcher would tell of its end.
    summary.then(
      ({ facts }) => facts.isLocked && this.handleFileChange(directory),
      () => {},
    );
    return value;
  }

  getSummary(directory: string, expectations?: object): Promise<Summary> {
    const cached = this.summaries.get(directory);
    const isCached = cached && cached.key === JSON.stringify(expectations);
    return isCached ? cached.value : this.getResult(directory, expectations);
  }

  /** Every run of `file` is read again. */
  invalidateFile(file: string): void {
    const root = getRunsDirectory(file);
    for (const directory of this.summaries.keys()) {
      if (isInside(root, directory)) this.evict(directory);
    }
    this.changed.fire({ file, directory: root });
  }

  /** For a run that has ended or is gone: later calls of `getResult` read it again. */
  invalidate(run: RunRef): void {
    this.evict(run.directory);
    this.changed.fire(run);
    void getFingerprint(run.directory).then((fingerprint) =>
      this.fingerprints.set(run.directory, fingerprint),
    );
  }

  dispose(): void {
    this.timers.forEach(clearTimeout);
    vscode.Disposable.from(this.changed, ...this.listeners).dispose();
  }

  private evict(directory: string): void {
    this.results.delete(directory);
    this.summaries.delete(directory);
  }

  /** Reads the run again if it has changed, and says whether it had. */
  private async reload(run: RunRef): Promise<boolean> {
    const fingerprint = await getFingerprint(run.directory);
    if (this.fingerprints.get(run.directory) === fingerprint) return false;
    this.fingerprints.set(run.directory, fingerprint);
    const key = this.summaries.get(run.directory)?.key;
    this.evict(run.directory);
    // The view that shows the run reports a failure to read it.
    await Promise.allSettled([
      this.getResult(run.directory, key === undefined ? undefined : (JSON.parse(key) as object)),
    ]);
    this.changed.fire(run);
    return true;
  }

  private scheduleReload(run: RunRef, delayMs = MIN_RELOAD_DELAY_MS): void {
    if (this.timers.has(run.directory)) return;
    const reload = async (): Promise<void> => {
      const start = Date.now();
      const wasBeingRun = await isBeingRun(run.directory);
      const hadChanged = await this.reload(run);
      this.timers.delete(run.directory);
      if (!hadChanged && !wasBeingRun) return;
      this.scheduleReload(run, Math.max(MIN_RELOAD_DELAY_MS, 3 * (Date.now() - start)));
    };
    this.timers.set(
      run.directory,
      setTimeout(() => void reload(), delayMs),
    );
  }

  private handleFileChange(path: string): void {
    for (const file of this.files) {
      const root = getRunsDirectory(file);
      if (isInside(path, root)) {
        this.invalidateFile(file);
      } else if (isInside(root, path)) {
        this.scheduleReload({ file, directory: join(root, relative(root, path).split(sep)[0]!) });
      }
    }
  }
}

/** Changes whenever a file in the directory does, and when the process that writes it dies. */
async function getFingerprint(directory: string): Promise<string> {
  const names = await readdir(directory).catch(() => []);
  const fileFingerprints = names.map(async (name) => {
    const info = await stat(join(directory, name)).catch(() => null);
    return `${name} ${info?.size} ${info?.mtimeMs}`;
  });
  return (await Promise.all([isBeingRun(directory), ...fileFingerprints])).join();
}

async function isBeingRun(directory: string): Promise<boolean> {
  return (await import('../../runs/lock.ts')).isBeingRun(directory);
}
