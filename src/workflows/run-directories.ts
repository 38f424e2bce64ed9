import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rename, rmdir } from 'node:fs/promises';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { readSourceFile } from '../input/files.ts';
import type { Study } from '../studies/common/study.ts';

export const RUNS_DIRECTORY = 'persona-runs';

const RUN_NAME = /^(\d{4}-\d\d-\d\d)T(\d\d)-(\d\d)-(\d\d)-(\d{3})Z/;

/** The kinds that are derived from a file. Their runs end in `.KIND`, and are never its latest run. */
const DERIVED_KINDS = ['ablate', 'improve'] as const;
export type DerivedKind = (typeof DERIVED_KINDS)[number];

export function getDerivedKind(directory: string): DerivedKind | undefined {
  return DERIVED_KINDS.find((kind) => directory.endsWith(`.${kind}`));
}

interface ListedRun {
  directory: string;
  /** ISO 8601, in UTC. */
  started: string;
}

/** Where a .persona file's runs go, unless the user names a directory. */
export function getRunsDirectory(file: string): string {
  const { dir, name } = parse(file);
  return join(dir, RUNS_DIRECTORY, name);
}

/**
 * Named by the time, and never by an earlier time than the latest run's, so that runs sort by name
 * even after the clock was set back. The random suffix separates two processes.
 */
export async function getNewRunDirectory(file: string, kind?: DerivedKind): Promise<string> {
  const [latest] = await listRuns(file, kind);
  const earliest = Date.parse(latest?.started ?? '') + 1 || 0;
  const time = new Date(Math.max(Date.now(), earliest)).toISOString().replace(/[:.]/g, '-');
  const name = `${time}-${randomBytes(2).toString('hex')}`;
  return join(getRunsDirectory(file), kind ? `${name}.${kind}` : name);
}

/** `out` if it is given, and otherwise a new run directory of `file`. */
export async function resolveRunDirectory(
  file: string,
  out: string | undefined,
  kind?: DerivedKind,
): Promise<string> {
  return out === undefined ? getNewRunDirectory(file, kind) : resolve(out);
}

/** Newest first. A file that was renamed since its last run first gets its runs back. */
export async function listRuns(file: string, kind?: DerivedKind): Promise<ListedRun[]> {
  const root = getRunsDirectory(file);
  const formerRoot = existsSync(root) ? undefined : await findFormerRunsDirectory(file);
  // In a read-only checkout, the runs are listed where they are.
  const isMoved =
    !formerRoot ||
    (await moveRuns(formerRoot, root).then(
      () => true,
      () => false,
    ));
  return listRunsIn(isMoved ? root : formerRoot, kind);
}

/** The runs of every derived kind, each kind's newest first. */
export async function listDerivedRuns(file: string): Promise<ListedRun[]> {
  return (await Promise.all(DERIVED_KINDS.map((kind) => listRuns(file, kind)))).flat();
}

/** Moves every run that no process is writing. Two callers may move the same runs at once. */
export async function moveRuns(fromRoot: string, toRoot: string): Promise<void> {
  const { isBeingRun } = await import('../runs/lock.ts');
  const names = fromRoot === toRoot ? [] : await readdir(fromRoot).catch(() => []);
  for (const name of names.filter((name) => !isBeingRun(join(fromRoot, name)))) {
    await mkdir(toRoot, { recursive: true });
    await rename(join(fromRoot, name), join(toRoot, name)).catch((error: unknown) => {
      if (existsSync(join(fromRoot, name))) throw error;
    });
  }
  // Fails unless it is empty.
  await rmdir(fromRoot).catch(() => {});
}

/** The one sibling runs directory whose .persona file is gone, and whose latest run has `file`'s text. */
async function findFormerRunsDirectory(file: string): Promise<string | undefined> {
  const parent = dirname(getRunsDirectory(file));
  const names = await readdir(parent).catch(() => []);
  const orphans = names.filter((name) => !existsSync(join(dirname(file), `${name}.persona`)));
  if (orphans.length === 0) return undefined;
  const { readManifest } = await import('../runs/directory.ts');
  const { redactModelPaths } = await import('../models/model-paths.ts');
  const source = await readSourceFile(file).catch(() => undefined);
  const matches = [];
  for (const root of source ? orphans.map((name) => join(parent, name)) : []) {
    const [latest] = await listRunsIn(root);
    const manifest = latest && (await readManifest<Study>(latest.directory).catch(() => undefined));
    const stored = manifest?.revisions.at(-1)!.study.template.file;
    // `--out` can put a run of a file that still exists under any name.
    const isOwned =
      stored?.path !== basename(file) && existsSync(join(dirname(file), stored?.path ?? ''));
    if (!stored || isOwned) continue;
    if (redactModelPaths(stored.text) === redactModelPaths(source!.text)) matches.push(root);
  }
  return matches.length === 1 ? matches[0] : undefined;
}

/** It opens only the runs that the user has named, whose names give no time. */
async function listRunsIn(root: string, kind?: DerivedKind): Promise<ListedRun[]> {
  const names = await readdir(root).catch(() => []);
  const runs = names
    .filter((name) => getDerivedKind(name) === kind && existsSync(join(root, name, 'run.json')))
    .map(async (name) => ({
      directory: join(root, name),
      started: await readStartTime(root, name),
    }));
  return (await Promise.all(runs)).sort((a, b) => b.started.localeCompare(a.started));
}

async function readStartTime(root: string, name: string): Promise<string> {
  const [, day, hour, minute, second, fraction] = RUN_NAME.exec(name) ?? [];
  if (day) return `${day}T${hour}:${minute}:${second}.${fraction}Z`;
  const { readManifest } = await import('../runs/directory.ts');
  // A damaged run is still listed, so that opening it can report the error.
  const manifest = await readManifest(join(root, name)).catch(() => undefined);
  return manifest?.revisions[0]?.started ?? new Date(0).toISOString();
}
