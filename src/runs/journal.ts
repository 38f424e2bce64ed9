import { createHash } from 'node:crypto';
import { closeSync, createReadStream, fdatasync, fdatasyncSync } from 'node:fs';
import { appendFileSync, openSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../input/problem.ts';
import type { Message } from '../persona/message.ts';
import type { JournalRecord } from './records.ts';

const NEWLINE = 0x0a;
/** A killed process loses nothing. This bounds what a power cut can take. */
const FLUSH_EVERY_MS = 2000;

export const getJournalPath = (directory: string): string => join(directory, 'journal.jsonl');

export function hashPrompt(messages: readonly Message[]): string {
  const text = JSON.stringify(messages.map(({ role, content }) => [role, content]));
  // A slice of the whole digest's text would keep all of it in memory, for each of a million ids.
  return createHash('sha256').update(text).digest().toString('hex', 0, 8);
}

/** How far a journal has been read: to the end of its last whole record. */
export class JournalCursor {
  bytes = 0;
  lines = 0;
  /** The last record lacks its line break. */
  isUnterminated = false;
}

/**
 * The records in order, streamed. It is safe while a run is writing: read to the end, then pass
 * the same cursor again for what has been added.
 */
export async function* readJournal(
  directory: string,
  cursor = new JournalCursor(),
): AsyncGenerator<JournalRecord> {
  for await (const records of readChunks(directory, cursor)) yield* records;
}

/** The same as `readJournal`, without a pause between records. */
export async function scanJournal(
  directory: string,
  visit: (record: JournalRecord) => void,
  cursor = new JournalCursor(),
): Promise<JournalCursor> {
  for await (const records of readChunks(directory, cursor)) records.forEach(visit);
  return cursor;
}

async function* readChunks(directory: string, end: JournalCursor): AsyncGenerator<JournalRecord[]> {
  const file = getJournalPath(directory);
  let rest: Buffer[] = [];
  const parseWholeLine = (text: string): JournalRecord[] => {
    const line = ++end.lines;
    const record = parseRecord(text);
    if (record || !text.trim()) return record ? [record] : [];
    const message =
      'This line is damaged. Delete it, and a resumed run asks for its answers again.';
    throw new InputError(message, { file, line });
  };
  try {
    const chunks = createReadStream(file, { start: end.bytes });
    for await (const chunk of chunks as AsyncIterable<Buffer>) {
      const cut = chunk.lastIndexOf(NEWLINE) + 1;
      if (cut > 0) {
        const whole = Buffer.concat([...rest, chunk.subarray(0, cut)]);
        rest = [];
        end.bytes += whole.length;
        end.isUnterminated = false;
        yield whole
          .toString('utf8', 0, whole.length - 1)
          .split('\n')
          .flatMap(parseWholeLine);
      }
      rest.push(chunk.subarray(cut));
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
  }
  // A last line that does not parse was torn by a crash, or is being written now.
  const tail = Buffer.concat(rest);
  const last = parseRecord(tail.toString());
  if (!last) return;
  end.bytes += tail.length;
  end.isUnterminated = true;
  yield [last];
}

function parseRecord(line: string): JournalRecord | undefined {
  try {
    const record = JSON.parse(line) as JournalRecord;
    return isWholeRecord(record) ? record : undefined;
  } catch {
    return undefined;
  }
}

function isWholeRecord(record: JournalRecord): boolean {
  switch (record.type) {
    case 'call':
      return Array.isArray(record.replies);
    case 'prompt':
      return Array.isArray(record.messages);
    case 'reservation':
    case 'release':
      return Number.isInteger(record.id);
    case 'input':
    case 'skip':
      return Number.isInteger(record.trial) && Number.isInteger(record.part);
  }
}

/** Appends synchronously, so that a reply is with the operating system before anything counts it. */
export class JournalWriter {
  private readonly descriptor: number;
  private flushed = performance.now();

  /** Cuts off a torn last line. */
  constructor(directory: string, end: JournalCursor) {
    // Windows cannot shorten a file that is open for appending.
    closeSync(openSync(getJournalPath(directory), 'a'));
    truncateSync(getJournalPath(directory), end.bytes);
    this.descriptor = openSync(getJournalPath(directory), 'a');
    if (end.isUnterminated) appendFileSync(this.descriptor, '\n');
  }

  /** After it throws, the last line may be torn, so nothing more may be appended. */
  append(record: JournalRecord): void {
    appendFileSync(this.descriptor, `${JSON.stringify(record)}\n`);
    if (performance.now() - this.flushed < FLUSH_EVERY_MS) return;
    this.flushed = performance.now();
    // A failure here shows again in `flush`.
    fdatasync(this.descriptor, () => {});
  }

  flush(): void {
    fdatasyncSync(this.descriptor);
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
