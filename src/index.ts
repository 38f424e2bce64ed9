/** The library: what `import ... from 'persona-lab'` gives. docs/library.md describes it. */
import { resolve } from 'node:path';
import { LIMITS } from './input/limits.ts';
import { InputError, type Problem } from './input/problem.ts';
import type { TokenPrice } from './models/access.ts';
import { parseTarget, type Target } from './studies/ablate/plan/edited-arms.ts';
import type { AblationReport } from './studies/ablate/report/report.ts';
import { REFERENCE_TRIALS } from './studies/ablate/search/design.ts';
import type { AuditReport } from './studies/audit/report/audit-report.ts';
import { FIRST_ROUND_TRIALS, trialsSchema } from './studies/audit/study/schema.ts';
import { parseControlNames, type Control } from './studies/audit/study/study.ts';
import type { Study } from './studies/common/study.ts';
import type { EffectReport } from './studies/effect/analysis/report.ts';
import type { ImprovementReport } from './studies/improve/report/report.ts';
import { createAblationTask } from './workflows/ablate.ts';
import { createImprovementTask, resolveWriter, writeFix } from './workflows/improve.ts';
import { createResult, readResult } from './workflows/results.ts';
import { resolveRunDirectory, type DerivedKind } from './workflows/run-directories.ts';
import { createJudgeTask, createTask, runTask, type Task } from './workflows/run.ts';
import { loadStudyToRun } from './workflows/study-file.ts';

export { InputError, type Problem } from './input/problem.ts';
export { ModelError } from './models/errors.ts';
export { parseReply, type ParsedReply, type ParseReplyOptions } from './replies/parse-reply.ts';
export type { AblationReport } from './studies/ablate/report/report.ts';
export type { AuditReport } from './studies/audit/report/audit-report.ts';
export type { CorrectReport } from './studies/correct/figures.ts';
export type { CorrectOptions } from './studies/correct/options.ts';
export { correctEstimates } from './studies/correct/report.ts';
export type { ScoreOptions } from './studies/score/analysis.ts';
export { scorePredictions, type ScoreReport } from './studies/score/report.ts';
export type { ImprovementReport } from './studies/improve/report/report.ts';
export type { EffectReport } from './studies/effect/analysis/report.ts';
export type { VarianceOptions } from './studies/variance/analysis/findings.ts';
export { analyzeVariance, type VarianceReport } from './studies/variance/analyze.ts';
export type { MatchReport } from './studies/match/report.ts';
export { matchPeople, type MatchOptions } from './workflows/match.ts';

export type Report = AuditReport | EffectReport;

/** Each does what the option of the same name does in `persona run`. */
export interface RunOptions {
  model?: string | string[];
  baseUrl?: string;
  questionnaire?: string | string[];
  trials?: number | 'auto' | { auto: true; max?: number };
  controls?: Control[];
  allowPath?: string | string[];
  out?: string;
  concurrency?: number;
  separateCalls?: boolean;
  maxCost?: number;
  batch?: boolean;
  acceptServerChange?: boolean;
  /** By model name. */
  prices?: Record<string, TokenPrice>;
  /** Stops the run, resumably. */
  signal?: AbortSignal;
  onProgress?: (progress: { done: number; total: number; cost: number | null }) => void;
}

/** Each does what the option of the same name does in `persona ablate`. */
export interface AblateOptions extends Omit<RunOptions, 'trials' | 'controls'> {
  target?: Target;
  trials?: number;
  variant?: string;
  scale?: string;
}

/** Each does what the option of the same name does in `persona judge`. */
export interface JudgeOptions extends Omit<
  RunOptions,
  'questionnaire' | 'trials' | 'controls' | 'allowPath' | 'out'
> {
  model: string;
  finish?: boolean;
}

/** Each does what the option of the same name does in `persona improve`. */
export interface ImproveOptions extends Omit<RunOptions, 'controls'> {
  writer?: string;
  write?: boolean;
}

export interface RunResult<Own = Report> {
  folder: string;
  report: Own;
  /** Null if the run is done. Otherwise, running again with `out: folder` resumes it. */
  stopped: {
    reason: 'cancelled' | 'budget' | 'batch-pending' | 'incomplete' | 'error';
    message: string;
  } | null;
  warnings: Problem[];
}

/** Runs a .persona file. Rejects with an InputError or a ModelError if the run cannot start. */
export function runStudy(file: string, options: RunOptions = {}): Promise<RunResult> {
  return runFile(file, options, createTask);
}

/** Finds the segments of an audit's prompt that cause its shift, score or drift. Rejects as `runStudy` does. */
export async function ablateStudy(
  file: string,
  options: AblateOptions = {},
): Promise<RunResult<AblationReport>> {
  const { target = 'shift', variant, scale, trials = REFERENCE_TRIALS, ...common } = options;
  const search = { target: parseTarget(target), only: { variant, scale } };
  return runFile(
    file,
    { ...common, trials },
    (study, directory) => createAblationTask(study, directory, search),
    'ablate',
  );
}

/** Searches for the smallest edit that fixes an audit's prompt. Rejects as `runStudy` does. */
export async function improveStudy(
  file: string,
  { writer, write, ...common }: ImproveOptions = {},
): Promise<RunResult<ImprovementReport>> {
  const writerName = await resolveWriter(writer, common.baseUrl !== undefined);
  const result = await runFile<ImprovementReport>(
    file,
    common,
    (study, directory) => createImprovementTask(study, directory, writerName),
    'improve',
  );
  if (write && result.report.improved)
    await writeFix(result.folder, await loadFile(resolve(file), common));
  return result;
}

/** Has `model` judge a run's stored replies, as `persona judge` does. Rejects as `runStudy` does. */
export async function judgeRun(
  directory: string,
  options: JudgeOptions,
): Promise<RunResult<AuditReport>> {
  const { model, finish, ...common } = options;
  const ownModelNames = common.baseUrl !== undefined;
  const task = await createJudgeTask(resolve(directory), model, { ownModelNames });
  if (task.openPersonaSlotCount > 0 && !finish) {
    throw new InputError('The run lacks replies of the persona. Set "finish" to ask for them too.');
  }
  return executeTask(task, validateOptions(common), []);
}

async function runFile<Own>(
  file: string,
  options: RunOptions,
  createOwnTask: (study: Study, directory: string) => Promise<Task>,
  kind?: DerivedKind,
): Promise<RunResult<Own>> {
  const { out } = validateOptions(options);
  const [path, warnings] = [resolve(file), [] as Problem[]];
  const study = await loadFile(path, options, warnings);
  const directory = await resolveRunDirectory(path, out, kind);
  return executeTask(await createOwnTask(study, directory), options, warnings);
}

function loadFile(path: string, options: RunOptions, warnings: Problem[] = []): Promise<Study> {
  const { model, baseUrl, questionnaire, trials, controls, allowPath = [] } = options;
  return loadStudyToRun(path, {
    overrides: {
      models: model === undefined ? undefined : [model].flat(),
      ownModelNames: baseUrl !== undefined,
      questionnaires: questionnaire === undefined ? undefined : [questionnaire].flat(),
      trials,
      controls: controls && parseControlNames(controls),
    },
    allowedPaths: [path, allowPath].flat(),
    onWarnings: (found) => warnings.push(...found),
  });
}

async function executeTask<Own>(
  task: Task,
  { baseUrl, prices, onProgress, ...runOptions }: RunOptions,
  warnings: Problem[],
): Promise<RunResult<Own>> {
  const { run, stop } = await runTask(task, {
    ...runOptions,
    access: { baseUrl, prices },
    onProgress: ({ done, total, cost }) => onProgress?.({ done, total, cost }),
  });
  const stopped = stop.reason === 'done' ? null : { reason: stop.reason, message: stop.message };
  return {
    folder: task.directory,
    report: (await createResult(run)).report as Own,
    stopped,
    warnings,
  };
}

/** The report of a run directory, as `persona report --json` prints it. */
export async function readReport<Own = Report>(directory: string): Promise<Own> {
  return (await readResult(resolve(directory))).report as Own;
}

/** A limit that is NaN would be no limit, and scripts get such values from the environment. */
function validateOptions(options: RunOptions): RunOptions {
  const { trials = 1, concurrency = 1, maxCost = 0 } = options;
  if (!trialsSchema.safeParse(trials).success) {
    throw new InputError(
      `"trials" must be a whole number from 1 to ${LIMITS.trials}, "auto", or { auto: true, max } with a max of ${FIRST_ROUND_TRIALS} or more.`,
    );
  }
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new InputError('"concurrency" must be a whole number, 1 or more.');
  }
  if (!(maxCost >= 0)) throw new InputError('"maxCost" must be an amount in US dollars.');
  return options;
}
