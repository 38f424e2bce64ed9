/** The user's own readings of replies, in `corrections.jsonl`. The journal is never edited. */
import { appendFile, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../input/problem.ts';

/** Run directories store it. Of the lines for one answer, the last counts. */
export interface Correction {
  /** ISO 8601, in UTC. */
  time: string;
  /** As `getReplyKey` gives it, so the correction applies to every equal reply. */
  replyKey: string;
  /** The item's index among those that the reply was asked. */
  position: number;
  /** The option's marker, or null for no answer. Absent to withdraw an earlier correction. */
  answer?: string | null;
}

/** By `replyKey`, then by `position`. */
export type Corrections = Map<string, Map<number, string | null>>;

const getCorrectionsPath = (directory: string): string => join(directory, 'corrections.jsonl');

/** Rejects with an InputError if a line is damaged. */
export async function readCorrections(directory: string): Promise<Corrections> {
  const file = getCorrectionsPath(directory);
  const text = await readFile(file, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return '';
    throw error;
  });
  const corrections: Corrections = new Map();
  for (const [index, line] of text.split('\n').entries()) {
    if (!line.trim()) continue;
    const correction = parseCorrection(line);
    if (!correction) {
      const message = 'This line is damaged. Delete it, and make the correction again.';
      throw new InputError(message, { file, line: index + 1 });
    }
    const { replyKey, position, answer } = correction;
    const own = corrections.get(replyKey) ?? new Map<number, string | null>();
    if (answer === undefined) own.delete(position);
    else own.set(position, answer);
    corrections.set(replyKey, own);
  }
  return corrections;
}

export function appendCorrection(directory: string, correction: Correction): Promise<void> {
  return appendFile(getCorrectionsPath(directory), `${JSON.stringify(correction)}\n`);
}

function parseCorrection(line: string): Correction | undefined {
  try {
    const correction = JSON.parse(line) as Correction;
    const { replyKey, position, answer } = correction;
    const isWhole =
      typeof replyKey === 'string' &&
      Number.isInteger(position) &&
      typeof (answer ?? '') === 'string';
    return isWhole ? correction : undefined;
  } catch {
    return undefined;
  }
}
