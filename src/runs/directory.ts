import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, getErrorMessage } from '../input/problem.ts';
import type { Arm } from './plan.ts';
import { RUN_FORMAT, type Manifest } from './records.ts';
import type { Run } from './run.ts';
import { replayJournal } from './run-state.ts';

export const getManifestPath = (directory: string): string => join(directory, 'run.json');

export function isRunDirectory(directory: string): boolean {
  return existsSync(getManifestPath(directory));
}

/** Rejects with an InputError if the directory is not a run that this version can read. */
export async function readManifest<Study = unknown, Design = unknown>(
  directory: string,
): Promise<Manifest<Study, Design>> {
  if (!isRunDirectory(directory)) {
    const message = existsSync(directory)
      ? 'This is not a run directory: it has no run.json.'
      : 'There is no such directory.';
    throw new InputError(message, { file: directory });
  }
  const place = { file: getManifestPath(directory) };
  let manifest: Partial<Manifest<Study, Design>> | null;
  try {
    manifest = JSON.parse(await readFile(place.file, 'utf8')) as typeof manifest;
  } catch (error) {
    const message =
      error instanceof SyntaxError
        ? 'The file cannot be read: it is truncated or is not valid JSON. Restore it from a copy, or run into a new directory. The replies in journal.jsonl are not affected.'
        : `The file cannot be read. ${getErrorMessage(error)}`;
    throw new InputError(message, place);
  }
  const { format, arms, revisions, rounds } = manifest ?? {};
  if (format !== undefined && format > RUN_FORMAT) {
    const message = `This run has format ${format}, and this version reads up to ${RUN_FORMAT}. Update Persona Lab.`;
    throw new InputError(message, place);
  }
  if (
    ![1, 2, RUN_FORMAT].includes(format!) ||
    !Array.isArray(arms) ||
    !arms.every(isArm) ||
    !revisions?.length ||
    (rounds && !Array.isArray(rounds.decisions))
  ) {
    throw new InputError('This file was not written by Persona Lab, or is damaged.', place);
  }
  return { format: RUN_FORMAT, revisions, arms, ...(rounds && { rounds }) };
}

function isArm(arm: Partial<Arm> | null): boolean {
  return Array.isArray(arm?.questions) && [arm.trials, arm.parts].every(Number.isInteger);
}

/** Reads every reply. It is safe while a run is writing. Rejects with an InputError. */
export async function readRun<Study = unknown, Design = unknown>(
  directory: string,
): Promise<Run<Study, Design>> {
  for (;;) {
    const manifest = await readManifest<Study, Design>(directory);
    try {
      const { state } = await replayJournal(directory, manifest);
      return { ...state.run, unsettledCost: state.reservedCost };
    } catch (error) {
      // A resume may have added arms or trials between the two reads.
      if (JSON.stringify(await readManifest(directory)) === JSON.stringify(manifest)) throw error;
    }
  }
}
