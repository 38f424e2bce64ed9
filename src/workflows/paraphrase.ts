import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { executePlan, type ExecuteOptions } from '../runs/execute.ts';
import { isRunDirectory, readManifest } from '../runs/directory.ts';
import type { Stop } from '../runs/progress.ts';
import type { Study } from '../studies/common/study.ts';
import {
  createParaphrasePlan,
  createParaphraseSpec,
  DEFAULT_PARAPHRASES,
  insertParaphrases,
  type DraftedFile,
  type ParaphraseSpec,
} from '../studies/effect/paraphrase.ts';
import { getRunsDirectory } from './run-directories.ts';
import { getStoredModelNames } from './run.ts';

interface DraftOptions extends Pick<
  ExecuteOptions<unknown, unknown>,
  'access' | 'maxCost' | 'signal' | 'onProgress'
> {
  count?: number;
}

/**
 * Has `model` reword the persona. Resolves to the file with the drafts as variants, or to the reason
 * for a stop, after which a call with the same persona, `model` and `count` resumes.
 */
export async function draftParaphrases(
  study: Study,
  model: string,
  { count = DEFAULT_PARAPHRASES, ...options }: DraftOptions,
): Promise<DraftedFile | Exclude<Stop, { reason: 'done' }>> {
  const [storedName] = await getStoredModelNames([model]);
  const spec = createParaphraseSpec(study, storedName!, count);
  const { run, stop } = await executePlan({
    ...options,
    plan: createParaphrasePlan(spec),
    study: spec,
    directory: await findUnfinishedDirectory(study.template.file.path, spec),
    // Drafts are reviewed one by one, so those of two servers may be mixed.
    acceptServerChange: true,
  });
  return stop.reason === 'done' ? insertParaphrases(study, run) : stop;
}

/** It lies one level below the file's runs, so `listRuns` does not list it. */
async function findUnfinishedDirectory(file: string, spec: ParaphraseSpec): Promise<string> {
  const hash = createHash('sha256').update(JSON.stringify(spec)).digest('hex').slice(0, 12);
  for (let index = 1; ; index++) {
    const directory = join(getRunsDirectory(file), '.paraphrases', `${hash}-${index}`);
    if (!isRunDirectory(directory) || !(await readManifest(directory)).rounds?.isFinished) {
      return directory;
    }
  }
}
