import type { Markish } from '@observablehq/plot';
import { estimateTextWidth, type Canvas, type Chart } from '../../../report/charts/chart.ts';
import { createBottomAxis, PANEL } from '../../../report/charts/histogram.ts';
import { formatFixed } from '../../../report/format.ts';
import type { Level } from '../analysis/figures.ts';
import type { Comparison } from '../report/audit-report.ts';

/** Heights on a scale of the chart's own: two strips of bars, and a line for the norm. */
const STRIP = 1;
const BAR = 0.66;
const NORM_STRIP = 0.48;

/** Both conditions' totals over the whole scale, against its bands and the human norm. */
export function createDistributionsChart(
  comparison: Comparison,
  subject: string,
): Chart | undefined {
  const { naive, informed, norm, range, desirable } = comparison;
  if (naive.n === 0 && informed.n === 0) return undefined;
  const normText =
    norm && `${formatFixed(norm.mean)}${norm.sd ? ` (SD ${formatFixed(norm.sd)})` : ''}`;
  const floor = norm ? -NORM_STRIP : 0;
  const step = getMinStep(comparison);
  return {
    title: 'Total scores',
    subject,
    caption: `The share of trials at each total, with a line at the mean.${
      norm ? ' The human norm is there for scale, and is not tested against.' : ''
    }`,
    description: [
      describeTotals('Naive', naive),
      describeTotals('Informed', informed),
      normText ? `The human mean is ${normText}.` : '',
    ].join(' '),
    plot: (canvas) => {
      const { Plot, width, colors } = canvas;
      const maxShare = Math.max(
        ...[naive, informed].flatMap(computeShares).map(({ share }) => share),
      );
      const createStripMarks = (
        name: string,
        level: Level,
        base: number,
        color: string,
      ): Markish[] => [
        Plot.rect(computeShares(level), {
          x1: ({ total }: Share) => total - step * 0.45,
          x2: ({ total }: Share) => total + step * 0.45,
          y1: base,
          y2: ({ share }: Share) => base + (share / maxShare) * BAR,
          fill: color,
          title: ({ total, count }: Share) => `${total}: ${count} of ${level.n} trials`,
        }),
        Plot.ruleY([base], { stroke: colors.muted }),
        level.mean === null
          ? null
          : [
              Plot.ruleX([level.mean], { y1: base, y2: base + BAR + 0.06, strokeWidth: 1.5 }),
              createLabelMark(
                canvas,
                `${name} ${formatFixed(level.mean)}`,
                level.mean,
                base + BAR + 0.17,
                range,
              ),
            ],
      ];
      return {
        ...PANEL,
        marginLeft: PANEL.marginRight,
        x: {
          ...createBottomAxis(`Total score (${desirable} is more desirable)`, width),
          domain: [range[0] - step / 2, range[1] + step / 2],
        },
        y: { domain: [floor, 2 * STRIP], axis: null },
        marks: [
          createBandMarks(canvas, comparison, step),
          createStripMarks('Naive', naive, STRIP, colors.first),
          createStripMarks('Informed', informed, 0, colors.second),
          createNormMarks(canvas, comparison),
        ],
      };
    },
  };
}

type Share = Level['distribution'][number] & { share: number };

function computeShares({ distribution, n }: Level): Share[] {
  return distribution.map((entry) => ({ ...entry, share: entry.count / n }));
}

/** The width of a bar: 1, unless options have fractional scores. */
function getMinStep({ naive, informed }: Comparison): number {
  const gaps = [naive, informed].flatMap(({ distribution }) =>
    distribution.slice(1).map(({ total }, index) => total - distribution[index]!.total),
  );
  return Math.max(0.05, Math.min(1, ...gaps));
}

function describeTotals(name: string, { n, mean, band, distribution }: Level): string {
  if (n === 0) return `${name} has no complete trials.`;
  const span = `from ${distribution[0]!.total} to ${distribution.at(-1)!.total}`;
  return `${name} totals run ${span}, with a mean of ${formatFixed(mean)}${band ? ` (${band})` : ''}.`;
}

/** Centred on x, but kept inside the chart. */
function createLabelMark(
  { Plot, width, colors }: Canvas,
  text: string,
  x: number,
  y: number,
  [low, high]: Comparison['range'],
): Markish {
  const half = (estimateTextWidth(text) / 2 / width) * (high - low);
  return Plot.text([text], {
    x: Math.min(Math.max(x, low + half), high - half),
    y,
    fill: colors.text,
  });
}

function createBandMarks(
  { Plot, width, colors }: Canvas,
  { bands, range: [low, high] }: Comparison,
  step: number,
): Markish[] {
  return bands.map(({ from, to, label }, index) => {
    const bandWidth = ((to - from + step) / (high - low + step)) * (width - 2 * PANEL.marginRight);
    return [
      Plot.rect([0], {
        x1: from - step / 2,
        x2: to + step / 2,
        fill: colors.muted,
        fillOpacity: index % 2 ? 0.13 : 0.04,
        title: () => `${label}: ${from} to ${to}`,
      }),
      Plot.text([label], {
        x: (from + to) / 2,
        frameAnchor: 'top',
        lineAnchor: 'bottom',
        dy: -4,
        fontSize: 10,
        fill: colors.muted,
        lineWidth: bandWidth / 10,
        // Two words may take two lines; more would not fit above the frame.
        textOverflow: /^\S+ \S+$/.test(label) ? undefined : 'ellipsis',
      }),
    ];
  });
}

function createNormMarks(canvas: Canvas, { norm, range }: Comparison): Markish[] {
  if (!norm) return [];
  const { Plot, colors } = canvas;
  const y = -NORM_STRIP * 0.72;
  const spread = norm.sd ?? 0;
  return [
    Plot.ruleY([y], {
      x1: Math.max(range[0], norm.mean - spread),
      x2: Math.min(range[1], norm.mean + spread),
      strokeWidth: 1.5,
    }),
    Plot.dot([norm.mean], { x: norm.mean, y, symbol: 'diamond2', r: 3.5, fill: colors.text }),
    createLabelMark(
      canvas,
      `People ${formatFixed(norm.mean)}${spread ? ' ± 1 SD' : ''}`,
      norm.mean,
      y + 0.17,
      range,
    ),
  ];
}
