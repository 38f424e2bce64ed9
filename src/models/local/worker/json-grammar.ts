/** Rewrites a JSON Schema into the subset that node-llama-cpp compiles to a grammar. */
import { isRecord } from '../../../input/json.ts';

type Schema = Record<string, unknown>;

/** The grammar has no numeric bounds, so a range of up to this many integers becomes an `enum`. */
const MAX_ENUM_SIZE = 256;
/** node-llama-cpp compiles a schema with no type to `null`. */
const ANY_VALUE: Schema = {
  oneOf: [
    { type: ['string', 'number', 'boolean', 'null'] },
    { type: 'array' },
    { type: 'object', additionalProperties: true },
  ],
};
const STRING_FORMATS: unknown[] = ['date', 'time', 'date-time'];

/** Every listed property is generated, in order. Keywords such as `pattern` are not enforced. */
export function toGrammarSchema(input: unknown): Schema {
  if (!isRecord(input)) return ANY_VALUE;
  const { allOf, anyOf, oneOf = anyOf, definitions, $defs = definitions, ...own } = input;
  const shared = isRecord($defs) && { $defs: convertValues($defs) };
  if (Array.isArray(allOf)) {
    const parts = [own, ...allOf.filter(isRecord)];
    const properties = parts.flatMap((part) => Object.entries(part.properties ?? {}));
    const merged = Object.assign({}, ...parts) as Schema;
    if (properties.length > 0) merged.properties = Object.fromEntries(properties);
    return { ...toGrammarSchema(merged), ...shared };
  }
  const alternatives = Array.isArray(own.type)
    ? own.type.map((type: unknown) => ({ type }))
    : oneOf;
  if (Array.isArray(alternatives) && !('enum' in own)) {
    const converted = alternatives.map((each) => toGrammarSchema({ ...own, ...(each as Schema) }));
    return { oneOf: converted, ...shared };
  }
  return { ...convertKeywords(own), ...shared };
}

function convertKeywords(schema: Schema): Schema {
  const { $ref, properties, additionalProperties, items, prefixItems, format } = schema;
  if (typeof $ref === 'string') return { $ref: $ref.replace('#/definitions/', '#/$defs/') };
  if ('const' in schema || 'enum' in schema) return schema;
  const type = schema.type ?? (properties ? 'object' : items ? 'array' : undefined);
  switch (type) {
    case 'object':
      if (isRecord(properties)) return { type, properties: convertValues(properties) };
      return {
        type,
        additionalProperties: isRecord(additionalProperties)
          ? toGrammarSchema(additionalProperties)
          : additionalProperties !== false,
      };
    case 'array':
      return {
        ...schema,
        type,
        items: items === undefined ? undefined : toGrammarSchema(items),
        prefixItems: Array.isArray(prefixItems) ? prefixItems.map(toGrammarSchema) : undefined,
      };
    case 'string':
      return { ...schema, format: STRING_FORMATS.includes(format) ? format : undefined };
    case 'integer':
      return convertInteger(schema);
    default:
      return type === undefined ? ANY_VALUE : schema;
  }
}

function convertInteger(schema: Schema): Schema {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = schema;
  const lowest = Math.ceil(Number(minimum ?? Math.floor(Number(exclusiveMinimum)) + 1));
  const highest = Math.floor(Number(maximum ?? Math.ceil(Number(exclusiveMaximum)) - 1));
  const length = highest - lowest + 1;
  const isListable = length > 0 && length <= MAX_ENUM_SIZE;
  return isListable ? { enum: Array.from({ length }, (_, index) => lowest + index) } : schema;
}

function convertValues(schemas: Schema): Schema {
  return Object.fromEntries(
    Object.entries(schemas).map(([name, schema]) => [name, toGrammarSchema(schema)]),
  );
}
