import { parse } from 'node:path';
import { createBirpc } from 'birpc';
import * as vscode from 'vscode';
import { getErrorMessage } from '../../input/problem.ts';
import type { ReplySource } from '../../report/replies/source.ts';
import type { RunSnapshot } from '../../webview/file-status.ts';
import {
  getRunDirectory,
  type Action,
  type FromResults,
  type PanelContent,
  type RunRef,
  type Subject,
  type ToResults,
} from '../../webview/results/protocol.ts';
import { getDerivedKind } from '../../workflows/run-directories.ts';
import type { ExtensionServices } from '../services.ts';
import { Page } from '../page.ts';

export type PanelSources = Pick<ExtensionServices, 'analysis' | 'active' | 'history' | 'statuses'>;

/** Holds nothing that the run directory does not, so closing it loses nothing. */
export class ResultsPanel {
  private readonly page: Page<ToResults, FromResults>;
  private receiveReplies!: (call: unknown) => void;
  private posted?: PanelContent;
  private wasRunning = false;
  /** Counts updates, so that a slow one cannot replace a later one. */
  private updateCount = 0;
  readonly panel: vscode.WebviewPanel;
  subject: Subject;
  /** Whether it stays on `subject` when that is not the file's latest run. */
  private isPinned: Promise<boolean> | boolean = false;
  private readonly sources: PanelSources;

  constructor(
    panel: vscode.WebviewPanel,
    subject: Subject,
    sources: PanelSources,
    isPinned?: boolean,
  ) {
    this.panel = panel;
    this.subject = subject;
    this.sources = sources;
    const { statuses } = sources;
    this.page = new Page(panel, 'results', {
      onReady: () => {
        this.posted = undefined;
        return this.update();
      },
      onMessage: (message) => this.receive(message),
    });
    this.serveReplies();
    const listeners = vscode.Disposable.from(
      statuses.onDidInvalidate((file) => file === this.subject.file && this.update()),
      statuses.onDidChange(({ fsPath }) => fsPath === this.subject.file && this.update()),
    );
    panel.onDidDispose(() => {
      listeners.dispose();
      this.releaseReplies();
    });
    this.show(subject, isPinned);
  }

  /** By default, a run that is not the file's newest is pinned. */
  show(subject: Subject, isPinned?: boolean): void {
    this.isPinned = isPinned ?? this.isEarlierRun(subject);
    this.setSubject(subject);
    void this.update();
  }

  private async isEarlierRun(subject: Subject): Promise<boolean> {
    const runs = 'directory' in subject ? await this.sources.history.listRuns(subject.file) : [];
    return runs.slice(1).some(({ directory }) => directory === getRunDirectory(subject));
  }

  private setSubject(subject: Subject): void {
    this.releaseReplies();
    this.subject = subject;
    const kind = getDerivedKind(getRunDirectory(subject) ?? '') ?? 'results';
    const prefix = kind[0]!.toUpperCase() + kind.slice(1);
    this.panel.title =
      'directory' in subject ? `${prefix}: ${parse(subject.file).name}` : subject.title;
    // The run that was here must not stay visible while the new one loads.
    if (this.posted && getRunDirectory(subject) !== getRunDirectory(this.posted.subject)) {
      this.post({ subject, report: null, notice: null, actions: [] });
    }
  }

  private async update(): Promise<void> {
    const updateIndex = ++this.updateCount;
    const isPinned = await this.isPinned;
    const latest =
      'directory' in this.subject &&
      !getDerivedKind(this.subject.directory) &&
      (await this.sources.statuses.findLatestRun(this.subject.file));
    if (updateIndex !== this.updateCount) return;
    const isSuperseded = !!latest && latest.directory !== getRunDirectory(this.subject);
    if (isSuperseded && !isPinned) this.setSubject(latest);
    const { subject } = this;
    const running = this.sources.active.getRun(subject.file);
    const progress =
      running && running.directory === getRunDirectory(subject) ? running.progress : null;
    this.page.post({ type: 'progress', progress });
    if (this.wasRunning && !progress && this.posted?.subject === subject) {
      this.post({ ...this.posted, notice: 'The run has ended. Working out the figures…' });
    }
    this.wasRunning = progress !== null;
    const content: PanelContent =
      'directory' in subject
        ? { ...(await this.readRun(subject, isSuperseded && isPinned)), isPinned }
        : { subject, report: subject.report, notice: null, actions: ['export'] };
    if (updateIndex === this.updateCount) this.post(content);
  }

  private post(content: PanelContent): void {
    const getContentKey = ({ notice, actions }: PanelContent): string =>
      `${notice} ${actions.join()}`;
    const { posted } = this;
    const same = posted?.subject === content.subject && posted.report === content.report;
    if (same && getContentKey(posted) === getContentKey(content)) return;
    this.posted = content;
    this.page.post({ type: 'show', shown: content });
  }

  private async readRun(subject: RunRef, isSuperseded: boolean): Promise<PanelContent> {
    const { active, statuses } = this.sources;
    const run = await statuses.readRun(subject).catch(getErrorMessage);
    const isActive = active.isWritingTo(subject.directory);
    // A run that is starting has no directory yet.
    if (typeof run === 'string')
      return { subject, report: null, notice: isActive ? null : run, actions: [] };
    const notices = [isSuperseded && 'This is not the latest run.', run.status.notice];
    const notice = notices.filter(Boolean).join(' ') || null;
    return { subject, report: run.report, notice, actions: listActions(run, isSuperseded) };
  }

  private async receive(message: FromResults): Promise<void> {
    if (message.type === 'replies') return this.receiveReplies(message.call);
    if (message.type === 'action') {
      const target = message.action === 'showResults' ? { file: this.subject.file } : this.subject;
      return vscode.commands.executeCommand(`personaLab.${message.action}`, target);
    }
    const { saveFromPage } = await import('./export.ts');
    await saveFromPage(this.subject, message.name, message.text);
  }

  private serveReplies(): void {
    const { analysis } = this.sources;
    const directory = (): string => getRunDirectory(this.subject)!;
    const replies: ReplySource = {
      arms: () => analysis.calls.listReplyArms(directory()),
      query: (query) => analysis.calls.queryReplies(directory(), query),
      detail: (id) => analysis.calls.getReplyDetail(directory(), id),
      correct: async (id, position, answer) => {
        const run = this.subject as RunRef;
        await analysis.calls.correctReply(run.directory, id, position, answer);
        this.sources.history.invalidate(run);
      },
    };
    createBirpc(replies, {
      post: (call: unknown) => this.page.post({ type: 'replies', call }),
      on: (listener) => (this.receiveReplies = listener),
      // A webview's messages travel as JSON, which leaves nothing of an Error.
      serialize: (call: { e?: unknown }) =>
        call.e ? { ...call, e: getErrorMessage(call.e) } : call,
    });
  }

  private releaseReplies(): void {
    const directory = this.posted && getRunDirectory(this.posted.subject);
    if (directory) void this.sources.analysis.calls.closeReplies.asEvent(directory);
  }
}

function listActions(run: RunSnapshot, isSuperseded: boolean): Action[] {
  const { status, explainable, hasShift, fixable, comparable } = run;
  if (status.state === 'partial' && !status.isResumable) return [];
  const { report } = run;
  const isCurrent = !status.isResumable && !status.isStale && !isSuperseded;
  const nextAction = isCurrent ? report.nextStep?.action : undefined;
  const offered: [Action, boolean][] = [
    ['resume', status.isResumable],
    ['showResults', isSuperseded],
    ['run', status.isStale && !isSuperseded],
    ['findCause', !!run.suggestedSearch && !status.isResumable && !status.isStale],
    ['applyFix', 'improved' in report && report.improved === true && !status.isStale],
    ['suggestFix', fixable && !status.isResumable && !status.isStale],
    ['explain', explainable && hasShift && !status.isResumable],
    ['judge', Boolean((run.report as { judging?: unknown[] }).judging?.length)],
    ['runWithModel', false],
    ['editStudy', false],
    ['compare', comparable],
    ['export', true],
  ];
  return offered.flatMap(([action, applies]) => (applies || action === nextAction ? [action] : []));
}
