/** From a cohort's front matter to its study. All errors are found before a call is paid for. */
import { InputError } from '../../input/problem.ts';
import { createUnknownNameProblem, normalizeName } from '../../input/suggest.ts';
import type { YamlSource } from '../../input/yaml.ts';
import type { Field, FieldValue } from '../../models/records.ts';
import type { TemplateAnalysis } from '../../persona/analysis.ts';
import type { ReferenceKeys } from '../../references/keys.ts';
import type { ReferenceSummary } from '../../references/summary.ts';
import {
  findForeignPlaceholders,
  findUnknownVariables,
  findUnusedVariantVariables,
} from '../common/lint-template.ts';
import { collectErrors, hasErrors, type LoadContext } from '../common/load-context.ts';
import { checkLinkedPrompt } from '../common/load-prompt.ts';
import { toList } from '../common/schema.ts';
import type { StudyBase } from '../common/study.ts';
import { matchExpectationKeys } from '../match/expectations.ts';
import { FIELD_VARIABLES, planCohorts, RECORDS_VARIABLES } from './plan.ts';
import {
  MAX_FIELDS,
  SOURCE_COLUMNS,
  type FieldKeys,
  type GenerateKeys,
  type GenerateStudy,
} from './study.ts';

const FIELDS_KEY = ['generate', 'fields'];
/** The notes of `alignTable` on some, or all, categories that the reference lacks. */
const CATEGORY_MISMATCH = /only the synthetic table has|so they cannot be compared/;

/** Null if there is an error, which is then in `context.problems`. */
export async function loadCohortStudy(
  keys: GenerateKeys,
  base: StudyBase,
  analysis: TemplateAnalysis,
  context: LoadContext,
): Promise<GenerateStudy | null> {
  const { yaml, problems, overrides } = context;
  const fields = loadFields(keys.generate.fields, yaml);
  const { reference: referenceKeys, expect: expectations = {} } = keys;
  const matchKey = Object.keys(expectations).find((key) => key in matchExpectationKeys);
  if (matchKey && referenceKeys === undefined)
    throw new InputError(
      `"${matchKey}" compares the cohort with people. Add a "reference", such as nhanes-2017-2018.`,
      yaml.getLocation(['expect', matchKey]),
    );
  const reference = await collectErrors(context, () =>
    referenceKeys === undefined ? null : loadCohortReference(referenceKeys, fields, context),
  );
  const count = typeof overrides.trials === 'number' ? overrides.trials : keys.generate.count;
  const study: GenerateStudy = {
    kind: 'generate',
    ...base,
    fields,
    count,
    perCall: keys.generate.perCall,
    reference: reference ?? null,
    expectations,
  };
  await collectErrors(context, () => checkTemplate(study, analysis, context));
  return hasErrors(problems) ? null : study;
}

function loadFields(keys: Record<string, FieldKeys>, yaml: YamlSource): Field[] {
  const names = Object.keys(keys);
  if (names.length === 0 || names.length > MAX_FIELDS)
    throw new InputError(
      `"fields" needs 1 to ${MAX_FIELDS} fields, as in { age: number }.`,
      yaml.getLocation(FIELDS_KEY),
    );
  const columns = [...Object.values(SOURCE_COLUMNS), ...names];
  return Object.entries(keys).map(([name, typed]): Field => {
    const createError = (message: string): InputError =>
      new InputError(message, yaml.getLocation([...FIELDS_KEY, name]));
    const same = columns.filter((column) => normalizeName(column) === normalizeName(name));
    if (same.length > 1)
      throw createError(`The cohort's table already has a column "${same[0]}". Rename this field.`);
    if (name.trim() === '') throw createError('A field needs a name.');
    const { type, values, ...rest } =
      typeof typed === 'string'
        ? { type: typed }
        : Array.isArray(typed)
          ? { values: typed }
          : typed;
    const { min, max } = rest as Pick<Field, 'min' | 'max'>;
    if (type && values) throw createError('Give either "type" or "values".');
    const resolved = values ? 'enum' : type === 'string' ? 'text' : (type ?? 'number');
    if ((min ?? max) !== undefined && resolved !== 'number' && resolved !== 'integer')
      throw createError('"min" and "max" apply only to the types number and integer.');
    const lowest = resolved === 'integer' ? Math.ceil(min ?? -Infinity) : (min ?? -Infinity);
    if (lowest > (max ?? Infinity))
      throw createError(`No ${resolved} is between "min" (${min}) and "max" (${max}).`);
    if (!values) return { name, type: resolved, ...rest };
    // A schema's enum has one type, as in [0, 1, 2, 3 or more].
    const isUniform = values.every((value) => typeof value === typeof values[0]);
    return {
      name,
      type: resolved,
      values: [...new Set(isUniform ? values : values.map(String))],
      ...rest,
    };
  });
}

async function loadCohortReference(
  keys: ReferenceKeys,
  allFields: Field[],
  context: LoadContext,
): Promise<ReferenceSummary> {
  const { yaml, problems } = context;
  const [{ loadReference }, { alignTable }, { createTable }] = await Promise.all([
    import('../../references/load.ts'),
    import('../match/analysis/align.ts'),
    import('../match/analysis/analyze.ts'),
  ]);
  const fields = allFields.filter(({ type }) => type !== 'text');
  const names = fields.map(({ name }) => name);
  if (fields.length === 0)
    throw new InputError(
      'Text fields are not compared with a reference. Add a field of another type.',
      yaml.getLocation(['reference']),
    );
  for (const name of typeof keys === 'object' ? toList(keys.by) : []) {
    if (names.map(normalizeName).includes(normalizeName(name))) continue;
    const span = yaml.getSpan(['reference', 'by']);
    throw new InputError([createUnknownNameProblem('field', name, names, yaml.file, span)]);
  }
  const quantities = fields.filter(({ type }) => type === 'number' || type === 'integer');
  const reference = await loadReference(
    keys,
    names,
    context,
    quantities.map(({ name }) => name),
  );

  // The report aligns the same way, so no valid record can make it fail.
  const examples = fields.map(listExampleValues);
  const rows = Array.from({ length: Math.max(...examples.map(({ length }) => length)) }, (_, row) =>
    examples.map((values) => values[row % values.length]!),
  );
  const place = yaml.getLocation(FIELDS_KEY);
  try {
    const { notes } = alignTable(createTable('fields', { columns: names, rows }), reference, {});
    for (const note of notes.filter((text) => CATEGORY_MISMATCH.test(text))) {
      const cause = note.replace('the synthetic table', 'the cohort').replace(/ Spell them .*/, '');
      const message = `${cause} Use the categories of ${reference.name}.`;
      problems.push({ severity: 'warning', message, place });
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { message } = error.problems[0]!;
    throw new InputError(`The fields cannot be compared with ${reference.name}. ${message}`, place);
  }
  return reference;
}

function listExampleValues({ type, values, min, max }: Field): FieldValue[] {
  return values ?? (type === 'boolean' ? [true, false] : [min ?? max ?? 1]);
}

function checkTemplate(
  study: GenerateStudy,
  analysis: TemplateAnalysis,
  context: LoadContext,
): void {
  const { problems, yaml } = context;
  const scopes = [study.variables, ...study.variants.map(({ variables }) => variables)];
  const names = scopes.flatMap(Object.keys);
  const blockNames = Object.keys({ ...RECORDS_VARIABLES, ...FIELD_VARIABLES });
  problems.push(...findUnknownVariables(analysis, scopes, blockNames));
  const reserved = names.find((name) => Object.hasOwn(RECORDS_VARIABLES, name));
  if (reserved)
    throw new InputError(
      `The records block uses the name "${reserved}". Give this variable another.`,
      yaml.getLocation(['persona', reserved]),
    );
  checkLinkedPrompt(study, null, context);
  if (hasErrors(problems)) return;
  for (const planned of planCohorts({ ...study, models: [] }).arms) {
    const { messages } = planned.prompt(0, 0);
    const hasField = ({ name }: Field): boolean =>
      messages.some(({ content }) => content.includes(name));
    if (!study.fields.every(hasField) || !messages.some(({ role }) => role === 'user'))
      throw new InputError(
        `The prompt "${planned.arm.label}" needs a user message and every field's name. Put {{role "user"}} and {{> records}} where every variant reaches them.`,
        yaml.getLocation(FIELDS_KEY),
      );
  }
  problems.push(
    ...findForeignPlaceholders(analysis, names),
    ...findUnusedVariantVariables(analysis, study.variants, yaml),
  );
}
