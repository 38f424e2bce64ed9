import type { ScaleOptions } from '@observablehq/plot';
import type { Bin } from '../../stats/histogram.ts';
import type { Interval } from '../../stats/interval.ts';
import type { Chart } from './chart.ts';

interface Histogram extends Omit<Chart, 'plot' | 'legend'> {
  axis: string;
  /** The label of the y axis, such as "Resamples". */
  countLabel: string;
  bins: Bin[];
  /** Marked with a line. */
  marker: { value: number; label: string };
  /** Drawn as a bracket across the marker. */
  interval?: Interval | null;
}

export const PANEL = {
  height: 280,
  marginTop: 26,
  marginBottom: 46,
  marginLeft: 44,
  marginRight: 16,
};

/** An axis along the bottom of a `PANEL`, with its label centred. */
export function createBottomAxis(label: string, width: number): ScaleOptions {
  const ticks = Math.max(3, width / 80);
  return { label, ticks, line: true, labelAnchor: 'center', labelArrow: 'none', labelOffset: 38 };
}

/** Undefined with fewer than two `bins`. */
export function createHistogramChart(content: Histogram): Chart | undefined {
  const { axis, countLabel: counted, bins, marker, interval, ...labels } = content;
  if (bins.length < 2) return undefined;
  const top = Math.max(...bins.map((bin) => bin.count)) * 1.12;
  return {
    ...labels,
    plot: ({ Plot, width, colors }) => ({
      ...PANEL,
      x: { ...createBottomAxis(axis, width), nice: true, inset: 8 },
      y: { label: counted, labelArrow: 'none', grid: true, ticks: 4, domain: [0, top * 1.12] },
      marks: [
        Plot.rect(bins, {
          x1: 'from',
          x2: 'to',
          y1: 0,
          y2: 'count',
          fill: colors.muted,
          fillOpacity: 0.55,
          insetLeft: 0.25,
          insetRight: 0.25,
        }),
        Plot.ruleX([marker.value], { y1: 0, y2: top, stroke: colors.first, strokeWidth: 2 }),
        interval &&
          Plot.ruleY([top], {
            x1: interval[0],
            x2: interval[1],
            stroke: colors.first,
            strokeWidth: 2,
            marker: 'tick',
          }),
        Plot.text([marker.label], {
          x: marker.value,
          y: top,
          dy: -12,
          textAnchor: marker.value > bins.at(-1)!.to ? 'end' : 'middle',
        }),
      ],
    }),
  };
}
