import {
  createAside,
  createChartBlock,
  createEstimateColumn,
  createTableBlock,
} from '../../../report/blocks.ts';
import type { Chart } from '../../../report/charts/chart.ts';
import type { Block } from '../../../report/document.ts';
import {
  capitalizeText,
  createEstimateCell,
  formatCount,
  formatFixed,
  formatInterval,
  formatPValue,
  formatWithInterval,
} from '../../../report/format.ts';
import type { DisagreementResult } from '../analysis/report.ts';

type HeatCell = DisagreementResult['cells'][number];

const MAX_WIDTH = 520;

export function createDisagreementBlocks(result: DisagreementResult, subject: string): Block[] {
  const { cells, anova, differences, medians } = result;
  return [
    ...createChartBlock(createHeatMap(result, subject)),
    ...createTableBlock({
      title: 'MAE gain by disagreement',
      columns: ['Texts', 'Ratings', createEstimateColumn('MAE gain')],
      rows: cells.map((cell) => ({
        cells: [
          capitalizeText(formatCellName(cell)),
          formatCount(cell.n),
          createEstimateCell(cell.gain, cell.ci),
        ],
      })),
      footnote: `High is above the table's median: an entropy of ${formatFixed(medians.entropy)} bits, or an SD of ${formatFixed(medians.sd)}.`,
    }),
    ...createTableBlock({
      title: 'Differences between kinds of text',
      columns: ['Pair', createEstimateColumn('Difference'), 'p'],
      rows: differences.map(({ first, second, difference, ci, p }) => ({
        cells: [
          `${capitalizeText(formatCellName(cells[second]!))} against ${formatCellName(cells[first]!)}`,
          createEstimateCell(difference, ci),
          formatPValue(p),
        ],
      })),
      footnote: 'Corrected for shared texts and people, and for the number of pairs.',
    }),
    ...createAside(
      anova &&
        `The paper's one-way ANOVA gives F(${anova.betweenDf}, ${anova.withinDf}) = ${formatFixed(anova.f)}. Its p and Tukey's test, which treat ratings as independent, are in the JSON report.`,
    ),
  ];
}

function formatCellName({ entropy, sd }: HeatCell): string {
  return `${entropy} entropy, ${sd} SD`;
}

function createHeatMap({ cells }: DisagreementResult, subject: string): Chart {
  const largest = Math.max(0.05, ...cells.map(({ gain }) => Math.abs(gain ?? 0)));
  return {
    title: 'MAE gain by how people disagree',
    subject,
    caption:
      'Blue is a gain and orange a loss, deeper where larger. High entropy: people choose many different ratings. High SD: their ratings lie far apart.',
    description: cells
      .map(
        (cell) =>
          `${capitalizeText(formatCellName(cell))}: ${formatWithInterval(cell.gain, cell.ci)}.`,
      )
      .join(' '),
    plot: ({ Plot, width, colors }) => {
      const channels = { x: 'sd', y: 'entropy' };
      const axis = {
        padding: 0.03,
        tickSize: 0,
        labelAnchor: 'center',
        tickFormat: capitalizeText,
      } as const;
      return {
        height: 240,
        marginTop: 4,
        marginLeft: 60,
        marginBottom: 44,
        marginRight: Math.max(4, width - MAX_WIDTH),
        x: { ...axis, domain: ['low', 'high'], label: "SD of the text's ratings", labelOffset: 38 },
        y: { ...axis, domain: ['high', 'low'], label: 'Entropy', labelOffset: 56 },
        opacity: { type: 'identity' },
        color: { type: 'identity' },
        marks: [
          Plot.cell(cells, {
            ...channels,
            fill: ({ gain }: HeatCell) =>
              gain === null ? colors.muted : gain < 0 ? colors.second : colors.first,
            // Pale enough for the figures on top to be read in any theme.
            fillOpacity: ({ gain }: HeatCell) => 0.06 + (0.44 * Math.abs(gain ?? 0)) / largest,
          }),
          Plot.text(cells, {
            ...channels,
            dy: -18,
            fontSize: 18,
            fontWeight: 600,
            text: ({ gain }: HeatCell) => formatFixed(gain),
          }),
          Plot.text(cells, {
            ...channels,
            dy: 4,
            text: ({ ci }: HeatCell) => (ci ? formatInterval(ci, 2) : ''),
          }),
          Plot.text(cells, {
            ...channels,
            dy: 22,
            text: ({ n }: HeatCell) => `n = ${formatCount(n)}`,
          }),
        ],
      };
    },
  };
}
