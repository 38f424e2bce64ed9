import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { runStudy } from '../../../src/index.ts';
import { renderTerminal } from '../../../src/report/terminal.ts';
import { createReportDocument } from '../../../src/studies/documents.ts';
import { startServer } from '../../support/server.ts';
import { withKeys } from '../../support/studies.ts';
import { createTempDirectory } from '../../support/temp-directory.ts';

export const FIELDS =
  '{ sex: [Female, Male], age: { type: integer, min: 18, max: 80 }, score: number }';

export const toRecord = ({ sex, age, score }) => ({ sex, age, score: Number(score) });

/** `answer` returns a reply's text, or its value as JSON. */
export async function runCohort(keys, answer, { files = {}, template, ...serverOptions } = {}) {
  const server = await startServer({
    ...serverOptions,
    answer: (...parameters) => {
      const reply = answer(...parameters);
      return typeof reply === 'string' ? reply : JSON.stringify(reply);
    },
  });
  onTestFinished(server.close);
  const directory = createTempDirectory({ 'a.persona': withKeys(keys, template), ...files });
  const file = join(directory, 'a.persona');
  const result = await runStudy(file, { baseUrl: server.url, model: 'm' });
  const document = createReportDocument(result.report);
  const text = renderTerminal(document, { color: false, width: 200 });
  return { ...result, directory, file, server, document, text, cohort: result.report.cohorts?.[0] };
}
