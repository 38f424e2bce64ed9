import { readFileSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isInside, readSourceFile, type FileSource } from '../input/files.ts';
import { LIMITS } from '../input/limits.ts';
import { getPackagePath } from '../input/package-files.ts';
import { InputError, getSourceLocation, type SourceFile, type Span } from '../input/problem.ts';
import { createUnknownNameProblem } from '../input/suggest.ts';
import { compileFile } from './compile.ts';
import { createEmptyAnalysis, type TemplateAnalysis, type NameReference } from './analysis.ts';
import { analyzeLinkedPrompt } from './linked-prompt.ts';
import type { TemplateSource } from './template.ts';

export const BUILT_IN_PARTIALS = ['questions', 'choices', 'records'] as const;
export type BuiltInPartial = (typeof BUILT_IN_PARTIALS)[number];

/** A file that a .persona file draws on, and where it names it. */
export interface Reference {
  path: string;
  span: Span;
}

interface TemplateRequest {
  files: FileSource;
  /** The block that lists the options, which the study adds itself if the template does not. */
  block: BuiltInPartial;
  /** Told of each file looked for, found or not, so that an editor can watch it. */
  onReference(reference: Reference): void;
}

/** `{{> intro}}` is `_intro.prompt` in the .persona file's directory; `{{> a/b}}` is `a/_b.prompt`. */
export function getPartialPath(personaPath: string, name: string): string {
  return join(dirname(personaPath), dirname(name), `_${basename(name)}.prompt`);
}

/** The names of the partials in a .persona file's directory, and of the built-in ones. */
export async function listPartialNames(personaPath: string): Promise<string[]> {
  const entries = await readdir(dirname(personaPath)).catch(() => []);
  const own = entries.flatMap((entry) => /^_(.+)\.prompt$/.exec(entry)?.[1] ?? []);
  return [...new Set([...BUILT_IN_PARTIALS, ...own])];
}

/** Reads every partial that the template uses. Throws an InputError. */
export async function loadTemplate(
  file: SourceFile,
  bodyStart: number,
  request: TemplateRequest,
): Promise<TemplateSource> {
  const { analysis, inlinePartials } = compileFile(file, bodyStart);
  const partials = new Map<string, SourceFile>();

  async function load(use: NameReference, origin: Span, depth: number): Promise<void> {
    if (inlinePartials.has(use.name) || partials.has(use.name)) return;
    if (depth > LIMITS.partialDepth) {
      throw createError(use, `Partials are nested more than ${LIMITS.partialDepth} deep.`);
    }
    request.onReference({ path: getPartialPath(file.path, use.name), span: origin });
    const partial = await readPartial(file.path, use, request.files);
    partials.set(use.name, partial);
    const inner = compileFile(partial).analysis;
    if (inner.inlinePartials.length) {
      throw createError(
        use,
        'This partial has an {{#*inline}} block, which only a .persona file may.',
      );
    }
    for (const next of inner.partials) await load(next, origin, depth + 1);
  }

  for (const use of analysis.partials) await load(use, use.span, 1);
  const end = { start: file.text.length, end: file.text.length };
  await load({ name: request.block, file, span: end }, end, 1);
  return { file, bodyStart, partials: Object.fromEntries(partials) };
}

/** The merged analysis of the template and the partials that it includes. */
export function analyzeTemplateWithPartials({
  file,
  bodyStart,
  partials,
  prompt,
}: TemplateSource): TemplateAnalysis {
  const analyses = new Set([compileFile(file, bodyStart).analysis]);
  const all = { ...createEmptyAnalysis(), ...(prompt && analyzeLinkedPrompt(prompt)) };
  // A Set's iterator also visits what is added on the way.
  for (const analysis of analyses) {
    for (const key of Object.keys(all) as (keyof TemplateAnalysis)[]) {
      Object.assign(all, { [key]: [...all[key], ...analysis[key]] });
    }
    for (const { name } of analysis.partials) {
      if (Object.hasOwn(partials, name)) analyses.add(compileFile(partials[name]!).analysis);
    }
  }
  return all;
}

async function readPartial(
  personaPath: string,
  use: NameReference,
  files: FileSource,
): Promise<SourceFile> {
  const path = getPartialPath(personaPath, use.name);
  const target = await realpath(path).catch(() => undefined);
  if (target === undefined) {
    const builtIn = BUILT_IN_PARTIALS.find((name) => name === use.name);
    if (builtIn) return readBuiltInPartial(builtIn);
    const known = await listPartialNames(personaPath);
    const problem = createUnknownNameProblem('partial', use.name, known, use.file, use.span);
    if (!problem.fix) problem.message += ` Or create ${basename(path)}.`;
    throw new InputError([problem]);
  }
  // A partial's text goes to a model whole, so a link must not make one of just any file.
  if (!target.endsWith('.prompt') && !isInside(await realpath(dirname(personaPath)), target)) {
    throw createError(use, `${basename(path)} is a link to a file outside this directory.`);
  }
  return readSourceFile(path, files);
}

const builtIns = new Map<string, SourceFile>();

export function readBuiltInPartial(
  name: BuiltInPartial | `${'label' | 'text'}-questions`,
): SourceFile {
  const path = getPackagePath('partials', `_${name}.prompt`);
  if (!builtIns.has(name)) builtIns.set(name, { path, text: readFileSync(path, 'utf8') });
  return builtIns.get(name)!;
}

function createError({ file, span }: NameReference, message: string): InputError {
  return new InputError(message, getSourceLocation(file, span));
}
