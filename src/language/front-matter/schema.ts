import * as z from 'zod';
import { normalizeName } from '../../input/suggest.ts';
import type { StudyKind } from '../../studies/common/kind.ts';
import { listStudyKinds } from '../../studies/registry.ts';
import type { Entry } from '../types.ts';

type Schema = z.core.JSONSchema.JSONSchema;

const schemas = new Map<StudyKind, Schema>();

/** The default kind also offers each selector key, since adding one makes the file that kind. */
function getSchema(kind: StudyKind): Schema {
  if (!schemas.has(kind)) {
    schemas.set(kind, z.toJSONSchema(kind.schema, { io: 'input', unrepresentable: 'any' }));
  }
  const schema = schemas.get(kind)!;
  if (kind.selectorKey !== null) return schema;
  for (const other of listStudyKinds()) {
    const key = other.selectorKey;
    if (key !== null) schema.properties![key] = getSchema(other).properties![key]!;
  }
  return schema;
}

/** The keys that the map at `path` may have. */
export function listSchemaKeys(path: string[], kind: StudyKind): Entry[] {
  const properties = getAlternativesAt(path, kind).flatMap(({ properties = {} }) =>
    Object.entries(properties),
  );
  return properties.map(([label, schema]) => {
    const { description, default: fallback } = schema as Schema;
    const hasDefault = typeof fallback === 'number' || typeof fallback === 'string';
    return {
      label,
      kind: 'key',
      description,
      detail: hasDefault ? `default ${fallback}` : undefined,
    };
  });
}

/** The words that the schema allows as the value at `path`. */
export function listSchemaValues(path: string[], kind: StudyKind): string[] {
  const words = getAlternativesAt(path, kind).flatMap(
    (form) => form.enum ?? (form.type === 'boolean' ? [true, false] : []),
  );
  return [...new Set(words.map(String))];
}

function getAlternativesAt(path: string[], kind: StudyKind): Schema[] {
  return path.reduce(
    (forms, key) =>
      forms.flatMap(({ properties = {}, additionalProperties }) => {
        const known = Object.keys(properties).find(
          (name) => normalizeName(name) === normalizeName(key),
        );
        return listAlternatives(known ? properties[known] : additionalProperties);
      }),
    listAlternatives(getSchema(kind)),
  );
}

/** A schema's alternatives, with a list standing for its entries. */
function listAlternatives(schema: unknown): Schema[] {
  if (typeof schema !== 'object' || schema === null) return [];
  const { anyOf = [], oneOf = [], items } = schema as Schema;
  return [schema as Schema, ...[...anyOf, ...oneOf, items].flatMap(listAlternatives)];
}
