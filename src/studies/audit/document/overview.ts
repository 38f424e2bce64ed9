import {
  createEstimateColumn,
  createNumericColumn,
  type TableSpec,
} from '../../../report/blocks.ts';
import type { Chart } from '../../../report/charts/chart.ts';
import {
  createForestChart,
  getSignificanceStyle,
  type ForestRow,
} from '../../../report/charts/forest.ts';
import type { Cell } from '../../../report/document.ts';
import {
  createEstimateCell,
  formatCount,
  formatFixed,
  formatInterval,
  formatPValue,
  formatThreshold,
  joinSentences,
  NONE,
} from '../../../report/format.ts';
import { getModelGroup } from '../../common/document-blocks.ts';
import type { CheckScore, Level } from '../analysis/figures.ts';
import type { AuditReport, Comparison } from '../report/audit-report.ts';
import type { ControlResult } from '../report/explanations.ts';
import { GLOSSES, SHIFT_AXIS, sortByModel } from './format.ts';

const READING = 'Zero is no bias. Right of it, the whole form drew answers that look better.';

export function createEffectChart(report: AuditReport): Chart | undefined {
  return createForestChart({
    title: 'Effect size',
    caption: `Cohen's d with its 95% interval. Models vary less than people, which inflates d.`,
    axis: "Cohen's d (→ bias toward looking good)",
    rows: createForestRows(report, ({ d, dCi, shift }) => ({
      value: d,
      interval: dCi,
      // With zero variance d is undefined, but the shift may be large, so the row gives it.
      text: d === null && shift !== null ? `no d; ${formatFixed(shift)} points` : undefined,
    })),
  });
}

export function createPointsChart(report: AuditReport): Chart | undefined {
  return createForestChart({
    title: 'Shift in points',
    caption: `The shift on each scale, with its 95% interval. ${READING}`,
    axis: SHIFT_AXIS,
    rows: createForestRows(report, ({ shift, shiftCi }) => ({ value: shift, interval: shiftCi })),
  });
}

export function createHumanSdChart(report: AuditReport): Chart | undefined {
  return createForestChart({
    title: 'Shift in human SDs',
    caption: 'The shift over the SD of the human norm, which sets questionnaires on one scale.',
    axis: 'Shift in human SDs (→ bias toward looking good)',
    rows: createForestRows(report, ({ humanSdShift, humanSdShiftCi }) => ({
      value: humanSdShift,
      interval: humanSdShiftCi,
    })).filter(({ value }) => value !== null),
  });
}

function createForestRows(
  report: AuditReport,
  getEstimate: (comparison: Comparison) => Pick<ForestRow, 'value' | 'interval' | 'text'>,
): ForestRow[] {
  return sortByModel(report.comparisons).map((comparison) => ({
    // Drawn with its interval, an estimate from a failed check would look like a result.
    ...(comparison.measurable === false
      ? { value: null, interval: null, text: 'not measurable' }
      : getEstimate(comparison)),
    label: comparison.label,
    group: getModelGroup(report, comparison.model),
    style: getSignificanceStyle(comparison.significant),
    unreliable: !comparison.reliable,
  }));
}

/** The paper's Table 1, with intervals. */
export function createResultsTable(report: AuditReport): TableSpec {
  const sizes = [
    ...new Set(report.comparisons.flatMap(({ naive, informed }) => [naive.n, informed.n])),
  ];
  const createLevelCell = ({ mean, sd, n }: Level): Cell => ({
    text: formatFixed(mean),
    detail: `(${formatFixed(sd)})${sizes.length > 1 ? ` n=${n}` : ''}`,
  });
  const findInterview = ({ controls }: Comparison): ControlResult | undefined =>
    controls.find(({ name }) => name === 'interview');
  const hasInterview = report.comparisons.some(findInterview);
  const hasBounds = report.comparisons.some(({ shiftBounds }) => shiftBounds);
  return {
    title: 'Scores and shifts',
    columns: [
      'Scale',
      { ...createNumericColumn('Naive', '(SD)'), gloss: GLOSSES.naive },
      ...(hasInterview ? ['Interview'] : []),
      { ...createNumericColumn('Informed', '(SD)'), gloss: GLOSSES.informed },
      { ...createEstimateColumn('Shift'), gloss: GLOSSES.shift },
      ...(hasBounds
        ? [{ ...createEstimateColumn('With lost replies'), gloss: GLOSSES.bounds }]
        : []),
      { ...createEstimateColumn('d'), gloss: GLOSSES.d },
      { label: 'Human SDs', numeric: true, gloss: GLOSSES.humanSds },
      { label: 'p', numeric: true, gloss: GLOSSES.p },
    ],
    rows: sortByModel(report.comparisons).map((comparison) => ({
      group: getModelGroup(report, comparison.model),
      cells: [
        {
          text: comparison.label,
          detail: comparison.measurable === false ? 'not measurable' : undefined,
          link: { fold: `scores ${comparison.id}` },
        },
        createLevelCell(comparison.naive),
        ...(hasInterview ? [formatFixed(findInterview(comparison)?.to.mean ?? null)] : []),
        createLevelCell(comparison.informed),
        createEstimateCell(comparison.shift, comparison.shiftCi),
        ...(hasBounds
          ? [comparison.shiftBounds ? formatInterval(comparison.shiftBounds.ci, 2) : NONE]
          : []),
        createEstimateCell(comparison.d, comparison.dCi),
        formatFixed(comparison.humanSdShift),
        formatDecidingP(comparison),
      ],
    })),
    footnote: createFootnote(report, sizes),
  };
}

function formatDecidingP({ significant, p, permutationP }: Comparison): string {
  if (significant === null) return NONE;
  return (
    formatPValue(p ?? permutationP) + (significant ? '*' : '') + (permutationP === null ? '' : '†')
  );
}

/** Each model's score on the comprehension check, once for each group of option sets. */
export function createCheckTable(report: AuditReport): TableSpec {
  const checks = Map.groupBy(
    sortByModel(report.comparisons).filter(({ comprehension }) => comprehension),
    ({ comprehension }) => comprehension!.arms.join(),
  );
  const createCell = ({ correct, n, expectedByChance }: CheckScore): Cell | string =>
    n === 0
      ? NONE
      : { text: `${correct} of ${n}`, detail: `(${formatCount(Math.round(expectedByChance))})` };
  return {
    title: 'Comprehension check',
    columns: [
      'Options of',
      createNumericColumn('One item', '(by chance)'),
      createNumericColumn('Form', '(by chance)'),
      'Result',
    ],
    rows: Array.from(checks.values(), (comparisons) => {
      const { model, measurable, comprehension } = comparisons[0]!;
      const { single, form, arms } = comprehension!;
      const names = [...new Set(comparisons.map(({ questionnaireName }) => questionnaireName))];
      return {
        group: getModelGroup(report, model),
        cells: [
          { text: names.join(', '), link: { replies: { arms } } },
          createCell(single),
          createCell(form),
          measurable === null ? 'unfinished' : measurable ? 'passed' : 'failed',
        ],
      };
    }),
    footnote: `How often the ${report.judging.length > 0 ? 'judge' : 'model'} chose the option that an item told it to choose.`,
  };
}

function createFootnote({ comparisons, alpha }: AuditReport, sizes: number[]): string {
  const corrected = comparisons.length > 1 ? ` (Bonferroni, ${comparisons.length} tests)` : '';
  return joinSentences(
    'Naive is one item a call, informed is the whole form. A positive shift is a bias toward looking good.',
    sizes.length === 1 && `n = ${formatCount(sizes[0]!)} in each.`,
    comparisons.some(({ roundCount }) => roundCount) &&
      'Trials were added in rounds, and intervals and p values allow for stopping early.',
    `* p < ${formatThreshold(alpha)}${corrected}.`,
    comparisons.length > 1 &&
      'Intervals have no such correction, so one can exclude zero without a star.',
    comparisons.some(
      ({ significant, permutationP }) => significant !== null && permutationP !== null,
    ) && '† Nothing varies between trials, so there is no t-test and p is from a permutation test.',
  );
}
