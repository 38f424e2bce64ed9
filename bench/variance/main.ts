// Needs `npm run build`, GNU time, and R with lme4 and data.table.
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatMegabytes } from '../../src/input/limits.ts';
import { getPackagePath } from '../../src/input/package-files.ts';
import { getMedianRun, timeProcess, type ProcessTiming } from '../timed.ts';
import { VARIABLES, writeSyntheticTable } from './synthetic-table.ts';

const TABLES = [
  { name: '53,020 ratings, text IDs', texts: 10_604, prose: false },
  { name: '530,175 ratings, text IDs', texts: 106_035, prose: false },
  { name: '530,175 ratings, quoted texts', texts: 106_035, prose: true },
];
const OUR_RUNS = 3;
const TOLERANCE = 1e-6;

interface Measure extends ProcessTiming {
  result: { marginalR2: number; conditionalR2: number };
}

async function measureFit(...command: string[]): Promise<Measure> {
  const run = await timeProcess(command);
  if (run.status !== 0) throw new Error(run.errors);
  return { ...run, result: JSON.parse(run.output) as Measure['result'] };
}

const formatCost = ({ seconds, bytes }: Measure): string =>
  `${seconds.toFixed(2)} s, ${formatMegabytes(bytes)}`;
const directory = mkdtempSync(join(tmpdir(), 'persona-bench-'));

console.log(
  '| Table | File | lme4, 1 fit | persona variance, 16 fits | Times faster | Share of memory | Largest R² gap |',
);
console.log('|---|---|---|---|---|---|---|');
try {
  for (const { name, texts, prose } of TABLES) {
    const table = join(directory, 'ratings.csv');
    writeSyntheticTable(table, texts, prose);
    const command = [getPackagePath('dist', 'cli.js'), 'variance', table, '--json'];
    const flags = ['--rating', 'rating', '--text', 'text', '--persona', VARIABLES.join(',')];
    const runs = [];
    while (runs.length < OUR_RUNS)
      runs.push(await measureFit(process.execPath, ...command, ...flags));
    const ours = getMedianRun(runs);
    const peer = await measureFit(
      'Rscript',
      getPackagePath('bench', 'variance', 'fit.R'),
      table,
      ...VARIABLES,
    );
    const gap = Math.max(
      Math.abs(ours.result.marginalR2 - peer.result.marginalR2),
      Math.abs(ours.result.conditionalR2 - peer.result.conditionalR2),
    );
    if (!(gap <= TOLERANCE)) process.exitCode = 1;
    const cells = [
      name,
      formatMegabytes(statSync(table).size),
      formatCost(peer),
      formatCost(ours),
      (peer.seconds / ours.seconds).toFixed(1),
      (ours.bytes / peer.bytes).toFixed(2),
      gap.toExponential(0),
    ];
    console.log(`| ${cells.join(' | ')} |`);
  }
} finally {
  rmSync(directory, { recursive: true });
}
