import { InputError } from '../input/problem.ts';
import {
  EXPORT_FORMATS,
  type ExportFormat,
  type ExportFormatName,
} from '../report/export/formats.ts';
import type { AnyReport } from '../report/document.ts';
import { createReportDocument } from '../studies/documents.ts';
import type { Result } from './results.ts';

/** Writes a report in one of the export formats. Rejects with an InputError. */
export async function writeExport(
  name: ExportFormatName,
  path: string,
  source: Result | { report: AnyReport },
): Promise<void> {
  const { report } = source;
  const document = createReportDocument(report);
  const format: ExportFormat = EXPORT_FORMATS[name];
  if (!format.appliesTo(document))
    throw new InputError(`This result has nothing to export as ${name}.`);
  const run =
    'run' in source
      ? {
          directory: source.run.directory,
          createAnswerTable: () => source.analysis.createAnswerTable(source.run),
        }
      : undefined;
  await format.write(path, { report, document, run });
}
