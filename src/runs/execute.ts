import type { ModelAccess } from '../models/access.ts';
import { resolveEndpoint, isBuiltIn, takesBatches } from '../models/endpoint.ts';
import type { Model } from '../models/model.ts';
import { openModel } from '../models/open-model.ts';
import { DependencyTracker } from './dependencies.ts';
import { isRunDirectory, readManifest } from './directory.ts';
import { Job, type ModelInfo } from './job.ts';
import { readPendingBatches } from './pending-batches.ts';
import { applyDecisions, type Plan } from './plan.ts';
import { checkModels, createBudgets, updateUnsettledCost } from './prepare.ts';
import { sumSpending, type Progress, type Stop } from './progress.ts';
import { ConcurrencyLimiter } from './rate-limits.ts';
import { FIRST_BACKOFF_MS } from './retries.ts';
import { lockRunDirectory, RunWriter } from './run-writer.ts';
import type { Run } from './run.ts';
import { ModelScheduler } from './scheduler.ts';
import { Session } from './session.ts';
import { isComplete, sumSlots } from './slots.ts';
import { SpeechWatch } from './speech-watch.ts';
import { saveStop } from './stop-record.ts';

const PROGRESS_EVERY_MS = 100;
/** Counting slots takes time, so large runs report less often. */
const SLOTS_PER_PROGRESS_MS = 2000;

export interface ExecuteOptions<Study, Design> {
  plan: Plan<Design>;
  /** Stored in the directory as a revision. */
  study: Study;
  /** Made if it is missing, and resumed if it holds a run. */
  directory: string;
  access?: ModelAccess;
  /** The maximum number of concurrent calls to each endpoint. The default depends on the provider. */
  concurrency?: number;
  /** One call for each answer. */
  separateCalls?: boolean;
  /** US dollars for the whole directory, with what earlier runs into it spent. */
  maxCost?: number;
  /** Submit through the Batch API. Batches that are pending are collected with or without it. */
  batch?: boolean;
  /** A model's server is the one that gave its earlier answers, although its address has changed. */
  acceptServerChange?: boolean;
  /** The wait before a failed call's first retry. Later ones are multiples of it. */
  backoffMs?: number;
  signal?: AbortSignal;
  /** Called at the start, several times a second, and at the end. */
  onProgress?: (progress: Progress<Study, Design>) => void;
}

export interface Execution<Study = unknown, Design = unknown> {
  run: Run<Study, Design>;
  stop: Stop;
}

/**
 * Asks for every open slot of the plan, and journals each reply. If the run cannot start it rejects
 * with nothing written: with an InputError, or a ModelError for a missing key or unknown provider.
 */
export async function executePlan<Study, Design>(
  options: ExecuteOptions<Study, Design>,
): Promise<Execution<Study, Design>> {
  const { directory, plan: firstRound } = options;
  let models = await checkModels(options);
  const lock = await lockRunDirectory(directory);
  const openModels = new Map<string, Model>();
  // One for all rounds, since a replay of the journal starts a round anew.
  let speechWatch: SpeechWatch | undefined;
  try {
    const stored =
      firstRound.rounds && isRunDirectory(directory) ? await readManifest(directory) : undefined;
    const decisions = stored?.rounds?.decisions ?? [];
    for (;;) {
      const plan = applyDecisions(firstRound, decisions);
      if (plan !== firstRound) models = await checkModels({ ...options, plan });
      const servers = new Map(Array.from(models, ([model, { server }]) => [model, server]));
      const writer = await RunWriter.open(
        { ...options, plan, decisions: [...decisions], servers },
        lock,
      );
      saveStop(directory);
      if (plan.stopsOnSpeech) speechWatch ??= new SpeechWatch(writer.state.run.arms);
      const result = await executeRound(
        { ...options, plan, speechWatch },
        writer,
        models,
        openModels,
      );
      // Replies that were counted have proved to be copies, so the journal is replayed.
      if (writer.state.copies.isStale) continue;
      if ('stop' in result) {
        if (lock.isHeld) saveStop(directory, result.stop, options.maxCost);
        return result;
      }
      // As a resumed run would read it. The next `open` stores it, before any of its calls.
      decisions.push(JSON.parse(JSON.stringify(result.decision)));
    }
  } finally {
    lock.release();
    await Promise.all(Array.from(openModels.values(), (model) => model.close()));
  }
}

/** Asks for the open slots of the rounds so far, and closes `writer`. */
async function executeRound<Study, Design>(
  options: ExecuteOptions<Study, Design> & { speechWatch?: SpeechWatch },
  writer: RunWriter<Study, Design>,
  models: Map<string, ModelInfo>,
  openModels: Map<string, Model>,
): Promise<Execution<Study, Design> | { decision: unknown }> {
  const { plan, signal, onProgress, separateCalls = false } = options;
  const { state } = writer;
  const { run } = state;
  const session = new Session(writer, plan.seed, options.backoffMs ?? FIRST_BACKOFF_MS);
  const pendingBatches = await readPendingBatches(writer.directory);
  const plannedArms = state.promptOwners.skipRepeats(plan.arms, pendingBatches);
  const jobs = [...Map.groupBy(plannedArms, ({ arm }) => arm.model)].map(([model, arms]) => {
    const armStates = arms.map((planned) => ({
      planned,
      answers: state.getAnswers(planned.arm.id),
    }));
    return new Job(armStates, models.get(model)!, state.copies, separateCalls);
  });

  const { speechWatch } = options;
  if (speechWatch?.error) session.stop(speechWatch.error);
  state.onRead = (call, readings): void => {
    speechWatch?.add(state.getAnswers(call.arm), call, readings);
    if (speechWatch?.error) session.stop(speechWatch.error);
  };

  const report = (): void => {
    try {
      onProgress?.(getProgress(run, jobs));
    } catch (error) {
      session.stop(error);
    }
  };
  const slots = plan.arms.reduce((sum, { arm }) => sum + arm.trials * arm.parts, 0);
  const timer = setInterval(report, Math.max(PROGRESS_EVERY_MS, slots / SLOTS_PER_PROGRESS_MS));
  signal?.addEventListener('abort', session.cancel);
  if (signal?.aborted) session.cancel();
  let decision: unknown;
  try {
    const dependencies = new DependencyTracker(jobs, writer);
    report();
    if (options.maxCost !== undefined) await createBudgets(jobs, state, options.maxCost, options);
    do await runJobs(jobs, session, openModels, options);
    while (!session.isStopping && dependencies.resolveLostInputs());
    writer.flush();
    const { rounds } = run.manifest;
    const isOpen = plan.rounds && (!rounds!.isFinished || plan.rounds.isRepeatable);
    const mayDecide = isOpen && !session.isStopping && !session.error;
    if (mayDecide && !state.copies.isStale && !jobs.some((job) => job.hasOpenSlots())) {
      decision = await plan.rounds!.decideNext(run.arms, rounds!.decisions, run.manifest);
      if (decision === undefined) writer.finishRounds();
    }
  } catch (error) {
    session.stop(error);
  } finally {
    clearInterval(timer);
    signal?.removeEventListener('abort', session.cancel);
    session.cancel();
    writer.close();
  }
  if (session.defect) throw session.defect.thrown;
  if (decision !== undefined || state.copies.isStale) return { decision };
  await updateUnsettledCost(jobs, state);
  onProgress?.(getProgress(run, jobs));
  return { run, stop: getStop(session, jobs, options) };
}

async function runJobs<Study, Design>(
  jobs: Job[],
  session: Session,
  openModels: Map<string, Model>,
  options: ExecuteOptions<Study, Design>,
): Promise<void> {
  const { access = {}, batch = false } = options;
  const pendingBatches = await readPendingBatches(session.writer.directory);
  const submits = (job: Job): boolean => batch && takesBatches(job.model, access);
  const submitters: (() => Promise<void>)[] = [];
  // Every model's results are collected first, since they may be inputs of another model's slots.
  for (const job of jobs) {
    const own = pendingBatches.filter(({ model }) => model === job.model);
    if (session.isStopping || (own.length === 0 && !(submits(job) && job.hasOpenSlots()))) continue;
    const { collectBatches } = await import('./run-batches.ts');
    const submit = await collectBatches(job, own, session, access);
    if (submits(job)) submitters.push(submit);
  }
  const submitAll = async (): Promise<void> => {
    for (const submit of submitters) if (!session.isStopping) await submit();
  };
  await submitAll();
  const live = jobs.filter((job) => !submits(job) && !job.batch && job.hasOpenSlots());
  if (session.isStopping || live.length === 0) return;
  await runLive(live, session, openModels, options);
  if (jobs.some((job) => submits(job) && job.ready.hasOpenSlots())) await submitAll();
}

function getProgress<Study, Design>(run: Run<Study, Design>, jobs: Job[]): Progress<Study, Design> {
  const models = jobs.map((job) => {
    const { model, download, batch } = job;
    // Converted at each report, since the system clock can be set during a wait.
    const wait = job.wait && {
      ...job.wait,
      until: Date.now() + job.wait.until - performance.now(),
    };
    return { model, ...job.countSlots(), wait, download, batch };
  });
  const { calls, cost, unpricedCalls } = sumSpending({ ...run, unsettledCost: 0 });
  const isCostUpperBound = run.arms.some((answers) => answers.isCostUpperBound);
  return {
    ...sumSlots(models),
    models,
    calls,
    cost: unpricedCalls ? null : cost,
    isCostUpperBound,
    run,
  };
}

function getStop(
  { error, isBudgetSpent, writer }: Session,
  jobs: Job[],
  { plan, maxCost, signal }: { plan: Plan; maxCost?: number; signal?: AbortSignal },
): Stop {
  if (error) return { reason: 'error', message: error.message, error };
  const isUndecided = plan.rounds && !writer.state.run.manifest.rounds!.isFinished;
  if (!isUndecided && !jobs.some((job) => job.hasOpenSlots())) {
    if (isComplete(writer.state.run)) return { reason: 'done' };
    const message =
      'The directory also holds an earlier study that was stopped, so its report is incomplete. Resume to finish that too, or run into a new directory.';
    return { reason: 'incomplete', message };
  }
  const pending = jobs.flatMap(({ model, batch }) =>
    batch ? [`${model}: ${batch.finished} of ${batch.calls} calls finished.`] : [],
  );
  if (pending.length > 0 && !signal?.aborted) {
    const message = `Submitted as a batch, which can take 24 hours. ${pending.join(' ')} Resume later to collect.`;
    return { reason: 'batch-pending', message };
  }
  if (isBudgetSpent && !signal?.aborted) {
    const { run } = writer.state;
    const [spent, unsettled] = [sumSpending(run).cost, writer.state.reservedCost].map((cost) =>
      Number(cost.toPrecision(3)),
    );
    const lost = unsettled
      ? ` That includes $${unsettled} for interrupted calls, which may have been billed.`
      : '';
    const amount = run.arms.some((answers) => answers.isCostUpperBound)
      ? `after at most $${spent} (the server reports no usage, so calls count at their token limits)`
      : `at $${spent}`;
    const message = `Stopped ${amount}: another call could pass the limit of $${maxCost}.${lost} Resume with a higher limit.`;
    return { reason: 'budget', message };
  }
  return {
    reason: 'cancelled',
    message: 'Cancelled. The answers so far are kept: resume to go on.',
  };
}

/** Runs the jobs side by side. Errors are recorded in the session. */
async function runLive(
  jobs: Job[],
  session: Session,
  openModels: Map<string, Model>,
  { access = {}, concurrency }: { access?: ModelAccess; concurrency?: number },
): Promise<void> {
  const concurrencyLimiters = new Map<string, ConcurrencyLimiter>();
  const getConcurrencyLimiter = (model: string): ConcurrencyLimiter => {
    // The built-in model uses every core for one call.
    const { origin, provider } = isBuiltIn(model, access)
      ? { origin: '', provider: undefined }
      : resolveEndpoint(model, access);
    const ceiling = provider ? (concurrency ?? provider.concurrency) : 1;
    if (!concurrencyLimiters.has(origin))
      concurrencyLimiters.set(origin, new ConcurrencyLimiter(ceiling));
    return concurrencyLimiters.get(origin)!;
  };

  const createScheduler = async (job: Job): Promise<ModelScheduler> => {
    const model =
      openModels.get(job.model) ??
      (await openModel(job.model, access, {
        signal: session.signal,
        onDownload: (progress) => (job.download = progress),
      }).finally(() => (job.download = undefined)));
    openModels.set(job.model, model);
    return new ModelScheduler(job, model, getConcurrencyLimiter(job.model), session);
  };

  // A scheduler ends when it has nothing to ask, and restarts when a slot gets its inputs. None
  // waits for another, so the run ends once all are idle.
  const running: Promise<void>[] = [];
  for (const job of jobs) {
    let scheduler: Promise<ModelScheduler> | undefined;
    let last = Promise.resolve();
    let isQueued = false;
    job.ready.onAdd = (): void => {
      if (isQueued) return;
      isQueued = true;
      last = last
        .then(async () => {
          isQueued = false;
          if (!session.isStopping) await (await (scheduler ??= createScheduler(job))).run();
        })
        .catch((error: unknown) => session.stop(error));
      running.push(last);
    };
    if (job.hasAskableSlots()) job.ready.onAdd();
  }
  // The iterator includes promises that are added meanwhile.
  for (const promise of running) await promise;
}
