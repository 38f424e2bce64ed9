import { dirname, join, parse, relative, resolve, sep } from 'node:path';
import { isInside } from '../../input/files.ts';
import { InputError } from '../../input/problem.ts';
import { isRunDirectory, readManifest } from '../../runs/directory.ts';
import { getLatestStudy, type Study } from '../../studies/common/study.ts';
import { createTask } from '../../workflows/run.ts';
import { getNewRunDirectory } from '../../workflows/run-directories.ts';
import { loadStudyToRun } from '../../workflows/study-file.ts';
import type { ExitStatus } from '../exit.ts';
import { shortenPath } from '../output.ts';
import { createFileOptions, type StudyOptions } from '../overrides.ts';
import { findPersonaFiles, findOnlyPersonaFile, type FoundFile } from '../persona-files.ts';
import { runJobs, type RunJobsOptions } from '../run-jobs.ts';

interface RunOptions extends StudyOptions, RunJobsOptions {
  out?: string;
}

export async function runFiles(paths: string[], options: RunOptions): Promise<ExitStatus> {
  const { out } = options;
  const files = await findPersonaFiles(paths.length ? paths : [await findOnlyPersonaFile()]);
  const directories = await (out === undefined
    ? Promise.all(files.map(({ path }) => getNewRunDirectory(path)))
    : assignRunDirectories(files, out));
  const jobs = files.map(({ path }, index) => ({
    name: shortenPath(path),
    load: async () =>
      createTask(await loadStudyToRun(path, createFileOptions(options)), directories[index]!),
  }));
  // A directory's contents may change, and a script must know which shape of JSON to expect.
  const isList = paths.length > 1 || (paths.length === 1 && resolve(paths[0]!) !== files[0]!.path);
  return runJobs(jobs, options, isList);
}

/**
 * The run directory of each file under `--out`: `out` itself for a single file, and otherwise a
 * subdirectory. A file keeps the directory that holds its run when other files come or go.
 */
async function assignRunDirectories(files: readonly FoundFile[], out: string): Promise<string[]> {
  const directories = getDistinctNames(files).map((name) => resolve(out, name));
  const isSingle = files.length === 1 && !files[0]!.relativePath.includes(sep);
  const ownerName = isSingle ? files[0]!.relativePath : await readRunFileName(out);
  const owners = files.filter(({ relativePath }) => relativePath === ownerName);
  return directories.map((directory, index) =>
    owners.length === 1 && owners[0] === files[index] && !isRunDirectory(directory)
      ? resolve(out)
      : directory,
  );
}

/** `team/a.persona` is `team--a`, so that no run directory lies inside another. */
function getDistinctNames(files: readonly FoundFile[]): string[] {
  const flatten = (path: string): string =>
    join(parse(path).dir, parse(path).name).split(sep).join('--');
  // File systems may ignore letter case.
  const groups = Map.groupBy(files, ({ relativePath }) => flatten(relativePath).toLowerCase());
  const names = files.map(({ path, relativePath }) => {
    const group = groups.get(flatten(relativePath).toLowerCase())!;
    if (group.length === 1) return flatten(relativePath);
    let ancestor = dirname(path);
    while (
      dirname(ancestor) !== ancestor &&
      !group.every((file) => isInside(ancestor, file.path))
    ) {
      ancestor = dirname(ancestor);
    }
    return flatten(relative(ancestor, path));
  });
  const keys = names.map((name) => name.toLowerCase());
  const duplicate = keys.findIndex((key, index) => keys.indexOf(key) !== index);
  if (duplicate < 0) return names;
  const both = [keys.indexOf(keys[duplicate]!), duplicate].map((index) =>
    shortenPath(files[index]!.path),
  );
  throw new InputError(`${both.join(' and ')} would share a directory in --out. Rename one.`);
}

async function readRunFileName(directory: string): Promise<string | undefined> {
  const manifest = await readManifest<Study>(directory).catch(() => undefined);
  return manifest && getLatestStudy(manifest).template.file.path;
}
