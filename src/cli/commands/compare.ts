import { compareRunDirectories } from '../../workflows/results.ts';
import { writeExports, type ExportOptions } from '../exports.ts';
import { printReport } from '../output.ts';

export async function printComparison(
  before: string,
  after: string,
  options: ExportOptions & { json?: boolean },
): Promise<void> {
  const report = await compareRunDirectories(before, after);
  await writeExports({ report }, options);
  await printReport(report, options);
}
