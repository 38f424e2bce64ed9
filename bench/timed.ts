import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export interface ProcessTiming {
  seconds: number;
  cpuSeconds: number;
  /** Peak resident memory. */
  bytes: number;
  status: number | null;
  output: string;
  errors: string;
}

/** Runs a whole process under GNU time. */
export async function timeProcess(
  command: string[],
  options: SpawnOptions = {},
): Promise<ProcessTiming> {
  const directory = mkdtempSync(join(tmpdir(), 'persona-timed-'));
  const usage = join(directory, 'usage.txt');
  const start = performance.now();
  const child = spawn('time', ['-q', '-f', '%U %S %M', '-o', usage, ...command], {
    ...options,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [output, errors] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  const seconds = (performance.now() - start) / 1000;
  const [user, system, kilobytes] = readFileSync(usage, 'utf8').split(' ').map(Number);
  rmSync(directory, { recursive: true });
  const [cpuSeconds, bytes] = [user! + system!, kilobytes! * 1024];
  return { seconds, cpuSeconds, bytes, status: child.exitCode, output, errors };
}

export function getMedianRun<Run extends { seconds: number }>(runs: Run[]): Run {
  return runs.toSorted((a, b) => a.seconds - b.seconds)[runs.length >> 1]!;
}
