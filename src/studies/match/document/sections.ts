/** The tables and charts of a match, for its own report and for the studies that contain one. */
import {
  createAside,
  createChartBlock,
  createEstimateColumn,
  createFindingsBlock,
  createFoldBlocks,
  createNumericColumn,
  createParagraph,
  createTableBlock,
  type RowSpec,
} from '../../../report/blocks.ts';
import type { Block, Cell, Section } from '../../../report/document.ts';
import {
  capitalizeText,
  createEstimateCell,
  formatCount,
  formatFixed,
  formatList,
  formatPercent,
  formatQuantity,
  NONE,
} from '../../../report/format.ts';
import type {
  Check,
  CheckStatus,
  ColumnFigures,
  MatchFindings,
  SubgroupMatch,
} from '../analysis/findings.ts';
import { formatFigure, formatRange, listUseFindings } from '../verdict.ts';
import {
  createCorrelationChart,
  createDistributionChart,
  createMeansChart,
  createSubgroupChart,
} from './charts.ts';

const STATUS_TEXT: Record<CheckStatus, string> = {
  equivalent: 'equivalent',
  different: 'different',
  inconclusive: 'unclear',
};
const MAX_BRIEF_ROWS = 6;

/** `id` keeps the folds of several matches in one document apart. */
export function createMatchSections(findings: MatchFindings, id = 'match'): Section[] {
  const { columns, subgroups, structure } = findings;
  const shares = columns.flatMap(({ kind, checks, prevalences }) =>
    kind === 'nominal' ? checks : prevalences,
  );
  const correlations = structure.correlations.toSorted(compareByDistance);
  return [
    { title: 'Uses', brief: true, blocks: createFindingsBlock(listUseFindings(findings)) },
    {
      title: 'Columns',
      brief: true,
      blocks: [
        ...createMeansTable(findings),
        ...createChartBlock(createMeansChart(findings)),
        ...createCheckTable('Shares', shares),
        ...createDistanceTable(findings),
      ],
    },
    {
      title: 'Distributions',
      blocks: createFoldBlocks(
        columns.map((column) => ({
          id: `${id} column ${column.name}`,
          title: column.name,
          summary: `total variation ${formatFixed(column.totalVariation)}`,
          blocks: () => [
            ...createChartBlock(createDistributionChart(column)),
            ...(column.kind === 'ordered'
              ? createCheckTable(`Tests of ${column.name}`, column.checks)
              : []),
          ],
        })),
      ),
    },
    { title: 'Subgroups', brief: true, blocks: subgroups.flatMap(createSubgroupSummary) },
    {
      title: 'Each group',
      blocks: createFoldBlocks(
        subgroups.flatMap((subgroup) =>
          subgroup.figures.map((figure) => ({
            id: `${id} ${subgroup.by} ${figure.name}`,
            title: `${capitalizeText(figure.name)}, by ${subgroup.by}`,
            summary: figure.gap?.pattern ? `gap ${figure.gap.pattern}` : undefined,
            blocks: () => [
              ...createChartBlock(createSubgroupChart(subgroup, figure)),
              ...createCheckTable(
                `By ${subgroup.by}`,
                figure.groups.flatMap((check, index) =>
                  check ? { ...check, label: subgroup.groups[index]!.label } : [],
                ),
              ),
            ],
          })),
        ),
      ),
    },
    {
      title: 'Wrong people or wrong answers',
      brief: true,
      blocks: createReweightingBlocks(findings),
    },
    {
      title: 'Structure',
      brief: true,
      blocks: [
        ...createCheckTable(
          'Structure',
          [
            ...structure.alphas,
            ...(structure.duplicates ? [structure.duplicates] : []),
            ...correlations.slice(0, MAX_BRIEF_ROWS),
          ],
          correlations.length > MAX_BRIEF_ROWS
            ? `The ${MAX_BRIEF_ROWS} correlations that are furthest off, of ${formatCount(correlations.length)}.`
            : undefined,
        ),
        ...createAside(describeDuplicates(findings)),
        ...createChartBlock(createCorrelationChart(findings)),
      ],
    },
  ];
}

/** Those that are shown to differ come first. */
function compareByDistance(first: Check, second: Check): number {
  const getDistance = ({ value, limits }: Check): number => Math.abs(value ?? 0) / (limits[1] || 1);
  return (
    Number(second.status === 'different') - Number(first.status === 'different') ||
    getDistance(second) - getDistance(first)
  );
}

function createCheckTable(
  title: string,
  checks: (Check & { pattern?: string | null })[],
  footnote?: string,
): Block[] {
  return createTableBlock({
    title,
    columns: [
      'Figure',
      'Synthetic',
      'People',
      createEstimateColumn('Difference'),
      { label: 'Result' },
    ],
    rows: checks.map((check) => ({
      cells: [
        check.label.replace(/^the (.)/, (_, initial: string) => initial.toUpperCase()),
        formatFigure(check, check.synthetic),
        formatFigure(check, check.reference),
        createDifferenceCell(check, check.value, check.ci),
        check.pattern ?? STATUS_TEXT[check.status],
      ],
    })),
    footnote,
  });
}

function createDifferenceCell(
  check: Pick<Check, 'figure'>,
  value: number | null,
  ci: Check['ci'] = null,
): Cell {
  const text = formatFigure(check, value).replace('%', ' pts');
  return {
    text: check.figure === 'sd' && value !== null ? `×${text}` : text,
    detail: ci ? formatRange(check, ci) : undefined,
  };
}

function createMeansTable({ columns }: MatchFindings): Block[] {
  const createMeanCell = ({ mean, sd }: ColumnFigures): Cell => ({
    text: formatFixed(mean),
    detail: `(${formatFixed(sd)})`,
  });
  return createTableBlock({
    title: 'Means and SDs',
    columns: [
      'Column',
      createNumericColumn('Synthetic', '(SD)'),
      createNumericColumn('People', '(SD)'),
      createEstimateColumn('Difference'),
      createEstimateColumn('SD ratio'),
    ],
    rows: columns
      .filter(({ kind }) => kind === 'ordered')
      .map((column) => ({
        cells: [
          column.name,
          createMeanCell(column.synthetic),
          createMeanCell(column.reference),
          createEstimateCell(column.meanDifference, column.meanDifferenceCi),
          createEstimateCell(column.sdRatio, column.sdRatioCi),
        ],
      })),
  });
}

function createDistanceTable({ columns }: MatchFindings): Block[] {
  const createDistanceCell = (distance: number | null, floor: number | null): Cell =>
    distance === null
      ? { text: NONE }
      : { text: formatFixed(distance, 3), detail: `(${formatFixed(floor, 3)})` };
  return createTableBlock({
    title: 'Distances',
    columns: [
      'Column',
      'Rows',
      createNumericColumn('Wasserstein', '(noise floor)'),
      createNumericColumn('Total variation', '(noise floor)'),
    ],
    rows: columns.map(({ name, synthetic, wasserstein, totalVariation, noiseFloor }) => ({
      cells: [
        name,
        formatCount(synthetic.n),
        createDistanceCell(wasserstein, noiseFloor.wasserstein),
        createDistanceCell(totalVariation, noiseFloor.totalVariation),
      ],
    })),
    footnote: 'A real sample of the same size stays under the noise floor 95 times in 100.',
  });
}

function createSubgroupSummary({ by, groups, figures, furthest }: SubgroupMatch): Block[] {
  const gaps = figures.flatMap(({ gap }) => gap ?? []).sort(compareByDistance);
  const createShareCell = ({ n, share }: { n: number; share: number }): Cell => ({
    text: formatPercent(share),
    detail: `(${formatCount(n)})`,
  });
  return [
    ...createTableBlock({
      title: `Groups of ${by}`,
      columns: [
        by,
        createNumericColumn('Synthetic', '(rows)'),
        createNumericColumn('People', '(rows)'),
      ],
      rows: groups.map(({ label, synthetic, reference }): RowSpec => ({
        cells: [label, createShareCell(synthetic), createShareCell(reference)],
      })),
    }),
    ...createCheckTable(
      `Furthest off by ${by}`,
      [...(furthest ? [furthest] : []), ...gaps.slice(0, MAX_BRIEF_ROWS / 2)],
      'The group and the gaps that are furthest off. The result allows for their being picked from many; the intervals do not.',
    ),
  ];
}

function createReweightingBlocks({ reweighting }: MatchFindings): Block[] {
  if (!reweighting?.figures.length) return [];
  const { by, applied, effectiveSize, figures } = reweighting;
  return [
    ...createParagraph(
      `Reweighted to people's shares of ${formatList(by)}, the table has ${formatQuantity(Math.round(effectiveSize), 'effective row')}. The part of a difference that remains comes from the answers. All other figures are ${applied ? 'after' : 'before'} reweighting.`,
    ),
    ...createTableBlock({
      title: 'Sources of each difference',
      columns: ['Column', 'Difference', 'Wrong people', createEstimateColumn('Wrong answers')],
      rows: figures.map((figure) => ({
        cells: [
          figure.name,
          createDifferenceCell(figure, figure.difference),
          createDifferenceCell(figure, figure.fromPeople),
          createDifferenceCell(figure, figure.fromAnswers, figure.fromAnswersCi),
        ],
      })),
    }),
  ];
}

function describeDuplicates({
  columns,
  structure: { duplicates, duplicateRowCount },
}: MatchFindings): string | null {
  if (columns.length < 2) return null;
  const count = `Synthetic rows that repeat an earlier one in every compared column: ${formatCount(duplicateRowCount)}.`;
  if (!duplicates) return count;
  const subset =
    duplicates.columns.length < columns.length ? `, in ${formatList(duplicates.columns)}` : '';
  return `${count} The shares of duplicates are for ${formatQuantity(duplicates.sampleSize, 'row')} of each table${subset}.`;
}
