import {
  decodeText,
  disk,
  readSourceFile,
  resolveReference,
  type FileSource,
} from '../input/files.ts';
import { getPackagePath } from '../input/package-files.ts';
import { InputError, type Problem, type SourceFile, type Span } from '../input/problem.ts';
import { formatSuggestion, createUnknownNameProblem } from '../input/suggest.ts';
import { BUILT_IN_QUESTIONNAIRES } from './built-in.ts';
import { FANTASTIC, FANTASTIC_UNAVAILABLE_MESSAGE } from './fantastic.ts';
import { isFhir, isTable, readQuestionnaireBytes } from './file-kind.ts';
import { parseQuestionnaire, type ParsedQuestionnaire } from './parse.ts';
import type { Questionnaire } from './questionnaire.ts';
import type { DetailedReference, QuestionnaireReference } from './schema.ts';

export { questionnaireReferenceSchema, type QuestionnaireReference } from './schema.ts';

interface LoadOptions {
  /** What a relative path starts from. */
  directory: string;
  files?: FileSource;
  /** Where the reference is written, so that a mistyped id gets a quick fix. */
  origin?: { file: SourceFile; span: Span };
}

interface LoadedQuestionnaire {
  /** Null if there is an error among the problems. Shared between loads, so never change it. */
  questionnaire: Questionnaire | null;
  /** The user's file, even if it is broken or missing. Null for a built-in. */
  path: string | null;
  /** One without a location is about the reference itself. */
  problems: Problem[];
}

type Cache = Map<string, Promise<ParsedQuestionnaire>>;

// The preview loads on every keystroke.
const builtInCache: Cache = new Map();
const cacheByContent = new WeakMap<Uint8Array, Cache>();

/** Never throws on bad input. */
export async function loadQuestionnaire(
  reference: QuestionnaireReference,
  { directory, files = disk, origin }: LoadOptions,
): Promise<LoadedQuestionnaire> {
  const detailed = typeof reference === 'string' ? expandReference(reference) : reference;
  const path = detailed.file ? resolveReference(directory, detailed.file) : null;
  try {
    const parsed = path ? loadFile(path, detailed, files) : loadBuiltIn(detailed, origin);
    return { ...(await parsed), path };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { questionnaire: null, path, problems: error.problems };
  }
}

function expandReference(reference: string): DetailedReference {
  return /[./\\]/.test(reference) ? { file: reference } : { id: reference };
}

function loadBuiltIn(
  reference: DetailedReference,
  origin: LoadOptions['origin'],
): Promise<ParsedQuestionnaire> {
  const typed = reference.id!;
  const id = typed.trim().toLowerCase();
  const ids = BUILT_IN_QUESTIONNAIRES.map((builtIn) => builtIn.id);
  if (id === 'fantastic') throw new InputError(FANTASTIC_UNAVAILABLE_MESSAGE);
  if (!ids.includes(id)) {
    throw new InputError(
      origin
        ? [createUnknownNameProblem('questionnaire', typed, ids, origin.file, origin.span)]
        : `Unknown questionnaire "${typed}".${formatSuggestion(typed, ids)}`,
    );
  }
  if (reference.form ?? reference.scoring) {
    throw new InputError('"form" and "scoring" go with "file", not with a built-in questionnaire.');
  }
  return getOrLoad(builtInCache, reference, async () => {
    const file = await readSourceFile(getPackagePath('questionnaires', `${id}.yaml`));
    return parseQuestionnaire(file, id, reference);
  });
}

async function loadFile(
  path: string,
  reference: DetailedReference,
  files: FileSource,
): Promise<ParsedQuestionnaire> {
  const bytes = await readQuestionnaireBytes(path, files);
  if (!cacheByContent.has(bytes)) cacheByContent.set(bytes, new Map());
  return getOrLoad(cacheByContent.get(bytes)!, reference, async () => {
    const id = reference.form ? `${reference.file}#${reference.form}` : reference.file!;
    const text = isTable(path) ? undefined : decodeText(bytes, path);
    return text === undefined || isFhir(text) || reference.form
      ? await loadImported(path, id, reference, files)
      : parseQuestionnaire({ path, text }, id, reference);
  });
}

async function loadImported(
  path: string,
  id: string,
  reference: DetailedReference,
  files: FileSource,
): Promise<ParsedQuestionnaire> {
  const { importQuestionnaire } = await import('./import/import.ts');
  const desirable = reference.desirable ?? (reference.scoring && FANTASTIC.desirable);
  const imported = await importQuestionnaire(path, { files, desirable, form: reference.form });
  if (imported.lacksDesirable) {
    const example = `{ file: ${reference.file}, desirable: lower }`;
    throw new InputError(`Say whether lower or higher totals are socially desirable: ${example}.`);
  }
  // The lines of the YAML made here are not lines of the user's file.
  const removeLocation = ({ severity, message }: Problem): Problem => ({
    severity,
    message: `${id}: ${message}`,
  });
  try {
    const parsed = parseQuestionnaire({ path, text: imported.yaml }, id, reference);
    const notes = imported.notes.map((message): Problem => ({ severity: 'warning', message }));
    return { ...parsed, problems: [...notes, ...parsed.problems].map(removeLocation) };
  } catch (error) {
    throw error instanceof InputError ? new InputError(error.problems.map(removeLocation)) : error;
  }
}

function getOrLoad(
  cache: Cache,
  reference: DetailedReference,
  load: () => Promise<ParsedQuestionnaire>,
): Promise<ParsedQuestionnaire> {
  const key = JSON.stringify(reference);
  if (!cache.has(key)) cache.set(key, load());
  return cache.get(key)!;
}
