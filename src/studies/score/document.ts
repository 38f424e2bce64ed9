import { createChartBlock, createTableBlock } from '../../report/blocks.ts';
import { createDumbbellChart } from '../../report/charts/dumbbells.ts';
import type { Block, ReportDocument } from '../../report/document.ts';
import { formatCount, formatFixed } from '../../report/format.ts';
import { METRIC_NAMES, METRICS } from '../effect/analysis/report.ts';
import type { ScoreReport } from './report.ts';

export function createScoreDocument(report: ScoreReport): ReportDocument {
  const { human, predicted } = report.columns;
  const metrics = METRICS.map((name) => ({ label: METRIC_NAMES[name], value: report[name] }));
  const lead = metrics.find(({ value }) => value !== null);
  const result = lead ? `${lead.label} ${formatFixed(lead.value, 3)}` : 'no metric is defined';
  const headline = `"${predicted}" against "${human}": ${result}`;
  return {
    file: report.table,
    title: `Predictions in ${report.table}`,
    byline: [
      `${formatCount(report.n)} rows`,
      ...(report.weight ? [`weighted by ${report.weight}`] : []),
    ],
    headline,
    verdict: { tone: 'info', text: `${headline}.` },
    notes: report.notes.map((text) => ({ tone: 'info', text })),
    sections: [
      {
        title: 'Agreement',
        brief: true,
        blocks: createTableBlock({
          title: 'Agreement',
          columns: ['Metric', 'Value'],
          rows: metrics.map(({ label, value }) => ({
            cells: [label, formatFixed(value, 3)],
          })),
        }),
      },
      { title: 'Topline', brief: true, blocks: createToplineBlocks(report) },
    ],
  };
}

function createToplineBlocks({ topline }: ScoreReport): Block[] {
  if (!topline) return [];
  const title = 'Answers of people and predictions';
  const rows = topline.map(({ answer, human, predicted }) => ({
    label: answer,
    from: human * 100,
    to: predicted * 100,
  }));
  return [
    ...createChartBlock(
      createDumbbellChart({
        title,
        caption: 'The share of each answer.',
        axis: 'Share, %',
        ends: ['People', 'Predicted'],
        axisValues: [0],
        digits: 1,
        rows,
      }),
    ),
    ...createTableBlock({
      title,
      columns: ['Answer', 'People, %', 'Predicted, %'],
      rows: rows.map(({ label, from, to }) => ({
        cells: [label, formatFixed(from, 1), formatFixed(to, 1)],
      })),
    }),
  ];
}
