/** @jsxImportSource preact */
import { parseHTML } from 'linkedom';
import { render } from 'preact';
import { act } from 'preact/test-utils';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openReplies } from '../../src/report/replies/log-builder.ts';
import { ReportSummary } from '../../src/report/view/report-summary.tsx';
import { ReportView } from '../../src/report/view/report-view.tsx';
import { createAuditReport } from '../../src/studies/audit/report/audit-report.ts';
import { createReportDocument } from '../../src/studies/documents.ts';
import { createShiftResponder, simulateAudit } from '../support/simulated-run.ts';
import { GAD, getAllReports, simulateAuditReport } from './fixtures.ts';
import { createJournaledRun } from './journaled-run.ts';

let window, root, paneWidth;

// linkedom has no layout and no dialogs.
beforeEach(() => {
  window = parseHTML('<html><body><div></div></body></html>');
  root = window.document.querySelector('div');
  paneWidth = 800;
  vi.stubGlobal('document', window.document);
  vi.stubGlobal(
    'ResizeObserver',
    class {
      observe() {}
      disconnect() {}
    },
  );
  Object.defineProperties(window.HTMLElement.prototype, {
    clientWidth: { get: () => paneWidth, configurable: true },
    clientHeight: { get: () => 220, configurable: true },
    showModal: { value() {}, configurable: true },
    scrollIntoView: { value() {}, configurable: true },
  });
});
afterEach(() => render(null, root));

const renderNode = (node) => act(() => render(node, root));
const findButton = (text) =>
  [...root.querySelectorAll('button')].find((each) => each.textContent.includes(text));
const fireEvent = (node, type, fields = {}) =>
  act(() => void node.dispatchEvent(Object.assign(new window.Event(type), fields)));
const THREE = 'model: vllm/one\nquestionnaire: [gad-7, phq-9, audit]\ntrials: 40';

test.each([800, 300])('shows every report %i pixels wide, with no style element', async (width) => {
  paneWidth = width;
  for (const [name, report] of await getAllReports()) {
    await renderNode(<ReportView key={name} document={createReportDocument(report)} host={{}} />);
    expect(root.querySelector('.verdict').textContent).toContain(
      createReportDocument(report).verdict.text,
    );
    expect(root.querySelectorAll('style, img, script'), name).toHaveLength(0);
    expect(root.innerHTML, name).not.toContain('NaN');
    for (const figure of root.querySelectorAll('figure'))
      expect(figure.querySelector('svg[role=img]').getAttribute('aria-label')).toMatch(/\d/);
  }
});

test('an update keeps the elements and the open parts, and drops the provisional mark', async () => {
  const early = await simulateAudit(THREE, createShiftResponder(2, 1), { upTo: () => 10 });
  await renderNode(
    <ReportView
      document={createReportDocument(createAuditReport(early, { quick: true }))}
      host={{}}
    />,
  );
  expect(root.querySelector('[role=status]').textContent).toContain('Provisional');
  const fold = root.querySelectorAll('[data-fold^=scores]')[2];
  expect(fold.querySelector('table')).toBeNull();
  await fireEvent(findButton('AUDIT'), 'click');
  await fireEvent(fold, 'toggle');
  const tables = [...root.querySelectorAll('table')];
  expect(fold.querySelector('table')).not.toBeNull();

  const report = await simulateAuditReport(`${THREE}\nexpect: { shiftWithin: 1 }`);
  await renderNode(<ReportView document={createReportDocument(report)} host={{}} />);
  expect(root.querySelector('[role=status]').textContent).toBe('');
  expect(tables.every((table) => root.contains(table))).toBe(true);
  expect(root.querySelector('svg').textContent).toContain(report.comparisons[0].shift.toFixed(2));
});

test("runs the host's actions, and offers only what the host can do", async () => {
  const run = vi.fn();
  await renderNode(
    <ReportView
      document={createReportDocument(await simulateAuditReport())}
      host={{ actions: [{ label: 'Resume', run }] }}
    />,
  );
  await fireEvent(findButton('Resume'), 'click');
  expect(run).toHaveBeenCalledOnce();
  expect([findButton('Raw replies'), findButton('Save SVG'), findButton('Trouble')]).toEqual(
    Array(3).fill(undefined),
  );
});

test('an item leads to its replies, which the keyboard walks through', async () => {
  const { run, report } = await createJournaledRun(GAD);
  await renderNode(
    <ReportView
      document={createReportDocument(report)}
      host={{ replies: openReplies(run.directory) }}
    />,
  );
  await fireEvent(findButton('Trouble relaxing'), 'click');
  const waitForText = (selector, text) =>
    vi.waitFor(() => expect(root.querySelector(selector).textContent).toContain(text));
  await waitForText('dialog [role=status]', '80 of 320 replies');
  await waitForText('.reply-detail', 'Trouble relaxing0: Not at all');
  expect(root.querySelectorAll('[role=option]').length).toBeLessThan(30);

  await fireEvent(root.querySelector('[role=listbox]'), 'keydown', { key: 'End' });
  await waitForText('.reply-detail', 'Trial40');
  const search = root.querySelector('input');
  search.value = 'nowhere';
  await fireEvent(search, 'input');
  await waitForText('dialog', 'No reply passes');
});

test('says why the replies cannot be read', async () => {
  const fail = () => Promise.reject(new Error('The directory is gone.'));
  await renderNode(
    <ReportView
      document={createReportDocument(await simulateAuditReport())}
      host={{ replies: { arms: fail, query: fail } }}
    />,
  );
  await fireEvent(findButton('Raw replies'), 'click');
  await vi.waitFor(() => expect(root.textContent).toContain('The directory is gone.'));
});

test('the summary has the verdict and one chart', async () => {
  const report = await simulateAuditReport();
  await renderNode(<ReportSummary document={createReportDocument(report)} />);
  expect(root.textContent).toContain(report.verdict.text);
  expect(root.querySelectorAll('svg')).toHaveLength(1);
});
