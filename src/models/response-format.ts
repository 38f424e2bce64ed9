import { isRecord } from '../input/json.ts';
import type { Settings } from './model.ts';

/** OpenAI's `json_schema` object. */
export interface NamedSchema {
  name: string;
  schema: Record<string, unknown>;
  strict?: boolean;
}

export type ResponseFormatField =
  { type: 'json_object' } | { type: 'json_schema'; json_schema: NamedSchema };

/** `content` is a JSON Schema, or one as an application sends it: with `name` and `strict`. */
export function toNamedSchema(content: Record<string, unknown>): NamedSchema {
  const inner = isRecord(content.json_schema) ? content.json_schema : content;
  return { name: 'reply', ...(isRecord(inner.schema) ? inner : { schema: inner }) } as NamedSchema;
}

export function createResponseFormatField(
  format: NonNullable<Settings['responseFormat']>,
): ResponseFormatField {
  return format === 'json'
    ? { type: 'json_object' }
    : { type: 'json_schema', json_schema: toNamedSchema(format) };
}

/** For calls that are not the persona's, whose prompts ask for no JSON. */
export function omitResponseFormat(settings: Settings): Settings {
  const rest = { ...settings };
  delete rest.responseFormat;
  return rest;
}

/** Servers add the schema to the prompt, and bill it as input. */
export function getSchemaBytes({ responseFormat }: Settings): number {
  return isRecord(responseFormat) ? Buffer.byteLength(JSON.stringify(responseFormat)) : 0;
}
