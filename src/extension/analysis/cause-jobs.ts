/** The analysis thread's part of Find the Cause. */
import { InputError } from '../../input/problem.ts';
import {
  createRemovalEdits,
  toFileEdits,
  type TextEdit,
} from '../../studies/ablate/prompt/edits.ts';
import { segmentTemplate } from '../../studies/ablate/prompt/segments.ts';
import { REFERENCE_TRIALS } from '../../studies/ablate/search/design.ts';
import type { AblationOptions } from '../../studies/ablate/study.ts';
import type { Overrides } from '../../studies/common/load-context.ts';
import type { Study } from '../../studies/common/study.ts';
import { createAblationTask } from '../../workflows/ablate.ts';

export interface CauseJobs {
  /** The ablation as a run directory will store it. Rejects with an InputError. */
  prepareAblation(
    file: string,
    directory: string,
    options: AblationOptions,
    models?: string[],
  ): Promise<Study>;
  /** Edits of the files as they are now, for the segments that start at `positions`. Rejects with an InputError. */
  removeSegments(file: string, positions: Pick<TextEdit, 'file' | 'start'>[]): Promise<TextEdit[]>;
}

export function createCauseJobs(
  load: (file: string, overrides?: Overrides) => Promise<Study>,
): CauseJobs {
  return {
    async prepareAblation(file, directory, options, models) {
      const study = await load(file, { models, trials: REFERENCE_TRIALS });
      return (await createAblationTask(study, directory, options)).study;
    },
    async removeSegments(file, positions) {
      const { template } = await load(file);
      const removed = segmentTemplate(template).segments.filter((segment) =>
        positions.some((each) => each.file === segment.file && each.start === segment.start),
      );
      if (removed.length === positions.length)
        return toFileEdits(template, createRemovalEdits(template, removed));
      throw new InputError('This text is no longer a segment of the prompt. Find the cause again.');
    },
  };
}
