/** Whether a question's options have an order, and the expectations that depend on that. */
import { InputError } from '../../input/problem.ts';
import { createUnknownNameProblem } from '../../input/suggest.ts';
import { inferLabelKind } from '../../tables/column-kind.ts';
import type { Table } from '../../tables/table.ts';
import type { LoadContext } from '../common/load-context.ts';
import type { Roles } from './columns.ts';
import type { EffectKeys } from './study/schema.ts';
import type { EffectExpectations, RatingOption, RatingQuestion } from './study/study.ts';

/** An undeclared question that may be nominal counts as such, so no figure can be wrong. */
export function isNominalQuestion(
  { column: { name }, key }: Roles['ratings'][number],
  options: readonly RatingOption[],
  { kinds }: Roles,
  { yaml, problems }: LoadContext,
): boolean {
  if (kinds.has(name)) return kinds.get(name) === 'nominal';
  if (options.length === 2) return false;
  const labels = options.map(({ label }) => label);
  // The key "rating" implies a scale, unless something suggests categories.
  const kind = inferLabelKind(name, labels) ?? (key ? 'nominal' : 'ordered');
  if (kind === 'ordered') return false;
  problems.push({
    severity: 'warning',
    message: `Are the options of "${name}" ordered? For categories with no order, add "nominal: [${name}]" to the dataset. For a scale, add "ordered: [${name}]". Until then it gets no mean, MAE or R².`,
    place: yaml.getLocation(key ? ['dataset', 'questions', key] : ['dataset', 'rating']),
  });
  return true;
}

/** By question. `maeGainAbove` for all questions passes over the nominal ones. */
export function resolveExpectations(
  { for: byQuestion = {}, ...shared }: NonNullable<EffectKeys['expect']>,
  questions: readonly RatingQuestion[],
  table: Table,
  { yaml, problems }: LoadContext,
): Record<string, EffectExpectations> {
  const names = questions.map(({ column }) => column);
  const keys = Object.keys(byQuestion);
  const findName = (key: string): string => table.findColumn(key)?.name ?? key;
  for (const key of keys.filter((own) => !names.includes(findName(own)))) {
    const span = yaml.getKeySpan(['expect', 'for', key]);
    problems.push(createUnknownNameProblem('question', key, names, yaml.file, span));
  }
  const hasOrdered = questions.some(({ nominal }) => !nominal);
  const entries = questions.map(({ column, nominal }) => {
    const own = byQuestion[keys.find((key) => findName(key) === column) ?? ''];
    const limits = { ...shared, ...own };
    if (nominal && limits.maeGainAbove !== undefined) {
      const message = `"${column}" is nominal, so it has no MAE. Use "kappaGainAbove".`;
      if (own?.maeGainAbove !== undefined || !hasOrdered)
        throw new InputError(message, yaml.getLocation(['expect']));
      delete limits.maeGainAbove;
    }
    if (!limits.allOptionsChosen) delete limits.allOptionsChosen;
    return [column, limits] as const;
  });
  return Object.fromEntries(entries);
}
