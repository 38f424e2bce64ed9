import { basename, dirname } from 'node:path';
import { disk, readSourceFile, resolveReference, type FileSource } from '../input/files.ts';
import { confineFiles, findProjectRoots } from '../input/path-guard.ts';
import { InputError, getSourceLocation, type Problem } from '../input/problem.ts';
import { DEFAULT_LOCAL_MODEL } from '../models/local/catalog.ts';
import { loadStudy, type LoadedStudy } from '../studies/load.ts';
import type { Overrides } from '../studies/common/load-context.ts';
import type { Study } from '../studies/common/study.ts';

export interface FileOptions {
  overrides?: Overrides;
  /** Directories and files outside the project that may be read. */
  allowedPaths?: readonly string[];
  onWarnings?: (warnings: Problem[]) => void;
}

const OUTSIDE_PROJECT =
  'This file is outside the project, or is a link that leads outside, so it is not read. Copy it into the project, or allow its directory with --allow-path.';

/** The files that the .persona file at `path` may read, itself included. */
export async function createProjectFiles(
  path: string,
  { overrides, allowedPaths = [] }: FileOptions,
): Promise<FileSource> {
  const questionnairePaths = (overrides?.questionnaires ?? [])
    .filter((reference) => /[./\\]/.test(reference))
    .map((reference) => resolveReference('.', reference));
  const roots = [
    ...(await findProjectRoots(dirname(path))),
    ...allowedPaths,
    ...questionnairePaths,
  ];
  return confineFiles(disk, () => roots, OUTSIDE_PROJECT);
}

/**
 * Rejects with an InputError if `path` cannot be read. A referenced file that is missing or not
 * allowed is reported at the line that names it.
 */
export async function loadStudyFile(
  path: string,
  files: FileSource,
  overrides?: Overrides,
): Promise<LoadedStudy> {
  const source = await readSourceFile(path, files);
  const loaded = await loadStudy(source, { files, overrides });
  const problems = loaded.problems.map((problem) => {
    const { place, message } = problem;
    const reference =
      place && !place.line && loaded.references.find((each) => each.path === place.file);
    if (!reference) return problem;
    const located = getSourceLocation(source, reference.span);
    return { ...problem, message: `${basename(reference.path)}: ${message}`, place: located };
  });
  return { ...loaded, problems };
}

/** Rejects with an InputError if the file has errors. */
export async function requireStudy(path: string, options: FileOptions): Promise<Study> {
  const files = await createProjectFiles(path, options);
  const { study, problems } = await loadStudyFile(path, files, options.overrides);
  if (!study) throw new InputError(problems);
  options.onWarnings?.(problems);
  return study;
}

/** A file that names no model gets the built-in one, since the caller cannot prompt for it. */
export async function loadStudyToRun(path: string, options: FileOptions): Promise<Study> {
  const study = await requireStudy(path, options);
  if (study.models.length > 0) return study;
  if (!options.overrides?.ownModelNames) return { ...study, models: [DEFAULT_LOCAL_MODEL] };
  throw new InputError("With a base URL, give the server's own name for the model.");
}
