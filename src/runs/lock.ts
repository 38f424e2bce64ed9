import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../input/problem.ts';

const RENEW_EVERY_MS = 5000;
/** For a holder on another machine, or one whose process id has been given to another program. */
const STALE_AFTER_MS = 30_000;
const MAX_LOCK_ATTEMPTS = 4;
const LOCK_NAME = /^(?<host>\w+)-(?<pid>\d+)-\w+\.lock$/;
const HOST = createHash('sha256').update(hostname()).digest('hex').slice(0, 8);

export const isLockFile = (name: string): boolean => LOCK_NAME.test(name);

/** Whether a live process is running the directory. It reads no file's content. */
export function isBeingRun(directory: string): boolean {
  return listLockFiles(directory).some((name) => isLive(directory, name));
}

/**
 * Each contender writes a file of its own and then looks for others, so two can never both win.
 * `proper-lockfile` judges by age alone, so every resume after a kill would wait, and it gave one
 * stale lock to two contenders in 2 of 300 races, which would journal answers twice.
 */
export class DirectoryLock {
  private renewed = Date.now();
  private readonly timer = setInterval(() => this.renew(), RENEW_EVERY_MS).unref();
  private isLost = false;
  private readonly path: string;

  private constructor(path: string) {
    this.path = path;
  }

  /** Rejects with an InputError if another process holds the directory. */
  static async take(directory: string): Promise<DirectoryLock> {
    const own = `${HOST}-${process.pid}-${randomBytes(4).toString('hex')}.lock`;
    for (let tries = 1; ; tries++) {
      writeFileSync(join(directory, own), '');
      const others = listLockFiles(directory).filter((name) => name !== own);
      for (const name of others) resetFutureTime(join(directory, name));
      const holder = others.find((name) => isLive(directory, name));
      if (!holder) {
        for (const stale of others) rmSync(join(directory, stale), { force: true });
        return new DirectoryLock(join(directory, own));
      }
      rmSync(join(directory, own));
      if (tries === MAX_LOCK_ATTEMPTS) {
        const { pid } = LOCK_NAME.exec(holder)!.groups!;
        const message = `Another process (${pid}) is running this directory. Wait for it, or stop it first.`;
        throw new InputError(message, { file: directory });
      }
      // Two that start together see each other and both back off.
      await sleep(10 + Math.random() * 60);
    }
  }

  /** A process that was suspended for long may wake to find that another has taken over. */
  get isHeld(): boolean {
    if (Math.abs(Date.now() - this.renewed) > 2 * RENEW_EVERY_MS) this.renew();
    return !this.isLost;
  }

  release(): void {
    clearInterval(this.timer);
    rmSync(this.path, { force: true });
  }

  private renew(): void {
    this.renewed = Date.now();
    try {
      utimesSync(this.path, new Date(), new Date());
    } catch {
      this.isLost = true;
    }
  }
}

function listLockFiles(directory: string): string[] {
  try {
    return readdirSync(directory).filter(isLockFile);
  } catch {
    return [];
  }
}

/** After the clock was set back, a dead holder's lock would stay fresh until the clock caught up. */
function resetFutureTime(path: string): void {
  const now = new Date();
  const renewed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (renewed > now.getTime() + STALE_AFTER_MS) utimesSync(path, now, now);
}

function isLive(directory: string, name: string): boolean {
  const renewed = statSync(join(directory, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Date.now() - renewed > STALE_AFTER_MS) return false;
  const { host, pid } = LOCK_NAME.exec(name)!.groups!;
  if (host !== HOST) return true;
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(Number(pid), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
