import { basename } from 'node:path';
import * as vscode from 'vscode';
import { ModelError } from '../../models/errors.ts';
import { isRunDirectory } from '../../runs/directory.ts';
import type { Progress, Stop } from '../../runs/progress.ts';
import { ServerChangeError } from '../../runs/resume.ts';
import { SpeechError } from '../../runs/speech-watch.ts';
import type { RunProgress } from '../../webview/file-status.ts';
import type { RunRef } from '../../webview/results/protocol.ts';
import { estimateTask, runTask, type RunOptions, type Task } from '../../workflows/run.ts';
import { formatDownload, formatEstimate, formatProgress } from '../../workflows/wording.ts';
import { writeFrontMatter } from '../editor/documents.ts';
import { NextStepError, showError } from '../errors.ts';
import type { ExtensionServices } from '../services.ts';
import { ensureModelAccess } from '../models/credentials.ts';
import {
  confirmAction,
  createCommandStep,
  getSettingsCommand,
  openSettings,
  runWithProgress,
  showNotification,
  type NextStep,
} from '../notify.ts';
import { readSettings } from '../settings.ts';

export const CHANGE_LIMIT: NextStep = { title: 'Change Limit', run: () => openSettings('maxCost') };

export interface RunUiOptions {
  batch?: boolean;
  /** In US dollars, in place of the user's setting. */
  confirmAbove?: number;
  /** The user has agreed to the cost already. */
  confirmed?: boolean;
  showPanel?: boolean;
  /** As in `ExecuteOptions`. */
  acceptServerChange?: boolean;
}

/** Takes a task from keys and cost to its last answer, and tells the user if it stops early. */
export async function executeTask(
  services: ExtensionServices,
  file: string,
  task: Task,
  uiOptions: RunUiOptions = {},
): Promise<void> {
  const { batch, confirmAbove, confirmed, acceptServerChange, showPanel = true } = uiOptions;
  const run = { file, directory: task.directory };
  services.active.checkIdle(file);
  await ensureModelAccess(services.models, [
    ...new Set(task.plan.arms.map(({ arm }) => arm.model)),
  ]);
  const { maxCost, concurrency, separateCalls, ...settings } = readSettings(file);
  const { access } = services.models;
  const options = { access, maxCost, concurrency, separateCalls, batch, acceptServerChange };
  if (!confirmed) await confirmCost(task, options, confirmAbove ?? settings.confirmAbove);

  // A second invocation may have started a run during the prompts.
  services.active.checkIdle(file);
  const running = runTrackedTask(services, run, task, options);
  if (showPanel) services.panels.show(run, { preserveFocus: true });
  // With the same `uiOptions`, so that a batch which failed to start is not then run at the full price.
  const createRetryStep = (title: string, overrides?: RunUiOptions): NextStep => ({
    title,
    run: () => executeTask(services, file, task, { ...uiOptions, ...overrides }).catch(showError),
  });
  const createResumeStep = (title: string): NextStep =>
    createCommandStep(title, 'personaLab.resume', run);
  const createModelStep = (error: unknown): NextStep | undefined => {
    const { models } = task.study;
    const named = error instanceof ModelError ? error.details.model : undefined;
    const failedModel = named ?? (models.length === 1 ? models[0] : undefined);
    // A judge or a partner is not set by the `model` key.
    if (failedModel === undefined || !models.includes(failedModel)) return undefined;
    const target = { file, failedModel };
    return createCommandStep('Choose Another Model', 'personaLab.runWithModel', target);
  };
  try {
    const stop = await running;
    if (stop.reason === 'error' && stop.error instanceof SpeechError) {
      const { reply } = stop.error;
      const useText: NextStep = {
        title: 'Use a Judge and Run',
        run: () => runWithReply(file, reply),
      };
      showNotification('warning', stop.message, useText, createRetryStep('Resume Anyway'));
    } else if (stop.reason === 'error')
      showError(stop.error, {
        retry: createRetryStep('Resume'),
        chooseModel: createModelStep(stop.error),
      });
    else if (stop.reason === 'budget')
      showNotification('warning', stop.message, CHANGE_LIMIT, createRetryStep('Resume'));
    else if (stop.reason === 'batch-pending') {
      showNotification('info', stop.message, createResumeStep('Collect'));
    } else if (stop.reason === 'incomplete') {
      showNotification('warning', stop.message, createResumeStep('Resume'));
    } else if (stop.reason === 'done')
      notifyRunFinished(run, showPanel && !services.panels.isOpen(run.directory));
  } catch (error) {
    if (!isRunDirectory(run.directory)) services.panels.close(run.directory);
    if (error instanceof ServerChangeError) {
      const accept = createRetryStep('It Is the Same Server', { acceptServerChange: true });
      showNotification('error', error.problems[0]!.message, accept);
    } else
      showError(error, {
        retry: createRetryStep('Try Again'),
        chooseModel: createModelStep(error),
      });
  }
}

/** Writes `reply` into the file, and starts a new run. */
async function runWithReply(file: string, reply: SpeechError['reply']): Promise<void> {
  const document = await vscode.workspace.openTextDocument(file);
  const wasSaved = !document.isDirty;
  await writeFrontMatter(document, ['reply'], reply);
  if (wasSaved) await document.save();
  await vscode.commands.executeCommand('personaLab.run', { file });
}

async function confirmCost(task: Task, options: RunOptions, limit: number): Promise<void> {
  const estimate = await estimateTask(task, options);
  if (estimate.cost && Math.min(estimate.cost.high, estimate.costCeiling ?? Infinity) <= limit)
    return;
  if (!estimate.cost && options.maxCost !== undefined) {
    const { model } = estimate.models.find(({ cost }) => !cost)!;
    const message = `The price of ${model} is not known, so your limit on cost cannot be kept.`;
    throw new NextStepError(message, 'Set Price', ...getSettingsCommand('prices'));
  }
  const question = estimate.cost ? 'This run costs money.' : "This run's price is not known.";
  await confirmAction(`${question} Start it?`, formatEstimate(estimate), 'Run');
}

function runTrackedTask(
  services: ExtensionServices,
  run: RunRef,
  task: Task,
  options: RunOptions,
): Promise<Stop> {
  return services.active.track(run, (signal, report) =>
    runWithProgress(basename(run.file), async (cancelled, setMessage) => {
      let shown = '';
      const { stop } = await runTask(task, {
        ...options,
        signal: AbortSignal.any([signal, cancelled]),
        onProgress(progress) {
          const described = describeProgress(progress);
          if (described.message === shown) return;
          setMessage((shown = described.message));
          report(described);
        },
      });
      return stop;
    }),
  );
}

/** Until answers come, the bar follows the download that they wait for. */
export function describeProgress(progress: Progress): RunProgress {
  const { model, download } = progress.models.find(({ download }) => download) ?? {};
  if (!model || !download || progress.done > 0) {
    return { fraction: progress.done / (progress.total || 1), message: formatProgress(progress) };
  }
  const fraction = download.receivedBytes / download.totalBytes;
  return {
    fraction,
    message: fraction < 1 ? formatDownload(model, download) : `Preparing ${model}`,
  };
}

function notifyRunFinished(run: RunRef, panelWasClosed: boolean): void {
  // Completes the walkthrough's step.
  void vscode.commands.executeCommand('setContext', 'personaLab.hasResult', true);
  const show = createCommandStep('Show Results', 'personaLab.showResults', run);
  if (panelWasClosed) showNotification('info', `${basename(run.file)} has been run.`, show);
}
