import { EXPORT_FORMATS, saveFile } from '../report/export/formats.ts';
import type { AnyReport } from '../report/document.ts';
import type { Result } from '../workflows/results.ts';
import { printMessage } from './output.ts';

type Format = Exclude<keyof typeof EXPORT_FORMATS, 'json'>;

/** The path for each format that was requested. */
export type ExportOptions = Partial<Record<Format, string>>;

/** Returns whether `options` requested any format. */
export async function writeExports(
  source: Result | { report: AnyReport },
  options: ExportOptions,
): Promise<boolean> {
  const names = Object.keys(EXPORT_FORMATS).filter((name) => name !== 'json') as Format[];
  const requested = names.filter((name) => options[name] !== undefined);
  for (const name of requested) {
    await (await import('../workflows/exports.ts')).writeExport(name, options[name]!, source);
    printMessage(`Wrote ${options[name]}`);
  }
  return requested.length > 0;
}

export interface SummaryOptions {
  junit?: string;
  markdown?: string;
}

/** One JUnit file and one Markdown summary for all the files of a command. */
export async function writeSummaries(
  entries: { file: string; report: AnyReport | null; error?: string }[],
  { junit, markdown }: SummaryOptions,
): Promise<void> {
  if (!junit && !markdown) return;
  const { createReportDocument } = await import('../studies/documents.ts');
  const results = entries.map(({ file, report, error }) => ({
    file,
    document: report && createReportDocument(report),
    error,
  }));
  if (junit)
    await saveFile(junit, (await import('../report/export/junit.ts')).renderJunit(results));
  if (!markdown) return;
  await saveFile(markdown, (await import('../report/export/markdown.ts')).renderMarkdown(results));
}
