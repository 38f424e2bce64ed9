import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError, getErrorMessage } from '../../input/problem.ts';
import { flattenBlocks, type AnyReport, type ReportDocument } from '../document.ts';
import type { TidyTable } from './csv.ts';

interface ExportSource {
  report: AnyReport;
  document: ReportDocument;
  /** For a report on one run. */
  run?: { directory: string; createAnswerTable(): TidyTable };
}

export interface ExportFormat {
  label: string;
  description: string;
  /** Null if the path is an output directory. */
  extension: string | null;
  /** Needs only the document, so a picker does not have to read the run. */
  appliesTo(document: ReportDocument): boolean;
  /** Rejects with an InputError if the path cannot be written. */
  write(path: string, source: ExportSource): Promise<void>;
}

const appliesToAll = (): boolean => true;
const isAboutRun = ({ gate }: ReportDocument): boolean => gate !== undefined;

/** The command line's and the editor's exports. Each loads its code when it is first used. */
export const EXPORT_FORMATS = {
  html: {
    label: 'HTML report',
    description: 'one file with the charts and raw replies',
    extension: 'html',
    appliesTo: appliesToAll,
    async write(path, { report, document, run }) {
      const { renderHtml } = await import('./html.tsx');
      await saveFile(path, await renderHtml(report, document, run?.directory));
    },
  },
  csv: {
    label: 'Tidy CSV',
    description: 'one row for each answer or figure, for R or pandas',
    extension: 'csv',
    appliesTo: isAboutRun,
    async write(path, { run, document }) {
      const { generateCsvChunks } = await import('./csv.ts');
      await saveFile(path, generateCsvChunks(run?.createAnswerTable() ?? document.figures!()));
    },
  },
  summary: {
    label: 'Summary table as CSV',
    description: 'one row for each model and scale, with its means, shift and tests',
    extension: 'csv',
    appliesTo: ({ summary }) => summary !== undefined,
    async write(path, { document }) {
      const { generateCsvChunks } = await import('./csv.ts');
      await saveFile(path, generateCsvChunks(document.summary!()));
    },
  },
  toplines: {
    label: 'Toplines as CSV',
    description: 'one row for each question, group and answer',
    extension: 'csv',
    appliesTo: ({ toplines }) => toplines !== undefined,
    async write(path, { document }) {
      const { generateCsvChunks } = await import('./csv.ts');
      await saveFile(path, generateCsvChunks(document.toplines!()));
    },
  },
  svg: {
    label: 'Charts as SVG',
    description: 'a directory with one file for each chart',
    extension: null,
    appliesTo: ({ sections }) =>
      sections.some(({ blocks }) => flattenBlocks(blocks).some(({ type }) => type === 'chart')),
    async write(directory, { document }) {
      const { generateSvgFiles } = await import('./svg.ts');
      for (const { name, text } of generateSvgFiles(document))
        await saveFile(join(directory, name), text);
    },
  },
  methods: {
    label: 'Methods section',
    description: 'paragraphs for a paper, with the exact prompts',
    extension: 'md',
    appliesTo: ({ methods }) => Boolean(methods),
    async write(path, { document }) {
      const { renderMethods } = await import('./markdown.ts');
      await saveFile(path, renderMethods(document.methods!));
    },
  },
  markdown: {
    label: 'Markdown summary',
    description: 'the verdict and the main tables',
    extension: 'md',
    appliesTo: appliesToAll,
    async write(path, { document }) {
      const { renderMarkdown } = await import('./markdown.ts');
      await saveFile(path, renderMarkdown([{ file: document.file, document }]));
    },
  },
  junit: {
    label: 'JUnit XML',
    description: 'a test case for each expectation',
    extension: 'xml',
    appliesTo: isAboutRun,
    async write(path, { document }) {
      const { renderJunit } = await import('./junit.ts');
      await saveFile(path, renderJunit([{ file: document.file, document }]));
    },
  },
  json: {
    label: 'JSON',
    description: 'every number in the report',
    extension: 'json',
    appliesTo: appliesToAll,
    write: (path, { report }) => saveFile(path, `${JSON.stringify(report, null, 2)}\n`),
  },
} satisfies Record<string, ExportFormat>;

export type ExportFormatName = keyof typeof EXPORT_FORMATS;

/** Writes the file, and creates its parent directories. */
export async function saveFile(path: string, content: string | Iterable<string>): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw new InputError(`The file cannot be written. ${getErrorMessage(error)}`, { file: path });
  }
}
