import { plot, type Markish } from '@observablehq/plot';
import { wrapAnsi } from 'fast-wrap-ansi';
import type { ReportDocument } from '../document.ts';
import { toPrintableLine } from '../printable.ts';
import { FONT_SIZE, getPointOptions, estimateTextWidth, type Chart, type Colors } from './chart.ts';
import * as Plot from './marks.ts';

/** Follows the theme without being drawn again. */
export const THEME_COLORS: Colors = {
  text: 'var(--report-text)',
  muted: 'var(--report-muted)',
  background: 'var(--report-background)',
  first: 'var(--report-first)',
  second: 'var(--report-second)',
};

/** For paper. The blue and vermilion are Okabe and Ito's. */
const PRINT_COLORS: Colors = {
  text: '#1f1f1f',
  muted: '#616161',
  background: '#ffffff',
  first: '#0072b2',
  second: '#d55e00',
};
const PRINT_WIDTH = 696;
const PRINT_MARGIN = 12;
const LEGEND_LINE = 20;
const HEADING_LINE = 20;
const TITLE_FONT_SIZE = 15;

export type ChartSource = Pick<ReportDocument, 'title' | 'models'>;

interface Surface {
  document: Document;
  width: number;
  colors: Colors;
}

export function drawChart(chart: Chart, { document, width, colors }: Surface): Element {
  const { marks = [], height, marginTop = 0, ...options } = chart.plot({ Plot, width, colors });
  const legendLayout = createLegend(chart, width, colors, [options.marginLeft ?? 0, marginTop]);
  const svg = plot({
    ...options,
    document,
    width,
    height: height + legendLayout.height,
    marginTop: marginTop + legendLayout.height,
    marks: [...marks, ...legendLayout.marks],
  });
  // Plot's style element would break the content policy, so its rules become attributes.
  svg.querySelector('style')!.remove();
  setAttributes(svg, {
    'font-size': FONT_SIZE,
    color: colors.text,
    role: 'img',
    'aria-label': `${chart.title}. ${chart.description}`,
  });
  return svg;
}

/** The chart on white, needing no style sheet, whatever the theme. Its heading names `source`. */
export function drawForPrint(chart: Chart, source: ChartSource, document: Document): Element {
  const svg = drawChart(chart, { document, width: PRINT_WIDTH, colors: PRINT_COLORS });
  const createSvgElement = (name: string): Element =>
    document.createElementNS('http://www.w3.org/2000/svg', name);
  const [title, description, background] = [
    createSvgElement('title'),
    createSvgElement('desc'),
    createSvgElement('rect'),
  ];
  title.textContent = [chart.subject, chart.title].filter(Boolean).join(': ');
  description.textContent = `${chart.caption} ${chart.description}`;
  const lines = [
    ...wrapHeading(title.textContent, {
      'font-size': TITLE_FONT_SIZE,
      'font-weight': 600,
      fill: PRINT_COLORS.text,
    }),
    ...wrapHeading(describeSource(chart, source), {
      'font-size': FONT_SIZE,
      fill: PRINT_COLORS.muted,
    }),
  ];
  const headingHeight = (lines.length + 0.5) * HEADING_LINE;
  const heading = createSvgElement('g');
  setAttributes(heading, { 'aria-label': 'heading', 'text-anchor': 'start' });
  for (const [index, { text, style }] of lines.entries()) {
    const line = createSvgElement('text');
    line.textContent = text;
    setAttributes(line, { ...style, x: 0, y: (index + 0.7) * HEADING_LINE - headingHeight });
    heading.append(line);
  }
  const [x, y] = [-PRINT_MARGIN, -PRINT_MARGIN - headingHeight];
  const width = PRINT_WIDTH + 2 * PRINT_MARGIN;
  const height = Number(svg.getAttribute('height')) + headingHeight + 2 * PRINT_MARGIN;
  setAttributes(background, { x, y, width, height, fill: PRINT_COLORS.background });
  setAttributes(svg, {
    width,
    height,
    viewBox: [x, y, width, height].join(' '),
    'font-family': 'Helvetica, Arial, sans-serif',
  });
  svg.prepend(title, description, background, heading);
  return svg;
}

/** A chart whose `subject` ends with a model is about that model alone. */
function describeSource({ subject = '' }: Chart, { title, models = [] }: ChartSource): string {
  const own = models.filter((model) => subject === model || subject.endsWith(` ${model}`));
  return [(own.length > 0 ? own : models).join(', '), title].filter(Boolean).join(' · ');
}

function wrapHeading<Style extends { 'font-size': number }>(
  text: string,
  style: Style,
): { text: string; style: Style }[] {
  const columnCount = PRINT_WIDTH / estimateTextWidth('n') / (style['font-size'] / FONT_SIZE);
  return wrapAnsi(toPrintableLine(text), Math.floor(columnCount), { hard: true })
    .split('\n')
    .map((line) => ({ text: line, style }));
}

function setAttributes(element: Element, values: Record<string, string | number>): void {
  for (const [name, value] of Object.entries(values)) element.setAttribute(name, String(value));
}

export function getChartFileName({ subject = '', title }: Chart): string {
  const words = `${subject.slice(0, 50)} ${title}`.toLowerCase().match(/[\p{L}\p{N}]+/gu)!;
  return `${words.join('-')}.svg`;
}

/** Plot's own legends are HTML, which a saved SVG would lose. */
function createLegend(
  chart: Chart,
  width: number,
  colors: Colors,
  [marginLeft, marginTop]: [number, number],
): { marks: Markish[]; height: number } {
  let [left, line] = [0, 0];
  const positioned = (chart.legend ?? []).map((entry) => {
    const entryWidth = estimateTextWidth(entry.label) + 30;
    if (left > 0 && left + entryWidth > width) [left, line] = [0, line + 1];
    left += entryWidth;
    return { entry, left: left - entryWidth, line };
  });
  const height = positioned.length > 0 ? (line + 1) * LEGEND_LINE + 4 : 0;
  const marks = positioned.flatMap(({ entry, left, line }) => {
    const dx = left - marginLeft + 7;
    const dy = (line + 0.5) * LEGEND_LINE - marginTop - height;
    const anchor = { frameAnchor: 'top-left', dy } as const;
    return [
      Plot.dot([0], { ...anchor, dx, ...getPointOptions(entry, colors) }),
      Plot.text([entry.label], {
        ...anchor,
        dx: dx + 11,
        lineAnchor: 'middle',
        fill: colors.muted,
      }),
    ];
  });
  return { marks, height };
}
