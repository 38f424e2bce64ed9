import type { CorrectOptions } from '../../studies/correct/options.ts';
import { correctEstimates } from '../../studies/correct/report.ts';
import { EXIT, type ExitStatus } from '../exit.ts';
import { writeExports, writeSummaries, type ExportOptions } from '../exports.ts';
import { printReport } from '../output.ts';

export async function printCorrection(
  path: string,
  options: CorrectOptions & ExportOptions & { json?: boolean },
): Promise<ExitStatus> {
  const report = await correctEstimates(path, options);
  await printReport(report, options);
  await writeExports({ report }, { html: options.html, svg: options.svg, toplines: options.csv });
  await writeSummaries([{ file: report.table, report }], options);
  return report.passed === false || !report.measured ? EXIT.unmet : EXIT.done;
}
