import { correctEstimates } from '../../studies/correct/report.ts';
import { listRunVariables } from '../../studies/correct/sources.ts';
import { scorePredictions } from '../../studies/score/report.ts';
import { UndeclaredCodesError } from '../../tables/missing-codes.ts';
import { analyzeVariance } from '../../studies/variance/analyze.ts';
import { AmbiguousKindError } from '../../tables/column-kind.ts';
import { describeColumns } from '../../tables/describe-columns.ts';
import { matchPeople, type MatchOptions } from '../../workflows/match.ts';
import { findSharedColumns, listArmNames } from './match-jobs.ts';

/** A report, or what the user must declare first: probable missing-value codes, or a column's kind. */
export type TableJobResult<Report> =
  { report: Report } | { undeclaredCodes: string[] } | { ambiguousColumn: string };

export const tableJobs = {
  columns: describeColumns,
  variance: catchUndeclaredCodes(analyzeVariance),
  correct: catchUndeclaredCodes(correctEstimates),
  runVariables: listRunVariables,
  score: catchUndeclaredCodes(scorePredictions),
  match: catchUndeclaredCodes((path, options: MatchOptions & { reference: string }) =>
    matchPeople(path, options.reference, options),
  ),
  matchArms: listArmNames,
  matchColumns: findSharedColumns,
};

/** An error loses its own fields between threads, so the codes are returned instead. */
function catchUndeclaredCodes<Options, Report>(
  analyze: (path: string, options: Options) => Promise<Report>,
): (path: string, options: Options) => Promise<TableJobResult<Report>> {
  return async (path, options) => {
    try {
      return { report: await analyze(path, options) };
    } catch (error) {
      if (error instanceof UndeclaredCodesError) return { undeclaredCodes: error.entries };
      if (error instanceof AmbiguousKindError) return { ambiguousColumn: error.column };
      throw error;
    }
  };
}
