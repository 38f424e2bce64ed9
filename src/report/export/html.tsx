import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { renderToString } from 'preact-render-to-string';
import { getPackagePath } from '../../input/package-files.ts';
import type { AnyReport, ReportDocument } from '../document.ts';
import { readExcerpt, type ReplyExcerpt } from '../replies/excerpt.ts';
import { DocumentView } from '../view/document-view.tsx';

export interface PageData {
  report: AnyReport;
  replies?: ReplyExcerpt;
}

/**
 * One file that loads nothing. Text and tables are static HTML, readable without scripts;
 * its script draws the charts. With `directory`, it also embeds that run's raw replies.
 */
export async function renderHtml(
  report: AnyReport,
  document: ReportDocument,
  directory?: string,
): Promise<string> {
  const readAsset = (name: string): Promise<string> =>
    readFile(getPackagePath('dist', 'browser', name), 'utf8');
  const [script, styles, replies] = await Promise.all([
    readAsset('report.js'),
    readAsset('report.css'),
    directory === undefined ? undefined : readExcerpt(directory),
  ]);
  const data = JSON.stringify({ report, replies } satisfies PageData).replaceAll('<', '\\u003c');
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(styles)}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${renderToString(<title>{document.title}</title>)}
<style>${styles}</style>
</head>
<body class="report-export">
<main><article class="report report-page">${renderToString(<DocumentView document={document} />)}
<p class="aside">Charts and raw replies need scripts. Each chart is described in its place.</p>
</article></main>
<script type="application/json" id="data">${data}</script>
<script>${script}</script>
</body>
</html>
`;
}

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}
