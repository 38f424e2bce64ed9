import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, getErrorMessage } from '../input/problem.ts';
import type { ModelAccess } from '../models/access.ts';
import { ModelError } from '../models/errors.ts';
import { isRunDirectory } from '../runs/directory.ts';
import { sumSpending, type Progress, type Stop } from '../runs/progress.ts';
import { ServerChangeError } from '../runs/resume.ts';
import type { StudyReport } from '../studies/common/kind.ts';
import { createPlanning, listPlanningSentences, readLastReport } from '../workflows/planning.ts';
import { createResult, type Result } from '../workflows/results.ts';
import { estimateTask, runTask, type Task } from '../workflows/run.ts';
import { formatEstimate } from '../workflows/wording.ts';
import { EXIT, getGateStatus, type ExitStatus } from './exit.ts';
import { writeSummaries, type SummaryOptions } from './exports.ts';
import {
  printError,
  printJson,
  printMessage,
  printReport,
  printResult,
  quoteArgument,
  shortenPath,
} from './output.ts';
import { createModelAccess, type AccessOptions } from './overrides.ts';
import { ProgressLine } from './progress.ts';

export interface RunJobsOptions extends ExecuteOptions, SummaryOptions {
  dryRun?: boolean;
  json?: boolean;
}

interface Job {
  /** The file or directory, as the user would write it. */
  name: string;
  load(): Promise<Task>;
}

interface JobResult {
  job: Job;
  file: string;
  task?: Task;
  directory: string | null;
  report: StudyReport | null;
  error?: string;
  status: ExitStatus;
}

/** With several jobs, the exit status is the first of these that any job had. */
const STATUS_PRIORITY = [EXIT.badInput, EXIT.stopped, EXIT.unmet] as const;

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** Every entry starts as a failure, so that a file that never ran cannot look like a pass. */
const NOT_STARTED = { error: 'Cancelled before it began.', status: EXIT.stopped };

/** Checks every job before any call. A job that fails does not keep the others from running. */
export async function runJobs(
  jobs: Job[],
  options: RunJobsOptions,
  isList = false,
): Promise<ExitStatus> {
  const entries = jobs.map((job): JobResult => ({
    job,
    file: job.name,
    directory: null,
    report: null,
    ...NOT_STARTED,
  }));
  const cancellation = new AbortController();
  const { signal } = cancellation;
  const cancel = (): void => cancellation.abort();
  // Once only: a second Ctrl+C ends the process at once, which loses no journaled answer either.
  if (!options.dryRun) for (const name of SIGNALS) process.once(name, cancel);
  try {
    for (const entry of entries) {
      if (signal.aborted) break;
      await recordErrors(entry, async () => void (entry.task = await entry.job.load()));
    }
    const ready = entries.filter(({ task }) => task);
    const models = ready.flatMap(({ task }) => task!.plan.arms.map(({ arm }) => arm.model));
    const access = ready.length ? createModelAccess(options, [...new Set(models)]) : {};
    if (options.dryRun) await printEstimates(ready, access, options, isList);
    else await runSequentially(ready, access, options, isList, signal);
  } catch (error) {
    for (const entry of entries.filter((each) => each.error === NOT_STARTED.error)) {
      entry.error = getErrorMessage(error);
    }
    throw error;
  } finally {
    for (const name of SIGNALS) process.off(name, cancel);
    // Also after an exception, or CI would show the summaries of an earlier run.
    if (!options.dryRun) await writeSummaries(entries, options);
  }
  if (options.json && isList && !options.dryRun) {
    printJson(
      entries.map(({ file, directory, report, error }) => ({
        file,
        folder: directory,
        report,
        error: error ?? null,
      })),
    );
  }
  return (
    STATUS_PRIORITY.find((candidate) => entries.some(({ status }) => status === candidate)) ??
    EXIT.done
  );
}

async function runSequentially(
  entries: JobResult[],
  access: ModelAccess,
  options: RunJobsOptions,
  isList: boolean,
  signal: AbortSignal,
): Promise<void> {
  let { maxCost } = options;
  for (const entry of entries) {
    if (signal.aborted) break;
    if (isList) (options.json ? printMessage : printResult)(`\n# ${entry.file}\n`);
    await recordErrors(entry, async () => {
      const result = await executeTask(entry.task!, access, { ...options, maxCost }, signal);
      const { run, report, stop, status } = result;
      const error = stop.reason === 'done' ? undefined : stop.message;
      Object.assign(entry, { directory: run.directory, report, status, error });
      // One limit covers all the files.
      if (maxCost !== undefined) maxCost = Math.max(0, maxCost - sumSpending(run).cost);
      // JSON is always printed; the terminal report is omitted if it has no figures.
      const isShown = options.json ? !isList : sumSpending(run).calls > 0 || stop.reason === 'done';
      const file = isRunDirectory(entry.file) ? undefined : entry.file;
      if (isShown) await printReport(report, options, run.directory, file);
      await finishTask(result, options);
    });
  }
}

async function printEstimates(
  entries: JobResult[],
  access: ModelAccess,
  { separateCalls, batch, maxCost, json }: RunJobsOptions,
  isList: boolean,
): Promise<void> {
  const estimates = [];
  for (const entry of entries) {
    const { file, task } = entry;
    const estimate = await estimateTask(task!, { access, separateCalls, batch, maxCost });
    entry.status = EXIT.done;
    const planning = await createPlanning(task!.study, await readLastReport(file, task!.directory));
    estimates.push({ file, ...estimate, planning });
    const lines = [formatEstimate(estimate), ...listPlanningSentences(planning)];
    if (!json) printResult(`${isList ? `# ${file}\n` : ''}${lines.join('\n')}`);
  }
  if (!json) printMessage('A dry run: no model was called.');
  else if (isList || estimates.length) printJson(isList ? estimates : estimates[0]);
}

async function recordErrors(entry: JobResult, step: () => Promise<void>): Promise<void> {
  try {
    await step();
  } catch (error) {
    if (!(error instanceof InputError || error instanceof ModelError)) throw error;
    printError(error);
    if (error instanceof ServerChangeError) printMessage('Confirm it with --accept-server-change.');
    Object.assign(entry, { error: error.message, status: EXIT.badInput });
  }
}

interface ExecuteOptions extends AccessOptions {
  concurrency?: number;
  separateCalls?: boolean;
  maxCost?: number;
  batch?: boolean;
  acceptServerChange?: boolean;
}

interface TaskResult extends Result {
  stop: Stop;
  status: ExitStatus;
}

/** Runs `task` with a progress line, until it ends or `signal` aborts. */
async function executeTask(
  task: Task,
  access: ModelAccess,
  { concurrency, separateCalls, maxCost, batch, acceptServerChange }: ExecuteOptions,
  signal: AbortSignal,
): Promise<TaskResult> {
  const isNewDirectory = !existsSync(task.directory);
  const line = new ProgressLine();
  let lastProgress: Progress | undefined;
  const { run, stop } = await runTask(task, {
    access,
    concurrency,
    separateCalls,
    maxCost,
    batch,
    acceptServerChange,
    signal,
    onProgress: (progress) => line.show((lastProgress = progress)),
  }).finally(() => line.end(lastProgress));

  if (stop.reason === 'error' && isBadInput(stop.error) && sumSpending(run).calls === 0) {
    // An empty run would be listed as the file's latest result.
    if (isNewDirectory && !batch) await rm(run.directory, { recursive: true });
    throw new InputError(stop.message);
  }
  const result = await createResult(run);
  const status = stop.reason !== 'done' ? EXIT.stopped : getGateStatus(result.report);
  return { ...result, stop, status };
}

/** Writes report.html, and prints the run directory and, if it stopped, the resume command. */
async function finishTask(result: TaskResult, options: ExecuteOptions): Promise<void> {
  const { run, stop } = result;
  const htmlPath = join(run.directory, 'report.html');
  try {
    await (await import('../workflows/exports.ts')).writeExport('html', htmlPath, result);
    printMessage(
      `\nRun directory: ${shortenPath(run.directory)}\nReport:        ${shortenPath(htmlPath)}`,
    );
  } catch (error) {
    // The journal is intact, and a write error must not suppress the resume command.
    if (stop.reason === 'done') throw error;
  }
  if (stop.reason === 'done') return;
  const { baseUrl, price = [], separateCalls, batch, maxCost } = options;
  const repeatedOptions = [
    baseUrl && `--base-url ${quoteArgument(baseUrl)}`,
    ...price.map((value) => `--price ${quoteArgument(value)}`),
    separateCalls && '--separate-calls',
    batch && '--batch',
    maxCost !== undefined && `--max-cost ${stop.reason === 'budget' ? 'USD' : maxCost}`,
  ].filter(Boolean);
  printMessage(
    `\n${stop.message}\n  ${['persona resume', quoteArgument(shortenPath(run.directory)), ...repeatedOptions].join(' ')}`,
  );
}

/** Errors that the user must fix in the file, the options or the environment. */
function isBadInput(error: Error): boolean {
  const externalCauses = ['no-credit', 'download-failed'];
  return error instanceof ModelError && error.isFinal && !externalCauses.includes(error.cause);
}
