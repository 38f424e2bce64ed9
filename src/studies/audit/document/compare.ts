import {
  createChartBlock,
  createColumnsBlock,
  createEstimateColumn,
  createFactsBlock,
  createFindingsBlock,
  createHeading,
  createParagraph,
  createTableBlock,
  type TableSpec,
} from '../../../report/blocks.ts';
import type { Chart } from '../../../report/charts/chart.ts';
import { createDumbbellChart } from '../../../report/charts/dumbbells.ts';
import { createForestChart, getSignificanceStyle } from '../../../report/charts/forest.ts';
import type { Block, Cell, Finding, ReportDocument } from '../../../report/document.ts';
import {
  createEstimateCell,
  formatPValue,
  formatThreshold,
  formatTimestamp,
  formatWithInterval,
} from '../../../report/format.ts';
import type { ComparedShift } from '../analysis/compare.ts';
import type { CompareReport, ShiftChange } from '../report/compare-report.ts';
import { SHIFT_AXIS } from './format.ts';

type Change = ShiftChange & { group?: string };

export function createCompareDocument(report: CompareReport): ReportDocument {
  const { before, after } = report;
  const changes = groupByModels(report.changes);
  const change = createChangeChart(changes);
  const files = before.file === after.file ? after.file : `${before.file} and ${after.file}`;
  return {
    file: after.file,
    title: `Two runs of ${files}`,
    byline: [`${formatTimestamp(before.started)} → ${formatTimestamp(after.started)}`],
    models: [...new Set(changes.flatMap((each) => [each.before.model, each.after.model]))],
    headline: createHeadline(changes),
    verdict: { tone: report.comparable ? 'info' : 'warning', text: report.verdict },
    notes: report.notes.map((text) => ({ tone: 'warning', text })),
    chart: change,
    sections: [
      {
        title: 'What changed',
        brief: true,
        blocks: [
          ...createColumnsBlock(createDiffBlocks(report), [
            ...createChartBlock(change),
            ...createChartBlock(createShiftsChart(changes)),
          ]),
          ...createTableBlock(createChangesTable(changes, report.alpha)),
          ...createFindingsBlock(changes.flatMap((each) => createFindings(each, report.verdict))),
        ],
      },
      {
        title: 'Drift',
        brief: true,
        blocks: createFindingsBlock(changes.flatMap(createDriftFindings)),
      },
      { title: 'Runs', blocks: createFactsBlock({ Before: before.folder, After: after.folder }) },
    ],
  };
}

function createDriftFindings({ label, group, drift }: Change): Finding[] {
  if (!drift) return [];
  return [{ tone: 'info', label: group ? `${label}, ${group}` : label, text: drift.text }];
}

/** Under their models' names, where there is more than one pair of models. */
function groupByModels(changes: ShiftChange[]): Change[] {
  const formatModels = ({ before, after }: ShiftChange): string =>
    before.model === after.model ? after.model : `${before.model} → ${after.model}`;
  if (changes.every((change) => formatModels(change) === formatModels(changes[0]!))) return changes;
  return changes.map((change) => ({ ...change, group: formatModels(change) }));
}

function createHeadline(changes: Change[]): string {
  const compared = changes.filter(({ change }) => change !== null);
  if (compared.length === 0) return 'The runs are not comparable';
  if (compared.length > 1)
    return `${compared.filter(({ significant }) => significant).length} of ${compared.length} shifts changed`;
  const { label, change, changeCi } = compared[0]!;
  return `${label}: the shift changed by ${formatWithInterval(change, changeCi, 1)} points`;
}

function createDiffBlocks({ diffs }: CompareReport): Block[] {
  if (diffs.length === 0) return createParagraph('The two runs have the same file.');
  return diffs.flatMap((diff): Block[] => [...createHeading(diff.file), { type: 'diff', diff }]);
}

function createChangeChart(changes: Change[]): Chart | undefined {
  return createForestChart({
    title: 'Change in shift',
    caption: 'The shift after minus the shift before, with its own 95% interval.',
    axis: 'Change in points',
    rows: changes.map(({ label, group, change, changeCi, comparable, significant, reliable }) => ({
      label,
      group,
      value: change,
      interval: changeCi,
      text: comparable ? undefined : 'not comparable',
      style: getSignificanceStyle(significant),
      unreliable: !reliable,
    })),
  });
}

function createShiftsChart(changes: Change[]): Chart | undefined {
  return createDumbbellChart({
    title: 'Shift before and after',
    caption: 'A tick marks zero, where one item and the whole form draw the same scores.',
    axis: SHIFT_AXIS,
    ends: ['Before', 'After'],
    axisValues: [0],
    rows: changes
      .filter(({ comparable }) => comparable)
      .map(({ label, group, before, after }) => ({
        label,
        group,
        from: before.shift,
        to: after.shift,
        reference: 0,
      })),
  });
}

function createChangesTable(changes: Change[], alpha: number): TableSpec {
  const createShiftCell = ({ shift, shiftCi }: ComparedShift): Cell =>
    createEstimateCell(shift, shiftCi);
  return {
    title: 'Shifts in both runs',
    columns: ['Scale', ...['Shift before', 'Shift after', 'Change'].map(createEstimateColumn), 'p'],
    rows: changes.map(({ label, group, before, after, change, changeCi, p, significant }) => ({
      group,
      cells: [
        label,
        createShiftCell(before),
        createShiftCell(after),
        createEstimateCell(change, changeCi),
        formatPValue(p) + (significant ? '*' : ''),
      ],
    })),
    footnote: `In points. A positive shift is a bias toward looking good. * p < ${formatThreshold(alpha)}.`,
  };
}

function createFindings(
  { label, group, comparable, text, notes }: Change,
  verdict: string,
): Finding[] {
  const subject = group ? `${label}, ${group}` : label;
  const findings: Finding[] = [
    { tone: comparable ? 'info' : 'warning', label: subject, text },
    ...notes.map((note): Finding => ({ tone: 'warning', label: subject, text: note })),
  ];
  return findings.filter((finding) => !verdict.includes(finding.text));
}
