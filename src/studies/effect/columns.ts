import { isRecord } from '../../input/json.ts';
import { getSourceLocation, InputError, type Problem } from '../../input/problem.ts';
import { createUnknownNameProblem } from '../../input/suggest.ts';
import type { KeyPath, YamlSource } from '../../input/yaml.ts';
import type { NameReference, TemplateAnalysis } from '../../persona/analysis.ts';
import type { ColumnKind } from '../../tables/column-kind.ts';
import type { Column, Table } from '../../tables/table.ts';
import { toList } from '../common/schema.ts';
import { CHOICE_VARIABLES } from './plan/plan.ts';
import type { EffectKeys } from './study/schema.ts';
import type { Dataset, PersonaSet } from './study/study.ts';

/** The role of each column of the table. */
export interface Roles {
  dataset: Dataset;
  /** With the key under which the file names each. */
  ratings: { column: Column; key: string }[];
  personaSets: PersonaSet[];
  labelsByColumn: Map<string, Record<string, unknown>>;
  /** As `99` or `age=99`. */
  valid: string[];
  /** By column name, for the questions whose kind the file declares. */
  kinds: Map<string, ColumnKind>;
}

/** The names by which to find the header. `findTargets` gives the same, and so reads the same rows. */
export function listNamedColumns(keys: EffectKeys['dataset']): string[] {
  const { rating, questions = {}, text, annotator, weight, persona } = keys;
  const personaColumns = isRecord(persona) ? Object.values(persona).flat() : toList(persona);
  const findColumnNames = [
    rating,
    ...Object.keys(questions),
    text,
    annotator,
    weight,
    ...personaColumns,
  ];
  return findColumnNames.filter((name) => name !== undefined).map(String);
}

/** Throws an InputError that lists every column that the table lacks, each with its location. */
export function findRoles(keys: EffectKeys['dataset'], table: Table, yaml: YamlSource): Roles {
  const problems: Problem[] = [];
  const findColumn = (
    typed: string | number,
    path: KeyPath,
    span = yaml.getSpan(['dataset', ...path]),
  ): Column[] => {
    const column = table.findColumn(String(typed));
    if (!column)
      problems.push(
        createUnknownNameProblem('column', String(typed), table.columnNames, yaml.file, span),
      );
    return toList(column);
  };
  const findKey = (parent: string, key: string): Column[] =>
    findColumn(key, [], yaml.getKeySpan(['dataset', parent, key]));
  const findColumnNames = (
    typed: string | number | (string | number)[] | undefined,
    ...path: string[]
  ): string[] => {
    const columns = toList(typed).flatMap((name, index) => findColumn(name, [...path, index]));
    return [...new Set(columns.map(({ name }) => name))];
  };

  const readCodes = (key: 'missing' | 'valid'): string[] => {
    const given = keys[key];
    if (!isRecord(given)) return toList(given).map(String);
    return Object.entries(given).flatMap(([column, list]) =>
      findKey(key, column).flatMap(({ name }) => toList(list).map((code) => `${name}=${code}`)),
    );
  };

  const { rating, questions = {}, persona, codes = {} } = keys;
  if ((rating === undefined) === (Object.keys(questions).length === 0)) {
    const message = 'A dataset needs either "rating", the column with the ratings, or "questions".';
    throw new InputError(message, yaml.getLocation(['dataset']));
  }
  const ratings = [
    ...toList(rating).flatMap((name) =>
      findColumn(name, ['rating']).map((column) => ({ column, key: '' })),
    ),
    ...Object.keys(questions).flatMap((key) =>
      findKey('questions', key).map((column) => ({ column, key })),
    ),
  ];
  const personaSets = isRecord(persona)
    ? Object.entries(persona).map(([name, set]) => ({
        name,
        columns: findColumnNames(set, 'persona', name),
      }))
    : [{ name: null, columns: findColumnNames(persona, 'persona') }];
  const [weight] = findColumnNames(keys.weight, 'weight');
  const [nominal, ordered] = (['nominal', 'ordered'] as const).map((kind) => {
    const given = keys[kind];
    if (typeof given !== 'boolean') return findColumnNames(given, kind);
    return given ? ratings.map(({ column }) => column.name) : [];
  }) as [string[], string[]];
  const dataset: Dataset = {
    path: table.path,
    text: findColumnNames(keys.text, 'text')[0] ?? null,
    annotator: findColumnNames(keys.annotator, 'annotator')[0] ?? null,
    ...(weight !== undefined && { weight }),
    numeric: findColumnNames(keys.numeric, 'numeric'),
    missing: readCodes('missing'),
    sampling: keys.sampling,
  };
  const labelsByColumn = new Map(
    Object.entries(codes).flatMap(([key, words]) =>
      findKey('codes', key).map(({ name }) => [name, words] as const),
    ),
  );
  const valid = readCodes('valid');
  if (problems.length > 0) throw new InputError(problems);

  const fail = (message: string, key: string): never => {
    throw new InputError(message, yaml.getLocation(['dataset', key]));
  };
  const personaColumns = personaSets.flatMap(({ columns }) => columns);
  if (personaColumns.length === 0) fail('Name at least one persona column.', 'persona');
  const leaked = ratings.find(({ column }) => personaColumns.includes(column.name));
  if (leaked)
    fail(`"${leaked.column.name}" is a rating, so it cannot be part of the persona.`, 'persona');
  const unknownNumeric = dataset.numeric.find((name) => !personaColumns.includes(name));
  if (unknownNumeric) fail(`"${unknownNumeric}" is not one of the persona columns.`, 'numeric');
  if (dataset.sampling === 'stratified' && !dataset.text)
    fail('Stratified sampling sorts texts, so the dataset needs "text".', 'sampling');
  const both = nominal.find((name) => ordered.includes(name) || dataset.numeric.includes(name));
  if (both) fail(`"${both}" is nominal, so it cannot also be ordered or numeric.`, 'nominal');
  if (
    weight &&
    (dataset.sampling === 'stratified' || ratings.some(({ column }) => column.name === weight))
  )
    fail('The weights need random sampling, and a column that is no rating.', 'weight');
  const kinds = new Map([
    ...nominal.map((name): [string, ColumnKind] => [name, 'nominal']),
    ...ordered.map((name): [string, ColumnKind] => [name, 'ordered']),
  ]);
  if (
    dataset.sampling === 'stratified' &&
    ratings.some(({ column }) => nominal.includes(column.name))
  )
    fail('Stratified sampling uses mean ratings, which a nominal question lacks.', 'sampling');
  return { dataset, ratings, personaSets, labelsByColumn, valid, kinds };
}

/** The column for each of the template's variables that has one. {{text}} is the text's too. */
export function findVariables(
  analysis: TemplateAnalysis,
  own: readonly string[],
  table: Table,
  { dataset, ratings }: Roles,
): Record<string, string> {
  const columnOf = new Map<string, string>();
  for (const use of analysis.variables) {
    const { name, file, span } = use;
    if (own.includes(name) || isChoiceVariable(use)) continue;
    const column = table.findColumn(name)?.name ?? (name === 'text' ? dataset.text : null);
    if (column === null) continue;
    if (ratings.some((rating) => rating.column.name === column)) {
      throw new InputError(
        `"${name}" is the rating to predict, so the prompt must not show it.`,
        getSourceLocation(file, span),
      );
    }
    columnOf.set(name, column);
  }
  return Object.fromEntries(columnOf);
}

/** Inside {{#each choices}}, {{label}} is the option's: a column of that name is not used. */
function isChoiceVariable({ name, file, span }: NameReference): boolean {
  if (!Object.hasOwn(CHOICE_VARIABLES, name)) return false;
  const before = file.text.slice(0, span.start);
  const isOuterPath = /[./]$/.test(before);
  return !isOuterPath && /#each\s+choices\b/.test(before.slice(before.lastIndexOf('/each') + 1));
}
