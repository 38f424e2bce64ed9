/** Maps a redacted model name to its GGUF file, in the user's cache and not in the shared run. */
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { ModelError } from '../errors.ts';
import { redactModelPaths } from '../model-paths.ts';
import { splitModelName } from '../providers.ts';
import { getCachePath } from './cache.ts';

/** Lets a run start where the cache directory is read-only. */
const registeredPaths = new Map<string, string>();

/** Returns the redacted name of `local/ABSOLUTE_PATH.gguf`, which `resolveModelFile` accepts. */
export async function registerModelFile(name: string): Promise<string> {
  const redactedName = redactModelPaths(name);
  const entryPath = getEntryPath(redactedName)!;
  const modelPath = splitModelName(name).id;
  registeredPaths.set(entryPath, modelPath);
  await mkdir(dirname(entryPath), { recursive: true })
    .then(() => writeFile(entryPath, modelPath))
    .catch(() => undefined);
  return redactedName;
}

/** The path of the file that `id` stands for if it is `FILE.gguf#HASH`, and otherwise `id`. */
export async function resolveModelFile(id: string): Promise<string> {
  const entryPath = getEntryPath(id);
  if (entryPath === undefined) return id;
  const path =
    registeredPaths.get(entryPath) ?? (await readFile(entryPath, 'utf8').catch(() => ''));
  if (path) return path;
  const message = `The path of "${id}" is not in this user's cache. Run its .persona file with this run directory as --out.`;
  throw new ModelError('load-failed', message);
}

function getEntryPath(name: string): string | undefined {
  const hash = /\.gguf#([0-9a-f]{8})$/i.exec(name)?.[1];
  return hash && getCachePath('model-paths', hash);
}
