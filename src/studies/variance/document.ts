import {
  createChartBlock,
  createFactsBlock,
  createTableBlock,
  type TableSpec,
} from '../../report/blocks.ts';
import { createBarChart, type BarRow } from '../../report/charts/bars.ts';
import type { Chart } from '../../report/charts/chart.ts';
import { createHistogramChart } from '../../report/charts/histogram.ts';
import type { ReportDocument, Tone } from '../../report/document.ts';
import { formatCount, formatFixed, formatPValue } from '../../report/format.ts';
import { computeHistogram } from '../../stats/histogram.ts';
import type { VarianceReport } from './analyze.ts';
import type { VarianceVerdict } from './report/verdict.ts';

const TONES: Record<VarianceVerdict['level'], Tone> = {
  promising: 'good',
  little: 'warning',
  unclear: 'open',
  undefined: 'open',
};

export function createVarianceDocument(report: VarianceReport): ReportDocument {
  const { verdict, texts } = report;
  const split = createSplitChart(report);
  return {
    file: report.table,
    title: `Persona variables in ${report.table}`,
    byline: [
      report.columns.rating,
      `${formatCount(report.rows)} ratings${texts === null ? '' : ` of ${formatCount(texts)} texts`}`,
    ],
    headline: verdict.headline,
    verdict: { tone: TONES[verdict.level], label: verdict.headline, text: verdict.detail },
    notes: report.notes.map((text) => ({ tone: 'info', text })),
    chart: split,
    sections: [
      {
        title: 'Variance',
        brief: true,
        blocks: [...createChartBlock(split), ...createTableBlock(createFitTable(report))],
      },
      { title: 'Chance level', blocks: createChartBlock(createChanceChart(report)) },
      {
        title: 'Variables',
        brief: true,
        blocks: [
          ...createChartBlock(createImportanceChart(report)),
          ...createTableBlock(createImportanceTable(report)),
        ],
      },
      {
        title: 'Model',
        blocks: createFactsBlock({
          Method: texts === null ? 'Least squares' : 'A random intercept for each text, by REML',
          Rating: report.columns.rating,
          Weight: report.weight,
          Text: report.columns.text,
          Annotator: report.persons?.column ?? report.columns.annotator,
          Coefficients: formatCount(report.coefficients),
          Seed: report.chance && String(report.chance.seed),
        }),
      },
    ],
  };
}

function createSplitChart({ split }: VarianceReport): Chart | undefined {
  if (!split) return undefined;
  const { persona, text, residual } = split;
  const rows: Omit<BarRow, 'text'>[] = [
    { label: 'Persona', value: persona, color: 'second' },
    ...(text === null ? [] : [{ label: 'The text', value: text, start: persona }]),
    { label: 'Unexplained', value: residual, start: persona + (text ?? 0), color: 'muted' },
  ];
  return createBarChart({
    title: 'Variance split',
    caption: "What the ratings' variance comes from. The persona's share is what a prompt can use.",
    axis: 'Share of the variance',
    tickFormat: '%',
    rows: rows.map((row) => ({ ...row, text: `${formatFixed(row.value * 100, 1)}%` })),
  });
}

function createFitTable(report: VarianceReport): TableSpec {
  const { chance } = report;
  const measures: [string, string][] = report.nominal
    ? [
        ["Tau (the persona's share)", formatFixed(report.split?.persona ?? null, 3)],
        ['Adjusted tau', formatFixed(report.adjustedTau, 3)],
      ]
    : report.method === 'least-squares'
      ? [
          ['R²', formatFixed(report.r2, 3)],
          ['Adjusted R²', formatFixed(report.adjustedR2, 3)],
        ]
      : [
          ['Marginal R² (persona)', formatFixed(report.marginalR2, 3)],
          ['Conditional R² (persona and text)', formatFixed(report.conditionalR2, 3)],
        ];
  if (chance)
    measures.push(
      ['Chance level (shuffled personas)', formatFixed(chance.mean, 3)],
      ['Net of chance', formatFixed(chance.net, 3)],
      ['p, against chance', formatPValue(chance.p)],
    );
  return {
    title: 'Variance explained',
    columns: ['Measure', 'Value'],
    rows: measures.map((row) => ({ cells: row })),
  };
}

function createChanceChart({ chance, split }: VarianceReport): Chart | undefined {
  if (!chance || !split) return undefined;
  const { shuffled, annotators, mean } = chance;
  return createHistogramChart({
    title: 'Observed against chance',
    caption: `The persona's share in ${formatCount(shuffled.length)} shuffles of the personas among ${formatCount(annotators)} annotators. A line marks the real share.`,
    description: `Shuffled personas explain ${formatFixed(mean, 3)} on average, and the real ones ${formatFixed(split.persona, 3)}.`,
    axis: 'Share of the variance',
    countLabel: 'Shuffles',
    bins: computeHistogram(shuffled, 24),
    marker: { value: split.persona, label: `Observed ${formatFixed(split.persona, 3)}` },
  });
}

type Variable = VarianceReport['variables'][number] & { value: number | null };

function sortByImportance({ variables, importance }: VarianceReport): Variable[] {
  return variables
    .map((variable) => ({ ...variable, value: importance[variable.name] ?? null }))
    .sort((a, b) => (b.value ?? -1) - (a.value ?? -1));
}

function createImportanceChart(report: VarianceReport): Chart | undefined {
  return createBarChart({
    title: 'Importance',
    caption: "How much the persona's share falls when each variable is left out.",
    axis: `Fall in ${report.nominal ? 'tau' : 'R²'}`,
    rows: sortByImportance(report).flatMap(({ name, value }) =>
      value === null ? [] : { label: name, value, text: formatFixed(value, 4) },
    ),
  });
}

function createImportanceTable(report: VarianceReport): TableSpec {
  return {
    title: 'Importance of each variable',
    columns: ['Variable', 'Levels', 'Importance'],
    rows: sortByImportance(report).map(({ name, levels, value }) => ({
      cells: [name, levels === null ? 'numeric' : formatCount(levels), formatFixed(value, 4)],
    })),
    footnote: `The fall in ${report.nominal ? 'tau' : 'R²'} without it. More levels explain more by chance alone.`,
  };
}
