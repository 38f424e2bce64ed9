import { resolveReference } from '../../input/files.ts';
import type { Problem } from '../../input/problem.ts';
import { findNearestName } from '../../input/suggest.ts';
import { getHubNameError, LOCAL_MODELS } from '../../models/local/catalog.ts';
import {
  LOCAL_PREFIX,
  createPrefixError,
  findProvider,
  splitModelName,
  type ModelNameError,
} from '../../models/providers.ts';
import { toList, type CommonKeys } from './schema.ts';
import { collectErrors, type LoadContext } from './load-context.ts';

const BUILT_IN_NAMES = LOCAL_MODELS.map(({ name }) => name);

/** Each model once, in the spelling that identifies its arms. */
export async function loadModels(keys: CommonKeys, context: LoadContext): Promise<string[]> {
  const { models } = context.overrides;
  const names = (models ?? toList(keys.model)).map((name, index) => {
    const key = Array.isArray(keys.model) ? ['model', index] : ['model'];
    return loadModelName(name, models ? undefined : key, context);
  });
  return [...new Set(await Promise.all(names))];
}

/** `key` is the name's path in the front matter, or undefined if it was given outside the file. */
export async function loadModelName(
  name: string,
  key: (string | number)[] | undefined,
  context: LoadContext,
): Promise<string> {
  const { yaml, directory, files, overrides, problems, references } = context;
  if (overrides.ownModelNames) return name;
  const { prefix, id } = splitModelName(name);
  if (prefix === LOCAL_PREFIX && /^(?!hf:).*\.gguf$/i.test(id)) {
    if (!key) return `${prefix}/${resolveReference('.', id)}`;
    const path = resolveReference(directory, id);
    references.push({ path, span: yaml.getSpan(key) });
    await collectErrors(context, () => files.checkAccess?.(path));
    return `${prefix}/${path}`;
  }
  const error = validateModelName(name);
  if (error) {
    const place = key && yaml.getLocation(key);
    const { message, meant } = error;
    const problem: Problem = { severity: 'error', message, place };
    if (place && meant)
      problem.fix = { title: `Change to "${meant}"`, span: place.span!, text: meant };
    problems.push(problem);
  }
  return `${prefix}/${id}`;
}

function validateModelName(name: string): ModelNameError | undefined {
  const { prefix, id } = splitModelName(name);
  if (prefix !== LOCAL_PREFIX && !findProvider(name)) return createPrefixError(name);
  if (prefix === LOCAL_PREFIX && /^hf:/i.test(id)) {
    const meant = `${prefix}/hf:${id.slice('hf:'.length)}`;
    if (!id.startsWith('hf:')) return { message: 'Write "hf:" in lower case.', meant };
    const message = getHubNameError(id);
    return message === undefined ? undefined : { message };
  }
  if (prefix === LOCAL_PREFIX && !BUILT_IN_NAMES.includes(id)) {
    const meant = `${prefix}/${findNearestName(id, BUILT_IN_NAMES) ?? BUILT_IN_NAMES.at(-1)}`;
    return {
      message: `Unknown built-in model "${id}". Use "${meant}", or the path of a .gguf file.`,
      meant,
    };
  }
  return id === '' ? { message: `Add the model's name after "${name}".` } : undefined;
}
