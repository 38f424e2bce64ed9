/** Runs of format 1 store unused columns and absolute model paths. No result shows either. */
import { isSameJson } from '../input/json.ts';
import { redactModelPaths } from '../models/model-paths.ts';
import type { AnyReport } from '../report/document.ts';
import { readRun } from '../runs/directory.ts';
import type { Run } from '../runs/run.ts';
import type { KindAnalysis, StudyReport } from '../studies/common/kind.ts';
import type { Study } from '../studies/common/study.ts';
import { getStudyKind, selectStudyKind } from '../studies/registry.ts';

type StudyRun = Run<Study>;

export interface Result {
  run: StudyRun;
  /** `report.complete` is false if the run can be resumed. */
  report: StudyReport;
  analysis: KindAnalysis;
}

/** Rejects with an InputError if `directory` is not a run. */
export async function readResult(
  directory: string,
  options?: { quick?: boolean },
): Promise<Result> {
  return createResult(await readRun<Study>(directory), options);
}

/** Redacts `run` in place, so it must be closed. */
export async function createResult(
  run: StudyRun,
  options: { quick?: boolean } = {},
): Promise<Result> {
  const analysis = await importAnalysis(run);
  migrateStudies(run);
  // Model names seed the bootstrap, so they are replaced only after the analysis.
  const report = redactReport(analysis.analyzeRun(run, options), [run]);
  redactModelNames(run);
  return { run, report, analysis };
}

/** Runs of a kind that cannot be compared still get the default kind's diff of their prompts. */
export async function compareRunDirectories(before: string, after: string): Promise<AnyReport> {
  const runs = [await readRun<Study>(before), await readRun<Study>(after)] as const;
  const analyses = await Promise.all([
    ...runs.map(importAnalysis),
    selectStudyKind(() => false).importAnalysis(),
  ]);
  runs.forEach(migrateStudies);
  // One GGUF file has its path as its name in format 1, and the redacted name since.
  if (!isSameJson(getModelNames(runs[0]), getModelNames(runs[1]))) runs.forEach(redactModelNames);
  const analysis = analyses.find((each) => 'compareRuns' in each)!;
  return redactReport(analysis.compareRuns!(...runs), runs);
}

function importAnalysis({ manifest }: StudyRun): Promise<KindAnalysis> {
  return getStudyKind(manifest.revisions[0]!.study).importAnalysis();
}

function migrateStudies({ manifest }: StudyRun): void {
  for (const revision of manifest.revisions) {
    revision.study = getStudyKind(revision.study).migrateStudy?.(revision.study) ?? revision.study;
  }
}

function redactModelNames({ manifest, arms }: StudyRun): void {
  for (const arm of [...manifest.arms, ...arms.map((answers) => answers.arm)]) {
    Object.assign(arm, { id: redactModelPaths(arm.id), model: redactModelPaths(arm.model) });
  }
  for (const revision of manifest.revisions) {
    revision.study = { ...revision.study, models: revision.study.models.map(redactModelPaths) };
  }
}

function redactReport<Report>(report: Report, runs: readonly StudyRun[]): Report {
  if (runs.flatMap(getModelNames).every((name) => redactModelPaths(name) === name)) return report;
  const json = JSON.stringify(report, (_, value: unknown) =>
    typeof value === 'string' ? redactModelPaths(value) : value,
  );
  return JSON.parse(json) as Report;
}

function getModelNames({ manifest }: StudyRun): string[] {
  return [...new Set(manifest.arms.map(({ model }) => model))];
}
