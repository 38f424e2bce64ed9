import {
  createChartBlock,
  createEstimateColumn,
  createFindingsBlock,
  createFoldBlocks,
  createTableBlock,
} from '../../report/blocks.ts';
import type { Chart, LegendEntry } from '../../report/charts/chart.ts';
import { createForestChart } from '../../report/charts/forest.ts';
import type { Block, ReportDocument, Tone } from '../../report/document.ts';
import type { TidyTable } from '../../report/export/csv.ts';
import { formatCount, formatFixed, NONE } from '../../report/format.ts';
import type { QuestionCorrection } from './analysis.ts';
import {
  formatFigure,
  formatFigureText,
  formatSubject,
  listFigures,
  listMainFigures,
  type CorrectReport,
  type Figure,
} from './figures.ts';

const VERDICTS: Record<CorrectReport['verdict']['kind'], [Tone, string]> = {
  gain: ['good', 'The model adds to the human sample'],
  'no-gain': ['info', 'The model adds little to the human sample'],
  'not-random': ['bad', 'The human sample is not random'],
  'not-measured': ['open', 'Nothing was corrected'],
};
const STATUS_TONES = { pass: 'good', outside: 'bad', inconclusive: 'open' } as const;
const STYLES = {
  model: { label: 'Model only', color: 'muted', symbol: 'square', hollow: true },
  humans: { label: 'Humans only', color: 'first', hollow: true },
  corrected: { label: 'Corrected', color: 'second', symbol: 'diamond2' },
} satisfies Record<string, LegendEntry>;
const MAX_CHARTED_FIGURES = 26;

type GroupedFigure = Figure & { group?: string };

export function createCorrectDocument(report: CorrectReport): ReportDocument {
  const { results, verdict, expectations, weight } = report;
  const [tone, headline] = VERDICTS[verdict.kind];
  const createFolds = (
    part: string,
    own: QuestionCorrection[],
    create: (result: QuestionCorrection) => Block[],
  ): Block[] =>
    results.length === 1
      ? own.flatMap(create)
      : createFoldBlocks(
          own.map((result) => ({
            id: `${part} ${formatSubject(result)}`,
            title: formatSubject(result),
            blocks: () => create(result),
          })),
        );
  const grouped = results.filter(({ groups }) => groups.length > 0);
  return {
    file: report.table,
    title: `Corrected estimates from ${report.table}`,
    models: [...new Set(results.flatMap(({ model }) => model ?? []))],
    byline: [
      ...new Set(results.map(({ model, question }) => model ?? question)),
      ...(results.length === 1 ? [formatRowCounts(report)] : []),
      ...(weight ? [`weighted by ${weight}`] : []),
      ...report.clusters.map(({ column }) => `clustered by ${column}`),
    ],
    headline,
    verdict: { tone, label: headline, text: verdict.text },
    notes: report.notes.map((text) => ({ tone: 'info', text })),
    chart: createEstimateChart('Estimates', report, listMainFigures(report)),
    toplines: () => createToplineTable(report),
    gate:
      expectations.length > 0 ? { isMeasured: report.measured, cases: expectations } : undefined,
    sections: [
      {
        title: 'Expectations',
        brief: true,
        blocks: createFindingsBlock(
          expectations.map(({ name, status, message }) => ({
            tone: STATUS_TONES[status],
            label: name,
            text: message,
          })),
        ),
      },
      {
        title: 'Topline',
        brief: true,
        blocks: createFolds('topline', results, createToplineBlocks),
      },
      { title: 'By group', brief: true, blocks: createFolds('groups', grouped, createGroupBlocks) },
      {
        title: 'Precision',
        brief: true,
        blocks: createFolds('precision', results, createPrecisionBlocks),
      },
    ],
  };
}

function formatRowCounts({
  labelled,
  unlabelled,
}: {
  labelled: number;
  unlabelled: number;
}): string {
  return `${formatCount(labelled)} labelled, ${formatCount(unlabelled)} unlabelled`;
}

function createToplineBlocks(result: QuestionCorrection): Block[] {
  const footnote = `${formatRowCounts(result)}.${result.shares.length > 2 ? ' Each share is corrected by itself, so they may not sum to exactly 100%.' : ''}`;
  return createEstimateBlocks('Topline', result, listFigures(result, result), footnote);
}

function createGroupBlocks(result: QuestionCorrection): Block[] {
  const figures = result.groups.flatMap((group) =>
    listFigures(result, group).map((figure) => ({
      ...figure,
      group: `${group.variable}: ${group.level || '(empty)'} (${formatRowCounts(group)})`,
    })),
  );
  return createEstimateBlocks('By group', result, figures);
}

function createEstimateBlocks(
  title: string,
  result: QuestionCorrection,
  figures: GroupedFigure[],
  footnote?: string,
): Block[] {
  const [means, shares] = [false, true].map((isShare) =>
    figures.filter((own) => own.isShare === isShare),
  );
  return [
    ...createChartBlock(createEstimateChart(`${title}: shares`, result, shares!)),
    ...createChartBlock(createEstimateChart(`${title}: mean`, result, means!)),
    ...createTableBlock({
      title,
      columns: [
        'Answer',
        'Model only',
        createEstimateColumn('Humans only'),
        createEstimateColumn('Corrected'),
      ],
      rows: figures.map((figure) => ({
        group: figure.group,
        cells: [
          figure.label,
          ...[figure.predictedOnly, figure.humanOnly, figure].map((own) =>
            formatFigure(figure, own),
          ),
        ],
      })),
      footnote,
    }),
  ];
}

/** `figures` are all shares, or all means. */
function createEstimateChart(
  title: string,
  result: QuestionCorrection,
  figures: GroupedFigure[],
): Chart | undefined {
  const scale = figures[0]?.isShare ? 100 : 1;
  const shown = figures.slice(0, MAX_CHARTED_FIGURES);
  return createForestChart({
    title,
    subject: formatSubject(result),
    caption: `Lines are 95% intervals. The model alone has none, since its bias is unknown.${shown.length < figures.length ? ' The table has the other groups.' : ''}`,
    axis: scale === 100 ? 'Share, %' : 'Mean',
    zeroLine: false,
    rows: shown.flatMap((figure) =>
      (
        [
          [STYLES.model, { ...figure.predictedOnly, ci: null }],
          [STYLES.humans, figure.humanOnly],
          [STYLES.corrected, figure],
        ] as const
      ).map(([style, own]) => ({
        group: [figure.label, figure.group].filter(Boolean).join(', '),
        label: style.label,
        value: own.estimate === null ? null : own.estimate * scale,
        interval: own.ci && [own.ci[0] * scale, own.ci[1] * scale],
        text: formatFigureText(figure, own),
        style,
      })),
    ),
  });
}

function createPrecisionBlocks(result: QuestionCorrection): Block[] {
  return createTableBlock({
    title: 'What the model was worth, and the humans that a margin needs',
    columns: [
      'Answer',
      'Lambda',
      'Worth, in humans',
      'For a margin of',
      'More humans',
      'Without the model',
    ],
    rows: listFigures(result, result).map((figure) => {
      const { label, lambda, effectiveSampleSize, humansNeeded: needed } = figure;
      if (!needed) return { cells: [label, ...Array<string>(5).fill(NONE)] };
      return {
        cells: [
          label,
          formatFixed(lambda),
          formatCount(Math.round(effectiveSampleSize!)),
          `±${formatFigureText(figure, { estimate: needed.margin })}`,
          formatCount(needed.additional),
          formatCount(Math.max(0, needed.humanOnly - result.labelled)),
        ],
      };
    }),
    footnote: `Lambda is the weight on the predictions. The worth includes the ${formatCount(result.labelled)} humans. More humans are to be drawn at random from the unlabelled rows, while those last.`,
  });
}

/** A mean has no `answer`. */
function createToplineTable({ results }: CorrectReport): TidyTable {
  const rows = results.flatMap((result) =>
    [{ variable: null, level: null, ...result }, ...result.groups].flatMap((group) =>
      listFigures(result, group).map((figure) => [
        ...[result.question, group.variable, group.level, group.labelled, group.unlabelled],
        ...[figure.isShare ? figure.label : null, figure.estimate, ...(figure.ci ?? [null, null])],
        ...[figure.humanOnly.estimate, ...(figure.humanOnly.ci ?? [null, null])],
        ...[figure.predictedOnly.estimate, figure.lambda, figure.effectiveSampleSize],
        ...[result.model, result.personaSet],
      ]),
    ),
  );
  const columns =
    'question by group labelled unlabelled answer estimate low high human_only human_low human_high predicted_only lambda effective_sample_size model persona_set';
  return { columns: columns.split(' '), rows };
}
