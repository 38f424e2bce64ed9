import * as z from 'zod';
import type { Value } from '../../persona/template.ts';
import { promptSchema } from '../../prompts/keys.ts';

export function allowOneOrMore<Entry extends z.ZodType>(
  entry: Entry,
): z.ZodUnion<[Entry, z.ZodArray<Entry>]> {
  return z.union([entry, z.array(entry).min(1)]);
}

export function toList<Entry>(value: Entry | Entry[] | undefined): Entry[] {
  return value === undefined ? [] : Array.isArray(value) ? value : [value];
}

const value: z.ZodType<Value> = z.lazy(() =>
  z.union([z.string(), z.number(), z.boolean(), z.array(value), z.record(z.string(), value)]),
);

const variablesSchema = z.record(z.string(), value);

/** The front matter's keys that every kind of study has. */
export const commonKeys = {
  name: z.string().optional().describe('A title for your own use. No model sees it.'),
  description: z.string().optional().describe('Notes for your own use. No model sees them.'),
  model: allowOneOrMore(z.string().min(1))
    .optional()
    .describe('The model to ask, as provider/name, or a list. local/NAME is the built-in model.'),
  seed: z
    .int()
    .default(1)
    .describe("Fixes Persona Lab's own sampling and bootstrap. It is never sent to a server."),
  config: z
    .strictObject({
      temperature: z.number().min(0).optional().describe('Higher values give more varied replies.'),
      topP: z.number().gt(0).max(1).optional().describe('Samples from this much probability.'),
      maxTokens: z
        .int()
        .min(1)
        .optional()
        .describe('The longest reply, hidden reasoning included.'),
      reasoningEffort: z
        .string()
        .toLowerCase()
        .optional()
        .describe('How much a reasoning model thinks, such as none, low, medium or high.'),
      responseFormat: z
        .string()
        .min(1)
        .optional()
        .describe('json, or the path of a JSON Schema file that every reply must match.'),
    })
    .default({})
    .describe('Sampling settings. Only those that you set are sent.'),
  prompt: promptSchema
    .optional()
    .describe("A prompt in an application's own file. Its messages come before this file's body."),
  persona: z
    .union([variablesSchema, z.string(), z.array(z.union([variablesSchema, z.string()]))])
    .default({})
    .describe(
      'Variables for the template: "age: 48" fills {{age}}. Or a JSON or YAML file of them.',
    ),
  variants: z
    .union([z.array(z.string()).min(1), z.record(z.string(), variablesSchema.nullable())])
    .optional()
    .describe(
      'Wordings to run side by side: names for {{#variant "name"}} blocks, or names with the variables that each sets.',
    ),
};

export type CommonKeys = z.output<z.ZodObject<typeof commonKeys>>;

type StrictObject<Keys extends z.ZodRawShape> = z.ZodObject<Keys, z.core.$strict>;
type ExpectSchema<Keys extends z.ZodRawShape> = z.ZodOptional<
  StrictObject<Keys & { for: z.ZodOptional<z.ZodRecord<z.ZodString, StrictObject<Keys>>> }>
>;

/** The `expect` key. `forDescription` says what the keys of its `for` name. */
export function createExpectSchema<Keys extends z.ZodRawShape>(
  keys: Keys,
  forDescription: string,
): ExpectSchema<Keys> {
  return z
    .strictObject({
      ...keys,
      for: z.record(z.string(), z.strictObject(keys)).optional().describe(forDescription),
    })
    .optional()
    .describe('What the result must meet, or the run exits with status 1.');
}
