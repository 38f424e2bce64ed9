import * as vscode from 'vscode';
import { getErrorMessage } from '../../input/problem.ts';
import { toPrintableLine } from '../../report/printable.ts';
import type { RunSnapshot } from '../../webview/file-status.ts';
import { showError } from '../errors.ts';
import { runFile } from '../runs/run-file.ts';
import type { ExtensionServices } from '../services.ts';
import { listExpectations } from './expectations.ts';
import { getTestOutcome, type TestOutcome } from './test-outcome.ts';

/** Keeps the Testing view equal to each file's latest run, whichever command or process made it. */
export class TestResults {
  /** By file, the outcomes that the view shows, as JSON. */
  private readonly published = new Map<string, string>();
  /** Files whose outcomes a requested test run is about to report. */
  private readonly requestedFiles = new Set<string>();
  /** Refreshes are serialized, so that a slow one cannot replace a later one. */
  private queue: Promise<void> = Promise.resolve();
  private readonly services: ExtensionServices;
  private readonly controller: vscode.TestController;

  constructor(services: ExtensionServices, controller: vscode.TestController) {
    this.services = services;
    this.controller = controller;
  }

  /** Lists the file's tests, and publishes their outcomes if those have changed. */
  refresh(file: string): Promise<void> {
    const publish = async (): Promise<void> => {
      if (this.requestedFiles.has(file)) return;
      const tests = await listExpectations(this.services, this.controller, file);
      if (tests.length === 0) return void this.published.delete(file);
      const run = await this.readLatestRun(file);
      if (!run && !this.published.has(file)) return;
      const outcomes = tests.map(({ id }) => getTestOutcome(run, id));
      if (this.published.get(file) === getOutcomesKey(tests, outcomes)) return;
      const request = new vscode.TestRunRequest(tests);
      const testRun = this.controller.createTestRun(request, 'Latest run', false);
      this.reportOutcomes(testRun, file, tests, outcomes);
      testRun.end();
    };
    return (this.queue = this.queue.then(publish).catch(showError));
  }

  /** One new run of a file settles all of its expectations. */
  async runTests(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const { services, controller } = this;
    const chosen = (request.include ?? [...controller.items].map(([, item]) => item)).filter(
      (item) => !request.exclude?.includes(item),
    );
    // Not persisted: after a reload, the outcomes come from the run directory again.
    const testRun = controller.createTestRun(request, undefined, false);
    for (const file of new Set(chosen.map((item) => (item.parent ?? item).id))) {
      if (token.isCancellationRequested) break;
      // The run sees unsaved changes, so the list must too.
      const tests = await listExpectations(services, controller, file);
      if (tests.length === 0) continue;
      this.requestedFiles.add(file);
      tests.forEach((test) => testRun.started(test));
      const getOutcome = await this.runAudit(file, token);
      this.reportOutcomes(testRun, file, tests, tests.map(getOutcome));
      this.requestedFiles.delete(file);
    }
    testRun.end();
  }

  private async runAudit(
    file: string,
    token: vscode.CancellationToken,
  ): Promise<(test: vscode.TestItem) => TestOutcome> {
    const listener = token.onCancellationRequested(() => this.services.active.stop(file));
    try {
      // "Run All Tests" gives no sign of cost, so any cost is confirmed.
      const directory = await runFile(this.services, file, { confirmAbove: 0, showPanel: false });
      if (directory === undefined)
        return () => ({ state: 'errored', messages: ['The run did not start.'] });
    } catch (error) {
      showError(error);
      if (!(error instanceof vscode.CancellationError)) {
        return () => ({ state: 'errored', messages: [getErrorMessage(error)] });
      }
    } finally {
      listener.dispose();
    }
    const run = await this.readLatestRun(file);
    return ({ id }) => getTestOutcome(run, id);
  }

  private async readLatestRun(file: string): Promise<RunSnapshot | null> {
    const { statuses } = this.services;
    // Starts the watcher of a file that has no run yet.
    statuses.getStatus(vscode.Uri.file(file));
    const run = await statuses.findLatestRun(file);
    return run ? statuses.readRun(run).catch(() => null) : null;
  }

  private reportOutcomes(
    testRun: vscode.TestRun,
    file: string,
    tests: vscode.TestItem[],
    outcomes: TestOutcome[],
  ): void {
    this.published.set(file, getOutcomesKey(tests, outcomes));
    tests.forEach((test, index) => {
      const { state, messages } = outcomes[index]!;
      for (const text of messages)
        testRun.appendOutput(`${toPrintableLine(text)}\r\n`, undefined, test);
      if (state === 'passed' || state === 'skipped') return testRun[state](test);
      const location = new vscode.Location(test.uri!, (test.parent ?? test).range!);
      const located = messages.map((text) =>
        Object.assign(new vscode.TestMessage(text), { location }),
      );
      testRun[state](test, located);
    });
  }
}

function getOutcomesKey(tests: vscode.TestItem[], outcomes: TestOutcome[]): string {
  return JSON.stringify([tests.map(({ id }) => id), outcomes]);
}
