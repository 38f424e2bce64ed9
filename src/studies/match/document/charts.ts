import {
  getPointOptions,
  truncateToWidth,
  type Chart,
  type LegendEntry,
} from '../../../report/charts/chart.ts';
import { createDumbbellChart } from '../../../report/charts/dumbbells.ts';
import { createForestChart } from '../../../report/charts/forest.ts';
import { createBottomAxis, PANEL } from '../../../report/charts/histogram.ts';
import { formatFixed, formatPercent } from '../../../report/format.ts';
import { toPrintableLine } from '../../../report/printable.ts';
import type {
  Check,
  CheckStatus,
  ColumnMatch,
  DistributionBin,
  MatchFindings,
  SubgroupFigure,
  SubgroupMatch,
} from '../analysis/findings.ts';
import { getDisplayScale } from '../verdict.ts';

const STATUS_STYLES: Record<CheckStatus, LegendEntry> = {
  equivalent: { label: 'Equivalent', color: 'first' },
  different: { label: 'Different', color: 'second', symbol: 'diamond2' },
  inconclusive: { label: 'Too imprecise to tell', color: 'muted', hollow: true },
};
const SERIES_STYLES = [
  { color: 'second', symbol: 'diamond2' },
  { color: 'first', symbol: 'circle' },
] as const;

/** People's distribution of an ordered column as bars, under a line for each of one or two `series`. */
export function createOverlayChart(series: { label: string; column: ColumnMatch }[]): Chart {
  const { name, distribution } = series[0]!.column;
  const steps = distribution.slice(1).map(({ from }, index) => from! - distribution[index]!.from!);
  const step = steps.length > 0 ? Math.min(...steps) : 1;
  const getCenter = ({ from, to }: DistributionBin): number => (from! + to!) / 2;
  const getPeak = (bins: DistributionBin[], side: 'synthetic' | 'reference'): string => {
    const peak = bins.reduce((best, bin) => (bin[side] > best[side] ? bin : best));
    return `most often ${peak.label} (${formatPercent(peak[side])})`;
  };
  const isBinned = distribution[0]!.from !== distribution[0]!.to;
  return {
    title: 'Distributions',
    subject: name,
    caption: `The share at each value of ${name}.${isBinned ? ' The outer bins include all values beyond them.' : ''}`,
    description: [
      `People: ${getPeak(distribution, 'reference')}.`,
      ...series.map(
        ({ label, column }) => `${label}: ${getPeak(column.distribution, 'synthetic')}.`,
      ),
    ].join(' '),
    legend: [
      { label: 'People', color: 'muted', symbol: 'square' },
      ...series.map(({ label }, index) => ({ label, ...SERIES_STYLES[index]! })),
    ],
    plot: ({ Plot, width, colors }) => ({
      ...PANEL,
      x: {
        ...createBottomAxis(toPrintableLine(name), width),
        ...(!isBinned &&
          distribution.length <= 8 && { ticks: distribution.map(getCenter), tickFormat: String }),
        inset: 4,
      },
      y: { label: null, grid: true, ticks: 4, tickFormat: '%', nice: true },
      marks: [
        Plot.rect(distribution, {
          x1: (bin: DistributionBin) => getCenter(bin) - 0.45 * step,
          x2: (bin: DistributionBin) => getCenter(bin) + 0.45 * step,
          y1: 0,
          y2: 'reference',
          fill: colors.muted,
          fillOpacity: 0.55,
        }),
        series.map(({ column }, index) => {
          const { color, symbol } = SERIES_STYLES[index]!;
          const position = { x: getCenter, y: 'synthetic' };
          return [
            Plot.line(column.distribution, {
              ...position,
              stroke: colors[color],
              strokeWidth: 1.5,
            }),
            Plot.dot(column.distribution, { ...position, fill: colors[color], symbol, r: 3 }),
          ];
        }),
      ],
    }),
  };
}

export function createDistributionChart(column: ColumnMatch): Chart | undefined {
  if (column.kind === 'ordered') return createOverlayChart([{ label: 'Synthetic', column }]);
  return createDumbbellChart({
    title: 'Distributions',
    subject: column.name,
    caption: `The share of each category of ${column.name}.`,
    axis: 'Share (%)',
    ends: ['People', 'Synthetic'],
    axisValues: [0],
    rows: column.distribution.map(({ label, synthetic, reference }) => ({
      label,
      from: 100 * reference,
      to: 100 * synthetic,
    })),
  });
}

export function createMeansChart({ columns, margins }: MatchFindings): Chart | undefined {
  return createForestChart({
    title: 'Differences in means',
    caption: `Synthetic minus people, with 95% intervals. An interval within ±${margins.means} is equivalent.`,
    axis: "Difference, in people's SDs",
    rows: columns
      .filter(({ reference }) => reference.sd)
      .map(({ name, reference: { sd }, checks: [mean] }) => ({
        label: name,
        value: mean!.value && mean!.value / sd!,
        interval: mean!.ci && [mean!.ci[0] / sd!, mean!.ci[1] / sd!],
        style: STATUS_STYLES[mean!.status],
      })),
  });
}

export function createSubgroupChart(
  { by, groups }: SubgroupMatch,
  figure: SubgroupFigure,
): Chart | undefined {
  const rows = figure.groups.flatMap((check, index) => {
    if (!check) return [];
    const { factor } = getDisplayScale(check);
    return {
      label: groups[index]!.label,
      from: factor * check.reference,
      to: check.synthetic && factor * check.synthetic,
    };
  });
  return createDumbbellChart({
    title: `By ${by}`,
    subject: figure.name,
    caption: `For each group, ${figure.name}.`,
    axis: figure.groups.find(Boolean)?.figure === 'share' ? 'Share (%)' : 'Mean',
    ends: ['People', 'Synthetic'],
    axisValues: [],
    rows,
  });
}

export function createCorrelationChart({ structure }: MatchFindings): Chart | undefined {
  const points = structure.correlations.filter(({ synthetic }) => synthetic !== null);
  if (points.length < 3) return undefined;
  const values = points.flatMap(({ synthetic, reference }) => [synthetic!, reference]);
  const domain = [
    values.reduce((a, b) => Math.min(a, b), 0) - 0.05,
    values.reduce((a, b) => Math.max(a, b), 0) + 0.05,
  ];
  const furthest = points.reduce((best, point) =>
    Math.abs(point.value!) > Math.abs(best.value!) ? point : best,
  );
  const statuses = [...new Set(points.map(({ status }) => status))].sort();
  return {
    title: 'Correlations',
    caption: 'Each point is a pair of columns. On the diagonal, the two tables agree.',
    description: `Furthest off is ${furthest.label}: ${formatFixed(furthest.synthetic)} against ${formatFixed(furthest.reference)}.`,
    legend: statuses.map((status) => STATUS_STYLES[status]),
    plot: ({ Plot, width, colors }) => ({
      ...PANEL,
      height: 340,
      marginLeft: 60,
      x: { ...createBottomAxis("People's correlation", width), domain },
      y: {
        label: 'Synthetic correlation',
        labelAnchor: 'center',
        labelArrow: 'none',
        grid: true,
        ticks: 5,
        domain,
      },
      marks: [
        Plot.line(domain, {
          x: (value: number) => value,
          y: (value: number) => value,
          stroke: colors.muted,
        }),
        statuses.map((status) =>
          Plot.dot(
            points.filter((point: Check) => point.status === status),
            { x: 'reference', y: 'synthetic', ...getPointOptions(STATUS_STYLES[status], colors) },
          ),
        ),
        Plot.text([furthest], {
          ...truncateToWidth(width / 2),
          x: 'reference',
          y: 'synthetic',
          dy: -12,
          textAnchor: furthest.reference > (domain[0]! + domain[1]!) / 2 ? 'end' : 'start',
          text: () => toPrintableLine(furthest.columns.join(', ')),
        }),
      ],
    }),
  };
}
