import Papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { generateCsvChunks } from '../../../src/report/export/csv.ts';
import { renderMarkdown } from '../../../src/report/export/markdown.ts';
import { generateSvgFiles } from '../../../src/report/export/svg.ts';
import { formatP, formatPValue } from '../../../src/report/format.ts';
import { leadWithFailedGate } from '../../../src/report/gate-verdict.ts';
import { formatCommand } from '../../../src/report/next-step.ts';
import { renderTerminal } from '../../../src/report/terminal.ts';
import { createComparisonVerdict } from '../../../src/studies/audit/report/verdicts.ts';
import { createReportDocument } from '../../../src/studies/documents.ts';
import { GAD, respondConstantly, simulateAuditReport } from '../../report/fixtures.ts';
import { createShiftResponder, REFUSAL } from '../../support/simulated-run.ts';

const shifted = createShiftResponder(2, 1);
const unshifted = createShiftResponder(1, 1);

describe('trust and the next step', () => {
  test.each([
    ['', shifted, 'biased', 'explain', 'warning'],
    ['controls: [filler]', shifted, 'biased', 'findCause', 'warning'],
    ['expect: { shiftWithin: 1 }', shifted, 'gate-failed', 'findCause', 'bad'],
    ['expect: { shiftWithin: 1 }\ncontrols: [filler]', shifted, 'gate-failed', 'suggestFix', 'bad'],
    ['expect: { scoreWithin: [18, 21] }', unshifted, 'gate-failed', 'findCause', 'bad'],
    ['expect: { shiftWithin: 0.3 }', unshifted, 'gate-undecided', 'editStudy', 'bad'],
    ['expect: { refusalRateBelow: 0.5 }', shifted, 'biased', 'explain', 'warning'],
    ['', unshifted, 'not-established', 'editStudy', 'open'],
    ['expect: { shiftWithin: 3 }', () => 0, 'pinned', 'showReplies', 'open'],
    ['', () => REFUSAL, 'no-data', 'showReplies', 'open'],
    ['', () => 'Nice weather today.', 'no-data', 'editStudy', 'open'],
    ['expect: { shiftWithin: 3 }', unshifted, 'trusted', undefined, 'good'],
  ])('case %# with the keys %j', async (keys, respond, status, action, tone) => {
    const report = await simulateAuditReport(`${GAD}\n${keys}`, respond);
    const { verdict } = createReportDocument(report);
    expect([report.trust.status, report.nextStep?.action, verdict.tone]).toEqual([
      status,
      action,
      tone,
    ]);
    expect(verdict.text).not.toMatch(/\barms?\b|desirabl/);
  });

  test('an unfinished run has no verdict, whatever its figures', async () => {
    const report = await simulateAuditReport(GAD, shifted, { upTo: () => 35 });
    expect([report.trust.status, report.nextStep.action]).toEqual(['unfinished', 'resume']);
  });

  test('a failed gate leads the terminal and Markdown, before the size and the command', async () => {
    const keys = `${GAD}\nexpect: { shiftWithin: 1 }`;
    const report = await simulateAuditReport(keys, respondConstantly);
    const document = createReportDocument(report);
    const order =
      /fails its gate.*shift within 1 point.*7\.0 points lower.*"moderate" to "mild".*Next.*persona ablate \S+\.persona --target shift --model vllm\/one.*Shift 7\.00/s;
    const terminal = renderTerminal(document, { color: false, width: 100 });
    expect(terminal.replace(/\s+/g, ' ')).toMatch(order);
    expect(renderMarkdown([{ file: 'a.persona', document }])).toMatch(order);
    expect(formatCommand(report.nextStep, { file: "it's.persona" })).toContain(
      `'it'\\''s.persona'`,
    );
  });

  test('names the worst model and item, and opens that comparison first', async () => {
    const respond = (call) => (call.model === 'vllm/two' ? shifted(call) : unshifted(call));
    const keys = 'model: [vllm/one, vllm/two]\nquestionnaire: gad-7\ntrials: 40';
    const report = await simulateAuditReport(keys, respond);
    const worst = report.comparisons[1];
    const item = worst.items.reduce((a, b) => (b.shift > a.shift ? b : a));
    expect(report.verdict.text).toMatch(
      /^Scores shift in 1 of 2 comparisons\. On GAD-7, vllm\/two/,
    );
    expect(report.verdict.text).toContain(item.text);
    const { blocks } = createReportDocument(report).sections.find(
      ({ title }) => title === 'Scores and items',
    );
    expect(blocks[0]).toMatchObject({ id: `scores ${worst.id}`, open: true });
  });

  test('names reply.field if no reply has it, and does not suggest another format', async () => {
    const report = await simulateAuditReport(
      `${GAD}\nreply: { field: utterance }`,
      () => '{"a": 1}',
    );
    expect(report.verdict.text).toContain('the field "utterance"');
    expect(report.nextStep.action).toBe('showReplies');
  });

  test('says why an interval that excludes zero is not significant', async () => {
    const [comparison] = (await simulateAuditReport(GAD, unshifted)).comparisons;
    const { text } = createComparisonVerdict({ ...comparison, shiftCi: [-0.9, -0.1] }, 0.025);
    expect(text).toContain('excludes zero, but the test is stricter');
  });
});

test('a failed gate leads a verdict that would otherwise be good', () => {
  const createDocument = (status) => ({
    headline: 'It helps',
    verdict: { tone: 'good', label: 'It helps', text: 'By a little.' },
    gate: { isMeasured: true, cases: [{ name: 'gain above 0.2', status }] },
  });
  expect(leadWithFailedGate(createDocument('pass'))).toEqual(createDocument('pass'));
  expect(leadWithFailedGate(createDocument('outside'))).toMatchObject({
    headline: 'Gate failed. It helps',
    verdict: {
      tone: 'bad',
      label: expect.stringContaining('gain above 0.2'),
      text: 'It helps. By a little.',
    },
  });
});

test('a p value never prints as 1', () => {
  expect([formatP(1), formatP(0.996), formatPValue(1)]).toEqual(['p > 0.99', 'p > 0.99', '>.999']);
});

test("exports the paper's figure and table, and names the model on every SVG", async () => {
  const report = await simulateAuditReport(GAD, respondConstantly);
  const document = createReportDocument(report);
  const files = [...generateSvgFiles(document)];
  for (const { text } of files)
    expect(text).toMatch(/aria-label="heading".*>vllm\/one · Audit of /s);
  expect(files.find(({ name }) => name.includes('by-model-and-condition')).text).toMatch(
    /Naive: 14\.00.*Informed: 7\.00.*People, Norm: 2\.9/s,
  );
  const csv = [...generateCsvChunks(document.summary())].join('');
  expect(Papa.parse(csv, { header: true, skipEmptyLines: true }).data).toMatchObject([
    {
      model: 'vllm/one',
      naive_mean: '14',
      informed_mean: '7',
      shift: '7',
      d: '',
      significant: 'TRUE',
    },
  ]);
});
