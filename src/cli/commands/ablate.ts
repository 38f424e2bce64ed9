import { resolve } from 'node:path';
import { parseTarget } from '../../studies/ablate/plan/edited-arms.ts';
import { REFERENCE_TRIALS } from '../../studies/ablate/search/design.ts';
import { createAblationTask } from '../../workflows/ablate.ts';
import type { Task } from '../../workflows/run.ts';
import { resolveRunDirectory } from '../../workflows/run-directories.ts';
import { loadStudyToRun } from '../../workflows/study-file.ts';
import type { ExitStatus } from '../exit.ts';
import { shortenPath } from '../output.ts';
import { createFileOptions, type StudyOptions } from '../overrides.ts';
import { findOnlyPersonaFile } from '../persona-files.ts';
import { runJobs, type RunJobsOptions } from '../run-jobs.ts';

interface AblateOptions extends StudyOptions, RunJobsOptions {
  target: string;
  variant?: string;
  scale?: string;
  out?: string;
}

export async function ablateFile(
  file: string | undefined,
  options: AblateOptions,
): Promise<ExitStatus> {
  const { variant, scale, out, trials } = options;
  const target = parseTarget(options.target);
  const path = resolve(file ?? (await findOnlyPersonaFile()));
  const fileOptions = createFileOptions({
    ...options,
    trials: typeof trials === 'number' ? trials : REFERENCE_TRIALS,
  });
  const directory = await resolveRunDirectory(path, out, 'ablate');
  const load = async (): Promise<Task> =>
    createAblationTask(await loadStudyToRun(path, fileOptions), directory, {
      target,
      only: { variant, scale },
    });
  return runJobs([{ name: shortenPath(path), load }], options);
}
