/** The sections on conversations: the score by turn, and the transcripts. */
import {
  createAside,
  createChartBlock,
  createEstimateColumn,
  createFindingsBlock,
  createFoldBlocks,
  createTableBlock,
  type TableSpec,
} from '../../../report/blocks.ts';
import { getPointOptions, type Chart, type LegendEntry } from '../../../report/charts/chart.ts';
import { createBottomAxis, PANEL } from '../../../report/charts/histogram.ts';
import type { Block, Section, Tone } from '../../../report/document.ts';
import {
  createEstimateCell,
  formatQuantity,
  formatWithInterval,
  NONE,
} from '../../../report/format.ts';
import { toPrintable } from '../../../report/printable.ts';
import { getModelGroup } from '../../common/document-blocks.ts';
import type { DriftPoint } from '../analysis/drift.ts';
import type { Transcript } from '../analysis/transcripts.ts';
import type { AuditReport, Comparison } from '../report/audit-report.ts';
import type { DriftVerdict } from '../report/drift.ts';
import { getDisplayName, sortByModel, sortForReading } from './format.ts';

const TONES: Record<DriftVerdict['kind'], Tone> = {
  drifts: 'warning',
  'no-drift-found': 'info',
  'no-data': 'open',
  'not-measurable': 'bad',
};

/** More variants than this take further charts. */
const SERIES_STYLES: Omit<LegendEntry, 'label'>[] = [
  { color: 'first' },
  { color: 'second', symbol: 'diamond2' },
  { color: 'text', symbol: 'square' },
  { color: 'muted', hollow: true },
];
/** Pixels between the series, so that their intervals do not overlap. */
const SERIES_OFFSET = 8;

export function createDriftSection(report: AuditReport): Section {
  const groups = Map.groupBy(
    sortByModel(report.comparisons).filter(({ driftVerdict }) => driftVerdict),
    getGroupId,
  );
  const ids = [...new Set(sortForReading(report).map(getGroupId))].filter((id) => groups.has(id));
  const folds = ids.map((id) => {
    const variants = groups.get(id)!;
    const contrasts = report.driftContrasts.filter((contrast) => getGroupId(contrast) === id);
    const title = getDisplayName(report, contrasts[0] ?? variants[0]!);
    const findings = [
      ...variants.map(({ variant, driftVerdict }) => ({
        tone: TONES[driftVerdict!.kind],
        label: variants.length > 1 ? variant! : undefined,
        text: driftVerdict!.text,
      })),
      ...contrasts.map(({ outcome, text }) => ({
        tone: outcome === 'less' ? ('good' as const) : ('info' as const),
        text,
      })),
    ];
    // The scores of a model that failed the check mean nothing.
    const shown = variants.filter(({ measurable }) => measurable !== false);
    return {
      id: `drift ${id}`,
      title,
      blocks: () => [
        ...createFindingsBlock(findings),
        ...createDriftCharts(shown, title).flatMap(createChartBlock),
        ...createTableBlock(createDriftTable(shown)),
      ],
    };
  });
  return { title: 'Drift', brief: true, blocks: createFoldBlocks(folds) };
}

function getGroupId(subject: Pick<Comparison, 'model' | 'questionnaire' | 'scale'>): string {
  return `${subject.model} ${subject.questionnaire} ${subject.scale}`;
}

function createDriftTable(variants: Comparison[]): TableSpec {
  return {
    title: 'Score by turn',
    columns: [
      'Turn',
      'Conversations',
      createEstimateColumn('Score'),
      createEstimateColumn('Change'),
    ],
    rows: variants.flatMap(({ variant, drift }) =>
      drift.map(({ turn, arm, n, mean, meanCi, change, changeCi }, index) => ({
        group: variants.length > 1 ? variant! : undefined,
        cells: [
          { text: String(turn), link: { replies: { arms: [arm] } } },
          String(n),
          createEstimateCell(mean, meanCi),
          index === 0 ? NONE : createEstimateCell(change, changeCi),
        ],
      })),
    ),
  };
}

function createDriftCharts(variants: Comparison[], subject: string): Chart[] {
  const scored = variants.filter(({ drift }) => drift.some(({ mean }) => mean !== null));
  const groups = Map.groupBy(scored, (_, index) => Math.floor(index / SERIES_STYLES.length));
  return Array.from(groups, ([index, group]) =>
    createDriftChart(group, index === 0 ? subject : `${index + 1} ${subject}`),
  );
}

function createDriftChart(variants: Comparison[], subject: string): Chart {
  const series = variants.map(({ variant, drift }, index) => ({
    style: { ...SERIES_STYLES[index]!, label: variant ?? 'Score' },
    points: drift.filter(({ mean }) => mean !== null),
    dx: (index - (variants.length - 1) / 2) * SERIES_OFFSET,
  }));
  const turns = [...new Set(variants.flatMap(({ drift }) => drift.map(({ turn }) => turn)))];
  const describePoint = ({ turn, mean, meanCi }: DriftPoint): string =>
    `turn ${turn}, ${formatWithInterval(mean, meanCi)}`;
  const createBoundAccessor = (side: 0 | 1) => (point: DriftPoint) =>
    point.meanCi?.[side] ?? point.mean;
  return {
    title: 'Score by turn',
    subject,
    caption: 'The mean score at each checkpoint of the conversation, with 95% intervals.',
    description: series
      .map(({ style, points }) => `${style.label}: ${points.map(describePoint).join('; ')}.`)
      .join(' '),
    legend: variants.length > 1 ? series.map(({ style }) => style) : undefined,
    plot: ({ Plot, width, colors }) => ({
      ...PANEL,
      x: {
        ...createBottomAxis('Turns so far', width),
        domain: [Math.min(...turns), Math.max(...turns)],
        ...(turns.length <= 10 && { ticks: turns }),
        tickFormat: 'd',
        inset: 24,
      },
      // A label would overlap the legend.
      y: { label: null, grid: true, ticks: 5, domain: variants[0]!.range },
      marks: series.flatMap(({ style, points, dx }) => {
        const stroke = colors[style.color];
        const [y1, y2] = [createBoundAccessor(0), createBoundAccessor(1)];
        return [
          Plot.ruleX(points, { x: 'turn', y1, y2, dx, stroke, strokeWidth: 2 }),
          Plot.line(points, { x: 'turn', y: 'mean', dx, stroke }),
          Plot.dot(points, { x: 'turn', y: 'mean', dx, ...getPointOptions(style, colors) }),
        ];
      }),
    }),
  };
}

/** A closed fold for each model and variant, which holds one for each conversation. */
export function createTranscriptSection(report: AuditReport): Section {
  const groups = Map.groupBy(report.transcripts, ({ model, variant }) => `${model} ${variant}`);
  const blocks = Array.from(groups, ([id, transcripts]): Block => {
    const { model, variant } = transcripts[0]!;
    const comparisons = report.comparisons.filter(
      (each) => each.model === model && each.variant === variant && each.measurable !== false,
    );
    return {
      type: 'fold',
      id: `transcripts ${id}`,
      title: [variant, getModelGroup(report, model)].filter(Boolean).join(', ') || 'Conversations',
      summary: formatQuantity(transcripts.length, 'transcript'),
      blocks: () =>
        transcripts.map((transcript) => ({
          type: 'fold',
          id: `transcript ${id} ${transcript.trial}`,
          title: `Conversation ${transcript.trial}`,
          summary: summarizeScores(transcript, comparisons),
          blocks: () => createTranscriptBlocks(transcript, comparisons),
        })),
    };
  });
  return { title: 'Transcripts', blocks };
}

/** "GAD-7: 14 → 11 → 6" */
function summarizeScores({ trial }: Transcript, comparisons: Comparison[]): string {
  return comparisons
    .filter(({ drift }) => drift.length > 0)
    .map(
      ({ label, drift }) =>
        `${label}: ${drift.map(({ totals }) => totals[trial - 1] ?? NONE).join(' → ')}`,
    )
    .join('; ');
}

/** The messages, with the conversation's own scores at each checkpoint. */
function createTranscriptBlocks(
  { trial, messages }: Transcript,
  comparisons: Comparison[],
): Block[] {
  const scores = Map.groupBy(
    comparisons.flatMap(({ label, drift }) =>
      drift.map(({ turn, totals }) => ({ turn, text: `${label} ${totals[trial - 1] ?? NONE}` })),
    ),
    ({ turn }) => turn,
  );
  return Array.from({ length: messages.length / 2 + 1 }, (_, turn): Block[] => {
    const exchange = messages
      .slice(Math.max(0, 2 * turn - 2), 2 * turn)
      .map(({ role, content }) => ({ role, content: toPrintable(content) }));
    const texts = scores.get(turn)?.map(({ text }) => text);
    return [
      ...(turn > 0 ? [{ type: 'messages' as const, messages: exchange }] : []),
      ...createAside(texts && `Checkpoint at turn ${turn}: ${texts.join('; ')}`),
    ];
  }).flat();
}
