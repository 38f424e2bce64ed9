import QuickLRU from 'quick-lru';
import type { FileSource } from '../../input/files.ts';
import { InputError, type Problem } from '../../input/problem.ts';
import { readManifest } from '../../runs/directory.ts';
import type { ExpectationGroup } from '../../studies/common/kind.ts';
import { getLatestStudy, type Study } from '../../studies/common/study.ts';
import type { LoadedStudy } from '../../studies/load.ts';
import { getStudyKind } from '../../studies/registry.ts';
import { createTask } from '../../workflows/run.ts';
import { compareWithFile, type FileComparison } from '../../workflows/staleness.ts';
import { loadStudyFile } from '../../workflows/study-file.ts';
import { createCauseJobs, type CauseJobs } from './cause-jobs.ts';
import { createFixJobs, type FixJobs } from './fix-jobs.ts';
import { createCachedFileSource, type SharedFileReader } from '../threads/shared-files.ts';

/** Each keeps the tables that its file refers to. */
const MAX_CACHED_SOURCES = 2;

export interface StudyJobs extends CauseJobs, FixJobs {
  /** The study as a run directory will store it. Rejects with an InputError. */
  prepare(file: string, directory: string, models?: string[]): Promise<Study>;
  /** Rejects with an InputError. */
  load(file: string): Promise<Study>;
  compareWithFile(file: string, directory: string): Promise<FileComparison>;
  listExpectations(file: string): Promise<{ expected: ExpectationGroup[]; problems: Problem[] }>;
}

/** Jobs on a .persona file as the user sees it, unsaved changes included. */
export function createStudyJobs(read: SharedFileReader): StudyJobs {
  const sources = new QuickLRU<string, FileSource>({ maxSize: MAX_CACHED_SOURCES });
  const getFileSource = (file: string): FileSource => {
    if (!sources.has(file)) sources.set(file, createCachedFileSource(read, file));
    return sources.get(file)!;
  };
  const load = (file: string, models?: string[]): Promise<LoadedStudy> =>
    loadStudyFile(file, getFileSource(file), { models });
  const requireStudy = ({ study, problems }: LoadedStudy): Study => {
    if (study) return study;
    throw new InputError(problems.filter(({ severity }) => severity === 'error'));
  };

  return {
    ...createCauseJobs(async (file, overrides) =>
      requireStudy(await loadStudyFile(file, getFileSource(file), overrides)),
    ),
    ...createFixJobs(async (file, models) => requireStudy(await load(file, models)), getFileSource),
    prepare: async (file, directory, models) =>
      (await createTask(requireStudy(await load(file, models)), directory, getFileSource(file)))
        .study,
    load: async (file) => requireStudy(await load(file)),
    async compareWithFile(file, directory) {
      const stored = getLatestStudy(await readManifest<Study>(directory));
      return compareWithFile(stored, file, getFileSource(file));
    },
    async listExpectations(file) {
      const { study, problems } = await load(file);
      if (!study) return { expected: [], problems };
      return { expected: getStudyKind(study).listExpectations?.(study) ?? [], problems: [] };
    },
  };
}
