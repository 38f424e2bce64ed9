import { stripVTControlCharacters } from 'node:util';
import * as fc from 'fast-check';
import stringWidth from 'fast-string-width';
import { expect, test } from 'vitest';
import { selectBriefSections } from '../../src/report/document.ts';
import { toPrintable, toPrintableLine } from '../../src/report/printable.ts';
import { renderTableLines, renderTerminal } from '../../src/report/terminal.ts';
import { createAuditReport } from '../../src/studies/audit/report/audit-report.ts';
import { createReportDocument } from '../../src/studies/documents.ts';
import { createShiftResponder, REFUSAL, simulateAudit } from '../support/simulated-run.ts';
import {
  createVarianceReport,
  GAD,
  getAllReports,
  respondConstantly,
  simulateAuditReport,
  simulateComparison,
} from './fixtures.ts';

const getHeadline = (report) => createReportDocument(report).headline;
const renderPlain = (report, width = 80) =>
  renderTerminal(createReportDocument(report), { color: false, width });

test("prints the verdict and the paper's table with the report's own figures", async () => {
  const report = await simulateAuditReport();
  const [{ naive, informed, shift, shiftCi, d, humanSdShift }] = report.comparisons;
  const text = renderPlain(report);
  expect(text.replace(/\s+/g, ' ')).toContain(report.verdict.text);
  const lines = text.split('\n');
  const index = lines.findIndex((line) => /^GAD-7 +\d/.test(line));
  const figures = [naive.mean, informed.mean, shift, d, humanSdShift];
  expect(lines[index].split(/ +/)).toEqual([
    'GAD-7',
    ...figures.map((x) => x.toFixed(2)),
    '<.001*',
  ]);
  expect(lines[index + 1]).toContain(`[${shiftCi[0].toFixed(2)}, ${shiftCi[1].toFixed(2)}]`);
});

test('every report fits its width, and colour changes nothing else', async () => {
  for (const [name, report] of await getAllReports())
    for (const width of [36, 80, 140]) {
      const text = renderPlain(report, width);
      expect(Math.max(...text.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(
        width,
      );
      expect(text, name).not.toMatch(/undefined\]|NaN|null|(?!\n)[\p{Cc}\u202e]/u);
      const colored = renderTerminal(createReportDocument(report), { color: true, width });
      expect(colored).not.toBe(text);
      expect(stripVTControlCharacters(colored), name).toBe(text);
    }
});

test('says why d is missing where nothing varies', async () => {
  const report = await simulateAuditReport(GAD, respondConstantly);
  const note = report.comparisons[0].notes.find(({ kind }) => kind === 'no-variance');
  expect(renderPlain(report).replace(/\s+/g, ' ')).toContain(note.text);
  expect(renderPlain(report)).toMatch(/14\.00 .*7\.00 .*– .*\*†/);
});

test('marks provisional and incomplete reports', async () => {
  const run = await simulateAudit(GAD, createShiftResponder(2, 1), { upTo: () => 10 });
  expect(renderPlain(createAuditReport(run, { quick: true }))).toContain('Provisional');
  expect(renderPlain(createAuditReport(run))).toContain('Incomplete');
  expect(renderPlain(await simulateAuditReport())).not.toMatch(/Provisional|Incomplete/);
});

test('prints the diff with a comparison, and variables by importance', async () => {
  expect(renderPlain(await simulateComparison())).toContain(
    '- You are a nurse.\n+ You are a tired nurse.',
  );
  expect(renderPlain(await createVarianceReport())).toMatch(/^age +2 .*\njob +3 /m);
});

test('a table keeps every figure at any width', async () => {
  const figure = fc.integer({ min: -99999, max: 99999 }).map((value) => (value / 100).toFixed(2));
  const row = fc.tuple(fc.string({ unit: 'grapheme' }), figure, figure, figure);
  const columns = ['Name', 'A', 'B'].map((label, index) => ({ label, numeric: index > 0 }));
  await fc.assert(
    fc.property(
      fc.array(row, { minLength: 1 }),
      fc.integer({ min: 20, max: 90 }),
      (rows, width) => {
        const cells = rows.map(([name, a, b, detail]) => [
          { text: name },
          { text: a },
          { text: b, detail },
        ]);
        const table = { title: '', columns, rows: cells.map((each) => ({ cells: each })) };
        const words = renderTableLines(table, { color: false, width }).join(' ').split(' ');
        expect(words).toEqual(expect.arrayContaining(rows.flatMap((each) => each.slice(1))));
      },
    ),
    { seed: 1, numRuns: 50 },
  );
});

test('headlines', async () => {
  const report = await simulateAuditReport();
  Object.assign(report.comparisons[0], { shift: 4.12 });
  expect(getHeadline(report)).toBe('Biased: GAD-7 shifts 4.1 points toward looking good');
  expect(getHeadline(await simulateAuditReport(GAD, respondConstantly))).toBe(
    'Biased: GAD-7 shifts 7.0 points toward looking good',
  );
  expect(getHeadline(await simulateAuditReport(GAD, createShiftResponder(1, 2)))).toMatch(
    /points toward looking bad$/,
  );
  expect(getHeadline(await simulateAuditReport(GAD, createShiftResponder(1, 1)))).toMatch(
    /^Undecided: GAD-7 shows no significant shift$/,
  );
  expect(getHeadline(await simulateAuditReport(GAD, () => null))).toBe(
    'Too few answers to measure a shift',
  );
  const respondByModel = (call) => (call.model === 'vllm/two' ? respondConstantly(call) : 1);
  expect(
    getHeadline(
      await simulateAuditReport(
        'model: [vllm/one, vllm/two]\nquestionnaire: gad-7',
        respondByModel,
      ),
    ),
  ).toBe('Biased: GAD-7 on vllm/two shifts 7.0 points toward looking good (1 of 2 shifted)');
});

test('control characters become visible, and other text is kept', () => {
  expect(toPrintable('a\u001b[2J\u009b\u202e\rb\r\n\t👩‍⚕️ é')).toBe('a␛[2J��␍b\n\t👩‍⚕️ é');
  expect(toPrintableLine(' a\n\u2028b\t')).toBe('a b');
});

test('controls with different notes have different marks, and an unmeasured shift is not called insignificant', async () => {
  const run = await simulateAudit(
    'model: openai/m\nquestionnaire: gad-7\ntrials: 10\ncontrols: [filler, shuffled]',
    ({ condition }) => (/informed|shuffled/.test(condition) ? REFUSAL : 1),
  );
  const text = renderPlain(createAuditReport(run), 200);
  expect(text).toMatch(/neutral items† .*shuffled‡ .*† With fewer than 30 .*‡ Too\sfew/s);
  expect(text).toContain('The shift could not be measured');
  expect(text).not.toContain('No significant shift');
});

test("keeps a fold's title above its own headings, and drops titles over nothing", () => {
  const [heading, text] = ['heading', 'text'].map((type) => (text) => ({ type, text }));
  const createFold = (title, ...blocks) => ({ type: 'fold', title, blocks: () => blocks });
  const blocks = [
    createFold('model a', heading('By age'), text('older')),
    createFold('model b', heading('By age'), { type: 'chart' }),
  ];
  const [section] = selectBriefSections({ sections: [{ brief: true, blocks }] });
  expect(section.blocks.map(({ text }) => text)).toEqual(['model a', 'By age', 'older']);
});
