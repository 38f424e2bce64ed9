import { existsSync } from 'node:fs';
import { basename, isAbsolute } from 'node:path';
import { readSourceFile, resolveReference, type FileSource } from '../input/files.ts';
import { getPackagePath } from '../input/package-files.ts';
import { InputError, type Problem } from '../input/problem.ts';
import { createUnknownNameProblem } from '../input/suggest.ts';
import { YamlSource } from '../input/yaml.ts';
import type { TemplateAnalysis } from '../persona/analysis.ts';
import type { Reference } from '../persona/load-template.ts';
import type { Variables } from '../persona/template.ts';
import type { Dialect } from '../prompts/prompt.ts';
import { readTable } from '../tables/read-table.ts';
import type { Column, Table } from '../tables/table.ts';
import { checkKeptPaths, readCases, sampleCases } from './cases.ts';
import { conditionalsSchema, drawConditionalPersonas } from './conditional.ts';
import { drawPersonas } from './distributions.ts';
import {
  BUILT_IN_POPULATIONS,
  distributionsSchema,
  type Distributions,
  type PopulationKeys,
  type TableKeys,
} from './keys.ts';
import { createGapWarning, type Population } from './population.ts';
import { getTableWarnings, getVariableNames, sampleRows } from './rows.ts';

interface SamplingOptions {
  trials: number;
  seed: number;
  /** Of a linked prompt, whose language reads case files its own way. */
  dialect?: Dialect;
}

/** The .persona file being loaded. `problems` and `references` are appended to. */
interface LoadContext {
  yaml: YamlSource;
  directory: string;
  files: FileSource;
  problems: Problem[];
  references: Reference[];
  /** A cohort's records. Null if `path` is no run directory. */
  readRunTable?: (path: string, files: FileSource) => Promise<Table | null>;
}

/** A table's personas have every column, so that a mistyped variable gets a suggestion. */
export async function loadPopulation(
  keys: PopulationKeys,
  sampling: SamplingOptions,
  analysis: TemplateAnalysis,
  context: LoadContext,
): Promise<Population> {
  const isName = (text: string): boolean =>
    !/[./\\]/.test(text) &&
    (Object.hasOwn(BUILT_IN_POPULATIONS, text.toLowerCase()) ||
      !existsSync(resolveReference(context.directory, text)));
  if (typeof keys === 'string' && isName(keys))
    return loadBuiltInPopulation(keys, sampling, context);
  if (typeof keys === 'string')
    return loadTablePopulation({ file: keys }, sampling, analysis, context);
  if (typeof keys.file === 'string')
    return loadTablePopulation(keys as TableKeys, sampling, analysis, context);
  const distributions = Object.entries(keys as Distributions).map(([name, one]) => [
    name,
    Array.isArray(one) ? context.yaml.getVerbatimValue(['population', name]) : one,
  ]);
  const personas = drawPersonas(
    Object.fromEntries(distributions) as Distributions,
    sampling,
    (variable) => context.yaml.getLocation(['population', variable]),
  );
  return createPopulation(personas, `the distributions ${JSON.stringify(keys)}`);
}

async function loadBuiltInPopulation(
  name: string,
  sampling: SamplingOptions,
  { yaml }: LoadContext,
): Promise<Population> {
  const id = name.toLowerCase();
  if (!Object.hasOwn(BUILT_IN_POPULATIONS, id)) {
    const [known, span] = [Object.keys(BUILT_IN_POPULATIONS), yaml.getSpan(['population'])];
    throw new InputError([createUnknownNameProblem('population', name, known, yaml.file, span)]);
  }
  const source = new YamlSource(await readSourceFile(getPackagePath('populations', `${id}.yaml`)));
  const conditionals = conditionalsSchema.safeParse(source.value).data;
  if (conditionals)
    return createPopulation(
      drawConditionalPersonas(conditionals, sampling),
      BUILT_IN_POPULATIONS[id]!,
    );
  const distributions = source.parse(distributionsSchema);
  const personas = drawPersonas(distributions, sampling, (variable) =>
    source.getLocation([variable]),
  );
  return createPopulation(personas, BUILT_IN_POPULATIONS[id]!);
}

async function loadTablePopulation(
  { file, weight, keep = [] }: TableKeys,
  sampling: SamplingOptions,
  analysis: TemplateAnalysis,
  { yaml, directory, files, problems, references, readRunTable }: LoadContext,
): Promise<Population> {
  const path = resolveReference(directory, file);
  const span = yaml.getSpan(['population', 'file']);
  references.push({ path, span });
  const source = isAbsolute(file) ? basename(file) : file;
  const weighting = weight === undefined ? '' : `, weighted by ${weight}`;
  const cohort = await readRunTable?.(path, files);
  const cases = cohort
    ? null
    : await readCases(path, files, sampling.dialect, (each) =>
        references.push({ path: each, span }),
      );
  if (cases) {
    const drawn = sampleCases(cases, { ...sampling, weight });
    const personas = drawn.map(({ variables }) => variables);
    const population = createPopulation(
      personas,
      `the ${cases.length} personas in ${source}${weighting}`,
    );
    const names = new Map(cases.map(({ variables, name }) => [variables, name]));
    const sources = population.personas.map((persona) => names.get(persona)!);
    return { ...population, sources, keep: checkKeptPaths(cases, keep, yaml) };
  }
  const spellings = [...new Set(analysis.variables.map(({ name }) => name))];
  const table =
    cohort ?? (await readTable(path, files, { hints: spellings.concat(weight ?? [], keep) }));
  const kept = findKeptColumns(table, keep, yaml);
  const personas = sampleRows(table, { ...sampling, weight, spellings, kept });

  problems.push(...getTableWarnings(table, spellings));
  for (const name of spellings.filter((one) => personas.some((persona) => persona[one] === ''))) {
    problems.push(...createGapWarning(analysis, name, `Some rows of ${file} have no "${name}"`));
  }
  return {
    ...createPopulation(personas, `the ${table.rowCount} rows of ${source}${weighting}`),
    keep: kept.flatMap((column) => getVariableNames(table, column, spellings)),
  };
}

function findKeptColumns(table: Table, keep: string | string[], yaml: YamlSource): Column[] {
  const names = [keep].flat();
  const problems = names.flatMap((name, index) => {
    if (table.findColumn(name)) return [];
    const span = yaml.getSpan(['population', 'keep', ...(Array.isArray(keep) ? [index] : [])]);
    return createUnknownNameProblem('column', name, table.columnNames, yaml.file, span);
  });
  if (problems.length > 0) throw new InputError(problems);
  return names.map((name) => table.column(name));
}

function createPopulation(drawn: Variables[], description: string): Population {
  const personas: Variables[] = [];
  const indexByKey = new Map<string, number>();
  const byTrial = drawn.map((persona) => {
    const key = JSON.stringify(persona);
    if (!indexByKey.has(key)) indexByKey.set(key, personas.push(persona) - 1);
    return indexByKey.get(key)!;
  });
  return { personas, byTrial, description };
}
