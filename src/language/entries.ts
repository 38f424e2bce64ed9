import { existsSync } from 'node:fs';
import { getPackagePath } from '../input/package-files.ts';
import type { SourceFile, Span } from '../input/problem.ts';
import { HELPERS } from '../persona/helpers.ts';
import { BUILT_IN_PARTIALS, listPartialNames, getPartialPath } from '../persona/load-template.ts';
import { ROLES } from '../persona/message.ts';
import { findYamlCursor } from './front-matter/cursor.ts';
import { readFrontMatter } from './front-matter/read.ts';
import { listKeyEntries, listValueEntries } from './front-matter/values.ts';
import { FILE_START } from './positions.ts';
import { splitSections } from './sections.ts';
import { listOpenBlocks, findTemplateCursor, type TemplateCursor } from './template-cursor.ts';
import type { Entry, LanguageServiceHost } from './types.ts';
import { listVariableEntries, listVariantNames } from './variables.ts';

/** The word under the cursor, and every name that may stand there. */
export interface Candidates {
  word: string;
  span: Span;
  entries: Entry[];
}

export async function findCandidates(
  file: SourceFile,
  offset: number,
  host: LanguageServiceHost,
): Promise<Candidates | null> {
  const { yaml, bodyStart } = splitSections(file.text);
  if (offset >= bodyStart) {
    const cursor = findTemplateCursor(file.text, offset);
    return cursor && { ...cursor, entries: await listTemplateEntries(file, cursor, host) };
  }
  if (!yaml || offset < yaml.start || offset >= yaml.end) return null;
  const cursor = findYamlCursor(file.text, yaml, offset);
  if (!cursor) return null;
  if (cursor.on === 'value')
    return { ...cursor, entries: await listValueEntries(file, cursor, host) };
  const hasColon = /^["']?[ \t]*:/.test(file.text.slice(cursor.span.end));
  const entries = (await listKeyEntries(file, cursor, host))
    .filter(({ label }) => !cursor.siblings.includes(label))
    .map((key) => (hasColon ? key : { ...key, insert: `${key.label}: `, continues: true }));
  return { ...cursor, entries };
}

async function listTemplateEntries(
  file: SourceFile,
  { on, word, span, helper }: TemplateCursor,
  host: LanguageServiceHost,
): Promise<Entry[]> {
  const blocks = listOpenBlocks(file.text, span.start);
  const variables = (): Promise<Entry[]> =>
    listVariableEntries(file, blocks.includes('each'), host);
  const literals = (): string[] => {
    if (helper === 'variant') return listVariantNames(readFrontMatter(file)?.value);
    return helper === 'role' ? [...ROLES] : [];
  };
  switch (on) {
    case 'start':
      return [...(await variables()), ...listHelperEntries(false)];
    case 'block':
      return listHelperEntries(true);
    case 'closing':
      return blocks.slice(-1).map((label) => ({ label, kind: 'helper' }));
    case 'partial':
      return listPartialEntries(file.path, word);
    case 'quoted':
      return literals().map((label) => ({ label, kind: 'value' }));
    case 'argument':
      if (helper !== 'role' && helper !== 'variant') return variables();
      return literals().map((label) => ({ label, kind: 'value', insert: `"${label}"` }));
  }
}

function listHelperEntries(blocks: boolean): Entry[] {
  return Object.entries(HELPERS)
    .filter(([, { block }]) => block === blocks)
    .map(([label, { example, description, parameters }]) => ({
      label,
      kind: 'helper',
      detail: example,
      description,
      ...(parameters > 0 && { insert: `${label} `, continues: true }),
    }));
}

/** The typed name is looked for too, since it may lie in another directory. */
async function listPartialEntries(personaPath: string, typed: string): Promise<Entry[]> {
  return [...new Set([...(await listPartialNames(personaPath)), typed])].flatMap(
    (label): Entry[] => {
      const own = getPartialPath(personaPath, label);
      if (existsSync(own))
        return [{ label, kind: 'partial', location: { path: own, range: FILE_START } }];
      if (!BUILT_IN_PARTIALS.some((name) => name === label)) return [];
      const location = { path: getPackagePath('partials', `_${label}.prompt`), range: FILE_START };
      const description = `To replace it, put a file named _${label}.prompt beside this one.`;
      return [{ label, kind: 'partial', detail: 'built in', description, location }];
    },
  );
}
