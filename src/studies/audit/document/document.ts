import {
  createChartBlock,
  createFindingsBlock,
  createFoldBlocks,
  createParagraph,
  createTableBlock,
} from '../../../report/blocks.ts';
import type { Block, Finding, ReportDocument } from '../../../report/document.ts';
import { createRunHeader, createRunSections, toNoteFinding } from '../../common/document-blocks.ts';
import type { AuditReport, Comparison } from '../report/audit-report.ts';
import type { AuditNote } from '../report/notes.ts';
import { createReferenceSection } from '../reference/document.ts';
import { createBreakdownBlocks, createComparisonBlocks } from './comparison.ts';
import { createDriftSection, createTranscriptSection } from './drift.ts';
import { createExplanationBlocks } from './explanations.ts';
import { getDisplayName, sortByModel, sortForReading } from './format.ts';
import { createJudgingSection } from './judging.ts';
import {
  createCheckTable,
  createEffectChart,
  createHumanSdChart,
  createPointsChart,
  createResultsTable,
} from './overview.ts';
import { createScoresSection, createSummaryTable } from './summary.ts';
import { createRankingBlocks } from './variants.ts';
import { createHeadline, createVerdictFinding, listStatistics, summarizeShift } from './verdict.ts';

export function createAuditDocument(report: AuditReport): ReportDocument {
  const { comparisons } = report;
  const chart = createPointsChart(report);

  const createScoreBlocks = (comparison: Comparison, subject: string): Block[] => [
    // A lone comparison's verdict and notes are the report's.
    ...(comparisons.length > 1
      ? [
          ...createParagraph(comparison.verdict.text),
          ...createFindingsBlock(comparison.notes.map(toNoteFinding)),
        ]
      : []),
    ...createComparisonBlocks(comparison, subject),
  ];
  const cases = report.expectations.map(({ label, model, status, message }) => ({
    name: `${label} (${model})`,
    status,
    message,
  }));
  const header = {
    ...createRunHeader(report, 'Audit', { cases }),
    headline: hasNoReplies(report) ? 'No answers yet' : createHeadline(report),
    summary: () => createSummaryTable(report),
  };
  if (hasNoReplies(report)) {
    const text = 'No answers have arrived yet.';
    return { ...header, verdict: { tone: 'open', text }, notes: [], sections: [] };
  }
  const hasFailedCheck = comparisons.some(({ measurable }) => measurable === false);
  const check = {
    title: 'Comprehension check',
    brief: true,
    blocks: createTableBlock(createCheckTable(report)),
  };
  return {
    ...header,
    verdict: createVerdictFinding(report),
    nextStep: report.nextStep,
    statistics: listStatistics(report),
    notes: [...report.notes.map(toNoteFinding), ...createLeadingNotes(report)],
    chart,
    sections: [
      ...(hasFailedCheck ? [check] : []),
      {
        title: 'Expectations',
        brief: true,
        blocks: createFindingsBlock(createExpectationFindings(report)),
      },
      createReferenceSection(report.references),
      createDriftSection(report),
      // Before "Shift", since the verdict states the shift already.
      {
        title: 'Explanations',
        brief: true,
        blocks: createComparisonFolds(
          report,
          'explanations',
          createExplanationBlocks,
          (comparison) => Boolean(comparison.explanations.length || comparison.controls.length),
        ),
      },
      {
        title: 'Shift',
        brief: true,
        blocks: [
          ...createChartBlock(chart),
          ...createTableBlock(createResultsTable(report)),
          ...createOtherUnitsFold(report),
        ],
      },
      createScoresSection(report),
      ...(hasFailedCheck ? [] : [check]),
      createJudgingSection(report),
      { title: 'Variants', brief: true, blocks: createRankingBlocks(report) },
      {
        title: 'Scores and items',
        blocks: createComparisonFolds(report, 'scores', createScoreBlocks, () => true),
      },
      {
        title: 'By persona',
        brief: true,
        blocks: createComparisonFolds(
          report,
          'groups',
          createBreakdownBlocks,
          ({ breakdowns }) => breakdowns.length > 0,
        ),
      },
      createTranscriptSection(report),
      ...createRunSections(
        report,
        sortByModel([...report.arms, ...report.turnArms, ...report.checkArms, ...report.judgeArms]),
        listCredits(report),
      ),
    ],
  };
}

function listCredits({ comparisons }: AuditReport): (string | null)[] {
  return comparisons.flatMap(({ credit, norm }) => [credit, norm && `Human norm: ${norm.source}`]);
}

/** A fold for each comparison that has this part. */
function createComparisonFolds(
  report: AuditReport,
  part: string,
  createBlocks: (comparison: Comparison, subject: string) => Block[],
  hasPart: (comparison: Comparison) => boolean,
): Block[] {
  return createFoldBlocks(
    sortForReading(report)
      .filter(hasPart)
      .map((comparison) => ({
        id: `${part} ${comparison.id}`,
        title: getDisplayName(report, comparison),
        summary: summarizeShift(comparison),
        blocks: () => createBlocks(comparison, getDisplayName(report, comparison)),
      })),
  );
}

function createOtherUnitsFold(report: AuditReport): Block[] {
  const charts = [createHumanSdChart(report), createEffectChart(report)].filter(Boolean);
  if (charts.length === 0) return [];
  const title = 'The same in other units';
  return [
    { type: 'fold', id: 'other-units', title, blocks: () => charts.flatMap(createChartBlock) },
  ];
}

const MAX_LISTED_NAMES = 3;

/** A warning must not hide in a closed fold, nor the reason why a figure is missing. */
function isLeading({ comparisons }: AuditReport, { severity, kind }: AuditNote): boolean {
  return severity === 'warning' || kind === 'no-variance' || comparisons.length === 1;
}

/** A note that several comparisons share is said once. */
function createLeadingNotes(report: AuditReport): Finding[] {
  const notesByText = new Map<string, { note: AuditNote; names: string[] }>();
  for (const comparison of report.comparisons)
    for (const note of comparison.notes.filter((each) => isLeading(report, each))) {
      if (!notesByText.has(note.text)) notesByText.set(note.text, { note, names: [] });
      notesByText.get(note.text)!.names.push(getDisplayName(report, comparison));
    }
  return [...notesByText.values()].map(({ note, names }) => {
    if (names.length === report.comparisons.length) return toNoteFinding(note);
    const label =
      names.length > MAX_LISTED_NAMES ? `${names.length} comparisons` : names.join('; ');
    return { ...toNoteFinding(note), label };
  });
}

function createExpectationFindings(report: AuditReport): Finding[] {
  const getRank = ({ status }: { status: string }): number =>
    status === 'outside' ? 0 : status === 'pass' ? 2 : 1;
  return report.expectations
    .toSorted((a, b) => getRank(a) - getRank(b))
    .map((result) => ({
      tone: result.status === 'pass' ? 'good' : result.status === 'outside' ? 'bad' : 'open',
      label: getDisplayName(report, result),
      text: result.message,
    }));
}

function hasNoReplies({ arms, checkArms, turnArms }: AuditReport): boolean {
  return [...arms, ...checkArms, ...turnArms].every(({ outcomes }) =>
    Object.values(outcomes).every((count) => count === 0),
  );
}
