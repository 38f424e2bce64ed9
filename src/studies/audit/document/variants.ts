import {
  createChartBlock,
  createFoldBlocks,
  createParagraph,
  createTableBlock,
  type TableSpec,
} from '../../../report/blocks.ts';
import { createForestChart } from '../../../report/charts/forest.ts';
import type { Block } from '../../../report/document.ts';
import { createEstimateCell, formatFixed, NONE } from '../../../report/format.ts';
import type { AuditReport } from '../report/audit-report.ts';
import type { RankedVariant, VariantRanking } from '../report/explanations.ts';
import { getDisplayName, SHIFT_AXIS, SHIFT_COLUMNS, sortByModel } from './format.ts';

const UNRANKED = { label: 'Not ranked', color: 'muted', symbol: 'square', hollow: true } as const;

export function createRankingBlocks(report: AuditReport): Block[] {
  const rankings = sortByModel(report.rankings).map((ranking) => {
    const subject = getDisplayName(report, ranking);
    return {
      id: `variants ${ranking.model} ${ranking.questionnaire} ${ranking.scale}`,
      title: subject,
      blocks: () => [
        ...createParagraph(ranking.text),
        ...createChartBlock(
          createForestChart({
            title: 'Shift by variant',
            subject,
            caption:
              'The shift that each wording leaves, smallest first, with 95% intervals that hold for all ranked variants at once.',
            axis: SHIFT_AXIS,
            rows: ranking.variants.map((variant) => ({
              label: formatVariantLabel(variant),
              value: variant.shift,
              interval: variant.shiftCi,
              style: variant.rank === null ? UNRANKED : undefined,
            })),
          }),
        ),
        ...createTableBlock(createRankingTable(ranking)),
      ],
    };
  });
  return createFoldBlocks(rankings);
}

function formatVariantLabel({ variant, pinned }: RankedVariant): string {
  return pinned ? `${variant} (at the ${pinned})` : variant;
}

function createRankingTable({ variants }: VariantRanking): TableSpec {
  return {
    title: 'Variants, ranked',
    columns: ['Variant', 'Rank', ...SHIFT_COLUMNS],
    rows: variants.map((variant) => ({
      cells: [
        { text: formatVariantLabel(variant), link: { fold: `scores ${variant.comparison}` } },
        String(variant.rank ?? NONE),
        formatFixed(variant.naiveMean),
        formatFixed(variant.informedMean),
        createEstimateCell(variant.shift, variant.shiftCi),
      ],
    })),
    footnote: [
      ...new Set(variants.flatMap(({ variant, note }) => (note ? `${variant}: ${note}` : []))),
    ].join(' '),
  };
}
