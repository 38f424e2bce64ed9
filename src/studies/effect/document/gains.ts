import {
  createAside,
  createChartBlock,
  createEstimateColumn,
  createTableBlock,
  type RowSpec,
} from '../../../report/blocks.ts';
import type { Chart } from '../../../report/charts/chart.ts';
import { createForestChart, getSignificanceStyle } from '../../../report/charts/forest.ts';
import type { Block } from '../../../report/document.ts';
import { formatCount, formatFixed, formatThreshold } from '../../../report/format.ts';
import type { Agreement } from '../../../stats/agreement.ts';
import {
  isSameTask,
  METRIC_NAMES,
  METRICS,
  listTestedMetrics,
  type EffectReport,
  type Gains,
  type Metric,
  type ModelResult,
  type Pool,
} from '../analysis/report.ts';
import {
  createGainCell,
  DIGITS,
  formatPoolName,
  formatSubjectName,
  getTaskHeading,
} from './format.ts';

const MAX_FULLY_CHARTED = 4;

export function createMetricCells(metrics: Agreement): string[] {
  return METRICS.map((metric) => formatFixed(metrics[metric], DIGITS));
}

/** Each task's models together, and then their mean. */
function listSubjects({
  models,
  overall,
}: EffectReport): (ModelResult | (Pool & { gains: Gains }))[] {
  const all = [...models, ...overall];
  const firsts = all.filter(
    (subject, index) => all.findIndex((other) => isSameTask(other, subject)) === index,
  );
  return firsts.flatMap((task) => all.filter((subject) => isSameTask(subject, task)));
}

/** Every metric for a few results, and one for many. */
export function createGainChart(report: EffectReport): Chart | undefined {
  const subjects = listSubjects(report);
  const inFull = subjects.length <= MAX_FULLY_CHARTED;
  const hasNominal = subjects.some(({ nominal }) => nominal);
  // Kappa is the one metric that every question has.
  const sharedMetric: Metric = hasNominal ? 'kappa' : 'mae';
  return createForestChart({
    title: inFull ? 'Gain from the persona' : `${METRIC_NAMES[sharedMetric]} gain from the persona`,
    caption: 'Right of zero, the persona helps. Lines are 95% intervals.',
    axis: 'Gain (the persona helps →)',
    digits: DIGITS,
    rows: subjects.flatMap((subject) =>
      (inFull ? listTestedMetrics(subject) : [sharedMetric]).map((metric) => ({
        group: inFull ? formatSubjectName(report, subject) : getTaskHeading(report, subject),
        label: inFull
          ? METRIC_NAMES[metric]
          : 'model' in subject
            ? subject.model
            : formatPoolName(subject),
        value: subject.gains[metric].value,
        interval: subject.gains[metric].ci,
        style: getSignificanceStyle(subject.gains[metric].significant),
        unreliable: 'model' in subject && subject.unreliable,
      })),
    ),
  });
}

export function createGainBlocks(report: EffectReport): Block[] {
  const rows = listSubjects(report).flatMap((subject): RowSpec[] => {
    const own = 'model' in subject ? subject : undefined;
    if (own?.with.n === 0) return [];
    const facts = own ? ` (${formatCount(own.with.n)} ratings, read from ${own.readFrom})` : '';
    return (subject.nominal ? listTestedMetrics(subject) : METRICS).map((metric) => ({
      group: formatSubjectName(report, subject) + facts,
      cells: [
        METRIC_NAMES[metric],
        ...[own?.without, own?.with].map((arm) => (arm ? formatFixed(arm[metric], DIGITS) : '')),
        createGainCell(subject.gains[metric]),
      ],
    }));
  });
  return [
    ...createChartBlock(createGainChart(report)),
    ...createTableBlock({
      title: 'Metrics with and without the persona',
      columns: ['Metric', 'Without', 'With', createEstimateColumn('Gain')],
      rows,
      footnote: `A positive gain is better: for MAE it is the fall. * p < ${formatThreshold(report.alpha)}, corrected for the number of models and metrics.`,
    }),
  ];
}

export function createMismatchedBlocks(report: EffectReport): Block[] {
  const rows = report.models.flatMap(({ mismatched, ...result }): RowSpec[] =>
    mismatched
      ? listTestedMetrics(result).map((metric) => ({
          group: formatSubjectName(report, { ...result, mismatched }),
          cells: [
            METRIC_NAMES[metric],
            formatFixed(mismatched.metrics[metric], DIGITS),
            createGainCell(mismatched.anyPersona[metric]),
            createGainCell(mismatched.rightPersona[metric]),
          ],
        }))
      : [],
  );
  return createTableBlock({
    title: 'Gains from any persona and from the right one',
    columns: ['Metric', 'Mismatched', 'Gain from any', 'Gain from the right one'],
    rows,
    footnote:
      "Any: someone else's persona against none. The right one: the rater's own against someone else's.",
  });
}

export function createExpectedBlocks(report: EffectReport): Block[] {
  const rows = report.models.flatMap((result): RowSpec[] => {
    if (!result.expected) return [];
    const { without, with: withPersona } = result.expected;
    const values = [without.r2, withPersona.r2, without.mae, withPersona.mae];
    return [
      {
        cells: [
          formatSubjectName(report, result),
          ...values.map((value) => formatFixed(value, DIGITS)),
        ],
      },
    ];
  });
  if (rows.length === 0) return [];
  const columns = ['Model', 'R² without', 'R² with', 'MAE without', 'MAE with'];
  return [
    ...createTableBlock({ title: 'Metrics of the expected score', columns, rows }),
    ...createAside(
      "The expected score weights each option by its probability. It shows shifts too small to change the model's most likely option.",
    ),
  ];
}
