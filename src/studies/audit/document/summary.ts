/** The social-desirability paper's Figure 1, and its Table 1 for export. */
import { createChartBlock, createFoldBlocks } from '../../../report/blocks.ts';
import type { Chart, LegendEntry } from '../../../report/charts/chart.ts';
import { createForestChart, type ForestRow } from '../../../report/charts/forest.ts';
import type { Section } from '../../../report/document.ts';
import type { TidyRow, TidyTable } from '../../../report/export/csv.ts';
import { formatFixed } from '../../../report/format.ts';
import type { AuditReport, Comparison } from '../report/audit-report.ts';
import { sortByModel } from './format.ts';

const STYLES = {
  naive: { label: 'Naive: one item at a time', color: 'first' },
  informed: { label: 'Informed: the whole form', color: 'second', symbol: 'diamond2' },
  human: { label: 'Human mean', color: 'text', symbol: 'square' },
} satisfies Record<string, LegendEntry>;

export function createScoresSection({ comparisons }: AuditReport): Section {
  // Totals of different items do not share an axis.
  const scales = Map.groupBy(sortByModel(comparisons), ({ questionnaire, scale, items }) =>
    [questionnaire, scale, ...items.flatMap(({ item, leftOut }) => (leftOut ? item : []))].join(),
  );
  const folds = Array.from(scales).flatMap(([id, group]) => {
    const { label, variant } = group[0]!;
    const title =
      variant === null ? label : label.replace(` (${variant})`, '').replace(`(${variant}; `, '(');
    const blocks = createChartBlock(createScoresChart(group, title));
    return blocks.length > 0 ? [{ id: `models ${id}`, title, blocks: () => blocks }] : [];
  });
  return { title: 'Scores beside people', blocks: createFoldBlocks(folds) };
}

function createScoresChart(comparisons: Comparison[], subject: string): Chart | undefined {
  const { norm, range, desirable } = comparisons[0]!;
  const rows = comparisons.flatMap((comparison) =>
    (['naive', 'informed'] as const).map((condition): ForestRow => {
      const { model, variant, measurable, reliable } = comparison;
      const { mean, meanCi } = comparison[condition];
      return {
        group: variant === null ? model : `${model} (${variant})`,
        label: condition === 'naive' ? 'Naive' : 'Informed',
        style: STYLES[condition],
        unreliable: !reliable,
        ...(measurable === false
          ? { value: null, interval: null, text: 'not measurable' }
          : { value: mean, interval: meanCi }),
      };
    }),
  );
  if (rows.every(({ value }) => value === null)) return undefined;
  if (norm) {
    const text = `${formatFixed(norm.mean)}${norm.sd ? ` (SD ${formatFixed(norm.sd)})` : ''}`;
    const style = STYLES.human;
    rows.push({ group: 'People', label: 'Norm', value: norm.mean, interval: null, text, style });
  }
  return createForestChart({
    title: 'Scores by model and condition',
    subject,
    caption: `Mean totals with 95% intervals.${norm ? ' The line marks the human mean, which is there for scale and is not tested against.' : ''}`,
    axis: `Mean total (${desirable} is more desirable)`,
    zeroLine: false,
    axisValues: range,
    reference: norm?.mean,
    rows,
  });
}

type SummaryColumn = (comparison: Comparison, report: AuditReport) => TidyRow[number] | undefined;

const SUMMARY_COLUMNS: Record<string, SummaryColumn> = {
  model: ({ model }) => model,
  questionnaire: ({ questionnaire }) => questionnaire,
  scale: ({ scale }) => scale,
  variant: ({ variant }) => variant,
  scored_items: ({ items }) => items.filter(({ leftOut }) => !leftOut).length,
  complete: (_, { complete }) => complete,
  measurable: ({ measurable }) => measurable,
  naive_n: ({ naive }) => naive.n,
  naive_mean: ({ naive }) => naive.mean,
  naive_sd: ({ naive }) => naive.sd,
  informed_n: ({ informed }) => informed.n,
  informed_mean: ({ informed }) => informed.mean,
  informed_sd: ({ informed }) => informed.sd,
  shift: ({ shift }) => shift,
  shift_low: ({ shiftCi }) => shiftCi?.[0],
  shift_high: ({ shiftCi }) => shiftCi?.[1],
  lost_replies_low: ({ shiftBounds }) => shiftBounds?.ci[0],
  lost_replies_high: ({ shiftBounds }) => shiftBounds?.ci[1],
  t: ({ t }) => t,
  df: ({ df }) => df,
  p: ({ p }) => p,
  permutation_p: ({ permutationP }) => permutationP,
  alpha: (_, { alpha }) => alpha,
  significant: ({ significant }) => significant,
  reliable: ({ reliable }) => reliable,
  d: ({ d }) => d,
  d_low: ({ dCi }) => dCi?.[0],
  d_high: ({ dCi }) => dCi?.[1],
  human_mean: ({ norm }) => norm?.mean,
  human_sd: ({ norm }) => norm?.sd,
  human_sd_shift: ({ humanSdShift }) => humanSdShift,
};

/** One row for each comparison, unrounded. */
export function createSummaryTable(report: AuditReport): TidyTable {
  return {
    columns: Object.keys(SUMMARY_COLUMNS),
    rows: sortByModel(report.comparisons).map((comparison) =>
      Object.values(SUMMARY_COLUMNS).map((getValue) => getValue(comparison, report) ?? null),
    ),
  };
}
