/** dotprompt and Prompty files: front matter, then a template. The front matter may hold keys, and is not stored. */
import { isRecord } from '../../input/json.ts';
import { YamlSource } from '../../input/yaml.ts';
import type { MappedText } from '../mapped-text.ts';
import type { Expression, LinkedPrompt } from '../prompt.ts';
import { readVariables } from '../read-variables.ts';
import type { Compiler } from './compiler.ts';

/** The sampling settings that a prompt file gives. */
export interface PromptSettings {
  temperature?: number;
  topP?: number;
  maxTokens?: number;
}

export interface CompiledPrompt extends Pick<LinkedPrompt, 'defaults' | 'isLegacyPrompty'> {
  root: Expression;
  settings?: PromptSettings;
}

/** Each captures the front matter, and ends where the template starts. */
const DOTPROMPT_HEADER = /^(?:(?:#.*|[ \t]*)\n)*---[ \t]*\n([^]*?)\n---[ \t]*\n/d;
const PROMPTY_HEADER = /^\s*(?:---|\+\+\+)([^]*?)(?:---|\+\+\+)\s*/d;

export async function compileDotprompt(
  compiler: Compiler,
  text: MappedText,
): Promise<CompiledPrompt> {
  const { compileEngineTemplate } = await import('./engine-templates.ts');
  const { yaml, body } = splitHeader(compiler, text, DOTPROMPT_HEADER);
  const schema = getEntries(yaml, 'input', 'schema');
  const isJsonSchema = isRecord(schema.properties);
  const required: unknown[] = Array.isArray(schema.required) ? schema.required : [];
  const optional = isJsonSchema
    ? Object.keys(schema.properties as object).filter((name) => !required.includes(name))
    : Object.keys(schema).flatMap((key) => /^([^?(]+)\?/.exec(key)?.[1] ?? []);
  const template = yaml ? body.trim(/\s/) : body;
  return {
    root: await compileEngineTemplate(compiler, template, {
      engine: 'dotprompt',
      escapeHtml: false,
      optional,
    }),
    defaults: getEntries(yaml, 'input', 'default'),
    settings: pickSettings(getEntries(yaml, 'config')),
  };
}

export async function compilePrompty(
  compiler: Compiler,
  text: MappedText,
): Promise<CompiledPrompt> {
  const { compileJinja } = await import('./jinja.ts');
  const { yaml, body } = splitHeader(compiler, text, PROMPTY_HEADER);
  const [header, model] = [getEntries(yaml), getEntries(yaml, 'model')];
  if (JSON.stringify(header.template ?? '').includes('mustache')) {
    const { start, end } = yaml!.getSpan(['template']);
    compiler.fail([0, start, end], 'Only Prompty files with Jinja templates are supported.');
  }
  const isLegacyPrompty =
    'sample' in header ||
    typeof header.template === 'string' ||
    ['api', 'configuration', 'parameters'].some((key) => key in model);
  const inputs = yaml && readVariables(yaml, ['inputs'], 'python');
  const declared = Array.isArray(inputs)
    ? inputs.map((input: unknown) => [isRecord(input) && input.name, input])
    : Object.entries(inputs ?? {});
  const inputDefaults = declared.flatMap(([name, input]: unknown[]) => {
    const value = !isRecord(input) ? input : input.kind === 'thread' ? '' : input.default;
    return value == null ? [] : [[String(name), value] as const];
  });
  const sample = yaml && trimStrings(readVariables(yaml, ['sample'], 'python'));
  return {
    root: await compileJinja(compiler, body, { keepTrailingNewline: !isLegacyPrompty }),
    defaults: isLegacyPrompty
      ? { ...(isRecord(sample) && sample) }
      : Object.fromEntries(inputDefaults),
    isLegacyPrompty,
    settings: pickSettings(getEntries(yaml, 'model', isLegacyPrompty ? 'parameters' : 'options')),
  };
}

function splitHeader(
  compiler: Compiler,
  text: MappedText,
  pattern: RegExp,
): { yaml?: YamlSource; body: MappedText } {
  const match = pattern.exec(text.value);
  if (!match) {
    if (/^---\n[\w.]+:/.test(text.value))
      compiler.fail(
        text.getOrigin(0, 3),
        'The front matter is not closed. Add a line of "---" after it.',
      );
    return { body: text };
  }
  const [, start, end] = text.getOrigin(...match.indices![1]!);
  const span = { start, end: match[1] ? end : start };
  return { yaml: new YamlSource(compiler.files[0]!, span), body: text.slice(match[0].length) };
}

function getEntries(yaml: YamlSource | undefined, ...path: string[]): Record<string, unknown> {
  const value = path.reduce(
    (outer, key) => (isRecord(outer) ? outer[key] : undefined),
    yaml?.value,
  );
  return isRecord(value) ? value : {};
}

function pickSettings(config: Record<string, unknown>): PromptSettings {
  const settings = {
    temperature: config.temperature,
    topP: config.topP ?? config.top_p,
    maxTokens: config.maxOutputTokens ?? config.max_tokens ?? config.max_completion_tokens,
  };
  return Object.fromEntries(
    Object.entries(settings).filter(([, value]) => typeof value === 'number'),
  );
}

/** Prompty 0.x does this to all of its front matter. */
function trimStrings(value: unknown): unknown {
  if (typeof value === 'string') return value.trim();
  if (Array.isArray(value)) return value.map(trimStrings);
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, trimStrings(entry)]))
    : value;
}
