/** The analysis thread's part of Suggest a Fix. */
import type { FileSource } from '../../input/files.ts';
import type { Study } from '../../studies/common/study.ts';
import type { EditedFile } from '../../studies/improve/fix.ts';
import { createImprovementTask, prepareFix, resolveWriter } from '../../workflows/improve.ts';

export interface FixJobs {
  /** The search as a run directory will store it. Rejects with an InputError. */
  prepareImprovement(
    file: string,
    directory: string,
    writer?: string,
    models?: string[],
  ): Promise<Study>;
  /** Rejects with an InputError if the prompt has changed since the search in `directory`. */
  prepareFix(file: string, directory: string): Promise<EditedFile[]>;
}

export function createFixJobs(
  load: (file: string, models?: string[]) => Promise<Study>,
  getFileSource: (file: string) => FileSource,
): FixJobs {
  return {
    async prepareImprovement(file, directory, writerName, models) {
      const writer = await resolveWriter(writerName, false);
      return (await createImprovementTask(await load(file, models), directory, writer)).study;
    },
    prepareFix: async (file, directory) =>
      prepareFix(directory, await load(file), getFileSource(file)),
  };
}
