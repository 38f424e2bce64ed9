import { matchPeople, type MatchOptions } from '../../workflows/match.ts';
import { getGateStatus, type ExitStatus } from '../exit.ts';
import { writeExports, type ExportOptions } from '../exports.ts';
import { printReport } from '../output.ts';

export async function printMatch(
  synthetic: string,
  reference: string,
  options: MatchOptions & ExportOptions & { json?: boolean },
): Promise<ExitStatus> {
  const report = await matchPeople(synthetic, reference, options);
  await printReport(report, options);
  await writeExports({ report }, options);
  return getGateStatus({ ...report, complete: true, expectations: undefined });
}
