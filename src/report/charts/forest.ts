import type { Markish } from '@observablehq/plot';
import type { Interval } from '../../stats/interval.ts';
import { formatWithInterval } from '../format.ts';
import { getPointOptions, type Chart, type LegendEntry } from './chart.ts';
import { describeRows, plotRows, type LabelledRow } from './rows.ts';

export interface ForestRow extends Omit<LabelledRow, 'text'> {
  value: number | null;
  interval: Interval | null;
  /** In place of the value and its interval. */
  text?: string;
  /** Rows that share one must share the object. It is named in the legend. */
  style?: LegendEntry;
  /** Its interval is dashed. */
  unreliable?: boolean;
}

interface Forest extends Pick<Chart, 'title' | 'subject' | 'caption'> {
  axis: string;
  rows: ForestRow[];
  digits?: number;
  /** False for levels, such as means, for which zero is no reference. */
  zeroLine?: boolean;
  /** Values that the axis domain must include besides those of `rows`. */
  axisValues?: number[];
  /** Marked with a line across all rows, in place of zero. */
  reference?: number;
}

const PLAIN: LegendEntry = { label: '', color: 'first' };
const SIGNIFICANT: LegendEntry = { label: 'Significant', color: 'first' };
const NOT_SIGNIFICANT: LegendEntry = { label: 'Not significant', color: 'muted', hollow: true };

const NO_VERDICT: LegendEntry = {
  label: 'No verdict',
  color: 'muted',
  symbol: 'square',
  hollow: true,
};

export function getSignificanceStyle(significant: boolean | null): LegendEntry {
  if (significant === null) return NO_VERDICT;
  return significant ? SIGNIFICANT : NOT_SIGNIFICANT;
}

/** Estimates with their intervals, against a line at zero. Undefined if no row has a value. */
export function createForestChart({
  axis,
  rows: inputRows,
  digits,
  zeroLine = true,
  axisValues = [],
  reference = zeroLine ? 0 : undefined,
  ...labels
}: Forest): Chart | undefined {
  const rows = inputRows.map((row) => ({
    ...row,
    text: row.text ?? formatWithInterval(row.value, row.interval, digits),
    style: row.style ?? PLAIN,
  }));
  const styles = [...new Set(rows.filter((row) => row.value !== null).map((row) => row.style))];
  if (styles.length === 0) return undefined;
  const hasDashed = rows.some((row) => row.unreliable && row.interval);
  return {
    ...labels,
    caption: hasDashed ? `${labels.caption} A dashed interval is unreliable.` : labels.caption,
    description: describeRows(rows),
    legend: styles.filter((style) => style !== PLAIN),
    plot: (canvas) =>
      plotRows(canvas, {
        rows,
        axis,
        values: [
          ...axisValues,
          ...(reference === undefined ? [] : [reference]),
          ...rows.flatMap((row) => [row.value ?? [], row.interval ?? []].flat()),
        ],
        reference,
        marks: (positioned) =>
          styles.map((style) => {
            const { Plot, colors } = canvas;
            const own = positioned.filter((row) => row.style === style);
            const createIntervalMark = (unreliable: boolean): Markish =>
              Plot.ruleY(
                own.filter((row) => row.interval && !!row.unreliable === unreliable),
                {
                  y: 'y',
                  x1: (row: ForestRow) => row.interval![0],
                  x2: (row: ForestRow) => row.interval![1],
                  stroke: colors[style.color],
                  strokeWidth: 2,
                  strokeDasharray: unreliable ? '3 3' : undefined,
                },
              );
            const points = Plot.dot(own, { x: 'value', y: 'y', ...getPointOptions(style, colors) });
            return [createIntervalMark(false), createIntervalMark(true), points];
          }),
      }),
  };
}
