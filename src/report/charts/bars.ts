import type { Chart, Colors } from './chart.ts';
import { describeRows, plotRows, type LabelledRow, type Positioned } from './rows.ts';

export interface BarRow extends LabelledRow {
  value: number;
  /** Where the bar starts, if not at zero. */
  start?: number;
  color?: keyof Colors;
}

interface Bars extends Pick<Chart, 'title' | 'subject' | 'caption'> {
  axis: string;
  rows: BarRow[];
  /** A d3 format, such as "%". */
  tickFormat?: string;
}

/** A labelled bar on each row. Undefined if there are no rows. */
export function createBarChart({ axis, rows, tickFormat, ...labels }: Bars): Chart | undefined {
  if (rows.length === 0) return undefined;
  const getBarEnd = ({ start = 0, value }: BarRow): number => start + value;
  return {
    ...labels,
    description: describeRows(rows),
    plot: (canvas) =>
      plotRows(canvas, {
        rows,
        axis,
        tickFormat,
        values: [0, ...rows.map(getBarEnd)],
        marks: (positioned) => [
          canvas.Plot.rect(positioned, {
            x1: (row: BarRow) => row.start ?? 0,
            x2: getBarEnd,
            y1: ({ y }: Positioned<BarRow>) => y - 7,
            y2: ({ y }: Positioned<BarRow>) => y + 7,
            fill: (row: BarRow) => canvas.colors[row.color ?? 'first'],
          }),
        ],
      }),
  };
}
