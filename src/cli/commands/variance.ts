import type { VarianceOptions } from '../../studies/variance/analysis/findings.ts';
import { analyzeVariance } from '../../studies/variance/analyze.ts';
import { writeExports, type ExportOptions } from '../exports.ts';
import { printReport } from '../output.ts';

export async function printVariance(
  table: string,
  options: VarianceOptions & ExportOptions & { json?: boolean },
): Promise<void> {
  const onProgress = process.stderr.isTTY ? printShuffleProgress : undefined;
  const report = await analyzeVariance(table, options, { onProgress });
  await printReport(report, options);
  await writeExports({ report }, options);
}

function printShuffleProgress(done: number, total: number): void {
  process.stderr.cursorTo(0);
  if (done < total) process.stderr.write(`Shuffling personas: ${done} of ${total}`);
  else process.stderr.clearLine(0);
}
