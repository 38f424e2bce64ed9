/** A cohort's verdict, tables and charts. Webviews load this file. */
import {
  createChartBlock,
  createEstimateColumn,
  createFindingsBlock,
  createFoldBlocks,
  createTableBlock,
  addHeading,
} from '../../report/blocks.ts';
import { createDumbbellChart } from '../../report/charts/dumbbells.ts';
import type { Block, Finding, ReportDocument, Section, Tone } from '../../report/document.ts';
import {
  formatCount,
  formatFixed,
  formatList,
  formatPercent,
  formatQuantity,
  joinSentences,
  NONE,
} from '../../report/format.ts';
import { createRunHeader, createRunSections, toNoteFinding } from '../common/document-blocks.ts';
import { createDistributionChart } from '../match/document/charts.ts';
import { createMatchSections } from '../match/document/sections.ts';
import { createMatchVerdict, formatFigure, formatRange } from '../match/verdict.ts';
import type { FieldFigure } from './analysis.ts';
import type { CohortResult, GenerateReport } from './report.ts';

type Contrast = GenerateReport['contrasts'][number];
type Subject = Pick<FieldFigure, 'field' | 'category'>;

const TONES_BY_SEVERITY: Tone[] = ['warning', 'bad', 'open', 'good', 'info'];
const MAX_NAMED_DIFFERENCES = 3;

export function createGenerateDocument(report: GenerateReport): ReportDocument {
  const { cohorts, contrasts, expectations } = report;
  const verdicts = cohorts.map(createCohortVerdict);
  const text = joinSentences(...verdicts.map((verdict) => verdict.text));
  const column = cohorts[0]!.match?.columns[0];
  const isSingle = cohorts.length === 1;
  const recordCount = cohorts.reduce((sum, cohort) => sum + cohort.recordCount, 0);
  const cases = expectations.map(({ label, status, message }) => ({
    name: label,
    status,
    message,
  }));
  return {
    ...createRunHeader(report, 'Cohort', {
      details: [formatQuantity(recordCount, 'record')],
      cases,
    }),
    headline: text,
    verdict: {
      tone: TONES_BY_SEVERITY.find((tone) => verdicts.some((verdict) => verdict.tone === tone))!,
      text: joinSentences(text, ...contrasts.map((own) => describeContrast(own, report))),
    },
    notes: [
      ...report.notes.map(toNoteFinding),
      ...[...new Set(cohorts.flatMap(({ match }) => match?.notes ?? []))]
        .filter((note) => isSingle && note !== cohorts[0]!.unmeasuredReason)
        .map((note): Finding => ({ tone: 'info', text: note })),
    ],
    chart: column && createDistributionChart(column),
    sections: [
      {
        title: 'Expectations',
        brief: true,
        blocks: createFindingsBlock(
          cases.map(({ name, status, message }) => ({
            tone: status === 'pass' ? 'good' : status === 'fail' ? 'bad' : 'open',
            label: name,
            text: message,
          })),
        ),
      },
      { title: 'Records', brief: true, blocks: createRecordBlocks(cohorts) },
      {
        title: 'Variants',
        brief: true,
        blocks: contrasts.flatMap((own) => createContrastBlocks(own, report)),
      },
      ...(isSingle
        ? createCohortSections(cohorts[0]!, 'cohort')
        : createSeveralCohortSections(cohorts)),
      ...createRunSections(
        report,
        report.arms,
        cohorts.map(({ match }) => match?.reference.credit ?? null),
      ),
    ],
  };
}

function createCohortVerdict(cohort: CohortResult): Finding {
  const { label, match, unmeasuredReason, recordCount, duplicateCount } = cohort;
  const description = `${formatQuantity(recordCount, 'record')}, of which ${formatCount(recordCount - duplicateCount)} distinct.`;
  const { tone, text }: Finding = unmeasuredReason
    ? { tone: 'warning', text: unmeasuredReason }
    : match
      ? createMatchVerdict(match)
      : { tone: 'info', text: description };
  return { tone, text: label ? `${label}: ${text}` : text };
}

function getFigureName({ field, category }: Subject): string {
  return category === null ? field : `${field}: ${category}`;
}

function getFigureKind({ category }: Subject): { figure: 'mean' | 'share' } {
  return { figure: category === null ? 'mean' : 'share' };
}

function getContrastLabel({ model, variant }: Contrast, { cohorts }: GenerateReport): string {
  return cohorts.find((own) => own.model === model && own.variant === variant)!.label;
}

function describeContrast(contrast: Contrast, report: GenerateReport): string | null {
  const { baseline, figures } = contrast;
  if (!figures.some(({ differenceCi }) => differenceCi)) return null;
  const subject = getContrastLabel(contrast, report);
  const differences = figures.filter(({ significant }) => significant);
  if (differences.length === 0)
    return `No difference was detected between "${subject}" and "${baseline}".`;
  const named = differences.slice(0, MAX_NAMED_DIFFERENCES).map((figure) => {
    const [value, first] = [figure.value, figure.baseline].map((number) =>
      formatFigure(getFigureKind(figure), number),
    );
    return `${getFigureName(figure)} (${value} against ${first})`;
  });
  const rest = differences.length - named.length;
  if (rest > 0) named.push(formatQuantity(rest, 'other figure'));
  return `"${subject}" differs from "${baseline}" in ${formatList(named)}.`;
}

function createContrastBlocks(contrast: Contrast, report: GenerateReport): Block[] {
  const { baseline, variant, figures } = contrast;
  const title = `${getContrastLabel(contrast, report)} against ${baseline}`;
  const shares = figures.filter(({ category }) => category !== null);
  return addHeading(title, [
    ...createTableBlock({
      title,
      columns: [
        'Field',
        baseline,
        variant,
        createEstimateColumn('Difference'),
        { label: 'Result' },
      ],
      rows: figures.map((figure) => {
        const kind = getFigureKind(figure);
        const { differenceCi, significant } = figure;
        return {
          cells: [
            getFigureName(figure),
            formatFigure(kind, figure.baseline),
            formatFigure(kind, figure.value),
            {
              text: formatFigure(kind, figure.difference).replace('%', ' pts'),
              detail: differenceCi ? formatRange(kind, differenceCi) : undefined,
            },
            significant ? 'different' : 'not detected',
          ],
        };
      }),
      footnote: 'The result allows for the number of figures; the intervals do not.',
    }),
    ...createChartBlock(
      createDumbbellChart({
        title: 'Shares by variant',
        subject: variant,
        caption: 'The share of each value under the two variants.',
        axis: 'Share (%)',
        ends: [baseline, variant],
        axisValues: [0],
        rows: shares.map((figure) => ({
          label: getFigureName(figure),
          from: 100 * figure.baseline,
          to: 100 * figure.value,
        })),
      }),
    ),
  ]);
}

function createRecordBlocks(cohorts: CohortResult[]): Block[] {
  return [
    ...createTableBlock({
      title: 'Records',
      columns: ['Cohort', 'Requested', 'Valid', 'Invalid', 'Duplicates'],
      rows: cohorts.map((cohort) => ({
        cells: [
          cohort.label || cohort.model,
          formatCount(cohort.requestedCount),
          formatCount(cohort.recordCount),
          {
            text: formatCount(cohort.invalidCount),
            detail: cohort.invalidRate ? `(${formatPercent(cohort.invalidRate)})` : undefined,
          },
          formatCount(cohort.duplicateCount),
        ],
      })),
    }),
    ...createTableBlock({
      title: 'Invalid records by reason',
      columns: ['Reason', 'Records'],
      rows: cohorts.flatMap(({ label, invalidReasons }) =>
        invalidReasons.map(({ reason, count }) => ({
          group: label || undefined,
          cells: [reason, formatCount(count)],
        })),
      ),
      footnote: 'Invalid records stay in the replies, and are in no other figure.',
    }),
  ];
}

function createCohortSections({ match, figures }: CohortResult, id: string): Section[] {
  const blocks = createTableBlock({
    title: 'Fields',
    columns: ['Field', 'Mean or share', 'SD', 'Range'],
    rows: figures
      .filter(({ estimate }) => estimate)
      .map((figure) => ({
        cells: [
          getFigureName(figure),
          formatFigure(getFigureKind(figure), figure.estimate!.value),
          formatFixed(figure.sd),
          figure.range?.join(' to ') ?? NONE,
        ],
      })),
  });
  return [
    ...(match ? createMatchSections(match, id) : []),
    { title: 'Fields', brief: !match, blocks },
  ];
}

/** The first of each cohort's sections is its summary. The others fold away. */
function createSeveralCohortSections(cohorts: CohortResult[]): Section[] {
  const parts = cohorts.map((cohort) => {
    const id = `cohort ${cohort.label}`;
    const [summary, ...details] = createCohortSections(cohort, id);
    const notes = (cohort.match?.notes ?? []).map((text): Finding => ({ tone: 'info', text }));
    const blocks = (): Block[] => [
      ...createFindingsBlock(notes),
      ...details.flatMap((section) => addHeading(section.title, section.blocks)),
    ];
    const title = cohort.label || cohort.model;
    return {
      summary: addHeading(title, summary!.blocks),
      folds: cohort.match ? [{ id, title, blocks }] : [],
    };
  });
  return [
    { title: 'Each cohort', brief: true, blocks: parts.flatMap(({ summary }) => summary) },
    { title: 'Against people', blocks: createFoldBlocks(parts.flatMap(({ folds }) => folds)) },
  ];
}
