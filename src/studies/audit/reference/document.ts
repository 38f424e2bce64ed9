/** The section that shows an audit's arms beside people. Webviews load this file. */
import {
  createAside,
  createChartBlock,
  createEstimateColumn,
  createFindingsBlock,
  createNumericColumn,
  createTableBlock,
} from '../../../report/blocks.ts';
import type { Block, Section } from '../../../report/document.ts';
import {
  createEstimateCell,
  formatFixed,
  formatInterval,
  joinSentences,
  NONE,
} from '../../../report/format.ts';
import { joinParts } from '../../common/study.ts';
import type { ColumnFigures } from '../../match/analysis/findings.ts';
import { createOverlayChart } from '../../match/document/charts.ts';
import type { ReferenceComparison } from './analysis.ts';

/** It has no blocks without a reference. */
export function createReferenceSection(comparisons: ReferenceComparison[]): Section {
  const hasSeveralModels = comparisons.some(({ model }) => model !== comparisons[0]!.model);
  return {
    title: 'Against people',
    brief: true,
    blocks: [
      ...comparisons.flatMap((comparison) => {
        const { questionnaire, scale, variant, model } = comparison;
        const name = scale === 'total' ? questionnaire : `${questionnaire} ${scale}`;
        const label = joinParts(', ', name, variant, hasSeveralModels ? model : null);
        return createComparisonBlocks(comparison, label);
      }),
      ...[...new Set(comparisons.map(({ reference }) => reference.credit))].flatMap(createAside),
    ],
  };
}

function describeNearness(comparison: ReferenceComparison): string {
  const { naive, informed, nearer, reference, undecidedReason } = comparison;
  if (undecidedReason) return undecidedReason;
  const { distanceDifference, distanceDifferenceCi } = comparison;
  const isBeyondNoise = [naive, informed].every(
    ({ wasserstein, noiseFloor }) => wasserstein! > noiseFloor.wasserstein!,
  );
  return joinSentences(
    nearer
      ? `The ${nearer} arm is nearer to ${reference.name}.`
      : `Neither arm is shown to be nearer to ${reference.name}.`,
    `The informed arm's distance minus the naive arm's is ${formatFixed(distanceDifference)} points ${formatInterval(distanceDifferenceCi!, 2)}.`,
    isBeyondNoise && 'Both are further from people than a real sample would be.',
  );
}

function createComparisonBlocks(comparison: ReferenceComparison, label: string): Block[] {
  const series = [
    { label: 'Naive', column: comparison.naive },
    { label: 'Informed', column: comparison.informed },
  ];
  const createMeanCell = ({ mean, sd }: ColumnFigures): { text: string; detail: string } => ({
    text: formatFixed(mean),
    detail: `(${formatFixed(sd)})`,
  });
  return [
    ...createFindingsBlock([
      { tone: comparison.nearer ? 'info' : 'open', label, text: describeNearness(comparison) },
    ]),
    ...createTableBlock({
      title: `${label} against people`,
      columns: [
        'Answers',
        createNumericColumn('Mean', '(SD)'),
        createEstimateColumn('Minus people'),
        createNumericColumn('Wasserstein', '(noise floor)'),
      ],
      rows: [
        { cells: ['People', createMeanCell(comparison.naive.reference), NONE, NONE] },
        ...series.map(({ label: arm, column }) => ({
          cells: [
            arm,
            createMeanCell(column.synthetic),
            createEstimateCell(column.meanDifference, column.meanDifferenceCi),
            {
              text: formatFixed(column.wasserstein),
              detail: `(${formatFixed(column.noiseFloor.wasserstein)})`,
            },
          ],
        })),
      ],
    }),
    ...createChartBlock({ ...createOverlayChart(series), subject: label }),
  ];
}
