import { disk, isInside, readSourceFile } from '../input/files.ts';
import { getPackagePath } from '../input/package-files.ts';
import type { SourceFile } from '../input/problem.ts';
import { normalizeName } from '../input/suggest.ts';
import { findCandidates } from './entries.ts';
import { indexLines, toOffset, toTextRange, type Position, type Range } from './positions.ts';
import type { Entry, Hover, Location, Suggestions, LanguageServiceHost } from './types.ts';

const MAX_EXCERPT_LENGTH = 600;

export async function getCompletions(
  file: SourceFile,
  position: Position,
  host: LanguageServiceHost,
): Promise<Suggestions | null> {
  const found = await findEntriesAt(file, position, host);
  return found?.entries.length ? { range: found.range, items: found.entries } : null;
}

export async function getHover(
  file: SourceFile,
  position: Position,
  host: LanguageServiceHost,
): Promise<Hover | null> {
  const found = await findEntriesAt(file, position, host);
  if (!found?.match) return null;
  const { label, detail, description } = found.match;
  const excerpt = await readExcerpt(found.match, host);
  if (!description && !excerpt) return null;
  const title = detail ? `${label} · ${detail}` : label;
  return { range: found.range, title, description, excerpt };
}

export async function findDefinition(
  file: SourceFile,
  position: Position,
  host: LanguageServiceHost,
): Promise<Location | null> {
  return (await findEntriesAt(file, position, host))?.match?.location ?? null;
}

async function findEntriesAt(
  file: SourceFile,
  position: Position,
  host: LanguageServiceHost,
): Promise<{ range: Range; entries: Entry[]; match?: Entry } | null> {
  const lines = indexLines(file.text);
  const found = await findCandidates(file, toOffset(lines, position), host);
  if (!found) return null;
  const { word, span, entries } = found;
  const key = (name: string): string => normalizeName(name.replace(/[[\]]/g, ''));
  const match =
    entries.find(({ label }) => label === word) ??
    entries.find(({ label }) => key(label) === key(word));
  return { range: toTextRange(lines, span), entries, match };
}

async function readExcerpt(
  { kind, location }: Entry,
  { files }: LanguageServiceHost,
): Promise<string | undefined> {
  if (kind !== 'partial' || !location) return undefined;
  const source = isInside(getPackagePath('partials'), location.path) ? disk : files;
  const partial = await readSourceFile(location.path, source).catch(() => undefined);
  const text = partial?.text.trimEnd();
  return text && text.length > MAX_EXCERPT_LENGTH ? `${text.slice(0, MAX_EXCERPT_LENGTH)}…` : text;
}
