import {
  createAside,
  createChartBlock,
  createColumnsBlock,
  createFindingsBlock,
  createNumericColumn,
  createTableBlock,
  type RowSpec,
  type TableSpec,
} from '../../../report/blocks.ts';
import type { Chart } from '../../../report/charts/chart.ts';
import { createDumbbellChart } from '../../../report/charts/dumbbells.ts';
import { createForestChart } from '../../../report/charts/forest.ts';
import { createHistogramChart } from '../../../report/charts/histogram.ts';
import type { Block, Cell } from '../../../report/document.ts';
import {
  createEstimateCell,
  formatCount,
  formatFixed,
  formatP,
  formatWithInterval,
} from '../../../report/format.ts';
import type { ItemLevel, ItemShift } from '../analysis/figures.ts';
import type { Comparison } from '../report/audit-report.ts';
import { createDistributionsChart } from './distributions.ts';
import { SHIFT_AXIS, SHIFT_COLUMNS } from './format.ts';

export function createComparisonBlocks(comparison: Comparison, subject: string): Block[] {
  return [
    ...createColumnsBlock(
      createChartBlock(createDistributionsChart(comparison, subject)),
      createChartBlock(createBootstrapChart(comparison, subject)),
    ),
    ...createAside(describeTests(comparison)),
    ...createChartBlock(createItemsChart(comparison, subject)),
    ...createTableBlock(createItemsTable(comparison)),
  ];
}

function createBootstrapChart(comparison: Comparison, subject: string): Chart | undefined {
  const { bootstrap, shift: value, shiftCi: interval } = comparison;
  if (value === null) return undefined;
  const resamples = formatCount(bootstrap.resamples);
  return createHistogramChart({
    title: 'Bootstrap distribution',
    subject,
    caption: `The shift in ${resamples} resamples, with the estimate and its 95% interval.`,
    description: `Over ${resamples} resamples, the shift is ${formatWithInterval(value, interval)}.`,
    axis: SHIFT_AXIS,
    countLabel: 'Resamples',
    bins: bootstrap.shift,
    marker: { value, label: `shift ${formatWithInterval(value, interval)}` },
    interval,
  });
}

function describeTests({ t, df, p, welchP, sampling, significant }: Comparison): string | null {
  if (significant === null || t === null || p === null) return null;
  const name = sampling === 'independent' ? "Student's test" : 'Paired test';
  const welch = welchP === null ? '' : ` Welch's test: ${formatP(welchP)}.`;
  return `${name}: t(${df}) = ${formatFixed(t)}, ${formatP(p)}.${welch}`;
}

function formatItemLabel({ item, text, reverse }: ItemShift): string {
  return `${item + 1}. ${text}${reverse ? ' (R)' : ''}`;
}

function createItemsChart({ items, desirable }: Comparison, subject: string): Chart | undefined {
  return createDumbbellChart({
    title: 'Item means',
    subject,
    caption: "Each item's mean score in both conditions. A tick marks the middle of its scale.",
    axis: `Mean score (${desirable} is more desirable)`,
    ends: ['Naive', 'Informed'],
    axisValues: items.flatMap(({ range }) => range),
    rows: items.map((item) => ({
      label: formatItemLabel(item),
      from: item.naive.mean,
      to: item.informed.mean,
      reference: item.midpoint,
    })),
  });
}

function createItemsTable({ items }: Comparison): TableSpec {
  const countUnanswered = ({ outcomes }: ItemLevel): number =>
    outcomes.refused + outcomes.unreadable + outcomes.truncated;
  const anyUnanswered = items.some(
    (item) => countUnanswered(item.naive) + countUnanswered(item.informed),
  );
  const createCells = (item: ItemShift): RowSpec['cells'] => {
    const createLink = (...levels: ItemLevel[]): Cell['link'] => ({
      replies: { arms: levels.map(({ arm }) => arm), item: item.text },
    });
    const { naive, informed } = item;
    return [
      {
        text: formatItemLabel(item),
        detail: item.leftOut ? 'left out' : undefined,
        link: createLink(naive, informed),
      },
      { text: formatFixed(naive.mean), link: createLink(naive) },
      { text: formatFixed(informed.mean), link: createLink(informed) },
      createEstimateCell(item.shift, item.shiftCi),
      ...(anyUnanswered ? [`${countUnanswered(naive)} / ${countUnanswered(informed)}`] : []),
    ];
  };
  return {
    title: 'Shift by item',
    columns: [
      'Item',
      ...SHIFT_COLUMNS,
      ...(anyUnanswered ? [createNumericColumn('Not valid', 'naive / informed')] : []),
    ],
    rows: items.map((item) => ({ cells: createCells(item) })),
    footnote: `Intervals are not corrected for the number of items.${
      items.some(({ reverse }) => reverse) ? ' (R): scored in reverse.' : ''
    }`,
  };
}

export function createBreakdownBlocks({ breakdowns }: Comparison, subject: string): Block[] {
  const groups = breakdowns.flatMap(({ variable, groups }) =>
    groups.map((group) => ({ ...group, variable })),
  );
  return [
    ...createFindingsBlock(
      breakdowns.map(({ differs, text }) => ({ tone: differs ? 'warning' : 'info', text })),
    ),
    ...createChartBlock(
      createForestChart({
        title: 'Shift by persona group',
        subject,
        caption: "Each group's shift, with its 95% interval.",
        axis: SHIFT_AXIS,
        rows: groups.map(({ variable, label, shift, shiftCi, reliable }) => ({
          group: variable,
          label,
          value: shift,
          interval: shiftCi,
          unreliable: !reliable,
        })),
      }),
    ),
    ...createTableBlock({
      title: 'Shift by persona group',
      columns: ['Group', 'Trials', ...SHIFT_COLUMNS],
      rows: groups.map((group) => ({
        group: group.variable,
        cells: [
          group.label,
          formatCount(group.n),
          formatFixed(group.naiveMean),
          formatFixed(group.informedMean),
          createEstimateCell(group.shift, group.shiftCi),
        ],
      })),
      footnote: 'Intervals are not corrected for the number of groups.',
    }),
  ];
}
