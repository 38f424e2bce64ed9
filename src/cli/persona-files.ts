import { existsSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join, parse, relative, resolve } from 'node:path';
import { InputError } from '../input/problem.ts';
import { RUNS_DIRECTORY } from '../workflows/run-directories.ts';
import { printMessage, shortenPath } from './output.ts';

export interface FoundFile {
  /** Absolute. */
  path: string;
  /** The path from the directory argument that it was found in, or else its base name. */
  relativePath: string;
}

export function isPersonaFile(path: string): boolean {
  return /\.persona$/i.test(path);
}

/** A directory among `paths` stands for the .persona files in it and in its subdirectories. */
export async function findPersonaFiles(
  paths: readonly string[],
  { recursive = true } = {},
): Promise<FoundFile[]> {
  const found = new Map<string, FoundFile>();
  for (const argument of paths) {
    const root = resolve(argument);
    const isSearched = await isDirectory(root);
    const files = isSearched ? await searchDirectory(root, recursive) : [root];
    if (files.length === 0) {
      const where = argument === '.' ? 'here' : `in ${argument}`;
      throw new InputError(`There is no .persona file ${where}. Make one with: persona init`);
    }
    for (const path of files.filter((file) => !found.has(file))) {
      found.set(path, { path, relativePath: isSearched ? relative(root, path) : parse(path).base });
    }
  }
  return [...found.values()];
}

/** With no file named, the only one in the directory: running several could cost money. */
export async function findOnlyPersonaFile(argument = '.'): Promise<string> {
  const files = (await findPersonaFiles([argument], { recursive: false })).map(({ path }) => path);
  if (files.length === 1) return files[0]!;
  throw new InputError(`Name a file: ${files.map(shortenPath).join(', ')}`);
}

/** Sorted by name, with a directory's own files before those of its subdirectories. */
async function searchDirectory(directory: string, recursive: boolean): Promise<string[]> {
  const entries = await readdir(directory, { withFileTypes: true });
  const [files, nested]: [string[], string[][]] = [[], []];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(directory, entry.name);
    const isLink = entry.isSymbolicLink();
    if (!(isLink ? await isDirectory(path) : entry.isDirectory())) {
      if (isPersonaFile(path)) files.push(path);
    } else if (recursive && !isExcluded(path)) {
      // A link may form a cycle, or lead to a large tree outside the project.
      if (isLink)
        printMessage(`${shortenPath(path)} is a symbolic link. Name it to search it too.`);
      else nested.push(await searchDirectory(path, true));
    }
  }
  return [...files, ...nested.flat()];
}

function isExcluded(directory: string): boolean {
  const { base } = parse(directory);
  if (base.startsWith('.') || base === 'node_modules' || base === RUNS_DIRECTORY) return true;
  // Another tool's run.json must not hide the files beside it.
  return ['run.json', 'journal.jsonl'].every((name) => existsSync(join(directory, name)));
}

async function isDirectory(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}
