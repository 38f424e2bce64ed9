import { createParagraph } from '../../../report/blocks.ts';
import type { ReportDocument } from '../../../report/document.ts';
import type { TidyRow, TidyTable } from '../../../report/export/csv.ts';
import { formatQuantity, joinSentences } from '../../../report/format.ts';
import type { Check, MatchFindings } from '../analysis/findings.ts';
import type { MatchReport } from '../report.ts';
import { createMatchVerdict } from '../verdict.ts';
import { createDistributionChart } from './charts.ts';
import { createMatchSections } from './sections.ts';

export function createMatchDocument(report: MatchReport): ReportDocument {
  const { table, arm, synthetic, reference, expectations } = report;
  const verdict = createMatchVerdict(report);
  const unmet = expectations.filter(({ status }) => status !== 'pass').map(({ name }) => name);
  return {
    file: table,
    title: `${table} against ${reference.name}`,
    byline: [
      ...(arm === null ? [] : [arm]),
      formatQuantity(synthetic.rowCount, 'synthetic row'),
      formatQuantity(reference.rowCount, 'person', 'people') +
        (reference.design.weight === null ? '' : ', weighted'),
    ],
    // The name of an arm starts with its model.
    models: arm === null ? [] : [arm],
    headline: verdict.text,
    verdict,
    notes: [
      ...(unmet.length > 0
        ? [
            {
              tone: 'bad' as const,
              text: `Expected to be equivalent, but not shown to be: ${unmet.join(', ')}.`,
            },
          ]
        : []),
      ...report.notes.map((text) => ({ tone: 'info' as const, text })),
    ],
    chart: createDistributionChart(report.columns[0]!),
    sections: [
      ...createMatchSections(report),
      { title: 'Method', blocks: listMatchMethods(report).flatMap(createParagraph) },
    ],
    gate: {
      isMeasured: report.measured,
      cases: expectations.map(({ label, status, message }) => ({ name: label, status, message })),
    },
    figures: () => createFigureTable(report),
  };
}

/** Paragraphs for a methods section. */
export function listMatchMethods({ reference, synthetic, margins }: MatchFindings): string[] {
  const { weight, psu, strata } = reference.design;
  return [
    joinSentences(
      `The reference was ${reference.name}${weight === null ? '' : `, weighted by ${weight}`}.`,
      reference.credit,
      'Standard errors are linearised, and intervals include the sampling error of both tables.',
      (psu ?? strata) !== null && "Those of the reference follow its survey's clusters and strata.",
      synthetic.clusterCount !== null &&
        `The synthetic rows form ${formatQuantity(synthetic.clusterCount, 'cluster')}.`,
    ),
    `A use is equivalent if the 95% interval of each of its figures is within the margin: ${margins.means} reference SDs for means, shares and shape, a factor of ${margins.spread} for SDs, ${margins.subgroups} SDs for groups and three quarters of that for gaps, and ${margins.structure} for correlations. It is different if a figure is not equivalent and differs significantly, after a Bonferroni correction that holds the four uses to 5% together.`,
  ];
}

/** One row for each tested figure and each distance. */
function createFigureTable({ columns, subgroups, structure }: MatchFindings): TidyTable {
  const toRow = ({
    figure,
    label,
    synthetic,
    reference,
    value,
    ci,
    limits,
    status,
  }: Check): TidyRow => [
    figure,
    label,
    synthetic,
    reference,
    value,
    ...(ci ?? [null, null]),
    ...limits,
    status,
    null,
  ];
  const distances = columns.flatMap((column) =>
    (['wasserstein', 'totalVariation'] as const)
      .filter((name) => column[name] !== null)
      .map((name) => [
        name,
        column.name,
        null,
        null,
        column[name],
        null,
        null,
        null,
        null,
        null,
        column.noiseFloor[name],
      ]),
  );
  const checks = [
    ...columns.flatMap((column) => [...column.checks, ...column.prevalences]),
    ...subgroups.flatMap(({ figures }) => figures.flatMap(({ groups, gap }) => [...groups, gap])),
    ...structure.correlations,
    ...structure.alphas,
    structure.duplicates,
  ];
  return {
    columns: [
      'figure',
      'label',
      'synthetic',
      'reference',
      'value',
      'ci_low',
      'ci_high',
      'limit_low',
      'limit_high',
      'status',
      'noise_floor',
    ],
    rows: [...checks.filter((check) => check !== null).map(toRow), ...distances],
  };
}
