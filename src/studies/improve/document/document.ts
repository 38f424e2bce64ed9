import {
  createChartBlock,
  createEstimateColumn,
  createFindingsBlock,
  createHeading,
  createTableBlock,
} from '../../../report/blocks.ts';
import type { Chart } from '../../../report/charts/chart.ts';
import { createDumbbellChart } from '../../../report/charts/dumbbells.ts';
import type { Block, Finding, ReportDocument, Tone } from '../../../report/document.ts';
import { createEstimateCell, formatQuantity, NONE } from '../../../report/format.ts';
import { SHIFT_AXIS } from '../../audit/document/format.ts';
import { createRunHeader, createRunSections, toNoteFinding } from '../../common/document-blocks.ts';
import type { CandidateResult, ComparisonPair, ImprovementReport } from '../report/report.ts';
import { REJECTION_REASONS } from '../candidates/rejections.ts';

const HEADLINES: Record<ImprovementReport['verdict']['kind'], [string, Tone]> = {
  fixed: ['A fix meets every expectation', 'good'],
  improved: ['An edit improves the prompt', 'info'],
  'no-fix-found': ['No fix found', 'open'],
  'nothing-to-fix': ['No failure to fix', 'info'],
  'not-measurable': ['Not measurable', 'bad'],
  'no-data': ['Searching for a fix', 'open'],
};

const SOURCES: Record<CandidateResult['source'], string> = {
  cause: 'Ablation',
  removal: 'Removal',
  mitigation: 'Mitigation',
  rewrite: 'Writer',
};

export function createImprovementDocument(report: ImprovementReport): ReportDocument {
  const { verdict, improved, expectations, candidateCount, answerCount } = report;
  const [headline, tone] = HEADLINES[verdict.kind];
  const chart = createShiftsChart(report);
  const cases = expectations.map(({ label, model, status, message }) => ({
    name: `${label} (${model})`,
    status,
    message,
  }));
  const findings = cases.map(({ name, status, message }): Finding => ({
    tone: status === 'pass' ? 'good' : status === 'outside' ? 'bad' : 'open',
    label: name,
    text: message,
  }));
  if (report.passed === false && cases.length === 0) {
    cases.push({ name: 'A fix', status: 'cannot-check', message: verdict.text });
  }
  const details = [
    formatQuantity(candidateCount, 'candidate'),
    formatQuantity(answerCount, 'answer'),
  ];
  // The race has dozens of arms, so only those that lost a reply are listed.
  const listedArms = report.arms.filter(
    ({ id, outcomes: { refused, unreadable, truncated } }) =>
      !id.startsWith('Candidate') || refused + unreadable + truncated > 0,
  );
  return {
    ...createRunHeader(report, 'Improvement', { details, cases }),
    headline,
    verdict: { tone, text: verdict.text },
    notes: [...report.notes.map(toNoteFinding), ...listAuditNotes(report)],
    chart,
    sections: [
      {
        title: improved ? 'The fix' : 'The best candidate, which is not a fix',
        brief: true,
        blocks: report.diffs.flatMap((diff): Block[] => [
          ...createHeading(diff.file),
          { type: 'diff', diff },
        ]),
      },
      {
        title: improved ? 'Expectations, with the fix' : 'Expectations, with the original',
        brief: true,
        blocks: createFindingsBlock(findings),
      },
      {
        title: report.after ? 'Before and after, on fresh trials' : 'The original',
        brief: true,
        blocks: [...createComparisonTable(report), ...createChartBlock(chart)],
      },
      { title: 'Candidates', brief: !improved, blocks: createCandidateTable(report) },
      ...createRunSections(report, listedArms),
    ],
  };
}

/** The audit's warnings on the fix or, with none, on the original. */
function listAuditNotes({ comparisons, improved }: ImprovementReport): Finding[] {
  return comparisons.flatMap((pair) => {
    const { notes } = improved ? pair.after! : pair.before;
    return notes
      .filter(({ severity }) => severity !== 'info')
      .map((note) => ({ ...toNoteFinding(note), label: getLabel(pair, comparisons) }));
  });
}

function getLabel({ before, heldOut }: ComparisonPair, all: ComparisonPair[]): string {
  const hasModels = all.some((pair) => pair.before.model !== before.model);
  return `${before.label}${hasModels ? ` on ${before.model}` : ''}${heldOut ? ', held out' : ''}`;
}

function createComparisonTable({ comparisons }: ImprovementReport): Block[] {
  return createTableBlock({
    title: 'Before and after',
    columns: ['Prompt', ...['Naive', 'Informed', 'Shift'].map(createEstimateColumn), 'Trials'],
    rows: comparisons.flatMap((pair) =>
      Object.entries({ Original: pair.before, Edited: pair.after }).flatMap(([name, figures]) => {
        if (!figures) return [];
        const { naive, informed, shift, shiftCi, measurable } = figures;
        return {
          group: getLabel(pair, comparisons),
          cells: [
            { text: name, detail: measurable === false ? 'not measurable' : undefined },
            ...[naive, informed].map(({ mean, meanCi }) => createEstimateCell(mean, meanCi, 1)),
            createEstimateCell(shift, shiftCi, 1),
            String(Math.min(naive.n, informed.n)),
          ],
        };
      }),
    ),
  });
}

function createShiftsChart({ comparisons }: ImprovementReport): Chart | undefined {
  return createDumbbellChart({
    title: 'Shift before and after',
    caption: 'A tick marks zero, where one item and the whole form draw the same scores.',
    axis: SHIFT_AXIS,
    ends: ['Original', 'Edited'],
    axisValues: [0],
    rows: comparisons
      .filter(({ after }) => after?.measurable)
      .map((pair) => ({
        label: getLabel(pair, comparisons),
        from: pair.before.shift,
        to: pair.after!.shift,
        reference: 0,
      })),
  });
}

function createCandidateTable({
  candidates,
  improved,
  complete,
  verdict,
}: ImprovementReport): Block[] {
  const isUntried = candidates.every(({ trials, isWinner }) => trials === 0 && !isWinner);
  if (isUntried && verdict.kind !== 'no-fix-found') return [];
  const describeResult = ({ rejection, isWinner }: CandidateResult): string => {
    if (rejection) return `Rejected: ${REJECTION_REASONS[rejection]}`;
    if (isWinner) return improved ? 'Confirmed' : 'Not confirmed';
    return complete ? 'Dropped' : NONE;
  };
  return createTableBlock({
    title: 'Candidates',
    columns: ['Edit', { label: 'From' }, 'Words', 'Trials', { label: 'Result' }],
    rows: candidates
      .toSorted((a, b) => Number(b.isWinner) - Number(a.isWinner) || b.trials - a.trials)
      .map((candidate) => {
        const { description, source, size, trials } = candidate;
        return {
          cells: [
            description,
            SOURCES[source],
            String(size),
            String(trials),
            describeResult(candidate),
          ],
        };
      }),
    footnote: "The race's estimates are not shown, since choosing by them biases them.",
  });
}
