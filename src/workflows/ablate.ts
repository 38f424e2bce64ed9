import { isSameJson } from '../input/json.ts';
import { InputError } from '../input/problem.ts';
import { isRunDirectory, readManifest } from '../runs/directory.ts';
import { ablationKind } from '../studies/ablate/kind.ts';
import {
  createAblation,
  type AblationOptions,
  type AblationStudy,
} from '../studies/ablate/study.ts';
import { getLatestStudy, type Study } from '../studies/common/study.ts';
import { createTask, type Task } from './run.ts';
import { createStoredStudy } from './stored-study.ts';

/** `study` is an audit, whose `trials` set the search's effort. An existing run directory is resumed. */
export async function createAblationTask(
  study: Study,
  directory: string,
  options: AblationOptions = {},
): Promise<Task> {
  const task = await createTask(createAblation(createStoredStudy(study), options), directory);
  if (!isRunDirectory(directory)) return task;
  const manifest = await readManifest<AblationStudy>(directory);
  // Stored decisions name segments by index, and hold for one target and one set of comparisons.
  const describeSearch = (each: AblationStudy): unknown => [
    ablationKind.getAnalysisInputs(each),
    each.models,
    each.questionnaires,
    each.variants,
  ];
  if (
    isSameJson(
      describeSearch(getLatestStudy(manifest)),
      describeSearch(task.study as AblationStudy),
    )
  )
    return task;
  throw new InputError(
    'This directory holds a search with another prompt, target or options. Run into a new directory.',
    { file: directory },
  );
}
