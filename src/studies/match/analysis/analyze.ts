/** The pure analysis: a synthetic table against the summary of a reference. */
import { InputError } from '../../../input/problem.ts';
import { summarizeSample } from '../../../references/summarize.ts';
import { MIN_GROUP_ROWS, type ReferenceSummary } from '../../../references/summary.ts';
import type { TidyTable } from '../../../report/export/csv.ts';
import { formatCount, formatPercent } from '../../../report/format.ts';
import { TableBuilder } from '../../../tables/table-builder.ts';
import { formatQuotedList, type Table } from '../../../tables/table.ts';
import { alignTable, type AlignOptions } from './align.ts';
import { decideUse } from './checks.ts';
import { compareColumn } from './columns.ts';
import { DEFAULT_MARGINS, USES, type Check, type Margins, type MatchFindings } from './findings.ts';
import { decomposeDifferences, rakeSample } from './reweight.ts';
import { compareStructure, selectDuplicateSet } from './structure.ts';
import { compareSubgroups } from './subgroups.ts';

export interface AnalysisOptions extends AlignOptions {
  margins?: Partial<Margins>;
  /** Judges the table as raked to the reference's shares of `by`. */
  reweight?: boolean;
  /** Why the synthetic answers are no measurement, as a sentence. No use is then checked. */
  unmeasuredReason?: string;
  /** For a run: how many rows were asked, by column. An asked row with no value is a lost answer. */
  askedCounts?: Record<string, number>;
}

/** A share of empty cells above which a column's figures get a note. */
const MAX_UNNOTED_EMPTY_SHARE = 0.1;
/** No use passes with more: of a run's answers, or of a table's rows beyond the reference's share. */
const MAX_LOST_SHARE = 0.05;
const MAX_EXCESS_EMPTY_SHARE = 0.1;

/** For rows held in memory. Throws an InputError if there are none. */
export function createTable(name: string, { columns, rows }: TidyTable): Table {
  const builder = new TableBuilder(name, {});
  for (const column of columns) builder.addColumn(column);
  let line = 1;
  for (const row of rows)
    builder.addRow(
      row.map((cell) => String(cell ?? '')),
      ++line,
    );
  return builder.build();
}

/** Throws an InputError. */
export function analyzeMatch(
  table: Table,
  stored: ReferenceSummary,
  options: AnalysisOptions = {},
): MatchFindings {
  const margins = { ...DEFAULT_MARGINS, ...options.margins };
  const { sample, reference, getName, notes } = alignTable(table, stored, options);
  const raked = sample.groupings.length > 0 ? rakeSample(sample, reference) : null;
  if (options.reweight && !raked)
    throw new InputError('"reweight" needs "by" columns whose groups are in both tables.');
  const duplicateSet = selectDuplicateSet(reference);
  const synthetic = summarizeSample(options.reweight ? raked!.sample : sample, {
    cutoffs: reference.columns.flatMap((column) =>
      column.kind === 'ordered'
        ? column.prevalences.map(({ cutoff }) => ({ column: column.name, cutoff }))
        : [],
    ),
    correlations: reference.correlations.map(({ columns }) => columns),
    scales: reference.scales.map(({ items }) => items),
    duplicates: [
      reference.columns.map(({ name }) => name),
      ...(duplicateSet ? [duplicateSet.columns] : []),
    ],
  });

  const columns = reference.columns.map((column, index) =>
    compareColumn(getName(column.name), synthetic.columns[index]!, column, margins),
  );
  const subgroups = compareSubgroups(synthetic, reference, getName, margins.subgroups);
  const structure = compareStructure(synthetic, reference, getName, margins.structure);
  const columnChecks = columns.flatMap(({ checks, prevalences }) => [...checks, ...prevalences]);
  const isSpread = ({ figure }: Check): boolean => figure === 'sd' || figure === 'shape';
  const checks = {
    means: columnChecks.filter((check) => !isSpread(check)),
    spread: columnChecks.filter(isSpread),
    subgroups: subgroups.checks,
    structure: [
      ...structure.correlations,
      ...structure.alphas,
      ...(structure.duplicates ? [structure.duplicates] : []),
    ],
  };
  const measured = options.unmeasuredReason === undefined && checks.means.some(({ ci }) => ci);
  const uses = Object.fromEntries(
    USES.map((use) => [use, decideUse(use, measured ? checks[use] : [])]),
  ) as MatchFindings['uses'];
  // Duplicates can refute the structure, but cannot show that it holds.
  if (structure.correlations.length === 0 && uses.structure.status !== 'different')
    uses.structure = decideUse('structure', []);
  const sparseColumns = columns
    .filter(({ name, synthetic: { n }, reference: people }, index) => {
      const askedCount = options.askedCounts?.[name];
      if (askedCount === undefined)
        return people.n / reference.rowCount - n / synthetic.rowCount > MAX_EXCESS_EMPTY_SHARE;
      const answerCount = sample.columns[index]!.codes.filter((code) => code >= 0).length;
      return askedCount - answerCount > MAX_LOST_SHARE * askedCount;
    })
    .map(({ name }) => name);
  for (const use of USES) {
    if (uses[use].status === 'equivalent' && sparseColumns.length > 0)
      uses[use] = { ...uses[use], status: 'inconclusive', sparseColumns };
  }

  const { name, credit, design, rowCount } = reference;
  const findings: MatchFindings = {
    measured,
    synthetic: {
      rowCount: synthetic.rowCount,
      clusterCount: sample.design.clusters?.count ?? null,
    },
    reference: { name, credit, design, rowCount },
    margins,
    uses,
    columns,
    subgroups: subgroups.createMatches(),
    reweighting: raked && {
      applied: Boolean(options.reweight),
      ...decomposeDifferences(
        sample,
        options.reweight ? null : synthetic,
        raked,
        reference,
        getName,
      ),
    },
    structure,
    notes: [options.unmeasuredReason ?? [], reference.notes, notes].flat(),
  };
  if (raked && !raked.isConverged)
    findings.notes.push(
      "No weights give the reference's shares in all of the subgroups at once, so the reweighting is approximate.",
    );
  findings.notes.push(...createNotes(findings, table.rowCount));
  return findings;
}

function createNotes(
  { synthetic, columns, subgroups, reweighting }: MatchFindings,
  rowCount: number,
): string[] {
  const notes: string[] = [];
  if (synthetic.rowCount < rowCount)
    notes.push(
      `Synthetic rows left out for having no weight: ${formatCount(rowCount - synthetic.rowCount)}.`,
    );
  const sparse = columns.filter(
    (column) => column.synthetic.n < (1 - MAX_UNNOTED_EMPTY_SHARE) * synthetic.rowCount,
  );
  if (sparse.length > 0) {
    const names = formatQuotedList(sparse.map(({ name }) => name));
    notes.push(
      `Over ${formatPercent(MAX_UNNOTED_EMPTY_SHARE)} of the synthetic rows have no value in ${names}. The figures describe the other rows.`,
    );
  }
  for (const { by, groups } of subgroups) {
    const small = groups.filter(({ reference }) => reference.n > 0 && reference.n < MIN_GROUP_ROWS);
    if (small.length > 0)
      notes.push(
        `In "${by}", the reference has under ${MIN_GROUP_ROWS} rows of ${formatQuotedList(small.map(({ label }) => label))}, so they are not compared.`,
      );
  }
  if (reweighting?.uncoveredShare)
    notes.push(
      `Reweighting cannot stand in for the ${formatPercent(reweighting.uncoveredShare)} of people whose group has no synthetic row.`,
    );
  return notes;
}
