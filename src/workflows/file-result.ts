/** A run as the result of its .persona file. The editor and `persona report FILE` share it. */
import { isSameJson } from '../input/json.ts';
import { readRun } from '../runs/directory.ts';
import { isBeingRun } from '../runs/lock.ts';
import { hasPendingBatches } from '../runs/pending-batches.ts';
import type { Run } from '../runs/run.ts';
import { countRunSlots, isComplete } from '../runs/slots.ts';
import { readStop } from '../runs/stop-record.ts';
import { getLatestStudy, type Study } from '../studies/common/study.ts';
import { getStudyKind, planStudy } from '../studies/registry.ts';
import { createResult, type Result } from './results.ts';
import type { RunFacts } from './run-status.ts';

export interface FileResult extends Result {
  facts: RunFacts;
}

export interface FileResultOptions {
  /**
   * Checked in place of the stored ones. It adds no look: an interval that covers the true value
   * rules out a wrong pass at every limit at once.
   */
  expectations?: object;
  /** Allows a provisional report if the run is in progress. */
  allowQuick?: boolean;
  /** Reports on the controls of a stopped Explain too, as part of an unfinished study. */
  includeAllArms?: boolean;
}

/** Writes nothing. Rejects with an InputError if `directory` is not a run. */
export async function readFileResult(
  directory: string,
  { expectations, allowQuick = false, includeAllArms = false }: FileResultOptions = {},
): Promise<FileResult> {
  const isLocked = isBeingRun(directory);
  const stored = await readRun<Study>(directory);
  const finished = isComplete(stored)
    ? stored
    : !isLocked && !includeAllArms && omitAddedControls(stored);
  const run = finished || stored;
  if (expectations) {
    const revision = run.manifest.revisions.at(-1)!;
    revision.study = { ...revision.study, expectations };
  }
  const facts: RunFacts = {
    slots: countRunSlots(stored),
    unfinished: finished === stored ? null : finished ? 'controls' : 'study',
    isLocked,
    hasPendingBatches: await hasPendingBatches(directory),
    stop: await readStop(directory),
  };
  return { ...(await createResult(run, { quick: allowQuick && isLocked })), facts };
}

/** The run as it was before its last revisions added controls, if it was finished then. */
function omitAddedControls(run: Run<Study>): Run<Study> | undefined {
  const { revisions, rounds } = run.manifest;
  const latest = getLatestStudy(run.manifest);
  const addControls = (study: Study): unknown => getStudyKind(study).addControls?.(study) ?? study;
  const listArmIds = (study: Study): string[] => planStudy(study).arms.map(({ arm }) => arm.id);
  for (let count = revisions.length - 1; count > 0; count--) {
    const { study } = revisions[count - 1]!;
    if (!isSameJson(addControls(study), addControls(latest))) return undefined;
    const addedIds = new Set(listArmIds(latest));
    for (const id of listArmIds(study)) addedIds.delete(id);
    const arms = run.arms.filter(({ arm }) => !addedIds.has(arm.id));
    const manifest = {
      ...run.manifest,
      revisions: revisions.slice(0, count),
      arms: arms.map(({ arm }) => arm),
      // Each revision resets `isFinished`.
      ...(rounds && { rounds: { ...rounds, isFinished: true } }),
    };
    const earlier = { ...run, manifest, arms };
    if (addedIds.size > 0 && isComplete(earlier)) return earlier;
  }
  return undefined;
}
