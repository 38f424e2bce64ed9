import {
  addHeading,
  createChartBlock,
  createNumericColumn,
  createTableBlock,
} from '../../../report/blocks.ts';
import { getPointOptions, type Chart } from '../../../report/charts/chart.ts';
import { createDumbbellChart } from '../../../report/charts/dumbbells.ts';
import { describeRows, plotRows } from '../../../report/charts/rows.ts';
import type { Block } from '../../../report/document.ts';
import { formatCount, formatFixed } from '../../../report/format.ts';
import {
  METRIC_NAMES,
  METRICS,
  MIN_GROUP_SIZE,
  TESTED_METRICS,
  type ModelResult,
  type PersonaGroup,
  type Robustness,
} from '../analysis/report.ts';
import { DIGITS } from './format.ts';
import { createMetricCells } from './gains.ts';

const MAX_CHARTED_GROUPS = 40;

export function createGroupBlocks({ groups, topline }: ModelResult, subject: string): Block[] {
  const getLevel = ({ level }: PersonaGroup): string => level || '(empty)';
  const formatShares = (values: number[]): string =>
    values.map((share) => formatFixed(share * 100, 0)).join(' / ');
  const distances = createDumbbellChart({
    title: "Distance from people's answers",
    subject,
    caption:
      "The share of the model's answers that would have to change to match the group's. Small groups differ more by chance alone.",
    axis: 'Total variation distance',
    ends: ['Without persona', 'With persona'],
    axisValues: [0],
    rows: groups.slice(0, MAX_CHARTED_GROUPS).map((group) => ({
      group: group.variable,
      label: getLevel(group),
      from: group.without.distance,
      to: group.with.distance,
    })),
  });
  return [
    ...createChartBlock(distances),
    ...createTableBlock({
      title: 'Answers by persona group',
      columns: [
        'Group',
        'Ratings',
        'People, %',
        createNumericColumn('Without, %', '(distance)'),
        createNumericColumn('With, %', '(distance)'),
      ],
      rows: groups.map((group) => ({
        group: group.variable,
        cells: [
          getLevel(group),
          formatCount(group.n),
          formatShares(group.people),
          ...[group.without, group.with].map((arm) => ({
            text: formatShares(arm.shares),
            detail: `(${formatFixed(arm.distance)})`,
          })),
        ],
      })),
      footnote: `Shares of ${topline!.options.join(' / ')}. Groups with fewer than ${MIN_GROUP_SIZE} ratings are not shown.`,
    }),
  ];
}

export function createRobustnessBlocks(
  { reorderings, paraphrases }: ModelResult,
  subject: string,
): Block[] {
  return Object.entries({ Reorderings: reorderings, Paraphrases: paraphrases }).flatMap(
    ([title, robustness]) =>
      robustness
        ? addHeading(title, [
            ...createChartBlock(createSpreadChart(title, robustness, subject)),
            ...createSpreadTable(title, robustness),
          ])
        : [],
  );
}

function createSpreadTable(title: string, { wordings, spread }: Robustness): Block[] {
  return createTableBlock({
    title: `Metrics across ${title.toLowerCase()}`,
    columns: ['Wording', ...Object.values(METRIC_NAMES)],
    rows: [
      ...wordings.map(({ name, metrics }) => ({
        cells: [name, ...createMetricCells(metrics)],
      })),
      {
        cells: [
          'SD across them',
          ...METRICS.map((metric) => formatFixed(spread[metric]?.sd ?? null, DIGITS)),
        ],
      },
    ],
    footnote: 'All with the persona. A gain smaller than this spread may be due to the wording.',
  });
}

function createSpreadChart(
  title: string,
  { wordings, spread }: Robustness,
  subject: string,
): Chart | undefined {
  const rows = TESTED_METRICS.flatMap((metric) => {
    const range = spread[metric];
    if (!range) return [];
    const text = `${formatFixed(range.min, DIGITS)} to ${formatFixed(range.max, DIGITS)}`;
    return [
      { label: METRIC_NAMES[metric], text, values: wordings.map(({ metrics }) => metrics[metric]) },
    ];
  });
  if (rows.length === 0) return undefined;
  const own = { label: wordings[0]!.name, color: 'second', symbol: 'diamond2' } as const;
  const other = { label: title, color: 'first', hollow: true } as const;
  return {
    title: `Spread across ${title.toLowerCase()}`,
    subject,
    caption: 'Each point is one wording of the persona.',
    description: describeRows(rows),
    legend: [own, other],
    plot: (canvas) =>
      plotRows(canvas, {
        rows,
        axis: 'Value of the metric',
        values: rows.flatMap(({ values }) => values.filter((value) => value !== null)),
        marks: (positioned) => {
          const points = positioned.flatMap(({ values, y }) =>
            values.map((x, index) => ({ x, y, style: index === 0 ? own : other })),
          );
          return [other, own].map((style) =>
            canvas.Plot.dot(
              points.filter((point) => point.style === style),
              { x: 'x', y: 'y', ...getPointOptions(style, canvas.colors) },
            ),
          );
        },
      }),
  };
}
