/** Replies that are records: their fields, their JSON Schema and their length. */
import type { NamedSchema } from './response-format.ts';

export type FieldValue = string | number | boolean;
/** One value for each field, in the order of the fields. */
export type RecordValues = FieldValue[];

/** Run directories store it. */
export interface Field {
  name: string;
  type: 'number' | 'integer' | 'boolean' | 'text' | 'enum';
  /** For `enum`. */
  values?: FieldValue[];
  min?: number;
  max?: number;
  description?: string;
}

export interface RecordFormat {
  fields: Field[];
  perCall: number;
}

/** The prompt states all that a schema of this name does, so a server may refuse the schema. */
export const RECORD_SCHEMA_NAME = 'generated_records';

/** OpenAI's strict mode needs an object at the root, with every property required. */
export function createRecordSchema({ fields, perCall }: RecordFormat): NamedSchema {
  const createObject = (entries: [string, object][]): Record<string, unknown> => ({
    type: 'object',
    properties: Object.fromEntries(entries),
    required: entries.map(([name]) => name),
    additionalProperties: false,
  });
  const record = createObject(fields.map((field) => [field.name, createFieldSchema(field)]));
  const list = { type: 'array', items: record, minItems: perCall, maxItems: perCall };
  return {
    name: RECORD_SCHEMA_NAME,
    strict: true,
    schema: perCall === 1 ? record : createObject([['records', list]]),
  };
}

function createFieldSchema({ type, values, min, max }: Field): object {
  if (values) return { type: typeof values[0], enum: values };
  return {
    type: type === 'text' ? 'string' : type,
    ...(min !== undefined && { minimum: min }),
    ...(max !== undefined && { maximum: max }),
  };
}

/** What a value must be, such as "a whole number from 18 to 80". Prompts contain this text. */
export function describeFieldType({ type, values, min, max }: Field): string {
  if (values) return `one of ${values.map((value) => JSON.stringify(value)).join(', ')}`;
  if (type === 'boolean') return 'true or false';
  if (type === 'text') return 'text';
  const noun = type === 'integer' ? 'a whole number' : 'a number';
  if (min === undefined) return max === undefined ? noun : `${noun} of at most ${max}`;
  return max === undefined ? `${noun} of at least ${min}` : `${noun} from ${min} to ${max}`;
}

/** The tokens of one reply, from compact JSON to indented JSON with long texts. */
export function guessRecordTokens({
  fields,
  perCall,
}: RecordFormat): Record<'low' | 'likely' | 'high', number> {
  const getTotal = (charactersPerToken: number, syntaxTokens: number, textTokens: number): number =>
    fields.reduce((sum, { name, type, values = [] }) => {
      const length = name.length + Math.max(0, ...values.map((value) => String(value).length));
      const tokens =
        length / charactersPerToken + syntaxTokens + (type === 'text' ? textTokens : 0);
      return sum + Math.ceil(perCall * tokens);
    }, 2 * syntaxTokens);
  return { low: getTotal(8, 3, 1), likely: getTotal(4, 6, 30), high: getTotal(1.5, 16, 200) };
}
