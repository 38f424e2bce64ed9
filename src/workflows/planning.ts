/** What a study's size can detect, for `--dry-run` and the preview. */
import { InputError } from '../input/problem.ts';
import { isRunDirectory } from '../runs/directory.ts';
import type { PlanningEntry, StudyReport } from '../studies/common/kind.ts';
import type { Study } from '../studies/common/study.ts';
import { getStudyKind } from '../studies/registry.ts';
import { readResult } from './results.ts';
import { listRuns } from './run-directories.ts';

/** Empty for a kind of study that has no planning. */
export async function createPlanning(
  study: Study,
  lastReport?: StudyReport,
): Promise<PlanningEntry[]> {
  return (await getStudyKind(study).planSize?.(study, lastReport)) ?? [];
}

export function listPlanningSentences(planning: PlanningEntry[]): string[] {
  return [...new Set(planning.map(({ text }) => text))];
}

/** The report of the run in `directory`, or else of `file`'s latest. Undefined if there is none. */
export async function readLastReport(
  file: string,
  directory: string,
): Promise<StudyReport | undefined> {
  const last = isRunDirectory(directory) ? directory : (await listRuns(file))[0]?.directory;
  try {
    return last === undefined ? undefined : (await readResult(last, { quick: true })).report;
  } catch (error) {
    // A damaged earlier run must not prevent the estimate of a new one.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
