// Needs `npm run build`, GNU time and timeout, and micromamba to install the peers.
// Options: --cases n,separate,refused,instant,million,population
//          --peers promptfoo,inspect,edsl,qstn (or none)
//          --trials 100  --limit 120 (seconds, after which a tool is stopped)
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { formatMegabytes } from '../../src/input/limits.ts';
import { getErrorMessage } from '../../src/input/problem.ts';
import { getMedianRun } from '../timed.ts';
import { CASES, type Case } from './cases.ts';
import { measure, type Measure } from './measure.ts';
import { OURS, PEERS, type Tool } from './tools.ts';
import { CONCURRENCY, writeWork } from './work.ts';

/** A run this short is repeated, and its median is taken. */
const SHORT_SECONDS = 6;

const { values } = parseArgs({
  options: {
    cases: { type: 'string' },
    peers: { type: 'string' },
    trials: { type: 'string', default: '100' },
    limit: { type: 'string', default: '120' },
  },
});
const chosen = <Item extends { id: string }>(all: Item[], ids?: string): Item[] =>
  all.filter(({ id }) => ids?.split(',').includes(id) ?? true);
const row = (...cells: (string | number)[]): void => console.log(`| ${cells.join(' | ')} |`);

const peers = chosen(PEERS, values.peers);
for (const peer of peers) peer.install?.();
const directory = mkdtempSync(join(tmpdir(), 'persona-bench-'));
process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
const work = await writeWork(directory);
const measured = new Map<string, Measure | undefined>();

/** A peer that makes separate calls does the same work in several cases, and does it once. */
async function run(tool: Tool, which: Case, trials: number): Promise<Measure | undefined> {
  const grouped =
    tool === OURS ? which.grouped : which.grouped && tool.usesN && which.n === 'honoured';
  const study = which.population ? work.populationStudy : work.study;
  const limit = which.population ? 0 : Number(values.limit);
  const key = `${tool.id} ${which.latency} ${trials} ${grouped && which.n} ${study}`;
  const once = (): Promise<Measure> =>
    measure(tool, { work: { ...work, study }, trials, grouped }, which, limit);
  if (measured.has(key)) return measured.get(key);
  try {
    const runs = [await once()];
    if (runs[0]!.seconds < SHORT_SECONDS) runs.push(await once(), await once());
    measured.set(key, getMedianRun(runs));
  } catch (error) {
    console.error(getErrorMessage(error));
    measured.set(key, undefined);
    process.exitCode = 1;
  }
  return measured.get(key);
}

const verdicts: string[][] = [];
row('Case', 'Tool', 'Wall time', 'CPU time', 'Peak memory', 'Calls');
console.log('|---|---|---|---|---|---|');
for (const which of chosen(CASES, values.cases)) {
  const trials = which.answers ? Math.ceil(which.answers / work.prompts) : Number(values.trials);
  const results = new Map<string, Measure>();
  for (const tool of which.answers ? [OURS] : [OURS, ...peers]) {
    const result = await run(tool, which, trials);
    if (!result) continue;
    const { seconds, cpuSeconds, bytes, calls, finished } = result;
    const wall = `${finished ? '' : 'stopped at '}${seconds.toFixed(2)} s`;
    row(which.name, tool.name, wall, `${cpuSeconds.toFixed(1)} s`, formatMegabytes(bytes), calls);
    results.set(tool.id, result);
  }
  const { [OURS.id]: ours, promptfoo, ...others } = Object.fromEntries(results);
  if (!ours) continue;
  const best = Object.values(others).sort((a, b) => a.seconds - b.seconds)[0];
  const floorSeconds = (Math.ceil((work.prompts * trials) / CONCURRENCY) * which.latency) / 1000;
  for (const verdict of which.verdicts({ ours, promptfoo, best, floorSeconds })) {
    if (verdict)
      verdicts.push([which.name, verdict.target, verdict.measured, verdict.met ? 'met' : 'missed']);
  }
}

console.log();
row('Case', 'Target', 'Measured', 'Verdict');
console.log('|---|---|---|---|');
for (const cells of verdicts) row(...cells);
