import type { PlotOptions } from '@observablehq/plot';
import type * as marks from './marks.ts';

/**
 * A chart, not yet drawn. `plot` receives Plot's marks as an argument, so that the terminal
 * and the HTML export can create documents without loading Plot.
 */
export interface Chart {
  title: string;
  /** Distinguishes charts with the same `title`. Part of the SVG file name. */
  subject?: string;
  /** How to read it. */
  caption: string;
  /** The text alternative, for screen readers. */
  description: string;
  legend?: LegendEntry[];
  plot(canvas: Canvas): PlotOptions & { height: number };
}

export interface Canvas {
  Plot: typeof marks;
  width: number;
  colors: Colors;
}

export interface Colors {
  text: string;
  muted: string;
  background: string;
  /** Distinguishable with any kind of colour blindness. Give each a shape or a label too. */
  first: string;
  second: string;
}

/** How a point is drawn. */
interface PointStyle {
  color: keyof Colors;
  symbol?: 'circle' | 'square' | 'diamond2';
  hollow?: boolean;
}

export interface LegendEntry extends PointStyle {
  label: string;
}

export const FONT_SIZE = 12;

/** An estimate, since there is no layout to measure in Node. */
export function estimateTextWidth(text: string): number {
  return text.length * FONT_SIZE * 0.56;
}

export function getMaxTextWidth(texts: string[]): number {
  return texts.reduce((max, text) => Math.max(max, estimateTextWidth(text)), 0);
}

/** Options for a text mark that end it with an ellipsis at this many pixels. */
export function truncateToWidth(pixels: number): { lineWidth: number; textOverflow: 'ellipsis' } {
  return { lineWidth: Math.max(pixels, FONT_SIZE) / (FONT_SIZE * 1.08), textOverflow: 'ellipsis' };
}

/** Options for a dot mark. */
export function getPointOptions(
  { color, symbol = 'circle', hollow }: PointStyle,
  colors: Colors,
): { r: number; symbol: NonNullable<PointStyle['symbol']>; fill: string; stroke: string } {
  return { r: 4, symbol, fill: colors[hollow ? 'background' : color], stroke: colors[color] };
}
