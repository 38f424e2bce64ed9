import { normalizeLevel } from '../../../tables/levels.ts';
import type { Column } from '../../../tables/table.ts';
import type { VarianceFindings } from './findings.ts';
import { determinesOthers, determinesVariable } from './identifiers.ts';
import { findProbableCodes } from '../../../tables/missing-codes.ts';
import { isQuantity, type Observations, type Variable } from './observations.ts';

/** What the reader should know of the table, beyond the figures. */
export type Caveat =
  /** `text` is from the table reader. */
  | { reason: 'id-case'; text: string }
  | { reason: 'possible-id'; column: string; levelCount: number }
  | { reason: 'similar-levels'; column: string; level: string }
  | { reason: 'codes-as-levels'; column: string; codes: number[] }
  | { reason: 'single-annotator' | 'empty-annotator'; column: string }
  | { reason: 'changing-persona'; column: string; variables: string[] };

export function findCaveats(findings: VarianceFindings, observations: Observations): Caveat[] {
  const { variables, annotator, idNotes } = observations;
  return [
    ...idNotes.map((text): Caveat => ({ reason: 'id-case', text })),
    ...variables.flatMap((variable) =>
      isQuantity(variable) ? [] : findLevelCaveats(variable, variables),
    ),
    ...(annotator && findings.split ? findAnnotatorCaveats(annotator, findings, variables) : []),
  ];
}

function findLevelCaveats(variable: Column, variables: readonly Variable[]): Caveat[] {
  const { name: column, values } = variable;
  const caveats: Caveat[] = [];
  // With few other variables, an age or a country looks the same, so it is not left out.
  if (determinesOthers(variable, variables))
    caveats.push({ reason: 'possible-id', column, levelCount: values.length });

  const keys = values.map(normalizeLevel);
  const keySet = new Set(keys);
  const index = keys.findIndex((key) => /\p{L}[.,;]$/u.test(key) && keySet.has(key.slice(0, -1)));
  if (index >= 0) caveats.push({ reason: 'similar-levels', column, level: values[index]! });

  // The size of a code does not enter the fit here: declared or not, it is only a level.
  const numbers = values.filter(Boolean).map(Number);
  const codes = numbers.every(Number.isFinite) ? findProbableCodes(numbers) : [];
  if (codes.length > 0) caveats.push({ reason: 'codes-as-levels', column, codes });
  return caveats;
}

function findAnnotatorCaveats(
  annotator: Column,
  { persons }: VarianceFindings,
  variables: readonly Variable[],
): Caveat[] {
  const column = annotator.name;
  if (persons?.source !== 'annotator') return [{ reason: 'single-annotator', column }];
  if (annotator.values.includes('')) return [{ reason: 'empty-annotator', column }];
  const changing = variables.filter((variable) => !determinesVariable(annotator, variable));
  if (changing.length === 0) return [];
  return [{ reason: 'changing-persona', column, variables: changing.map(({ name }) => name) }];
}
