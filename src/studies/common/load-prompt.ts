/** The `prompt` and `persona` keys, which name an application's own files. */
import { readSourceFile, resolveReference } from '../../input/files.ts';
import { isRecord } from '../../input/json.ts';
import {
  InputError,
  MAX_PROBLEM_COUNT,
  getSourceLocation,
  type Problem,
} from '../../input/problem.ts';
import { YamlSource, type KeyPath } from '../../input/yaml.ts';
import type { Settings } from '../../models/model.ts';
import type { Variables } from '../../persona/template.ts';
import type { Population } from '../../populations/population.ts';
import { listPromptPassages } from '../../prompts/edits.ts';
import type { LinkedPrompt } from '../../prompts/prompt.ts';
import { readVariables } from '../../prompts/read-variables.ts';
import { renderLinkedPrompt } from '../../prompts/render.ts';
import { findUndefinedVariables } from '../../prompts/variables.ts';
import type { LoadContext } from './load-context.ts';
import { toList, type CommonKeys } from './schema.ts';
import type { StudyBase } from './study.ts';
import { createPersonaScope, listWordings } from './variants.ts';

/** `settings` are those that the prompt's file gives. Throws an InputError. */
export async function loadLinkedPrompt(
  keys: CommonKeys,
  { yaml, directory, files, references }: LoadContext,
): Promise<{ prompt?: LinkedPrompt; settings?: Settings }> {
  if (keys.prompt === undefined) return {};
  const link = typeof keys.prompt === 'string' ? { file: keys.prompt } : keys.prompt;
  const onReference = (path: string): void =>
    void references.push({ path, span: yaml.getSpan(['prompt', 'file']) });
  const path = resolveReference(directory, link.file);
  onReference(path);
  const { compilePrompt, LinkError } = await import('../../prompts/compile.ts');
  try {
    return await compilePrompt(await readSourceFile(path, files), link, { files, onReference });
  } catch (error) {
    if (!(error instanceof LinkError)) throw error;
    throw new InputError(error.message, yaml.getLocation(['prompt', error.key]));
  }
}

/** `persona` is variables, a file of them, or a list of both in which the later win. Throws an InputError. */
export async function loadPersona(
  { persona }: CommonKeys,
  prompt: LinkedPrompt | undefined,
  context: LoadContext,
): Promise<Pick<StudyBase, 'variables' | 'hasPersonaFile'>> {
  const { yaml } = context;
  const layers = toList(persona);
  const variables: Variables = {};
  for (const [index, layer] of layers.entries()) {
    const key = Array.isArray(persona) ? ['persona', index] : ['persona'];
    if (typeof layer === 'string')
      Object.assign(variables, await readPersonaFile(layer, key, prompt, context));
    else
      Object.assign(
        variables,
        prompt ? readVariables(yaml, key, prompt.dialect) : yaml.getVerbatimValue(key),
      );
  }
  return {
    variables,
    ...(layers.some((layer) => typeof layer === 'string') && { hasPersonaFile: true }),
  };
}

async function readPersonaFile(
  reference: string,
  key: KeyPath,
  prompt: LinkedPrompt | undefined,
  { yaml, directory, files, references }: LoadContext,
): Promise<object> {
  if (!/\.(?:json|ya?ml)$/i.test(reference)) {
    const message =
      '"persona" takes variables, as "persona: { age: 48 }", or the path of a JSON or YAML file. The prompt goes below the front matter.';
    throw new InputError(message, yaml.getLocation(key));
  }
  const path = resolveReference(directory, reference);
  references.push({ path, span: yaml.getSpan(key) });
  const source = new YamlSource(await readSourceFile(path, files));
  const variables = readVariables(source, [], prompt?.dialect);
  if (isRecord(variables)) return variables;
  const advice = Array.isArray(variables) ? ' For a list of personas, use "population".' : '';
  throw new InputError(
    `A persona's file holds one object of variables.${advice}`,
    source.getLocation([]),
  );
}

const NAME = String.raw`([\p{L}_][\p{L}\d_]*)`;
/** Of Jinja and its kin, of `str.format`, and of templates that cannot be linked. A group captures the name. */
const PLACEHOLDER = new RegExp(
  String.raw`\{(?:\{|% *(?:if|for \w+ in)) *#?(?:if |each )?${NAME}[^{}\n]{0,60}[%}]\}|\{${NAME}(?:[.[][^{}\n]{1,60})?\}|(?:\$\{?|%\()${NAME}`,
  'gu',
);

/**
 * Renders the linked prompt for every persona and variant, since a run must not find an error
 * halfway through. Throws an InputError.
 */
export function checkLinkedPrompt(
  study: StudyBase,
  population: Population | null,
  context: LoadContext,
): void {
  const { prompt } = study.template;
  if (!prompt) return;
  const wordings = listWordings(study);
  const scopes = (population?.personas ?? [{}]).flatMap((persona) =>
    wordings.map((variant) => createPersonaScope(study.variables, persona, variant?.variables)),
  );
  let missing = findUndefinedVariables(prompt, scopes[0]!);
  for (const [index, scope] of scopes.entries()) {
    const messages = addPersonaToErrors(
      population?.sources?.[Math.floor(index / wordings.length)],
      () => renderLinkedPrompt(prompt, { ...scope, ...(prompt.input && { [prompt.input]: '?' }) }),
    );
    if (messages.length === 0)
      throw new InputError('The linked prompt is empty.', context.yaml.getLocation(['prompt']));
    const names =
      missing.length > 0 ? findUndefinedVariables(prompt, scope).map(({ name }) => name) : [];
    missing = missing.filter(({ name }) => names.includes(name));
  }
  const warnings = missing
    .slice(0, MAX_PROBLEM_COUNT)
    .flatMap(({ name, isOptional, hasDefault, origin: [index, start, end] }): Problem[] => {
      if (hasDefault || (isOptional && prompt.syntax === 'mustache')) return [];
      const message = `No persona has "${name}", so the prompt is rendered without it.`;
      return [
        {
          severity: 'warning',
          message,
          place: getSourceLocation(prompt.files[index]!, { start, end }),
        },
      ];
    });
  context.problems.push(
    ...findUnfilledPlaceholders(study, Object.keys(scopes[0]!), context.yaml),
    ...warnings,
  );
}

/** Plain text with `{age}` in it is most likely a template that the application fills in. */
export function findUnfilledPlaceholders(
  { template: { prompt } }: StudyBase,
  names: readonly string[],
  yaml: YamlSource,
): Problem[] {
  if (!prompt || yaml.document.hasIn(['prompt', 'syntax']) || prompt.variables.length > 0)
    return [];
  if (!['text', 'messages', 'python', 'javascript'].includes(prompt.syntax)) return [];
  const problems: Problem[] = [];
  for (const { file, ranges } of listPromptPassages(prompt)) {
    for (const { text, start } of ranges) {
      for (const { 0: placeholder, 1: double, 2: single, 3: other, index } of text.matchAll(
        PLACEHOLDER,
      )) {
        const isDefined = names.includes((double ?? single ?? other)!);
        if ((other && !isDefined) || problems.length === MAX_PROBLEM_COUNT) continue;
        const syntax = double ? 'jinja, handlebars or mustache' : 'python';
        const advice = other ? '' : ` If the application fills it in, set "syntax" to ${syntax}.`;
        problems.push({
          severity: isDefined ? 'error' : 'warning',
          message: `${placeholder} would be sent to the model unfilled.${advice} To send it as it is, set "syntax: ${prompt.syntax === 'messages' ? 'messages' : 'text'}".`,
          place: getSourceLocation(file, {
            start: start + index,
            end: start + index + placeholder.length,
          }),
        });
      }
    }
  }
  return problems;
}

/** Says which case file an error in a prompt comes from. */
export function addPersonaToErrors<Result>(
  source: string | undefined,
  render: () => Result,
): Result {
  try {
    return render();
  } catch (error) {
    if (source === undefined || !(error instanceof InputError)) throw error;
    throw new InputError(
      error.problems.map((problem) => ({
        ...problem,
        message: `For ${source}: ${problem.message}`,
      })),
    );
  }
}
