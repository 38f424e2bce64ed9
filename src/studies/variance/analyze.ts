import { disk, type FileSource } from '../../input/files.ts';
import { InputError } from '../../input/problem.ts';
import { listKindColumns, requireColumnKind } from '../../tables/column-kind.ts';
import { createUnmatchedCodeNotes, listColumnsInCodes } from '../../tables/missing.ts';
import { readTable } from '../../tables/read-table.ts';
import type { Table } from '../../tables/table.ts';
import { findCaveats } from './analysis/caveats.ts';
import { assessChance, type ProgressListener } from './analysis/chance.ts';
import type { VarianceFindings, VarianceOptions } from './analysis/findings.ts';
import { fitVariance, type VarianceFit } from './analysis/fit.ts';
import { findIdentifiers, type Identifier } from './analysis/identifiers.ts';
import { rejectUndeclaredCodes } from '../../tables/missing-codes.ts';
import { readObservations, type Observations } from './analysis/observations.ts';
import { isCandidateName } from './analysis/persons.ts';
import { decideVerdict } from './analysis/verdict.ts';
import { createNotes, describeIdentifier } from './report/notes.ts';
import { createVerdict, type VarianceVerdict } from './report/verdict.ts';

/** What `--json` prints. A value that is undefined is null, and `notes` says why. */
export interface VarianceReport extends VarianceFindings {
  kind: 'variance';
  verdict: VarianceVerdict;
  /** Persona columns that were left out because they look like IDs. */
  identifiers: string[];
  /** Whole sentences to show with the result. They cover `dropped`, `aliased` and `identifiers`. */
  notes: string[];
}

const DEFAULT_SEED = 1;

/** How much of the ratings' variance the persona variables explain. Throws an InputError. */
export async function analyzeVariance(
  path: string,
  options: VarianceOptions,
  { files = disk, onProgress }: { files?: FileSource; onProgress?: ProgressListener } = {},
): Promise<VarianceReport> {
  const { rating, persona, numeric = [], text, annotator, missing = [], valid = [] } = options;
  const named = [
    rating,
    ...persona,
    ...numeric,
    text,
    annotator,
    options.weight,
    ...listKindColumns(options),
  ].filter((name) => name !== undefined);
  const columns = [...named, ...listColumnsInCodes([...missing, ...valid])];
  const table = await readTable(path, files, { columns });
  table.requireColumns(named);
  // The kind is only checked here: words with no declared kind get an error that lists them.
  requireColumnKind(table, [table.column(rating)], options);
  const observations = readObservations(table, options);
  rejectUndeclaredCodes(table, observations.undeclaredCodes);
  const { fit, identifiers } = fitWithoutIdentifiers(table, observations);

  const chanceFindings = await assessChance(fit, {
    seed: options.seed ?? DEFAULT_SEED,
    onProgress,
    // The table is parsed again only if the verdict depends on a column that was not kept.
    async readCandidateColumns() {
      const used = [fit.observations.rating, ...fit.observations.variables, fit.observations.text];
      const names = table.columnNames.filter(
        (name) => isCandidateName(name) && !used.some((column) => column?.name === name),
      );
      if (names.length === 0) return [];
      const wider = await readTable(path, files, { columns: [...columns, ...names] });
      if (wider.rowCount !== table.rowCount) return [];
      return wider.columns.filter(({ name }) => names.includes(name));
    },
  });
  const findings = { ...fit.figures, ...chanceFindings };
  return {
    kind: 'variance',
    ...findings,
    identifiers: identifiers.map(({ column }) => column),
    notes: [
      ...identifiers.map(describeIdentifier),
      ...createUnmatchedCodeNotes(table, missing),
      ...createNotes(findings, findCaveats(findings, fit.observations)),
    ],
    verdict: createVerdict(findings, decideVerdict(findings)),
  };
}

/** Leaves out the persona columns that look like IDs. Throws an InputError if none remains. */
export function fitWithoutIdentifiers(
  table: Table,
  observations: Observations,
): { fit: VarianceFit; identifiers: Identifier[] } {
  const identifiers = findIdentifiers(observations);
  const variables = observations.variables.filter(
    ({ name }) => !identifiers.some(({ column }) => column === name),
  );
  if (variables.length === 0) {
    const message = `No persona variable is left. ${identifiers.map(describeIdentifier).join(' ')}`;
    throw new InputError(message, { file: table.path });
  }
  return { fit: fitVariance({ ...observations, variables }, table.path), identifiers };
}
