import { InputError, type SourceFile } from '../../input/problem.ts';
import { normalizeName } from '../../input/suggest.ts';
import { YamlSource } from '../../input/yaml.ts';
import { splitFrontMatter } from '../../persona/front-matter.ts';
import type { StudyKind } from '../../studies/common/kind.ts';
import { selectStudyKind } from '../../studies/registry.ts';
import { splitSections } from '../sections.ts';

/** The front matter as typed, whether or not it makes a study. Null if it is not valid YAML. */
export function readFrontMatter(file: SourceFile): YamlSource | null {
  try {
    return new YamlSource(file, splitFrontMatter(file).yaml ?? { start: 0, end: 0 });
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}

export function listMapEntries(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value && !Array.isArray(value) ? Object.entries(value) : [];
}

/** Finds keys however they are spelled, as loading does. */
export function getNestedValue(value: unknown, ...keys: string[]): unknown {
  return keys.reduce(
    (map, key) =>
      listMapEntries(map).find(([typed]) => normalizeName(typed) === normalizeName(key))?.[1],
    value,
  );
}

/** The table that `population` or `dataset` names, as the file writes it. */
export function getTablePath(frontMatter: unknown, key: string): string | undefined {
  const file = getNestedValue(frontMatter, key, 'file') ?? getNestedValue(frontMatter, key);
  return typeof file === 'string' && /[./\\]/.test(file) ? file : undefined;
}

/** Looks at the text, since the YAML is often broken while a key is being typed. */
export function findStudyKind({ text }: SourceFile): StudyKind {
  const frontMatter = text.slice(0, splitSections(text).bodyStart);
  return selectStudyKind((key) => new RegExp(`^[\\s{]*${key}\\s*:`, 'im').test(frontMatter));
}
