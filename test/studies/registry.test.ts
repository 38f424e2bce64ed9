import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { readReport, runStudy } from '../../src/index.ts';
import { disk } from '../../src/input/files.ts';
import { OpenFile } from '../../src/language/open-file.ts';
import { FIRST_PROMPT } from '../../src/language/preview/preview.ts';
import { renderTemplate } from '../../src/persona/render.ts';
import { renderTerminal } from '../../src/report/terminal.ts';
import { isComplete } from '../../src/runs/slots.ts';
import { commonKeys } from '../../src/studies/common/schema.ts';
import { planForEachModel } from '../../src/studies/common/study.ts';
import { createReportDocument, registerReportDocument } from '../../src/studies/documents.ts';
import { registerStudyKind } from '../../src/studies/registry.ts';
import { writeExport } from '../../src/workflows/exports.ts';
import { readResult } from '../../src/workflows/results.ts';
import { createResumeTask, runTask } from '../../src/workflows/run.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { startServer } from '../support/server.ts';
import { withKeys } from '../support/studies.ts';

const listReplies = ({ arms: [answers] }) =>
  Array.from(
    { length: answers.arm.trials },
    (_, trial) => answers.answerAt(trial, 0)?.text ?? [],
  ).flat();

// A kind that sends the prompt several times, and counts the characters of the replies.
registerStudyKind({
  name: 'length',
  selectorKey: 'repeats',
  schema: z.strictObject({ ...commonKeys, repeats: z.int().describe('How often to ask.') }),
  block: 'questions',
  editor: {
    tableKey: 'table',
    columnValueKeys: [],
    columnMapKeys: [],
    variables: {},
    loopVariables: {},
    size: { label: 'Repeats', keys: ['repeats'], fallback: 1 },
    describeArm: () => ({ choices: {}, title: 'Prompt', explanation: '', part: '', trial: '' }),
  },
  loadStudy: async ({ repeats }, base) => ({ kind: 'length', ...base, repeats }),
  createPlan: (study) =>
    planForEachModel(study, () => [
      {
        arm: {
          id: 'only',
          label: 'Only',
          settings: study.settings,
          trials: study.repeats,
          parts: 1,
          style: 'text',
          questions: [],
          probabilities: false,
          design: {},
        },
        variesByTrial: false,
        prompt: () => ({ messages: renderTemplate(study.template, study), asks: [] }),
      },
    ]),
  getAnalysisInputs: () => null,
  importAnalysis: async () => ({
    analyzeRun: (run) => ({
      kind: 'length',
      complete: isComplete(run),
      measured: true,
      characterCount: listReplies(run).join('').length,
    }),
    createAnswerTable: (run) => ({
      columns: ['reply'],
      rows: listReplies(run).map((text) => [text]),
    }),
  }),
});

registerReportDocument('length', ({ characterCount, measured }) => ({
  file: 'a.persona',
  title: 'Reply length',
  byline: [],
  headline: `${characterCount} characters`,
  verdict: { tone: 'info', text: `The replies have ${characterCount} characters.` },
  notes: [],
  sections: [],
  gate: { isMeasured: measured, cases: [] },
}));

const TEXT = withKeys('repeats: 6\npersona: {job: nurse}', 'Greet a {{job}}.');

test('a registered kind runs, resumes, reports and exports', async () => {
  const controller = new AbortController();
  const server = await startServer({
    answer: () => 'Hello',
    fault: (_, index) => (index === 2 ? (controller.abort(), 'hang') : undefined),
  });
  onTestFinished(server.close);
  const directory = createTempDirectory({ 'a.persona': TEXT });
  const options = { separateCalls: true, concurrency: 1 };

  const {
    folder: runDirectory,
    report,
    stopped,
  } = await runStudy(join(directory, 'a.persona'), {
    ...options,
    baseUrl: server.url,
    model: 'm',
    signal: controller.signal,
  });
  expect([stopped.reason, report.complete, report.characterCount]).toEqual([
    'cancelled',
    false,
    10,
  ]);

  await runTask(await createResumeTask(runDirectory), {
    ...options,
    access: { baseUrl: server.url },
  });
  expect(server.replies).toBe(6);
  const document = createReportDocument(await readReport(runDirectory));
  expect(renderTerminal(document, { color: false, width: 80 })).toContain('have 30 characters');
  await writeExport('csv', join(directory, 'a.csv'), await readResult(runDirectory));
  expect(readFileSync(join(directory, 'a.csv'), 'utf8')).toBe(`reply\n${'Hello\n'.repeat(6)}`);
});

test('a registered kind has a preview, controls and hover', async () => {
  const file = { path: join(createTempDirectory(), 'a.persona'), text: TEXT };
  const open = new OpenFile({ files: disk, models: async () => [] });
  const { diagnostics, setup } = await open.check(file);
  expect([diagnostics, setup.count.label, setup.count.value]).toEqual([[], 'Repeats', 6]);
  expect(open.getPreview(FIRST_PROMPT).preview.columns).toMatchObject([
    { title: 'Prompt', messages: [{ content: 'Greet a nurse.' }] },
  ]);
  expect((await open.hover(file, { line: 1, character: 2 })).description).toBe('How often to ask.');
});
