/** Personas that are nested JSON or YAML: a list in one file, or a directory with one in each file. */
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { readSourceFile, type FileSource } from '../input/files.ts';
import { isRecord } from '../input/json.ts';
import { InputError, type SourceLocation } from '../input/problem.ts';
import { createUnknownNameProblem } from '../input/suggest.ts';
import { YamlSource } from '../input/yaml.ts';
import type { Variables } from '../persona/template.ts';
import { listVariablePaths } from '../persona/values.ts';
import type { Dialect } from '../prompts/prompt.ts';
import { readVariables } from '../prompts/read-variables.ts';
import { toPlainValue } from '../prompts/runtime/values.ts';
import { createShuffledRowSampler } from './rows.ts';
import { createLowDiscrepancySequence, createWeightedSampler } from './sampling.ts';

export interface Case {
  variables: Variables;
  /** For messages, such as "maria.json" or "entry 3 of all.json". */
  name: string;
  getLocation(): SourceLocation;
}

const CASE_FILE = /^[^.].*\.(?:json|ya?ml)$/i;
const MAX_CASE_FILES = 5000;

/** Null if `path` is a table. `onReference` is told of each file in a directory. */
export async function readCases(
  path: string,
  files: FileSource,
  dialect: Dialect | undefined,
  onReference: (path: string) => void,
): Promise<Case[] | null> {
  await files.checkAccess?.(path);
  const entries = await readdir(path).catch(() => null);
  if (!entries && !CASE_FILE.test(basename(path))) return null;
  // Code-unit order is the same on every machine, so the seed draws the same personas.
  const paths = entries
    ?.filter((name) => CASE_FILE.test(name))
    .sort()
    .map((name) => join(path, name)) ?? [path];
  if (paths.length > MAX_CASE_FILES)
    throw new InputError(
      `The directory has ${paths.length} files, and the limit is ${MAX_CASE_FILES}.`,
      { file: path },
    );

  const cases: Case[] = [];
  for (const each of paths) {
    if (entries) onReference(each);
    const file = await readSourceFile(each, files);
    // JSON Lines is a table, whatever its extension.
    if (!entries && /\.json$/i.test(each) && /^\s*\{.*\}\s*\n\s*\{/.test(file.text)) return null;
    const source = new YamlSource(file);
    const value = readVariables(source, [], dialect);
    if (!Array.isArray(value) && !entries)
      throw new InputError(
        'A population\'s file holds a list of personas. For one persona, use "persona".',
        source.getLocation([]),
      );
    const isList = Array.isArray(value);
    for (const [index, variables] of (isList ? (value as unknown[]) : [value]).entries()) {
      const getLocation = (): SourceLocation => source.getLocation(isList ? [index] : []);
      if (!isRecord(variables))
        throw new InputError('A persona is an object of variables.', getLocation());
      const name = `${isList ? `entry ${index + 1} of ` : ''}${basename(each)}`;
      cases.push({ variables: variables as Variables, name, getLocation });
    }
  }
  if (cases.length > 0) return cases;
  throw new InputError(entries ? 'The directory has no JSON or YAML file.' : 'The list is empty.', {
    file: path,
  });
}

/** A case for each trial. Adding trials keeps the earlier ones. */
export function sampleCases(
  cases: Case[],
  { trials, seed, weight }: { trials: number; seed: number; weight?: string },
): Case[] {
  const nextIndex =
    weight === undefined
      ? createShuffledRowSampler(cases.length, seed)
      : createWeightedCaseSampler(cases, weight, seed);
  return Array.from({ length: trials }, () => cases[nextIndex()]!);
}

function createWeightedCaseSampler(cases: Case[], key: string, seed: number): () => number {
  const weights = cases.map((each) => {
    const weight = Number(toPlainValue(each.variables[key]) ?? NaN);
    if (weight >= 0) return weight;
    throw new InputError(`Each persona needs a "${key}" of 0 or more.`, each.getLocation());
  });
  if (!weights.some(Boolean)) throw new InputError('Every weight is 0.', cases[0]!.getLocation());
  const [getIndex, random] = [
    createWeightedSampler(weights),
    createLowDiscrepancySequence(seed, 0),
  ];
  return () => getIndex(random());
}

/** `keep` lists dotted paths. Throws an InputError for one that no case has. */
export function checkKeptPaths(cases: Case[], keep: string | string[], yaml: YamlSource): string[] {
  const paths = [keep].flat();
  const known = [
    ...new Set(paths.length ? cases.flatMap(({ variables }) => listVariablePaths(variables)) : []),
  ];
  const unknown = paths.find((path) => !known.includes(path));
  if (unknown === undefined) return paths;
  throw new InputError([
    createUnknownNameProblem(
      'variable',
      unknown,
      known,
      yaml.file,
      yaml.getSpan(['population', 'keep']),
    ),
  ]);
}
