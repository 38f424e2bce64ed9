import { createHash } from 'node:crypto';
import { parseHTML } from 'linkedom';
import { expect, test } from 'vitest';
import { renderHtml } from '../../src/report/export/html.tsx';
import { createReportDocument } from '../../src/studies/documents.ts';
import { getAllReports, GAD, MARKUP } from './fixtures.ts';
import { replyByTrial, createJournaledRun } from './journaled-run.ts';

test('loads nothing, and its policy admits only its own script and styles', async () => {
  for (const [, report] of await getAllReports()) {
    const { document } = parseHTML(await renderHtml(report, createReportDocument(report)));
    expect(document.querySelectorAll('[src], [href], [style], img')).toHaveLength(0);
    const policy = document.querySelector('meta[http-equiv]').getAttribute('content');
    const hashElement = (selector) =>
      createHash('sha256').update(document.querySelector(selector).textContent).digest('base64');
    expect(policy).toContain("default-src 'none'");
    expect(policy).toContain(`script-src 'sha256-${hashElement('script:not([type])')}';`);
    expect(policy).toContain(`style-src 'sha256-${hashElement('style')}';`);
    expect(document.querySelector('main').textContent).toContain(
      createReportDocument(report).verdict.text,
    );
  }
});

test('reads without scripts, the closed parts too', async () => {
  const report = new Map(await getAllReports()).get('everything');
  const main = parseHTML(
    await renderHtml(report, createReportDocument(report)),
  ).document.querySelector('main');
  expect(main.querySelectorAll('[aria-label="Shift by item"]')).toHaveLength(
    report.comparisons.length,
  );
  expect(main.querySelectorAll('button')).toHaveLength(0);
  expect(main.textContent).toContain(MARKUP);
  expect(main.textContent).toContain('Naive totals run from');
  expect(main.textContent).toContain(report.methods.paragraphs[0]);
});

test('holds the raw replies, whatever markup is in them', async () => {
  const reply = (call) => [`<!--<script>${MARKUP}`, replyByTrial(call)];
  const { run, report } = await createJournaledRun(GAD, { reply, upTo: 2 });
  const { document } = parseHTML(
    await renderHtml(report, createReportDocument(report), run.directory),
  );
  const data = document.querySelector('#data').textContent;
  expect(data).not.toContain('<');
  expect(JSON.parse(data).replies.log.readings[0].reply.text).toBe(`<!--<script>${MARKUP}`);
  // In a script, "<!--" changes how a browser looks for the script's end.
  expect(document.querySelector('script:not([type])').textContent).not.toContain('<!--');
});
