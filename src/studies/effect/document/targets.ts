import {
  createChartBlock,
  createHeading,
  createParagraph,
  createTableBlock,
  type RowSpec,
} from '../../../report/blocks.ts';
import { getPointOptions, type Chart } from '../../../report/charts/chart.ts';
import type { Block } from '../../../report/document.ts';
import { formatCount, formatFixed, formatPercent } from '../../../report/format.ts';
import { formatTaskName, type Ceiling, type EffectReport } from '../analysis/report.ts';
import type { Target } from '../study/study.ts';
import { DIGITS } from './format.ts';

const MAX_HEIGHT = 380;

export function createTargetBlocks({ targets, dataset, models }: EffectReport): Block[] {
  const isSurvey = dataset.text === null;
  const rows = targets.flatMap((own) => {
    if (models.some(({ question, nominal }) => nominal && question === own.question)) return [];
    const createRow = (label: string, target: Target): RowSpec => {
      const values = isSurvey
        ? [target.r2, target.adjustedR2]
        : [target.marginalR2, target.conditionalR2];
      return {
        group: targets.length > 1 ? formatTaskName(own) : undefined,
        cells: [
          label,
          formatCount(target.rows),
          ...values.map((value) => formatFixed(value, DIGITS)),
        ],
      };
    };
    return [
      createRow('Whole table', own.table),
      createRow("Sample (the paper's method)", own.sample),
    ];
  });
  const labels = isSurvey ? ['R²', 'Adjusted R²'] : ['Marginal R²', 'Conditional R²'];
  return createTableBlock({
    title: 'Target R²',
    columns: ['Fitted on', 'Rows', ...labels],
    rows,
    footnote:
      `What regression on the persona variables explains${isSurvey ? '' : ' (marginal), and with the texts too (conditional)'}. ` +
      "Targets give context, and do not compare directly with a model's R². A sample's target tends to run high, since few rows fit many coefficients.",
  });
}

export function createCeilingBlocks({ ceilings }: EffectReport): Block[] {
  return ceilings.flatMap((ceiling) => [
    ...(ceilings.length > 1 ? createHeading(ceiling.model) : []),
    ...createParagraph(describeCeiling(ceiling)),
    ...createChartBlock(ceiling.points.length > 1 ? createCeilingChart(ceiling) : undefined),
    ...createTableBlock({
      title: `Predicted against target R², ${ceiling.model}`,
      columns: ['Question', 'Target R²', 'Predicted R²'],
      rows: ceiling.points.map((point) => ({
        cells: [
          formatTaskName(point),
          formatFixed(point.target, DIGITS),
          formatFixed(point.predicted, DIGITS),
        ],
      })),
      footnote: 'Both are adjusted. Predictions that run against the ratings count as 0.',
    }),
  ]);
}

function describeCeiling({ share, line }: Ceiling): string {
  const reached =
    share === null
      ? 'The persona variables explain too little for there to be a ceiling.'
      : `With the persona, the model reaches ${formatPercent(Math.max(0, share))} of what regression explains.`;
  if (!line) return reached;
  const intercept = `${line.intercept < 0 ? '-' : '+'} ${formatFixed(Math.abs(line.intercept))}`;
  return `${reached} The fitted line is y = ${formatFixed(line.slope)}x ${intercept} (R² ${formatFixed(line.r2)}).`;
}

function createCeilingChart(ceiling: Ceiling): Chart {
  const { model, points, line } = ceiling;
  const values = points.flatMap(({ target, predicted }) => [target, predicted]);
  const domain = [Math.min(0, ...values), Math.max(0.1, ...values) * 1.08];
  return {
    title: 'Against the ceiling',
    subject: model,
    caption: `Each point is a question with a set of persona variables. On the dashed line, y = x, the model would match regression.${line ? ' The solid line is fitted.' : ''}`,
    description: describeCeiling(ceiling),
    plot: ({ Plot, width, colors }) => {
      const height = Math.min(width, MAX_HEIGHT);
      const axis = {
        domain,
        grid: true,
        line: true,
        ticks: 5,
        labelAnchor: 'center',
        labelArrow: 'none',
      } as const;
      const getLineEnds = (y: (x: number) => number): number[][] => domain.map((x) => [x, y(x)]);
      return {
        height,
        marginTop: 10,
        marginLeft: 56,
        marginBottom: 44,
        marginRight: Math.max(16, width - height - 100),
        x: { ...axis, label: 'Target R² (regression)', labelOffset: 38 },
        y: { ...axis, label: 'Predicted R² (model)', labelOffset: 52 },
        marks: [
          Plot.line(
            getLineEnds((x) => x),
            { stroke: colors.muted, strokeDasharray: '4 4' },
          ),
          line &&
            Plot.line(
              getLineEnds((x) => line.intercept + line.slope * x),
              { stroke: colors.second, clip: true },
            ),
          Plot.dot(points, {
            x: 'target',
            y: 'predicted',
            title: formatTaskName,
            ...getPointOptions({ color: 'first' }, colors),
          }),
        ],
      };
    },
  };
}
