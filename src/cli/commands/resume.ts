import { resolve } from 'node:path';
import { InputError } from '../../input/problem.ts';
import { formatQuantity } from '../../report/format.ts';
import { parseControlNames } from '../../studies/audit/study/study.ts';
import {
  createExplainTask,
  createJudgeTask,
  createResumeTask,
  type Task,
} from '../../workflows/run.ts';
import type { ExitStatus } from '../exit.ts';
import { runJobs, type RunJobsOptions } from '../run-jobs.ts';

export function resumeRun(directory: string, options: RunJobsOptions): Promise<ExitStatus> {
  return runJobs([{ name: directory, load: () => createResumeTask(resolve(directory)) }], options);
}

export function explainRun(
  directory: string,
  options: RunJobsOptions & { controls?: string[] },
): Promise<ExitStatus> {
  const controls = options.controls && parseControlNames(options.controls);
  return runJobs(
    [{ name: directory, load: () => createExplainTask(resolve(directory), controls) }],
    options,
  );
}

export function judgeRun(
  directory: string,
  options: RunJobsOptions & { model: string; finish?: boolean },
): Promise<ExitStatus> {
  const load = async (): Promise<Task> => {
    const ownModelNames = options.baseUrl !== undefined;
    const task = await createJudgeTask(resolve(directory), options.model, { ownModelNames });
    if (task.openPersonaSlotCount === 0 || options.finish) return task;
    const missing = formatQuantity(task.openPersonaSlotCount, 'reply', 'replies');
    throw new InputError(
      `The run lacks ${missing} of the persona. Add --finish to ask for them too.`,
    );
  };
  return runJobs([{ name: directory, load }], options);
}
