import type { Markish, PlotOptions } from '@observablehq/plot';
import { getGroupHeading } from '../document.ts';
import { toPrintableLine } from '../printable.ts';
import { truncateToWidth, getMaxTextWidth, type Canvas } from './chart.ts';

export interface LabelledRow {
  label: string;
  group?: string;
  /** The row's figures, printed at its right. */
  text: string;
}

export type Positioned<Row> = Row & { y: number };

interface RowChart<Row> {
  rows: Row[];
  axis: string;
  /** The axis domain includes all of these. */
  values: number[];
  tickFormat?: string;
  /** Marked with a line across all rows. */
  reference?: number;
  marks: (rows: Positioned<Row>[]) => Markish[];
}

const LINE_HEIGHT = 24;
const AXIS_HEIGHT = 46;
const GAP = 16;
const MAX_LABEL_WIDTH = 320;
const MIN_PLOT_WIDTH = 190;

/**
 * The layout of every chart that has a name, a mark and figures on each row. In a narrow pane the
 * labels go above the mark, which then has the whole width.
 */
export function plotRows<Row extends LabelledRow>(
  { Plot, width, colors }: Canvas,
  { rows, axis, values, tickFormat, reference, marks }: RowChart<Row>,
): PlotOptions & { height: number } {
  const textWidth = getMaxTextWidth(rows.map((row) => row.text)) + GAP;
  const fullLabelWidth =
    getMaxTextWidth(rows.map((row) => row.label)) + GAP + (rows[0]?.group ? GAP : 0);
  const labelWidth = Math.min(fullLabelWidth, Math.max(MAX_LABEL_WIDTH, width * 0.4));
  const isStacked = width - Math.min(fullLabelWidth, MAX_LABEL_WIDTH) - textWidth < MIN_PLOT_WIDTH;
  const [marginLeft, marginRight] = isStacked ? [GAP, GAP] : [labelWidth, textWidth];

  let bottom = 0;
  const allocateRow = (height: number): number => (bottom += height) - height / 2;
  const groups: { group: string; y: number }[] = [];
  const positioned = rows.map((row, index) => {
    const group = getGroupHeading(rows, index);
    if (group) groups.push({ group, y: allocateRow(LINE_HEIGHT + 4) + 2 });
    const labelY = allocateRow(isStacked ? LINE_HEIGHT - 6 : LINE_HEIGHT);
    return { ...row, labelY, y: isStacked ? allocateRow(LINE_HEIGHT - 2) - 3 : labelY };
  });

  const indent = groups.length > 0 && !isStacked ? 10 : 0;
  const left = { frameAnchor: 'left', dx: -marginLeft + 1 } as const;
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  // With `isStacked`, a full-height rule would cross the labels.
  const referenceRule = Plot.ruleX(
    isStacked ? positioned.map(({ y }) => [y - 9, y + 9]) : [[0, bottom + 4]],
    {
      x: reference ?? 0,
      y1: '0',
      y2: '1',
      stroke: colors.muted,
    },
  );
  return {
    height: bottom + 4 + AXIS_HEIGHT,
    marginTop: 0,
    marginBottom: AXIS_HEIGHT,
    marginLeft,
    marginRight,
    x: {
      domain: low === high ? [low - 1, high + 1] : [low, high],
      nice: true,
      inset: 6,
      ticks: Math.max(3, (width - marginLeft - marginRight) / 90),
      tickFormat,
      grid: !isStacked,
      line: true,
      label: axis,
      labelAnchor: 'center',
      labelArrow: 'none',
      labelOffset: AXIS_HEIGHT - 8,
    },
    y: { domain: [bottom + 4, 0], axis: null },
    marks: [
      reference === undefined ? null : referenceRule,
      ...marks(positioned),
      Plot.text(groups, {
        ...left,
        ...truncateToWidth(width),
        y: 'y',
        text: ({ group }: { group: string }) => toPrintableLine(group),
        fontWeight: 600,
        stroke: colors.background,
        fill: colors.text,
      }),
      Plot.text(positioned, {
        ...left,
        ...truncateToWidth(isStacked ? width - textWidth : labelWidth - indent - 6),
        dx: left.dx + indent,
        y: 'labelY',
        text: (row: Row) => toPrintableLine(row.label),
      }),
      Plot.text(positioned, {
        frameAnchor: 'right',
        dx: marginRight - 1,
        y: 'labelY',
        text: 'text',
        fontVariant: 'tabular-nums',
        fill: colors.muted,
      }),
    ],
  };
}

const MAX_DESCRIBED_ROWS = 12;

export function describeRows(rows: LabelledRow[]): string {
  const described = rows
    .slice(0, MAX_DESCRIBED_ROWS)
    .map(({ group, label, text }) => `${group ? `${group}, ` : ''}${label}: ${text}.`);
  if (rows.length > MAX_DESCRIBED_ROWS)
    described.push(`And ${rows.length - MAX_DESCRIBED_ROWS} more.`);
  return described.join(' ');
}
