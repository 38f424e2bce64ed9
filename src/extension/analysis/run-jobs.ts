import type { ExportFormatName } from '../../report/export/formats.ts';
import { openReplies, type RunReplies } from '../../report/replies/log-builder.ts';
import type { ReplyQuery } from '../../report/replies/source.ts';
import { suggestSearch } from '../../studies/ablate/report/suggest-search.ts';
import { getLatestStudy } from '../../studies/common/study.ts';
import { createReportDocument } from '../../studies/documents.ts';
import type { RunResult } from '../../webview/file-status.ts';
import type { Subject } from '../../webview/results/protocol.ts';
import { writeExport } from '../../workflows/exports.ts';
import { readFileResult } from '../../workflows/file-result.ts';
import { compareRunDirectories } from '../../workflows/results.ts';

const replySources = new Map<string, RunReplies>();

function getReplySource(directory: string): RunReplies {
  if (!replySources.has(directory)) replySources.set(directory, openReplies(directory));
  return replySources.get(directory)!;
}

export const runJobs = {
  async readResult(directory: string, expectations?: object): Promise<RunResult> {
    const options = { expectations, allowQuick: true };
    const { run, report, analysis, facts } = await readFileResult(directory, options);
    const study = getLatestStudy(run.manifest);
    const suggestedSearch = suggestSearch(report);
    return {
      directory,
      started: run.manifest.revisions[0]!.started,
      models: study.models,
      headline: createReportDocument(report).headline,
      report,
      facts,
      explainable: analysis.canAddControls?.(study) ?? false,
      hasShift: analysis.hasResultToExplain?.(report) ?? false,
      suggestedSearch,
      fixable: !!suggestedSearch || (analysis.hasResultToFix?.(report) ?? false),
      comparable: 'compareRuns' in analysis,
    };
  },

  compare: compareRunDirectories,

  async export(
    subject: Subject,
    format: ExportFormatName,
    path: string,
    expectations?: object,
  ): Promise<void> {
    const source =
      'directory' in subject ? await readFileResult(subject.directory, { expectations }) : subject;
    await writeExport(format, path, source);
  },

  listReplyArms: (directory: string) => getReplySource(directory).arms(),
  queryReplies: (directory: string, query: ReplyQuery) => getReplySource(directory).query(query),
  getReplyDetail: (directory: string, id: number) => getReplySource(directory).detail(id),
  correctReply: (directory: string, id: number, position: number, answer?: string | null) =>
    getReplySource(directory).correct(id, position, answer),
  closeReplies: (directory: string) => void replySources.delete(directory),
};
