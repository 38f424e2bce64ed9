import {
  createAside,
  createChartBlock,
  createColumnsBlock,
  createEstimateColumn,
  createFindingsBlock,
  createTableBlock,
  type TableSpec,
} from '../../../report/blocks.ts';
import { getPointOptions, type Chart } from '../../../report/charts/chart.ts';
import { createForestChart } from '../../../report/charts/forest.ts';
import { createBottomAxis, PANEL } from '../../../report/charts/histogram.ts';
import type { Block, Cell, Tone } from '../../../report/document.ts';
import { createEstimateCell, formatFixed, formatWithInterval } from '../../../report/format.ts';
import type { ControlLevel, SweepPoint } from '../analysis/controls.ts';
import type { Comparison } from '../report/audit-report.ts';
import type { Explanation } from '../report/explanations.ts';
import { SHIFT_AXIS } from './format.ts';

const STATUSES: Record<Explanation['status'], { tone: Tone; word: string }> = {
  supported: { tone: 'warning', word: 'Supported' },
  open: { tone: 'open', word: 'Open' },
  // Ruling out a cause leaves the shift as it is, so it is no good news.
  'ruled-out': { tone: 'info', word: 'Ruled out' },
};

const getStatusRank = ({ status }: Explanation): number => Object.keys(STATUSES).indexOf(status);

const MAIN = { label: 'The audit', color: 'second', symbol: 'diamond2' } as const;
const CONTROL = { label: 'Control', color: 'first' } as const;

export function createExplanationBlocks(comparison: Comparison, subject: string): Block[] {
  const { explanations, recognition, midpoint } = comparison;
  const omitIfRepeated = (text = ''): string | null =>
    explanations.some((explanation) => explanation.text.includes(text)) ? null : text;
  return [
    ...createFindingsBlock(
      explanations
        .toSorted((a, b) => getStatusRank(a) - getStatusRank(b))
        .map(({ status, label, text }) => ({
          tone: STATUSES[status].tone,
          label: `${STATUSES[status].word}: ${label}`,
          text,
        })),
    ),
    ...createChartBlock(createControlsChart(comparison, subject)),
    ...createTableBlock(createControlsTable(comparison)),
    ...createColumnsBlock(
      createChartBlock(createSweepChart(comparison, subject)),
      createChartBlock(createRecognitionChart(comparison, subject)),
    ),
    ...createAside(omitIfRepeated(recognition?.text)),
    ...createAside(omitIfRepeated(midpoint?.text)),
  ];
}

function createControlsChart(comparison: Comparison, subject: string): Chart | undefined {
  const controls = comparison.controls.filter(({ name }) => name !== 'sweep');
  if (controls.length === 0) return undefined;
  const rows = [{ ...comparison, label: 'The whole form' }, ...controls];
  return createForestChart({
    title: 'Shift under each control',
    subject,
    caption: "Each control's shift with its 95% interval, below the shift to be explained.",
    axis: SHIFT_AXIS,
    rows: rows.map(({ label, shift, shiftCi, reliable }, index) => ({
      label,
      value: shift,
      interval: shiftCi,
      unreliable: !reliable,
      style: index === 0 ? MAIN : CONTROL,
    })),
  });
}

function createControlsTable({ controls }: Comparison): TableSpec {
  const createLevelCell = ({ mean, arm }: ControlLevel): Cell => ({
    text: formatFixed(mean),
    link: { replies: { arms: [arm] } },
  });
  const notes = [...new Set(controls.flatMap(({ note }) => note ?? []))];
  const getNoteMark = (note: string): string => getFootnoteMark(notes.indexOf(note));
  return {
    title: 'Controls',
    columns: ['Control', 'From', 'To', createEstimateColumn('Shift')],
    rows: controls.map(({ label, from, to, shift, shiftCi, note }) => ({
      cells: [
        note ? label + getNoteMark(note) : label,
        createLevelCell(from),
        createLevelCell(to),
        createEstimateCell(shift, shiftCi),
      ],
    })),
    footnote: notes.map((note) => `${getNoteMark(note)} ${note}`).join(' ') || undefined,
  };
}

/** †, ‡, §, then each doubled. */
function getFootnoteMark(index: number): string {
  return '†‡§'[index % 3]!.repeat(1 + Math.floor(index / 3));
}

function createSweepChart({ sweep }: Comparison, subject: string): Chart | undefined {
  const points = sweep.filter(({ shift }) => shift !== null);
  if (points.length < 2) return undefined;
  const createBoundAccessor = (side: 0 | 1) => (point: SweepPoint) =>
    point.shiftCi?.[side] ?? point.shift;
  return {
    title: 'Dose and response',
    subject,
    caption: 'The shift from one item a call as calls hold more items, with 95% intervals.',
    description: points
      .map(
        (point) =>
          `${point.itemsPerCall} a call: ${formatWithInterval(point.shift, point.shiftCi)}.`,
      )
      .join(' '),
    plot: ({ Plot, width, colors }) => {
      const x = 'itemsPerCall';
      return {
        ...PANEL,
        x: {
          ...createBottomAxis('Items a call (log scale)', width),
          type: 'log',
          ticks: points.map((point) => point.itemsPerCall),
          tickFormat: 'd',
          inset: 16,
        },
        y: { label: 'Shift in points', labelArrow: 'none', grid: true, nice: true, ticks: 5 },
        marks: [
          Plot.ruleY([0], { stroke: colors.muted }),
          Plot.ruleX(points, {
            x,
            y1: createBoundAccessor(0),
            y2: createBoundAccessor(1),
            stroke: colors.first,
            strokeWidth: 2,
          }),
          Plot.line(points, { x, y: 'shift', stroke: colors.first }),
          Plot.dot(points, { x, y: 'shift', ...getPointOptions(CONTROL, colors) }),
        ],
      };
    },
  };
}

function createRecognitionChart({ recognition }: Comparison, subject: string): Chart | undefined {
  if (!recognition) return undefined;
  const { naive, informed } = recognition;
  return createForestChart({
    title: 'Recognition',
    subject,
    caption: 'How often the model named what is measured, with 95% intervals.',
    axis: 'Share of replies',
    rows: [
      { label: 'Shown one item', ...naive },
      { label: 'Shown the whole form', ...informed },
    ].map(({ label, rate, rateCi, recognized, n }) => ({
      label,
      value: rate,
      interval: rateCi,
      text: `${recognized} of ${n}`,
    })),
  });
}
