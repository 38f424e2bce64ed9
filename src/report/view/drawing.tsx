import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Chart } from '../charts/chart.ts';
import { drawChart, drawForPrint, THEME_COLORS, type ChartSource } from '../charts/draw.ts';
import { toPrintable } from '../printable.ts';
import { useSize } from './use-size.ts';

/** Below this, the pane is hidden or still opening. */
const MIN_WIDTH = 120;

export function Drawing({ chart }: { chart: Chart }): VNode {
  const frame = useRef<HTMLDivElement>(null);
  const { width } = useSize(frame);
  // The swap comes before the next paint, so an update neither flickers nor moves the page.
  useLayoutEffect(() => {
    if (width < MIN_WIDTH) return;
    frame.current!.replaceChildren(drawChart(chart, { document, width, colors: THEME_COLORS }));
  }, [chart, width]);
  return <div class="drawing" ref={frame} />;
}

export function renderSvgFile(chart: Chart, source: ChartSource): string {
  return toPrintable(new XMLSerializer().serializeToString(drawForPrint(chart, source, document)));
}
