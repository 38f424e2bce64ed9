import { styleText } from 'node:util';
import stringWidth from 'fast-string-width';
import { wrapAnsi } from 'fast-wrap-ansi';
import {
  formatDiffLine,
  formatStatistics,
  getGroupHeading,
  selectBriefSections,
  selectChangeContext,
  STATUS_TEXT,
  TONE_SIGNS,
  type Block,
  type Cell,
  type Finding,
  type ReportDocument,
  type Table,
  type Tone,
} from './document.ts';
import { toPrintableLine } from './printable.ts';
import { formatCommand } from './next-step.ts';
import { toSentence } from './format.ts';

interface TerminalOptions {
  color: boolean;
  /** In columns. */
  width: number;
  /** The next step's command, with real paths. It is not wrapped, so that it can be pasted. */
  command?: string;
}

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

function applyStyle(style: Style, text: string, { color }: TerminalOptions): string {
  return color && text ? styleText(style, text, { validateStream: false }) : text;
}

function wrapText(text: string, width: number): string[] {
  return wrapAnsi(text, Math.max(1, width), { hard: true }).split('\n');
}

/** Longer lines of prose are hard to read, however wide the window. */
const MAX_PROSE_WIDTH = 100;

const TONE_STYLES: Record<Tone, Style> = {
  good: 'green',
  bad: 'red',
  warning: 'yellow',
  info: 'cyan',
  open: 'dim',
};

/** The verdict and the main tables. Ends with a line end. */
export function renderTerminal(document: ReportDocument, options: TerminalOptions): string {
  const { title, byline, status, verdict, notes } = document;
  const parts = [
    [...renderProse(title, options, 'bold'), ...renderProse(byline.join(' · '), options, 'dim')],
    status ? renderProse(STATUS_TEXT[status], options, 'yellow') : [],
    [...renderProse(verdict.label, options, 'bold'), ...renderProse(verdict.text, options)],
    renderNextStep(document, options),
    renderProse(formatStatistics(document.statistics), options, 'dim'),
    notes.flatMap((note) => renderFinding(note, options)),
    ...selectBriefSections(document).flatMap(({ title, blocks }) => [
      renderProse(title, options, 'bold'),
      ...blocks.map((block) => renderBlock(block, options)),
    ]),
  ];
  const nonEmpty = parts.filter((lines) => lines.length > 0);
  return `${nonEmpty.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function renderNextStep({ nextStep, file }: ReportDocument, options: TerminalOptions): string[] {
  if (!nextStep) return [];
  const { command } = options;
  return [
    ...renderProse(`Next: ${nextStep.text}`, options),
    ...(command
      ? [`  ${applyStyle('cyan', toPrintableLine(command), options)}`]
      : renderProse(formatCommand(nextStep, { file }), options, 'cyan')),
  ];
}

function renderBlock(block: Block, options: TerminalOptions): string[] {
  switch (block.type) {
    case 'heading':
      return renderProse(block.text, options, 'cyan');
    case 'text':
      return renderProse(block.text, options);
    case 'aside':
      return renderProse(block.text, options, 'dim');
    case 'findings':
      return block.findings.flatMap((finding) => renderFinding(finding, options));
    case 'facts':
      return block.facts.flatMap((fact) => renderProse(fact.join(': '), options));
    case 'table':
      return [
        ...renderTableLines(block.table, options),
        ...renderProse(block.table.footnote, options, 'dim'),
      ];
    case 'diff':
      return selectChangeContext(block.diff.lines).flatMap((line) => {
        const style =
          line?.change === 'added' ? 'green' : line?.change === 'removed' ? 'red' : 'dim';
        const text = formatDiffLine(line);
        return wrapText(toPrintableLine(text.slice(2)), options.width - 2).map((piece) =>
          applyStyle(style, `${text[0]} ${piece}`.trimEnd(), options),
        );
      });
    default:
      return [];
  }
}

function renderProse(text: string | undefined, options: TerminalOptions, style?: Style): string[] {
  if (!text) return [];
  const lines = wrapText(toPrintableLine(text), Math.min(options.width, MAX_PROSE_WIDTH));
  return style ? lines.map((line) => applyStyle(style, line, options)) : lines;
}

function renderFinding({ tone, label, text }: Finding, options: TerminalOptions): string[] {
  const sign = applyStyle(TONE_STYLES[tone], TONE_SIGNS[tone], options);
  const lines = renderProse(label ? `${toSentence(label)} ${text}` : text, {
    ...options,
    width: options.width - 2,
  });
  return lines.map((line, index) => `${index === 0 ? sign : ' '} ${line}`);
}

const GAP = '  ';
/** The first column shrinks to this width before the next layout is tried. */
const MIN_NAME_WIDTH = 6;

interface Line {
  text: string;
  isDim?: boolean;
}

type Layout = (cell: Cell) => Line[];

const layOutInline: Layout = ({ text, detail }) => [{ text: detail ? `${text} ${detail}` : text }];
const layOutStacked: Layout = ({ text, detail }) =>
  detail ? [{ text }, { text: detail, isDim: true }] : [{ text }];
const layOutWrapped: Layout = ({ text, detail }) => [
  { text },
  ...(detail?.split(' ') ?? []).map((word) => ({ text: word, isDim: true })),
];

/** Uses the widest layout that fits `options.width`. No value is truncated or dropped. */
export function renderTableLines(table: Table, options: TerminalOptions): string[] {
  const header = table.columns.map(({ label, detail }) => ({ text: label, detail }));
  const grid = [header, ...table.rows.map(({ cells }) => cells)].map((cells: Cell[]) =>
    cells.map(({ text, detail }) => ({
      text: toPrintableLine(text),
      detail: detail && toPrintableLine(detail),
    })),
  );
  for (const layout of [layOutInline, layOutStacked, layOutWrapped]) {
    const laidOut = grid.map((cells) => cells.map(layout));
    const widths = fitColumnWidths(
      laidOut,
      options.width,
      layout === layOutInline ? Infinity : MIN_NAME_WIDTH,
    );
    if (!widths) continue;
    const [head, ...rows] = laidOut.map((cells) => renderRow(cells, widths, table, options));
    const rule = '─'.repeat(widths.reduce((sum, width) => sum + GAP.length + width));
    return [...head!, applyStyle('dim', rule, options), ...addGroupHeadings(rows, table, options)];
  }
  const records = grid.slice(1).map(([name, ...cells]) => {
    const formatCell = (cell: Cell): string => layOutInline(cell)[0]!.text;
    const values = cells.flatMap((cell, index) =>
      wrapText(
        `${formatCell(grid[0]![index + 1]!)}: ${formatCell(cell)}`,
        options.width - GAP.length,
      ),
    );
    return [...wrapText(formatCell(name!), options.width), ...values.map((line) => GAP + line)];
  });
  return addGroupHeadings(records, table, options);
}

function fitColumnWidths(
  rows: Line[][][],
  availableWidth: number,
  minNameWidth: number,
): number[] | null {
  const [name, ...others] = rows[0]!.map((_, column) =>
    rows
      .flatMap((cells) => cells[column]!)
      .reduce((max, { text }) => Math.max(max, stringWidth(text)), 0),
  );
  const left = others.reduce((rest, width) => rest - width - GAP.length, availableWidth);
  return left < Math.min(name!, minNameWidth) ? null : [Math.min(name!, left), ...others];
}

function renderRow(
  [name, ...others]: Line[][],
  widths: number[],
  { columns }: Table,
  options: TerminalOptions,
): string[] {
  // A name too long for its column goes above its figures.
  const fits = name!.every(({ text }) => stringWidth(text) <= widths[0]!);
  const above = fits ? [] : wrapText(name!.map(({ text }) => text).join(' '), options.width);
  const cells = [fits ? name! : [], ...others];
  const lines = Array.from(
    { length: Math.max(...cells.map((lines) => lines.length)) },
    (_, index) =>
      cells
        .map((lines, column) => {
          const { text = '', isDim: quiet = false } = lines[index] ?? {};
          const padding = ' '.repeat(Math.max(0, widths[column]! - stringWidth(text)));
          const shown = quiet ? applyStyle('dim', text, options) : text;
          return columns[column]!.numeric ? padding + shown : shown + padding;
        })
        .join(GAP)
        .trimEnd(),
  );
  return [...above, ...lines];
}

function addGroupHeadings(rows: string[][], table: Table, options: TerminalOptions): string[] {
  return rows.flatMap((lines, index) => {
    const group = getGroupHeading(table.rows, index);
    if (!group) return lines;
    const heading = wrapText(applyStyle('bold', toPrintableLine(group), options), options.width);
    return [...(index > 0 ? [''] : []), ...heading, ...lines];
  });
}
