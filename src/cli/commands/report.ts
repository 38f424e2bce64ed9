import { resolve } from 'node:path';
import { InputError } from '../../input/problem.ts';
import { isRunDirectory, readManifest } from '../../runs/directory.ts';
import { getLatestStudy, type Study } from '../../studies/common/study.ts';
import { readFileResult } from '../../workflows/file-result.ts';
import { listRuns } from '../../workflows/run-directories.ts';
import { getRunStatus } from '../../workflows/run-status.ts';
import { compareWithFile, type FileComparison } from '../../workflows/staleness.ts';
import { createProjectFiles } from '../../workflows/study-file.ts';
import { EXIT, getGateStatus, type ExitStatus } from '../exit.ts';
import { writeExports, writeSummaries, type ExportOptions } from '../exports.ts';
import {
  printJson,
  printMessage,
  printReport,
  printResult,
  quoteArgument,
  shortenPath,
} from '../output.ts';
import { isPersonaFile } from '../persona-files.ts';

interface ReportOptions extends ExportOptions {
  allowPath?: string[];
  json?: boolean;
}

export async function reportRun(path: string, options: ReportOptions): Promise<ExitStatus> {
  // A run directory may be named like a .persona file.
  const file = isPersonaFile(path) && !isRunDirectory(path) ? resolve(path) : undefined;
  const directory = file ? await findLatestRun(file) : resolve(path);
  const comparison = file ? await compareRunWithFile(directory, file, options) : undefined;
  const { expectations, isStale = false, substituteModels = [] } = comparison ?? {};
  const result = await readFileResult(directory, { expectations, includeAllArms: !file });
  const { report, facts } = result;
  const { notice } = getRunStatus(facts, { isStale: false, substituteModels });
  if (facts.unfinished) printMessage(notice!);
  if (expectations) printMessage("The stored answers are checked against the file's new expect.");
  if (!file || !isStale) {
    const hasWritten = await writeExports(result, options);
    if (options.json || !hasWritten) await printReport(report, options, directory, file);
    return getGateStatus(report);
  }

  const error = `The latest run is stale: ${shortenPath(file)} or a file that it uses has changed since, cannot be loaded, or expects more than was run. Run it again: persona run ${quoteArgument(shortenPath(file))}`;
  const { junit, markdown, ...others } = options;
  await writeSummaries([{ file: shortenPath(file), report, error }], options);
  const hasWritten = (await writeExports(result, others)) || junit || markdown;
  if (options.json) printJson({ ...report, passed: false, stale: true, folder: directory });
  else if (!hasWritten) {
    printResult(
      `Stale: this run is not of the file as it is now, so nothing below counts as a pass.\n`,
    );
    // The next step is to run it again, whatever the stale result suggests.
    const stale = { ...report, nextStep: null };
    await printReport(stale, options);
  }
  printMessage(error);
  return EXIT.unmet;
}

async function compareRunWithFile(
  directory: string,
  file: string,
  { allowPath }: ReportOptions,
): Promise<FileComparison> {
  const stored = getLatestStudy(await readManifest<Study>(directory));
  return compareWithFile(stored, file, await createProjectFiles(file, { allowedPaths: allowPath }));
}

async function findLatestRun(file: string): Promise<string> {
  const [latest] = await listRuns(file);
  if (latest) return latest.directory;
  throw new InputError('This file has no runs yet.', { file });
}
