import { mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, getErrorMessage } from '../input/problem.ts';
import type { Completion, RawReply } from '../models/model.ts';
import type { Call } from './calls.ts';
import { readPendingBatches } from './pending-batches.ts';
import { isRunDirectory, getManifestPath } from './directory.ts';
import { hashPrompt, JournalWriter } from './journal.ts';
import { DirectoryLock, isLockFile } from './lock.ts';
import type { CallRecord, JournalRecord, PromptRecord } from './records.ts';
import { replaceFile } from './replace-file.ts';
import { resumeRun, type CallTarget, type Resumed, type ResumeOptions } from './resume.ts';
import type { Run } from './run.ts';
import type { RunState } from './run-state.ts';

/** What a file browser, or a start that was killed, may leave in a directory that is still empty. */
const IGNORED_FILES = /^(\.gitignore|\.gitkeep|\.DS_Store|Thumbs\.db|desktop\.ini|run\.json\.tmp)$/;
/** The JUnit file, Markdown summary, JSON summary and HTML report that this program writes. */
const OWN_OUTPUTS = [
  /^<\?xml.*\s+<testsuites name="Persona Lab"/,
  /^# Persona Lab\s+\| File /,
  /^\[\s*\{\s*"file":.*\s*"folder":/,
  /^<!doctype html>[^]{0,100}Content-Security-Policy[^]*Persona Lab/,
];
const MAX_OUTPUT_BYTES = 50_000_000;
const LOCK_LOST = 'it was deleted, or another process took it over';

type CallDetails = Pick<
  CallRecord,
  'server' | 'cost' | 'listedCost' | 'bound' | 'reservation' | 'batchCall'
> & { time?: Date; unusedReplies: readonly RawReply[] };

/** The run directory rejected a write. What it already holds is safe. */
export class StorageError extends Error {
  override readonly name = 'StorageError';

  constructor(directory: string, error: unknown) {
    const isFull = /ENOSPC|EDQUOT|EFBIG/.test((error as NodeJS.ErrnoException).code ?? '');
    super(
      isFull
        ? `The disk that holds ${directory} is full. Free some space, then resume.`
        : `${directory} cannot be written to: ${getErrorMessage(error)}. Fix that, then resume.`,
    );
  }
}

/** Creates the directory if it is missing. Rejects with an InputError. */
export async function lockRunDirectory(directory: string): Promise<DirectoryLock> {
  try {
    await mkdir(directory, { recursive: true });
    await checkDirectoryIsUnused(directory);
    return await DirectoryLock.take(directory);
  } catch (error) {
    throw toInputError(directory, error);
  }
}

function toInputError(directory: string, error: unknown): unknown {
  const isSystemError = error instanceof Error && 'syscall' in error;
  return isSystemError ? new InputError(new StorageError(directory, error).message) : error;
}

/** A run directory that this process has locked, and the only way to add to it. */
export class RunWriter<Study = unknown, Design = unknown> {
  private failure: StorageError | undefined;
  readonly state: RunState<Study, Design>;
  readonly collectedBatchCalls: Set<string>;
  private readonly journaledPrompts: Map<string, true>;
  private readonly journal: JournalWriter;
  private readonly lock: DirectoryLock;

  private constructor(resumed: Resumed<Study, Design>, lock: DirectoryLock) {
    this.state = resumed.state;
    this.collectedBatchCalls = resumed.collectedBatchCalls;
    this.journaledPrompts = resumed.journaledPrompts;
    this.journal = new JournalWriter(this.directory, resumed.end);
    this.lock = lock;
  }

  /** Creates or extends the run. Rejects with an InputError, having changed nothing. */
  static async open<Study, Design>(
    options: ResumeOptions<Study, Design>,
    lock: DirectoryLock,
  ): Promise<RunWriter<Study, Design>> {
    const { directory } = options;
    try {
      const resumed = await resumeRun(options, await readPendingBatches(directory));
      if (!lock.isHeld) throw new InputError(new StorageError(directory, LOCK_LOST).message);
      // Only once, so that a user who deletes it to commit the run is not overruled.
      if (!isRunDirectory(directory))
        await writeFile(join(directory, '.gitignore'), '*\n', { flag: 'a' });
      saveManifest(resumed.state.run);
      return new RunWriter(resumed, lock);
    } catch (error) {
      throw toInputError(directory, error);
    }
  }

  get directory(): string {
    return this.state.run.directory;
  }

  /**
   * Comes before the call. A dependent slot's prompt takes a record for each message after its
   * longest journaled prefix, so a history is stored once. Throws a StorageError.
   */
  recordPrompt({ promptId, prompt: { messages }, template }: Call): void {
    const records: PromptRecord[] = [];
    let id: string | undefined = promptId;
    for (let end = messages.length; id !== undefined && !this.journaledPrompts.get(id);) {
      const start = template === undefined ? 0 : end - 1;
      const parent = start > 0 ? hashPrompt(messages.slice(0, start)) : undefined;
      const plain = messages.slice(start, end).map(({ role, content }) => ({ role, content }));
      records.push({ type: 'prompt', id, parent, messages: plain });
      [id, end] = [parent, start];
    }
    for (const record of records.reverse()) {
      this.append(record);
      this.journaledPrompts.set(record.id, true);
    }
  }

  /** Comes before the call, so that a kill cannot hide its cost. Returns the id. Throws a StorageError. */
  recordReservation(cost: number): number {
    const id = ++this.state.lastReservationId;
    this.append({ type: 'reservation', id, cost });
    return id;
  }

  /** Stores that no round follows. Throws a StorageError. */
  finishRounds(): void {
    this.state.run.manifest.rounds!.isFinished = true;
    this.write(() => saveManifest(this.state.run));
  }

  /** Throws a StorageError. */
  recordCall(
    { arm, part, prompt, template, trials, asks, isProbe }: CallTarget,
    { replies, version, sent, usage, constrained }: Completion,
    { time = new Date(), unusedReplies, ...details }: CallDetails,
  ): void {
    const all = replies.map((reply, index) => ({ trial: trials[index]!, ...reply }));
    const { used = [], unused } = Object.groupBy(all, (_, index) =>
      unusedReplies.includes(replies[index]!) ? 'unused' : 'used',
    );
    this.append({
      type: 'call',
      time: time.toISOString(),
      arm,
      part,
      prompt,
      template,
      asks,
      replies: used,
      unusedReplies: unused,
      isProbe,
      version,
      sent,
      usage,
      constrained,
      ...details,
    });
  }

  /** Waits until the journal is on the disk itself. Throws a StorageError. */
  flush(): void {
    this.write(() => this.journal.flush());
  }

  /** Every change to the directory goes through here, so that none follows a failed one. */
  write(change: () => void): void {
    if (this.failure) throw this.failure;
    try {
      if (!this.lock.isHeld) throw new Error(LOCK_LOST);
      change();
    } catch (error) {
      this.failure = new StorageError(this.directory, error);
      throw this.failure;
    }
  }

  close(): void {
    this.failure ??= new StorageError(this.directory, 'the run has ended');
    this.journal.close();
  }

  /** A record is counted only once it is journaled. Throws a StorageError. */
  append(record: JournalRecord): void {
    this.write(() => this.journal.append(record));
    this.state.apply(record);
  }
}

function saveManifest({ directory, manifest }: Run): void {
  replaceFile(getManifestPath(directory), `${JSON.stringify(manifest, null, 1)}\n`);
}

async function checkDirectoryIsUnused(directory: string): Promise<void> {
  for (const name of await readdir(directory)) {
    // Checked each time, since another process may be creating the run now.
    if (isRunDirectory(directory)) return;
    if (IGNORED_FILES.test(name) || isLockFile(name)) continue;
    if (await isOwnOutput(join(directory, name))) continue;
    const message = `This directory is not a run, and it holds other files, such as "${name}". Choose a new or empty directory.`;
    throw new InputError(message, { file: directory });
  }
}

/** A command that could not start still writes its summaries, and a shell creates `> FILE` empty. */
async function isOwnOutput(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile() || stats.size > MAX_OUTPUT_BYTES) return false;
  const text = await readFile(path, 'utf8');
  return text === '' || OWN_OUTPUTS.some((pattern) => pattern.test(text));
}
