import { parse } from 'node:path';
import * as vscode from 'vscode';
import { InputError } from '../../input/problem.ts';
import type { AnyReport } from '../../report/document.ts';
import type { RunRef } from '../../webview/results/protocol.ts';
import { formatStatusLine } from '../../workflows/run-status.ts';
import { AnalysisWorkerClient } from '../analysis/analysis-client.ts';
import { NextStepError } from '../errors.ts';
import { findPersonaFiles } from '../persona-files.ts';
import type { ExtensionServices } from '../services.ts';
import { formatStartTime } from './runs-view.ts';

interface Candidate extends vscode.QuickPickItem {
  report: AnyReport;
}

/** Each run is compared before it is offered, the same file's first, so no choice is refused. */
export async function compareRun(services: ExtensionServices, run: RunRef): Promise<void> {
  const picker = vscode.window.createQuickPick<Candidate>();
  Object.assign(picker, {
    title: 'Compare Runs',
    placeholder: 'Compare with',
    matchOnDescription: true,
    matchOnDetail: true,
    keepScrollPosition: true,
    busy: true,
  });
  // Its own worker, so that a long history does not hold up the views and can be abandoned.
  const worker = new AnalysisWorkerClient(services.files);
  let isOpen = true;
  const picked = new Promise<Candidate | undefined>((resolve) => {
    picker.onDidAccept(() => picker.selectedItems[0] && resolve(picker.selectedItems[0]));
    picker.onDidHide(() => resolve(undefined));
  });
  const fillPicker = async (): Promise<Candidate | undefined> => {
    for await (const candidate of listCandidates(services, worker, run, () => isOpen)) {
      const { activeItems } = picker;
      picker.items = [...picker.items, candidate];
      if (activeItems.length > 0) picker.activeItems = activeItems;
    }
    picker.busy = false;
    return picked;
  };
  picker.show();
  const candidate = await Promise.race([picked, fillPicker()]).finally(() => {
    isOpen = false;
    vscode.Disposable.from(picker, worker).dispose();
  });
  if (!candidate) return;
  const title = `Compare: ${parse(run.file).name}`;
  services.panels.show({ file: run.file, title, report: candidate.report });
}

/** The earlier of two runs is "before". Throws a NextStepError if no run can be compared. */
async function* listCandidates(
  { history, statuses }: ExtensionServices,
  worker: AnalysisWorkerClient,
  run: RunRef,
  isNeeded: () => boolean,
): AsyncGenerator<Candidate> {
  const { started, comparable } = await statuses.readSummary(run);
  if (!comparable) throw new InputError('Only audits have a shift to compare.');
  const files = [...new Set([run.file, ...(await findPersonaFiles())])];
  const runs = (await Promise.all(files.map((file) => history.listRuns(file)))).flat();
  let firstRefusal: string | undefined;
  let candidateCount = 0;
  for (const other of runs.filter(({ directory }) => directory !== run.directory)) {
    if (!isNeeded()) return;
    const [before, after] = other.started <= started ? [other, run] : [run, other];
    // The Runs view says why a run cannot be read.
    const [report, summary] = await Promise.all([
      worker.calls.compare(before.directory, after.directory),
      statuses.readSummary(other),
    ]).catch(() => []);
    if (!report || !summary) continue;
    if ('comparable' in report && !report.comparable) {
      firstRefusal ??= 'verdict' in report ? String(report.verdict) : undefined;
      continue;
    }
    candidateCount++;
    yield {
      label: formatStartTime(other),
      description: `${vscode.workspace.asRelativePath(other.file)} · ${summary.models.join(', ')}`,
      detail: formatStatusLine(summary.status, summary.headline),
      report,
    };
  }
  if (candidateCount > 0) return;
  const advice = firstRefusal
    ? `For the latest: ${firstRefusal}`
    : 'Change the prompt and run it again.';
  throw new NextStepError(
    `There is no other run to compare with. ${advice}`,
    'Run Again',
    'personaLab.run',
    run,
  );
}
