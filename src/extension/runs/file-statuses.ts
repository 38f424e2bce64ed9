import * as vscode from 'vscode';
import type { FileStatus, RunSnapshot, RunSummary } from '../../webview/file-status.ts';
import type { RunRef } from '../../webview/results/protocol.ts';
import { getDerivedKind } from '../../workflows/run-directories.ts';
import { getRunStatus } from '../../workflows/run-status.ts';
import type { FileComparison } from '../../workflows/staleness.ts';
import type { ExtensionServices } from '../services.ts';

/** The comparison loads the study, which is too slow for each keystroke. */
const COMPARISON_DEBOUNCE_MS = 400;

type Sources = Pick<ExtensionServices, 'files' | 'analysis' | 'history' | 'active'>;

interface Entry {
  latest: RunSnapshot | null;
  references: string[];
  /** By run directory, until the file or that run changes. */
  comparisons: Map<string, Promise<FileComparison>>;
  /** Counts updates, so that a slow one cannot replace a later one. */
  updateCount: number;
  timer?: NodeJS.Timeout;
}

/** The only source of a run's state. No view compares a run with its file, or words a state, itself. */
export class FileStatuses implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly invalidated = new vscode.EventEmitter<string>();
  /** `getStatus` has a new value. */
  readonly onDidChange = this.changed.event;
  /** `readRun` may have a new value for any run of this file. */
  readonly onDidInvalidate = this.invalidated.event;

  private readonly entries = new Map<string, Entry>();
  private readonly listeners: vscode.Disposable[];
  private readonly sources: Sources;

  constructor(sources: Sources) {
    this.sources = sources;
    const { files, history, active } = sources;
    const activity = [active.onDidStart, active.onDidProgress, active.onDidEnd];
    this.listeners = [
      active.onDidStart(({ file, directory }) => {
        const entry = this.getEntry(file);
        // The previous run's result must not appear as this run's.
        if (entry.latest?.directory !== directory && !getDerivedKind(directory))
          entry.latest = null;
        void this.update(file);
      }),
      history.onDidChange(({ file, directory }) => {
        this.entries.get(file)?.comparisons.delete(directory);
        void this.update(file);
      }),
      ...activity.map((event) => event(({ file }) => this.changed.fire(vscode.Uri.file(file)))),
      files.onDidChange((path) => this.handleEdit(path)),
    ];
  }

  /** Returns the cached status. If that is out of date, `onDidChange` fires later. */
  getStatus({ scheme, fsPath: file }: vscode.Uri): FileStatus {
    if (scheme !== 'file') return { result: null, progress: null };
    const progress = this.sources.active.getRun(file)?.progress ?? null;
    return { result: this.getEntry(file).latest, progress };
  }

  /** The run in progress, or else the newest. A derived run, such as a search, is neither. */
  async findLatestRun(file: string): Promise<RunRef | undefined> {
    const { active, history } = this.sources;
    const running = active.getRun(file);
    const run =
      running && !getDerivedKind(running.directory) ? running : (await history.listRuns(file))[0];
    return run && { file, directory: run.directory };
  }

  /** Rejects if the run cannot be read. */
  async readRun(run: RunRef): Promise<RunSnapshot> {
    const comparison = await this.compareWithFile(run);
    const result = await this.sources.history.getResult(run.directory, comparison.expectations);
    return this.addStatus(result, comparison);
  }

  /** `readRun` without the report, so that a long list of runs is analyzed only once. */
  async readSummary(run: RunRef): Promise<RunSummary> {
    const comparison = await this.compareWithFile(run);
    const summary = await this.sources.history.getSummary(run.directory, comparison.expectations);
    return this.addStatus(summary, comparison);
  }

  compareWithFile({ file, directory }: RunRef): Promise<FileComparison> {
    const entry = this.getEntry(file);
    let comparison = entry.comparisons.get(directory);
    if (!comparison) {
      comparison = this.sources.analysis.calls.compareWithFile(file, directory);
      entry.comparisons.set(directory, comparison);
      comparison.then(
        ({ references }) => (entry.references = references),
        () => entry.comparisons.delete(directory),
      );
    }
    return comparison;
  }

  dispose(): void {
    for (const { timer } of this.entries.values()) clearTimeout(timer);
    vscode.Disposable.from(this.changed, this.invalidated, ...this.listeners).dispose();
  }

  private addStatus<Result extends Pick<RunSummary, 'directory' | 'facts'>>(
    result: Result,
    comparison: FileComparison,
  ): Result & Pick<RunSummary, 'status' | 'substituteModels'> {
    const isActive = this.sources.active.isWritingTo(result.directory);
    const status = getRunStatus(result.facts, comparison, isActive);
    return { ...result, status, substituteModels: comparison.substituteModels };
  }

  private getEntry(file: string): Entry {
    let entry = this.entries.get(file);
    if (!entry) {
      entry = { latest: null, references: [], comparisons: new Map(), updateCount: 0 };
      this.entries.set(file, entry);
      this.sources.files.watch(file);
      void this.updateLatest(file, entry);
    }
    return entry;
  }

  private handleEdit(path: string): void {
    for (const [file, entry] of this.entries) {
      if (file !== path && !entry.references.includes(path)) continue;
      entry.comparisons.clear();
      clearTimeout(entry.timer);
      entry.timer = setTimeout(() => void this.update(file), COMPARISON_DEBOUNCE_MS);
    }
  }

  private async update(file: string): Promise<void> {
    const entry = this.entries.get(file);
    this.invalidated.fire(file);
    if (entry) await this.updateLatest(file, entry);
  }

  private async updateLatest(file: string, entry: Entry): Promise<void> {
    const updateIndex = ++entry.updateCount;
    const run = await this.findLatestRun(file);
    // The Runs view says why a run cannot be read. Here there is just no result.
    const latest = run ? await this.readRun(run).catch(() => null) : null;
    if (updateIndex !== entry.updateCount) return;
    const isSameStatus = JSON.stringify(entry.latest?.status) === JSON.stringify(latest?.status);
    if (isSameStatus && entry.latest?.report === latest?.report) return;
    entry.latest = latest;
    this.changed.fire(vscode.Uri.file(file));
  }
}
