/** A cohort's run directory as another study's `population`. */
import { stat } from 'node:fs/promises';
import type { FileSource } from '../../input/files.ts';
import { InputError } from '../../input/problem.ts';
import { getManifestPath, isRunDirectory, readRun } from '../../runs/directory.ts';
import { getJournalPath } from '../../runs/journal.ts';
import { isComplete } from '../../runs/slots.ts';
import type { Table } from '../../tables/table.ts';
import { getLatestStudy } from '../common/study.ts';
import type { GenerateDesign, GenerateStudy } from './study.ts';

/** The preview loads the population at every keystroke. */
let cached: { key: string; table: Table } | undefined;

/** Null if `path` is no run directory. Rejects with an InputError if it is no finished cohort. */
export async function readCohortTable(path: string, files: FileSource): Promise<Table | null> {
  await files.checkAccess?.(path);
  if (!isRunDirectory(path)) return null;
  const versions = await Promise.all(
    [getManifestPath(path), getJournalPath(path)].map(async (file) => {
      await files.checkAccess?.(file);
      const stats = await stat(file).catch(() => null);
      return [file, stats?.size, stats?.mtimeMs];
    }),
  );
  const key = JSON.stringify(versions);
  if (cached?.key === key) return cached.table;
  const run = await readRun<GenerateStudy, GenerateDesign>(path);
  if (getLatestStudy(run.manifest).kind !== 'generate')
    throw new InputError('Only the run of a "generate" study is a population.', { file: path });
  if (!isComplete(run))
    throw new InputError('The cohort is incomplete. Resume its run first.', { file: path });
  const { createCohortTable } = await import('./analysis.ts');
  const { createTable } = await import('../match/analysis/analyze.ts');
  const table = createTable(path, createCohortTable(run));
  cached = { key, table };
  return table;
}
