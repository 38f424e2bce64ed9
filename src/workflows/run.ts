import { disk, type FileSource } from '../input/files.ts';
import { InputError } from '../input/problem.ts';
import { redactModelPaths } from '../models/model-paths.ts';
import { estimatePlan, type Estimate, type EstimateOptions } from '../runs/estimate.ts';
import { executePlan, type ExecuteOptions, type Execution } from '../runs/execute.ts';
import { isRunDirectory, readManifest, readRun } from '../runs/directory.ts';
import { applyDecisions, type Plan } from '../runs/plan.ts';
import { countSlots, sumSlots } from '../runs/slots.ts';
import type { Study } from '../studies/common/study.ts';
import { getStudyKind, planStudy } from '../studies/registry.ts';
import { inheritBuiltIns, isStale } from './staleness.ts';
import { createStoredStudy, mergePlans } from './stored-study.ts';

/** What is to be asked, and the directory that takes the answers. */
export interface Task {
  study: Study;
  plan: Plan;
  directory: string;
}

export type RunOptions = Omit<ExecuteOptions<Study, unknown>, keyof Task>;

/** A study from a file, which must name its models. An existing run directory is extended. */
export async function createTask(
  study: Study,
  directory: string,
  files: FileSource = disk,
): Promise<Task> {
  if (study.models.length === 0) throw new InputError('The study names no model.');
  const stored = isRunDirectory(directory) ? await readStoredStudies(directory) : [];
  if (stored.some(({ kind }) => kind !== study.kind)) {
    const message = 'This directory holds another kind of study. Run into a new directory.';
    throw new InputError(message, { file: directory });
  }
  study = { ...study, models: await getStoredModelNames(study.models, stored) };
  study = await redactOtherModels(study);
  // An unchanged file asks nothing new. A comprehension check of today's server, added to a run
  // of format 1, would not vouch for answers that were all given earlier.
  const last = stored.at(-1);
  if (last && !isStale(last, study)) study = inheritBuiltIns(study, last);
  return {
    study: createStoredStudy((await getStudyKind(study).prepareStudy?.(study, files)) ?? study),
    plan: planStudy(study),
    directory,
  };
}

/** A GGUF file's path is redacted, unless a run of format 1 has it in its arm ids already. */
export function getStoredModelNames(
  models: readonly string[],
  stored: Study[] = [],
): Promise<string[]> {
  const storedNames = stored.flatMap((study) => study.models);
  return Promise.all(
    models.map(async (name) => {
      if (redactModelPaths(name) === name || storedNames.includes(name)) return name;
      return (await import('../models/local/model-files.ts')).registerModelFile(name);
    }),
  );
}

async function redactOtherModels(study: Study): Promise<Study> {
  const kind = getStudyKind(study);
  const names: string[] = [];
  kind.renameOtherModels?.(study, (name) => (names.push(name), name));
  const storedNames = await getStoredModelNames(names);
  return kind.renameOtherModels?.(study, (name) => storedNames[names.indexOf(name)]!) ?? study;
}

/** What a run has still to ask, from its directory alone: the file may have changed or gone. */
export async function createResumeTask(directory: string): Promise<Task> {
  const studies = await readStoredStudies(directory);
  return { study: studies.at(-1)!, plan: mergePlans(studies), directory };
}

/** Adds controls to an audit's run, all of them by default, and reuses the answers that it has. */
export async function createExplainTask(
  directory: string,
  controls?: readonly string[],
): Promise<Task> {
  const studies = (await readStoredStudies(directory)).map((study) => {
    const extended = getStudyKind(study).addControls?.(study, controls);
    if (!extended) throw new InputError('Only an audit has a shift to explain.');
    return extended;
  });
  return { study: studies.at(-1)!, plan: mergePlans(studies), directory };
}

export interface JudgeTask extends Task {
  /** Slots of the persona that an unfinished run has still to ask, and that this task would ask. */
  openPersonaSlotCount: number;
}

/**
 * Has another model judge a run's stored replies. It adds no round of trials. `ownModelNames` is
 * for a run with `access.baseUrl`.
 */
export async function createJudgeTask(
  directory: string,
  judge: string,
  { ownModelNames = false } = {},
): Promise<JudgeTask> {
  const [storedName] = ownModelNames ? [judge] : await getStoredModelNames([judge]);
  const stored = await readStoredStudies(directory);
  const changed = stored.map((study) =>
    getStudyKind(study).setJudge?.(study, storedName!, ownModelNames),
  );
  if (!changed.at(-1)) {
    const message = 'Only the replies of an audit with "reply: { format: text }" have a judge.';
    throw new InputError(message, { file: directory });
  }
  const studies = changed.map((study, index) => study ?? stored[index]!);
  const { manifest, arms } = await readRun(directory);
  const plan = applyDecisions(mergePlans(studies), manifest.rounds?.decisions ?? []);
  // Only the arms of a judge, and its check, have a role.
  const { done, total } = sumSlots(
    arms.filter(({ arm }) => arm.role === undefined).map((answers) => countSlots(answers)),
  );
  return {
    study: studies.at(-1)!,
    plan: { ...plan, rounds: undefined },
    directory,
    openPersonaSlotCount: total - done,
  };
}

/** Counts only what the directory does not hold yet. */
export async function estimateTask(
  { study, plan, directory }: Task,
  options: Omit<EstimateOptions, 'run'> = {},
): Promise<Estimate> {
  const run = isRunDirectory(directory) ? await readRun(directory) : undefined;
  return estimatePlan(plan, { ...options, run, study });
}

/** Rejects with an InputError or a ModelError if it cannot start. Later errors are in `stop`. */
export function runTask(task: Task, options: RunOptions = {}): Promise<Execution<Study>> {
  return executePlan({ ...options, ...task });
}

/** Without the models that the directory has dropped. */
async function readStoredStudies(directory: string): Promise<Study[]> {
  const { revisions, arms } = await readManifest<Study>(directory);
  const isKept = (name: string): boolean => arms.some(({ model }) => model === name);
  // Judging again covers every earlier study, and stores only the last one.
  const inheritJudge = (earlier: Study, { study }: { study: Study }): Study =>
    getStudyKind(earlier).inheritJudge?.(earlier, study) ?? earlier;
  return revisions
    .map(({ study }, index) => revisions.slice(index + 1).reduce(inheritJudge, study))
    .map((study) => ({ ...study, models: study.models.filter(isKept) }))
    .filter(({ models }) => models.length > 0);
}
