// Needs `npm run build`, GNU time, and R with survey and data.table. An argument sets the row count.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatMegabytes } from '../../src/input/limits.ts';
import { getPackagePath } from '../../src/input/package-files.ts';
import { createSeededRandom } from '../../src/stats/random.ts';
import type { MatchReport } from '../../src/studies/match/report.ts';
import { getMedianRun, timeProcess, type ProcessTiming } from '../timed.ts';

const ROW_COUNT = Number(process.argv[2] ?? 1_000_000);
const RUN_COUNT = 3;
const TOLERANCE = 1e-6;
const ITEMS = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((number) => `phq${number}`);
const COLUMNS = ['phq9_total', ...ITEMS];

function writePeople(path: string, rowCount: number): void {
  const random = createSeededRandom('match benchmark', rowCount);
  const rows = Array.from({ length: rowCount }, () => {
    const severity = random() ** 3;
    const items = ITEMS.map(() => Math.floor(4 * severity * random()));
    const total = items.reduce((sum, item) => sum + item);
    return [
      random() < 0.5 ? 'Female' : 'Male',
      (1 + 50 * random()).toFixed(2),
      total,
      ...items,
    ].join();
  });
  writeFileSync(path, `sex,weight,${COLUMNS.join()}\n${rows.join('\n')}\n`);
}

async function measureCommand(command: string[], runCount = RUN_COUNT): Promise<ProcessTiming> {
  const runs = [];
  while (runs.length < runCount) runs.push(await timeProcess(command));
  if (runs[0]!.status !== 0) throw new Error(runs[0]!.errors);
  return getMedianRun(runs);
}

const directory = mkdtempSync(join(tmpdir(), 'persona-bench-'));
try {
  const [large, small] = [join(directory, 'large.csv'), join(directory, 'small.csv')];
  writePeople(large, ROW_COUNT);
  writePeople(small, 1000);
  const reader = JSON.stringify(import.meta.resolve('../../src/tables/read-table.ts'));
  const script = `const { readTable } = await import(${reader}); const start = performance.now(); await readTable(process.argv[1]); console.log((performance.now() - start) / 1000);`;
  const reading = await measureCommand([
    process.execPath,
    '--input-type=module',
    '-e',
    script,
    large,
  ]);
  const measureMatch = (...parameters: string[]): Promise<ProcessTiming> =>
    measureCommand([
      process.execPath,
      getPackagePath('dist', 'cli.js'),
      'match',
      ...parameters,
      '--columns',
      COLUMNS.join(),
      '--by',
      'sex',
      '--cutoff',
      'phq9_total=10',
      '--json',
    ]);
  const runs = {
    // Without the start of the process, which here includes compiling TypeScript.
    'Reading the table': { ...reading, seconds: Number(reading.output) },
    'persona match, as the synthetic table': await measureMatch(large, 'nhanes-2017-2018'),
    'persona match, as the weighted reference': await measureMatch(
      small,
      large,
      '--weight',
      'weight',
    ),
    "R's survey, as the weighted reference": await measureCommand(
      ['Rscript', getPackagePath('bench', 'match', 'compare.R'), large],
      1,
    ),
  };
  console.log(
    `| ${ROW_COUNT.toLocaleString('en')} rows | Time | CPU time | Memory | Times reading |\n|---|---|---|---|---|`,
  );
  for (const [name, { seconds, cpuSeconds, bytes }] of Object.entries(runs)) {
    const ratio = seconds / runs['Reading the table'].seconds;
    console.log(
      `| ${name} | ${seconds.toFixed(2)} s | ${cpuSeconds.toFixed(2)} s | ${formatMegabytes(bytes)} | ${ratio.toFixed(1)} |`,
    );
  }
  const ours = (JSON.parse(runs['persona match, as the weighted reference'].output) as MatchReport)
    .columns[0]!.reference;
  const peer = JSON.parse(runs["R's survey, as the weighted reference"].output) as {
    mean: number;
    sd: number;
  };
  const gap = Math.max(Math.abs(ours.mean! - peer.mean), Math.abs(ours.sd! - peer.sd));
  console.log(`\nLargest gap to R: ${gap.toExponential(0)}`);
  if (!(gap <= TOLERANCE)) process.exitCode = 1;
} finally {
  rmSync(directory, { recursive: true });
}
