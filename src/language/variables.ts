import { dirname } from 'node:path';
import { readSourceFile, resolveReference } from '../input/files.ts';
import { getPackagePath } from '../input/package-files.ts';
import { InputError, type SourceFile } from '../input/problem.ts';
import { YamlSource } from '../input/yaml.ts';
import { BUILT_IN_POPULATIONS } from '../populations/keys.ts';
import { describeColumns } from '../tables/describe-columns.ts';
import {
  listMapEntries,
  findStudyKind,
  readFrontMatter,
  getTablePath,
  getNestedValue,
} from './front-matter/read.ts';
import { FILE_START, indexLines, toTextRange } from './positions.ts';
import type { Entry, LanguageServiceHost } from './types.ts';

/** The variables that a template can use. They come from the YAML, since its study may be broken. */
export async function listVariableEntries(
  file: SourceFile,
  insideEach: boolean,
  host: LanguageServiceHost,
): Promise<Entry[]> {
  const yaml = readFrontMatter(file);
  const keys = yaml?.value;
  const { tableKey, variables, loopVariables } = findStudyKind(file).editor;
  const table = getTablePath(keys, tableKey);
  const columns = await listColumnEntries(file, table, host);
  const provided = { ...variables, ...(insideEach && loopVariables) };
  // In the order in which they outrank each other.
  const entries = [
    ...(yaml
      ? listVariantNames(keys).flatMap((name) => listDeclaredEntries(yaml, ['variants', name]))
      : []),
    ...columns.map((column) => ({
      ...column,
      label: escapeVariableName(column.label.replaceAll(' ', '_')),
    })),
    ...(yaml && !table ? await listPopulationEntries(yaml) : []),
    ...(yaml ? listDeclaredEntries(yaml, ['persona']) : []),
    ...Object.entries<string>(provided).map(([label, description]): Entry => ({
      label,
      kind: 'variable',
      detail: 'built in',
      description,
    })),
  ];
  return entries.filter(
    ({ label }, index) => entries.findIndex((other) => other.label === label) === index,
  );
}

export function listVariantNames(frontMatter: unknown): string[] {
  const variants = getNestedValue(frontMatter, 'variants');
  return Array.isArray(variants)
    ? variants.map(String)
    : listMapEntries(variants).map(([name]) => name);
}

async function listPopulationEntries(yaml: YamlSource): Promise<Entry[]> {
  const population = getNestedValue(yaml.value, 'population');
  if (typeof population !== 'string')
    return listDeclaredEntries(yaml, ['population']).filter(isOutermost);
  const id = population.toLowerCase();
  if (!Object.hasOwn(BUILT_IN_POPULATIONS, id)) return [];
  const builtIn = new YamlSource(await readSourceFile(getPackagePath('populations', `${id}.yaml`)));
  return listDeclaredEntries(builtIn, []).filter(isOutermost);
}

/** The keys of the map at `path`, and theirs in turn as `address.city`. */
function listDeclaredEntries(yaml: YamlSource, path: string[], prefix = ''): Entry[] {
  const lines = indexLines(yaml.file.text);
  return listMapEntries(getNestedValue(yaml.value, ...path)).flatMap(([name, value]): Entry[] => {
    const label = prefix + escapeVariableName(name);
    const location = {
      path: yaml.file.path,
      range: toTextRange(lines, yaml.getKeySpan([...path, name])),
    };
    const detail = path[0] ?? 'population';
    return [
      { label, kind: 'variable', detail, description: JSON.stringify(value), location },
      ...listDeclaredEntries(yaml, [...path, name], `${label}.`),
    ];
  });
}

/** The keys inside a distribution are not variables. */
function isOutermost({ label }: Entry): boolean {
  return !label.includes('.');
}

function escapeVariableName(name: string): string {
  return /^[\p{L}_][\p{L}\d_-]*$/u.test(name) ? name : `[${name}]`;
}

/** The columns of a table that `file` names. None if it cannot be read: the check says why. */
export async function listColumnEntries(
  file: SourceFile,
  table: string | undefined,
  { files }: LanguageServiceHost,
): Promise<Entry[]> {
  if (table === undefined) return [];
  const path = resolveReference(dirname(file.path), table);
  const columns = await describeColumns(path, files).catch((error: unknown) => {
    if (error instanceof InputError) return [];
    throw error;
  });
  return columns.map(({ name, examples }) => ({
    label: name,
    kind: 'variable',
    detail: table,
    description: `A column with values such as ${examples.join(', ')}.`,
    location: { path, range: FILE_START },
  }));
}
