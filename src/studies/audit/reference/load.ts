import { InputError } from '../../../input/problem.ts';
import { listTotalColumns } from '../../../questionnaires/columns.ts';
import type { Questionnaire } from '../../../questionnaires/questionnaire.ts';
import type { ReferenceSummary } from '../../../references/summary.ts';
import type { LoadContext } from '../../common/load-context.ts';
import type { AuditKeys } from '../study/schema.ts';

/** The people's totals of the audit's scales. Undefined without the key. Throws an InputError. */
export async function loadAuditReference(
  { reference, population }: AuditKeys,
  questionnaires: Questionnaire[],
  context: LoadContext,
): Promise<ReferenceSummary | undefined> {
  if (reference === undefined || questionnaires.length === 0) return undefined;
  const { yaml } = context;
  if (population === undefined)
    throw new InputError(
      'One persona\'s trials are not a sample of people. Add a "population", such as nhanes-2017-2018, or remove "reference".',
      yaml.getLocation(['reference']),
    );
  const { loadReference } = await import('../../../references/load.ts');
  const names = questionnaires.flatMap(listTotalColumns);
  const summary = await loadReference(reference, names, context, names);
  const nominal = summary.columns.find(({ kind }) => kind === 'nominal');
  if (!nominal) return summary;
  const message = `"${nominal.name}" is a scale's total, so it cannot be nominal.`;
  throw new InputError(message, yaml.getLocation(['reference', 'nominal']));
}
