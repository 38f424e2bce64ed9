import { readdir } from 'node:fs/promises';
import { dirname, extname, join } from 'node:path';
import { resolveReference } from '../../input/files.ts';
import { getPackagePath } from '../../input/package-files.ts';
import type { SourceFile } from '../../input/problem.ts';
import { normalizeName } from '../../input/suggest.ts';
import { PROVIDERS } from '../../models/providers.ts';
import { BUILT_IN_POPULATIONS } from '../../populations/keys.ts';
import { BUILT_IN_QUESTIONNAIRES } from '../../questionnaires/built-in.ts';
import type { StudyKind } from '../../studies/common/kind.ts';
import { TABLE_EXTENSIONS } from '../../tables/read-table.ts';
import { FILE_START } from '../positions.ts';
import type { Entry, LanguageServiceHost } from '../types.ts';
import { listColumnEntries } from '../variables.ts';
import type { YamlCursor } from './cursor.ts';
import { findStudyKind, readFrontMatter, getTablePath } from './read.ts';
import { listSchemaKeys, listSchemaValues } from './schema.ts';

const QUESTIONNAIRE_EXTENSIONS = ['yaml', 'yml', 'json', ...TABLE_EXTENSIONS];

const PROVIDER_PREFIXES = PROVIDERS.map(({ id, name }): Entry => ({
  label: `${id}/`,
  kind: 'directory',
  detail: name,
}));

const QUESTIONNAIRES = BUILT_IN_QUESTIONNAIRES.map(({ id, name, summary }): Entry => {
  const location = { path: getPackagePath('questionnaires', `${id}.yaml`), range: FILE_START };
  return { label: id, kind: 'value', detail: name, description: summary, location };
});

const POPULATIONS = Object.entries(BUILT_IN_POPULATIONS).map(([id, source]): Entry => {
  const location = { path: getPackagePath('populations', `${id}.yaml`), range: FILE_START };
  return { label: id, kind: 'value', description: `Personas drawn from ${source}.`, location };
});

/** What the key under the cursor may be. */
export async function listKeyEntries(
  file: SourceFile,
  { keys }: YamlCursor,
  host: LanguageServiceHost,
): Promise<Entry[]> {
  const kind = findStudyKind(file);
  const isColumn = kind.editor.columnMapKeys.includes(keys.map(normalizeName).join('.'));
  return isColumn ? listColumns(file, kind, host) : listSchemaKeys(keys, kind);
}

/** What the value under the cursor may be. */
export async function listValueEntries(
  file: SourceFile,
  { keys, word }: YamlCursor,
  host: LanguageServiceHost,
): Promise<Entry[]> {
  const files = (extensions: readonly string[]): Promise<Entry[]> =>
    listFileEntries(dirname(file.path), word, extensions);
  const values = (labels: string[]): Entry[] => labels.map((label) => ({ label, kind: 'value' }));
  const kind = findStudyKind(file);
  const { tableKey, columnValueKeys } = kind.editor;
  const path = keys.map(normalizeName).join('.');
  // A named set of columns takes the same values as the only one.
  if (columnValueKeys.some((key) => `${path}.`.startsWith(`${key}.`)))
    return listColumns(file, kind, host);
  switch (path) {
    case 'model':
      return [...values(await host.models()), ...PROVIDER_PREFIXES];
    case 'questionnaire':
      return [...QUESTIONNAIRES, ...(await files(QUESTIONNAIRE_EXTENSIONS))];
    case 'questionnaire.id':
      return QUESTIONNAIRES;
    case 'questionnaire.file':
      return files(QUESTIONNAIRE_EXTENSIONS);
    case 'population':
      return [...POPULATIONS, ...(await files(TABLE_EXTENSIONS))];
    case `${tableKey}.file`:
      return files(TABLE_EXTENSIONS);
    default:
      return values(listSchemaValues(keys, kind));
  }
}

function listColumns(
  file: SourceFile,
  { editor }: StudyKind,
  host: LanguageServiceHost,
): Promise<Entry[]> {
  return listColumnEntries(file, getTablePath(readFrontMatter(file)?.value, editor.tableKey), host);
}

/** The entries of the directory that `typed` names, relative to `directory`. */
async function listFileEntries(
  directory: string,
  typed: string,
  extensions: readonly string[],
): Promise<Entry[]> {
  const prefix = /^.*[/\\]/.exec(typed)?.[0] ?? '';
  const inside = resolveReference(directory, prefix);
  const found = await readdir(inside, { withFileTypes: true }).catch(() => []);
  return found.flatMap((entry): Entry[] => {
    const label = prefix + entry.name;
    if (entry.name.startsWith('.')) return [];
    if (entry.isDirectory()) return [{ label: `${label}/`, kind: 'directory', continues: true }];
    if (!extensions.includes(extname(label).slice(1).toLowerCase())) return [];
    return [
      { label, kind: 'file', location: { path: join(inside, entry.name), range: FILE_START } },
    ];
  });
}
