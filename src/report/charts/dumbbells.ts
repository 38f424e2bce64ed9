import { formatFixed } from '../format.ts';
import { getPointOptions, type Chart, type LegendEntry } from './chart.ts';
import { describeRows, plotRows, type LabelledRow, type Positioned } from './rows.ts';

interface DumbbellRow extends Omit<LabelledRow, 'text'> {
  from: number | null;
  to: number | null;
  /** Marked with a tick. */
  reference?: number;
}

interface Dumbbells extends Pick<Chart, 'title' | 'subject' | 'caption'> {
  axis: string;
  /** What `from` and `to` are. */
  ends: [string, string];
  /** Values that the axis domain must include besides those of `rows`. */
  axisValues: number[];
  rows: DumbbellRow[];
  digits?: number;
}

/** Two values on each row, joined by a line. Undefined if no row has a value. */
export function createDumbbellChart({
  axis,
  ends,
  axisValues: reach,
  rows: inputRows,
  digits,
  ...labels
}: Dumbbells): Chart | undefined {
  const rows = inputRows.map((row) => ({
    ...row,
    text: `${formatFixed(row.from, digits)} → ${formatFixed(row.to, digits)}`,
  }));
  const values = rows.flatMap((row) => [row.from, row.to]).filter((value) => value !== null);
  if (values.length === 0) return undefined;
  const from: LegendEntry = { label: ends[0], color: 'first', hollow: true };
  const to: LegendEntry = { label: ends[1], color: 'second', symbol: 'diamond2' };
  return {
    ...labels,
    description: describeRows(rows),
    legend: [from, to],
    plot: (canvas) =>
      plotRows(canvas, {
        rows,
        axis,
        values: [...reach, ...values],
        marks: (positioned) => {
          const { Plot, colors } = canvas;
          const stroke = colors.muted;
          return [
            Plot.ruleX(positioned, {
              x: (row: DumbbellRow) => row.reference ?? NaN,
              y1: ({ y }: Positioned<DumbbellRow>) => y - 7,
              y2: ({ y }: Positioned<DumbbellRow>) => y + 7,
              stroke,
            }),
            Plot.ruleY(positioned, { y: 'y', x1: 'from', x2: 'to', stroke, strokeWidth: 1.5 }),
            Plot.dot(positioned, { y: 'y', x: 'from', ...getPointOptions(from, colors), r: 4.5 }),
            Plot.dot(positioned, { y: 'y', x: 'to', ...getPointOptions(to, colors), r: 3.5 }),
          ];
        },
      }),
  };
}
