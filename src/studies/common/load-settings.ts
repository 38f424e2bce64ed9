import { readSourceFile, resolveReference } from '../../input/files.ts';
import { isRecord } from '../../input/json.ts';
import { InputError } from '../../input/problem.ts';
import { YamlSource } from '../../input/yaml.ts';
import type { Settings } from '../../models/model.ts';
import { toNamedSchema } from '../../models/response-format.ts';
import type { LoadContext } from './load-context.ts';
import type { CommonKeys } from './schema.ts';

const KEY = ['config', 'responseFormat'];
const SCHEMA_KEYWORDS = ['type', 'properties', '$ref', 'anyOf', 'oneOf', 'allOf', 'enum'];

/** `config`, with the content of its JSON Schema file. Throws an InputError. */
export async function loadSettings(
  { config }: CommonKeys,
  { yaml, directory, files, references }: LoadContext,
): Promise<Settings> {
  const { responseFormat, ...settings } = config;
  if (responseFormat === undefined) return settings;
  // The second is OpenAI's name for it.
  if (/^json(_object)?$/i.test(responseFormat)) return { ...settings, responseFormat: 'json' };
  const path = resolveReference(directory, responseFormat);
  references.push({ path, span: yaml.getSpan(KEY) });
  const file = await readSourceFile(path, files).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    const message = `"responseFormat" is json or the path of a JSON Schema file, and "${responseFormat}" cannot be read. ${error.problems[0]!.message}`;
    throw new InputError(message, yaml.getLocation(KEY));
  });
  const { value } = new YamlSource(file, { start: 0, end: file.text.length });
  if (!isRecord(value) || !SCHEMA_KEYWORDS.some((key) => key in toNamedSchema(value).schema)) {
    const message = 'This is not a JSON Schema: it needs an object with "type" or "properties".';
    throw new InputError(message, { file: path });
  }
  return { ...settings, responseFormat: value };
}
