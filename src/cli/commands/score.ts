import { scorePredictions } from '../../studies/score/report.ts';
import type { ScoreOptions } from '../../studies/score/analysis.ts';
import { writeExports, type ExportOptions } from '../exports.ts';
import { printReport } from '../output.ts';

export async function printScore(
  table: string,
  options: ScoreOptions & ExportOptions & { json?: boolean },
): Promise<void> {
  const report = await scorePredictions(table, options);
  await printReport(report, options);
  await writeExports({ report }, options);
}
