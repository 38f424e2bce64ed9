/** A .persona file may come from a cloned repository, and what it names is sent to a model. */
import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { isInside, type FileSource } from './files.ts';
import { InputError } from './problem.ts';

/**
 * Restricts `files` to `roots`, which are directories or single files, after resolving symbolic
 * links. A root's `.git` directory is excluded, since it may hold credentials.
 */
export function confineFiles(
  files: FileSource,
  roots: () => readonly string[],
  message: string,
): Required<FileSource> {
  const checkAccess = async (path: string): Promise<void> => {
    const target = await resolveLinks(resolve(path));
    for (const root of await Promise.all(roots().map((each) => resolveLinks(resolve(each))))) {
      const segments = relative(root, target).toLowerCase().split(sep);
      if (isInside(root, target) && !segments.includes('.git')) return;
    }
    throw new InputError(message, { file: path });
  };
  return {
    checkAccess,
    async read(path, maxBytes) {
      await checkAccess(path);
      return files.read(path, maxBytes);
    },
  };
}

/** The git repository that encloses `directory`, or else the working directory and `directory`. */
export async function findProjectRoots(directory: string): Promise<string[]> {
  const start = await resolveLinks(resolve(directory));
  for (let current = start; ; current = dirname(current)) {
    if (existsSync(join(current, '.git'))) return [current];
    if (dirname(current) === current) return [process.cwd(), start];
  }
}

/** Like `realpath`, for a path whose last segments may not exist. */
async function resolveLinks(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await resolveLinks(dirname(path)), basename(path)),
  );
}
