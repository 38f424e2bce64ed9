import { DOMParser } from 'linkedom';
import { getChartFileName, drawForPrint } from '../charts/draw.ts';
import { flattenBlocks, type ReportDocument } from '../document.ts';
import { toPrintable } from '../printable.ts';

/** Every chart of the report, numbered in reading order. */
export function* generateSvgFiles(
  reportDocument: ReportDocument,
): Generator<{ name: string; text: string }> {
  const charts = reportDocument.sections
    .flatMap(({ blocks }) => flattenBlocks(blocks))
    .flatMap((block) => (block.type === 'chart' ? block.chart : []));
  const empty = '<svg xmlns="http://www.w3.org/2000/svg"/>';
  const document = new DOMParser().parseFromString(empty, 'image/svg+xml') as unknown as Document;
  for (const [index, chart] of charts.entries()) {
    const number = String(index + 1).padStart(String(charts.length).length, '0');
    const svg = drawForPrint(chart, reportDocument, document);
    svg.setAttribute('xmlns', svg.namespaceURI!);
    yield { name: `${number}-${getChartFileName(chart)}`, text: toPrintable(svg.outerHTML) };
  }
}
