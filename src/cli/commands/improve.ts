import { resolve } from 'node:path';
import { formatList } from '../../report/format.ts';
import type { ImprovementReport } from '../../studies/improve/report/report.ts';
import { createImprovementTask, resolveWriter, writeFix } from '../../workflows/improve.ts';
import { readResult } from '../../workflows/results.ts';
import type { Task } from '../../workflows/run.ts';
import { resolveRunDirectory } from '../../workflows/run-directories.ts';
import { loadStudyToRun } from '../../workflows/study-file.ts';
import { EXIT, type ExitStatus } from '../exit.ts';
import { printMessage, quoteArgument, shortenPath } from '../output.ts';
import { createFileOptions, type StudyOptions } from '../overrides.ts';
import { findOnlyPersonaFile } from '../persona-files.ts';
import { runJobs, type RunJobsOptions } from '../run-jobs.ts';

interface ImproveOptions extends StudyOptions, RunJobsOptions {
  writer?: string;
  write?: boolean;
  out?: string;
}

export async function improveFile(
  file: string | undefined,
  options: ImproveOptions,
): Promise<ExitStatus> {
  const { out, write, dryRun } = options;
  const path = resolve(file ?? (await findOnlyPersonaFile()));
  const fileOptions = createFileOptions(options);
  const directory = await resolveRunDirectory(path, out, 'improve');
  const load = async (): Promise<Task> => {
    const writer = await resolveWriter(options.writer, options.baseUrl !== undefined);
    return createImprovementTask(await loadStudyToRun(path, fileOptions), directory, writer);
  };
  const status = await runJobs([{ name: shortenPath(path), load }], options);
  if (dryRun || status === EXIT.badInput || status === EXIT.stopped) return status;
  if (!((await readResult(directory)).report as ImprovementReport).improved) return status;
  if (write) {
    // Loaded again, since the files may have been edited during the run.
    const current = await loadStudyToRun(path, { ...fileOptions, onWarnings: undefined });
    const paths = await writeFix(directory, current);
    printMessage(`\nWrote the fix to ${formatList(paths.map(shortenPath))}.`);
  } else {
    const outOption = out === undefined ? ` --out ${quoteArgument(shortenPath(directory))}` : '';
    printMessage(
      `\nNo file was changed. To apply this fix with no new call, repeat the command with${outOption} --write`,
    );
  }
  return status;
}
