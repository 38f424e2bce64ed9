/** The script of the HTML export. It swaps the written page for the live view. */
import { render } from 'preact';
import type { PageData } from '../report/export/html.tsx';
import { createLogSource } from '../report/replies/log-source.ts';
import type { ReportHost } from '../report/view/host.ts';
import { ReportView } from '../report/view/report-view.tsx';
import '../report/view/report.css';
import { createReportDocument } from '../studies/documents.ts';

const data = JSON.parse(document.getElementById('data')!.textContent) as PageData;

const host: ReportHost = {
  replies: data.replies && createLogSource(data.replies.log),
  repliesNote: data.replies?.note,
  saveFile(name, text) {
    const href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
    Object.assign(document.createElement('a'), { href, download: name }).click();
  },
};

const root = document.querySelector('main')!;
root.replaceChildren();
render(<ReportView document={createReportDocument(data.report)} host={host} />, root);
